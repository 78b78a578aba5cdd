#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/blocked/merge.cpp"
#include <hwy/foreach_target.h>

#include "svd/blocked/merge-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {
namespace {

// With the norm scaled to this, the slopes of the secular function, which span epsilon^-6, fit a float.
constexpr double kNorm = 0x1p20;

// Deflation moves the matrix by this many epsilons of its norm.
constexpr double kTolerance = 2;

template <class T>
void rotate_rows(const Matrix<T>& a, int64_t one, int64_t other, T cosine, T sine) {
  T* x = &a(one, 0);
  T* y = &a(other, 0);
  for (int64_t j = 0; j < a.columns; ++j) {
    const T old_x = x[j];
    x[j] = cosine * old_x - sine * y[j];
    y[j] = sine * old_x + cosine * y[j];
  }
}

}  // namespace

template <class T>
Merge<T>::Merge(Scratch& scratch, int64_t n, int64_t middle, const T* diagonal, T* z)
    : n_(n),
      middle_(middle),
      slots_(scratch.take<int64_t>(n)),
      values_(scratch.take<Value>(n + 1)),
      rotations_(scratch.take<Rotation>(n)) {
  const int64_t room = n + 1 + kMostLanes;
  T* arrays = scratch.take<T>(6 * room);
  secular_ = {.count = 1, .poles = arrays, .z = arrays + room};
  roots_ = {arrays + 2 * room, arrays + 3 * room};
  roots_by_column_ = {arrays + 4 * room, arrays + 5 * room};

  T norm = std::sqrt(std::numeric_limits<T>::min());
  for (int64_t i = 0; i < n; ++i) norm = std::max({norm, diagonal[i], std::abs(z[i])});
  norm = std::max(norm, std::abs(z[n]));
  unscale_ = leading_power(norm) / T{kNorm};
  const T scale = 1 / unscale_;
  tolerance_ = T{kTolerance} * std::numeric_limits<T>::epsilon() * norm * scale;
  for (int64_t i = 0; i <= n; ++i) z[i] *= scale;

  secular_.poles[0] = 0;
  slots_[0] = middle;
  deflate(n, 0, z);
  value_count_ = 0;  // slot n is the null vector, not a value
  for (int64_t left = middle - 1, right = n - 1; left >= 0 || right > middle;) {
    const bool is_left = right == middle || (left >= 0 && diagonal[left] < diagonal[right]);
    const int64_t slot = is_left ? left-- : right--;
    deflate(slot, diagonal[slot] * scale, z);
  }

  const int64_t count = secular_.count;
  for (int64_t i = 0; i < count; ++i) secular_.z[i] = z[slots_[i]];
  std::fill_n(secular_.z + count, kMostLanes, 0);
  std::fill_n(secular_.poles + count, kMostLanes, secular_.poles[count - 1]);
  if (count == 1) {
    values_[value_count_++] = {std::abs(z[middle]), middle, 0};
    middle_sign_ = std::copysign(T{1}, z[middle]);
    secular_.count = 0;
  } else if (std::abs(z[middle]) < tolerance_) {
    secular_.z[0] = tolerance_;
  }
}

// Returns the cosine, which is not negative.
template <class T>
T Merge<T>::rotate(int64_t kept, int64_t cleared, bool turns_u, T* z) {
  const T length = std::copysign(std::sqrt(z[kept] * z[kept] + z[cleared] * z[cleared]), z[kept]);
  const T cosine = z[kept] / length;
  rotations_[rotation_count_++] = {kept, cleared, cosine, z[cleared] / length, turns_u};
  z[kept] = length;
  return cosine;
}

// Takes the slots in ascending order. One with no z is a singular vector; of two with the same pole, a
// rotation leaves one with no z.
template <class T>
void Merge<T>::deflate(int64_t slot, T pole, T* z) {
  const int64_t last = secular_.count - 1;
  if (std::abs(z[slot]) <= tolerance_) {
    values_[value_count_++] = {pole, slot, 0};
  } else if (pole - secular_.poles[last] > tolerance_) {
    secular_.poles[secular_.count] = pole;
    slots_[secular_.count++] = slot;
  } else if (last == 0) {
    values_[value_count_++] = {pole * rotate(middle_, slot, false, z), slot, 0};
  } else {
    rotate(slot, slots_[last], true, z);
    values_[value_count_++] = {secular_.poles[last], slots_[last], 0};
    secular_.poles[last] = pole;
    slots_[last] = slot;
  }
}

template <class T>
bool Merge<T>::solve(T* values, int threads) {
  std::atomic<bool> converged = true;
  for_each_range(threads, secular_.count, kVectorsAtOnce<T>, [&](int64_t begin, int64_t end) HWY_ATTR {
    if (!find_roots(secular_, begin, end, roots_)) converged = false;
  });
  if (!converged) return false;
  for_each_range(threads, secular_.count, kVectorsAtOnce<T>,
                 [&](int64_t begin, int64_t end) HWY_ATTR { refit_z(secular_, begin, end, roots_); });

  for (int64_t j = secular_.count - 1; j >= 0; --j) {
    values_[value_count_++] = {std::sqrt(roots_.origins[j] * roots_.origins[j] + roots_.offsets[j]), kRoot,
                               j};
  }
  std::sort(values_, values_ + n_, [](const Value& a, const Value& b) { return a.value > b.value; });
  values_[n_] = {0, n_, 0};

  std::fill_n(roots_by_column_.origins, n_ + 1 + kMostLanes, 0);
  std::fill_n(roots_by_column_.offsets, n_ + 1 + kMostLanes, -1);
  for (int64_t j = 0; j < n_; ++j) {
    values[j] = values_[j].value * unscale_;
    if (values_[j].slot != kRoot) continue;
    roots_by_column_.origins[j] = roots_.origins[values_[j].root];
    roots_by_column_.offsets[j] = roots_.offsets[values_[j].root];
  }
  return true;
}

// The rotations are folded in here, so that the halves' vectors keep their blocks of zeros.
template <class T>
void Merge<T>::vectors(int64_t first, const Matrix<T>& u, const Matrix<T>& v) const {
  form_vectors(secular_, {roots_by_column_.origins + first, roots_by_column_.offsets + first}, slots_, u, v);
  for (int64_t j = 0; j < v.columns; ++j) {
    const int64_t slot = values_[first + j].slot;
    if (slot == kRoot) continue;
    v(slot, j) = 1;
    if (u && slot < n_) u(slot, j) = slot == middle_ ? middle_sign_ : 1;
  }
  for (int64_t i = rotation_count_ - 1; i >= 0; --i) {
    const Rotation& turn = rotations_[i];
    rotate_rows(v, turn.kept, turn.cleared, turn.cosine, turn.sine);
    if (u && turn.turns_u) rotate_rows(u, turn.kept, turn.cleared, turn.cosine, turn.sine);
  }
}

template class Merge<float>;
template class Merge<double>;

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
