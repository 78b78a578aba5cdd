package sheaf

// #include "call.h"
import "C"

import (
	"context"
	"runtime/cgo"
	"slices"
	"sync"
	"unsafe"
)

// call gathers the arguments of one operation. After a fault, the remaining steps do nothing.
type call struct {
	args     *C.go_call
	q        []float64
	data     [C.GO_MOST_TENSORS]*C.char
	tensors  int
	ctx      context.Context
	progress func(done, total int64)
	panicked any
	err      error
}

var calls = sync.Pool{New: func() any { return &call{args: new(C.go_call)} }}

func begin(ctx context.Context, operation C.go_operation, flags uint32, options []Option) *call {
	c := calls.Get().(*call)
	c.ctx = ctx
	c.args.operation, c.args.flags = operation, C.uint32_t(flags)
	c.args.threads, c.args.lapack_threshold, c.args.reporter = 0, -1, 0
	for _, option := range options {
		option(c)
	}
	return c
}

// add passes t as the operation's next tensor.
func add[T Element](c *call, name string, t *Tensor[T]) {
	index := c.tensors
	c.tensors++
	if t == nil || c.err != nil {
		return
	}
	if c.err = t.check(name); c.err != nil {
		return
	}
	layout := &c.args.layouts[index]
	layout.dtype, layout.rank, layout.strided = dtypeOf[T](), C.int32_t(len(t.Shape)), 0
	for axis, extent := range t.Shape {
		layout.shape[axis] = C.int64_t(extent)
	}
	for axis, stride := range t.Strides {
		layout.strides[axis], layout.strided = C.int64_t(stride), 1
	}
	if t.Offset < len(t.Data) {
		c.data[index] = (*C.char)(unsafe.Pointer(&t.Data[t.Offset]))
	}
}

// addNew allocates t as the operation's next tensor.
func addNew[T Element](c *call, name string, t *Tensor[T], head []int, tail ...int) {
	shape := append(slices.Clone(head), tail...)
	if c.err == nil && size(shape) >= mostElements {
		c.err = failure(ErrTooLarge, "%s: expected a result that fits in memory, got shape %v", name, shape)
	}
	if c.err == nil {
		*t = View(make([]T, size(shape)), shape...)
	}
	add(c, name, t)
}

// Go's heap has 48 bits of address, and make panics past them.
const mostElements = 1 << 45

func (c *call) run() error {
	defer c.release()
	if c.err != nil {
		return c.err
	}
	if c.progress != nil || c.ctx.Done() != nil {
		handle := cgo.NewHandle(c)
		defer handle.Delete()
		c.args.reporter = C.uintptr_t(handle)
	}
	status := C.sheaf_go_run(c.args, (*C.double)(unsafe.SliceData(c.q)), c.data[0], c.data[1], c.data[2], c.data[3])
	switch {
	case c.panicked != nil:
		panic(c.panicked)
	case status == C.SHEAF_OK:
		return nil
	case status == C.SHEAF_ERROR_CANCELLED:
		return c.ctx.Err()
	}
	return &Error{Status(status), C.GoString(&c.args.message[0])}
}

func (c *call) release() {
	for i := range c.args.layouts {
		c.args.layouts[i].dtype = 0
	}
	*c = call{args: c.args}
	calls.Put(c)
}

// A panic must not unwind through C, so it cancels the call and run raises it again.
//
//export sheafGoReport
func sheafGoReport(reporter C.uintptr_t, done, total C.int64_t) (cancel C.int32_t) {
	c := cgo.Handle(reporter).Value().(*call)
	defer func() {
		if c.panicked = recover(); c.panicked != nil || c.ctx.Err() != nil {
			cancel = 1
		}
	}()
	if c.progress != nil {
		c.progress(int64(done), int64(total))
	}
	return 0
}
