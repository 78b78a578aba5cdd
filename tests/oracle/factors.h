// Holds the factors and determinants of any input to what sheaf.h promises.
#pragma once

#include "oracle/tensors.h"
#include "oracle/verdict.h"

namespace sheaf::test {

// `perm` is NULL without pivoting.
Verdict judge_qr(const sheaf_tensor* a, uint32_t flags, const sheaf_tensor* q, const sheaf_tensor* r,
                 const sheaf_tensor* perm);
// `alone` are the values from a call without vectors or flags.
Verdict judge_svd(const sheaf_tensor* a, uint32_t flags, const sheaf_tensor* u, const sheaf_tensor* s,
                  const sheaf_tensor* vt, const sheaf_tensor* alone);
Verdict judge_polar(const sheaf_tensor* a, uint32_t flags, const sheaf_tensor* u, const sheaf_tensor* p);
// `sign` and `logabsdet` may both be NULL.
Verdict judge_det(const sheaf_tensor* a, const sheaf_tensor* det, const sheaf_tensor* sign,
                  const sheaf_tensor* logabsdet);

}  // namespace sheaf::test
