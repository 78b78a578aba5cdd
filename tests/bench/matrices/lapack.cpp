// Loops over OpenBLAS and over MKL. Both have LAPACK's names, so each is loaded with dlopen.
#include <dlfcn.h>
#include <oneapi/tbb/info.h>

#include <cstdlib>
#include <stdexcept>

#include "bench/matrices/peers.h"

namespace sheaf::bench {
namespace {

constexpr int kColumnMajor = 102;
// Columns in a block of geqrt, which on large and tall matrices often beats geqrf.
constexpr int kBlock = 32;

// A function whose parameters have the types of its arguments.
class Routine {
 public:
  Routine(void* library, const std::string& name) : address_(dlsym(library, name.c_str())) {
    if (address_ == nullptr) throw std::runtime_error(dlerror());
  }

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    reinterpret_cast<void (*)(Arguments...)>(address_)(arguments...);
  }

 private:
  void* address_;
};

// One thread's workspace, kept between calls.
template <class T>
struct Space {
  std::vector<T> a, b, tau, u, vh, work;
  std::vector<double> values, real_work;
  std::vector<int> integers;
};

template <class T>
class LapackLoop {
  static constexpr bool kIsComplex = std::is_same_v<T, Complex>;

 public:
  LapackLoop(void* library, const Case& job, bool by_geqrt)
      : library_(library), m_(job.m), n_(job.n), sides_(job.right_sides), by_geqrt_(by_geqrt) {}

  void operator()(const Work& work, int64_t begin, int64_t end) const {
    using enum Operation;
    const Operands<T> data(work);
    const Operation operation = work.job.operation;
    Space<T>& space = space_for(operation);
    T* a = space.a.data();
    for (int64_t i = begin; i < end; ++i) {
      T* first = data.first[i];
      std::copy_n(data.a[i], m_ * n_, a);
      if (operation == kDet) {
        getrf_(kColumnMajor, n_, n_, a, n_, space.integers.data());
        T product = 1;
        for (int j = 0; j < n_; ++j)
          product *= space.integers[j] == j + 1 ? a[j * (n_ + 1)] : -a[j * (n_ + 1)];
        *first = product;
      } else if (operation == kSolve || operation == kInverse) {
        operation == kSolve ? void(std::copy_n(data.b[i], n_ * sides_, first)) : set_identity(first, n_);
        gesv_(kColumnMajor, n_, operation == kSolve ? sides_ : n_, a, n_, space.integers.data(), first, n_);
      } else if (operation == kLstsq) {
        lstsq(space, data.b[i], first);
      } else if (operation == kQr || operation == kPivotedQr) {
        qr(space, operation == kPivotedQr, first, data.second[i]);
      } else if (operation == kSvd) {
        svd(space, first, data.values[i], data.third[i]);
      } else {
        svd(space, space.u.data(), space.values.data(), space.vh.data());
        operation == kPinv ? form_pinv(space, first) : form_polar(space, first, data.second[i]);
      }
    }
  }

 private:
  Routine lapacke(const std::string& name) const {
    return {library_, (kIsComplex ? "LAPACKE_z" : "LAPACKE_d") + name + "_work"};
  }

  Space<T>& space_for(Operation operation) const {
    thread_local Space<T> space;
    const auto grow = [](auto& vector, size_t size) { vector.resize(std::max(vector.size(), size)); };
    grow(space.a, m_ * n_);
    grow(space.b, m_ * std::min(sides_, m_));
    grow(space.tau, kBlock * n_);
    grow(space.work, work_size_);
    grow(space.values, n_);
    grow(space.integers, 8 * n_);
    if (kIsComplex) grow(space.real_work, 7 * n_ * (m_ + 1));
    if (operation == Operation::kPinv || operation == Operation::kPolar) {
      grow(space.u, m_ * n_);
      grow(space.vh, n_ * n_);
    }
    return space;
  }

  void set_identity(T* x, int columns) const {
    std::fill_n(x, m_ * columns, 0);
    for (int j = 0; j < columns; ++j) x[j * (m_ + 1)] = 1;
  }

  // Many right-hand sides are fastest as one product with the pseudo-inverse.
  void lstsq(Space<T>& space, const T* b, T* x) const {
    const bool inverts = sides_ > m_;
    T* c = space.b.data();
    inverts ? set_identity(c, m_) : void(std::copy_n(b, m_ * sides_, c));
    gels_(kColumnMajor, 'N', m_, n_, inverts ? m_ : sides_, space.a.data(), m_, c, m_, space.work.data(),
          work_size_);
    const T one = 1, zero = 0;
    if (inverts)
      return gemm_("N", "N", &n_, &sides_, &m_, &one, c, &m_, b, &m_, &zero, x, &n_, size_t{1}, size_t{1});
    for (int j = 0; j < sides_; ++j) std::copy_n(c + j * m_, n_, x + j * n_);
  }

  void qr(Space<T>& space, bool is_pivoted, T* q, T* r) const {
    T *a = space.a.data(), *tau = space.tau.data(), *work = space.work.data();
    const int block = std::min(kBlock, n_);
    if (is_pivoted) {
      std::fill_n(space.integers.data(), n_, 0);
      geqp3_(kColumnMajor, m_, n_, a, m_, space.integers.data(), tau, work, work_size_,
             space.real_work.data());
    } else {
      by_geqrt_ ? geqrt_(kColumnMajor, m_, n_, block, a, m_, tau, block, work)
                : geqrf_(kColumnMajor, m_, n_, a, m_, tau, work, work_size_);
    }
    for (int j = 0; j < n_; ++j) std::fill_n(std::copy_n(a + j * m_, j + 1, r + j * n_), n_ - j - 1, 0);
    if (!by_geqrt_) {
      std::copy_n(a, m_ * n_, q);
      return orgqr_(kColumnMajor, m_, n_, n_, q, m_, tau, work, work_size_);
    }
    // Block by block, passing over the identity's zeros.
    set_identity(q, n_);
    for (int j = (n_ - 1) / block * block; j >= 0; j -= block) {
      const int width = std::min(block, n_ - j);
      gemqrt_(kColumnMajor, 'L', 'N', m_ - j, n_ - j, width, width, a + j * (m_ + 1), m_, tau + j * block,
              block, q + j * (m_ + 1), m_, work);
    }
  }

  void svd(Space<T>& space, T* u, double* values, T* vh) const {
    const auto call = [&](auto... more_space) {
      gesdd_(kColumnMajor, 'S', m_, n_, space.a.data(), m_, values, u, m_, vh, n_, space.work.data(),
             work_size_, more_space...);
    };
    kIsComplex ? call(space.real_work.data(), space.integers.data()) : call(space.integers.data());
  }

  // For square matrices. `forms` has 'N' or 'C' for each factor.
  void multiply(const char* forms, const T* a, const T* b, T* c) const {
    const T one = 1, zero = 0;
    gemm_(forms, forms + 1, &n_, &n_, &n_, &one, a, &n_, b, &n_, &zero, c, &n_, size_t{1}, size_t{1});
  }

  // Leaves diag(values) Vᴴ in `a`.
  void weigh_vh(Space<T>& space) const {
    for (int j = 0; j < n_; ++j) {
      for (int i = 0; i < n_; ++i) space.a[j * n_ + i] = space.vh[j * n_ + i] * space.values[i];
    }
  }

  void form_pinv(Space<T>& space, T* pinv) const {
    for (int i = 0; i < n_; ++i) space.values[i] = 1 / space.values[i];
    weigh_vh(space);
    multiply("CC", space.a.data(), space.u.data(), pinv);
  }

  void form_polar(Space<T>& space, T* u, T* p) const {
    weigh_vh(space);
    multiply("NN", space.u.data(), space.vh.data(), u);
    multiply("CN", space.vh.data(), space.a.data(), p);
  }

  void* library_;
  int m_, n_, sides_;
  int work_size_ = 5 * n_ * n_ + 64 * (m_ + n_) + 8192;
  bool by_geqrt_;
  Routine getrf_ = lapacke("getrf"), gesv_ = lapacke("gesv"), gels_ = lapacke("gels");
  Routine geqrf_ = lapacke("geqrf"), geqp3_ = lapacke("geqp3"),
          orgqr_ = lapacke(kIsComplex ? "ungqr" : "orgqr");
  Routine geqrt_ = lapacke("geqrt"), gemqrt_ = lapacke("gemqrt"), gesdd_ = lapacke("gesdd");
  Routine gemm_ = {library_, kIsComplex ? "zgemm_" : "dgemm_"};
};

struct Library {
  const char *name, *file, *set_threads;
};

constexpr Library kLibraries[] = {
    {"openblas", "libopenblas.so.0", "openblas_set_num_threads"},
#ifdef __x86_64__
    {"mkl", "libmkl_rt.so", "MKL_Set_Num_Threads"},
#endif
};

void* load(const Library& library) {
  const char* folder = std::getenv("SHEAF_BENCH_LAPACKS");
  if (folder == nullptr) throw std::runtime_error("SHEAF_BENCH_LAPACKS is not set; ./dev bench sets it");
  // Idle threads spin for about a millisecond, where by default they would go on through the next one's turn.
  setenv("OPENBLAS_THREAD_TIMEOUT", "22", 1);
  setenv("KMP_BLOCKTIME", "1", 1);
  void* handle = dlopen((std::string(folder) + '/' + library.file).c_str(), RTLD_NOW);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return handle;
}

}  // namespace

std::vector<Peer> lapack_peers(const Case& job) {
  std::vector<Peer> peers;
  for (const Library& library : kLibraries) {
    void* handle = load(library);
    Routine(handle, library.set_threads)(job.count == 1 ? tbb::info::default_concurrency() : 1);
    const auto loop = [&](bool by_geqrt) {
      return job.dtype == SHEAF_F64 ? Loop(LapackLoop<double>(handle, job, by_geqrt))
                                    : Loop(LapackLoop<Complex>(handle, job, by_geqrt));
    };
    peers.push_back({library.name, loop(false)});
    if (job.operation == Operation::kQr && job.m >= kBlock)
      peers.push_back({std::string(library.name) + "_geqrt", loop(true)});
  }
  return peers;
}

}  // namespace sheaf::bench
