package sheaf_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync"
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
	vast := sheaf.Tensor[float64]{Data: data, Shape: []int{1 << 50, 1, 1}, Strides: []int{0, 0, 0}}
	_, err := sheaf.Det(background, vast, 0)
	expect(t, "true", errors.Is(err, sheaf.ErrTooLarge))
}

func TestASliceOfAStructThatHoldsPointers(t *testing.T) {
	particle := &struct {
		name     *string
		gradient [4]float64
	}{new(string), [4]float64{2, 0, 0, 3}}
	det, err := sheaf.Det(background, sheaf.View(particle.gradient[:], 2, 2), 0)
	expect(t, "[6]", det.Data, err)
}

func TestEachGoroutineGetsItsOwnMessage(t *testing.T) {
	var group sync.WaitGroup
	for n := 2; n < 200; n++ {
		group.Add(1)
		go func(n int) {
			defer group.Done()
			for i := 0; i < 50; i++ {
				_, err := sheaf.Det(background, sheaf.View(make([]float64, n), 1, n), 0)
				if !errors.Is(err, sheaf.ErrShape) || !strings.Contains(err.Error(), fmt.Sprintf("[1, %d]", n)) {
					t.Errorf("%d: got %v", n, err)
				}
				runtime.Gosched()
			}
		}(n)
	}
	group.Wait()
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
