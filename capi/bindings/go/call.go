package sheaf

// #include "call.h"
import "C"

import (
	"context"
	"fmt"
	"reflect"
	"runtime/cgo"
	"sync"
	"unsafe"
)

// call gathers the arguments of one operation. After a fault, the remaining steps do nothing.
type call struct {
	function  string // as the caller knows it
	args      *C.go_call
	q         []float64
	data      [C.GO_MOST_TENSORS]*C.char
	types     [C.GO_MOST_TENSORS]reflect.Type
	tensors   int
	allocated int // bytes, of results
	ctx       context.Context
	progress  func(done, total int64)
	panicked  any
	err       error
}

var calls = sync.Pool{New: func() any { return &call{args: new(C.go_call)} }}

func begin(ctx context.Context, function string, operation C.go_operation, flags uint32, options []Option) *call {
	c := calls.Get().(*call)
	c.ctx, c.function = ctx, function
	c.args.operation, c.args.flags = operation, C.uint32_t(flags)
	c.args.threads, c.args.lapack_threshold, c.args.reporter = 0, -1, 0
	for _, option := range options {
		option(c)
	}
	return c
}

// add passes t as the operation's next tensor.
func add[T Number](c *call, name string, t *Tensor[T]) {
	index := c.tensors
	c.tensors++
	if t == nil {
		return
	}
	if t.check(c, name); c.err != nil {
		return
	}
	layout := &c.args.layouts[index]
	c.types[index] = typeOf[T]()
	layout.dtype, layout.rank, layout.strided = dtypeOf(c.types[index]), C.int32_t(len(t.Shape)), 0
	for axis, extent := range t.Shape {
		layout.shape[axis] = C.int64_t(extent)
	}
	for axis, stride := range t.Strides {
		layout.strides[axis], layout.strided = C.int64_t(stride), 1
	}
	if t.Offset < len(t.Data) {
		c.data[index] = (*C.char)(unsafe.Pointer(&t.Data[t.Offset]))
	}
}

// addNumbers is add for an output with a number for each matrix or slice. If there is only one, and so no
// axis, a vector of one element can take it.
func addNumbers[T Number](c *call, name string, t *Tensor[T], axes int) {
	layout := &c.args.layouts[c.tensors]
	add(c, name, t)
	if axes == 0 && layout.rank == 1 && layout.shape[0] == 1 {
		layout.rank = 0
	}
}

// fail records a fault that this package found, unless there is an earlier one.
func (c *call) fail(status Status, format string, values ...any) {
	if c.err == nil {
		c.err = c.failure(status, fmt.Sprintf(format, values...))
	}
}

func (c *call) run() error {
	defer c.release()
	if c.err != nil {
		return c.err
	}
	if c.progress != nil || c.ctx.Done() != nil {
		handle := cgo.NewHandle(c)
		defer handle.Delete()
		c.args.reporter = C.uintptr_t(handle)
	}
	status := C.sheaf_go_run(c.args, (*C.double)(unsafe.SliceData(c.q)),
		c.data[0], c.data[1], c.data[2], c.data[3], c.data[4], c.data[5])
	switch {
	case c.panicked != nil:
		panic(c.panicked)
	case status == C.SHEAF_OK:
		return nil
	case status == C.SHEAF_ERROR_CANCELLED:
		return c.ctx.Err()
	}
	return c.failure(Status(status), c.inGoTerms(C.GoString(&c.args.message[0])))
}

func (c *call) release() {
	for i := range c.args.layouts {
		c.args.layouts[i].dtype = 0
	}
	*c = call{args: c.args}
	calls.Put(c)
}

// A panic must not unwind through C, so it cancels the call and run raises it again.
//
//export sheafGoReport
func sheafGoReport(reporter C.uintptr_t, done, total C.int64_t) (cancel C.int32_t) {
	c := cgo.Handle(reporter).Value().(*call)
	defer func() {
		if c.panicked = recover(); c.panicked != nil || c.ctx.Err() != nil {
			cancel = 1
		}
	}()
	if c.progress != nil {
		c.progress(int64(done), int64(total))
	}
	return 0
}
