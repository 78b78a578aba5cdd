#include "batch/copy.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "simd/half.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "batch/copy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A shorter innermost loop is all overhead, so it trades places with a longer one.
constexpr int64_t kShortestLine = 8;

struct Axis {
  int64_t extent, from_stride, to_stride;
};

template <class To, class From>
HWY_INLINE To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_same_v<To, float>) {
    return widen(value);
  } else {
    return narrow<To>(value);
  }
}

template <class From, class To>
HWY_INLINE void copy_contiguous(const From* HWY_RESTRICT from, To* HWY_RESTRICT to, int64_t count) {
  int64_t i = 0;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2  // these convert F16 in one instruction
  const hn::ScalableTag<float> floats;
  const hn::Rebind<hwy::float16_t, decltype(floats)> halves;
  for (constexpr int64_t kLanes = HWY_LANES(float); i + kLanes <= count; i += kLanes) {
    if constexpr (std::is_same_v<From, Float16>) {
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
    if (line.extent < std::min(kShortestLine, outer->extent)) std::swap(line, *outer);
  }
}

template <class From, class To>
void copy_elements(const From* from, To* to, std::array<Axis, 3> axes) {
  simplify(axes);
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

template <class Stored, class Computed>
void copy_typed(const Copy& copy, bool to_dense) {
  std::array<Axis, 3> axes{};
  int64_t dense_stride = 1;
  for (int k = 2; k >= 0; --k) {
    const int64_t stride = copy.axes[k].extent > 1 ? copy.axes[k].stride : 0;
    axes[k] = {copy.axes[k].extent, to_dense ? stride : dense_stride, to_dense ? dense_stride : stride};
    dense_stride *= copy.axes[k].extent;
  }
  auto* strided = static_cast<Stored*>(copy.strided);
  auto* dense = static_cast<Computed*>(copy.dense);
  to_dense ? copy_elements(strided, dense, axes) : copy_elements(dense, strided, axes);
}

}  // namespace

void copy_any(const Copy& copy, bool to_dense) {
  switch (copy.stored) {  // clang-format off
    case SHEAF_F32:  return copy_typed<float, float>(copy, to_dense);
    case SHEAF_F64:  return copy_typed<double, double>(copy, to_dense);
    case SHEAF_F16:  return copy_typed<Float16, float>(copy, to_dense);
    case SHEAF_BF16: return copy_typed<BFloat16, float>(copy, to_dense);
    default:         return copy_typed<int64_t, int64_t>(copy, to_dense);
  }  // clang-format on
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf {

HWY_EXPORT(copy_any);
void copy_to_dense(const Copy& copy) { HWY_DYNAMIC_DISPATCH(copy_any)(copy, true); }
void copy_from_dense(const Copy& copy) { HWY_DYNAMIC_DISPATCH(copy_any)(copy, false); }

}  // namespace sheaf
#endif
