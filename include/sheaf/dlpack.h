/* Exchanges tensors with NumPy, PyTorch, JAX and others through DLPack, without copying.
 *
 * This header needs <dlpack/dlpack.h>, version 0.6 or later. Ownership never changes hands: pass the
 * dl_tensor of a managed tensor, and call its deleter once you have freed the handle.
 */
#ifndef SHEAF_DLPACK_H
#define SHEAF_DLPACK_H

#include <dlpack/dlpack.h>
#include <sheaf/sheaf.h>

#ifdef __cplusplus
extern "C" {
#endif

/** As sheaf_tensor_wrap, for the elements that `source` describes. `source` itself is not kept. Its strides
 *  may be NULL, and its byte_offset is applied. Memory on a device is SHEAF_ERROR_UNSUPPORTED; pinned host
 *  memory is fine. Complex numbers of 64 and 128 bits are C64 and C128. A dtype that sheaf lacks, or more
 *  than one lane, is SHEAF_ERROR_DTYPE. */
sheaf_status sheaf_tensor_wrap_dlpack(const DLTensor* source, sheaf_tensor** out);

/** As sheaf_tensor_wrap_dlpack, for a tensor that serves only as an input. A DLTensor does not say whether
 *  it is read-only, so use this where its producer does. */
sheaf_status sheaf_tensor_wrap_dlpack_const(const DLTensor* source, sheaf_tensor** out);

/** Describes `tensor` in `*out`, whose pointers last until the tensor is freed. Do not change the shape or
 *  strides through them, nor the elements of an input-only tensor. An empty tensor has NULL data. */
sheaf_status sheaf_tensor_as_dlpack(const sheaf_tensor* tensor, DLTensor* out);

#ifdef __cplusplus
}
#endif

#endif /* SHEAF_DLPACK_H */
