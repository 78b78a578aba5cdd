use crate::error::{check, Error, ErrorKind, Result};
use crate::Element;
use sheaf_sys::*;
use std::marker::PhantomData;
use std::ops::Deref;
use std::{fmt, ptr, slice};

// Shapes and strides cross to C as they are.
const _: () = assert!(usize::BITS == i64::BITS);

/// A read-only strided view of a slice.
pub struct View<'a, T> {
    pub(crate) handle: *mut sheaf_tensor,
    elements: PhantomData<&'a [T]>,
}

/// A strided view of a slice that an operation can write to.
#[derive(Debug)]
pub struct ViewMut<'a, T>(View<'a, T>, PhantomData<&'a mut [T]>);

/// A dense row-major result. It serves as a [`View`] too.
#[derive(Debug)]
pub struct Tensor<T: 'static>(View<'static, T>);

// SAFETY: a handle never changes, any thread may free it, and writing needs a `&mut ViewMut`.
unsafe impl<T: Element> Send for View<'_, T> {}
unsafe impl<T: Element> Sync for View<'_, T> {}

/// Where the elements of a view lie in its slice. No strides mean dense row-major.
struct Layout<'l> {
    offset: usize,
    shape: &'l [usize],
    strides: Option<&'l [isize]>,
}

impl Layout<'_> {
    fn refuse(&self, expected: fmt::Arguments) -> Error {
        let strides = self.strides.map(|s| format!(" with strides {s:?} from offset {}", self.offset));
        let message =
            format!("view: expected {expected}, got shape {:?}{}", self.shape, strides.unwrap_or_default());
        Error { kind: ErrorKind::Argument, message }
    }

    fn fits(&self, len: usize) -> bool {
        let Some(strides) = self.strides else {
            return self.shape.iter().fold(1, |size: usize, &extent| size.saturating_mul(extent)) == len;
        };
        let (mut below, mut above) = (0_usize, 0_usize);
        for (extent, stride) in self.shape.iter().zip(strides) {
            let side = if *stride < 0 { &mut below } else { &mut above };
            *side = side.saturating_add(extent.saturating_sub(1).saturating_mul(stride.unsigned_abs()));
        }
        let inside = below <= self.offset && self.offset.saturating_add(above) < len;
        strides.len() == self.shape.len() && (inside || self.shape.contains(&0))
    }

    /// Whether each stride steps past all that the shorter ones reach, which proves the elements distinct.
    fn nests(&self) -> bool {
        let strides = self.strides.unwrap_or_default().iter().map(|stride| stride.unsigned_abs());
        let axes = || strides.clone().zip(self.shape).enumerate().filter(|(_, (_, &extent))| extent > 1);
        self.shape.contains(&0)
            || axes().all(|(axis, (stride, _))| {
                let shorter = axes().filter(|&(other, (step, _))| other != axis && step <= stride);
                shorter.map(|(_, (step, extent))| step * (extent - 1)).sum::<usize>() < stride
            })
    }

    fn wrap<'a, T: Element>(&self, data: *mut T, len: usize, writable: bool) -> Result<View<'a, T>> {
        if !self.fits(len) {
            return Err(self.refuse(format_args!("a layout that fits {len} elements")));
        }
        if writable && !self.nests() {
            return Err(self.refuse(format_args!("strides that keep the elements distinct")));
        }
        let first = data.wrapping_add(self.offset).cast();
        let rank = i32::try_from(self.shape.len()).unwrap_or(i32::MAX);
        let shape = self.shape.as_ptr().cast();
        let strides = self.strides.map_or(ptr::null(), |strides| strides.as_ptr().cast());
        let mut handle = ptr::null_mut();
        // SAFETY: every element lies in the slice, which the caller borrows for as long as the view lives.
        check(unsafe {
            if writable {
                sheaf_tensor_wrap(first, T::DTYPE, rank, shape, strides, &mut handle)
            } else {
                sheaf_tensor_wrap_const(first, T::DTYPE, rank, shape, strides, &mut handle)
            }
        })?;
        Ok(View { handle, elements: PhantomData })
    }
}

impl<'a, T: Element> View<'a, T> {
    /// All of `data`, in row-major order. The view cannot outlive it:
    ///
    /// ```compile_fail,E0505
    /// let data = vec![1.0];
    /// let view = sheaf::View::new(&data, &[1]);
    /// drop(data);
    /// ```
    pub fn new(data: &'a [T], shape: &[usize]) -> Result<Self> {
        Layout { offset: 0, shape, strides: None }.wrap(data.as_ptr().cast_mut(), data.len(), false)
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
        Layout { offset, shape, strides: Some(strides) }.wrap(data.as_ptr().cast_mut(), data.len(), false)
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

impl<'a, T: Element> ViewMut<'a, T> {
    /// All of `data`, in row-major order.
    pub fn new(data: &'a mut [T], shape: &[usize]) -> Result<Self> {
        let layout = Layout { offset: 0, shape, strides: None };
        Ok(Self(layout.wrap(data.as_mut_ptr(), data.len(), true)?, PhantomData))
    }

    /// As [`View::strided`], but each stride must step past all that the shorter ones reach.
    pub fn strided(data: &'a mut [T], offset: usize, shape: &[usize], strides: &[isize]) -> Result<Self> {
        let layout = Layout { offset, shape, strides: Some(strides) };
        Ok(Self(layout.wrap(data.as_mut_ptr(), data.len(), true)?, PhantomData))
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

impl<T: Element> Tensor<T> {
    /// Takes over the result of a successful allocating call, whose dtype must be `T`'s.
    pub(crate) unsafe fn own(handle: *mut sheaf_tensor) -> Self {
        Self(View { handle, elements: PhantomData })
    }

    /// The elements, in row-major order.
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: the handle owns this many dense elements of type T.
        unsafe {
            match sheaf_tensor_size(self.handle) {
                0 => &[],
                size => slice::from_raw_parts(sheaf_tensor_data(self.handle).cast(), size as usize),
            }
        }
    }
}

impl<T> Deref for Tensor<T> {
    type Target = View<'static, T>;
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
