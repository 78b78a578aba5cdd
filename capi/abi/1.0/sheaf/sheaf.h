/* The declarations of release 1.0, against which tests/package/abi.sh builds a program. */
#ifndef SHEAF_SHEAF_H
#define SHEAF_SHEAF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t sheaf_status;

#define SHEAF_OK 0
#define SHEAF_ERROR_ARGUMENT 1
#define SHEAF_ERROR_SHAPE 2
#define SHEAF_ERROR_DTYPE 3
#define SHEAF_ERROR_TOO_LARGE 4
#define SHEAF_ERROR_MEMORY 5
#define SHEAF_ERROR_CONVERGENCE 6
#define SHEAF_ERROR_CANCELLED 7
#define SHEAF_ERROR_UNSUPPORTED 8
#define SHEAF_ERROR_INTERNAL 9

const char* sheaf_status_name(sheaf_status status);

const char* sheaf_last_error(void);

uint32_t sheaf_version(void);

const char* sheaf_runtime_info(void);

typedef int32_t sheaf_dtype;

#define SHEAF_F32 1
#define SHEAF_F64 2
#define SHEAF_F16 3
#define SHEAF_BF16 4
#define SHEAF_I8 5
#define SHEAF_I16 6
#define SHEAF_I32 7
#define SHEAF_I64 8
#define SHEAF_U8 9
#define SHEAF_U16 10
#define SHEAF_U32 11
#define SHEAF_U64 12

#define SHEAF_MAX_RANK 32

typedef struct sheaf_tensor sheaf_tensor;

sheaf_status sheaf_tensor_create(sheaf_dtype dtype, int32_t rank, const int64_t* shape, sheaf_tensor** out);

sheaf_status sheaf_tensor_wrap(void* data, sheaf_dtype dtype, int32_t rank, const int64_t* shape,
                               const int64_t* strides, sheaf_tensor** out);

sheaf_status sheaf_tensor_wrap_const(const void* data, sheaf_dtype dtype, int32_t rank, const int64_t* shape,
                                     const int64_t* strides, sheaf_tensor** out);

void sheaf_tensor_free(sheaf_tensor* tensor);

void* sheaf_tensor_data(const sheaf_tensor* tensor);

sheaf_dtype sheaf_tensor_dtype(const sheaf_tensor* tensor);

int32_t sheaf_tensor_rank(const sheaf_tensor* tensor);

int64_t sheaf_tensor_size(const sheaf_tensor* tensor);

const int64_t* sheaf_tensor_shape(const sheaf_tensor* tensor);

const int64_t* sheaf_tensor_strides(const sheaf_tensor* tensor);

typedef struct sheaf_context sheaf_context;

sheaf_status sheaf_context_create(sheaf_context** out);

void sheaf_context_free(sheaf_context* context);

sheaf_status sheaf_context_set_threads(sheaf_context* context, int32_t threads);

sheaf_status sheaf_context_set_lapack_threshold(sheaf_context* context, int64_t order);

sheaf_status sheaf_context_set_progress(sheaf_context* context,
                                        int32_t (*report)(void* user, int64_t done, int64_t total),
                                        void* user);

#define SHEAF_QR_COMPLETE 0x1
#define SHEAF_QR_POSITIVE 0x2

sheaf_status sheaf_qr(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags, sheaf_tensor** q,
                      sheaf_tensor** r);

sheaf_status sheaf_qr_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                           sheaf_tensor* q, sheaf_tensor* r);

sheaf_status sheaf_qr_pivoted(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                              sheaf_tensor** q, sheaf_tensor** r, sheaf_tensor** perm);

sheaf_status sheaf_qr_pivoted_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                                   sheaf_tensor* q, sheaf_tensor* r, sheaf_tensor* perm);

#define SHEAF_DET_FLUSH_SINGULAR 0x100

sheaf_status sheaf_det(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                       sheaf_tensor** det);

sheaf_status sheaf_det_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                            sheaf_tensor* det);

sheaf_status sheaf_slogdet(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                           sheaf_tensor** sign, sheaf_tensor** logabsdet);

sheaf_status sheaf_slogdet_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                                sheaf_tensor* sign, sheaf_tensor* logabsdet);

#define SHEAF_SVD_FULL 0x1000
#define SHEAF_SVD_V 0x2000

#define SHEAF_SVD_FIX_SIGNS 0x4000

#define SHEAF_SVD_ROTATIONS 0x8000

sheaf_status sheaf_svd(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags, sheaf_tensor** u,
                       sheaf_tensor** s, sheaf_tensor** vt);

sheaf_status sheaf_svd_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                            sheaf_tensor* u, sheaf_tensor* s, sheaf_tensor* vt);

typedef int32_t sheaf_method;

#define SHEAF_METHOD_INVERTED_CDF 1
#define SHEAF_METHOD_AVERAGED_INVERTED_CDF 2
#define SHEAF_METHOD_CLOSEST_OBSERVATION 3
#define SHEAF_METHOD_INTERPOLATED_INVERTED_CDF 4
#define SHEAF_METHOD_HAZEN 5
#define SHEAF_METHOD_WEIBULL 6
#define SHEAF_METHOD_LINEAR 7
#define SHEAF_METHOD_MEDIAN_UNBIASED 8
#define SHEAF_METHOD_NORMAL_UNBIASED 9
#define SHEAF_METHOD_LOWER 10
#define SHEAF_METHOD_HIGHER 11
#define SHEAF_METHOD_NEAREST 12
#define SHEAF_METHOD_MIDPOINT 13

#define SHEAF_QUANTILE_SKIP_NAN 0x100000
#define SHEAF_QUANTILE_KEEP_DIMS 0x200000
#define SHEAF_QUANTILE_DROP_Q_AXIS 0x400000

#define SHEAF_ALL_AXES INT32_MIN

sheaf_status sheaf_quantile(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                            int64_t q_count, const int32_t* axes, int32_t axis_count, sheaf_method method,
                            uint32_t flags, sheaf_tensor** out);

sheaf_status sheaf_quantile_into(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                                 int64_t q_count, const int32_t* axes, int32_t axis_count,
                                 sheaf_method method, uint32_t flags, sheaf_tensor* out);

sheaf_status sheaf_quantile_weighted(const sheaf_context* context, const sheaf_tensor* x,
                                     const sheaf_tensor* weights, const double* q, int64_t q_count,
                                     const int32_t* axes, int32_t axis_count, uint32_t flags,
                                     sheaf_tensor** out);

sheaf_status sheaf_quantile_weighted_into(const sheaf_context* context, const sheaf_tensor* x,
                                          const sheaf_tensor* weights, const double* q, int64_t q_count,
                                          const int32_t* axes, int32_t axis_count, uint32_t flags,
                                          sheaf_tensor* out);

#ifdef __cplusplus
}
#endif

#endif
