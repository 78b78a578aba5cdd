use crate::error::{check, Error, ErrorKind, Result};
use crate::Number;
use sheaf_sys::*;
use std::{fmt, ptr};

// Shapes and strides cross to C as they are.
const _: () = assert!(usize::BITS == i64::BITS);

/// A shape and its strides, built up axis by axis. Other crates cannot name it, which seals the traits that
/// use it.
#[derive(Default)]
pub struct Axes {
    pub(crate) shape: Vec<usize>,
    pub(crate) strides: Vec<isize>,
}

impl Axes {
    pub(crate) fn new(shape: &[usize], strides: &[isize]) -> Self {
        Self { shape: shape.into(), strides: strides.into() }
    }

    /// Adds a last axis.
    pub(crate) fn then(mut self, extent: usize, stride: isize) -> Self {
        self.shape.push(extent);
        self.strides.push(stride);
        self
    }

    pub(crate) fn layout(&self) -> Layout<'_> {
        Layout { offset: 0, shape: &self.shape, strides: Some(&self.strides) }
    }
}

/// Where the elements of a view lie in its slice. No strides mean dense row-major.
pub(crate) struct Layout<'l> {
    pub offset: usize,
    pub shape: &'l [usize],
    pub strides: Option<&'l [isize]>,
}

impl Layout<'_> {
    fn refuse(&self, expected: fmt::Arguments) -> Error {
        let strides = self.strides.map(|s| format!(" with strides {s:?} from offset {}", self.offset));
        let message =
            format!("view: expected {expected}, got shape {:?}{}", self.shape, strides.unwrap_or_default());
        Error::new(ErrorKind::Argument, message)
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

    /// Refuses a layout that leaves a slice of `len` elements.
    pub fn within(self, len: usize) -> Result<Self> {
        if self.fits(len) {
            Ok(self)
        } else {
            Err(self.refuse(format_args!("a layout that fits {len} elements")))
        }
    }

    /// A new handle. Making it touches no element.
    pub fn wrap<T: Number>(&self, data: *mut T, writable: bool) -> Result<*mut sheaf_tensor> {
        if writable && !self.nests() {
            return Err(self.refuse(format_args!("strides that keep the elements distinct")));
        }
        let first = data.wrapping_add(self.offset).cast();
        let rank = i32::try_from(self.shape.len()).unwrap_or(i32::MAX);
        let shape = self.shape.as_ptr().cast();
        let strides = self.strides.map_or(ptr::null(), |strides| strides.as_ptr().cast());
        let mut handle = ptr::null_mut();
        // SAFETY: there are `rank` extents, and as many strides or none.
        check("view", unsafe {
            if writable {
                sheaf_tensor_wrap(first, T::DTYPE, rank, shape, strides, &mut handle)
            } else {
                sheaf_tensor_wrap_const(first, T::DTYPE, rank, shape, strides, &mut handle)
            }
        })?;
        Ok(handle)
    }
}
