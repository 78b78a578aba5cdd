package sheaf

import (
	"slices"
	"syscall"
)

const (
	// Go's heap has 48 bits of address, and make panics past them.
	mostElements = 1 << 45
	// Go's heap grows by arenas of this size, aligned to it.
	arenaBytes = 64 << 20
	// Asking for room takes three system calls, which go unnoticed beside filling this many bytes.
	largeBytes = 4 << 20
)

// hasRoom tells whether make can have this many bytes, as part of a total that will all be written. Where it
// cannot, Go ends the process, so the kernel is asked first.
func hasRoom(bytes, total int) bool {
	var machine syscall.Sysinfo_t
	if syscall.Sysinfo(&machine) != nil || uint64(total) > (machine.Totalram+machine.Totalswap)*uint64(machine.Unit) {
		return false
	}
	room, err := syscall.Mmap(-1, 0, bytes+2*arenaBytes, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_PRIVATE|syscall.MAP_ANON)
	return err == nil && syscall.Munmap(room) == nil
}

// addNew allocates t as the operation's next tensor.
func addNew[T Number](c *call, name string, t *Tensor[T], head []int, tail ...int) {
	shape := append(slices.Clone(head), tail...)
	elements := size(shape)
	if elements >= mostElements {
		c.fail(ErrTooLarge, "%s: expected a result that fits in memory, got shape %v", name, shape)
	}
	bytes := elements * int(typeOf[T]().Size())
	c.allocated += bytes
	if c.err == nil && bytes >= largeBytes && !hasRoom(bytes, c.allocated) {
		c.fail(ErrMemory, "%s: expected a result that fits in memory, got shape %v of %d bytes", name, shape, bytes)
	}
	if c.err == nil {
		*t = Tensor[T]{Data: make([]T, elements), Shape: shape}
	}
	add(c, name, t)
}

// one, two and three withhold the results of a failed call, whose zeros would pass for answers.
func one[A any](a A, err error) (A, error) {
	if err != nil {
		return *new(A), err
	}
	return a, nil
}

func two[A, B any](a A, b B, err error) (A, B, error) {
	if err != nil {
		return *new(A), *new(B), err
	}
	return a, b, nil
}

func three[A, B, C any](a A, b B, c C, err error) (A, B, C, error) {
	if err != nil {
		return *new(A), *new(B), *new(C), err
	}
	return a, b, c, nil
}
