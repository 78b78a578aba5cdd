package sheaf

// #include "call.h"
import "C"

import "context"

// QRFlags are options of QR, joined with |.
type QRFlags uint32

// DetFlags are options of the determinant.
type DetFlags uint32

// SVDFlags are options of SVD, joined with |.
type SVDFlags uint32

// The flags of the matrix operations.
const (
	QRComplete QRFlags = C.SHEAF_QR_COMPLETE // Q is [..., m, m] and R is [..., m, n]
	QRPositive QRFlags = C.SHEAF_QR_POSITIVE // R's diagonal is non-negative

	// A matrix whose smallest LU pivot is at most sqrt(n) eps times its largest counts as singular.
	DetFlushSingular DetFlags = C.SHEAF_DET_FLUSH_SINGULAR

	SVDFull      SVDFlags = C.SHEAF_SVD_FULL      // U is [..., m, m] and Vᵀ is [..., n, n]
	SVDV         SVDFlags = C.SHEAF_SVD_V         // the third output is V, not Vᵀ
	SVDFixSigns  SVDFlags = C.SHEAF_SVD_FIX_SIGNS // the largest entry of each of U's columns is positive
	SVDRotations SVDFlags = C.SHEAF_SVD_ROTATIONS // det U = det V = +1; the last of s has the sign of det A
)

// addMatrices passes a as the input, and gives its shape. libsheaf refuses one that holds no matrix.
func addMatrices[T Float](c *call, a *Tensor[T]) (batch []int, m, n int) {
	add(c, "a", a)
	if rank := len(a.Shape); rank >= 2 {
		return a.Shape[:rank-2], a.Shape[rank-2], a.Shape[rank-1]
	}
	return nil, 0, 0
}

func addNewQR[T Float](c *call, a *Tensor[T], flags QRFlags, q, r *Tensor[T]) (batch []int, n int) {
	batch, m, n := addMatrices(c, a)
	inner := min(m, n)
	if flags&QRComplete != 0 {
		inner = m
	}
	addNew(c, "q", q, batch, m, inner)
	addNew(c, "r", r, batch, inner, n)
	return batch, n
}

// QR gives A = QR, with q [..., m, k] orthonormal and r [..., k, n] upper triangular.
func QR[T Float](ctx context.Context, a Tensor[T], flags QRFlags, options ...Option) (q, r Tensor[T], err error) {
	c := begin(ctx, C.GO_QR, uint32(flags), options)
	addNewQR(c, &a, flags, &q, &r)
	return q, r, c.run()
}

// QRInto is [QR] into the caller's tensors.
func QRInto[T Float](ctx context.Context, a Tensor[T], flags QRFlags, q, r *Tensor[T], options ...Option) error {
	c := begin(ctx, C.GO_QR, uint32(flags), options)
	add(c, "a", &a)
	add(c, "q", q)
	add(c, "r", r)
	return c.run()
}

// QRPivoted is the rank-revealing [QR]: column j of QR is column perm[j] of A.
func QRPivoted[T Float](ctx context.Context, a Tensor[T], flags QRFlags,
	options ...Option) (q, r Tensor[T], perm Tensor[int64], err error) {
	c := begin(ctx, C.GO_QR_PIVOTED, uint32(flags), options)
	batch, n := addNewQR(c, &a, flags, &q, &r)
	addNew(c, "perm", &perm, batch, n)
	return q, r, perm, c.run()
}

// QRPivotedInto is [QRPivoted] into the caller's tensors.
func QRPivotedInto[T Float](ctx context.Context, a Tensor[T], flags QRFlags, q, r *Tensor[T], perm *Tensor[int64],
	options ...Option) error {
	c := begin(ctx, C.GO_QR_PIVOTED, uint32(flags), options)
	add(c, "a", &a)
	add(c, "q", q)
	add(c, "r", r)
	add(c, "perm", perm)
	return c.run()
}

// Det gives the determinants, [...], of square matrices.
func Det[T Float](ctx context.Context, a Tensor[T], flags DetFlags, options ...Option) (det Tensor[T], err error) {
	c := begin(ctx, C.GO_DET, uint32(flags), options)
	batch, _, _ := addMatrices(c, &a)
	addNew(c, "det", &det, batch)
	return det, c.run()
}

// DetInto is [Det] into the caller's tensor.
func DetInto[T Float](ctx context.Context, a Tensor[T], flags DetFlags, det *Tensor[T], options ...Option) error {
	c := begin(ctx, C.GO_DET, uint32(flags), options)
	add(c, "a", &a)
	add(c, "det", det)
	return c.run()
}

// SlogDet gives the determinants as a sign of -1, 0 or 1 and the natural logarithm of the magnitude.
func SlogDet[T Float](ctx context.Context, a Tensor[T], flags DetFlags,
	options ...Option) (sign, log Tensor[T], err error) {
	c := begin(ctx, C.GO_SLOGDET, uint32(flags), options)
	batch, _, _ := addMatrices(c, &a)
	addNew(c, "sign", &sign, batch)
	addNew(c, "log", &log, batch)
	return sign, log, c.run()
}

// SlogDetInto is [SlogDet] into the caller's tensors.
func SlogDetInto[T Float](ctx context.Context, a Tensor[T], flags DetFlags, sign, log *Tensor[T],
	options ...Option) error {
	c := begin(ctx, C.GO_SLOGDET, uint32(flags), options)
	add(c, "a", &a)
	add(c, "sign", sign)
	add(c, "log", log)
	return c.run()
}

// SVD gives A = U diag(s) Vᵀ, with u [..., m, k], s [..., k] descending and vt [..., k, n].
func SVD[T Float](ctx context.Context, a Tensor[T], flags SVDFlags,
	options ...Option) (u, s, vt Tensor[T], err error) {
	c := begin(ctx, C.GO_SVD, uint32(flags), options)
	batch, m, n := addMatrices(c, &a)
	left, right := min(m, n), min(m, n)
	if flags&SVDFull != 0 {
		left, right = m, n
	}
	addNew(c, "u", &u, batch, m, left)
	addNew(c, "s", &s, batch, min(m, n))
	if flags&SVDV != 0 {
		addNew(c, "v", &vt, batch, n, right)
	} else {
		addNew(c, "vt", &vt, batch, right, n)
	}
	return u, s, vt, c.run()
}

// SVDInto is [SVD] into the caller's tensors.
func SVDInto[T Float](ctx context.Context, a Tensor[T], flags SVDFlags, u, s, vt *Tensor[T],
	options ...Option) error {
	c := begin(ctx, C.GO_SVD, uint32(flags), options)
	add(c, "a", &a)
	add(c, "u", u)
	add(c, "s", s)
	add(c, "vt", vt)
	return c.run()
}
