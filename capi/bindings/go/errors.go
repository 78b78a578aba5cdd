package sheaf

// #include "call.h"
import "C"

import "strings"

// Status is the kind of a failure, for use with errors.Is.
type Status int32

// The kinds of failure. Later versions of libsheaf may add more.
const (
	ErrArgument    Status = C.SHEAF_ERROR_ARGUMENT    // a bad layout, overlap, q, axis, flag or weight
	ErrShape       Status = C.SHEAF_ERROR_SHAPE       // a rank or an extent that the operation cannot take
	ErrDtype       Status = C.SHEAF_ERROR_DTYPE       // an element type that the operation cannot take
	ErrTooLarge    Status = C.SHEAF_ERROR_TOO_LARGE   // past 32 axes, 63 bits of size or LAPACK's integers
	ErrMemory      Status = C.SHEAF_ERROR_MEMORY      // an allocation failed, or a result would not fit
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

func (c *call) failure(status Status, fault string) error {
	return &Error{status, "sheaf." + c.function + ": " + fault}
}

// libsheaf's words, and this package's. An earlier pair goes first where two start alike.
var terms = []string{
	"axis_count: expected SHEAF_ALL_AXES or", "len(Axes): expected",
	"axes: ", "Axes: ",
	"axis: ", "Axes: ",
	"q_count", "len(Q)",
	"q: expected values", "Q: expected values",
	"before, after", "Before, After",
	"before: ", "Before: ",
	"after: ", "After: ",
	"min_count", "MinCount",
	"the group_count", "the group count",
	"group_count", "groups",
	"rtol", "RTol",
	"logabsdet", "log",
	"dtype", "type",
	"NULL", "nil",
	"FIX_SIGNS or ROTATIONS", "SVDFixSigns or SVDRotations",
	"SHEAF_SVD_ROTATIONS", "SVDRotations",
	"SHEAF_POLAR_ROTATION", "PolarRotation",
	"SHEAF_QUANTILE_DROP_Q_AXIS", "DropQAxis",
}

// inGoTerms rewords a message of libsheaf. A dtype becomes the caller's own type, if the call has one of it.
func (c *call) inGoTerms(message string) string {
	var pairs []string
	for i, given := range c.types {
		if given != nil {
			pairs = append(pairs, dtypeNames[c.args.layouts[i].dtype].c, given.String())
		}
	}
	for _, name := range dtypeNames {
		pairs = append(pairs, name.c, name.plain)
	}
	_, fault, _ := strings.Cut(message, ": ") // after the C function
	return strings.NewReplacer(append(pairs, terms...)...).Replace(fault)
}
