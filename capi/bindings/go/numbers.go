package sheaf

// #include "call.h"
import "C"

import "reflect"

// Float16 is the bits of an IEEE half-precision float.
type Float16 uint16

// BFloat16 is the bits of a bfloat16.
type BFloat16 uint16

// Float is a real float.
type Float interface {
	~float32 | ~float64 | Float16 | BFloat16
}

// Complex is a complex float.
type Complex interface {
	~complex64 | ~complex128
}

// Integer is an integer, such as int or time.Duration.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Entry is a type that the matrix operations take.
type Entry interface{ Float | Complex }

// Element is a real number, which has quantiles.
type Element interface{ Float | Integer }

// Number is a type that a tensor can hold.
type Number interface{ Element | Complex }

func typeOf[T Number]() reflect.Type { return reflect.TypeOf(*new(T)) }

// libsheaf runs on 64-bit machines, so that is the size of int.
var dtypes = [...]C.sheaf_dtype{
	reflect.Float32: C.SHEAF_F32, reflect.Float64: C.SHEAF_F64,
	reflect.Complex64: C.SHEAF_C64, reflect.Complex128: C.SHEAF_C128,
	reflect.Int8: C.SHEAF_I8, reflect.Int16: C.SHEAF_I16, reflect.Int32: C.SHEAF_I32,
	reflect.Int64: C.SHEAF_I64, reflect.Int: C.SHEAF_I64,
	reflect.Uint8: C.SHEAF_U8, reflect.Uint16: C.SHEAF_U16, reflect.Uint32: C.SHEAF_U32,
	reflect.Uint64: C.SHEAF_U64, reflect.Uint: C.SHEAF_U64,
}

func dtypeOf(number reflect.Type) C.sheaf_dtype {
	switch number {
	case typeOf[Float16]():
		return C.SHEAF_F16
	case typeOf[BFloat16]():
		return C.SHEAF_BF16
	}
	return dtypes[number.Kind()]
}

// Each dtype in libsheaf's messages, and in Go.
var dtypeNames = map[C.sheaf_dtype]struct{ c, plain string }{
	C.SHEAF_F16: {"F16", "sheaf.Float16"}, C.SHEAF_BF16: {"BF16", "sheaf.BFloat16"},
	C.SHEAF_F32: {"F32", "float32"}, C.SHEAF_F64: {"F64", "float64"},
	C.SHEAF_C64: {"C64", "complex64"}, C.SHEAF_C128: {"C128", "complex128"},
	C.SHEAF_I8: {"I8", "int8"}, C.SHEAF_I16: {"I16", "int16"},
	C.SHEAF_I32: {"I32", "int32"}, C.SHEAF_I64: {"I64", "int64"},
	C.SHEAF_U8: {"U8", "uint8"}, C.SHEAF_U16: {"U16", "uint16"},
	C.SHEAF_U32: {"U32", "uint32"}, C.SHEAF_U64: {"U64", "uint64"},
}
