// Generated from sheaf.h by capi/bindings/declarations.py; sheaf.h documents each item.

use std::os::raw::{c_char, c_void};

pub type sheaf_status = i32;
pub type sheaf_dtype = i32;
pub type sheaf_method = i32;
#[repr(C)] pub struct sheaf_tensor { _opaque: [u8; 0] }
#[repr(C)] pub struct sheaf_context { _opaque: [u8; 0] }

pub const SHEAF_OK: i32 = 0;
pub const SHEAF_ERROR_ARGUMENT: i32 = 1;
pub const SHEAF_ERROR_SHAPE: i32 = 2;
pub const SHEAF_ERROR_DTYPE: i32 = 3;
pub const SHEAF_ERROR_TOO_LARGE: i32 = 4;
pub const SHEAF_ERROR_MEMORY: i32 = 5;
pub const SHEAF_ERROR_CONVERGENCE: i32 = 6;
pub const SHEAF_ERROR_CANCELLED: i32 = 7;
pub const SHEAF_ERROR_UNSUPPORTED: i32 = 8;
pub const SHEAF_ERROR_INTERNAL: i32 = 9;
pub const SHEAF_F32: i32 = 1;
pub const SHEAF_F64: i32 = 2;
pub const SHEAF_F16: i32 = 3;
pub const SHEAF_BF16: i32 = 4;
pub const SHEAF_I8: i32 = 5;
pub const SHEAF_I16: i32 = 6;
pub const SHEAF_I32: i32 = 7;
pub const SHEAF_I64: i32 = 8;
pub const SHEAF_U8: i32 = 9;
pub const SHEAF_U16: i32 = 10;
pub const SHEAF_U32: i32 = 11;
pub const SHEAF_U64: i32 = 12;
pub const SHEAF_MAX_RANK: i32 = 32;
pub const SHEAF_QR_COMPLETE: u32 = 0x1;
pub const SHEAF_QR_POSITIVE: u32 = 0x2;
pub const SHEAF_DET_FLUSH_SINGULAR: u32 = 0x100;
pub const SHEAF_SVD_FULL: u32 = 0x1000;
pub const SHEAF_SVD_V: u32 = 0x2000;
pub const SHEAF_SVD_FIX_SIGNS: u32 = 0x4000;
pub const SHEAF_SVD_ROTATIONS: u32 = 0x8000;
pub const SHEAF_METHOD_INVERTED_CDF: i32 = 1;
pub const SHEAF_METHOD_AVERAGED_INVERTED_CDF: i32 = 2;
pub const SHEAF_METHOD_CLOSEST_OBSERVATION: i32 = 3;
pub const SHEAF_METHOD_INTERPOLATED_INVERTED_CDF: i32 = 4;
pub const SHEAF_METHOD_HAZEN: i32 = 5;
pub const SHEAF_METHOD_WEIBULL: i32 = 6;
pub const SHEAF_METHOD_LINEAR: i32 = 7;
pub const SHEAF_METHOD_MEDIAN_UNBIASED: i32 = 8;
pub const SHEAF_METHOD_NORMAL_UNBIASED: i32 = 9;
pub const SHEAF_METHOD_LOWER: i32 = 10;
pub const SHEAF_METHOD_HIGHER: i32 = 11;
pub const SHEAF_METHOD_NEAREST: i32 = 12;
pub const SHEAF_METHOD_MIDPOINT: i32 = 13;
pub const SHEAF_QUANTILE_SKIP_NAN: u32 = 0x100000;
pub const SHEAF_QUANTILE_KEEP_DIMS: u32 = 0x200000;
pub const SHEAF_QUANTILE_DROP_Q_AXIS: u32 = 0x400000;
pub const SHEAF_ALL_AXES: i32 = -2147483648;

extern "C" {
    pub fn sheaf_status_name(status: sheaf_status) -> *const c_char;
    pub fn sheaf_last_error() -> *const c_char;
    pub fn sheaf_version() -> u32;
    pub fn sheaf_runtime_info() -> *const c_char;
    pub fn sheaf_tensor_create(dtype: sheaf_dtype, rank: i32, shape: *const i64, out: *mut *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_tensor_wrap(data: *mut c_void, dtype: sheaf_dtype, rank: i32, shape: *const i64, strides: *const i64, out: *mut *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_tensor_wrap_const(data: *const c_void, dtype: sheaf_dtype, rank: i32, shape: *const i64, strides: *const i64, out: *mut *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_tensor_free(tensor: *mut sheaf_tensor);
    pub fn sheaf_tensor_data(tensor: *const sheaf_tensor) -> *mut c_void;
    pub fn sheaf_tensor_dtype(tensor: *const sheaf_tensor) -> sheaf_dtype;
    pub fn sheaf_tensor_rank(tensor: *const sheaf_tensor) -> i32;
    pub fn sheaf_tensor_size(tensor: *const sheaf_tensor) -> i64;
    pub fn sheaf_tensor_shape(tensor: *const sheaf_tensor) -> *const i64;
    pub fn sheaf_tensor_strides(tensor: *const sheaf_tensor) -> *const i64;
    pub fn sheaf_context_create(out: *mut *mut sheaf_context) -> sheaf_status;
    pub fn sheaf_context_free(context: *mut sheaf_context);
    pub fn sheaf_context_set_threads(context: *mut sheaf_context, threads: i32) -> sheaf_status;
    pub fn sheaf_context_set_lapack_threshold(context: *mut sheaf_context, order: i64) -> sheaf_status;
    pub fn sheaf_context_set_progress(context: *mut sheaf_context, report: Option<unsafe extern "C" fn(*mut c_void, i64, i64) -> i32>, user: *mut c_void) -> sheaf_status;
    pub fn sheaf_qr(context: *const sheaf_context, a: *const sheaf_tensor, flags: u32, q: *mut *mut sheaf_tensor, r: *mut *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_qr_into(context: *const sheaf_context, a: *const sheaf_tensor, flags: u32, q: *mut sheaf_tensor, r: *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_qr_pivoted(context: *const sheaf_context, a: *const sheaf_tensor, flags: u32, q: *mut *mut sheaf_tensor, r: *mut *mut sheaf_tensor, perm: *mut *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_qr_pivoted_into(context: *const sheaf_context, a: *const sheaf_tensor, flags: u32, q: *mut sheaf_tensor, r: *mut sheaf_tensor, perm: *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_det(context: *const sheaf_context, a: *const sheaf_tensor, flags: u32, det: *mut *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_det_into(context: *const sheaf_context, a: *const sheaf_tensor, flags: u32, det: *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_slogdet(context: *const sheaf_context, a: *const sheaf_tensor, flags: u32, sign: *mut *mut sheaf_tensor, logabsdet: *mut *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_slogdet_into(context: *const sheaf_context, a: *const sheaf_tensor, flags: u32, sign: *mut sheaf_tensor, logabsdet: *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_svd(context: *const sheaf_context, a: *const sheaf_tensor, flags: u32, u: *mut *mut sheaf_tensor, s: *mut *mut sheaf_tensor, vt: *mut *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_svd_into(context: *const sheaf_context, a: *const sheaf_tensor, flags: u32, u: *mut sheaf_tensor, s: *mut sheaf_tensor, vt: *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_quantile(context: *const sheaf_context, x: *const sheaf_tensor, q: *const f64, q_count: i64, axes: *const i32, axis_count: i32, method: sheaf_method, flags: u32, out: *mut *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_quantile_into(context: *const sheaf_context, x: *const sheaf_tensor, q: *const f64, q_count: i64, axes: *const i32, axis_count: i32, method: sheaf_method, flags: u32, out: *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_quantile_weighted(context: *const sheaf_context, x: *const sheaf_tensor, weights: *const sheaf_tensor, q: *const f64, q_count: i64, axes: *const i32, axis_count: i32, flags: u32, out: *mut *mut sheaf_tensor) -> sheaf_status;
    pub fn sheaf_quantile_weighted_into(context: *const sheaf_context, x: *const sheaf_tensor, weights: *const sheaf_tensor, q: *const f64, q_count: i64, axes: *const i32, axis_count: i32, flags: u32, out: *mut sheaf_tensor) -> sheaf_status;
}
