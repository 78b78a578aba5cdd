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
#include "core/threads/checkpoint.h"
#include "quantile/kernels.h"
#include "quantile/keys/vectors-inl.h"
#include "quantile/tuning.h"
#include "simd/half.h"
#include "simd/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

// The type as which an element is loaded, and then widened to a key's.
template <class T, class Key>
using Stored =
    std::conditional_t<FloatAsInteger<T, Key>, BitsOf<T>, std::conditional_t<WideUnsigned<T>, Key, T>>;

template <class D, class S>
HWY_INLINE hn::Vec<D> load_widened(D tag, const S* elements) {
  if constexpr (sizeof(S) < sizeof(hn::TFromD<D>)) {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<S, D>(), elements));
  } else {
    return hn::LoadU(tag, elements);
  }
}

// From a float's bits to its key, and back.
template <class T, class D>
HWY_INLINE hn::Vec<D> with_magnitude_ordered(D tag, hn::Vec<D> bits) {
  return hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), hn::Set(tag, kMagnitudeBits<T>)));
}

// The keys of widened elements. Sets the lanes of `nans` that meet a NaN.
template <class T, class D>
HWY_INLINE hn::Vec<D> encode(D tag, hn::Vec<D> bits, hn::Vec<D>& nans) {
  using Key = hn::TFromD<D>;
  if constexpr (FloatAsInteger<T, Key>) {
    const auto magnitude = hn::Set(tag, kMagnitudeBits<T>);
    const auto is_nan = hn::Gt(hn::And(bits, magnitude), hn::Set(tag, Key{kInfinityBits<T>}));
    nans = hn::Or(nans, hn::VecFromMask(tag, is_nan));
    return hn::IfThenElse(is_nan, hn::Set(tag, kHighest<Key>), with_magnitude_ordered<T>(tag, bits));
  } else if constexpr (WideUnsigned<T>) {
    return hn::Xor(bits, hn::Set(tag, kLowest<Key>));
  } else {
    if constexpr (!std::is_integral_v<T>) nans = hn::Or(nans, hn::VecFromMask(tag, hn::IsNaN(bits)));
    return bits;
  }
}

template <class D>
HWY_INLINE bool any_set(D /*tag*/, hn::Vec<D> flags) {
  const hn::RebindToSigned<D> bits;
  return !hn::AllTrue(bits, hn::Eq(hn::BitCast(bits, flags), hn::Zero(bits)));
}

template <class T>
HWY_INLINE void prefetch_row(const T* row, int64_t columns) {
  const int64_t last = std::min(columns, kLeadingBytes / int64_t{sizeof(T)}) * int64_t{sizeof(T)} - 1;
  prefetch(row, 0, last);
  prefetch(row, last, 1);
}

// Encodes rows of consecutive elements, at least as many as `tag` has lanes. The last vector of a row
// overlaps the one before, so that no load passes the row's end. It is loaded first, so `keys` may be `data`.
template <class T, class D, class S, class Key>
HWY_INLINE bool encode_rows(D tag, const S* data, const Run rows, int64_t columns, Key* keys, int64_t pitch) {
  constexpr auto kStep = static_cast<int64_t>(hn::MaxLanes(D()));
  const int64_t last = columns - kStep;
  auto nans = hn::Zero(tag);
  if (kStep > 1 && last == 0 && rows.list == nullptr) {
    for (int64_t i = 0; i < rows.count; ++i, keys += pitch) {
      prefetch(data, ((i + kRowsAhead) * rows.stride + kStep) * int64_t{sizeof(S)} - 1, 1);
      hn::StoreU(encode<T>(tag, load_widened(tag, data + i * rows.stride), nans), tag, keys);
    }
    return any_set(tag, nans);
  }
  for (int64_t i = 0; i < rows.count; ++i) {
    const S* row = data + rows[i];
    if (kStep > 1 && i + kRowsAhead < rows.count) prefetch_row(data + rows[i + kRowsAhead], columns);
    Key* to = keys + i * pitch;
    const auto last_bits = load_widened(tag, row + last);
    for (int64_t j = 0; j < last; j += kStep) {
      hn::StoreU(encode<T>(tag, load_widened(tag, row + j), nans), tag, to + j);
    }
    hn::StoreU(encode<T>(tag, last_bits, nans), tag, to + last);
  }
  return any_set(tag, nans);
}

// Widens elements that are not consecutive, one at a time.
template <class S, class Key>
HWY_NOINLINE void gather(const S* data, const Run rows, const Run columns, Key* __restrict keys,
                         int64_t pitch) {
  for (int64_t i = 0; i < rows.count; ++i, keys += pitch) {
    const S* row = data + rows[i];
    // NOLINTBEGIN(bugprone-signed-char-misuse): I8 is a number
    if (columns.list != nullptr) {
      HWY_UNROLL(4)
      for (int64_t j = 0; j < columns.count; ++j) keys[j] = row[columns.list[j]];
    } else {
      HWY_UNROLL(4)
      for (int64_t j = 0; j < columns.count; ++j) keys[j] = row[j * columns.stride];
    }
    // NOLINTEND(bugprone-signed-char-misuse)
  }
}

template <class T, class Key>
bool read(const Grid& grid, Key* keys, int64_t pitch) {
  const auto* data = static_cast<const Stored<T, Key>*>(grid.data) + grid.offset;
  Run rows = grid.rows;
  Run columns = grid.columns;
  if (columns.count == pitch && rows.list == nullptr && columns.list == nullptr &&
      rows.stride - columns.stride == (pitch - 1) * columns.stride) {
    columns.count *= std::exchange(rows.count, 1);
  }
  if (columns.is_dense() && columns.count >= kLanes<Key>) {
    return encode_rows<T>(Tag<Key>(), data, rows, columns.count, keys, pitch);
  }
  // Through memory, a few keys would stall the loads that follow their stores.
  constexpr int64_t kFew = 16 / sizeof(Key);
  if constexpr (kLanes < Key >> 2 * kFew) {
    if (columns.is_dense() && columns.count >= 2 * kFew)
      return encode_rows<T>(hn::CappedTag<Key, 2 * kFew>(), data, rows, columns.count, keys, pitch);
  }
  if (columns.is_dense() && columns.count >= kFew) {
    return encode_rows<T>(hn::CappedTag<Key, kFew>(), data, rows, columns.count, keys, pitch);
  }
  gather(data, rows, columns, keys, pitch);
  if constexpr (std::is_integral_v<T> && !WideUnsigned<T>) return false;
  if (columns.count == pitch) columns.count *= std::exchange(rows.count, 1);
  return columns.count >= kLanes<Key>
             ? encode_rows<T>(Tag<Key>(), keys, {rows.count, pitch}, columns.count, keys, pitch)
             : encode_rows<T>(hn::CappedTag<Key, 1>(), keys, {rows.count, pitch}, columns.count, keys, pitch);
}

template <class Key>
int64_t replace_nans(Key* keys, int64_t count) {
  constexpr int64_t kLongestRun = int64_t{1} << 20;  // far below what a lane can count
  const Tag<Key> tag;
  int64_t nans = 0;
  int64_t i = 0;
  while (count - i >= kLanes<Key>) {
    auto counts = hn::Zero(CountTag<Key>());
    for (const int64_t end = std::min(count, i + kLongestRun); i + kLanes<Key> <= end; i += kLanes<Key>) {
      const auto clean = without_nans<Key>(hn::LoadU(tag, keys + i), counts);
      if constexpr (!std::is_integral_v<Key>) hn::StoreU(clean, tag, keys + i);
    }
    nans += total<Key>(counts);
    if (count > kLongestRun) checkpoint();
  }
  for (; i < count; ++i) {
    const bool is_nan = marks_nan(keys[i]);
    nans += is_nan ? 1 : 0;
    keys[i] = is_nan ? kHighest<Key> : keys[i];
  }
  return nans;
}

template <class T, class Key>
void to_doubles(const Key* __restrict keys, int64_t count, double* __restrict values) {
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
// takes over where their distance overflows or one is infinite.
HWY_INLINE Vector<double> between(Vector<double> a, Vector<double> b, Vector<double> t) {
  const Tag<double> tag;
  const auto fall = hn::Sub(a, b);
  auto result = hn::Sub(a, hn::Mul(t, fall));
  const auto is_finite = hn::Lt(hn::Abs(fall), hn::Set(tag, kHighest<double>));
  if (HWY_UNLIKELY(!hn::AllTrue(tag, is_finite))) {
    const auto by_weights = hn::Add(hn::Mul(hn::Sub(hn::Set(tag, 1), t), a), hn::Mul(t, b));
    result = hn::IfThenElse(is_finite, result, by_weights);
  }
  return hn::IfThenElse(hn::Gt(result, b), b, result);
}

// Reads and writes whole vectors.
inline void interpolate(double* lower, const double* upper, const double* fraction, int64_t count) {
  const Tag<double> tag;
  for (int64_t i = 0; i < count; i += kLanes<double>) {
    hn::Store(between(hn::Load(tag, lower + i), hn::Load(tag, upper + i), hn::LoadU(tag, fraction + i)), tag,
              lower + i);
  }
}

// to_doubles for one vector of F32 or F64.
template <class T, class Key>
HWY_INLINE Vector<double> load_doubles(const Key* keys) {
  const hn::Rebind<Key, Tag<double>> tag;
  auto bits = hn::LoadU(tag, keys);
  if constexpr (FloatAsInteger<T, Key>) bits = with_magnitude_ordered<T>(tag, bits);
  const auto elements = hn::BitCast(hn::Rebind<T, Tag<double>>(), bits);
  if constexpr (std::is_same_v<T, float>) {
    return hn::PromoteTo(Tag<double>(), elements);
  } else {
    return elements;
  }
}

// to_doubles, interpolate and round_to for one vector of doubles.
template <class T, class Key>
HWY_INLINE void interpolate_vector(const Key* lower, const Key* upper, Vector<double> fraction, T* values) {
  const auto result = between(load_doubles<T>(lower), load_doubles<T>(upper), fraction);
  const hn::Rebind<T, Tag<double>> tag;
  if constexpr (kLanes<double> == 1) {
    *values = static_cast<T>(hn::GetLane(result));  // there, Highway demotes an infinity to a finite number
  } else if constexpr (std::is_same_v<T, float>) {
    hn::StoreU(hn::DemoteTo(tag, result), tag, values);
  } else {
    hn::StoreU(result, tag, values);
  }
}

template <class T, class Key>
void interpolate_floats(const Picks<Key>& given, int64_t count, void* values) {
  const Picks<Key> picks = given;
  for (int64_t i = 0; i < count; i += kLanes<double>) {
    interpolate_vector(picks.lower + i, picks.upper + i, hn::LoadU(Tag<double>(), picks.fraction + i),
                       static_cast<T*>(values) + i);
  }
}

// The nearest integer, or the even one of two. Only the distance between the neighbours passes through a
// double, and a fraction below 1 never takes it past the upper one.
template <class T, class Key>
void interpolate_integers(const Picks<Key>& given, int64_t count, void* values) {
  using Distance = std::make_unsigned_t<Key>;
  const Picks<Key> picks = given;
  T* __restrict out = static_cast<T*>(values);
  for (int64_t i = 0; i < count; ++i) {
    const auto lower = static_cast<Distance>(picks.lower[i]);
    const double fraction = picks.fraction[i] > 0 ? picks.fraction[i] : 0;  // an idle lane's may be NaN
    const double rise = fraction * static_cast<double>(static_cast<Distance>(picks.upper[i]) - lower);
    const auto whole = static_cast<Distance>(rise);
    const double rest = rise - static_cast<double>(whole);
    const Distance below = lower + whole;
    const Distance up = static_cast<Distance>(rest > 0.5) | (static_cast<Distance>(rest == 0.5) & below);
    out[i] = element_of<T>(static_cast<Key>(below + up));
  }
}

template <class T>
void round_to(const double* values, int64_t count, void* rounded) {
  T* __restrict out = static_cast<T*>(rounded);
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_enum_v<T>) {
      out[i] = narrow<T>(values[i]);
    } else {
      out[i] = static_cast<T>(values[i]);
    }
  }
}

template <class Key>
Codec<Key> codec(sheaf_dtype dtype) {
  return visit_dtype(dtype, []<class T>(std::type_identity<T>) -> Codec<Key> {
    if constexpr (!std::is_same_v<KeyOf<T>, Key> && !std::is_same_v<IntegerKeyOf<T>, Key>) {
      return {};
    } else if constexpr (std::is_floating_point_v<T>) {
      return {read<T, Key>, to_doubles<T, Key>, to_doubles<T, Key>, interpolate_floats<T, Key>};
    } else if constexpr (!std::is_integral_v<T>) {
      return {read<T, Key>, to_doubles<T, Key>, to_doubles<T, Key>, nullptr};
    } else if constexpr (sizeof(T) == 8) {
      return {read<T, Key>, to_doubles<T, Key>, to_odd_doubles<T>, interpolate_integers<T, Key>};
    } else {
      return {read<T, Key>, to_doubles<T, Key>, to_doubles<T, Key>, interpolate_integers<T, Key>};
    }
  });
}

inline RoundDoubles round_doubles(sheaf_dtype dtype) {
  return visit_dtype(dtype, []<class T>(std::type_identity<T>) -> RoundDoubles {
    if constexpr (std::is_integral_v<T>) {
      return nullptr;
    } else {
      return round_to<T>;
    }
  });
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
