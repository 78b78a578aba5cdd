#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod context;
mod element;
mod error;
mod flags;
mod matrices;
mod quantile;
mod tensor;

pub use context::{Context, Progress};
pub use element::{Bf16, Element, Float, F16};
pub use error::{Error, ErrorKind, Result};
pub use flags::{DetFlags, QrFlags, QuantileFlags, SvdFlags};
pub use quantile::{Method, Quantiles};
pub use tensor::{Tensor, View, ViewMut};

/// The version of libsheaf, as major * 10000 + minor * 100 + patch.
pub fn version() -> u32 {
    // SAFETY: no preconditions.
    unsafe { sheaf_sys::sheaf_version() }
}

/// One line with the version, the SIMD target, the BLAS build and the default number of threads.
pub fn runtime_info() -> String {
    // SAFETY: the string is never NULL and lasts for ever.
    unsafe { std::ffi::CStr::from_ptr(sheaf_sys::sheaf_runtime_info()) }.to_string_lossy().into_owned()
}
