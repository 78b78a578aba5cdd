// Quantiles beside std::nth_element and Highway's sort, each on all cores. docs/quantile.md reads them.
#include <benchmark/benchmark.h>
#include <hwy/contrib/sort/vqsort.h>
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "quantile_cases.h"
#include "support/handles.h"
#include "support/patterns.h"

namespace {

using namespace sheaf::test;

// Slices: the rows of a matrix, or its columns.
struct Case {
  int64_t length;
  int64_t q_count = 1;
  int32_t axis = 1;
  Pattern pattern = patterns()[0];
  sheaf_method method = SHEAF_METHOD_LINEAR;
  int threads = 0;

  int64_t count() const { return std::max<int64_t>(kElements / length, 1); }
  std::string name() const {
    return std::to_string(length) + "/axis" + std::to_string(axis) + '/' + std::to_string(q_count) + 'q';
  }
};

template <class T>
struct Work {
  static constexpr sheaf_dtype kDtype = sizeof(T) == 4 ? SHEAF_F32 : SHEAF_F64;

  explicit Work(const Case& job)
      : job(job),
        context(job.threads),
        x(kDtype, job.axis == 1 ? Shape{job.count(), job.length} : Shape{job.length, job.count()}),
        out(kDtype, {job.q_count, job.count()}) {
    std::mt19937_64 engine(1);
    std::uniform_real_distribution<double> random;
    for (int64_t slice = 0; slice < job.count(); ++slice) {
      for (int64_t i = 0; i < job.length; ++i)
        at(slice, i) = static_cast<T>(job.pattern.at(i, job.length, random(engine)));
    }
    for (int64_t i = 1; i <= job.q_count; ++i) q.push_back(ratio(i, job.q_count + 1));
    std::fill_n(out.data<T>(), out.size(), 1);  // so that its pages exist
  }

  T& at(int64_t slice, int64_t i) const {
    return x.data<T>()[job.axis == 1 ? slice * job.length + i : i * job.count() + slice];
  }
  T& result(int64_t index, int64_t slice) const { return out.data<T>()[index * job.count() + slice]; }

  void run() const {
    ok(sheaf_quantile_into(context, x, q.data(), job.q_count, &job.axis, 1, job.method,
                           SHEAF_QUANTILE_SKIP_NAN, out));
  }

  Case job;
  ContextHandle context;
  TensorHandle x, out;
  std::vector<double> q;
};

template <class T, class Run>
void time(benchmark::State& state, const Work<T>& work, const Run& run) {
  while (state.KeepRunning()) run();
  state.SetItemsProcessed(state.iterations() * work.x.size());
}

template <class T>
void time_sheaf(benchmark::State& state, const Case& job) {
  const Work<T> work(job);
  time(state, work, [&] { work.run(); });
}

// The peers copy each slice and look up one element for each q, without interpolating.
template <class T>
void time_peer(benchmark::State& state, const Case& job, bool sorts) {
  const Work<T> work(job);
  const auto slices = [&](const tbb::blocked_range<int64_t>& range) {
    thread_local const hwy::Sorter sorter;
    thread_local std::vector<T> copy;
    copy.resize(job.length);
    for (int64_t slice = range.begin(); slice < range.end(); ++slice) {
      for (int64_t i = 0; i < job.length; ++i) copy[i] = work.at(slice, i);
      if (sorts) sorter(copy.data(), copy.size(), hwy::SortAscending());
      auto from = copy.begin();
      for (int64_t i = 0; i < job.q_count; ++i) {
        const auto nth = copy.begin() + static_cast<int64_t>(work.q[i] * static_cast<double>(job.length - 1));
        if (!sorts) std::nth_element(std::exchange(from, nth), nth, copy.end());
        work.result(i, slice) = *nth;
      }
    }
  };
  time(state, work, [&] { tbb::parallel_for(tbb::blocked_range<int64_t>(0, job.count()), slices); });
}

double best_seconds(const std::function<void()>& run) {
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    run();
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

int64_t peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

// `bandwidth` is the speed as a share of that of summing the same memory on all cores. `scratch` is the
// growth of the process's peak memory as a share of the input, so it shows only in the first of these that
// runs.
void time_huge(benchmark::State& state, const Case& job) {
  const Work<float> work(job);
  const int64_t peak_before = peak_memory_bytes();
  time(state, work, [&] { work.run(); });
  state.counters["scratch"] = ratio(peak_memory_bytes() - peak_before, job.length * int64_t{sizeof(float)});
  const double summing = best_seconds([&] {
    tbb::parallel_for(
        tbb::blocked_range<const uint32_t*>(work.x.data<uint32_t>(), work.x.data<uint32_t>() + job.length,
                                            1 << 18),
        [](const auto& range) { benchmark::DoNotOptimize(std::reduce(range.begin(), range.end())); });
  });
  state.counters["bandwidth"] = summing / best_seconds([&] { work.run(); });
}

void sort_pairs(const Work<float>& work, const float* weights, int64_t slice) {
  thread_local std::vector<std::pair<float, float>> pairs;
  pairs.resize(work.job.length);
  double total = 0;
  for (int64_t i = 0; i < work.job.length; ++i) {
    pairs[i] = {work.at(slice, i), weights[slice * work.job.length + i]};
    total += pairs[i].second;
  }
  std::sort(pairs.begin(), pairs.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  double sum = 0;
  int64_t next = 0;
  for (const auto& [value, weight] : pairs) {
    for (sum += weight; next < work.job.q_count && sum >= work.q[next] * total; ++next)
      work.result(next, slice) = value;
  }
}

void time_weighted(benchmark::State& state, const Case& job, bool sorts) {
  const Work<float> work(job);
  const TensorHandle weights(SHEAF_F32, work.x.shape());
  std::reverse_copy(work.x.data<float>(), work.x.data<float>() + work.x.size(), weights.data<float>());
  time(state, work, [&] {
    if (sorts) {
      tbb::parallel_for(int64_t{0}, job.count(),
                        [&](int64_t slice) { sort_pairs(work, weights.data<float>(), slice); });
    } else {
      ok(sheaf_quantile_weighted_into(nullptr, work.x, weights, work.q.data(), job.q_count, &job.axis, 1, 0,
                                      work.out));
    }
  });
}

// The median of a stack of 31 U16 images.
void time_stack(benchmark::State& state, sheaf_dtype out_dtype) {
  const TensorHandle x(SHEAF_U16, {31, 256, 256});
  const TensorHandle out(out_dtype, {1, 256, 256});
  std::generate_n(x.data<uint16_t>(), x.size(), std::mt19937(1));
  const double q = 0.5;
  const int32_t axis = 0;
  while (state.KeepRunning())
    ok(sheaf_quantile_into(nullptr, x, &q, 1, &axis, 1, SHEAF_METHOD_LOWER, 0, out));
}

// Medians over some of 21 axes of extent 2: the last eleven, which is dense, or every other one.
template <class T>
void time_axes(benchmark::State& state, int32_t first, int32_t step) {
  const Work<T> work(Case{kElements});
  const TensorHandle x(work.x.template data<T>(), Work<T>::kDtype, Shape(21, 2));
  std::vector<int32_t> axes;
  for (int32_t axis = first; axis < 21; axis += step) axes.push_back(axis);
  const TensorHandle out(Work<T>::kDtype, Shape(21 - axes.size(), 2));
  time(state, work, [&] {
    ok(sheaf_quantile_into(nullptr, x, work.q.data(), 1, axes.data(), static_cast<int32_t>(axes.size()),
                           SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_DROP_Q_AXIS, out));
  });
}

template <class T>
void add_axes(const std::string& name) {
  add(name + "/last_11", time_axes<T>, 10, 1);
  add(name + "/even_11", time_axes<T>, 0, 2);
  add(name + "/last_10", time_axes<T>, 11, 1);
  add(name + "/odd_10", time_axes<T>, 1, 2);
}

template <class T = float>
void add_with_peers(const std::string& name, const Case& job) {
  add(name + "/sheaf", time_sheaf<T>, job);
  add(name + "/nth_element", time_peer<T>, job, false);
  add(name + "/vqsort", time_peer<T>, job, true);
}

bool add_all() {
  for (const int64_t q_count : {8, 3, 1}) {
    for (const int threads : {0, 1}) {
      const Case job = {.length = 100'000'000, .q_count = q_count, .threads = threads};
      add("huge/" + job.name() + (threads == 1 ? "/one_thread" : "/all_threads"), time_huge, job)
          ->Iterations(5);
    }
  }
  for (const int64_t length : {4, 9, 31, 100, 300, 1000, 3000, 10'000, 100'000, 1'000'000, 10'000'000}) {
    add_with_peers("lengths/" + std::to_string(length), Case{length});
  }
  for (const int64_t length : {9, 100, 1000, 10'000, 100'000}) {
    for (const Case& job : {Case{length, 5}, Case{length, 5, 0}, Case{length, 99}})
      add_with_peers("several/" + job.name(), job);
    for (const Case& job : {Case{length, 5}, Case{length, 5, 0}})
      add_with_peers<double>("doubles/" + job.name(), job);
  }
  for (const int64_t length : {100, 4000, 1 << 21}) {
    for (const Pattern& pattern : patterns()) {
      const Case job = {.length = length, .q_count = 3, .pattern = pattern};
      add("patterns/" + job.name() + '/' + pattern.name, time_sheaf<float>, job);
    }
    for (sheaf_method method = SHEAF_METHOD_INVERTED_CDF; method <= SHEAF_METHOD_MIDPOINT; ++method) {
      const Case job = {.length = length, .q_count = 3, .method = method};
      add("methods/" + job.name() + '/' + std::to_string(method), time_sheaf<float>, job);
    }
  }
  for (const int64_t length : {9, 100, 1000, 100'000, 1 << 21}) {
    for (const Case& job : {Case{length}, Case{length, 5}, Case{length, 99}}) {
      add("weighted/" + job.name() + "/sheaf", time_weighted, job, false);
      add("weighted/" + job.name() + "/sort", time_weighted, job, true);
    }
  }
  add_axes<float>("axes/f32");
  add_axes<double>("axes/f64");
  add("stack/to_f64", time_stack, SHEAF_F64);
  add("stack/to_f32", time_stack, SHEAF_F32);
  add("stack/to_u16", time_stack, SHEAF_U16);
  return true;
}

const bool kAdded = add_all();

}  // namespace
