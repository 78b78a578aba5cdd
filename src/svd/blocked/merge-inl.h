// The step that joins two solved halves of a bidiagonal matrix (svd/blocked/divide_and_conquer.cpp).
//
// In the halves' singular bases the matrix is n by n + 1: a diagonal, except for row `middle`, which is z.
// "Slot" means an index in those bases. Slots `middle` and n are the halves' null vectors.
#if defined(SHEAF_SVD_BLOCKED_MERGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_BLOCKED_MERGE_INL_H
#undef SHEAF_SVD_BLOCKED_MERGE_INL_H
#else
#define SHEAF_SVD_BLOCKED_MERGE_INL_H
#endif

#include <cstdint>

#include "svd/blocked/secular-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

template <class T>
class Merge {
 public:
  // Sets aside the slots that are singular vectors already. `diagonal` has n entries, which descend on each
  // side of `middle`. `z` has n + 1, and is destroyed.
  Merge(Scratch& scratch, int64_t n, int64_t middle, const T* diagonal, T* z);

  // Stores the singular values, descending. Returns whether they converged.
  bool solve(T* values, int threads);

  // The columns of the singular vectors from `first` on, as many as `v` has. Column n is the null vector. The
  // matrices are zero on entry and padded to kMostLanes, and `u` may be absent.
  void vectors(int64_t first, const Matrix<T>& u, const Matrix<T>& v) const;

 private:
  static constexpr int64_t kRoot = -1;

  // A singular value: a root of the secular equation, or a slot that was set aside.
  struct Value {
    T value;
    int64_t slot;  // or kRoot
    int64_t root;
  };

  // Moves the z of slot `cleared` into slot `kept`.
  struct Rotation {
    int64_t kept, cleared;
    T cosine, sine;
    bool turns_u;
  };

  T rotate(int64_t kept, int64_t cleared, bool turns_u, T* z);
  void deflate(int64_t slot, T pole, T* z);

  int64_t n_, middle_;
  T unscale_, tolerance_;
  Secular<T> secular_;
  Roots<T> roots_;
  Roots<T> roots_by_column_;
  int64_t* slots_;  // of the poles
  Value* values_;
  Rotation* rotations_;
  int64_t value_count_ = 0, rotation_count_ = 0;
  T middle_sign_ = 1;
};

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
