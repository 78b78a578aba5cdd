/* sheaf._native: the C ABI's operations on NumPy arrays, through Python's stable ABI.
 *
 * Each takes the settings, then its C arguments in order. It returns None, or the status and the message of a
 * failure. The Python side chooses dtypes and shapes, and passes only arrays that the C ABI can address. */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <sheaf/shards.h>
#include <sheaf/sheaf.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* ---- Arguments ---- */

/* What the capsule __array_struct__ points to. It costs less than the buffer protocol, which also lacks
 * bfloat16, and needs no header of NumPy's. */
typedef struct {
  int two;
  int rank;
  char kind;
  int item_size;
  int flags;
  const Py_intptr_t* shape;
  const Py_intptr_t* strides;
  void* data;
} ArrayStruct;

typedef struct {
  sheaf_tensor* tensor;
  sheaf_tensor** tensors; /* as many as `integer` */
  int64_t integer;
  double real;
} Argument;

enum { kMostArguments = 10, kMostNumPyAxes = 64 };

static sheaf_dtype dtype_of(const ArrayStruct* array) {
  static const struct {
    char kind;
    int item_size;
    sheaf_dtype dtype;
  } known[] = {{'f', 8, SHEAF_F64},   {'f', 4, SHEAF_F32}, {'f', 2, SHEAF_F16}, {'V', 2, SHEAF_BF16},
               {'c', 16, SHEAF_C128}, {'c', 8, SHEAF_C64}, {'i', 8, SHEAF_I64}, {'i', 4, SHEAF_I32},
               {'i', 2, SHEAF_I16},   {'i', 1, SHEAF_I8},  {'u', 8, SHEAF_U64}, {'u', 4, SHEAF_U32},
               {'u', 2, SHEAF_U16},   {'u', 1, SHEAF_U8},  {'b', 1, SHEAF_U8}};
  for (size_t i = 0; i < sizeof known / sizeof *known; ++i) {
    if (known[i].kind == array->kind && known[i].item_size == array->item_size) return known[i].dtype;
  }
  return 0;
}

/* Stands for a Python exception that is already set. */
static const sheaf_status kRaised = -1;

static sheaf_status wrap(PyObject* object, bool writable, sheaf_tensor** tensor) {
  static PyObject* attribute;
  if (!attribute) attribute = PyUnicode_InternFromString("__array_struct__");
  PyObject* capsule = attribute ? PyObject_GetAttr(object, attribute) : NULL;
  const ArrayStruct* array = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
  sheaf_status status = kRaised;
  if (array) {
    int64_t shape[kMostNumPyAxes], strides[kMostNumPyAxes];
    for (int axis = 0; axis < array->rank && axis < kMostNumPyAxes; ++axis) {
      shape[axis] = array->shape[axis];
      strides[axis] = array->strides[axis] / array->item_size;
    }
    const sheaf_dtype dtype = dtype_of(array);
    status = writable ? sheaf_tensor_wrap(array->data, dtype, array->rank, shape, strides, tensor)
                      : sheaf_tensor_wrap_const(array->data, dtype, array->rank, shape, strides, tensor);
  }
  Py_XDECREF(capsule);
  return status;
}

static sheaf_status wrap_each(PyObject* tuple, Argument* argument) {
  const Py_ssize_t count = PyTuple_Size(tuple);
  if (count < 0) return kRaised;
  argument->tensors = PyMem_Calloc(count, sizeof(void*));
  if (!argument->tensors) return PyErr_NoMemory(), kRaised;
  argument->integer = count;
  sheaf_status status = SHEAF_OK;
  for (Py_ssize_t i = 0; i < count && !status; ++i) {
    status = wrap(PyTuple_GetItem(tuple, i), false, &argument->tensors[i]);
  }
  return status;
}

static sheaf_status convert(char code, PyObject* object, Argument* argument) {
  switch (code) {
    case 'r': /* an array that is read, or None */
    case 'w': /* an array that is written, or None */
      return object == Py_None ? SHEAF_OK : wrap(object, code == 'w', &argument->tensor);
    case 't': /* a tuple of arrays that are read */
      return wrap_each(object, argument);
    case 'i':
      argument->integer = PyLong_AsLongLong(object);
      break;
    case 'd':
      argument->real = PyFloat_AsDouble(object);
      break;
    default: /* n: a list, to which the bytes of a new I64 vector are appended */
      break;
  }
  return PyErr_Occurred() ? kRaised : SHEAF_OK;
}

static sheaf_status append_bytes(PyObject* list, const sheaf_tensor* vector) {
  const Py_ssize_t size = sheaf_tensor_size(vector) * (Py_ssize_t)sizeof(int64_t);
  PyObject* bytes = PyBytes_FromStringAndSize(sheaf_tensor_data(vector), size);
  const bool failed = !bytes || PyList_Append(list, bytes);
  Py_XDECREF(bytes);
  return failed ? kRaised : SHEAF_OK;
}

static void release(Argument* argument) {
  sheaf_tensor_free(argument->tensor);
  if (!argument->tensors) return;
  for (int64_t i = 0; i < argument->integer; ++i) sheaf_tensor_free(argument->tensors[i]);
  PyMem_Free(argument->tensors);
}

/* ---- Progress and Ctrl-C ---- */

typedef struct {
  PyThreadState* thread; /* saved while the GIL is released */
  PyObject* progress;    /* a callable, or None */
  bool started;
  bool raised;
} Watch;

/* Takes the GIL only for the caller's callback, or in a long call on the thread that handles signals. */
static int32_t report(void* user, int64_t done, int64_t total) {
  Watch* watch = user;
  const bool first = !watch->started;
  watch->started = true;
  if (watch->progress == Py_None && (first || gettid() != getpid())) return 0;
  /* At exit, Python ends a daemon thread that asks for the GIL by unwinding it, which must not happen here.
   */
  if (!Py_IsInitialized()) return 1;

  PyEval_RestoreThread(watch->thread);
  if (PyErr_CheckSignals() == 0 && watch->progress != Py_None) {
    Py_XDECREF(PyObject_CallFunction(watch->progress, "LL", (long long)done, (long long)total));
  }
  watch->raised = PyErr_Occurred() != NULL;
  watch->thread = PyEval_SaveThread();
  return watch->raised;
}

/* `settings` is the tuple (threads, lapack_threshold, progress). */
static sheaf_status create_context(PyObject* settings, Watch* watch, sheaf_context** context) {
  int threads;
  long long lapack_threshold;
  if (!PyArg_ParseTuple(settings, "iLO", &threads, &lapack_threshold, &watch->progress)) return kRaised;
  sheaf_status status = sheaf_context_create(context);
  if (!status) status = sheaf_context_set_threads(*context, threads);
  if (!status) status = sheaf_context_set_lapack_threshold(*context, lapack_threshold);
  return status ? status : sheaf_context_set_progress(*context, report, watch);
}

/* ---- Calls ---- */

typedef sheaf_status (*Operation)(const sheaf_context* context, Argument* arguments);

static PyObject* call(Operation operation, const char* codes, PyObject* const* objects, Py_ssize_t count) {
  const Py_ssize_t expected = 1 + (Py_ssize_t)strlen(codes);
  if (count != expected) return PyErr_Format(PyExc_TypeError, "expected %zd arguments", expected);

  Watch watch = {0};
  sheaf_context* context = NULL;
  Argument arguments[kMostArguments] = {0};
  sheaf_status status = create_context(objects[0], &watch, &context);
  for (int i = 0; codes[i] && !status; ++i) status = convert(codes[i], objects[1 + i], &arguments[i]);
  if (!status) {
    watch.thread = PyEval_SaveThread();
    status = operation(context, arguments);
    PyEval_RestoreThread(watch.thread);
  }
  for (int i = 0; codes[i]; ++i) {
    if (codes[i] == 'n' && !status) status = append_bytes(objects[1 + i], arguments[i].tensor);
    release(&arguments[i]);
  }
  sheaf_context_free(context);

  if (status == kRaised || watch.raised) return NULL;
  return status ? Py_BuildValue("is", status, sheaf_last_error()) : Py_NewRef(Py_None);
}

/* Argument i as a tensor, an integer, a double, or the two C arguments that stand for a dense vector. */
#define T(i) arguments[i].tensor
#define I(i) arguments[i].integer
#define D(i) arguments[i].real
#define V(i) sheaf_tensor_data(T(i)), sheaf_tensor_size(T(i))

/* The name, the code of each argument, and the call. */
#define OPERATIONS(X)                                                                                       \
  X(qr, "riww", sheaf_qr_into(context, T(0), I(1), T(2), T(3)))                                             \
  X(qr_pivoted, "riwww", sheaf_qr_pivoted_into(context, T(0), I(1), T(2), T(3), T(4)))                      \
  X(det, "rw", sheaf_det_into(context, T(0), 0, T(1)))                                                      \
  X(slogdet, "rww", sheaf_slogdet_into(context, T(0), 0, T(1), T(2)))                                       \
  X(svd, "riwww", sheaf_svd_into(context, T(0), I(1), T(2), T(3), T(4)))                                    \
  X(solve, "rrw", sheaf_solve_into(context, T(0), T(1), 0, T(2)))                                           \
  X(inverse, "rw", sheaf_inverse_into(context, T(0), 0, T(1), NULL))                                        \
  X(lstsq, "rrrdiwww", sheaf_lstsq_into(context, T(0), T(1), T(2), D(3), I(4), T(5), T(6), T(7)))           \
  X(pinv, "rdw", sheaf_pinv_into(context, T(0), D(1), 0, T(2), NULL))                                       \
  X(polar, "riww", sheaf_polar_into(context, T(0), I(1), T(2), T(3)))                                       \
  X(quantile, "rrriiw", sheaf_quantile_into(context, T(0), V(1), V(2), I(3), I(4), T(5)))                   \
  X(quantile_weighted, "rrrriw", sheaf_quantile_weighted_into(context, T(0), T(1), V(2), V(3), I(4), T(5))) \
  X(quantile_rolling, "rriiiiiiw",                                                                          \
    sheaf_quantile_rolling_into(context, T(0), V(1), I(2), I(3), I(4), I(5), I(6), I(7), T(8)))             \
  X(quantile_grouped, "rririiiw",                                                                           \
    sheaf_quantile_grouped_into(context, T(0), T(1), I(2), V(3), I(4), I(5), I(6), T(7)))                   \
  X(shards_begin, "rrriin",                                                                                 \
    sheaf_shards_begin(sheaf_tensor_dtype(T(0)), sheaf_tensor_rank(T(0)), sheaf_tensor_shape(T(0)), V(1),   \
                       V(2), I(3), I(4), &T(5)))                                                            \
  X(shards_scan, "rrin", sheaf_shards_scan(context, T(0), T(1), I(2), &T(3)))                               \
  X(shards_merge, "tn", sheaf_shards_merge((const sheaf_tensor* const*)arguments[0].tensors, I(0), &T(1)))  \
  X(shards_advance, "rrwn", sheaf_shards_advance(context, T(0), T(1), &T(3), sheaf_tensor_data(T(2))))      \
  X(shards_result, "rw", sheaf_shards_result_into(T(0), T(1)))

#define DEFINE(name, codes, expression)                                                                   \
  static sheaf_status run_##name(const sheaf_context* context, Argument* arguments) {                     \
    (void)context;                                                                                        \
    return expression;                                                                                    \
  }                                                                                                       \
  static PyObject* call_##name(PyObject* Py_UNUSED(module), PyObject* const* objects, Py_ssize_t count) { \
    return call(run_##name, codes, objects, count);                                                       \
  }
OPERATIONS(DEFINE)

/* ---- The module ---- */

static PyObject* runtime_info(PyObject* Py_UNUSED(module), PyObject* Py_UNUSED(nothing)) {
  return PyUnicode_FromString(sheaf_runtime_info());
}

#define LIST_FUNCTION(name, ...) {#name, (PyCFunction)(void (*)(void))call_##name, METH_FASTCALL, NULL},

static PyMethodDef functions[] = {OPERATIONS(LIST_FUNCTION){"runtime_info", runtime_info, METH_NOARGS, NULL},
                                  {NULL, NULL, 0, NULL}};

#define CONSTANT(name) \
  { #name, SHEAF_##name }

static const struct {
  const char* name;
  long value;
} constants[] = {
    CONSTANT(ERROR_ARGUMENT),
    CONSTANT(ERROR_SHAPE),
    CONSTANT(ERROR_DTYPE),
    CONSTANT(ERROR_TOO_LARGE),
    CONSTANT(ERROR_MEMORY),
    CONSTANT(ERROR_CONVERGENCE),
    CONSTANT(QR_COMPLETE),
    CONSTANT(QR_POSITIVE),
    CONSTANT(SVD_FULL),
    CONSTANT(SVD_FIX_SIGNS),
    CONSTANT(SVD_ROTATIONS),
    CONSTANT(LSTSQ_SKIP_NAN),
    CONSTANT(POLAR_ROTATION),
    CONSTANT(QUANTILE_SKIP_NAN),
    CONSTANT(QUANTILE_KEEP_DIMS),
    CONSTANT(METHOD_INVERTED_CDF),
    CONSTANT(METHOD_AVERAGED_INVERTED_CDF),
    CONSTANT(METHOD_CLOSEST_OBSERVATION),
    CONSTANT(METHOD_INTERPOLATED_INVERTED_CDF),
    CONSTANT(METHOD_HAZEN),
    CONSTANT(METHOD_WEIBULL),
    CONSTANT(METHOD_LINEAR),
    CONSTANT(METHOD_MEDIAN_UNBIASED),
    CONSTANT(METHOD_NORMAL_UNBIASED),
    CONSTANT(METHOD_LOWER),
    CONSTANT(METHOD_HIGHER),
    CONSTANT(METHOD_NEAREST),
    CONSTANT(METHOD_MIDPOINT),
};

PyMODINIT_FUNC PyInit__native(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "sheaf._native", .m_methods = functions};
  PyObject* module = PyModule_Create(&definition);
  if (module && PyModule_AddIntConstant(module, "VERSION", sheaf_version())) Py_CLEAR(module);
  for (size_t i = 0; module && i < sizeof constants / sizeof *constants; ++i) {
    if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value)) Py_CLEAR(module);
  }
  return module;
}
