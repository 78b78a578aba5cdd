// Holds rolling and grouped quantiles, and those over shards, to sheaf_quantile on the same elements.
#pragma once

#include <sheaf/shards.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/dtype.h"
#include "draw.h"

namespace sheaf::fuzz {

// Series along one axis of a matrix, and a question about them.
class Series {
 public:
  Series(Draw& draw, const sheaf_context* context)
      : draw_(draw),
        context_(context),
        dtype_(static_cast<sheaf_dtype>(draw.between(SHEAF_F32, SHEAF_U64))),
        axis_(static_cast<int32_t>(draw.between(0, 1))),
        count_(draw.between(draw.one_in(16) ? 0 : 1, draw.one_in(2) ? 3 : 20)),
        length_(draw.between(0, count_ <= 3 && draw.one_in(4) ? 6000 : 200)),
        q_(draw.between(1, draw.one_in(8) ? 20 : 3)),
        method_(static_cast<sheaf_method>(draw.between(SHEAF_METHOD_INVERTED_CDF, SHEAF_METHOD_MIDPOINT))),
        flags_(draw.flags(SHEAF_QUANTILE_SKIP_NAN)),
        x_(draw, dtype_, matrix(length_), Array::Role::kInput),
        values_(x_.values()) {
    for (double& value : q_) value = static_cast<double>(draw.between(0, 1000)) / 1000;
  }

  void check_rolling() const {
    const auto reach = [&] {
      return draw_.one_in(20) ? INT64_MAX : draw_.between(-1, draw_.one_in(3) ? 900 : 20);
    };
    const int64_t before = reach();
    const int64_t after = reach();
    const int64_t min_count = draw_.between(0, 12);
    const Array out = output(length_);
    const sheaf_status status =
        sheaf_quantile_rolling_into(context_, x_.handle(), q_.data(), std::ssize(q_), axis_, before, after,
                                    min_count, method_, flags_, out.handle());
    if (before < 0 || after < 0 || min_count < 1) return require(status == SHEAF_ERROR_ARGUMENT, "a refusal");
    test::ok(status);
    compare(out, length_, min_count,
            [&](int64_t place, int64_t i) { return place - i <= before && i - place <= after; });
  }

  void check_grouped() const {
    const Array labels(draw_, static_cast<sheaf_dtype>(draw_.between(SHEAF_I8, SHEAF_U64)), {length_},
                       Array::Role::kInput);
    const int64_t groups = draw_.between(0, draw_.one_in(2) ? 8 : 300);
    draw_labels(labels, groups);
    const std::vector<Real> group_of = labels.values();
    const Array out = output(groups);
    const sheaf_status status =
        sheaf_quantile_grouped_into(context_, x_.handle(), labels.handle(), groups, q_.data(), std::ssize(q_),
                                    axis_, method_, flags_, out.handle());
    if (std::ranges::any_of(group_of, [&](Real label) { return label >= static_cast<Real>(groups); })) {
      return require(status == SHEAF_ERROR_ARGUMENT, "a refusal");
    }
    test::ok(status);
    compare(out, groups, 1,
            [&](int64_t group, int64_t i) { return group_of[i] == static_cast<Real>(group); });
  }

  void check_shards() const {
    test::TensorHandle plan;
    test::ok(sheaf_shards_begin(dtype_, 2, matrix(length_).data(), q_.data(), std::ssize(q_), &axis_, 1,
                                method_, flags_ | SHEAF_QUANTILE_KEEP_DIMS, plan.out()));
    for (int32_t done = 0, pass = 1; done == 0; ++pass) {
      require(pass <= 12, "few passes");
      const int64_t shards = draw_.between(1, 4);
      std::vector<test::TensorHandle> summaries(shards + 1);  // the last of an empty shard
      for (int64_t shard = 0; shard <= shards; ++shard) {
        const auto part = take([&](int64_t i) { return i % shards == shard; });
        test::ok(sheaf_shards_scan(context_, plan, part, draw_.byte(), summaries[shard].out()));
      }
      const std::vector<const sheaf_tensor*> all(summaries.begin(), summaries.end());
      test::TensorHandle merged, next;
      test::ok(sheaf_shards_merge(all.data(), std::ssize(all), merged.out()));
      test::ok(sheaf_shards_advance(context_, plan, merged, next.out(), &done));
      plan = std::move(next);
    }
    const Array out = output(1);
    test::ok(sheaf_shards_result_into(plan, out.handle()));
    compare(out, 1, 1, [](int64_t, int64_t) { return true; });
  }

 private:
  Shape matrix(int64_t along) const { return axis_ == 0 ? Shape{along, count_} : Shape{count_, along}; }
  int64_t index(int64_t series, int64_t i, int64_t along) const {
    return axis_ == 0 ? i * count_ + series : series * along + i;
  }

  Array output(int64_t along) const {
    const Shape shape = matrix(along);
    return {draw_,
            is_float(dtype_) ? dtype_ : SHEAF_F64,
            {std::ssize(q_), shape[0], shape[1]},
            Array::Role::kOutput};
  }

  // Mostly in range, and sometimes ascending.
  void draw_labels(const Array& labels, int64_t groups) const {
    if (draw_.one_in(10)) return;
    const sheaf_dtype dtype = sheaf_tensor_dtype(labels.handle());
    const int64_t least = dtype >= SHEAF_U8 ? 0 : -1;
    Shape values(length_);
    for (int64_t& value : values)
      value = draw_.between(least, std::clamp<int64_t>(groups - 1, least, INT8_MAX));
    if (draw_.one_in(2)) std::ranges::sort(values);
    auto* data = static_cast<std::byte*>(sheaf_tensor_data(labels.handle()));
    const int64_t bytes = element_bytes(dtype);
    for (int64_t i = 0; i < length_; ++i)
      std::memcpy(data + i * sheaf_tensor_strides(labels.handle())[0] * bytes, &values[i], bytes);
  }

  // The chosen elements of each series, as a dense matrix.
  template <class Chosen>
  test::TensorHandle take(const Chosen& is_chosen) const {
    Shape chosen;
    for (int64_t i = 0; i < length_; ++i) {
      if (is_chosen(i)) chosen.push_back(i);
    }
    test::TensorHandle taken(dtype_, matrix(std::ssize(chosen)));
    const auto* data = static_cast<const std::byte*>(sheaf_tensor_data(x_.handle()));
    const int64_t* strides = sheaf_tensor_strides(x_.handle());
    const int64_t bytes = element_bytes(dtype_);
    for (int64_t series = 0; series < count_; ++series) {
      for (int64_t i = 0; i < std::ssize(chosen); ++i) {
        std::memcpy(taken.data<std::byte>() + index(series, i, std::ssize(chosen)) * bytes,
                    data + (series * strides[1 - axis_] + chosen[i] * strides[axis_]) * bytes, bytes);
      }
    }
    return taken;
  }

  // At a few of the places along the output's axis. `belongs(place, i)` tells their elements.
  template <class Belongs>
  void compare(const Array& out, int64_t places, int64_t min_count, const Belongs& belongs) const {
    require(out.gaps_intact(), "untouched gaps");
    const std::vector<Real> results = out.values();
    for (int64_t round = 0; round < std::min<int64_t>(places, 6); ++round) {
      const int64_t place = draw_.between(0, places - 1);
      const Array plain = output(1);
      test::ok(sheaf_quantile_into(context_, take([&](int64_t i) { return belongs(place, i); }), q_.data(),
                                   std::ssize(q_), &axis_, 1, method_, flags_ | SHEAF_QUANTILE_KEEP_DIMS,
                                   plain.handle()));
      const std::vector<Real> expected = plain.values();
      for (int64_t series = 0; series < count_; ++series) {
        int64_t numbers = 0;
        for (int64_t i = 0; i < length_; ++i)
          numbers += belongs(place, i) && !std::isnan(values_[index(series, i, length_)]);
        for (int64_t k = 0; k < std::ssize(q_); ++k) {
          const Real want = numbers < min_count ? NAN : expected[k * count_ + series];
          const Real got = results[k * count_ * places + index(series, place, places)];
          require(got == want || (std::isnan(got) && std::isnan(want)), "the quantile of the same elements");
        }
      }
    }
  }

  Draw& draw_;
  const sheaf_context* context_;
  sheaf_dtype dtype_;
  int32_t axis_;
  int64_t count_, length_;
  std::vector<double> q_;
  sheaf_method method_;
  uint32_t flags_;
  Array x_;
  std::vector<Real> values_;
};

}  // namespace sheaf::fuzz
