package main

import (
	"fmt"
	"log"
	"math/rand"
	"slices"
	"time"

	"sheaf"
)

const endpoints, meanSamples = 200_000, 100

var percentiles = sheaf.Quantiles{Q: []float64{0.5, 0.95, 0.99}, Axes: []int{-1}}

// sortEach is what a program does without sheaf. Its results are laid out as sheaf's are.
func sortEach(samples [][]time.Duration) []time.Duration {
	var sorted []time.Duration
	results := make([]time.Duration, len(percentiles.Q)*endpoints)
	for endpoint, latencies := range samples {
		sorted = append(sorted[:0], latencies...)
		slices.Sort(sorted)
		for i, q := range percentiles.Q {
			results[i*endpoints+endpoint] = sorted[int(q*float64(len(sorted)-1))]
		}
	}
	return results
}

func split(latencies []time.Duration, labels []int32) [][]time.Duration {
	samples := make([][]time.Duration, endpoints)
	for i, label := range labels {
		samples[label] = append(samples[label], latencies[i])
	}
	return samples
}

func compare(name string, samples [][]time.Duration, ours func() (sheaf.Tensor[time.Duration], error)) {
	var got sheaf.Tensor[time.Duration]
	var want []time.Duration
	fast := best(time.Second/2, 1, func() (err error) { got, err = ours(); return err })
	slow := best(time.Second, 1, func() error { want = sortEach(samples); return nil })
	if !slices.Equal(got.Data, want) {
		log.Fatalf("%s: the results differ", name)
	}
	fmt.Printf("%-16s sheaf %6.1f ms   sorting each %6.1f ms   %4.1fx\n", name, 1e3*fast.Seconds(), 1e3*slow.Seconds(),
		slow.Seconds()/fast.Seconds())
}

// timePercentiles gives the sorting loop its samples already split by endpoint, whatever their order.
func timePercentiles() {
	random := rand.New(rand.NewSource(1))
	latencies, labels := make([]time.Duration, endpoints*meanSamples), make([]int32, endpoints*meanSamples)
	for i := range latencies {
		latencies[i], labels[i] = time.Duration(2e7*random.ExpFloat64()), int32(i/meanSamples)
	}
	compare("equal counts", split(latencies, labels), func() (sheaf.Tensor[time.Duration], error) {
		return sheaf.Quantile[time.Duration](ctx, sheaf.View(latencies, endpoints, meanSamples), percentiles, sheaf.Lower)
	})

	grouped := func() (sheaf.Tensor[time.Duration], error) {
		return sheaf.QuantileGrouped[time.Duration](ctx, sheaf.View(latencies), labels, endpoints, percentiles, sheaf.Lower)
	}
	for i := range labels {
		labels[i] = random.Int31n(endpoints)
	}
	compare("shuffled labels", split(latencies, labels), grouped)
	slices.Sort(labels)
	compare("sorted labels", split(latencies, labels), grouped)
}
