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
    kind: ErrorKind,
    message: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message }
    }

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

/// libsheaf's words, and this crate's. An earlier pair goes first where two overlap.
const TERMS: &[(&str, &str)] = &[
    ("axis_count: expected SHEAF_ALL_AXES or", "axes.len(): expected"),
    ("q_count", "q.len()"),
    ("group_count", "groups.count"),
    ("logabsdet", "log"),
    ("a real dtype", "a real type"),
    ("dtype", "type"),
    ("NULL", "None"),
    ("SHEAF_QUANTILE_", "QuantileFlags::"),
    ("SHEAF_SVD_", "SvdFlags::"),
    ("SHEAF_POLAR_", "PolarFlags::"),
    ("C64", "Complex<f32>"),
    ("C128", "Complex<f64>"),
    ("BF16", "Bf16"),
    ("F32", "f32"),
    ("F64", "f64"),
    ("I8", "i8"),
    ("I16", "i16"),
    ("I32", "i32"),
    ("I64", "i64"),
    ("U8", "u8"),
    ("U16", "u16"),
    ("U32", "u32"),
    ("U64", "u64"),
];

/// Turns the status of a call that `method` made into a result, whose message is in Rust's terms.
pub(crate) fn check(method: &str, status: sheaf_status) -> Result<()> {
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
    let message = unsafe { CStr::from_ptr(sheaf_last_error()) }.to_string_lossy();
    let (_c_function, fault) = message.split_once(": ").unwrap_or(("", &message));
    let fault = TERMS.iter().fold(fault.to_owned(), |text, (theirs, ours)| text.replace(theirs, ours));
    Err(Error::new(kind, format!("{method}: {fault}")))
}
