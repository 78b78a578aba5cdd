package sheaf

// #include "call.h"
import "C"

import (
	"context"
	"slices"
)

// Method is one of NumPy's ways to estimate a quantile.
type Method int32

// The first nine are Hyndman and Fan's types. Linear is the usual choice.
const (
	InvertedCDF             Method = C.SHEAF_METHOD_INVERTED_CDF
	AveragedInvertedCDF     Method = C.SHEAF_METHOD_AVERAGED_INVERTED_CDF
	ClosestObservation      Method = C.SHEAF_METHOD_CLOSEST_OBSERVATION
	InterpolatedInvertedCDF Method = C.SHEAF_METHOD_INTERPOLATED_INVERTED_CDF
	Hazen                   Method = C.SHEAF_METHOD_HAZEN
	Weibull                 Method = C.SHEAF_METHOD_WEIBULL
	Linear                  Method = C.SHEAF_METHOD_LINEAR
	MedianUnbiased          Method = C.SHEAF_METHOD_MEDIAN_UNBIASED
	NormalUnbiased          Method = C.SHEAF_METHOD_NORMAL_UNBIASED
	Lower                   Method = C.SHEAF_METHOD_LOWER
	Higher                  Method = C.SHEAF_METHOD_HIGHER
	Nearest                 Method = C.SHEAF_METHOD_NEAREST
	Midpoint                Method = C.SHEAF_METHOD_MIDPOINT
)

// QuantileFlags are options of quantiles, joined with |.
type QuantileFlags uint32

// The flags of quantiles.
const (
	SkipNaN   QuantileFlags = C.SHEAF_QUANTILE_SKIP_NAN    // ignore NaN
	KeepDims  QuantileFlags = C.SHEAF_QUANTILE_KEEP_DIMS   // keep the reduced axes, with extent 1
	DropQAxis QuantileFlags = C.SHEAF_QUANTILE_DROP_Q_AXIS // with one q, leave out the leading axis
)

// Quantiles says which quantiles to take. The result has a leading axis for Q, then the axes not reduced.
type Quantiles struct {
	Q     []float64 // each in [0, 1]
	Axes  []int     // nil reduces all; negative ones count from the end
	Flags QuantileFlags
}

func (which Quantiles) begin(ctx context.Context, function string, operation C.go_operation, method Method,
	options []Option) *call {
	c := begin(ctx, function, operation, uint32(which.Flags), options)
	c.q, c.args.q_count, c.args.method = which.Q, C.int64_t(len(which.Q)), C.sheaf_method(method)
	c.args.axis_count = saturate(len(which.Axes))
	if which.Axes == nil {
		c.args.axis_count = C.SHEAF_ALL_AXES
	}
	if len(which.Axes) > len(c.args.axes) {
		c.fail(ErrArgument, "Axes: expected at most %d, got %d", len(c.args.axes), len(which.Axes))
		return c
	}
	for i, axis := range which.Axes {
		c.args.axes[i] = saturate(axis)
	}
	return c
}

// qAxis is the start of a result's shape.
func (which Quantiles) qAxis() []int {
	if which.Flags&DropQAxis != 0 {
		return nil
	}
	return []int{len(which.Q)}
}

// resultShape is right for valid axes. libsheaf refuses the others.
func (which Quantiles) resultShape(input []int) []int {
	shape := which.qAxis()
	for axis, extent := range input {
		if which.Axes != nil && !slices.Contains(which.Axes, axis) && !slices.Contains(which.Axes, axis-len(input)) {
			shape = append(shape, extent)
		} else if which.Flags&KeepDims != 0 {
			shape = append(shape, 1)
		}
	}
	return shape
}

func (which Quantiles) resultRank(input int) int {
	rank := len(which.qAxis())
	if which.Flags&KeepDims != 0 {
		return rank + input
	}
	if which.Axes == nil {
		return rank
	}
	return rank + input - len(which.Axes)
}

// Quantile gives the quantiles of the slices of x. For floats R is T. For integers it is float64 or float32,
// or T itself, which rounds to the nearest.
func Quantile[R, T Element](ctx context.Context, x Tensor[T], which Quantiles, method Method,
	options ...Option) (out Tensor[R], err error) {
	c := which.begin(ctx, "Quantile", C.GO_QUANTILE, method, options)
	add(c, "x", &x)
	addNew(c, "out", &out, which.resultShape(x.Shape))
	return one(out, c.run())
}

// QuantileInto is [Quantile] into the caller's tensor.
func QuantileInto[R, T Element](ctx context.Context, x Tensor[T], which Quantiles, method Method, out *Tensor[R],
	options ...Option) error {
	c := which.begin(ctx, "QuantileInto", C.GO_QUANTILE, method, options)
	add(c, "x", &x)
	addNumbers(c, "out", out, which.resultRank(len(x.Shape)))
	return c.run()
}

// QuantileWeighted gives the smallest elements at which the cumulative weight reaches q times the total.
// The weights have x's shape; a zero stride broadcasts. R is as for [Quantile].
func QuantileWeighted[R, T, W Element](ctx context.Context, x Tensor[T], weights Tensor[W], which Quantiles,
	options ...Option) (out Tensor[R], err error) {
	c := which.begin(ctx, "QuantileWeighted", C.GO_QUANTILE_WEIGHTED, InvertedCDF, options)
	add(c, "x", &x)
	add(c, "weights", &weights)
	addNew(c, "out", &out, which.resultShape(x.Shape))
	return one(out, c.run())
}

// QuantileWeightedInto is [QuantileWeighted] into the caller's tensor.
func QuantileWeightedInto[R, T, W Element](ctx context.Context, x Tensor[T], weights Tensor[W], which Quantiles,
	out *Tensor[R], options ...Option) error {
	c := which.begin(ctx, "QuantileWeightedInto", C.GO_QUANTILE_WEIGHTED, InvertedCDF, options)
	add(c, "x", &x)
	add(c, "weights", &weights)
	addNumbers(c, "out", out, which.resultRank(len(x.Shape)))
	return c.run()
}
