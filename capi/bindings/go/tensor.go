package sheaf

// #include "call.h"
import "C"

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// Float16 is the bits of an IEEE half-precision float.
type Float16 uint16

// BFloat16 is the bits of a bfloat16.
type BFloat16 uint16

// Float is a type that the matrix operations take.
type Float interface {
	float32 | float64 | Float16 | BFloat16
}

// Element is a type that a tensor can hold.
type Element interface {
	Float | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// Tensor gives a slice a shape. Element [i, j, ...] is Data[Offset + i*Strides[0] + j*Strides[1] + ...].
// Strides may be negative or zero; nil means that Data[Offset:] is exactly the elements, in row-major order.
// Each call checks the layout against the slice.
type Tensor[T Element] struct {
	Data    []T
	Shape   []int
	Strides []int
	Offset  int
}

// View is data as a dense row-major tensor.
func View[T Element](data []T, shape ...int) Tensor[T] { return Tensor[T]{Data: data, Shape: shape} }

func dtypeOf[T Element]() C.sheaf_dtype {
	switch any(*new(T)).(type) {
	case float32:
		return C.SHEAF_F32
	case float64:
		return C.SHEAF_F64
	case Float16:
		return C.SHEAF_F16
	case BFloat16:
		return C.SHEAF_BF16
	case int8:
		return C.SHEAF_I8
	case int16:
		return C.SHEAF_I16
	case int32:
		return C.SHEAF_I32
	case int64:
		return C.SHEAF_I64
	case uint8:
		return C.SHEAF_U8
	case uint16:
		return C.SHEAF_U16
	case uint32:
		return C.SHEAF_U32
	default:
		return C.SHEAF_U64
	}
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

func (t *Tensor[T]) check(name string) error {
	if len(t.Shape) > C.SHEAF_MAX_RANK {
		return failure(ErrTooLarge, "%s: expected at most %d axes, got %d", name, C.SHEAF_MAX_RANK, len(t.Shape))
	}
	if !t.fits() {
		return failure(ErrArgument, "%s: expected a layout that fits %d elements, got shape %v, strides %v and offset %d",
			name, len(t.Data), slices.Clone(t.Shape), slices.Clone(t.Strides), t.Offset)
	}
	return nil
}

func failure(status Status, format string, values ...any) error {
	return &Error{status, "sheaf: " + fmt.Sprintf(format, values...)}
}
