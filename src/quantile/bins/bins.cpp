// Finds ranks by a histogram, whose cost hardly depends on the number of q or on the layout.
//
// A sample sets equal bins over the range that holds the quantiles. One pass counts the keys of each bin and
// notes each key's bin in a byte. The counts show which bins hold the wanted ranks, a pass over the bytes
// fetches their few keys, and selection finishes. A key's bin never falls as the key grows, which is all that
// the result depends on. Slices that lie side by side stay interleaved throughout.
#include "quantile/bins/bins.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "core/integer.h"
#include "core/threads/threads.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

template <class Key>
class Bins {
 public:
  Bins(const Search<Key>& search, Scratch& scratch)
      : search_(search),
        bundle_(search.bundle),
        slices_(bundle_.slices.count),
        histograms_(round_up(kLeastHistograms, slices_)),
        plans_(scratch.take<Plan>(slices_)) {
    binning_.period = sought_.period = round_up(kWidestVectorBytes, slices_);
  }

  // Returns false if a sample shows crowded bins, as ties or long tails make them.
  bool place() {
    std::atomic<bool> is_crowded = false;
    parallel_for(bundle_.threads, slices_, [&](int64_t i) {
      if (!is_crowded && !place_slice(i)) is_crowded = true;
    });
    if (is_crowded) return false;
    for (int64_t column = 0, histogram = 0; column < columns(); ++column) {
      binning_.first_counters[column] = static_cast<int32_t>(histogram * kBinCount);
      histogram = histogram + 1 == histograms_ ? 0 : histogram + 1;
    }
    return true;
  }

  void count(Scratch& scratch) {
    bins_ = scratch.take<uint8_t>(bundle_.length() * slices_ + kWidestVectorBytes);
    for (int64_t i = 0; i < slices_; ++i) std::ranges::fill(plans_[i].counts, 0);
    bundle_.for_each_stretch([&](Interval elements) { count_stretch(elements); });
  }

  // Returns false if the wanted bins are crowded after all.
  bool choose(Scratch& scratch) {
    sought_.count = 0;
    std::ranges::fill(sought_.ranges[0].firsts, kEmptyBin);
    std::ranges::fill(sought_.ranges[0].spans, 0);
    std::fill(sought_.ranges + 1, sought_.ranges + search_.definition().q_count(), sought_.ranges[0]);
    int64_t kept = 0;
    for (int64_t i = 0; i < slices_; ++i) kept += seek_ranks(i);
    if (kept > bundle_.length() * slices_ / kLeastKeysPerKept) return false;
    Key* room = scratch.take<Key>(kept);
    for (int64_t i = 0; i < slices_; ++i) {
      plans_[i].kept = plans_[i].kept_end = room;
      room += plans_[i].kept_count;
    }
    return true;
  }

  void select() {
    bundle_.for_each_stretch([&](Interval elements) { keep_stretch(elements); });
    search_.for_each_slice([&](int64_t i, Wanted<Key>& wanted, int threads) {
      const Plan& plan = plans_[i];
      const size_t ranks = wanted.ranks(plan.counts[kNanBin]).size();
      select_on_threads<Key>({{plan.kept, plan.kept_end}, {plan.kept_ranks, ranks}, wanted.values()},
                             threads);
      wanted.pick(search_.picks, i);
    });
  }

 private:
  struct Plan {
    int32_t counts[kBinCount];
    int64_t kept_ranks[2 * kMostSievedQ];
    int64_t kept_count;
    Key* kept;
    Key* kept_end;
  };

  // The tables have a vector's worth of columns past their period.
  int64_t columns() const { return binning_.period + kWidestVectorBytes; }

  template <class Value>
  void set_columns(Value* table, int64_t slice, Value value) const {
    if (slices_ == 1) return void(std::fill_n(table, columns(), value));
    for (int64_t column = slice; column < columns(); column += slices_) table[column] = value;
  }

  // The bins reach from three standard deviations below the first q to three above the last.
  bool place_slice(int64_t slice) {
    Key sample[kBinSample];
    const bool has_nan = bundle_.read_sample(slice, 0, sample);
    const int64_t numbers = kBinSample - (has_nan ? bundle_.kernels.replace_nans(sample, kBinSample) : 0);
    if (numbers < kLeastSampledNumbers) return false;
    const auto rank_beyond = [&](double q, double deviations) {
      const auto n = static_cast<double>(numbers);
      return std::clamp<int64_t>(std::llround(n * q + deviations * rank_deviation(n, q)), 0, numbers - 1);
    };
    const int64_t ranks[] = {rank_beyond(std::ranges::min(search_.definition().q), -3),
                             rank_beyond(std::ranges::max(search_.definition().q), 3)};
    Key ends[2];
    Key spent[kBinSample];
    std::ranges::copy(sample, spent);
    quantile::select<Key>({spent, ranks, ends});
    const auto origin = static_cast<double>(ends[0]);
    const double scale = (kHighestBin - 1) / (static_cast<double>(ends[1]) - origin);
    if (!std::isnormal(scale)) return false;

    uint8_t sampled[kBinCount] = {};
    for (const Key key : sample) {
      if (key < ends[0] || key > ends[1]) continue;
      const auto bin = static_cast<int64_t>((static_cast<double>(key) - origin) * scale);
      if (++sampled[bin] > kMostSampledInBin) return false;
    }
    set_columns(binning_.origins, slice, origin - 1 / scale);
    set_columns(binning_.scales, slice, scale);
    return std::isfinite(origin - 1 / scale);
  }

  void count_stretch(Interval elements) {
    const int64_t step = ceil_div(kBufferBytes / int64_t{sizeof(Key)}, slices_);
    Scratch scratch;
    Key* buffer = scratch.take<Key>(step * slices_ + kKeyPadding);
    auto* counters = scratch.take<int32_t>(histograms_ * kBinCount);
    std::fill_n(counters, histograms_ * kBinCount, 0);
    for (int64_t first = elements.first; first < elements.end(); first += step) {
      const int64_t count = std::min(step, elements.end() - first);
      bundle_.read_interleaved({first, count}, buffer);
      Lookahead upcoming = bundle_.reader.slices().lookahead(
          bundle_.slices, {first + count, std::min(step, bundle_.length() - first - count)});
      bundle_.kernels.count_bins(binning_, {buffer, buffer + count * slices_}, bins_ + first * slices_,
                                 counters, upcoming);
    }
    const std::lock_guard lock(mutex_);
    for (int64_t histogram = 0; histogram < histograms_; ++histogram) {
      int32_t* counts = plans_[histogram % slices_].counts;
      for (int64_t bin = 0; bin < kBinCount; ++bin) counts[bin] += counters[histogram * kBinCount + bin];
    }
  }

  // Seeks the bins of the slice's ranks. Consecutive ranks share a range, since any bins between them are
  // empty. Returns the keys in those bins.
  int64_t seek_ranks(int64_t slice) {
    Plan& plan = plans_[slice];
    const std::span<const int64_t> ranks = search_.wanted.ranks(plan.counts[kNanBin]);
    int64_t ranges = 0;
    int64_t first_bin = 0;
    int64_t bin = -1;
    int64_t up_to_bin = 0;
    int64_t kept = 0;
    for (size_t i = 0; i < ranks.size(); ++i) {
      if (ranks[i] >= up_to_bin) {
        while (ranks[i] >= up_to_bin) up_to_bin += plan.counts[++bin];
        kept += plan.counts[bin];
        if (i == 0 || ranks[i] > ranks[i - 1] + 1) {
          first_bin = bin;
          set_columns(sought_.ranges[ranges++].firsts, slice, static_cast<uint8_t>(bin));
        }
        set_columns(sought_.ranges[ranges - 1].spans, slice, static_cast<uint8_t>(bin - first_bin));
      }
      plan.kept_ranks[i] = kept - (up_to_bin - ranks[i]);
    }
    sought_.count = std::max(sought_.count, ranges);
    return plan.kept_count = kept;
  }

  void keep_stretch(Interval elements) {
    constexpr int64_t kBatch = 4096;  // of bins
    const int64_t step = kBatch / slices_;
    Scratch scratch;
    auto* found = scratch.take<int32_t>(kBatch + kWidestVectorBytes);
    auto* offsets = scratch.take<int64_t>(kBatch);
    Key* keys = scratch.take<Key>(kBatch);
    int64_t origins[kMostBundleSlices];
    for (int64_t i = 0; i < slices_; ++i)
      origins[i] = bundle_.reader.slices().kept.offset_of(bundle_.slices.first + i);
    AscendingOffsets offset_of(bundle_.reader.slices().within);
    const auto slices = static_cast<int32_t>(slices_);

    for (int64_t first = elements.first; first < elements.end(); first += step) {
      const uint8_t* bins = bins_ + first * slices_;
      const int64_t count = bundle_.kernels.find_bins(
          sought_, {bins, bins + std::min(step, elements.end() - first) * slices_}, found);
      for (int64_t i = 0; i < count; ++i) {
        const int32_t element = found[i] / slices;
        found[i] %= slices;
        offsets[i] = origins[found[i]] + offset_of(first + element);
      }
      bundle_.reader.gather({offsets, offsets + count}, keys);
      const std::lock_guard lock(mutex_);
      for (int64_t i = 0; i < count; ++i) *plans_[found[i]].kept_end++ = keys[i];
    }
  }

  const Search<Key>& search_;
  const Bundle<Key>& bundle_;
  int64_t slices_, histograms_;
  Plan* plans_;
  uint8_t* bins_ = nullptr;  // of element e of slice s, at [e * slices_ + s]
  Binning binning_;
  SoughtBins sought_;
  std::mutex mutex_;  // for the plans, while threads share the slices
};

}  // namespace

template <WideKey Key>
bool try_bins(const Search<Key>& search) {
  Scratch scratch;
  Bins<Key> bins(search, scratch);
  if (!bins.place()) return false;
  bins.count(scratch);
  if (!bins.choose(scratch)) return false;
  bins.select();
  return true;
}

template bool try_bins(const Search<int64_t>&);
template bool try_bins(const Search<double>&);

}  // namespace sheaf::quantile
