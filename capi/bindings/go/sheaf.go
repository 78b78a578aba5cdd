// Package sheaf computes QR, determinants, SVD, solutions and quantiles over stacks of matrices, on Go slices
// and without copying them.
//
// Matrices are the last two axes of a [Tensor], [..., m, n], and k is min(m, n). Each operation has a form
// that allocates its results and an Into form that writes to the caller's tensors; there a nil output is not
// wanted, and its work is skipped. Any number of goroutines may call at once. A call ends early, with the
// context's error, within about a tenth of a second of the context's end or after the matrix in hand. Beside
// an error, the allocating forms return tensors without data.
//
// For complex numbers, a transpose is the conjugate transpose. Go cannot derive a real type from a complex
// one, so the operations that have a real result have a form such as [SVDComplex], whose first type argument
// names it: float32 for complex64, float64 for complex128.
package sheaf

// #cgo pkg-config: sheaf
// #include "call.h"
import "C"

// Version is libsheaf's version, as major*10000 + minor*100 + patch.
func Version() int { return int(C.sheaf_version()) }

// RuntimeInfo is one line with the version, the SIMD target, the BLAS build and the default number of threads.
func RuntimeInfo() string { return C.GoString(C.sheaf_runtime_info()) }

// An Option changes how one call runs.
type Option func(*call)

// Threads sets the most threads that the call keeps busy. 0 is the default: all CPUs.
func Threads(threads int) Option {
	return func(c *call) { c.args.threads = saturate(threads) }
}

// LAPACKThreshold sends matrices with min(m, n) at or above order to LAPACK, and smaller ones to sheaf's own
// kernels. -1 is the default: the faster for each shape.
func LAPACKThreshold(order int) Option {
	return func(c *call) { c.args.lapack_threshold = C.int64_t(order) }
}

// Progress has report called on the calling goroutine with the number of matrices or slices done: at the
// start, then about ten times a second.
func Progress(report func(done, total int64)) Option {
	return func(c *call) { c.progress = report }
}
