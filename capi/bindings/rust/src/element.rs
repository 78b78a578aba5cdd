use sheaf_sys::*;

/// The bits of an IEEE half-precision float.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct F16(pub u16);

/// The bits of a bfloat16.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct Bf16(pub u16);

pub(crate) mod sealed {
    pub trait Dtype {
        const DTYPE: sheaf_sys::sheaf_dtype;
    }
}

/// A type that a tensor can hold.
pub trait Element: sealed::Dtype + Copy + Send + Sync + 'static {
    /// The type of its quantiles: itself for a float, `f64` for an integer.
    type Quantile: Float;
}

/// A type that the matrix operations take.
pub trait Float: Element {}

macro_rules! elements {
    ($($element:ty: $dtype:ident => $quantile:ty),*) => {$(
        impl sealed::Dtype for $element {
            const DTYPE: sheaf_dtype = $dtype;
        }
        impl Element for $element {
            type Quantile = $quantile;
        }
    )*};
}

elements! {
    f32: SHEAF_F32 => f32, f64: SHEAF_F64 => f64, F16: SHEAF_F16 => F16, Bf16: SHEAF_BF16 => Bf16,
    i8: SHEAF_I8 => f64, i16: SHEAF_I16 => f64, i32: SHEAF_I32 => f64, i64: SHEAF_I64 => f64,
    u8: SHEAF_U8 => f64, u16: SHEAF_U16 => f64, u32: SHEAF_U32 => f64, u64: SHEAF_U64 => f64
}

impl Float for f32 {}
impl Float for f64 {}
impl Float for F16 {}
impl Float for Bf16 {}
