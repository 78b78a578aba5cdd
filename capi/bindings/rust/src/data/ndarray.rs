//! ndarray's arrays and views, with any strides.

use super::layout::Axes;
use crate::{Array, ArrayMut, Error, ErrorKind, Number, Result, Tensor};
use ndarray::{ArrayBase, ArrayRef, ArrayView, Data, DataMut, Dimension};

impl<T: Number, D: Dimension> Array for ArrayRef<T, D> {
    type Number = T;

    fn parts(&self) -> (*const T, Axes) {
        (self.as_ptr(), Axes::new(self.shape(), self.strides()))
    }
}

impl<T: Number, D: Dimension> ArrayMut for ArrayRef<T, D> {
    fn parts_mut(&mut self) -> (*mut T, Axes) {
        (self.as_mut_ptr(), Axes::new(self.shape(), self.strides()))
    }
}

impl<T: Number, S: Data<Elem = T>, D: Dimension> Array for ArrayBase<S, D, T> {
    type Number = T;

    fn parts(&self) -> (*const T, Axes) {
        ArrayRef::parts(self)
    }
}

impl<T: Number, S: DataMut<Elem = T>, D: Dimension> ArrayMut for ArrayBase<S, D, T> {
    // The coercion first gives a shared array elements of its own.
    fn parts_mut(&mut self) -> (*mut T, Axes) {
        ArrayRef::parts_mut(self)
    }
}

impl<T: Number> Tensor<T> {
    /// The tensor as a view of ndarray's, without a copy. `D` is its rank, such as `Ix3`, or `IxDyn`.
    pub fn as_ndarray<D: Dimension>(&self) -> Result<ArrayView<'_, T, D>> {
        ArrayView::from_shape(self.shape(), self.as_slice()).and_then(ArrayView::into_dimensionality).map_err(
            |_| {
                let rank = D::NDIM.unwrap_or(self.shape().len());
                Error::new(
                    ErrorKind::Shape,
                    format!("as_ndarray: expected {rank} axes, got shape {:?}", self.shape()),
                )
            },
        )
    }
}
