package sheaf_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"sheaf"
)

func errorOf[T any](_ T, err error) error { return err }

func TestMessagesAreInGoTerms(t *testing.T) {
	times, narrow := sheaf.View([]time.Duration{1, 2, 3}), sheaf.View([]int16{0})
	median, wide := sheaf.Quantiles{Q: []float64{0.5}}, sheaf.View(make([]float64, 6), 2, 3)
	complexes, s := sheaf.View([]complex128{1}, 1, 1), sheaf.View([]float32{0})
	quantile := func(which sheaf.Quantiles) error {
		return errorOf(sheaf.Quantile[float64](background, times, which, sheaf.Linear))
	}
	for want, err := range map[string]error{
		"Det: a: expected shape [..., n, n], got [2, 3]":                                errorOf(sheaf.Det(background, wide, 0)),
		"QRInto: outputs: expected at least one, got only nil":                          sheaf.QRInto(background, wide, 0, nil, nil),
		"SVDComplexInto: s: expected type float64, got float32":                         sheaf.SVDComplexInto(background, complexes, 0, nil, &s, nil),
		"SVDInto: flags: expected SVDFixSigns or SVDRotations":                          sheaf.SVDInto(background, matrix, sheaf.SVDFixSigns|sheaf.SVDRotations, nil, &wide, nil),
		"PolarInto: a: expected shape [..., n, n] for PolarRotation":                    sheaf.PolarInto(background, wide, sheaf.PolarRotation, &wide, nil),
		"Solve: b: expected shape [..., 2, r], got [2]":                                 errorOf(sheaf.Solve(background, matrix, sheaf.View([]float64{1, 2}))),
		"QuantileInto: out: expected type float64, float32 or time.Duration, got int16": sheaf.QuantileInto(background, times, median, sheaf.Linear, &narrow),
		"Quantile: Q: expected values from 0 to 1, got 99":                              quantile(sheaf.Quantiles{Q: []float64{99}}),
		"Quantile: len(Q): expected 1 with DropQAxis":                                   quantile(sheaf.Quantiles{Q: []float64{0, 1}, Flags: sheaf.DropQAxis}),
		"Quantile: Axes: expected values from -1 to 0, got 1":                           quantile(sheaf.Quantiles{Q: median.Q, Axes: []int{1}}),
		"QuantileRolling: Before: expected at least 0":                                  errorOf(sheaf.QuantileRolling[float64](background, times, sheaf.Window{Before: -1}, median, sheaf.Linear)),
		"QuantileRolling: Axes: expected one axis of shape [2 3]":                       errorOf(sheaf.QuantileRolling[float64](background, wide, sheaf.Window{}, median, sheaf.Linear)),
		"QuantileGrouped: groups: expected at least 0":                                  errorOf(sheaf.QuantileGrouped[float64](background, times, []int{0, 0, 0}, -1, median, sheaf.Linear)),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), "sheaf."+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFailedCallHasNoResults(t *testing.T) {
	wide := sheaf.View(make([]float64, 6), 2, 3)
	det, detErr := sheaf.Det(background, wide, 0)
	sign, log, logErr := sheaf.SlogDet(background, wide, 0)
	u, s, vt, svdErr := sheaf.SVD(background, wide, sheaf.SVDRotations)
	for _, err := range []error{detErr, logErr, svdErr} {
		expect(t, "true", errors.Is(err, sheaf.ErrShape))
	}
	for _, result := range []sheaf.Tensor[float64]{det, sign, log, u, s, vt} {
		expect(t, "{[] [] [] 0}", result)
	}
}

func TestAResultTooLargeForMemoryIsAnError(t *testing.T) {
	for rows, want := range map[int]sheaf.Status{1 << 22: sheaf.ErrMemory, 1 << 30: sheaf.ErrTooLarge} {
		column := sheaf.Tensor[float64]{Data: []float64{1}, Shape: []int{rows, 1}, Strides: []int{0, 0}}
		if _, _, err := sheaf.QR(background, column, sheaf.QRComplete); !errors.Is(err, want) {
			t.Errorf("%d rows: got %v, want %v", rows, err, want)
		}
	}
	ones := sheaf.Tensor[float64]{Data: []float64{1}, Shape: []int{1 << 20, 1, 1}, Strides: []int{0, 0, 0}}
	det, err := sheaf.Det(background, ones, 0) // large enough to ask for room
	expect(t, "[1048576]", det.Shape, err)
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
