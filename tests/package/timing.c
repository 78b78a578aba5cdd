/* Prints the best time, in nanoseconds, of the SVD of stacks of 3x3 matrices, on handles made beforehand. */
#define _POSIX_C_SOURCE 200809L

#include <math.h>
#include <sheaf/sheaf.h>
#include <stdio.h>
#include <time.h>

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

int main(void) {
  const int64_t counts[] = {1, 1000, 100000};
  for (int row = 0; row < 3; ++row) {
    const int64_t shape[] = {counts[row], 3, 3};
    const int64_t calls = 1 + 2000 / counts[row];
    sheaf_tensor* t[4]; /* a, u, s and vt */
    for (int i = 0; i < 4; ++i) {
      if (sheaf_tensor_create(SHEAF_F64, i == 2 ? 2 : 3, shape, &t[i])) return 1;
    }
    double* entries = sheaf_tensor_data(t[0]);
    for (int64_t i = 0; i < sheaf_tensor_size(t[0]); ++i) entries[i] = (double)(i * i % 1009);

    double best = INFINITY;
    for (const double begun = nanoseconds(); nanoseconds() - begun < 5e8;) {
      const double start = nanoseconds();
      for (int64_t i = 0; i < calls; ++i) {
        if (sheaf_svd_into(NULL, t[0], 0, t[1], t[2], t[3])) return 1;
      }
      best = fmin(best, (nanoseconds() - start) / (double)calls);
    }
    printf("%12.0f", best);
    for (int i = 0; i < 4; ++i) sheaf_tensor_free(t[i]);
  }
  printf("\n");
  return 0;
}
