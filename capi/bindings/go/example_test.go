package sheaf_test

import (
	"context"
	"fmt"
	"math"
	"time"

	"sheaf"
)

// The columns of this matrix are orthogonal, with lengths 5 and 10.
var matrix = sheaf.View([]float64{3, 8, 4, -6}, 2, 2)

func ExampleQR() {
	q, _, err := sheaf.QR(context.Background(), matrix, sheaf.QRPositive)
	fmt.Printf("%.1f %v\n", q.Data, err)
	// Output: [0.6 0.8 0.8 -0.6] <nil>
}

func ExampleQRPivoted() {
	_, _, perm, err := sheaf.QRPivoted(context.Background(), matrix, 0)
	fmt.Println(perm.Data, err)
	// Output: [1 0] <nil>
}

func ExampleDet() {
	det, err := sheaf.Det(context.Background(), matrix, 0)
	fmt.Printf("%.1f %v\n", det.Data, err)
	// Output: [-50.0] <nil>
}

func ExampleSlogDet() {
	sign, log, err := sheaf.SlogDet(context.Background(), matrix, sheaf.DetFlushSingular)
	fmt.Printf("%v %.3f %v\n", sign.Data, log.Data, err)
	// Output: [-1] [3.912] <nil>
}

func ExampleSVD() {
	u, s, _, err := sheaf.SVD(context.Background(), matrix, sheaf.SVDFixSigns, sheaf.Threads(1))
	fmt.Printf("%.1f %.1f %v\n", u.Data, s.Data, err)
	// Output: [0.8 0.6 -0.6 0.8] [10.0 5.0] <nil>
}

func ExampleSVDInto() {
	s := sheaf.View(make([]float64, 2), 2)
	err := sheaf.SVDInto(context.Background(), matrix, sheaf.SVDRotations, nil, &s, nil)
	fmt.Printf("%.1f %v\n", s.Data, err)
	// Output: [10.0 -5.0] <nil>
}

func ExampleQuantile() {
	frames := sheaf.View([]uint16{1, 2, 9, 4, 8, 6}, 2, 3)
	which := sheaf.Quantiles{Q: []float64{0.5}, Axes: []int{0}, Flags: sheaf.DropQAxis}
	median, err := sheaf.Quantile[float32](context.Background(), frames, which, sheaf.Linear)
	fmt.Println(median.Shape, median.Data, err)
	// Output: [3] [2.5 5 7.5] <nil>
}

func ExampleQuantileWeighted() {
	x := sheaf.View([]int64{1, 2, 9, 4, 8, 6}, 2, 3)
	weights := sheaf.Tensor[float64]{Data: []float64{1, 1, 5}, Shape: x.Shape, Strides: []int{0, 1}}
	which := sheaf.Quantiles{Q: []float64{0.5}, Axes: []int{-1}, Flags: sheaf.KeepDims}
	median, err := sheaf.QuantileWeighted[int64](context.Background(), x, weights, which)
	fmt.Println(median.Shape, median.Data, err)
	// Output: [1 2 1] [9 6] <nil>
}

func ExampleSVDComplex() {
	a := sheaf.View([]complex128{3i, 8, 4i, -6}, 2, 2)
	_, s, _, err := sheaf.SVDComplex[float64](context.Background(), a, 0)
	fmt.Printf("%.1f %v\n", s.Data, err)
	// Output: [10.0 5.0] <nil>
}

func ExampleSolve() {
	x, err := sheaf.Solve(context.Background(), matrix, sheaf.View([]float64{11, -2}, 2, 1))
	fmt.Printf("%.1f %v\n", x.Data, err)
	// Output: [1.0 1.0] <nil>
}

func ExampleInverse() {
	inverse, det, err := sheaf.Inverse(context.Background(), matrix)
	fmt.Printf("%.2f %.1f %v\n", inverse.Data, det.Data, err)
	// Output: [0.12 0.16 0.08 -0.06] [-50.0] <nil>
}

func ExampleLeastSquares() {
	ones, y := sheaf.View([]float64{1, 1, 1}, 3, 1), sheaf.View([]float64{1, math.NaN(), 5}, 3, 1)
	fit := sheaf.Fit{Weights: sheaf.View([]int{1, 1, 3}), SkipNaN: true}
	mean, residual, rank, err := sheaf.LeastSquares(context.Background(), ones, y, fit)
	fmt.Printf("%.1f %.1f %v %v\n", mean.Data, residual.Data, rank.Data, err)
	// Output: [4.0] [12.0] [1] <nil>
}

func ExamplePinv() {
	pinv, rank, err := sheaf.Pinv(context.Background(), sheaf.View([]float64{3, 4}, 1, 2), sheaf.Cutoff{})
	fmt.Printf("%v %.2f %v %v\n", pinv.Shape, pinv.Data, rank.Data, err)
	// Output: [2 1] [0.12 0.16] [1] <nil>
}

func ExamplePolar() {
	rotation, _, err := sheaf.Polar(context.Background(), matrix, sheaf.PolarRotation)
	fmt.Printf("%.1f %v\n", rotation.Data, err)
	// Output: [-0.6 0.8 -0.8 -0.6] <nil>
}

func ExampleQuantileRolling() {
	x, median := sheaf.View([]int{1, 9, 3, 7}), sheaf.Quantiles{Q: []float64{0.5}}
	window := sheaf.Window{Before: 1, MinCount: 2}
	smooth, err := sheaf.QuantileRolling[float64](context.Background(), x, window, median, sheaf.Linear)
	fmt.Println(smooth.Data, err)
	// Output: [NaN 5 6 5] <nil>
}

func ExampleQuantileGrouped() {
	latencies := sheaf.View([]time.Duration{time.Second, time.Millisecond, 2 * time.Second, 3 * time.Millisecond})
	endpoints, median := []int{1, 0, 1, 0}, sheaf.Quantiles{Q: []float64{0.5}}
	medians, err := sheaf.QuantileGrouped[time.Duration](context.Background(), latencies, endpoints, 2, median, sheaf.Linear)
	fmt.Println(medians.Data, err)
	// Output: [2ms 1.5s] <nil>
}
