// Slices of every dtype, pattern and layout, and their quantiles as doubles.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/dtype.h"
#include "simd/half.h"
#include "support/handles.h"
#include "support/patterns.h"

namespace sheaf::test {

using Doubles = std::vector<double>;

template <class T>
double as_double(T element) {
  if constexpr (std::is_enum_v<T>) {
    return widen(element);
  } else {
    return static_cast<double>(element);
  }
}

// Slices as exact doubles, and the same in a dtype.
class Data {
 public:
  // Takes the patterns in turn, spread over the dtype's range; a float's includes both infinities.
  Data(sheaf_dtype dtype, int64_t count, int64_t length, std::mt19937_64& engine,
       const std::vector<Pattern>& all = patterns())
      : dtype_(dtype), length_(length) {
    const size_t first = engine();
    for (int64_t slice = 0; slice < count; ++slice) {
      for (const double unit : all[(first + slice) % all.size()].values(length, engine)) append(unit);
    }
  }

  int64_t count() const { return std::ssize(values_) / length_; }
  int64_t length() const { return length_; }
  Doubles slice(int64_t index) const {
    return {&values_[index * length_], &values_[index * length_] + length_};
  }

  double at(int64_t slice, int64_t element) const { return values_[slice * length_ + element]; }

  // These elements of each slice, as a dense matrix.
  TensorHandle take(const Shape& elements) const {
    const int64_t size = element_bytes(dtype_);
    TensorHandle taken(dtype_, {count(), std::ssize(elements)});
    auto* to = taken.data<std::byte>();
    for (int64_t slice = 0; slice < count(); ++slice) {
      for (const int64_t element : elements)
        to = std::copy_n(&bytes_[(slice * length_ + element) * size], size, to);
    }
    return taken;
  }

  // As [count, length] with these strides, in `storage`.
  TensorHandle view(const Shape& strides, std::vector<std::byte>& storage) const {
    const int64_t size = element_bytes(dtype_);
    const int64_t reach[] = {(count() - 1) * strides[0], (length_ - 1) * strides[1]};
    storage.assign((std::abs(reach[0]) + std::abs(reach[1]) + 1) * size, std::byte{0xff});
    std::byte* origin =
        storage.data() - (std::min<int64_t>(reach[0], 0) + std::min<int64_t>(reach[1], 0)) * size;
    for (int64_t i = 0; i < std::ssize(values_); ++i) {
      std::memcpy(origin + (i / length_ * strides[0] + i % length_ * strides[1]) * size, &bytes_[i * size],
                  size);
    }
    return {origin, dtype_, {count(), length_}, strides};
  }

 private:
  void append(double unit) {
    visit_dtype(dtype_, [&]<class T>(std::type_identity<T>) {
      T element;
      if constexpr (std::is_integral_v<T>) {
        constexpr auto kLowest = static_cast<double>(std::numeric_limits<T>::min());
        const double span = std::ldexp(1, 8 * sizeof(T));
        element = std::isnan(unit) ? std::numeric_limits<T>::max()
                                   : static_cast<T>(std::floor(kLowest + unit * span));
      } else {
        const double value = unit < 0.02 ? -INFINITY : unit > 0.98 ? INFINITY : 200 * unit - 100;
        if constexpr (std::is_enum_v<T>) {
          element = narrow<T>(value);
        } else {
          element = static_cast<T>(value);
        }
      }
      values_.push_back(as_double(element));
      const auto* bytes = reinterpret_cast<const std::byte*>(&element);
      bytes_.insert(bytes_.end(), bytes, bytes + sizeof(T));
    });
  }

  sheaf_dtype dtype_;
  int64_t length_;
  Doubles values_;
  std::vector<std::byte> bytes_;
};

inline Doubles as_doubles(const TensorHandle& tensor) {
  return visit_dtype(sheaf_tensor_dtype(tensor), [&]<class T>(std::type_identity<T>) {
    Doubles values(tensor.size());
    std::transform(tensor.data<T>(), tensor.data<T>() + tensor.size(), values.begin(), as_double<T>);
    return values;
  });
}

// The index of the first difference, or -1. NaN equals NaN.
inline int64_t first_difference(const Doubles& a, const Doubles& b) {
  const auto [at_a, at_b] = std::ranges::mismatch(
      a, b, [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
  return at_a == a.end() && at_b == b.end() ? -1 : at_a - a.begin();
}

inline Doubles quantiles(const TensorHandle& x, const Doubles& q, const std::vector<int32_t>& axes,
                         sheaf_method method, bool skip_nan, int threads = 0) {
  TensorHandle out;
  ok(sheaf_quantile(ContextHandle(threads), x, q.data(), std::ssize(q), axes.data(),
                    static_cast<int32_t>(axes.size()), method, skip_nan ? SHEAF_QUANTILE_SKIP_NAN : 0,
                    out.out()));
  return as_doubles(out);
}

inline Doubles draw_q(int64_t count, std::mt19937_64& engine) {
  Doubles q = patterns()[0].values(count, engine);
  for (double& value : q) value = engine() % 4 == 0 ? std::round(2 * value) / 2 : value;
  return q;
}

// In rows, in columns, and backwards with gaps.
inline std::vector<Shape> layouts_of(const Data& data) {
  return {{data.length(), 1}, {1, data.count()}, {-2 * data.length() - 1, -2}};
}

}  // namespace sheaf::test
