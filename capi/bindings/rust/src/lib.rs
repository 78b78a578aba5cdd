#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod context;
mod data;
mod error;
mod operations;

pub use context::{Context, Progress};
pub use data::*;
pub use error::{Error, ErrorKind, Result};
pub use operations::*;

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
