//! Raw declarations of libsheaf's C ABI. The `sheaf` crate is the safe interface.
#![allow(non_camel_case_types)]

#[rustfmt::skip]
mod declarations;
pub use declarations::*;
