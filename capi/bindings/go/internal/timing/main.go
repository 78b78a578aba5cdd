// Timing times each operation; tests/package/timing.c describes the cases and the output. With the argument
// peers, it times percentiles beside sorting instead.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"sheaf"
)

var ctx = context.Background()

// best is the least time that a call takes, over rounds of this many calls.
func best(limit time.Duration, calls int, operation func() error) time.Duration {
	least := time.Hour
	for begun := time.Now(); time.Since(begun) < limit; {
		start := time.Now()
		for i := 0; i < calls; i++ {
			if err := operation(); err != nil {
				log.Fatal(err)
			}
		}
		least = min(least, time.Since(start)/time.Duration(calls))
	}
	return least
}

func output[T sheaf.Number](shape ...int) *sheaf.Tensor[T] {
	size := 1
	for _, extent := range shape {
		size *= extent
	}
	return &sheaf.Tensor[T]{Data: make([]T, size), Shape: shape}
}

func timeOperations(count int, limit time.Duration) {
	data, labels := make([]float64, 9*count), make([]int64, 9*count)
	for i := range data {
		data[i], labels[i] = float64(i*i*i%1009+1), int64(i/9)
	}
	a, b := sheaf.View(data, count, 3, 3), sheaf.View(data[:3*count], count, 3, 1)
	rows, series := sheaf.View(data, count, 9), sheaf.View(data)
	floats := output[float64]
	left, right, x := floats(count, 3, 3), floats(count, 3, 3), floats(count, 3, 1)
	s, perm, det, logs := floats(count, 3), output[int64](count, 3), floats(count), floats(count)
	medians, smooth := floats(1, count), floats(1, 9*count)
	median, window := sheaf.Quantiles{Q: []float64{0.5}, Axes: []int{-1}}, sheaf.Window{Before: 4, After: 4}

	run := func(name string, operation func() error) {
		fmt.Println(name, count, best(limit, 1+200/count, operation).Nanoseconds())
	}
	run("qr", func() error { return sheaf.QRInto(ctx, a, 0, left, right) })
	run("qr_pivoted", func() error { return sheaf.QRPivotedInto(ctx, a, 0, left, right, perm) })
	run("det", func() error { return sheaf.DetInto(ctx, a, 0, det) })
	run("slogdet", func() error { return sheaf.SlogDetInto(ctx, a, 0, det, logs) })
	run("svd", func() error { return sheaf.SVDInto(ctx, a, sheaf.SVDV, left, s, right) })
	run("solve", func() error { return sheaf.SolveInto(ctx, a, b, x) })
	run("inverse", func() error { return sheaf.InverseInto(ctx, a, left, nil) })
	run("lstsq", func() error { return sheaf.LeastSquaresInto(ctx, a, b, sheaf.Fit{}, x, nil, nil) })
	run("pinv", func() error { return sheaf.PinvInto(ctx, a, sheaf.Cutoff{}, left, nil) })
	run("polar", func() error { return sheaf.PolarInto(ctx, a, 0, left, right) })
	run("quantile", func() error { return sheaf.QuantileInto(ctx, rows, median, sheaf.Linear, medians) })
	run("weighted", func() error { return sheaf.QuantileWeightedInto(ctx, rows, rows, median, medians) })
	run("rolling", func() error { return sheaf.QuantileRollingInto(ctx, series, window, median, sheaf.Linear, smooth) })
	run("grouped", func() error {
		return sheaf.QuantileGroupedInto(ctx, series, labels, count, median, sheaf.Linear, medians)
	})
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == "peers" {
		timePercentiles()
		return
	}
	timeOperations(1, 20*time.Millisecond)
	timeOperations(100_000, 200*time.Millisecond)
}
