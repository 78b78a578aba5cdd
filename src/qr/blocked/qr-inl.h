// Householder QR of one matrix of any shape, by the method that suits it.
#if defined(SHEAF_QR_BLOCKED_QR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_BLOCKED_QR_INL_H
#undef SHEAF_QR_BLOCKED_QR_INL_H
#else
#define SHEAF_QR_BLOCKED_QR_INL_H
#endif

#include "dense/plan-inl.h"
#include "qr/blocked/pivoted-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// Factors A diag(down), and knows nothing else of scales. It has the verbs of Panels. It reads A again in
// `form_r` if A is wide, and in the verbs of Q if A is very tall.
template <IsPlain T>
class Reflectors {
 public:
  Reflectors(Engine& engine, const Shape& shape);

  void factor(const Input<T>& a, FactorsOf<T> down, const Pivoting<T>& pivoting);
  void form_r(const Matrix<T>& to, FactorsOf<T> factors) const;
  void multiply_q(const Input<T>& corner, const Matrix<T>& result, FactorsOf<T> factors) const;
  void apply_adjoint(const Matrix<T>& b, int threads) const;

 private:
  template <class Verb>
  void visit(T* storage, int64_t rows, int threads, const Verb& verb) const;
  template <class Verb>
  void for_each_leaf(int threads, bool factors, const Verb& verb) const;
  template <class Entry>
  Matrix<Entry> leaf_of(const Matrix<Entry>& a, int64_t leaf) const;
  int64_t leaf_entries() const;
  void factor_and_adopt(const Pivoting<T>& pivoting) const;

  Shape shape_;
  int64_t order_;
  int threads_;
  bool uses_lapack_;
  int64_t leaves_;
  bool is_thin_;
  T* storage_ = nullptr;        // of the reflectors, or of all the leaves if they are kept
  Matrix<T> triangles_{};       // the leaves' triangles, or an R that was made apart from `storage_`
  Reflectors* root_ = nullptr;  // factors the leaves' triangles
  Matrix<const T> a_{};
  FactorsOf<T> down_ = unit_factors<T>();
};

// qr/factorization-inl.h describes the verbs.
template <IsPlain T>
class BlockedQr {
 public:
  BlockedQr(Engine& engine, const Shape& shape)
      : threads_(engine.threads),
        scales_(engine.scratch, shape.columns),
        places_(engine.scratch, shape.pivoted ? shape.columns : 0),
        reflectors_(engine, shape) {}

  // `a` must last as long as the factors are used. The scales are known from here on.
  void load(const Input<T>& a) {
    a_ = a;
    scales_.measure(a, threads_);
    scales_.choose(a.columns, column_height<T>(a.rows));
  }

  void factor() {
    reflectors_.factor(
        a_, scales_.down.data(),
        {scales_.up.data(), weight_per_up(scales_, column_height<T>(a_.rows)), places_.data()});
  }

  const ColumnScales<T>& scales() const { return scales_; }
  int64_t* places() const { return places_.data(); }
  void form_r(const Matrix<T>& to, FactorsOf<T> factors) const { reflectors_.form_r(to, factors); }
  void form_q(const Matrix<T>& q, FactorsOf<T> factors = unit_factors<T>()) const {
    reflectors_.multiply_q({}, q, factors);
  }
  void multiply_q(const Input<T>& corner, const Matrix<T>& result) const {
    reflectors_.multiply_q(corner, result, unit_factors<T>());
  }
  void apply_adjoint(const Matrix<T>& b, int threads) const { reflectors_.apply_adjoint(b, threads); }

 private:
  int threads_;
  ColumnScales<T> scales_;
  Vector<int64_t> places_;
  Reflectors<T> reflectors_;
  Matrix<const T> a_{};
};

template <class T>
Work qr_work(const Shape& shape);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
