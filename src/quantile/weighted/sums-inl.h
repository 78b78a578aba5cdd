// Sums the weights of short slices, one slice in each lane, always in the order of the elements.
#if defined(SHEAF_QUANTILE_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_SUMS_INL_H
#undef SHEAF_QUANTILE_SUMS_INL_H
#else
#define SHEAF_QUANTILE_SUMS_INL_H
#endif

#include <algorithm>
#include <cstdint>

#include "quantile/kernels.h"
#include "quantile/keys/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

inline void survey_weights(const WeightedTile& given, WeightSurvey& survey) {
  const WeightedTile tile = given;  // a copy, which the stores cannot alias
  const Tag<double> tag;
  const Tag<int64_t> key_tag;
  for (int64_t lane = 0; lane < kWeightedLanes; lane += kLanes<double>) {
    auto total = hn::Zero(tag);
    auto heaviest = hn::Zero(tag);
    auto lightest = hn::Set(tag, kHighest<double>);
    auto least = hn::Set(key_tag, kHighest<int64_t>);
    auto greatest = hn::Set(key_tag, kLowest<int64_t>);
    for (int64_t i = lane; i < tile.length * kWeightedLanes; i += kWeightedLanes) {
      const auto weight = hn::Load(tag, tile.weights + i);
      const auto key = hn::Load(key_tag, tile.keys + i);
      const auto has_weight = hn::Gt(weight, hn::Zero(tag));
      total = hn::Add(total, weight);
      heaviest = hn::Max(heaviest, weight);
      lightest = hn::IfThenElse(has_weight, hn::Min(lightest, weight), lightest);
      least = hn::IfThenElse(hn::RebindMask(key_tag, has_weight), hn::Min(least, key), least);
      greatest = hn::IfThenElse(hn::RebindMask(key_tag, has_weight), hn::Max(greatest, key), greatest);
    }
    hn::StoreU(total, tag, survey.total + lane);
    hn::StoreU(heaviest, tag, survey.heaviest + lane);
    hn::StoreU(lightest, tag, survey.lightest + lane);
    hn::StoreU(least, key_tag, survey.least_key + lane);
    hn::StoreU(greatest, key_tag, survey.greatest_key + lane);
  }
}

inline void weigh_up_to(const WeightedTile& tile, const int64_t* bounds, double* sums) {
  const Tag<double> tag;
  const Tag<int64_t> key_tag;
  constexpr int kVectors = std::min<int>(kWeightedLanes / kLanes<double>, 4);  // each waits for its last sum
  for (int64_t lane = 0; lane < kWeightedLanes; lane += kVectors * kLanes<double>) {
    Vector<double> sum[kVectors];
    Vector<int64_t> bound[kVectors];
    SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v) {
      sum[v] = hn::Zero(tag);
      bound[v] = hn::LoadU(key_tag, bounds + lane + v * kLanes<double>);
    }
    for (int64_t i = lane; i < tile.length * kWeightedLanes; i += kWeightedLanes) {
      SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v) {
        const int64_t at = i + v * kLanes<double>;
        const auto above = hn::RebindMask(tag, hn::Gt(hn::Load(key_tag, tile.keys + at), bound[v]));
        sum[v] = hn::Add(sum[v], hn::IfThenZeroElse(above, hn::Load(tag, tile.weights + at)));
      }
    }
    SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v)
    hn::StoreU(sum[v], tag, sums + lane + v * kLanes<double>);
  }
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
