// SAFETY, for every call here: each handle is borrowed for the whole call, an output exclusively, and an
// allocated result has the dtype that sheaf.h gives for it.

use crate::data::wanted;
use crate::{Context, Element, Entry, PolarFlags, Result, Tensor, View, ViewMut};
use sheaf_sys::*;
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

/// The `rtol` with which libsheaf judges rank without regard to units.
const UNIT_FREE: f64 = -1.0;

/// The options of a least-squares fit.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct LeastSquares<'a> {
    weights: *const sheaf_tensor,
    rtol: f64,
    flags: u32,
    borrowed: PhantomData<&'a ()>,
}

// SAFETY: the handle stands for a `&View`, which is both.
unsafe impl Send for LeastSquares<'_> {}
unsafe impl Sync for LeastSquares<'_> {}

impl Default for LeastSquares<'_> {
    fn default() -> Self {
        Self { weights: null(), rtol: UNIT_FREE, flags: 0, borrowed: PhantomData }
    }
}

impl<'a> LeastSquares<'a> {
    /// Every row counts alike, and rank is judged without regard to the units of the columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Weighs each row's squared residual; the shape is `[..., m]`. A row of weight 0 is left out.
    pub fn weights<W: Element>(self, weights: &'a View<W>) -> Self {
        Self { weights: weights.handle, ..self }
    }

    /// Counts singular values at or below `rtol` times the largest as zero.
    pub fn rtol(self, rtol: f64) -> Self {
        Self { rtol, ..self }
    }

    /// Leaves out each row with a NaN in `a` or in any column of `b`.
    pub fn skip_nan(self) -> Self {
        Self { flags: self.flags | SHEAF_LSTSQ_SKIP_NAN, ..self }
    }
}

/// The results of a least-squares fit.
#[derive(Clone, Debug)]
pub struct Fit<T: Entry> {
    /// The solutions of least norm, `[..., n, r]`.
    pub x: Tensor<T>,
    /// The weighted sums of squares that remain, `[..., r]`.
    pub residual: Tensor<T::Real>,
    /// The ranks, `[...]`; -1 for a matrix that is not finite.
    pub rank: Tensor<i64>,
}

/// Solvers. `b` is `[..., m, r]`, always a matrix: [`View::columns`] makes one of a vector. The batch axes of
/// `a`, `b` and the weights broadcast as in NumPy.
impl Context<'_> {
    /// The X, `[..., n, r]`, of A X = B for square matrices. A zero pivot gives NaN for that matrix.
    pub fn solve<T: Entry>(&self, a: &View<T>, b: &View<T>) -> Result<Tensor<T>> {
        let mut x = null_mut();
        self.call("solve", |context| unsafe { sheaf_solve(context, a.handle, b.handle, 0, &mut x) })?;
        Ok(unsafe { Tensor::own(x) })
    }

    /// [`solve`](Self::solve) into the caller's memory.
    pub fn solve_into<T: Entry>(&self, a: &View<T>, b: &View<T>, x: &mut ViewMut<T>) -> Result<()> {
        self.call("solve_into", |context| unsafe {
            sheaf_solve_into(context, a.handle, b.handle, 0, x.handle)
        })
    }

    /// `(A⁻¹, det A)`. A zero pivot gives NaN and a determinant of 0.
    pub fn inverse<T: Entry>(&self, a: &View<T>) -> Result<(Tensor<T>, Tensor<T>)> {
        let [mut inverse, mut det] = [null_mut(); 2];
        self.call("inverse", |context| unsafe {
            sheaf_inverse(context, a.handle, 0, &mut inverse, &mut det)
        })?;
        Ok(unsafe { (Tensor::own(inverse), Tensor::own(det)) })
    }

    /// [`inverse`](Self::inverse) into the caller's memory.
    pub fn inverse_into<T: Entry>(
        &self,
        a: &View<T>,
        inverse: Option<&mut ViewMut<T>>,
        det: Option<&mut ViewMut<T>>,
    ) -> Result<()> {
        self.call("inverse_into", |context| unsafe {
            sheaf_inverse_into(context, a.handle, 0, wanted(inverse), wanted(det))
        })
    }

    /// The least-squares solutions of A X = B, for tall or wide matrices of any rank.
    pub fn lstsq<T: Entry>(&self, a: &View<T>, b: &View<T>, options: LeastSquares) -> Result<Fit<T>> {
        let LeastSquares { weights, rtol, flags, .. } = options;
        let [mut x, mut residual, mut rank] = [null_mut(); 3];
        self.call("lstsq", |context| unsafe {
            sheaf_lstsq(context, a.handle, b.handle, weights, rtol, flags, &mut x, &mut residual, &mut rank)
        })?;
        Ok(unsafe { Fit { x: Tensor::own(x), residual: Tensor::own(residual), rank: Tensor::own(rank) } })
    }

    /// [`lstsq`](Self::lstsq) into the caller's memory.
    pub fn lstsq_into<T: Entry>(
        &self,
        a: &View<T>,
        b: &View<T>,
        options: LeastSquares,
        x: Option<&mut ViewMut<T>>,
        residual: Option<&mut ViewMut<T::Real>>,
        rank: Option<&mut ViewMut<i64>>,
    ) -> Result<()> {
        let LeastSquares { weights, rtol, flags, .. } = options;
        let (x, residual, rank) = (wanted(x), wanted(residual), wanted(rank));
        self.call("lstsq_into", |context| unsafe {
            sheaf_lstsq_into(context, a.handle, b.handle, weights, rtol, flags, x, residual, rank)
        })
    }

    /// The pseudo-inverses, `[..., n, m]`, and the ranks. `rtol` is that of [`LeastSquares`].
    pub fn pinv<T: Entry>(&self, a: &View<T>, rtol: Option<f64>) -> Result<(Tensor<T>, Tensor<i64>)> {
        let [mut pinv, mut rank] = [null_mut(); 2];
        self.call("pinv", |context| unsafe {
            sheaf_pinv(context, a.handle, rtol.unwrap_or(UNIT_FREE), 0, &mut pinv, &mut rank)
        })?;
        Ok(unsafe { (Tensor::own(pinv), Tensor::own(rank)) })
    }

    /// [`pinv`](Self::pinv) into the caller's memory.
    pub fn pinv_into<T: Entry>(
        &self,
        a: &View<T>,
        rtol: Option<f64>,
        pinv: Option<&mut ViewMut<T>>,
        rank: Option<&mut ViewMut<i64>>,
    ) -> Result<()> {
        self.call("pinv_into", |context| unsafe {
            sheaf_pinv_into(context, a.handle, rtol.unwrap_or(UNIT_FREE), 0, wanted(pinv), wanted(rank))
        })
    }

    /// `(U, P)` with A = U P: U is `[..., m, n]` and orthonormal, P is `[..., n, n]` and positive semidefinite.
    pub fn polar<T: Entry>(&self, a: &View<T>, flags: PolarFlags) -> Result<(Tensor<T>, Tensor<T>)> {
        let [mut u, mut p] = [null_mut(); 2];
        self.call("polar", |context| unsafe { sheaf_polar(context, a.handle, flags.0, &mut u, &mut p) })?;
        Ok(unsafe { (Tensor::own(u), Tensor::own(p)) })
    }

    /// [`polar`](Self::polar) into the caller's memory.
    pub fn polar_into<T: Entry>(
        &self,
        a: &View<T>,
        flags: PolarFlags,
        u: Option<&mut ViewMut<T>>,
        p: Option<&mut ViewMut<T>>,
    ) -> Result<()> {
        self.call("polar_into", |context| unsafe {
            sheaf_polar_into(context, a.handle, flags.0, wanted(u), wanted(p))
        })
    }
}
