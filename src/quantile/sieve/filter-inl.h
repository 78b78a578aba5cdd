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
    Counts<Key> minus_above;
  } tallies[kMostCuts];
  // The edges come first.
  Tally* edges_end = tallies;
  Tally* others = tallies + cuts.size();
  for (const Cut<Key>& cut : cuts) {
    Tally* tally = cut.edge ? edges_end++ : --others;
    tally->bound = hn::Set(tag, cut.bound);
    tally->minus_above = hn::Zero(count_tag);
  }
  const auto lowest_dropped = hn::Set(count_tag, (edges_end - tallies) % 2 == 0 ? -1 : 0);

  Lookahead lookahead = upcoming;
  Key* kept_end = keys.data();
  for (size_t i = 0; i < keys.size(); i += kUnroll * kLanes<Key>) {
    lookahead.fetch(kUnroll * sizeof(Vector<Key>));
    Vector<Key> v[kUnroll];
    Counts<Key> dropped[kUnroll];
    for (int w = 0; w < kUnroll; ++w) {
      v[w] = hn::LoadU(tag, &keys[i + w * kLanes<Key>]);
      dropped[w] = lowest_dropped;
    }
    for (Tally* tally = tallies; tally != edges_end; ++tally) {
      auto sum = hn::Zero(count_tag);
      for (int w = 0; w < kUnroll; ++w) {
        const auto above = minus_one_if<Key>(hn::Gt(v[w], tally->bound));
        sum = hn::Add(sum, above);
        dropped[w] = hn::Xor(dropped[w], above);
      }
      tally->minus_above = hn::Add(tally->minus_above, sum);
    }
    for (Tally* tally = edges_end; tally != tallies + cuts.size(); ++tally) {
      auto sum = hn::Zero(count_tag);
      for (const auto& some : v) sum = hn::Add(sum, minus_one_if<Key>(hn::Gt(some, tally->bound)));
      tally->minus_above = hn::Add(tally->minus_above, sum);
    }
    auto all_dropped = dropped[0];
    for (int w = 1; w < kUnroll; ++w) all_dropped = hn::And(all_dropped, dropped[w]);
    if (keeps_few && hn::AllTrue(count_tag, hn::MaskFromVec(all_dropped))) continue;
    for (int w = 0; w < kUnroll; ++w) {
      const int64_t drops = split<Key>(v[w], hn::MaskFromVec(hn::BitCast(tag, dropped[w])));
      hn::StoreU(v[w], tag, kept_end);
      kept_end += kLanes<Key> - drops;
    }
  }

  edges_end = tallies;
  others = tallies + cuts.size();
  for (const Cut<Key>& cut : cuts) {
    *up_to++ += std::ssize(keys) + total<Key>((cut.edge ? edges_end++ : --others)->minus_above);
  }
  upcoming = lookahead;
  return kept_end - keys.data();
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
