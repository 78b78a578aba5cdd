// Timing prints the best time, in nanoseconds, of the SVD of stacks of 3x3 matrices.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"sheaf"
)

func main() {
	for _, count := range []int{1, 1000, 100000} {
		stack := func() sheaf.Tensor[float64] { return sheaf.View(make([]float64, 9*count), count, 3, 3) }
		a, u, s, vt := stack(), stack(), sheaf.View(make([]float64, 3*count), count, 3), stack()
		for i := range a.Data {
			a.Data[i] = float64(i * i % 1009)
		}
		calls, best := 1+2000/count, time.Hour
		for begun := time.Now(); time.Since(begun) < time.Second/2; {
			start := time.Now()
			for i := 0; i < calls; i++ {
				if err := sheaf.SVDInto(context.Background(), a, 0, &u, &s, &vt); err != nil {
					log.Fatal(err)
				}
			}
			best = min(best, time.Since(start)/time.Duration(calls))
		}
		fmt.Printf("%12d", best.Nanoseconds())
	}
	fmt.Println()
}
