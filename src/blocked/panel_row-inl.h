// kPanel neighbouring entries of a row, in as many vectors as the target needs.
#if defined(SHEAF_BLOCKED_PANEL_ROW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_BLOCKED_PANEL_ROW_INL_H
#undef SHEAF_BLOCKED_PANEL_ROW_INL_H
#else
#define SHEAF_BLOCKED_PANEL_ROW_INL_H
#endif

#include <hwy/highway.h>

#include "blocked/padded.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A vector that divides a panel's width.
template <class T>
using PanelTag = hn::CappedTag<T, kPanel>;

template <class T>
struct PanelRow {
  using Vector = hn::Vec<PanelTag<T>>;
  static constexpr int kLanes = hn::MaxLanes(PanelTag<T>());
  static constexpr int kVectors = kPanel / kLanes;

  HWY_INLINE static Vector broadcast(T value) { return hn::Set(PanelTag<T>(), value); }

  HWY_INLINE PanelRow() : PanelRow(T{0}) {}
  HWY_INLINE explicit PanelRow(T value) {
    for (Vector& vector : vectors) vector = broadcast(value);
  }
  HWY_INLINE explicit PanelRow(const T* entries) {
    for (int v = 0; v < kVectors; ++v) vectors[v] = hn::LoadU(PanelTag<T>(), entries + v * kLanes);
  }

  HWY_INLINE void store(T* entries) const {
    for (int v = 0; v < kVectors; ++v) hn::StoreU(vectors[v], PanelTag<T>(), entries + v * kLanes);
  }

  HWY_INLINE void add(Vector factor, const PanelRow& other) {
    for (int v = 0; v < kVectors; ++v) vectors[v] = hn::MulAdd(factor, other.vectors[v], vectors[v]);
  }
  HWY_INLINE void add(const PanelRow& factors, const PanelRow& other) {
    for (int v = 0; v < kVectors; ++v)
      vectors[v] = hn::MulAdd(factors.vectors[v], other.vectors[v], vectors[v]);
  }
  HWY_INLINE void subtract(Vector factor, const PanelRow& other) {
    for (int v = 0; v < kVectors; ++v) vectors[v] = hn::NegMulAdd(factor, other.vectors[v], vectors[v]);
  }
  HWY_INLINE void multiply(const PanelRow& factors) {
    for (int v = 0; v < kVectors; ++v) vectors[v] = hn::Mul(vectors[v], factors.vectors[v]);
  }

  HWY_INLINE T sum() const {
    Vector total = vectors[0];
    for (int v = 1; v < kVectors; ++v) total = hn::Add(total, vectors[v]);
    return hn::GetLane(hn::SumOfLanes(PanelTag<T>(), total));
  }

  // Ones after column j and zeros up to it.
  HWY_INLINE static PanelRow ones_after(int64_t j) {
    static constexpr T kStep[2 * kPanel] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    return PanelRow(kStep + kPanel - 1 - j);
  }

  Vector vectors[kVectors];
};

}  // namespace sheaf::blocked::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
