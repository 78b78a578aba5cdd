use sheaf_sys::*;

/// The bits of an IEEE half-precision float.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct F16(pub u16);

/// The bits of a bfloat16.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct Bf16(pub u16);

/// A complex number. With the feature `num-complex`, that crate's type serves as well.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

pub(crate) mod sealed {
    pub trait Dtype {
        const DTYPE: sheaf_sys::sheaf_dtype;
    }
}

/// A type that a tensor can hold.
pub trait Number: sealed::Dtype + Copy + Send + Sync + 'static {}

/// A real number, which has quantiles and can be a weight.
pub trait Element: Number {
    /// The type of its quantiles: itself for a float, `f64` for an integer.
    type Quantile: Float;
}

/// An integer, which can be a label.
pub trait Integer: Element {}

/// A real float.
pub trait Float: Element {}

/// A type that the matrix operations take: a real or a complex float.
pub trait Entry: Number {
    /// The type of its magnitude, and so of singular values.
    type Real: Float;
}

impl<T: sealed::Dtype + Copy + Send + Sync + 'static> Number for T {}

impl<T: Float> Entry for T {
    type Real = T;
}

macro_rules! real {
    ($kind:ident, $quantile:ty; $($element:ty: $dtype:ident),*) => {$(
        impl sealed::Dtype for $element {
            const DTYPE: sheaf_dtype = $dtype;
        }
        impl Element for $element {
            type Quantile = $quantile;
        }
        impl $kind for $element {}
    )*};
}

real!(Float, Self; f32: SHEAF_F32, f64: SHEAF_F64, F16: SHEAF_F16, Bf16: SHEAF_BF16);
real!(Integer, f64; i8: SHEAF_I8, i16: SHEAF_I16, i32: SHEAF_I32, i64: SHEAF_I64, isize: SHEAF_I64);
real!(Integer, f64; u8: SHEAF_U8, u16: SHEAF_U16, u32: SHEAF_U32, u64: SHEAF_U64, usize: SHEAF_U64);

macro_rules! complex {
    ($($complex:ty: $dtype:ident of $real:ty),*) => {$(
        impl sealed::Dtype for $complex {
            const DTYPE: sheaf_dtype = $dtype;
        }
        impl Entry for $complex {
            type Real = $real;
        }
    )*};
}

complex!(Complex<f32>: SHEAF_C64 of f32, Complex<f64>: SHEAF_C128 of f64);
#[cfg(feature = "num-complex")]
complex!(num_complex::Complex<f32>: SHEAF_C64 of f32, num_complex::Complex<f64>: SHEAF_C128 of f64);
