use super::array::numbers_in;
use super::layout::Axes;
use crate::error::check;
use crate::{Array, ArrayMut, Block, Error, ErrorKind, Number, Result, View};
use sheaf_sys::*;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::{fmt, slice};

/// A dense row-major result. It serves as a [`View`] too, and as an output through
/// [`ViewMut::of`](crate::ViewMut::of).
pub struct Tensor<T: 'static>(View<'static, T>);

impl<T: Number> Tensor<T> {
    /// Takes over the result of a successful allocating call, whose dtype must be `T`'s.
    pub(crate) unsafe fn own(handle: *mut sheaf_tensor) -> Self {
        Self(View::own(handle))
    }

    /// A new tensor of zeros.
    pub fn zeros(shape: &[usize]) -> Result<Self> {
        let (rank, mut handle) = (shape.len().try_into().unwrap_or(i32::MAX), ptr::null_mut());
        // SAFETY: there are `rank` extents, and the dtype is T's.
        unsafe {
            check("zeros", sheaf_tensor_create(T::DTYPE, rank, shape.as_ptr().cast(), &mut handle))?;
            Ok(Self::own(handle))
        }
    }

    /// The address of the elements, which is never null, and their number.
    fn elements(&self) -> (*mut T, usize) {
        // SAFETY: the handle is live.
        match unsafe { sheaf_tensor_size(self.handle) } {
            0 => (NonNull::dangling().as_ptr(), 0),
            size => (self.first(), size as usize),
        }
    }

    /// The elements, in row-major order.
    pub fn as_slice(&self) -> &[T] {
        let (first, size) = self.elements();
        // SAFETY: the handle owns this many dense elements of type T.
        unsafe { slice::from_raw_parts(first, size) }
    }

    /// The elements, in row-major order.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        let (first, size) = self.elements();
        // SAFETY: as in `as_slice`, and `self` is borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(first, size) }
    }

    /// A copy of the elements, in row-major order. An `_into` form can fill a `Vec` without one.
    pub fn to_vec(&self) -> Vec<T> {
        self.as_slice().to_vec()
    }

    /// A copy with each [`Block`], such as `[[f32; 3]; 3]`, taken from the last axes. Extents of 1 are
    /// disregarded, so a vector and a column serve for one another.
    pub fn to_blocks<B: Block<Number = T>>(&self) -> Result<Vec<B>> {
        let block = B::axes_after(Axes::default()).shape;
        let squeezed =
            |shape: &[usize]| shape.iter().copied().filter(|&extent| extent != 1).collect::<Vec<_>>();
        let (shape, tail) = (squeezed(self.shape()), squeezed(&block));
        let Some(batch) = shape.strip_suffix(&tail[..]) else {
            let message =
                format!("to_blocks: expected a shape that ends in {block:?}, got {:?}", self.shape());
            return Err(Error::new(ErrorKind::Shape, message));
        };
        let numbers = self.as_slice();
        Ok((0..batch.iter().product())
            .map(|index| B::from_row_major(&numbers[index * numbers_in::<B>()..]))
            .collect())
    }
}

impl<T: Number> Clone for Tensor<T> {
    /// Panics if there is no memory for the copy.
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.shape()).unwrap_or_else(|error| panic!("{error}"));
        copy.as_mut_slice().copy_from_slice(self.as_slice());
        copy
    }
}

impl<T: Number> From<Tensor<T>> for Vec<T> {
    fn from(tensor: Tensor<T>) -> Self {
        tensor.to_vec()
    }
}

impl<T> fmt::Debug for Tensor<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Tensor").field("shape", &self.shape()).finish()
    }
}

impl<T> Deref for Tensor<T> {
    type Target = View<'static, T>;
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Number> Array for Tensor<T> {
    type Number = T;

    fn parts(&self) -> (*const T, Axes) {
        (self.first(), self.axes())
    }
}

impl<T: Number> ArrayMut for Tensor<T> {
    fn parts_mut(&mut self) -> (*mut T, Axes) {
        (self.first(), self.axes())
    }
}
