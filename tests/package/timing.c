/* Times each operation, on handles made beforehand. Each binding has a program with the same cases: one and
 * 100,000 F64 matrices of 3x3, and medians of as many slices, windows or groups of 9. A line of output holds
 * the operation, that count, and the best time in nanoseconds. */
#define _POSIX_C_SOURCE 200809L

#include <math.h>
#include <sheaf/sheaf.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void check(sheaf_status status) {
  if (status == SHEAF_OK) return;
  fprintf(stderr, "%s\n", sheaf_last_error());
  exit(1);
}

/* The memory is malloc's, as a binding's is its language's: sheaf_tensor_create would ask for huge pages. */
static void* numbers(int64_t count) {
  void* memory = calloc(count, sizeof(double));
  if (memory == NULL) exit(1);
  return memory;
}

/* The handles last until the program ends. */
static sheaf_tensor* view(void* data, sheaf_dtype dtype, int32_t rank, int64_t i, int64_t j, int64_t k) {
  const int64_t shape[] = {i, j, k};
  sheaf_tensor* tensor = NULL;
  check(sheaf_tensor_wrap(data, dtype, rank, shape, NULL, &tensor));
  return tensor;
}

#define TIME(name, operation)                                                  \
  do {                                                                         \
    double best = INFINITY;                                                    \
    for (const double begun = nanoseconds(); nanoseconds() - begun < limit;) { \
      const double start = nanoseconds();                                      \
      for (int64_t i = 0; i < calls; ++i) check(operation);                    \
      best = fmin(best, (nanoseconds() - start) / (double)calls);              \
    }                                                                          \
    printf("%s %ld %.0f\n", name, (long)count, best);                          \
  } while (0)

static void time_operations(int64_t count, double limit) {
  const int64_t size = 9 * count;
  const int64_t calls = 1 + 200 / count;
  double* data = numbers(size);
  int64_t* groups = numbers(size);
  for (int64_t i = 0; i < size; ++i) {
    data[i] = (double)(i * i * i % 1009 + 1);
    groups[i] = i / 9;
  }
  sheaf_tensor* a = view(data, SHEAF_F64, 3, count, 3, 3);
  sheaf_tensor* b = view(data, SHEAF_F64, 3, count, 3, 1);
  sheaf_tensor* rows = view(data, SHEAF_F64, 2, count, 9, 0);
  sheaf_tensor* series = view(data, SHEAF_F64, 1, size, 0, 0);
  sheaf_tensor* labels = view(groups, SHEAF_I64, 1, size, 0, 0);

  sheaf_tensor* left = view(numbers(size), SHEAF_F64, 3, count, 3, 3);
  sheaf_tensor* right = view(numbers(size), SHEAF_F64, 3, count, 3, 3);
  sheaf_tensor* x = view(numbers(size), SHEAF_F64, 3, count, 3, 1);
  sheaf_tensor* s = view(numbers(size), SHEAF_F64, 2, count, 3, 0);
  sheaf_tensor* perm = view(numbers(size), SHEAF_I64, 2, count, 3, 0);
  sheaf_tensor* det = view(numbers(size), SHEAF_F64, 1, count, 0, 0);
  sheaf_tensor* logs = view(numbers(size), SHEAF_F64, 1, count, 0, 0);
  sheaf_tensor* medians = view(numbers(size), SHEAF_F64, 2, 1, count, 0);
  sheaf_tensor* smooth = view(numbers(size), SHEAF_F64, 2, 1, size, 0);
  const double half = 0.5;
  const int32_t last = -1;
  const sheaf_method linear = SHEAF_METHOD_LINEAR;

  TIME("qr", sheaf_qr_into(NULL, a, 0, left, right));
  TIME("qr_pivoted", sheaf_qr_pivoted_into(NULL, a, 0, left, right, perm));
  TIME("det", sheaf_det_into(NULL, a, 0, det));
  TIME("slogdet", sheaf_slogdet_into(NULL, a, 0, det, logs));
  TIME("svd", sheaf_svd_into(NULL, a, SHEAF_SVD_V, left, s, right));
  TIME("solve", sheaf_solve_into(NULL, a, b, 0, x));
  TIME("inverse", sheaf_inverse_into(NULL, a, 0, left, NULL));
  TIME("lstsq", sheaf_lstsq_into(NULL, a, b, NULL, -1, 0, x, NULL, NULL));
  TIME("pinv", sheaf_pinv_into(NULL, a, -1, 0, left, NULL));
  TIME("polar", sheaf_polar_into(NULL, a, 0, left, right));
  TIME("quantile", sheaf_quantile_into(NULL, rows, &half, 1, &last, 1, linear, 0, medians));
  TIME("weighted", sheaf_quantile_weighted_into(NULL, rows, rows, &half, 1, &last, 1, 0, medians));
  TIME("rolling", sheaf_quantile_rolling_into(NULL, series, &half, 1, last, 4, 4, 1, linear, 0, smooth));
  TIME("grouped",
       sheaf_quantile_grouped_into(NULL, series, labels, count, &half, 1, last, linear, 0, medians));
}

int main(void) {
  time_operations(1, 2e7);
  time_operations(100000, 2e8);
  return 0;
}
