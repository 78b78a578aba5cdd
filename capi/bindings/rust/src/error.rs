use sheaf_sys::*;
use std::ffi::CStr;
use std::fmt;

/// The result of a call to sheaf.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A view that leaves its slice or overlaps itself; a bad q, axis, flag or weight.
    Argument,
    /// A rank or an extent that the operation cannot take.
    Shape,
    /// An element type that the operation cannot take.
    Dtype,
    /// Past 32 axes, 63 bits of size or LAPACK's 32-bit integers.
    TooLarge,
    /// An allocation failed.
    Memory,
    /// The SVD of some matrix did not converge.
    Convergence,
    /// The progress callback ended the call.
    Cancelled,
    /// A valid request that this build cannot serve.
    Unsupported,
    /// A fault in sheaf, or a status newer than this crate.
    Other,
}

/// A failure. Its text names the argument, what was expected and what was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
}

impl Error {
    /// Why the call failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub(crate) fn check(status: sheaf_status) -> Result<()> {
    let kind = match status {
        SHEAF_OK => return Ok(()),
        SHEAF_ERROR_ARGUMENT => ErrorKind::Argument,
        SHEAF_ERROR_SHAPE => ErrorKind::Shape,
        SHEAF_ERROR_DTYPE => ErrorKind::Dtype,
        SHEAF_ERROR_TOO_LARGE => ErrorKind::TooLarge,
        SHEAF_ERROR_MEMORY => ErrorKind::Memory,
        SHEAF_ERROR_CONVERGENCE => ErrorKind::Convergence,
        SHEAF_ERROR_CANCELLED => ErrorKind::Cancelled,
        SHEAF_ERROR_UNSUPPORTED => ErrorKind::Unsupported,
        _ => ErrorKind::Other,
    };
    // SAFETY: the string is never NULL and lasts until this thread's next failure.
    let message = unsafe { CStr::from_ptr(sheaf_last_error()) }.to_string_lossy().into_owned();
    Err(Error { kind, message })
}
