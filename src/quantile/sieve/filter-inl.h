// One pass over keys that counts them against a few cuts, and keeps those between chosen cuts.
#if defined(SHEAF_QUANTILE_FILTER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_FILTER_INL_H
#undef SHEAF_QUANTILE_FILTER_INL_H
#else
#define SHEAF_QUANTILE_FILTER_INL_H
#endif

#include <cstdint>
#include <span>

#include "quantile/kernels.h"
#include "quantile/keys/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

// A key is dropped if an even number of edges lie at or above it, so its comparisons with the edges are
// joined by exclusive or. Needs fewer than 2^31 keys.
template <class Key>
int64_t filter(const Filtering<Key>& filtering, int64_t* up_to) {
  // Copies, which the stores of vectors cannot alias.
  const auto [keys, cuts, keeps_few, upcoming] = filtering;
  constexpr int kUnroll = 4;  // vectors that share each load of a bound and of its counter
  const Tag<Key> tag;
  const CountTag<Key> count_tag;

  struct Tally {
    Vector<Key> bound;
    Counts<Key> above;
  } tallies[kMostCuts];
  // The edges come first.
  Tally* edges_end = tallies;
  Tally* others = tallies + cuts.size();
  for (const Cut<Key>& cut : cuts) {
    Tally* tally = cut.edge ? edges_end++ : --others;
    tally->bound = hn::Set(tag, cut.bound);
    tally->above = hn::Zero(count_tag);
  }
  const auto lowest_kept = hn::Set(count_tag, (edges_end - tallies) % 2 == 0 ? 0 : -1);

  Lookahead lookahead = upcoming;
  Key* kept_end = keys.data();
  for (size_t i = 0; i < keys.size(); i += kUnroll * kLanes<Key>) {
    lookahead.fetch(kUnroll * sizeof(Vector<Key>));
    Vector<Key> v[kUnroll];
    Counts<Key> kept[kUnroll];  // -1 or 0: as vectors, these are quicker than in mask registers
    for (int k = 0; k < kUnroll; ++k) {
      v[k] = hn::LoadU(tag, &keys[i + k * kLanes<Key>]);
      kept[k] = lowest_kept;
    }
    for (Tally* tally = tallies; tally != edges_end; ++tally) {
      auto sum = hn::Zero(count_tag);
      for (int k = 0; k < kUnroll; ++k) {
        const auto above = minus_one_if<Key>(hn::Gt(v[k], tally->bound));
        sum = hn::Add(sum, above);
        kept[k] = hn::Xor(kept[k], above);
      }
      tally->above = hn::Sub(tally->above, sum);
    }
    for (Tally* tally = edges_end; tally != tallies + cuts.size(); ++tally) {
      auto sum = hn::Zero(count_tag);
      for (const auto& some : v) sum = plus_one_if<Key>(hn::Gt(some, tally->bound), sum);
      tally->above = hn::Add(tally->above, sum);
    }
    auto any_kept = kept[0];
    for (int k = 1; k < kUnroll; ++k) any_kept = hn::Or(any_kept, kept[k]);
    if (keeps_few && hn::AllFalse(count_tag, hn::MaskFromVec(any_kept))) continue;
    for (int k = 0; k < kUnroll; ++k) {
      const int64_t count = compress<Key>(v[k], hn::MaskFromVec(hn::BitCast(tag, kept[k])));
      hn::StoreU(v[k], tag, kept_end);
      kept_end += count;
    }
  }

  edges_end = tallies;
  others = tallies + cuts.size();
  for (const Cut<Key>& cut : cuts) {
    *up_to++ += std::ssize(keys) - total<Key>((cut.edge ? edges_end++ : --others)->above);
  }
  upcoming = lookahead;
  return kept_end - keys.data();
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
