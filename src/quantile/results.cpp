#include "quantile/results.h"

#include <algorithm>

#include "core/dtype.h"
#include "core/integer.h"

namespace sheaf::quantile {

template <class Key>
Results<Key>::Results(sheaf_dtype dtype, int64_t q_count, const Destination& out, int64_t pitch,
                      Scratch& scratch)
    : kernels_(kernels_for<Key>()),
      codec_(kernels_.codec(dtype)),
      out_(out),
      keeps_dtype_(out.dtype == dtype),
      out_bytes_(element_bytes(out.dtype)),
      round_doubles_(kernels_.round_doubles(out.dtype)) {
  const int64_t size = q_count * pitch + kernels_.lanes;
  picks_ = {scratch.take<Key>(size), scratch.take<Key>(size), scratch.take<double>(size), q_count, pitch};
  values_ = scratch.take<std::byte>(size, out_bytes_);
  // Picks that are never set are interpolated with the rest.
  std::fill_n(picks_.lower, size, 0);
  std::fill_n(picks_.upper, size, 0);
  std::fill_n(picks_.fraction, size, 0);
}

template <class Key>
void Results<Key>::interpolate(Interval picks) const {
  if (keeps_dtype_ && codec_.interpolate != nullptr) {
    return codec_.interpolate(picks_.from(picks.first), picks.count, values_ + picks.first * out_bytes_);
  }
  constexpr int64_t kStep = kBufferBytes / 4 / sizeof(double);
  const auto to_doubles = out_.dtype == SHEAF_F32 ? codec_.to_doubles_for_f32 : codec_.to_doubles;
  for (int64_t first = picks.first; first < picks.end(); first += kStep) {
    const int64_t count = std::min(kStep, picks.end() - first);
    const int64_t padded = round_up(count, kernels_.lanes);
    alignas(kWidestVectorBytes) double lower[kStep];
    alignas(kWidestVectorBytes) double upper[kStep];
    to_doubles(picks_.lower + first, padded, lower);
    to_doubles(picks_.upper + first, padded, upper);
    kernels_.interpolate(lower, upper, picks_.fraction + first, padded);
    round_doubles_(lower, count, values_ + first * out_bytes_);
  }
}

template <class Key>
void Results<Key>::interpolate(int64_t count) const {
  if (picks_.pitch - count < kKeyPadding)
    return interpolate({0, (picks_.q_count - 1) * picks_.pitch + count});
  for (int64_t q = 0; q < picks_.q_count; ++q) interpolate({q * picks_.pitch, count});
}

template <class Key>
void Results<Key>::store(int64_t first, int64_t row_pitch, int64_t column_pitch, int64_t offset,
                         const Run& rows, const Run& columns) const {
  for (int64_t q = 0; q < picks_.q_count; ++q) {
    store_grid(values_ + (q * picks_.pitch + first) * out_bytes_, row_pitch, column_pitch, out_bytes_,
               {out_.data, offset + q * out_.q_stride, rows, columns});
  }
}

template <class Key>
void Results<Key>::write(const Index& places, Interval which, int64_t offset) const {
  interpolate(which.count);
  places.for_each_run(which, [&](int64_t done, int64_t its_offset, const Run& run) {
    store_grid(values_ + done * out_bytes_, picks_.pitch, 1, out_bytes_,
               {out_.data, offset + its_offset, {picks_.q_count, out_.q_stride}, run});
  });
}

template class Results<int32_t>;
template class Results<int64_t>;
template class Results<double>;

}  // namespace sheaf::quantile
