// SAFETY, for every call here: each handle and slice is borrowed for the whole call, an output exclusively,
// and an allocated result has the dtype of `T::Quantile`.

use crate::{Context, Element, Error, ErrorKind, Integer, Method, Quantiles, Result, Tensor, View, ViewMut};
use sheaf_sys::*;
use std::ptr::null_mut;

/// The elements around each one that a rolling quantile takes, as far as they exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// How many earlier elements it takes.
    pub before: usize,
    /// How many later ones.
    pub after: usize,
    /// With fewer numbers than this, the result is NaN. At least 1.
    pub min_count: usize,
}

impl Window {
    /// The last `width` elements, all of which must exist.
    pub fn trailing(width: usize) -> Self {
        Self { before: width.saturating_sub(1), after: 0, min_count: width }
    }

    /// `radius` elements on each side, or fewer near the ends.
    pub fn around(radius: usize) -> Self {
        Self { before: radius, after: radius, min_count: 1 }
    }

    fn for_c(self) -> [i64; 3] {
        [self.before, self.after, self.min_count].map(saturated)
    }
}

/// A division of an axis into groups.
#[derive(Clone, Copy, Debug)]
pub struct Groups<'a, L> {
    /// The group of each element, from 0 and in any order. A negative label leaves its element out.
    pub labels: &'a [L],
    /// The number of groups. An empty one gives NaN.
    pub count: usize,
}

fn saturated(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

impl Quantiles<'_> {
    /// The q and their count, the only axis, and the flags.
    fn along_one_axis<T>(&self, method: &str, x: &View<T>) -> Result<(*const f64, i64, i32, u32)> {
        let refuse =
            |got| Err(Error::new(ErrorKind::Argument, format!("{method}: axes: expected one, got {got}")));
        let axis = match (self.axes, x.shape()) {
            (Some(&[axis]), _) => axis,
            (None, [_]) => 0,
            (Some(axes), _) => return refuse(format!("{axes:?}")),
            (None, shape) => return refuse(format!("all those of shape {shape:?}")),
        };
        Ok((self.q.as_ptr(), self.q.len() as i64, axis, self.flags.0))
    }
}

/// Quantiles of parts of one axis, which [`Quantiles::along`] picks unless `x` is a vector. The result has a
/// leading axis for q, then those of `x`. The `_into` forms take the types of
/// [`quantile_into`](Self::quantile_into).
impl Context<'_> {
    /// The quantiles of the window around each element.
    pub fn quantile_rolling<T: Element>(
        &self,
        x: &View<T>,
        window: Window,
        which: Quantiles,
        method: Method,
    ) -> Result<Tensor<T::Quantile>> {
        let (q, q_count, axis, flags) = which.along_one_axis("quantile_rolling", x)?;
        let ([before, after, least], x, method, mut out) =
            (window.for_c(), x.handle, method as i32, null_mut());
        self.call("quantile_rolling", |context| unsafe {
            sheaf_quantile_rolling(
                context, x, q, q_count, axis, before, after, least, method, flags, &mut out,
            )
        })?;
        Ok(unsafe { Tensor::own(out) })
    }

    /// [`quantile_rolling`](Self::quantile_rolling) into the caller's memory.
    pub fn quantile_rolling_into<T: Element, R: Element>(
        &self,
        x: &View<T>,
        window: Window,
        which: Quantiles,
        method: Method,
        out: &mut ViewMut<R>,
    ) -> Result<()> {
        let (q, q_count, axis, flags) = which.along_one_axis("quantile_rolling_into", x)?;
        let ([before, after, least], x, method, out) = (window.for_c(), x.handle, method as i32, out.handle);
        self.call("quantile_rolling_into", |context| unsafe {
            sheaf_quantile_rolling_into(
                context, x, q, q_count, axis, before, after, least, method, flags, out,
            )
        })
    }

    /// The quantiles of each group. The groups take the place of the axis.
    pub fn quantile_grouped<T: Element, L: Integer>(
        &self,
        x: &View<T>,
        groups: Groups<L>,
        which: Quantiles,
        method: Method,
    ) -> Result<Tensor<T::Quantile>> {
        let (q, q_count, axis, flags) = which.along_one_axis("quantile_grouped", x)?;
        let labels = View::new(groups.labels, &[groups.labels.len()])?;
        let (x, labels, count, method, mut out) =
            (x.handle, labels.handle, saturated(groups.count), method as i32, null_mut());
        self.call("quantile_grouped", |context| unsafe {
            sheaf_quantile_grouped(context, x, labels, count, q, q_count, axis, method, flags, &mut out)
        })?;
        Ok(unsafe { Tensor::own(out) })
    }

    /// [`quantile_grouped`](Self::quantile_grouped) into the caller's memory.
    pub fn quantile_grouped_into<T: Element, L: Integer, R: Element>(
        &self,
        x: &View<T>,
        groups: Groups<L>,
        which: Quantiles,
        method: Method,
        out: &mut ViewMut<R>,
    ) -> Result<()> {
        let (q, q_count, axis, flags) = which.along_one_axis("quantile_grouped_into", x)?;
        let labels = View::new(groups.labels, &[groups.labels.len()])?;
        let (x, labels, count, method) = (x.handle, labels.handle, saturated(groups.count), method as i32);
        self.call("quantile_grouped_into", |context| unsafe {
            sheaf_quantile_grouped_into(
                context, x, labels, count, q, q_count, axis, method, flags, out.handle,
            )
        })
    }
}
