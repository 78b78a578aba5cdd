// SAFETY, for every call here: each handle is borrowed for the whole call, an output exclusively, and an
// allocated result has the dtype that sheaf.h gives for it.

use crate::data::wanted;
use crate::{Context, DetFlags, Entry, QrFlags, Result, SvdFlags, Tensor, View, ViewMut};
use sheaf_sys::*;
use std::ptr::null_mut;

/// `(U, s, Vᵀ)`.
pub type Svd<T> = (Tensor<T>, Tensor<<T as Entry>::Real>, Tensor<T>);

/// Operations on `a`, of shape `[..., m, n]`; k is min(m, n). The `_into` forms write to the caller's
/// memory, and skip the work of an output that is `None`. For complex numbers, a transpose is the
/// conjugate transpose.
impl Context<'_> {
    /// `(Q, R)` with A = QR: Q is `[..., m, k]` and orthonormal, R is `[..., k, n]` and upper triangular.
    pub fn qr<T: Entry>(&self, a: &View<T>, flags: QrFlags) -> Result<(Tensor<T>, Tensor<T>)> {
        let [mut q, mut r] = [null_mut(); 2];
        self.call("qr", |context| unsafe { sheaf_qr(context, a.handle, flags.0, &mut q, &mut r) })?;
        Ok(unsafe { (Tensor::own(q), Tensor::own(r)) })
    }

    /// [`qr`](Self::qr) into the caller's memory.
    pub fn qr_into<T: Entry>(
        &self,
        a: &View<T>,
        flags: QrFlags,
        q: Option<&mut ViewMut<T>>,
        r: Option<&mut ViewMut<T>>,
    ) -> Result<()> {
        self.call("qr_into", |context| unsafe {
            sheaf_qr_into(context, a.handle, flags.0, wanted(q), wanted(r))
        })
    }

    /// The rank-revealing `(Q, R, perm)`: column j of QR is column `perm[j]` of A.
    pub fn qr_pivoted<T: Entry>(
        &self,
        a: &View<T>,
        flags: QrFlags,
    ) -> Result<(Tensor<T>, Tensor<T>, Tensor<i64>)> {
        let [mut q, mut r, mut perm] = [null_mut(); 3];
        self.call("qr_pivoted", |context| unsafe {
            sheaf_qr_pivoted(context, a.handle, flags.0, &mut q, &mut r, &mut perm)
        })?;
        Ok(unsafe { (Tensor::own(q), Tensor::own(r), Tensor::own(perm)) })
    }

    /// [`qr_pivoted`](Self::qr_pivoted) into the caller's memory.
    pub fn qr_pivoted_into<T: Entry>(
        &self,
        a: &View<T>,
        flags: QrFlags,
        q: Option<&mut ViewMut<T>>,
        r: Option<&mut ViewMut<T>>,
        perm: Option<&mut ViewMut<i64>>,
    ) -> Result<()> {
        self.call("qr_pivoted_into", |context| unsafe {
            sheaf_qr_pivoted_into(context, a.handle, flags.0, wanted(q), wanted(r), wanted(perm))
        })
    }

    /// The determinants, `[...]`, of square matrices.
    pub fn det<T: Entry>(&self, a: &View<T>, flags: DetFlags) -> Result<Tensor<T>> {
        let mut det = null_mut();
        self.call("det", |context| unsafe { sheaf_det(context, a.handle, flags.0, &mut det) })?;
        Ok(unsafe { Tensor::own(det) })
    }

    /// [`det`](Self::det) into the caller's memory.
    pub fn det_into<T: Entry>(&self, a: &View<T>, flags: DetFlags, det: &mut ViewMut<T>) -> Result<()> {
        self.call("det_into", |context| unsafe { sheaf_det_into(context, a.handle, flags.0, det.handle) })
    }

    /// The determinants as `(sign, log |det|)`.
    pub fn slogdet<T: Entry>(&self, a: &View<T>, flags: DetFlags) -> Result<(Tensor<T>, Tensor<T::Real>)> {
        let [mut sign, mut log] = [null_mut(); 2];
        self.call("slogdet", |context| unsafe {
            sheaf_slogdet(context, a.handle, flags.0, &mut sign, &mut log)
        })?;
        Ok(unsafe { (Tensor::own(sign), Tensor::own(log)) })
    }

    /// [`slogdet`](Self::slogdet) into the caller's memory.
    pub fn slogdet_into<T: Entry>(
        &self,
        a: &View<T>,
        flags: DetFlags,
        sign: Option<&mut ViewMut<T>>,
        log: Option<&mut ViewMut<T::Real>>,
    ) -> Result<()> {
        self.call("slogdet_into", |context| unsafe {
            sheaf_slogdet_into(context, a.handle, flags.0, wanted(sign), wanted(log))
        })
    }

    /// `(U, s, Vᵀ)` with A = U diag(s) Vᵀ: `[..., m, k]`, `[..., k]` descending, and `[..., k, n]`.
    pub fn svd<T: Entry>(&self, a: &View<T>, flags: SvdFlags) -> Result<Svd<T>> {
        let [mut u, mut s, mut vt] = [null_mut(); 3];
        self.call("svd", |context| unsafe {
            sheaf_svd(context, a.handle, flags.0, &mut u, &mut s, &mut vt)
        })?;
        Ok(unsafe { (Tensor::own(u), Tensor::own(s), Tensor::own(vt)) })
    }

    /// The `s` of [`svd`](Self::svd) alone, which is faster.
    pub fn singular_values<T: Entry>(&self, a: &View<T>, flags: SvdFlags) -> Result<Tensor<T::Real>> {
        let mut s = null_mut();
        self.call("singular_values", |context| unsafe {
            sheaf_svd(context, a.handle, flags.0, null_mut(), &mut s, null_mut())
        })?;
        Ok(unsafe { Tensor::own(s) })
    }

    /// [`svd`](Self::svd) into the caller's memory.
    pub fn svd_into<T: Entry>(
        &self,
        a: &View<T>,
        flags: SvdFlags,
        u: Option<&mut ViewMut<T>>,
        s: Option<&mut ViewMut<T::Real>>,
        vt: Option<&mut ViewMut<T>>,
    ) -> Result<()> {
        self.call("svd_into", |context| unsafe {
            sheaf_svd_into(context, a.handle, flags.0, wanted(u), wanted(s), wanted(vt))
        })
    }
}
