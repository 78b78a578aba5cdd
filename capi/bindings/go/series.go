package sheaf

// #include "call.h"
import "C"

import (
	"context"
	"slices"
)

// Window is the elements around each one that a rolling quantile takes, as far as they exist.
type Window struct {
	Before, After int
	MinCount      int // with fewer numbers than this the result is NaN; 0 stands for 1
}

// addSeries passes x as the input of an operation along one axis, and gives that axis, counted from the start.
func addSeries[T Element](c *call, x *Tensor[T], which Quantiles) (axis int) {
	add(c, "x", x)
	switch {
	case len(which.Axes) == 1:
		axis = which.Axes[0]
	case which.Axes != nil || len(x.Shape) != 1:
		c.fail(ErrArgument, "Axes: expected one axis of shape %v, got %v", slices.Clone(x.Shape), slices.Clone(which.Axes))
	}
	c.args.axes[0] = saturate(axis)
	if axis < 0 {
		axis += len(x.Shape)
	}
	return axis
}

func addWindows[T Element](c *call, x *Tensor[T], window Window, which Quantiles) {
	addSeries(c, x, which)
	if window.MinCount == 0 {
		window.MinCount = 1
	}
	c.args.before, c.args.after = C.int64_t(window.Before), C.int64_t(window.After)
	c.args.min_count = C.int64_t(window.MinCount)
}

// QuantileRolling gives the quantiles of the window around each element. Axes holds one axis, or is nil for a
// vector. The result has a leading axis for Q, then x's shape. R is as for [Quantile].
func QuantileRolling[R, T Element](ctx context.Context, x Tensor[T], window Window, which Quantiles, method Method,
	options ...Option) (out Tensor[R], err error) {
	c := which.begin(ctx, "QuantileRolling", C.GO_QUANTILE_ROLLING, method, options)
	addWindows(c, &x, window, which)
	addNew(c, "out", &out, which.qAxis(), x.Shape...)
	return one(out, c.run())
}

// QuantileRollingInto is [QuantileRolling] into the caller's tensor.
func QuantileRollingInto[R, T Element](ctx context.Context, x Tensor[T], window Window, which Quantiles,
	method Method, out *Tensor[R], options ...Option) error {
	c := which.begin(ctx, "QuantileRollingInto", C.GO_QUANTILE_ROLLING, method, options)
	addWindows(c, &x, window, which)
	add(c, "out", out)
	return c.run()
}

func addGroups[T Element, L Integer](c *call, x *Tensor[T], labels []L, groups int, which Quantiles) (axis int) {
	axis = addSeries(c, x, which)
	add(c, "labels", &Tensor[L]{Data: labels, Shape: []int{len(labels)}})
	c.args.group_count = C.int64_t(groups)
	return axis
}

// QuantileGrouped gives the quantiles of the groups along one axis, which is chosen as for [QuantileRolling].
// labels has each element's group, below groups and in any order; a negative one leaves its element out. The
// result has a leading axis for Q, then x's shape with groups at that axis. An empty group gives NaN, or
// [ErrShape] if R is an integer.
func QuantileGrouped[R, T Element, L Integer](ctx context.Context, x Tensor[T], labels []L, groups int,
	which Quantiles, method Method, options ...Option) (out Tensor[R], err error) {
	c := which.begin(ctx, "QuantileGrouped", C.GO_QUANTILE_GROUPED, method, options)
	shape := slices.Clone(x.Shape)
	if axis := addGroups(c, &x, labels, groups, which); 0 <= axis && axis < len(shape) {
		shape[axis] = max(groups, 0)
	}
	addNew(c, "out", &out, which.qAxis(), shape...)
	return one(out, c.run())
}

// QuantileGroupedInto is [QuantileGrouped] into the caller's tensor.
func QuantileGroupedInto[R, T Element, L Integer](ctx context.Context, x Tensor[T], labels []L, groups int,
	which Quantiles, method Method, out *Tensor[R], options ...Option) error {
	c := which.begin(ctx, "QuantileGroupedInto", C.GO_QUANTILE_GROUPED, method, options)
	addGroups(c, &x, labels, groups, which)
	add(c, "out", out)
	return c.run()
}
