package sheaf_test

import (
	"context"
	"fmt"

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
