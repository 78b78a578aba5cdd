package sheaf

// #include "call.h"
import "C"

import "context"

// PolarFlags are options of the polar decomposition.
type PolarFlags uint32

// PolarRotation makes U the nearest rotation to a real, square A. P's smallest eigenvalue has the sign of det A.
const PolarRotation PolarFlags = C.SHEAF_POLAR_ROTATION

// Cutoff says which singular values count as zero. Its zero value judges rank without regard to the units of
// the columns.
type Cutoff struct {
	rtol  float64
	given bool
}

// RTol counts singular values at or below rtol times the largest as zero.
func RTol(rtol float64) Cutoff { return Cutoff{rtol, true} }

func (cutoff Cutoff) forC() C.double {
	if cutoff.given {
		return C.double(cutoff.rtol)
	}
	return -1
}

// Fit holds the options of least squares. Its zero value is the ordinary fit.
type Fit struct {
	Weights AnyTensor // real, [..., m]: each row's squared residual is weighed; a weight of 0 leaves it out
	Cutoff  Cutoff
	SkipNaN bool // leave out each row with a NaN in a or in any column of b
}

// broadcast is the shape that both stretch to. Where there is none, libsheaf refuses the call; an extent of 0
// then saves allocating for it.
func broadcast(long, short []int) []int {
	if len(long) < len(short) {
		long, short = short, long
	}
	shape := append([]int{}, long...)
	tail := shape[len(long)-len(short):]
	for axis, extent := range short {
		if tail[axis] == 1 {
			tail[axis] = extent
		} else if extent != 1 && extent != tail[axis] {
			tail[axis] = 0
		}
	}
	return shape
}

// addSystems passes a and b as the inputs, and gives the shape of their solutions.
func addSystems[T Entry](c *call, a, b *Tensor[T]) (batch []int, n, r int) {
	batchOfA, m, n := addMatrices(c, a)
	add(c, "b", b)
	batchOfB, rows, r := splitMatrices(b.Shape)
	if rows != m {
		r = 0 // as in broadcast
	}
	return broadcast(batchOfA, batchOfB), n, r
}

// Solve gives the x, [..., n, r], of A X = B for square matrices. b is [..., n, r], always a matrix, and the
// batch axes broadcast as in NumPy. A zero pivot gives NaN for that matrix, not an error.
func Solve[T Entry](ctx context.Context, a, b Tensor[T], options ...Option) (x Tensor[T], err error) {
	c := begin(ctx, "Solve", C.GO_SOLVE, 0, options)
	batch, n, r := addSystems(c, &a, &b)
	addNew(c, "x", &x, batch, n, r)
	return one(x, c.run())
}

// SolveInto is [Solve] into the caller's tensor.
func SolveInto[T Entry](ctx context.Context, a, b Tensor[T], x *Tensor[T], options ...Option) error {
	c := begin(ctx, "SolveInto", C.GO_SOLVE, 0, options)
	add(c, "a", &a)
	add(c, "b", &b)
	add(c, "x", x)
	return c.run()
}

// Inverse gives the inverses and the determinants. A zero pivot gives NaN and a determinant of 0.
func Inverse[T Entry](ctx context.Context, a Tensor[T], options ...Option) (inverse, det Tensor[T], err error) {
	c := begin(ctx, "Inverse", C.GO_INVERSE, 0, options)
	batch, m, n := addMatrices(c, &a)
	addNew(c, "inverse", &inverse, batch, m, n)
	addNew(c, "det", &det, batch)
	return two(inverse, det, c.run())
}

// InverseInto is [Inverse] into the caller's tensors.
func InverseInto[T Entry](ctx context.Context, a Tensor[T], inverse, det *Tensor[T], options ...Option) error {
	c := begin(ctx, "InverseInto", C.GO_INVERSE, 0, options)
	batch, _, _ := addMatrices(c, &a)
	add(c, "inverse", inverse)
	addNumbers(c, "det", det, len(batch))
	return c.run()
}

// addFit is addSystems, followed by the weights and the other options.
func addFit[T Entry](c *call, a, b *Tensor[T], fit Fit) (batch []int, n, r int) {
	c.args.rtol = fit.Cutoff.forC()
	if fit.SkipNaN {
		c.args.flags = C.SHEAF_LSTSQ_SKIP_NAN
	}
	batch, n, r = addSystems(c, a, b)
	if fit.Weights == nil {
		add[T](c, "weights", nil)
	} else if shape := fit.Weights.addTo(c, "weights"); len(shape) > 1 {
		batch = broadcast(batch, shape[:len(shape)-1])
	}
	return batch, n, r
}

func leastSquares[R Float, T Entry](c *call, a, b Tensor[T],
	fit Fit) (x Tensor[T], residual Tensor[R], rank Tensor[int64], err error) {
	batch, n, r := addFit(c, &a, &b, fit)
	addNew(c, "x", &x, batch, n, r)
	addNew(c, "residual", &residual, batch, r)
	addNew(c, "rank", &rank, batch)
	return three(x, residual, rank, c.run())
}

func leastSquaresInto[R Float, T Entry](c *call, a, b Tensor[T], fit Fit, x *Tensor[T], residual *Tensor[R],
	rank *Tensor[int64]) error {
	batch, _, _ := addFit(c, &a, &b, fit)
	add(c, "x", x)
	add(c, "residual", residual)
	addNumbers(c, "rank", rank, len(batch))
	return c.run()
}

// LeastSquares fits A X to B, for tall or wide matrices of any rank, with b as for [Solve]. x [..., n, r] is the
// solution of least norm, residual [..., r] the sum of squares that remains, and rank [...] is -1 for a matrix
// that is not finite.
func LeastSquares[T Float](ctx context.Context, a, b Tensor[T], fit Fit,
	options ...Option) (x, residual Tensor[T], rank Tensor[int64], err error) {
	return leastSquares[T](begin(ctx, "LeastSquares", C.GO_LSTSQ, 0, options), a, b, fit)
}

// LeastSquaresInto is [LeastSquares] into the caller's tensors.
func LeastSquaresInto[T Float](ctx context.Context, a, b Tensor[T], fit Fit, x, residual *Tensor[T],
	rank *Tensor[int64], options ...Option) error {
	return leastSquaresInto(begin(ctx, "LeastSquaresInto", C.GO_LSTSQ, 0, options), a, b, fit, x, residual, rank)
}

// LeastSquaresComplex is [LeastSquares] for complex matrices.
func LeastSquaresComplex[R Float, T Complex](ctx context.Context, a, b Tensor[T], fit Fit,
	options ...Option) (x Tensor[T], residual Tensor[R], rank Tensor[int64], err error) {
	return leastSquares[R](begin(ctx, "LeastSquaresComplex", C.GO_LSTSQ, 0, options), a, b, fit)
}

// LeastSquaresComplexInto is [LeastSquaresComplex] into the caller's tensors.
func LeastSquaresComplexInto[R Float, T Complex](ctx context.Context, a, b Tensor[T], fit Fit, x *Tensor[T],
	residual *Tensor[R], rank *Tensor[int64], options ...Option) error {
	c := begin(ctx, "LeastSquaresComplexInto", C.GO_LSTSQ, 0, options)
	return leastSquaresInto(c, a, b, fit, x, residual, rank)
}

// Pinv gives the pseudo-inverses, [..., n, m], and the ranks.
func Pinv[T Entry](ctx context.Context, a Tensor[T], cutoff Cutoff,
	options ...Option) (pinv Tensor[T], rank Tensor[int64], err error) {
	c := begin(ctx, "Pinv", C.GO_PINV, 0, options)
	c.args.rtol = cutoff.forC()
	batch, m, n := addMatrices(c, &a)
	addNew(c, "pinv", &pinv, batch, n, m)
	addNew(c, "rank", &rank, batch)
	return two(pinv, rank, c.run())
}

// PinvInto is [Pinv] into the caller's tensors.
func PinvInto[T Entry](ctx context.Context, a Tensor[T], cutoff Cutoff, pinv *Tensor[T], rank *Tensor[int64],
	options ...Option) error {
	c := begin(ctx, "PinvInto", C.GO_PINV, 0, options)
	c.args.rtol = cutoff.forC()
	batch, _, _ := addMatrices(c, &a)
	add(c, "pinv", pinv)
	addNumbers(c, "rank", rank, len(batch))
	return c.run()
}

// Polar gives A = U P, with u [..., m, n] orthonormal and p [..., n, n] positive semidefinite.
func Polar[T Entry](ctx context.Context, a Tensor[T], flags PolarFlags,
	options ...Option) (u, p Tensor[T], err error) {
	c := begin(ctx, "Polar", C.GO_POLAR, uint32(flags), options)
	batch, m, n := addMatrices(c, &a)
	addNew(c, "u", &u, batch, m, n)
	addNew(c, "p", &p, batch, n, n)
	return two(u, p, c.run())
}

// PolarInto is [Polar] into the caller's tensors.
func PolarInto[T Entry](ctx context.Context, a Tensor[T], flags PolarFlags, u, p *Tensor[T], options ...Option) error {
	c := begin(ctx, "PolarInto", C.GO_POLAR, uint32(flags), options)
	add(c, "a", &a)
	add(c, "u", u)
	add(c, "p", p)
	return c.run()
}
