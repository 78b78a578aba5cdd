package sheaf

// #include "call.h"
import "C"

import (
	"math"
	"math/bits"
	"slices"
)

// Tensor gives a slice a shape. Element [i, j, ...] is Data[Offset + i*Strides[0] + j*Strides[1] + ...].
// Strides may be negative or zero; nil means that Data[Offset:] is exactly the elements, in row-major order.
// Each call checks the layout against the slice.
type Tensor[T Number] struct {
	Data    []T
	Shape   []int
	Strides []int
	Offset  int
}

// View is data as a dense row-major tensor. Without a shape it is a vector.
func View[T Number](data []T, shape ...int) Tensor[T] {
	if shape == nil {
		shape = []int{len(data)}
	}
	return Tensor[T]{Data: data, Shape: shape}
}

// AnyTensor is a [Tensor] of any type.
type AnyTensor interface {
	addTo(c *call, name string) (shape []int)
}

func (t Tensor[T]) addTo(c *call, name string) []int {
	add(c, name, &t)
	return t.Shape
}

// No slice is this long, and a few dozen such numbers add up without overflow.
const huge = 1 << 56

// product is a*b, or huge if that is less.
func product(a, b uint) int {
	if high, low := bits.Mul(a, b); high == 0 && low < huge {
		return int(low)
	}
	return huge
}

func size(shape []int) int {
	elements := 1
	for _, extent := range shape {
		elements = product(uint(elements), uint(extent))
	}
	return elements
}

func saturate(value int) C.int32_t { return C.int32_t(min(max(value, math.MinInt32), math.MaxInt32)) }

func (t *Tensor[T]) fits() bool {
	if t.Offset < 0 || t.Offset > len(t.Data) {
		return false
	}
	if t.Strides == nil {
		return size(t.Shape) == len(t.Data)-t.Offset
	}
	if len(t.Strides) != len(t.Shape) {
		return false
	}
	lowest, highest := t.Offset, t.Offset
	for axis, stride := range t.Strides {
		if steps := uint(t.Shape[axis] - 1); stride < 0 {
			lowest -= product(steps, uint(-stride))
		} else {
			highest += product(steps, uint(stride))
		}
	}
	return lowest >= 0 && highest < len(t.Data) || slices.Contains(t.Shape, 0)
}

func (t *Tensor[T]) check(c *call, name string) {
	if len(t.Shape) > C.SHEAF_MAX_RANK {
		c.fail(ErrTooLarge, "%s: expected at most %d axes, got %d", name, C.SHEAF_MAX_RANK, len(t.Shape))
	} else if !t.fits() {
		c.fail(ErrArgument, "%s: expected a layout that fits %d elements, got shape %v, strides %v and offset %d",
			name, len(t.Data), slices.Clone(t.Shape), slices.Clone(t.Strides), t.Offset)
	}
}
