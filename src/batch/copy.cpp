#include "batch/copy.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/dtype.h"
#include "core/number.h"
#include "core/tuning.h"
#include "simd/half.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "batch/copy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sheaf::batch::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Any element of this size. It is aligned only as a complex number is.
template <size_t kBytes>
struct [[gnu::may_alias]] Bytes {
  std::conditional_t<kBytes == 16, uint64_t, uint32_t> words[kBytes == 4 ? 1 : 2];
};

struct Axis {
  int64_t extent, from_stride, to_stride;
};

template <class To, class From>
HWY_INLINE To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_enum_v<From>) {
    return widen(value);
  } else if constexpr (std::is_enum_v<To>) {
    return narrow<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class From, class To>
HWY_INLINE void copy_contiguous(const From* HWY_RESTRICT from, To* HWY_RESTRICT to, int64_t count) {
  int64_t i = 0;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2  // these convert F16 in one instruction
  const hn::ScalableTag<float> floats;
  const hn::Rebind<hwy::float16_t, decltype(floats)> halves;
  for (constexpr int64_t kLanes = HWY_LANES(float); i + kLanes <= count; i += kLanes) {
    if constexpr (std::is_same_v<From, Float16> && std::is_same_v<To, float>) {
      const auto* source = reinterpret_cast<const hwy::float16_t*>(from + i);
      hn::StoreU(hn::PromoteTo(floats, hn::LoadU(halves, source)), floats, to + i);
    } else if constexpr (std::is_same_v<To, Float16>) {
      auto* target = reinterpret_cast<hwy::float16_t*>(to + i);
      hn::StoreU(hn::DemoteTo(halves, hn::LoadU(floats, from + i)), halves, target);
    } else {
      break;
    }
  }
#endif
  for (; i < count; ++i) to[i] = convert<To>(from[i]);
}

// Merges the axes that continue each other, and leaves a long one innermost.
void simplify(std::array<Axis, 3>& axes) {
  Axis& line = axes[2];
  for (Axis* outer : {&axes[1], axes.data()}) {
    if (line.extent == 1) std::swap(line, *outer);
    if (outer->from_stride == line.extent * line.from_stride &&
        outer->to_stride == line.extent * line.to_stride) {
      line.extent *= std::exchange(outer->extent, 1);
    }
  }
  for (Axis* outer : {&axes[1], axes.data()}) {
    if (line.extent < std::min(tuning::kShortestLine, outer->extent)) std::swap(line, *outer);
  }
  // With the batch innermost in memory, neighbouring matrices share each cache line.
  if (std::min(std::abs(axes[0].from_stride), std::abs(axes[0].to_stride)) == 1) std::swap(axes[0], axes[1]);
}

template <class From, class To>
HWY_NOINLINE void copy_elements(const From* from, To* to, const std::array<Axis, 3>& axes) {
  const auto [outer, middle, line] = axes;
  for (int64_t i = 0; i < outer.extent; ++i) {
    for (int64_t j = 0; j < middle.extent; ++j) {
      const From* source = from + i * outer.from_stride + j * middle.from_stride;
      To* target = to + i * outer.to_stride + j * middle.to_stride;
      if (line.from_stride == 1 && line.to_stride == 1) {
        copy_contiguous(source, target, line.extent);
        continue;
      }
      for (int64_t k = 0; k < line.extent; ++k) {
        target[k * line.to_stride] = convert<To>(source[k * line.from_stride]);
      }
    }
  }
}

// Dense spans at listed offsets, each in pieces of kPiece bytes. Its last piece overlaps the one before.
template <bool kToDense, int64_t kPiece = tuning::kLongestPiece, class T>
void move_listed(T* strided, const Copy& copy, T* dense, int64_t entries) {
  const int64_t bytes = entries * int64_t{sizeof(T)};
  if constexpr (kPiece > sizeof(T)) {
    if (bytes < kPiece) return move_listed<kToDense, kPiece / 2>(strided, copy, dense, entries);
  }
  const int64_t span = copy.span;
  const int64_t* const end = copy.offsets + copy.axes[0].extent;
  for (const int64_t* offset = copy.offsets; offset < end; offset += span, dense += entries) {
    const auto* from = reinterpret_cast<const char*>(kToDense ? strided + *offset : dense);
    auto* to = reinterpret_cast<char*>(kToDense ? dense : strided + *offset);
    if (kPiece > sizeof(T)) std::memcpy(to, from, kPiece);
    if (kPiece == tuning::kLongestPiece) {
      for (int64_t done = kPiece; done < bytes - kPiece; done += kPiece)
        std::memcpy(to + done, from + done, kPiece);
    }
    std::memcpy(to + bytes - kPiece, from + bytes - kPiece, kPiece);
  }
}

template <bool kToDense, class Stored, class Computed>
void copy_typed(const Copy& copy) {
  const int64_t entries = copy.axes[1].extent * copy.axes[2].extent;
  std::array<Axis, 3> axes{};
  int64_t dense_stride = 1;
  for (int k = 2; k >= 0; --k) {
    const int64_t extent = k == 0 && copy.offsets != nullptr ? copy.span : copy.axes[k].extent;
    const int64_t stride = extent > 1 ? copy.axes[k].stride : dense_stride;
    axes[k] = {extent, kToDense ? stride : dense_stride, kToDense ? dense_stride : stride};
    dense_stride *= extent;
  }
  simplify(axes);
  auto* strided = static_cast<Stored*>(copy.strided);
  auto* dense = static_cast<Computed*>(copy.dense);
  const auto move = [&](Stored* caller, Computed* own) HWY_ATTR {
    if constexpr (kToDense) {
      copy_elements(caller, own, axes);
    } else {
      copy_elements(own, caller, axes);
    }
  };
  if (copy.offsets == nullptr) return move(strided, dense);
  if constexpr (std::is_same_v<Stored, Computed> && sizeof(Stored) >= 4) {
    if (axes[2].extent == copy.span * entries && axes[2].from_stride == axes[2].to_stride)
      return move_listed<kToDense>(strided, copy, dense, axes[2].extent);
  }
  for (int64_t i = 0; i < copy.axes[0].extent; i += copy.span)
    move(strided + copy.offsets[i], dense + i * entries);
}

template <bool kToDense>
void copy_computed(const Copy& copy) {
  if (copy.stored == SHEAF_F16) return copy_typed<kToDense, Float16, float>(copy);
  if (copy.stored == SHEAF_BF16) return copy_typed<kToDense, BFloat16, float>(copy);
  switch (element_bytes(copy.stored)) {  // clang-format off
    case 4:  return copy_typed<kToDense, Bytes<4>, Bytes<4>>(copy);
    case 8:  return copy_typed<kToDense, Bytes<8>, Bytes<8>>(copy);
    default: return copy_typed<kToDense, Bytes<16>, Bytes<16>>(copy);
  }  // clang-format on
}

}  // namespace

void to_dense(const Copy& copy) {
  if (copy.computed == compute_dtype(copy.stored)) return copy_computed<true>(copy);
  visit_dtype(copy.stored, [&]<class T>(std::type_identity<T>) { copy_typed<true, T, double>(copy); });
}

void from_dense(const Copy& copy) { copy_computed<false>(copy); }

}  // namespace sheaf::batch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::batch {

HWY_EXPORT(to_dense);
HWY_EXPORT(from_dense);
void copy_to_dense(const Copy& copy) { HWY_DYNAMIC_DISPATCH(to_dense)(copy); }
void copy_from_dense(const Copy& copy) { HWY_DYNAMIC_DISPATCH(from_dense)(copy); }

}  // namespace sheaf::batch
#endif
