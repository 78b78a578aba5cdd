package sheaf_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"
	"time"

	"sheaf"
)

var background = context.Background()

func expect(t *testing.T, want string, got any, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil || fmt.Sprintf("%.6v", got) != want && fmt.Sprint(got) != want {
		t.Errorf("got %v and error %v, want %s", got, err, want)
	}
}

func expectClose(t *testing.T, want, got []complex128, err error) {
	t.Helper()
	if err != nil || !slices.EqualFunc(want, got, func(w, g complex128) bool { return cmplx.Abs(w-g) < 1e-13 }) {
		t.Errorf("got %v and error %v, want %v", got, err, want)
	}
}

func TestShapesFollowTheFlags(t *testing.T) {
	tall, wide := sheaf.View(make([]float32, 30), 2, 5, 3), sheaf.View(make([]sheaf.Float16, 15), 3, 5)
	q, r, err := sheaf.QR(background, tall, sheaf.QRComplete)
	expect(t, "[[2 5 5] [2 5 3]]", [][]int{q.Shape, r.Shape}, err)
	for flags, want := range map[sheaf.SVDFlags]string{
		0: "[3 5]", sheaf.SVDV: "[5 3]", sheaf.SVDFull: "[5 5]", sheaf.SVDFull | sheaf.SVDV: "[5 5]",
	} {
		_, _, third, err := sheaf.SVD(background, wide, flags)
		expect(t, want, third.Shape, err)
	}
	det, err := sheaf.Det(background, sheaf.View[float64](nil, 2, 0, 0), 0)
	expect(t, "[1 1]", det.Data, err)
}

func TestIntoFormsWriteThroughStrides(t *testing.T) {
	out := make([]float64, 6)
	scalar := func(index int) *sheaf.Tensor[float64] { return &sheaf.Tensor[float64]{Data: out[index : index+1]} }
	q := sheaf.Tensor[float64]{Data: out, Shape: []int{2, 2}, Strides: []int{-2, -1}, Offset: 3}
	expect(t, "[-0.6 0.8 0.8 0.6 -50 -1]", out,
		sheaf.QRInto(background, matrix, sheaf.QRPositive, &q, nil, sheaf.LAPACKThreshold(0)),
		sheaf.DetInto(background, matrix, 0, scalar(4)),
		sheaf.SlogDetInto(background, matrix, 0, scalar(5), nil))

	perm := sheaf.View(make([]int64, 2), 2)
	expect(t, "[1 0]", perm.Data, sheaf.QRPivotedInto(background, matrix, 0, nil, nil, &perm))

	x := sheaf.View([]float64{1, math.NaN(), 4}, 3)
	median := sheaf.Quantiles{Q: []float64{0.5}, Flags: sheaf.SkipNaN | sheaf.DropQAxis}
	expect(t, "[2.5 4]", out[:2],
		sheaf.QuantileInto(background, x, median, sheaf.Midpoint, scalar(0)),
		sheaf.QuantileWeightedInto(background, x, sheaf.View([]uint8{1, 9, 2}, 3), median, scalar(1)))
}

func TestALayoutStaysInsideItsSlice(t *testing.T) {
	data := make([]float64, 4)
	for _, a := range []sheaf.Tensor[float64]{
		sheaf.View(data, 3, 3),
		sheaf.View(data, -2, -2),
		sheaf.View(data[:0], 1<<32, 1<<32),
		{Data: data, Shape: []int{2, 2}, Strides: []int{2}},
		{Data: data, Shape: []int{2, 2}, Strides: []int{2, 1}, Offset: 1},
		{Data: data, Shape: []int{2, 2}, Strides: []int{-2, 1}, Offset: 1},
		{Data: data, Shape: []int{3, 3}, Strides: []int{math.MinInt, 0}},
		{Data: data, Shape: []int{2, 2}, Strides: []int{math.MaxInt, math.MaxInt}},
	} {
		if _, err := sheaf.Det(background, a, 0); !errors.Is(err, sheaf.ErrArgument) {
			t.Errorf("%v: got %v", a, err)
		}
	}
}

func TestASliceOfAStructThatHoldsPointers(t *testing.T) {
	particle := &struct {
		name     *string
		gradient [4]float64
	}{new(string), [4]float64{2, 0, 0, 3}}
	det, err := sheaf.Det(background, sheaf.View(particle.gradient[:], 2, 2), 0)
	expect(t, "[6]", det.Data, err)
}

type meters float32

func TestNamedTypesAndInt(t *testing.T) {
	median := sheaf.Quantiles{Q: []float64{0.5}}
	latency, err := sheaf.Quantile[time.Duration](background, sheaf.View([]time.Duration{time.Second, 0}), median, sheaf.Linear)
	expect(t, "[500ms]", latency.Data, err)
	signed, err := sheaf.Quantile[int](background, sheaf.View([]int{-1 << 60, -1<<60 + 2}), median, sheaf.Linear)
	expect(t, "true", err == nil && signed.Data[0] == -1<<60+1, err)
	unsigned, err := sheaf.Quantile[uint](background, sheaf.View([]uint{1, 2, 1 << 63}), median, sheaf.Linear)
	expect(t, "[2]", unsigned.Data, err)
	area, err := sheaf.Det(background, sheaf.View([]meters{2, 0, 0, 3}, 2, 2), 0)
	expect(t, "[6]", area.Data, err)
	halves, err := sheaf.Quantile[sheaf.BFloat16](background, sheaf.View([]sheaf.BFloat16{0, 0x4000}), median, sheaf.Linear)
	expect(t, "true", err == nil && halves.Data[0] == 0x3f80, err) // 1 is between 0 and 2
}

func TestAViewWithoutAShapeIsAVector(t *testing.T) {
	expect(t, "[[3] [1] [0]]", [][]int{sheaf.View(make([]int, 3)).Shape, sheaf.View([]int{7}).Shape, sheaf.View[int](nil).Shape})
	lone := sheaf.View(make([]float64, 1)) // also takes a result without axes
	expect(t, "[-50]", lone.Data, sheaf.DetInto(background, matrix, 0, &lone))
	for _, flags := range []sheaf.QuantileFlags{0, sheaf.DropQAxis} {
		greatest := sheaf.Quantiles{Q: []float64{1}, Flags: flags}
		expect(t, "[8]", lone.Data, sheaf.QuantileInto(background, matrix, greatest, sheaf.Linear, &lone))
	}
}

func TestComplexMatrices(t *testing.T) {
	a := sheaf.View([]complex128{3i, 8i, 4i, -6i}, 2, 2)
	det, err := sheaf.Det(background, a, 0)
	expectClose(t, []complex128{50}, det.Data, err)
	sign, log, err := sheaf.SlogDetComplex[float64](background, a, 0)
	expectClose(t, []complex128{1}, sign.Data, err)
	expect(t, "[3.91202]", log.Data)
	q, _, err := sheaf.QR(background, a, sheaf.QRPositive)
	expectClose(t, []complex128{0.6i, 0.8i, 0.8i, -0.6i}, q.Data, err)
	x, _, _, err := sheaf.LeastSquaresComplex[float64](background, a, sheaf.View([]complex128{3, 4}, 2, 1), sheaf.Fit{})
	expectClose(t, []complex128{-1i, 0}, x.Data, err)

	single, reals := sheaf.View([]complex64{3 + 4i, 0}, 2, 1), make([]float32, 3)
	s, logs, residual := sheaf.View(reals[:1]), sheaf.View(reals[1:2]), sheaf.View(reals[2:])
	expect(t, "[5 0 4]", reals,
		sheaf.SVDComplexInto(background, single, 0, nil, &s, nil),
		sheaf.SlogDetComplexInto(background, sheaf.View([]complex64{1i}, 1, 1), 0, nil, &logs),
		sheaf.LeastSquaresComplexInto(background, single, sheaf.View([]complex64{0, 2i}, 2, 1), sheaf.Fit{}, nil, &residual, nil))
}

func TestSolversIntoTheCallersTensors(t *testing.T) {
	out, rank := sheaf.View(make([]float64, 4), 2, 2), sheaf.View(make([]int64, 1))
	expect(t, "[0.12 0.16 0.08 -0.06]", out.Data, sheaf.SolveInto(background, matrix, sheaf.View([]float64{1, 0, 0, 1}, 2, 2), &out))
	expect(t, "[0.6 0.8 0.8 -0.6]", out.Data, sheaf.PolarInto(background, matrix, 0, &out, nil))
	expect(t, "[0.12 0.16 0.08 -0.06]", out.Data, sheaf.InverseInto(background, matrix, &out, nil))
	graded := sheaf.View([]float64{1, 0, 0, 1e-3}, 2, 2)
	expect(t, "[1]", rank.Data, sheaf.PinvInto(background, graded, sheaf.RTol(0.1), nil, &rank))
	expect(t, "[2]", rank.Data, sheaf.LeastSquaresInto(background, graded, matrix, sheaf.Fit{}, nil, nil, &rank))
	expect(t, "[1]", rank.Data, sheaf.LeastSquaresInto(background, graded, matrix, sheaf.Fit{Cutoff: sheaf.RTol(0.1)}, nil, nil, &rank))
}

func TestBatchesBroadcast(t *testing.T) {
	a, b := sheaf.View(entries[float64](12), 2, 1, 3, 2), sheaf.View(entries[float64](48), 4, 3, 4)
	fit := sheaf.Fit{Weights: sheaf.View(entries[float32](15), 5, 1, 1, 3)}
	x, residual, rank, err := sheaf.LeastSquares(background, a, b, fit)
	expect(t, "[[5 2 4 2 4] [5 2 4 4] [5 2 4]]", [][]int{x.Shape, residual.Shape, rank.Shape}, err)
}

func TestSeriesAlongAnAxis(t *testing.T) {
	x, out := sheaf.View([]int{1, 2, 5, 6, 3, 8}, 3, 2), sheaf.View(make([]int, 6), 3, 2)
	down := sheaf.Quantiles{Q: []float64{0.5}, Axes: []int{-2}, Flags: sheaf.DropQAxis}
	expect(t, "[3 4 4 7 3 8]", out.Data, sheaf.QuantileRollingInto(background, x, sheaf.Window{After: 1}, down, sheaf.Linear, &out))
	medians, err := sheaf.QuantileGrouped[float32](background, x, []int8{0, -1, 0}, 2, down, sheaf.Linear)
	expect(t, "{[2 5 NaN NaN] [2 2] [] 0}", medians, err)
	expect(t, "[3 8 1 2 5 6]", out.Data, sheaf.QuantileGroupedInto(background, x, []int{1, 2, 0}, 3, down, sheaf.Linear, &out))
}

func TestTheContextCancels(t *testing.T) {
	// Many seconds of work, on one matrix that a zero stride repeats.
	const count, order = 1 << 19, 40
	a := sheaf.Tensor[float32]{Data: entries[float32](order * order), Shape: []int{count, order, order}, Strides: []int{0, order, 1}}
	s := sheaf.View(make([]float32, count*order), count, order)
	ctx, cancel := context.WithTimeout(background, 50*time.Millisecond)
	defer cancel()
	var total int64
	err := sheaf.SVDInto(ctx, a, 0, nil, &s, nil, sheaf.Progress(func(_, all int64) { total = all }))
	expect(t, "[true true true]", []bool{errors.Is(err, context.DeadlineExceeded), total == count, s.Data[(count-1)*order] == 0})
}

func TestAPanicInProgressReachesTheCaller(t *testing.T) {
	defer func() { expect(t, "from the callback", recover()) }()
	_, _ = sheaf.Det(background, matrix, 0, sheaf.Progress(func(_, _ int64) { panic("from the callback") }))
}

func entries[T float32 | float64](count int) []T {
	data := make([]T, count)
	for i := range data {
		data[i] = T(i * i % 1009)
	}
	return data
}
