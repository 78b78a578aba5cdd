// SAFETY, for every call here: each handle and slice is borrowed for the whole call, an output exclusively,
// and an allocated result has the dtype of `T::Quantile`.

use crate::{Context, Element, QuantileFlags, Result, Tensor, View, ViewMut};
use sheaf_sys::*;
use std::ptr::{null, null_mut};

/// NumPy's methods. The first nine are Hyndman and Fan's types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(i32)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Method {
    InvertedCdf = SHEAF_METHOD_INVERTED_CDF,
    AveragedInvertedCdf = SHEAF_METHOD_AVERAGED_INVERTED_CDF,
    ClosestObservation = SHEAF_METHOD_CLOSEST_OBSERVATION,
    InterpolatedInvertedCdf = SHEAF_METHOD_INTERPOLATED_INVERTED_CDF,
    Hazen = SHEAF_METHOD_HAZEN,
    Weibull = SHEAF_METHOD_WEIBULL,
    #[default]
    Linear = SHEAF_METHOD_LINEAR,
    MedianUnbiased = SHEAF_METHOD_MEDIAN_UNBIASED,
    NormalUnbiased = SHEAF_METHOD_NORMAL_UNBIASED,
    Lower = SHEAF_METHOD_LOWER,
    Higher = SHEAF_METHOD_HIGHER,
    Nearest = SHEAF_METHOD_NEAREST,
    Midpoint = SHEAF_METHOD_MIDPOINT,
}

/// Which quantiles to take, and along which axes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Quantiles<'a> {
    pub(super) q: &'a [f64],
    pub(super) axes: Option<&'a [i32]>,
    pub(super) flags: QuantileFlags,
}

impl<'a> Quantiles<'a> {
    /// The quantiles `q`, each in [0, 1], over all axes.
    pub fn new(q: &'a [f64]) -> Self {
        Self { q, axes: None, flags: QuantileFlags::NONE }
    }

    /// Works along these axes only. Negative ones count from the end.
    pub fn along(self, axes: &'a [i32]) -> Self {
        Self { axes: Some(axes), ..self }
    }

    /// Sets the flags.
    pub fn flags(self, flags: QuantileFlags) -> Self {
        Self { flags, ..self }
    }

    fn for_c(&self) -> (*const f64, i64, *const i32, i32, u32) {
        let axis_count = self.axes.map_or(SHEAF_ALL_AXES, |axes| axes.len().try_into().unwrap_or(i32::MAX));
        (
            self.q.as_ptr(),
            self.q.len() as i64,
            self.axes.map_or(null(), <[_]>::as_ptr),
            axis_count,
            self.flags.0,
        )
    }
}

/// Quantiles. The result has a leading axis for q, then the axes that are not reduced.
impl Context<'_> {
    /// The quantiles of the slices of `x`.
    pub fn quantile<T: Element>(
        &self,
        x: &View<T>,
        which: Quantiles,
        method: Method,
    ) -> Result<Tensor<T::Quantile>> {
        let (q, q_count, axes, axis_count, flags) = which.for_c();
        let mut out = null_mut();
        self.call("quantile", |context| unsafe {
            sheaf_quantile(context, x.handle, q, q_count, axes, axis_count, method as i32, flags, &mut out)
        })?;
        Ok(unsafe { Tensor::own(out) })
    }

    /// [`quantile`](Self::quantile) into the caller's memory. For integers `out` may also be `f32`, or `T`
    /// itself, which rounds to the nearest.
    pub fn quantile_into<T: Element, R: Element>(
        &self,
        x: &View<T>,
        which: Quantiles,
        method: Method,
        out: &mut ViewMut<R>,
    ) -> Result<()> {
        let (q, q_count, axes, axis_count, flags) = which.for_c();
        self.call("quantile_into", |context| unsafe {
            sheaf_quantile_into(
                context,
                x.handle,
                q,
                q_count,
                axes,
                axis_count,
                method as i32,
                flags,
                out.handle,
            )
        })
    }

    /// The smallest elements at which the cumulative weight reaches q times the total. `weights` has the
    /// shape of `x`; a zero stride broadcasts.
    pub fn quantile_weighted<T: Element, W: Element>(
        &self,
        x: &View<T>,
        weights: &View<W>,
        which: Quantiles,
    ) -> Result<Tensor<T::Quantile>> {
        let (q, q_count, axes, axis_count, flags) = which.for_c();
        let mut out = null_mut();
        self.call("quantile_weighted", |context| unsafe {
            sheaf_quantile_weighted(
                context,
                x.handle,
                weights.handle,
                q,
                q_count,
                axes,
                axis_count,
                flags,
                &mut out,
            )
        })?;
        Ok(unsafe { Tensor::own(out) })
    }

    /// [`quantile_weighted`](Self::quantile_weighted) into the caller's memory.
    pub fn quantile_weighted_into<T: Element, W: Element, R: Element>(
        &self,
        x: &View<T>,
        weights: &View<W>,
        which: Quantiles,
        out: &mut ViewMut<R>,
    ) -> Result<()> {
        let (q, q_count, axes, axis_count, flags) = which.for_c();
        self.call("quantile_weighted_into", |context| unsafe {
            sheaf_quantile_weighted_into(
                context,
                x.handle,
                weights.handle,
                q,
                q_count,
                axes,
                axis_count,
                flags,
                out.handle,
            )
        })
    }
}
