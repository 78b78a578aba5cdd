// Package sheaf computes QR, determinants, SVD and quantiles over stacks of matrices, on Go slices and
// without copying them.
//
// Matrices are the last two axes of a [Tensor], [..., m, n], and k is min(m, n). Each operation has a form
// that allocates its results and an Into form that writes to the caller's tensors; there a nil output is not
// wanted, and its work is skipped. Any number of goroutines may call at once. A call ends early, with the
// context's error, within about a tenth of a second of the context's end or after the matrix in hand.
package sheaf

// #cgo pkg-config: sheaf
// #include "call.h"
import "C"

// Version is libsheaf's version, as major*10000 + minor*100 + patch.
func Version() int { return int(C.sheaf_version()) }

// RuntimeInfo is one line with the version, the SIMD target, the BLAS build and the default number of threads.
func RuntimeInfo() string { return C.GoString(C.sheaf_runtime_info()) }

// Status is the kind of a failure, for use with errors.Is.
type Status int32

// The kinds of failure. Later versions of libsheaf may add more.
const (
	ErrArgument    Status = C.SHEAF_ERROR_ARGUMENT    // a bad layout, overlap, q, axis, flag or weight
	ErrShape       Status = C.SHEAF_ERROR_SHAPE       // a rank or an extent that the operation cannot take
	ErrDtype       Status = C.SHEAF_ERROR_DTYPE       // an element type that the operation cannot take
	ErrTooLarge    Status = C.SHEAF_ERROR_TOO_LARGE   // past 32 axes, 63 bits of size or LAPACK's integers
	ErrMemory      Status = C.SHEAF_ERROR_MEMORY      // an allocation failed
	ErrConvergence Status = C.SHEAF_ERROR_CONVERGENCE // the SVD of some matrix did not converge
	ErrUnsupported Status = C.SHEAF_ERROR_UNSUPPORTED // a valid request that this build cannot serve
	ErrInternal    Status = C.SHEAF_ERROR_INTERNAL    // a fault in sheaf
)

func (s Status) Error() string { return C.GoString(C.sheaf_status_name(C.sheaf_status(s))) }

// Error is a failure. Its message names the argument, what was expected and what was given.
type Error struct {
	Status  Status
	Message string
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Status }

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
