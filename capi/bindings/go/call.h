/* One crossing from Go wraps the slices, runs an operation and copies any message. So C keeps no Go pointer,
 * and a goroutine that moves to another thread cannot lose its error. */
#include <sheaf/sheaf.h>

typedef enum {
  GO_QR,
  GO_QR_PIVOTED,
  GO_DET,
  GO_SLOGDET,
  GO_SVD,
  GO_SOLVE,
  GO_INVERSE,
  GO_LSTSQ,
  GO_PINV,
  GO_POLAR,
  GO_QUANTILE,
  GO_QUANTILE_WEIGHTED,
  GO_QUANTILE_ROLLING,
  GO_QUANTILE_GROUPED
} go_operation;

enum { GO_MOST_TENSORS = 6 };

typedef struct {
  sheaf_dtype dtype; /* 0 for a tensor that is left out */
  int32_t rank;
  int32_t strided;
  int64_t shape[SHEAF_MAX_RANK];
  int64_t strides[SHEAF_MAX_RANK];
} go_layout;

/* It holds no pointer, so Go need not pin anything. */
typedef struct {
  go_operation operation;
  uint32_t flags;
  int32_t threads;
  int64_t lapack_threshold;
  uintptr_t reporter; /* a cgo.Handle, or 0 */
  double rtol;
  int64_t before, after, min_count;
  int64_t group_count;
  sheaf_method method;
  int64_t q_count;
  int32_t axis_count;
  int32_t axes[SHEAF_MAX_RANK];
  go_layout layouts[GO_MOST_TENSORS]; /* the inputs, then the outputs */
  char message[2048];
} go_call;

sheaf_status sheaf_go_run(go_call* call, const double* q, char* data0, char* data1, char* data2, char* data3,
                          char* data4, char* data5);
