//! nalgebra's matrices and views. They are column-major, and a vector is a matrix of one column.

use super::layout::Axes;
use crate::{Array, ArrayMut, Block, Error, ErrorKind, Number, Result, Tensor};
use nalgebra::{DMatrix, Dim, Matrix, RawStorage, RawStorageMut, SMatrix, Scalar};

impl<T: Number + Scalar, const M: usize, const N: usize> Block for SMatrix<T, M, N> {
    type Number = T;

    fn axes_after(outer: Axes) -> Axes {
        outer.then(M, 1).then(N, M as isize)
    }

    fn from_row_major(numbers: &[T]) -> Self {
        Self::from_row_slice(&numbers[..M * N])
    }
}

impl<T: Number, M: Dim, N: Dim, S: RawStorage<T, M, N>> Array for Matrix<T, M, N, S> {
    type Number = T;

    fn parts(&self) -> (*const T, Axes) {
        let ((m, n), (down, across)) = (self.shape(), self.strides());
        (self.as_ptr(), Axes::new(&[m, n], &[down as isize, across as isize]))
    }
}

impl<T: Number, M: Dim, N: Dim, S: RawStorageMut<T, M, N>> ArrayMut for Matrix<T, M, N, S> {
    fn parts_mut(&mut self) -> (*mut T, Axes) {
        let (_, axes) = self.parts();
        (self.as_mut_ptr(), axes)
    }
}

impl<T: Number + Scalar> Tensor<T> {
    /// A copy of one matrix, or of one vector as a column. For stacks, see [`to_blocks`](Self::to_blocks).
    pub fn to_dmatrix(&self) -> Result<DMatrix<T>> {
        match *self.shape() {
            [m] => Ok(DMatrix::from_row_slice(m, 1, self.as_slice())),
            [m, n] => Ok(DMatrix::from_row_slice(m, n, self.as_slice())),
            ref shape => Err(Error::new(
                ErrorKind::Shape,
                format!("to_dmatrix: expected shape [m] or [m, n], got {shape:?}"),
            )),
        }
    }
}
