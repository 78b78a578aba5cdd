//! Numbers, and the ways to lend them to an operation or take them from one.

mod array;
mod element;
mod fields;
mod layout;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
mod tensor;
mod view;

pub use array::{Array, ArrayMut, Block};
pub use element::{Bf16, Complex, Element, Entry, Float, Integer, Number, F16};
pub use fields::{field_pair, field_triple};
pub use tensor::Tensor;
pub(crate) use view::wanted;
pub use view::{View, ViewMut};
