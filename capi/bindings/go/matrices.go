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
func addMatrices[T Entry](c *call, a *Tensor[T]) (batch []int, m, n int) {
	add(c, "a", a)
	return splitMatrices(a.Shape)
}

func splitMatrices(shape []int) (batch []int, m, n int) {
	if rank := len(shape); rank >= 2 {
		return shape[:rank-2], shape[rank-2], shape[rank-1]
	}
	return nil, 0, 0
}

func addNewQR[T Entry](c *call, a *Tensor[T], flags QRFlags, q, r *Tensor[T]) (batch []int, n int) {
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
func QR[T Entry](ctx context.Context, a Tensor[T], flags QRFlags, options ...Option) (q, r Tensor[T], err error) {
	c := begin(ctx, "QR", C.GO_QR, uint32(flags), options)
	addNewQR(c, &a, flags, &q, &r)
	return two(q, r, c.run())
}

// QRInto is [QR] into the caller's tensors.
func QRInto[T Entry](ctx context.Context, a Tensor[T], flags QRFlags, q, r *Tensor[T], options ...Option) error {
	c := begin(ctx, "QRInto", C.GO_QR, uint32(flags), options)
	add(c, "a", &a)
	add(c, "q", q)
	add(c, "r", r)
	return c.run()
}

// QRPivoted is the rank-revealing [QR]: column j of QR is column perm[j] of A.
func QRPivoted[T Entry](ctx context.Context, a Tensor[T], flags QRFlags,
	options ...Option) (q, r Tensor[T], perm Tensor[int64], err error) {
	c := begin(ctx, "QRPivoted", C.GO_QR_PIVOTED, uint32(flags), options)
	batch, n := addNewQR(c, &a, flags, &q, &r)
	addNew(c, "perm", &perm, batch, n)
	return three(q, r, perm, c.run())
}

// QRPivotedInto is [QRPivoted] into the caller's tensors.
func QRPivotedInto[T Entry](ctx context.Context, a Tensor[T], flags QRFlags, q, r *Tensor[T], perm *Tensor[int64],
	options ...Option) error {
	c := begin(ctx, "QRPivotedInto", C.GO_QR_PIVOTED, uint32(flags), options)
	add(c, "a", &a)
	add(c, "q", q)
	add(c, "r", r)
	add(c, "perm", perm)
	return c.run()
}

// Det gives the determinants, [...], of square matrices.
func Det[T Entry](ctx context.Context, a Tensor[T], flags DetFlags, options ...Option) (det Tensor[T], err error) {
	c := begin(ctx, "Det", C.GO_DET, uint32(flags), options)
	batch, _, _ := addMatrices(c, &a)
	addNew(c, "det", &det, batch)
	return one(det, c.run())
}

// DetInto is [Det] into the caller's tensor.
func DetInto[T Entry](ctx context.Context, a Tensor[T], flags DetFlags, det *Tensor[T], options ...Option) error {
	c := begin(ctx, "DetInto", C.GO_DET, uint32(flags), options)
	batch, _, _ := addMatrices(c, &a)
	addNumbers(c, "det", det, len(batch))
	return c.run()
}

func slogDet[R Float, T Entry](c *call, a Tensor[T]) (sign Tensor[T], log Tensor[R], err error) {
	batch, _, _ := addMatrices(c, &a)
	addNew(c, "sign", &sign, batch)
	addNew(c, "log", &log, batch)
	return two(sign, log, c.run())
}

func slogDetInto[R Float, T Entry](c *call, a Tensor[T], sign *Tensor[T], log *Tensor[R]) error {
	batch, _, _ := addMatrices(c, &a)
	addNumbers(c, "sign", sign, len(batch))
	addNumbers(c, "log", log, len(batch))
	return c.run()
}

// SlogDet gives the determinants as a sign of -1, 0 or 1 and the natural logarithm of the magnitude.
func SlogDet[T Float](ctx context.Context, a Tensor[T], flags DetFlags,
	options ...Option) (sign, log Tensor[T], err error) {
	return slogDet[T](begin(ctx, "SlogDet", C.GO_SLOGDET, uint32(flags), options), a)
}

// SlogDetInto is [SlogDet] into the caller's tensors.
func SlogDetInto[T Float](ctx context.Context, a Tensor[T], flags DetFlags, sign, log *Tensor[T],
	options ...Option) error {
	return slogDetInto(begin(ctx, "SlogDetInto", C.GO_SLOGDET, uint32(flags), options), a, sign, log)
}

// SlogDetComplex is [SlogDet] for complex matrices. The sign has modulus 1, or is 0.
func SlogDetComplex[R Float, T Complex](ctx context.Context, a Tensor[T], flags DetFlags,
	options ...Option) (sign Tensor[T], log Tensor[R], err error) {
	return slogDet[R](begin(ctx, "SlogDetComplex", C.GO_SLOGDET, uint32(flags), options), a)
}

// SlogDetComplexInto is [SlogDetComplex] into the caller's tensors.
func SlogDetComplexInto[R Float, T Complex](ctx context.Context, a Tensor[T], flags DetFlags, sign *Tensor[T],
	log *Tensor[R], options ...Option) error {
	return slogDetInto(begin(ctx, "SlogDetComplexInto", C.GO_SLOGDET, uint32(flags), options), a, sign, log)
}

func svd[R Float, T Entry](c *call, a Tensor[T], flags SVDFlags) (u Tensor[T], s Tensor[R], vt Tensor[T], err error) {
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
	return three(u, s, vt, c.run())
}

func svdInto[R Float, T Entry](c *call, a Tensor[T], u *Tensor[T], s *Tensor[R], vt *Tensor[T]) error {
	add(c, "a", &a)
	add(c, "u", u)
	add(c, "s", s)
	add(c, "vt", vt)
	return c.run()
}

// SVD gives A = U diag(s) Vᵀ, with u [..., m, k], s [..., k] descending and vt [..., k, n].
func SVD[T Float](ctx context.Context, a Tensor[T], flags SVDFlags,
	options ...Option) (u, s, vt Tensor[T], err error) {
	return svd[T](begin(ctx, "SVD", C.GO_SVD, uint32(flags), options), a, flags)
}

// SVDInto is [SVD] into the caller's tensors.
func SVDInto[T Float](ctx context.Context, a Tensor[T], flags SVDFlags, u, s, vt *Tensor[T],
	options ...Option) error {
	return svdInto(begin(ctx, "SVDInto", C.GO_SVD, uint32(flags), options), a, u, s, vt)
}

// SVDComplex is [SVD] for complex matrices.
func SVDComplex[R Float, T Complex](ctx context.Context, a Tensor[T], flags SVDFlags,
	options ...Option) (u Tensor[T], s Tensor[R], vt Tensor[T], err error) {
	return svd[R](begin(ctx, "SVDComplex", C.GO_SVD, uint32(flags), options), a, flags)
}

// SVDComplexInto is [SVDComplex] into the caller's tensors.
func SVDComplexInto[R Float, T Complex](ctx context.Context, a Tensor[T], flags SVDFlags, u *Tensor[T],
	s *Tensor[R], vt *Tensor[T], options ...Option) error {
	return svdInto(begin(ctx, "SVDComplexInto", C.GO_SVD, uint32(flags), options), a, u, s, vt)
}
