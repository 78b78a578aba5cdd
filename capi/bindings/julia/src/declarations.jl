# Generated from sheaf.h by capi/bindings/declarations.py; sheaf.h documents each item.

const SHEAF_OK = Int32(0)
const SHEAF_ERROR_ARGUMENT = Int32(1)
const SHEAF_ERROR_SHAPE = Int32(2)
const SHEAF_ERROR_DTYPE = Int32(3)
const SHEAF_ERROR_TOO_LARGE = Int32(4)
const SHEAF_ERROR_MEMORY = Int32(5)
const SHEAF_ERROR_CONVERGENCE = Int32(6)
const SHEAF_ERROR_CANCELLED = Int32(7)
const SHEAF_ERROR_UNSUPPORTED = Int32(8)
const SHEAF_ERROR_INTERNAL = Int32(9)
const SHEAF_F32 = Int32(1)
const SHEAF_F64 = Int32(2)
const SHEAF_F16 = Int32(3)
const SHEAF_BF16 = Int32(4)
const SHEAF_I8 = Int32(5)
const SHEAF_I16 = Int32(6)
const SHEAF_I32 = Int32(7)
const SHEAF_I64 = Int32(8)
const SHEAF_U8 = Int32(9)
const SHEAF_U16 = Int32(10)
const SHEAF_U32 = Int32(11)
const SHEAF_U64 = Int32(12)
const SHEAF_C64 = Int32(13)
const SHEAF_C128 = Int32(14)
const SHEAF_MAX_RANK = Int32(32)
const SHEAF_QR_COMPLETE = UInt32(0x1)
const SHEAF_QR_POSITIVE = UInt32(0x2)
const SHEAF_DET_FLUSH_SINGULAR = UInt32(0x100)
const SHEAF_SVD_FULL = UInt32(0x1000)
const SHEAF_SVD_V = UInt32(0x2000)
const SHEAF_SVD_FIX_SIGNS = UInt32(0x4000)
const SHEAF_SVD_ROTATIONS = UInt32(0x8000)
const SHEAF_LSTSQ_SKIP_NAN = UInt32(0x1000000)
const SHEAF_POLAR_ROTATION = UInt32(0x2000000)
const SHEAF_METHOD_INVERTED_CDF = Int32(1)
const SHEAF_METHOD_AVERAGED_INVERTED_CDF = Int32(2)
const SHEAF_METHOD_CLOSEST_OBSERVATION = Int32(3)
const SHEAF_METHOD_INTERPOLATED_INVERTED_CDF = Int32(4)
const SHEAF_METHOD_HAZEN = Int32(5)
const SHEAF_METHOD_WEIBULL = Int32(6)
const SHEAF_METHOD_LINEAR = Int32(7)
const SHEAF_METHOD_MEDIAN_UNBIASED = Int32(8)
const SHEAF_METHOD_NORMAL_UNBIASED = Int32(9)
const SHEAF_METHOD_LOWER = Int32(10)
const SHEAF_METHOD_HIGHER = Int32(11)
const SHEAF_METHOD_NEAREST = Int32(12)
const SHEAF_METHOD_MIDPOINT = Int32(13)
const SHEAF_QUANTILE_SKIP_NAN = UInt32(0x100000)
const SHEAF_QUANTILE_KEEP_DIMS = UInt32(0x200000)
const SHEAF_QUANTILE_DROP_Q_AXIS = UInt32(0x400000)
const SHEAF_ALL_AXES = Int32(-2147483648)

sheaf_status_name(status) =
    @ccall libsheaf.sheaf_status_name(status::Int32)::Ptr{Cchar}
sheaf_last_error() =
    @ccall libsheaf.sheaf_last_error()::Ptr{Cchar}
sheaf_version() =
    @ccall libsheaf.sheaf_version()::UInt32
sheaf_runtime_info() =
    @ccall libsheaf.sheaf_runtime_info()::Ptr{Cchar}
sheaf_tensor_create(dtype, rank, shape, out) =
    @ccall libsheaf.sheaf_tensor_create(dtype::Int32, rank::Int32, shape::Ptr{Int64}, out::Ptr{Ptr{Cvoid}})::Int32
sheaf_tensor_wrap(data, dtype, rank, shape, strides, out) =
    @ccall libsheaf.sheaf_tensor_wrap(data::Ptr{Cvoid}, dtype::Int32, rank::Int32, shape::Ptr{Int64}, strides::Ptr{Int64}, out::Ptr{Ptr{Cvoid}})::Int32
sheaf_tensor_wrap_const(data, dtype, rank, shape, strides, out) =
    @ccall libsheaf.sheaf_tensor_wrap_const(data::Ptr{Cvoid}, dtype::Int32, rank::Int32, shape::Ptr{Int64}, strides::Ptr{Int64}, out::Ptr{Ptr{Cvoid}})::Int32
sheaf_tensor_free(tensor) =
    @ccall libsheaf.sheaf_tensor_free(tensor::Ptr{Cvoid})::Cvoid
sheaf_tensor_data(tensor) =
    @ccall libsheaf.sheaf_tensor_data(tensor::Ptr{Cvoid})::Ptr{Cvoid}
sheaf_tensor_dtype(tensor) =
    @ccall libsheaf.sheaf_tensor_dtype(tensor::Ptr{Cvoid})::Int32
sheaf_tensor_rank(tensor) =
    @ccall libsheaf.sheaf_tensor_rank(tensor::Ptr{Cvoid})::Int32
sheaf_tensor_size(tensor) =
    @ccall libsheaf.sheaf_tensor_size(tensor::Ptr{Cvoid})::Int64
sheaf_tensor_shape(tensor) =
    @ccall libsheaf.sheaf_tensor_shape(tensor::Ptr{Cvoid})::Ptr{Int64}
sheaf_tensor_strides(tensor) =
    @ccall libsheaf.sheaf_tensor_strides(tensor::Ptr{Cvoid})::Ptr{Int64}
sheaf_context_create(out) =
    @ccall libsheaf.sheaf_context_create(out::Ptr{Ptr{Cvoid}})::Int32
sheaf_context_free(context) =
    @ccall libsheaf.sheaf_context_free(context::Ptr{Cvoid})::Cvoid
sheaf_context_set_threads(context, threads) =
    @ccall libsheaf.sheaf_context_set_threads(context::Ptr{Cvoid}, threads::Int32)::Int32
sheaf_context_set_lapack_threshold(context, order) =
    @ccall libsheaf.sheaf_context_set_lapack_threshold(context::Ptr{Cvoid}, order::Int64)::Int32
sheaf_context_set_progress(context, report, user) =
    @ccall libsheaf.sheaf_context_set_progress(context::Ptr{Cvoid}, report::Ptr{Cvoid}, user::Ptr{Cvoid})::Int32
sheaf_qr(context, a, flags, q, r) =
    @long_ccall libsheaf.sheaf_qr(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, q::Ptr{Ptr{Cvoid}}, r::Ptr{Ptr{Cvoid}})::Int32
sheaf_qr_into(context, a, flags, q, r) =
    @long_ccall libsheaf.sheaf_qr_into(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, q::Ptr{Cvoid}, r::Ptr{Cvoid})::Int32
sheaf_qr_pivoted(context, a, flags, q, r, perm) =
    @long_ccall libsheaf.sheaf_qr_pivoted(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, q::Ptr{Ptr{Cvoid}}, r::Ptr{Ptr{Cvoid}}, perm::Ptr{Ptr{Cvoid}})::Int32
sheaf_qr_pivoted_into(context, a, flags, q, r, perm) =
    @long_ccall libsheaf.sheaf_qr_pivoted_into(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, q::Ptr{Cvoid}, r::Ptr{Cvoid}, perm::Ptr{Cvoid})::Int32
sheaf_det(context, a, flags, det) =
    @long_ccall libsheaf.sheaf_det(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, det::Ptr{Ptr{Cvoid}})::Int32
sheaf_det_into(context, a, flags, det) =
    @long_ccall libsheaf.sheaf_det_into(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, det::Ptr{Cvoid})::Int32
sheaf_slogdet(context, a, flags, sign, logabsdet) =
    @long_ccall libsheaf.sheaf_slogdet(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, sign::Ptr{Ptr{Cvoid}}, logabsdet::Ptr{Ptr{Cvoid}})::Int32
sheaf_slogdet_into(context, a, flags, sign, logabsdet) =
    @long_ccall libsheaf.sheaf_slogdet_into(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, sign::Ptr{Cvoid}, logabsdet::Ptr{Cvoid})::Int32
sheaf_svd(context, a, flags, u, s, vt) =
    @long_ccall libsheaf.sheaf_svd(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, u::Ptr{Ptr{Cvoid}}, s::Ptr{Ptr{Cvoid}}, vt::Ptr{Ptr{Cvoid}})::Int32
sheaf_svd_into(context, a, flags, u, s, vt) =
    @long_ccall libsheaf.sheaf_svd_into(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, u::Ptr{Cvoid}, s::Ptr{Cvoid}, vt::Ptr{Cvoid})::Int32
sheaf_solve(context, a, b, flags, x) =
    @long_ccall libsheaf.sheaf_solve(context::Ptr{Cvoid}, a::Ptr{Cvoid}, b::Ptr{Cvoid}, flags::UInt32, x::Ptr{Ptr{Cvoid}})::Int32
sheaf_solve_into(context, a, b, flags, x) =
    @long_ccall libsheaf.sheaf_solve_into(context::Ptr{Cvoid}, a::Ptr{Cvoid}, b::Ptr{Cvoid}, flags::UInt32, x::Ptr{Cvoid})::Int32
sheaf_inverse(context, a, flags, inverse, det) =
    @long_ccall libsheaf.sheaf_inverse(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, inverse::Ptr{Ptr{Cvoid}}, det::Ptr{Ptr{Cvoid}})::Int32
sheaf_inverse_into(context, a, flags, inverse, det) =
    @long_ccall libsheaf.sheaf_inverse_into(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, inverse::Ptr{Cvoid}, det::Ptr{Cvoid})::Int32
sheaf_lstsq(context, a, b, weights, rtol, flags, x, residual, rank) =
    @long_ccall libsheaf.sheaf_lstsq(context::Ptr{Cvoid}, a::Ptr{Cvoid}, b::Ptr{Cvoid}, weights::Ptr{Cvoid}, rtol::Float64, flags::UInt32, x::Ptr{Ptr{Cvoid}}, residual::Ptr{Ptr{Cvoid}}, rank::Ptr{Ptr{Cvoid}})::Int32
sheaf_lstsq_into(context, a, b, weights, rtol, flags, x, residual, rank) =
    @long_ccall libsheaf.sheaf_lstsq_into(context::Ptr{Cvoid}, a::Ptr{Cvoid}, b::Ptr{Cvoid}, weights::Ptr{Cvoid}, rtol::Float64, flags::UInt32, x::Ptr{Cvoid}, residual::Ptr{Cvoid}, rank::Ptr{Cvoid})::Int32
sheaf_pinv(context, a, rtol, flags, pinv, rank) =
    @long_ccall libsheaf.sheaf_pinv(context::Ptr{Cvoid}, a::Ptr{Cvoid}, rtol::Float64, flags::UInt32, pinv::Ptr{Ptr{Cvoid}}, rank::Ptr{Ptr{Cvoid}})::Int32
sheaf_pinv_into(context, a, rtol, flags, pinv, rank) =
    @long_ccall libsheaf.sheaf_pinv_into(context::Ptr{Cvoid}, a::Ptr{Cvoid}, rtol::Float64, flags::UInt32, pinv::Ptr{Cvoid}, rank::Ptr{Cvoid})::Int32
sheaf_polar(context, a, flags, u, p) =
    @long_ccall libsheaf.sheaf_polar(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, u::Ptr{Ptr{Cvoid}}, p::Ptr{Ptr{Cvoid}})::Int32
sheaf_polar_into(context, a, flags, u, p) =
    @long_ccall libsheaf.sheaf_polar_into(context::Ptr{Cvoid}, a::Ptr{Cvoid}, flags::UInt32, u::Ptr{Cvoid}, p::Ptr{Cvoid})::Int32
sheaf_quantile(context, x, q, q_count, axes, axis_count, method, flags, out) =
    @long_ccall libsheaf.sheaf_quantile(context::Ptr{Cvoid}, x::Ptr{Cvoid}, q::Ptr{Float64}, q_count::Int64, axes::Ptr{Int32}, axis_count::Int32, method::Int32, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Int32
sheaf_quantile_into(context, x, q, q_count, axes, axis_count, method, flags, out) =
    @long_ccall libsheaf.sheaf_quantile_into(context::Ptr{Cvoid}, x::Ptr{Cvoid}, q::Ptr{Float64}, q_count::Int64, axes::Ptr{Int32}, axis_count::Int32, method::Int32, flags::UInt32, out::Ptr{Cvoid})::Int32
sheaf_quantile_weighted(context, x, weights, q, q_count, axes, axis_count, flags, out) =
    @long_ccall libsheaf.sheaf_quantile_weighted(context::Ptr{Cvoid}, x::Ptr{Cvoid}, weights::Ptr{Cvoid}, q::Ptr{Float64}, q_count::Int64, axes::Ptr{Int32}, axis_count::Int32, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Int32
sheaf_quantile_weighted_into(context, x, weights, q, q_count, axes, axis_count, flags, out) =
    @long_ccall libsheaf.sheaf_quantile_weighted_into(context::Ptr{Cvoid}, x::Ptr{Cvoid}, weights::Ptr{Cvoid}, q::Ptr{Float64}, q_count::Int64, axes::Ptr{Int32}, axis_count::Int32, flags::UInt32, out::Ptr{Cvoid})::Int32
sheaf_quantile_rolling(context, x, q, q_count, axis, before, after, min_count, method, flags, out) =
    @long_ccall libsheaf.sheaf_quantile_rolling(context::Ptr{Cvoid}, x::Ptr{Cvoid}, q::Ptr{Float64}, q_count::Int64, axis::Int32, before::Int64, after::Int64, min_count::Int64, method::Int32, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Int32
sheaf_quantile_rolling_into(context, x, q, q_count, axis, before, after, min_count, method, flags, out) =
    @long_ccall libsheaf.sheaf_quantile_rolling_into(context::Ptr{Cvoid}, x::Ptr{Cvoid}, q::Ptr{Float64}, q_count::Int64, axis::Int32, before::Int64, after::Int64, min_count::Int64, method::Int32, flags::UInt32, out::Ptr{Cvoid})::Int32
sheaf_quantile_grouped(context, x, labels, group_count, q, q_count, axis, method, flags, out) =
    @long_ccall libsheaf.sheaf_quantile_grouped(context::Ptr{Cvoid}, x::Ptr{Cvoid}, labels::Ptr{Cvoid}, group_count::Int64, q::Ptr{Float64}, q_count::Int64, axis::Int32, method::Int32, flags::UInt32, out::Ptr{Ptr{Cvoid}})::Int32
sheaf_quantile_grouped_into(context, x, labels, group_count, q, q_count, axis, method, flags, out) =
    @long_ccall libsheaf.sheaf_quantile_grouped_into(context::Ptr{Cvoid}, x::Ptr{Cvoid}, labels::Ptr{Cvoid}, group_count::Int64, q::Ptr{Float64}, q_count::Int64, axis::Int32, method::Int32, flags::UInt32, out::Ptr{Cvoid})::Int32
