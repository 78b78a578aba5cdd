use super::layout::{Axes, Layout};
use crate::{Array, ArrayMut, Error, ErrorKind, Number, Result};
use sheaf_sys::*;
use std::marker::PhantomData;
use std::ops::Deref;
use std::{fmt, ptr, slice};

/// A read-only strided view of borrowed numbers.
pub struct View<'a, T> {
    pub(crate) handle: *mut sheaf_tensor,
    elements: PhantomData<&'a [T]>,
}

/// A strided view that an operation can write to.
#[derive(Debug)]
pub struct ViewMut<'a, T>(View<'a, T>, PhantomData<&'a mut [T]>);

// SAFETY: a handle never changes, any thread may free it, and writing needs a `&mut ViewMut`.
unsafe impl<T: Number> Send for View<'_, T> {}
unsafe impl<T: Number> Sync for View<'_, T> {}

impl<'a, T: Number> View<'a, T> {
    /// Takes over a handle of `T`'s dtype, whose elements stay valid and unchanged for `'a`.
    pub(crate) unsafe fn own(handle: *mut sheaf_tensor) -> Self {
        Self { handle, elements: PhantomData }
    }

    /// Every element of the layout must be borrowed for `'a`.
    pub(crate) unsafe fn borrow(data: *const T, layout: Layout) -> Result<Self> {
        Ok(Self::own(layout.wrap(data.cast_mut(), false)?))
    }

    /// All of `data`, in row-major order. The view cannot outlive it:
    ///
    /// ```compile_fail,E0505
    /// let data = vec![1.0];
    /// let view = sheaf::View::new(&data, &[1]);
    /// drop(data);
    /// ```
    pub fn new(data: &'a [T], shape: &[usize]) -> Result<Self> {
        // SAFETY: the layout is within the slice.
        unsafe { Self::borrow(data.as_ptr(), Layout { offset: 0, shape, strides: None }.within(data.len())?) }
    }

    /// Element `[i, j, ...]` is `data[offset + i * strides[0] + j * strides[1] + ...]`. Strides may be
    /// negative or zero, as ndarray's are.
    ///
    /// ```
    /// let data = [1.0, 2.0, 3.0, 4.0];
    /// assert!(sheaf::View::strided(&data, 2, &[2, 2], &[-2, 1]).is_ok()); // the rows, last first
    /// assert!(sheaf::View::strided(&data, 0, &[2, 2], &[-2, 1]).is_err());
    /// ```
    pub fn strided(data: &'a [T], offset: usize, shape: &[usize], strides: &[isize]) -> Result<Self> {
        // SAFETY: the layout is within the slice.
        unsafe {
            Self::borrow(data.as_ptr(), Layout { offset, shape, strides: Some(strides) }.within(data.len())?)
        }
    }

    /// An [`Array`] in the shape that it already has.
    ///
    /// ```
    /// let gradients = vec![[[0.0_f32; 3]; 3]; 100];
    /// assert_eq!(sheaf::View::of(&gradients)?.shape(), [100, 3, 3]);
    /// # sheaf::Result::Ok(())
    /// ```
    pub fn of<A: Array<Number = T> + ?Sized>(array: &'a A) -> Result<Self> {
        let (first, axes) = array.parts();
        // SAFETY: these are the array's own elements.
        unsafe { Self::borrow(first, axes.layout()) }
    }

    /// Vectors, `[..., m]`, as matrices of one column, `[..., m, 1]`: the form of a right-hand side.
    pub fn columns(self) -> Result<Self> {
        // SAFETY: the same elements.
        unsafe { Self::borrow(self.first(), self.axes().then(1, 0).layout()) }
    }

    /// The reverse of [`columns`](Self::columns).
    pub fn vectors(self) -> Result<Self> {
        // SAFETY: the same elements.
        unsafe { Self::borrow(self.first(), self.axes_of_vectors()?.layout()) }
    }

    pub(crate) fn first(&self) -> *mut T {
        // SAFETY: the handle is live.
        unsafe { sheaf_tensor_data(self.handle).cast() }
    }

    pub(crate) fn axes(&self) -> Axes {
        let shape = self.shape();
        // SAFETY: there is a stride for each extent.
        Axes::new(shape, unsafe {
            slice::from_raw_parts(sheaf_tensor_strides(self.handle).cast(), shape.len())
        })
    }

    fn axes_of_vectors(&self) -> Result<Axes> {
        let mut axes = self.axes();
        if let (Some(1), _) = (axes.shape.pop(), axes.strides.pop()) {
            return Ok(axes);
        }
        Err(Error::new(ErrorKind::Shape, format!("vectors: expected shape [..., 1], got {:?}", self.shape())))
    }
}

impl<T> View<'_, T> {
    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        // SAFETY: the extents are not negative, and last as long as the handle.
        unsafe {
            slice::from_raw_parts(
                sheaf_tensor_shape(self.handle).cast(),
                sheaf_tensor_rank(self.handle) as usize,
            )
        }
    }
}

impl<T> Drop for View<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the view owns its handle.
        unsafe { sheaf_tensor_free(self.handle) }
    }
}

impl<T> fmt::Debug for View<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("View").field("shape", &self.shape()).finish()
    }
}

impl<'a, T: Number> ViewMut<'a, T> {
    /// Every element of the layout must be borrowed exclusively for `'a`.
    pub(crate) unsafe fn borrow(data: *mut T, layout: Layout) -> Result<Self> {
        Ok(Self(View::own(layout.wrap(data, true)?), PhantomData))
    }

    /// All of `data`, in row-major order.
    pub fn new(data: &'a mut [T], shape: &[usize]) -> Result<Self> {
        let layout = Layout { offset: 0, shape, strides: None }.within(data.len())?;
        // SAFETY: the layout is within the slice.
        unsafe { Self::borrow(data.as_mut_ptr(), layout) }
    }

    /// As [`View::strided`], but each stride must step past all that the shorter ones reach.
    pub fn strided(data: &'a mut [T], offset: usize, shape: &[usize], strides: &[isize]) -> Result<Self> {
        let layout = Layout { offset, shape, strides: Some(strides) }.within(data.len())?;
        // SAFETY: the layout is within the slice.
        unsafe { Self::borrow(data.as_mut_ptr(), layout) }
    }

    /// As [`View::of`].
    pub fn of<A: ArrayMut<Number = T> + ?Sized>(array: &'a mut A) -> Result<Self> {
        let (first, axes) = array.parts_mut();
        // SAFETY: these are the array's own elements.
        unsafe { Self::borrow(first, axes.layout()) }
    }

    /// As [`View::columns`].
    pub fn columns(self) -> Result<Self> {
        // SAFETY: the same elements, which `self` gives up.
        unsafe { Self::borrow(self.first(), self.axes().then(1, 0).layout()) }
    }

    /// As [`View::vectors`].
    pub fn vectors(self) -> Result<Self> {
        // SAFETY: the same elements, which `self` gives up.
        unsafe { Self::borrow(self.first(), self.axes_of_vectors()?.layout()) }
    }
}

impl<'a, T> Deref for ViewMut<'a, T> {
    type Target = View<'a, T>;
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The handle of an output, or NULL for one that is not wanted.
pub(crate) fn wanted<T>(output: Option<&mut ViewMut<T>>) -> *mut sheaf_tensor {
    output.map_or(ptr::null_mut(), |view| view.handle)
}
