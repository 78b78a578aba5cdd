// Rolling and grouped quantiles beside the usual serial algorithms, which get all cores too, and quantiles
// over shards beside those of the whole. docs/windows.md and docs/shards.md read them.
#include <oneapi/tbb/parallel_for.h>
#include <sheaf/shards.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <thread>
#include <vector>

#include "quantile_cases.h"
#include "support/handles.h"
#include "support/patterns.h"

namespace {

using namespace sheaf::test;

// Series along one axis of a tensor.
struct Case {
  int64_t parts;  // the length of a window, or the number of groups
  Shape shape = {kElements};
  int32_t axis = 0;
  int64_t q_count = 1;
  Pattern pattern = patterns()[0];
  double q_scale = 1;  // the q lie evenly between 0 and this
};

template <class T>
struct Work {
  // The output has `along` results on the axis.
  Work(const Case& job, int64_t along) : x(dtype_of<T>(), job.shape) {
    std::mt19937_64 engine(1);
    std::uniform_real_distribution<double> random;
    for (int64_t i = 0; i < x.size(); ++i) {
      const double unit = job.pattern.at(i, x.size(), random(engine));
      x.data<T>()[i] = static_cast<T>(std::is_integral_v<T> ? 60'000 * unit : unit);
    }
    for (int64_t i = 1; i <= job.q_count; ++i) q.push_back(job.q_scale * ratio(i, job.q_count + 1));
    Shape shape = job.shape;
    shape[job.axis] = along;
    shape.insert(shape.begin(), job.q_count);
    out = TensorHandle(dtype_of<T>(), shape);
    std::fill_n(out.data<T>(), out.size(), 1);  // so that its pages exist
  }

  TensorHandle x, out;
  std::vector<double> q;
};

template <class T>
void time_rolling(benchmark::State& state, const Case& job) {
  const Work<T> work(job, job.shape[job.axis]);
  while (state.KeepRunning()) {
    ok(sheaf_quantile_rolling_into(nullptr, work.x, work.q.data(), job.q_count, job.axis, job.parts - 1, 0, 1,
                                   SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_SKIP_NAN, work.out));
  }
}

// The peers take the lower median of an odd window, over the places from `first` to `end`.
using Roll = void (*)(const float* x, int64_t window, int64_t first, int64_t end, float* out);

void roll_sorted_array(const float* x, int64_t window, int64_t first, int64_t end, float* out) {
  std::vector<float> sorted(x + first - window, x + first);
  std::ranges::sort(sorted);
  for (int64_t i = first; i < end; ++i) {
    sorted.erase(std::ranges::lower_bound(sorted, x[i - window]));
    sorted.insert(std::ranges::lower_bound(sorted, x[i]), x[i]);
    out[i] = sorted[window / 2];
  }
}

void roll_tree(const float* x, int64_t window, int64_t first, int64_t end, float* out) {
  std::multiset<float> tree(x + first - window, x + first);
  auto middle = std::next(tree.begin(), window / 2);
  for (int64_t i = first; i < end; ++i) {
    tree.insert(x[i]);
    if (x[i] < *middle) --middle;
    if (x[i - window] <= *middle) ++middle;
    tree.erase(tree.lower_bound(x[i - window]));
    out[i] = *middle;
  }
}

void time_rolling_peer(benchmark::State& state, const Case& job, Roll roll) {
  const Work<float> work(job, kElements);
  const int64_t threads = std::thread::hardware_concurrency();
  const auto start = [&](int64_t part) { return job.parts + (kElements - job.parts) * part / threads; };
  while (state.KeepRunning()) {
    tbb::parallel_for(int64_t{0}, threads, [&](int64_t part) {
      roll(work.x.data<float>(), job.parts, start(part), start(part + 1), work.out.data<float>());
    });
  }
}

enum class Labels { kShuffled, kSorted, kOneLarge, kMostlyEmpty };

std::vector<int32_t> draw_labels(const Case& job, Labels kind) {
  std::mt19937_64 engine(2);
  std::vector<int32_t> labels(job.shape[job.axis]);
  for (int32_t& label : labels) {
    label = static_cast<int32_t>(engine() % job.parts);
    if (kind == Labels::kOneLarge && engine() % 10 != 0) label = 0;
    if (kind == Labels::kMostlyEmpty) label -= label % 1000;
  }
  if (kind == Labels::kSorted) std::ranges::sort(labels);
  return labels;
}

template <class T>
void time_grouped(benchmark::State& state, const Case& job, Labels kind) {
  const Work<T> work(job, job.parts);
  const TensorHandle labels(Shape{job.shape[job.axis]}, draw_labels(job, kind));
  while (state.KeepRunning()) {
    ok(sheaf_quantile_grouped_into(nullptr, work.x, labels, job.parts, work.q.data(), job.q_count, job.axis,
                                   SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_SKIP_NAN, work.out));
  }
}

// A counting sort on one core, then std::nth_element on all.
void time_grouped_peer(benchmark::State& state, const Case& job) {
  const Work<float> work(job, job.parts);
  const std::vector<int32_t> labels = draw_labels(job, Labels::kShuffled);
  std::vector<float> sorted(kElements);
  while (state.KeepRunning()) {
    std::vector<int64_t> starts(job.parts + 1);
    for (const int32_t label : labels) ++starts[label];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (int64_t i = 0; i < kElements; ++i) sorted[--starts[labels[i]]] = work.x.data<float>()[i];
    tbb::parallel_for(int64_t{0}, job.parts, [&](int64_t group) {
      if (starts[group] == starts[group + 1]) return;
      const auto middle = sorted.begin() + std::midpoint(starts[group], starts[group + 1] - 1);
      std::nth_element(sorted.begin() + starts[group], middle, sorted.begin() + starts[group + 1]);
      work.out.data<float>()[group] = *middle;
    });
  }
}

// One slice in `parts` shards, all in this process. `exchanged` counts each shard's plans and summaries, as a
// share of the data.
void time_shards(benchmark::State& state, const Case& job) {
  const Work<float> work(job, 1);
  const int64_t each = job.shape[0] / job.parts;
  while (state.KeepRunning()) {
    TensorHandle plan;
    ok(sheaf_shards_begin(SHEAF_F32, 1, job.shape.data(), work.q.data(), job.q_count, &job.axis, 1,
                          SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_KEEP_DIMS, plan.out()));
    int64_t passes = 0, words = 0;
    for (int32_t done = 0; done == 0; ++passes) {
      std::vector<TensorHandle> summaries(job.parts);
      for (int64_t i = 0; i < job.parts; ++i) {
        ok(sheaf_shards_scan(nullptr, plan, TensorHandle(work.x.data<float>() + i * each, SHEAF_F32, {each}),
                             i, summaries[i].out()));
        words += plan.size() + summaries[i].size();
      }
      TensorHandle merged, next;
      ok(sheaf_shards_merge(std::vector<const sheaf_tensor*>(summaries.begin(), summaries.end()).data(),
                            job.parts, merged.out()));
      ok(sheaf_shards_advance(nullptr, plan, merged, next.out(), &done));
      plan = std::move(next);
    }
    ok(sheaf_shards_result_into(plan, work.out));
    state.counters["passes"] = static_cast<double>(passes);
    state.counters["exchanged"] = ratio(2 * words, job.shape[0]);
  }
}

void time_whole(benchmark::State& state, const Case& job) {
  const Work<float> work(job, 1);
  while (state.KeepRunning()) {
    ok(sheaf_quantile_into(nullptr, work.x, work.q.data(), job.q_count, &job.axis, 1, SHEAF_METHOD_LINEAR,
                           SHEAF_QUANTILE_KEEP_DIMS, work.out));
  }
}

// Other dtypes, data and axes, for `time_float` and its like.
template <class Time, class... Arguments>
void add_variants(const std::string& name, int64_t parts, Time time_float, Time time_double, Time time_u16,
                  const Arguments&... arguments) {
  const std::string prefix = name + '/' + std::to_string(parts) + '/';
  add(prefix + "f32", time_float, Case{parts}, arguments...);
  add(prefix + "f64", time_double, Case{parts}, arguments...);
  add(prefix + "u16", time_u16, Case{parts}, arguments...);
  add(prefix + "9q", time_float, Case{.parts = parts, .q_count = 9}, arguments...);
  add(prefix + "near_0", time_float, Case{.parts = parts, .q_scale = 0.002}, arguments...);
  for (const Pattern& pattern : patterns()) {
    if (pattern.name == "sorted" || pattern.name == "ties" || pattern.name.ends_with("nan")) {
      add(prefix + pattern.name, time_float, Case{.parts = parts, .pattern = pattern}, arguments...);
    }
  }
  add(prefix + "leading_axis", time_float, Case{parts, {8192, kElements / 8192}, 0}, arguments...);
  add(prefix + "last_axis", time_float, Case{parts, {kElements / 8192, 8192}, 1}, arguments...);
}

bool add_all() {
  for (const int64_t window : {3, 9, 31, 101, 301, 1001, 3001, 10'001, 100'001}) {
    const std::string name = "windows/" + std::to_string(window);
    add(name + "/sheaf", time_rolling<float>, Case{window});
    add(name + "/tree", time_rolling_peer, Case{window}, roll_tree);
    if (window < 5000) add(name + "/array", time_rolling_peer, Case{window}, roll_sorted_array);
  }
  for (const int64_t window : {9, 1001}) {
    add_variants("rolling", window, time_rolling<float>, time_rolling<double>, time_rolling<uint16_t>);
  }
  add("rolling/expanding", time_rolling<float>, Case{INT64_MAX});

  for (const int64_t groups : {3, 30, 300, 3000, 30'000, 300'000}) {
    const std::string name = "groups/" + std::to_string(groups);
    add(name + "/sheaf", time_grouped<float>, Case{groups}, Labels::kShuffled);
    add(name + "/nth_element", time_grouped_peer, Case{groups});
    add("sorted_labels/" + std::to_string(groups), time_grouped<float>, Case{groups}, Labels::kSorted);
  }
  add_variants("grouped", 300, time_grouped<float>, time_grouped<double>, time_grouped<uint16_t>,
               Labels::kShuffled);
  add("grouped/300/one_large", time_grouped<float>, Case{300}, Labels::kOneLarge);
  add("grouped/1000000/mostly_empty", time_grouped<float>, Case{1'000'000}, Labels::kMostlyEmpty);

  for (const int64_t q_count : {1, 3, 99}) {
    const Case job = {.parts = 100, .shape = {100'000'000}, .q_count = q_count};
    add("shards/" + std::to_string(q_count) + "q/100_shards", time_shards, job)->Iterations(3);
    add("shards/" + std::to_string(q_count) + "q/whole", time_whole, job)->Iterations(3);
  }
  return true;
}

const bool kAdded = add_all();

}  // namespace
