// Transposition by blocks of 128 bits: a few consecutive entries of one line. Vectors are assembled from the
// blocks of several lines, and a square transposition within each block finishes the job. That is the same at
// any vector width. AVX2 and AVX-512 also transpose squares of whole vectors.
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

// Whether a square of whole vectors is the quicker way. It takes a half or a quarter of the loads and stores,
// and more shuffles. AVX2 loads blocks cheaply, and a square of floats would crowd its registers.
template <class T, bool kLoads>
constexpr bool kTransposesVectors = kIsAvx512 || (HWY_TARGET == HWY_AVX2 && (!kLoads || sizeof(T) == 8));

#if HWY_TARGET == HWY_AVX2
// The squares within blocks first, and then the four squares.
template <class Tag, int kSide>
HWY_INLINE void transpose_vectors(Tag tag, hn::Vec<Tag> (&rows)[kSide]) {
  constexpr int kInBlock = kSide / 2;
  hn::Vec<Tag> squares[2][kInBlock];
  SHEAF_UNROLLED_FOR(int half = 0; half < 2; ++half) {
    SHEAF_UNROLLED_FOR(int k = 0; k < kInBlock; ++k) squares[half][k] = rows[half * kInBlock + k];
    transpose_blocks(tag, squares[half]);
  }
  SHEAF_UNROLLED_FOR(int k = 0; k < kInBlock; ++k) {
    rows[k] = hn::ConcatLowerLower(tag, squares[1][k], squares[0][k]);
    rows[k + kInBlock] = hn::ConcatUpperUpper(tag, squares[1][k], squares[0][k]);
  }
}
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
// The even blocks of `low` and then of `high`, or the odd ones.
template <bool kOdd, class Vector>
HWY_INLINE Vector alternate_blocks(Vector low, Vector high) {
  const hn::ScalableTag<double> doubles;
  const auto raw = _mm512_maskz_shuffle_f64x2(0xff, hn::BitCast(doubles, low).raw,
                                              hn::BitCast(doubles, high).raw, kOdd ? 0xdd : 0x88);
  return hn::BitCast(hn::DFromV<Vector>(), hn::Vec<decltype(doubles)>{raw});
}

// The squares within blocks first. Two rounds of dealing out the blocks then transpose those.
template <class Tag, int kSide>
HWY_INLINE void transpose_vectors(Tag tag, hn::Vec<Tag> (&rows)[kSide]) {
  constexpr int kInBlock = kSide / 4;
  hn::Vec<Tag> dealt[kSide];
  SHEAF_UNROLLED_FOR(int group = 0; group < 4; ++group) {
    hn::Vec<Tag> square[kInBlock];
    SHEAF_UNROLLED_FOR(int k = 0; k < kInBlock; ++k) square[k] = rows[group * kInBlock + k];
    transpose_blocks(tag, square);
    SHEAF_UNROLLED_FOR(int k = 0; k < kInBlock; ++k) dealt[4 * k + group] = square[k];
  }
  SHEAF_UNROLLED_FOR(int round = 0; round < 2; ++round) {
    SHEAF_UNROLLED_FOR(int k = 0; k < kSide / 2; ++k) {
      rows[k] = alternate_blocks<false>(dealt[2 * k], dealt[2 * k + 1]);
      rows[k + kSide / 2] = alternate_blocks<true>(dealt[2 * k], dealt[2 * k + 1]);
    }
    SHEAF_UNROLLED_FOR(int k = 0; k < kSide; ++k) dealt[k] = rows[k];
  }
}
#endif

// Moves kSide consecutive entries of each of a vector's worth of lines, which lie `stride` apart, to `rows`,
// or from them if T is not const. They are a block, or with kTransposesVectors a whole vector. An entry may
// be several of the tag's lanes, and a lane of `rows` is an entry or its half.
template <class Tag, class T, class Vector, int kSide>
HWY_INLINE void move_transposed(Tag tag, T* first, int64_t stride, Vector (&rows)[kSide]) {
  const hn::DFromV<Vector> entries;
  constexpr bool kIsBlock = kSide <= kBlockLanes<hn::TFromV<Vector>>;
  if constexpr (std::is_const_v<T>) {
    SHEAF_UNROLLED_FOR(int k = 0; k < kSide; ++k) {
      rows[k] = hn::BitCast(entries, kIsBlock ? load_blocks(tag, first + k * stride, kSide * stride)
                                              : hn::LoadU(tag, first + k * stride));
    }
  }
  if constexpr (kIsBlock) {
    transpose_blocks(entries, rows);
  } else {
    transpose_vectors(entries, rows);
  }
  if constexpr (!std::is_const_v<T>) {
    SHEAF_UNROLLED_FOR(int k = 0; k < kSide; ++k) {
      const auto row = hn::BitCast(tag, rows[k]);
      kIsBlock ? store_blocks(tag, row, first + k * stride, kSide * stride)
               : hn::StoreU(row, tag, first + k * stride);
    }
  }
}

}  // namespace sheaf::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
