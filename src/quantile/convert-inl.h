// From elements to keys, and from keys to results.
#if defined(SHEAF_QUANTILE_CONVERT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_CONVERT_INL_H
#undef SHEAF_QUANTILE_CONVERT_INL_H
#else
#define SHEAF_QUANTILE_CONVERT_INL_H
#endif

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "core/dtype.h"
#include "quantile/kernels.h"
#include "quantile/vectors-inl.h"
#include "simd/half.h"
#include "simd/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantiles::HWY_NAMESPACE {

// The keys of consecutive elements, as many as `tag` has lanes. Sets the lanes of `nans` that meet a NaN.
template <class T, class D>
HWY_INLINE hn::Vec<D> load_keys(D tag, const T* elements, hn::Vec<D>& nans) {
  using Key = KeyOf<T>;
  if constexpr (NarrowFloat<T>) {
    const auto bits = load_keys(tag, reinterpret_cast<const BitsOf<T>*>(elements), nans);
    const auto magnitude = hn::Set(tag, kMagnitudeBits<T>);
    const auto is_nan = hn::Gt(hn::And(bits, magnitude), hn::Set(tag, kInfinityBits<T>));
    nans = hn::Or(nans, hn::VecFromMask(tag, is_nan));
    return hn::IfThenElse(is_nan, hn::Set(tag, kHighest<Key>),
                          hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), magnitude)));
  } else if constexpr (WideUnsigned<T>) {
    return hn::Xor(hn::LoadU(tag, reinterpret_cast<const Key*>(elements)), hn::Set(tag, kLowest<Key>));
  } else if constexpr (sizeof(T) < sizeof(Key)) {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<T, D>(), elements));
  } else {
    const auto keys = hn::LoadU(tag, elements);
    if constexpr (!std::is_integral_v<T>) nans = hn::Or(nans, hn::VecFromMask(tag, hn::IsNaN(keys)));
    return keys;
  }
}

template <class D>
HWY_INLINE bool any_set(D /*tag*/, hn::Vec<D> flags) {
  const hn::RebindToSigned<D> bits;
  return !hn::AllTrue(bits, hn::Eq(hn::BitCast(bits, flags), hn::Zero(bits)));
}

// The processor fetches ahead along a row by itself, but not from one short row to the next.
constexpr int64_t kRowsAhead = 8;

template <class T>
HWY_INLINE void prefetch_row(const T* row, int64_t columns) {
  constexpr int64_t kLeadingBytes = 256;  // after which the processor follows
  const int64_t last = std::min(columns, kLeadingBytes / int64_t{sizeof(T)}) * int64_t{sizeof(T)} - 1;
  prefetch(row, 0, last);
  prefetch(row, last, 1);
}

// Reads by vectors of `tag`; those of several lanes need that many consecutive columns. The last vector of a
// row overlaps the one before, so that no load passes the row's end.
template <class T, class D>
HWY_INLINE bool read_by(D tag, const Grid grid, KeyOf<T>* keys, int64_t pitch) {
  constexpr auto kStep = static_cast<int64_t>(hn::MaxLanes(D()));
  const int64_t stride = kStep == 1 ? grid.column_stride : 1;
  const int64_t last = grid.columns - kStep;
  auto nans = hn::Zero(tag);
  for (int64_t i = 0; i < grid.rows; ++i) {
    const T* row = static_cast<const T*>(grid.data) + (grid.offset + i * grid.row_stride);
    if (kStep > 1 && i + kRowsAhead < grid.rows)
      prefetch_row(row + kRowsAhead * grid.row_stride, grid.columns);
    KeyOf<T>* to = keys + i * pitch;
    for (int64_t j = 0; j < last; j += kStep) hn::StoreU(load_keys(tag, row + j * stride, nans), tag, to + j);
    hn::StoreU(load_keys(tag, row + last * stride, nans), tag, to + last);
  }
  return any_set(tag, nans);
}

template <class T>
bool read(const Grid& given, KeyOf<T>* keys, int64_t pitch) {
  Grid grid = given;
  if (grid.columns == pitch && grid.row_stride - grid.column_stride == (pitch - 1) * grid.column_stride) {
    grid.columns *= std::exchange(grid.rows, 1);
  }
  const bool by_vectors = grid.column_stride == 1 && grid.columns >= kLanes<KeyOf<T>>;
  return by_vectors ? read_by<T>(Tag<KeyOf<T>>(), grid, keys, pitch)
                    : read_by<T>(hn::CappedTag<KeyOf<T>, 1>(), grid, keys, pitch);
}

template <class T>
bool gather(const void* data, std::span<const int64_t> offsets, KeyOf<T>* keys) {
  const hn::CappedTag<KeyOf<T>, 1> tag;
  auto nans = hn::Zero(tag);
  for (const int64_t offset : offsets) {
    hn::StoreU(load_keys(tag, static_cast<const T*>(data) + offset, nans), tag, keys++);
  }
  return any_set(tag, nans);
}

template <class Key>
int64_t screen(Key* keys, int64_t count) {
  constexpr int64_t kLongestRun = int64_t{1} << 20;  // far below what a lane can count
  const Tag<Key> tag;
  int64_t nans = 0;
  int64_t i = 0;
  while (count - i >= kLanes<Key>) {
    auto counts = hn::Zero(CountTag<Key>());
    for (const int64_t end = std::min(count, i + kLongestRun); i + kLanes<Key> <= end; i += kLanes<Key>) {
      const auto clean = screened<Key>(hn::LoadU(tag, keys + i), counts);
      if constexpr (!std::is_integral_v<Key>) hn::StoreU(clean, tag, keys + i);
    }
    nans += total<Key>(counts);
  }
  for (; i < count; ++i) {
    const bool is_nan = marks_nan(keys[i]);
    nans += is_nan ? 1 : 0;
    keys[i] = is_nan ? kHighest<Key> : keys[i];
  }
  return nans;
}

template <class T>
void to_doubles(const KeyOf<T>* __restrict keys, int64_t count, double* __restrict values) {
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_enum_v<T>) {
      values[i] = widen(element_of<T>(keys[i]));
    } else {
      values[i] = static_cast<double>(element_of<T>(keys[i]));
    }
  }
}

// An integer too wide for a double is rounded to odd, which keeps two roundings from adding up.
template <class T>
void to_odd_doubles(const KeyOf<T>* keys, int64_t count, double* values) {
  constexpr T kSpareBits = 0x7ff;
  for (int64_t i = 0; i < count; ++i) {
    const T element = element_of<T>(keys[i]);
    const T odd = (element | ((element & kSpareBits) + kSpareBits)) & ~kSpareBits;
    const auto nearest = static_cast<double>(element);
    values[i] = std::abs(nearest) < 0x1p53 ? nearest : static_cast<double>(odd);
  }
}

// Each step is monotone in the fraction, and the first form is exact between equal neighbours. The second
// takes over where their distance overflows or one is infinite. Reads and writes whole vectors.
inline void interpolate(double* lower, const double* upper, const double* fraction, int64_t count) {
  const Tag<double> tag;
  for (int64_t i = 0; i < count; i += kLanes<double>) {
    const auto a = hn::Load(tag, lower + i);
    const auto b = hn::Load(tag, upper + i);
    const auto t = hn::Load(tag, fraction + i);
    const auto fall = hn::Sub(a, b);
    const auto by_distance = hn::Sub(a, hn::Mul(t, fall));
    const auto by_weights = hn::Add(hn::Mul(hn::Sub(hn::Set(tag, 1), t), a), hn::Mul(t, b));
    const auto result = hn::IfThenElse(hn::IsFinite(fall), by_distance, by_weights);
    hn::Store(hn::IfThenElse(hn::Gt(result, b), b, result), tag, lower + i);
  }
}

template <class T>
void store_elements(const KeyOf<T>* keys, const OutputRun& given) {
  const OutputRun run = given;
  T* out = static_cast<T*>(run.data) + run.offset;
  for (int64_t i = 0; i < run.count; ++i) out[i * run.stride] = element_of<T>(keys[i]);
}

template <class T>
void store_rounded(const double* values, const OutputRun& run) {
  T* __restrict out = static_cast<T*>(run.data) + run.offset;
  for (int64_t i = 0; i < run.count; ++i) {
    if constexpr (std::is_enum_v<T>) {
      out[i * run.stride] = narrow<T>(values[i]);
    } else {
      out[i * run.stride] = static_cast<T>(values[i]);
    }
  }
}

template <class Key>
Codec<Key> codec(sheaf_dtype dtype) {
  return visit_dtype(dtype, []<class T>(std::type_identity<T>) -> Codec<Key> {
    if constexpr (!std::is_same_v<KeyOf<T>, Key>) {
      return {};
    } else if constexpr (std::is_same_v<Key, int64_t>) {
      return {read<T>, gather<T>, to_doubles<T>, to_odd_doubles<T>, store_elements<T>};
    } else if constexpr (std::is_integral_v<T>) {
      return {read<T>, gather<T>, to_doubles<T>, to_doubles<T>, store_elements<T>};
    } else {
      return {read<T>, gather<T>, to_doubles<T>, to_doubles<T>, nullptr};
    }
  });
}

inline StoreDoubles store_doubles(sheaf_dtype dtype) {
  return visit_dtype(dtype, []<class T>(std::type_identity<T>) -> StoreDoubles {
    if constexpr (std::is_integral_v<T>) {
      return nullptr;
    } else {
      return store_rounded<T>;
    }
  });
}

}  // namespace sheaf::quantiles::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
