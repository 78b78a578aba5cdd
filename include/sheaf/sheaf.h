/* sheaf: solvers, QR, determinants, SVD and quantiles over whole stacks of matrices.
 *
 * This header is the API reference. It is C99 and C++. The following holds for every operation.
 *
 * Two forms   The plain form allocates dense row-major outputs, which the caller frees with
 *             sheaf_tensor_free. The _into form writes into the caller's tensors, with any strides.
 * Context     NULL stands for the defaults.
 * Outputs     A NULL output is not wanted and its work is skipped; at least one must be given. Outputs
 *             have the input's dtype unless their operation says otherwise. Inputs are never changed.
 * Failure     Arguments are checked before anything is written. After a failure the plain form has set
 *             its outputs to NULL and holds no memory. SHEAF_ERROR_MEMORY and SHEAF_ERROR_CANCELLED leave
 *             _into outputs unspecified. Nothing prints, aborts or throws.
 * Overlap     An output must share no element with an input, another output or itself. Visible overlap
 *             is SHEAF_ERROR_ARGUMENT. Views that interleave, such as the fields of an array of structs,
 *             are fine: an operation touches only the elements that a view addresses.
 * Matrices    are the last two axes, [..., m, n], of an F32, F64, F16, BF16, C64 or C128 tensor; k is
 *             min(m, n). F16 and BF16 are computed in F32 and rounded once. A matrix with a NaN or an
 *             infinity gets NaN in every entry of its float outputs; the call still returns SHEAF_OK.
 * Complex     Read ^T as the conjugate transpose, and "orthonormal" as unitary. Singular values, logabsdet
 *             and residual have the real dtype. A NaN result has NaN in both parts. The flags that ask for
 *             rotations, and quantiles, are SHEAF_ERROR_DTYPE.
 * Accuracy    With t = 8 max(m, n, 16) eps, the factors multiply to A within t |A| (Frobenius norm) and
 *             are orthonormal within t, however large or small the entries are.
 * Units       do not matter: QR and the SVD keep small columns and small singular values accurate, as each
 *             says. That holds on sheaf's own kernels, the default, for scales that span up to 2^100 in F32
 *             and 2^900 in F64, in any order.
 * Same bits   On one build and CPU, the bits of a quantile, and of the results of a matrix up to 64x64, do
 *             not depend on threads, strides, position in the batch or neighbours. For quantiles and
 *             matrices up to 16x16 they do not depend on the size of the batch either.
 * Threads     Any number of threads may call at once, sharing inputs and a context that nobody is
 *             changing. A forked child may call. A call needs at most 256 KiB of stack.
 */
#ifndef SHEAF_SHEAF_H
#define SHEAF_SHEAF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses ---- */

/** Any non-zero status is a failure. Later versions may add statuses. */
typedef int32_t sheaf_status;

#define SHEAF_OK 0
#define SHEAF_ERROR_ARGUMENT 1    /**< NULL, misaligned, read-only, overlap; bad q, axis, flag or weight */
#define SHEAF_ERROR_SHAPE 2       /**< a rank or an extent that the operation cannot take */
#define SHEAF_ERROR_DTYPE 3       /**< an unknown dtype, or one that the operation cannot take */
#define SHEAF_ERROR_TOO_LARGE 4   /**< past SHEAF_MAX_RANK, 63 bits of size or LAPACK's 32-bit integers */
#define SHEAF_ERROR_MEMORY 5      /**< an allocation failed */
#define SHEAF_ERROR_CONVERGENCE 6 /**< the SVD of some matrix did not converge */
#define SHEAF_ERROR_CANCELLED 7   /**< the progress callback ended the call */
#define SHEAF_ERROR_UNSUPPORTED 8 /**< a valid request that this build cannot serve */
#define SHEAF_ERROR_INTERNAL 9    /**< a fault in sheaf */

/** The status's name, such as "SHEAF_ERROR_SHAPE". Never NULL; lasts for ever. */
const char* sheaf_status_name(sheaf_status status);

/** This thread's latest failure: the function, the argument, what was expected and what was given.
 *  Never NULL; lasts until the thread's next failure. */
const char* sheaf_last_error(void);

/* ---- The library ---- */

/** major * 10000 + minor * 100 + patch. */
uint32_t sheaf_version(void);

/** One line with the version, the SIMD target in use, the BLAS build and core, and the default number of
 *  threads. Lasts for ever. */
const char* sheaf_runtime_info(void);

/* ---- Tensors ---- */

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
#define SHEAF_C64 13  /**< two floats, the real part first */
#define SHEAF_C128 14 /**< two doubles */

#define SHEAF_MAX_RANK 32

/** A strided array that owns or borrows its elements. */
typedef struct sheaf_tensor sheaf_tensor;

/** Allocates a dense row-major tensor of zeros. `shape` may be NULL for rank 0. */
sheaf_status sheaf_tensor_create(sheaf_dtype dtype, int32_t rank, const int64_t* shape, sheaf_tensor** out);

/** Borrows `data`, the address of element [0, ..., 0], and copies `shape` and `strides`. Strides count
 *  elements and may be negative or zero; NULL means dense row-major. `data` must be aligned to its element
 *  size, or for complex elements to one part's, and may be NULL if the tensor is empty. */
sheaf_status sheaf_tensor_wrap(void* data, sheaf_dtype dtype, int32_t rank, const int64_t* shape,
                               const int64_t* strides, sheaf_tensor** out);

/** As sheaf_tensor_wrap, for a tensor that serves only as an input. */
sheaf_status sheaf_tensor_wrap_const(const void* data, sheaf_dtype dtype, int32_t rank, const int64_t* shape,
                                     const int64_t* strides, sheaf_tensor** out);

/** Frees the handle and any elements that it owns, from any thread. Borrowed data is not touched. NULL is
 *  fine. */
void sheaf_tensor_free(sheaf_tensor* tensor);

/** The address of element [0, ..., 0]. Like the other accessors, gives NULL or 0 for a NULL tensor. */
void* sheaf_tensor_data(const sheaf_tensor* tensor);

/** The element type. */
sheaf_dtype sheaf_tensor_dtype(const sheaf_tensor* tensor);

/** The number of axes. */
int32_t sheaf_tensor_rank(const sheaf_tensor* tensor);

/** The number of elements. */
int64_t sheaf_tensor_size(const sheaf_tensor* tensor);

/** The extent of each axis. Lasts until the tensor is freed. */
const int64_t* sheaf_tensor_shape(const sheaf_tensor* tensor);

/** The stride of each axis, in elements. Lasts until the tensor is freed. */
const int64_t* sheaf_tensor_strides(const sheaf_tensor* tensor);

/* ---- Contexts ---- */

/** Settings for operations. */
typedef struct sheaf_context sheaf_context;

/** Allocates a context that holds the defaults. */
sheaf_status sheaf_context_create(sheaf_context** out);

/** Frees a context. NULL is fine. */
void sheaf_context_free(sheaf_context* context);

/** The most threads that a call keeps busy, its caller included; it starts no more than that. 0, the default,
 *  is the environment's SHEAF_NUM_THREADS, else the CPUs that the process's affinity and its cgroup's quota
 *  allow. A limit above those is obeyed too, up to 256 or the machine's CPUs. */
sheaf_status sheaf_context_set_threads(sheaf_context* context, int32_t threads);

/** Matrices with min(m, n) at or above `order` go to LAPACK, smaller ones to sheaf's own kernels where one
 *  exists. 0 sends all to LAPACK; -1, the default, sends none, since sheaf's own are the faster. For SVD
 *  this is the switch to gesdd, whose small singular values are accurate only relative to the largest. */
sheaf_status sheaf_context_set_lapack_threshold(sheaf_context* context, int64_t order);

/** Sets a callback that counts finished matrices or slices; NULL removes it. It runs on the calling thread
 *  only: with 0 done at the start, then about ten times a second, also inside one large matrix or slice,
 *  though not inside a LAPACK routine. It may call sheaf, must not unwind, and may never see done == total.
 *  A non-zero return ends the call with SHEAF_ERROR_CANCELLED. Rolling and grouped quantiles count parts of
 *  their series. */
sheaf_status sheaf_context_set_progress(sheaf_context* context,
                                        int32_t (*report)(void* user, int64_t done, int64_t total),
                                        void* user);

/* ---- QR ---- */

#define SHEAF_QR_COMPLETE 0x1 /**< Q is [..., m, m] and R is [..., m, n] */
#define SHEAF_QR_POSITIVE 0x2 /**< R's diagonal is non-negative */

/** A = QR, with `q` [..., m, k] orthonormal and `r` [..., k, n] exactly zero below its diagonal, which is
 *  real. The signs are those of LAPACK's geqrf, wherever rounding does not decide them. Each column of A - QR
 *  is within t of that column's own norm. */
sheaf_status sheaf_qr(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags, sheaf_tensor** q,
                      sheaf_tensor** r);

/** sheaf_qr into the caller's tensors. */
sheaf_status sheaf_qr_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                           sheaf_tensor* q, sheaf_tensor* r);

/** Rank-revealing QR: as sheaf_qr, but column j of QR is column perm[j] of A, and |R[j, j]| does not grow
 *  with j beyond rounding. Among columns whose norms agree to rounding, the first is taken. `perm` is I64
 *  [..., n] and counts from 0; a non-finite matrix gets 0..n-1. */
sheaf_status sheaf_qr_pivoted(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                              sheaf_tensor** q, sheaf_tensor** r, sheaf_tensor** perm);

/** sheaf_qr_pivoted into the caller's tensors. */
sheaf_status sheaf_qr_pivoted_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                                   sheaf_tensor* q, sheaf_tensor* r, sheaf_tensor* perm);

/* ---- Determinants ---- */

/** Counts a matrix as singular when its smallest LU pivot is at most sqrt(n) eps times its largest. This
 *  is a heuristic, not a rank test: it also zeroes diag(1e-10, 1, 1, 1e10). */
#define SHEAF_DET_FLUSH_SINGULAR 0x100

/** The determinants, [...], of `a` [..., n, n]. As accurate as LU with partial pivoting, and neither the
 *  product of the pivots nor badly scaled rows or columns leave the range on the way. A 0x0 matrix gives 1.
 *
 *  Up to 4x4, cancellation is redone in twice the precision: an exactly singular matrix gives exactly 0, and
 *  the sign of an orientation test can be trusted. Up to 16x16, two equal rows give exactly 0. */
sheaf_status sheaf_det(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                       sheaf_tensor** det);

/** sheaf_det into the caller's tensor. */
sheaf_status sheaf_det_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                            sheaf_tensor* det);

/** The determinants as a sign of -1, 0 or 1 and the natural logarithm of the magnitude, both [...]. A complex
 *  sign has modulus 1, or is 0. A zero pivot gives 0 and -inf. */
sheaf_status sheaf_slogdet(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                           sheaf_tensor** sign, sheaf_tensor** logabsdet);

/** sheaf_slogdet into the caller's tensors. */
sheaf_status sheaf_slogdet_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                                sheaf_tensor* sign, sheaf_tensor* logabsdet);

/* ---- SVD ---- */

#define SHEAF_SVD_FULL 0x1000 /**< U is [..., m, m] and V^T is [..., n, n] */
#define SHEAF_SVD_V 0x2000    /**< the third output is V, [..., n, k] or [..., n, n], not V^T */

/** In each of U's first k columns, the first entry of largest magnitude is real and positive. V follows,
 *  also when U is not asked for. Among complex entries whose moduli agree to rounding, any may be taken. */
#define SHEAF_SVD_FIX_SIGNS 0x4000

/** For real, square matrices, and not with SHEAF_SVD_FIX_SIGNS: det U = det V = +1, and the last singular
 * value carries the sign of det A. U V^T is then the rotation nearest to A. */
#define SHEAF_SVD_ROTATIONS 0x8000

/** A = U diag(s) V^T, with `u` [..., m, k], `s` [..., k] descending and non-negative, and `vt`
 *  [..., k, n]. U and V are orthonormal also when A is rank-deficient or zero.
 *
 *  Where A is B D (tall or square), D B (wide or square), or D B D with B positive definite, and D is
 *  diagonal, each singular value is within about t cond(B) of itself, with or without the vectors.
 *
 *  A matrix on which the iteration fails is retried with LAPACK's gesvd. If that fails too, the matrix gets
 *  NaN, the batch finishes, and the status is SHEAF_ERROR_CONVERGENCE with the lowest such index in the
 *  message; _into outputs are then complete. */
sheaf_status sheaf_svd(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags, sheaf_tensor** u,
                       sheaf_tensor** s, sheaf_tensor** vt);

/** sheaf_svd into the caller's tensors. */
sheaf_status sheaf_svd_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                            sheaf_tensor* u, sheaf_tensor* s, sheaf_tensor* vt);

/* ---- Solvers ----
 *
 * `b` is [..., m, r] with the dtype of `a`: always a matrix, so one right-hand side has r = 1. The batch axes
 * of `a`, `b` and `weights` broadcast as in NumPy. Where one `a` serves many `b`, it is not factored again
 * for each, unless rows are weighted or skipped, and need not give the bits of a repeated `a`. A non-finite
 * entry of `b` makes only its own column of `x` and `residual` NaN. A non-finite `a` gives NaN, and a rank
 * of -1. */

/** The solution `x` [..., n, r] of A X = B, for `a` [..., n, n]. As accurate as LU with partial pivoting, and
 *  with the range of sheaf_det. A zero pivot gives NaN for that matrix, and SHEAF_OK. There are no flags. */
sheaf_status sheaf_solve(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b,
                         uint32_t flags, sheaf_tensor** x);

/** sheaf_solve into the caller's tensor. */
sheaf_status sheaf_solve_into(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b,
                              uint32_t flags, sheaf_tensor* x);

/** The inverses [..., n, n], as sheaf_solve would give them, and the determinants [...]. A zero pivot gives
 *  NaN and a determinant of 0. There are no flags. */
sheaf_status sheaf_inverse(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                           sheaf_tensor** inverse, sheaf_tensor** det);

/** sheaf_inverse into the caller's tensors. A transposed view as `inverse` receives the inverse transpose. */
sheaf_status sheaf_inverse_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                                sheaf_tensor* inverse, sheaf_tensor* det);

/** Leaves out each row with a NaN in `a` or in any column of `b`. */
#define SHEAF_LSTSQ_SKIP_NAN 0x1000000

/** Least squares at any rank, for tall or wide `a`: the `x` [..., n, r] of least norm that minimises the sum
 *  of weights[i] |(A X - B)[i]|^2 in each column. `residual` [..., r] is that sum, in the real dtype, and
 *  `rank` is I64 [...].
 *
 *  Singular values at or below `rtol` times the largest count as zero; within a factor of 2 of that line,
 *  either rank may be chosen. A negative `rtol` judges rank without regard to units: if m >= n and A with
 *  its columns scaled to unit length has a condition number below 1 / (max(m, n) eps), the rank is n.
 *  Otherwise it stands for max(m, n) eps. A NaN is SHEAF_ERROR_ARGUMENT.
 *
 *  `weights` is NULL, or [..., m] of any real dtype. A negative or non-finite weight is SHEAF_ERROR_ARGUMENT.
 *  A row of weight 0 is left out, whatever it holds. With no row left, all three results are 0. */
sheaf_status sheaf_lstsq(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b,
                         const sheaf_tensor* weights, double rtol, uint32_t flags, sheaf_tensor** x,
                         sheaf_tensor** residual, sheaf_tensor** rank);

/** sheaf_lstsq into the caller's tensors. */
sheaf_status sheaf_lstsq_into(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b,
                              const sheaf_tensor* weights, double rtol, uint32_t flags, sheaf_tensor* x,
                              sheaf_tensor* residual, sheaf_tensor* rank);

/** The pseudo-inverses [..., n, m], with `rtol` and `rank` as for sheaf_lstsq. There are no flags. */
sheaf_status sheaf_pinv(const sheaf_context* context, const sheaf_tensor* a, double rtol, uint32_t flags,
                        sheaf_tensor** pinv, sheaf_tensor** rank);

/** sheaf_pinv into the caller's tensors. */
sheaf_status sheaf_pinv_into(const sheaf_context* context, const sheaf_tensor* a, double rtol, uint32_t flags,
                             sheaf_tensor* pinv, sheaf_tensor* rank);

/** For real, square matrices: U is the rotation nearest to A, and the smallest eigenvalue of P takes the sign
 *  of det A. */
#define SHEAF_POLAR_ROTATION 0x2000000

/** A = U P. `u` [..., m, n] has orthonormal columns (rows, if it is wide) at any rank. `p` [..., n, n] is
 *  exactly symmetric or Hermitian, and positive semidefinite. */
sheaf_status sheaf_polar(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                         sheaf_tensor** u, sheaf_tensor** p);

/** sheaf_polar into the caller's tensors. */
sheaf_status sheaf_polar_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                              sheaf_tensor* u, sheaf_tensor* p);

/* ---- Quantiles ----
 *
 * sheaf/shards.h has those of data that no one process can hold. */

/** NumPy's methods. 1 to 9 are Hyndman and Fan's types; LINEAR is the usual default. */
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

#define SHEAF_QUANTILE_SKIP_NAN 0x100000    /**< ignore NaN; the result is NaN only if nothing remains */
#define SHEAF_QUANTILE_KEEP_DIMS 0x200000   /**< keep the reduced axes, with extent 1 */
#define SHEAF_QUANTILE_DROP_Q_AXIS 0x400000 /**< with one q, leave out the leading axis */

/** As `axis_count`, reduces all axes. */
#define SHEAF_ALL_AXES INT32_MIN

/** The quantiles `q`, each in [0, 1] and in any order, of the slices of `x` along `axes`. Axes may be
 *  negative and in any order, but not empty or repeated. `out` has a leading axis of `q_count`, then the
 *  axes that are not reduced. `x` has any real dtype; integers give F64, rounded past 2^53.
 *
 *  An empty slice, or one with a NaN, gives NaN. Values are interpolated in double and rounded once; they
 *  never decrease as q grows and never overflow. Between an infinity and a finite value lies that
 *  infinity; between -inf and +inf, NaN. */
sheaf_status sheaf_quantile(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                            int64_t q_count, const int32_t* axes, int32_t axis_count, sheaf_method method,
                            uint32_t flags, sheaf_tensor** out);

/** sheaf_quantile into the caller's tensor. For integers `out` may also be F32, or have x's own dtype.
 *  That gives the nearest integer, or the even one of two, with only the difference of the two neighbours
 *  passing through double; an empty slice is then SHEAF_ERROR_SHAPE. */
sheaf_status sheaf_quantile_into(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                                 int64_t q_count, const int32_t* axes, int32_t axis_count,
                                 sheaf_method method, uint32_t flags, sheaf_tensor* out);

/** As sheaf_quantile with NumPy's weighted inverted_cdf: the smallest element at which the cumulative
 *  weight reaches q times the total. `weights` has any real dtype and x's shape; a zero stride broadcasts. A
 *  negative or non-finite weight is SHEAF_ERROR_ARGUMENT, and a slice with no weight gives NaN. Where q is
 *  within rounding of a step, either neighbour may be returned. But q = 0 and 1 always give the least and the
 *  greatest element of positive weight, and equal weights of any size give the unweighted INVERTED_CDF. */
sheaf_status sheaf_quantile_weighted(const sheaf_context* context, const sheaf_tensor* x,
                                     const sheaf_tensor* weights, const double* q, int64_t q_count,
                                     const int32_t* axes, int32_t axis_count, uint32_t flags,
                                     sheaf_tensor** out);

/** sheaf_quantile_weighted into the caller's tensor, with the output dtypes of sheaf_quantile_into. With an
 *  integer `out`, a slice with no weight is SHEAF_ERROR_ARGUMENT. */
sheaf_status sheaf_quantile_weighted_into(const sheaf_context* context, const sheaf_tensor* x,
                                          const sheaf_tensor* weights, const double* q, int64_t q_count,
                                          const int32_t* axes, int32_t axis_count, uint32_t flags,
                                          sheaf_tensor* out);

/** Quantiles over a window that moves along `axis`. `out` is [q_count] followed by x's shape. Its element i
 *  is the quantile of elements i - `before` to i + `after`, as far as they exist, with the bits that
 *  sheaf_quantile gives for them. It is NaN where fewer than `min_count` numbers remain. `before` and `after`
 *  are at least 0 and may exceed the axis; `min_count` is at least 1. pandas' rolling(w) is (w - 1, 0, w)
 *  with SHEAF_QUANTILE_SKIP_NAN. SHEAF_QUANTILE_KEEP_DIMS is SHEAF_ERROR_ARGUMENT, and a window that holds
 *  2^30 elements or more SHEAF_ERROR_TOO_LARGE. */
sheaf_status sheaf_quantile_rolling(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                                    int64_t q_count, int32_t axis, int64_t before, int64_t after,
                                    int64_t min_count, sheaf_method method, uint32_t flags,
                                    sheaf_tensor** out);

/** sheaf_quantile_rolling into the caller's tensor, with the output dtypes of sheaf_quantile_into. With an
 *  integer `out`, a result that would be NaN is SHEAF_ERROR_SHAPE. */
sheaf_status sheaf_quantile_rolling_into(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                                         int64_t q_count, int32_t axis, int64_t before, int64_t after,
                                         int64_t min_count, sheaf_method method, uint32_t flags,
                                         sheaf_tensor* out);

/** Quantiles of the groups that `labels` forms along `axis`, with the bits that sheaf_quantile gives for
 *  each. `labels` is a vector of any integer dtype, as long as the axis and in any order. A negative label
 *  leaves its element out; one of `group_count` or more is SHEAF_ERROR_ARGUMENT. `out` is [q_count] followed
 *  by x's shape with `group_count` at `axis`. An empty group gives NaN. A negative `group_count` or
 *  SHEAF_QUANTILE_KEEP_DIMS is SHEAF_ERROR_ARGUMENT. */
sheaf_status sheaf_quantile_grouped(const sheaf_context* context, const sheaf_tensor* x,
                                    const sheaf_tensor* labels, int64_t group_count, const double* q,
                                    int64_t q_count, int32_t axis, sheaf_method method, uint32_t flags,
                                    sheaf_tensor** out);

/** sheaf_quantile_grouped into the caller's tensor, with the output dtypes of sheaf_quantile_into. With an
 *  integer `out`, an empty group is SHEAF_ERROR_SHAPE. */
sheaf_status sheaf_quantile_grouped_into(const sheaf_context* context, const sheaf_tensor* x,
                                         const sheaf_tensor* labels, int64_t group_count, const double* q,
                                         int64_t q_count, int32_t axis, sheaf_method method, uint32_t flags,
                                         sheaf_tensor* out);

#ifdef __cplusplus
}
#endif

#endif /* SHEAF_SHEAF_H */
