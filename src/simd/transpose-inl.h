// Transposition by blocks of 128 bits: a few consecutive entries of one line. Vectors are assembled from the
// blocks of several lines, and a square transposition within each block finishes the job. That is the same at
// any vector width.
#if defined(SHEAF_SIMD_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SIMD_TRANSPOSE_INL_H
#undef SHEAF_SIMD_TRANSPOSE_INL_H
#else
#define SHEAF_SIMD_TRANSPOSE_INL_H
#endif

#include <algorithm>

#include "simd/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::simd::HWY_NAMESPACE {

template <class T>
constexpr int kBlockLanes = std::min<int>(16 / sizeof(T), HWY_LANES(T));

// Functions that the one-lane target lacks are found through their arguments, so they have no hn::.

// The vector whose block b is read at `first + b * stride`.
template <class Tag, class T>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const T* first, int64_t stride) {
  constexpr int kBlocks = hn::MaxLanes(Tag()) / kBlockLanes<T>;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(tag, first);
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, load_blocks(half, first + kBlocks / 2 * stride, stride),
                   load_blocks(half, first, stride));
  }
}

template <class Tag, class T>
HWY_INLINE void store_blocks(Tag tag, hn::Vec<Tag> vector, T* first, int64_t stride) {
  constexpr int kBlocks = hn::MaxLanes(Tag()) / kBlockLanes<T>;
  if constexpr (kBlocks == 1) {
    hn::StoreU(vector, tag, first);
  } else {
    const hn::Half<Tag> half;
    store_blocks(half, hn::LowerHalf(half, vector), first, stride);
    store_blocks(half, UpperHalf(half, vector), first + kBlocks / 2 * stride, stride);
  }
}

// log2(kSide) rounds of a perfect shuffle transpose a square.
template <class Tag, int kSide>
HWY_INLINE void transpose_blocks([[maybe_unused]] Tag tag, hn::Vec<Tag> (&rows)[kSide]) {
  if constexpr (kSide > 1) {
    SHEAF_UNROLLED_FOR(int round = 1; round < kSide; round *= 2) {
      hn::Vec<Tag> shuffled[kSide];
      SHEAF_UNROLLED_FOR(int k = 0; k < kSide / 2; ++k) {
        shuffled[2 * k] = InterleaveLower(tag, rows[k], rows[k + kSide / 2]);
        shuffled[2 * k + 1] = InterleaveUpper(tag, rows[k], rows[k + kSide / 2]);
      }
      SHEAF_UNROLLED_FOR(int k = 0; k < kSide; ++k) rows[k] = shuffled[k];
    }
  }
}

}  // namespace sheaf::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
