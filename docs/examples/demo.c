/* Two steps from a simulation of a soft solid.
 *
 * Each of a million particles has a 3x3 deformation gradient F. det F is its change of volume, the singular
 * values are its principal stretches, and R in F = QR holds its shear. Each of many elements has a 24x24
 * stiffness matrix, whose singular values give its condition number. Quantiles summarise them all. */
#define _POSIX_C_SOURCE 200809L

#include <sheaf/sheaf.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { PARTICLES = 1000000, ELEMENTS = 40000, FREEDOMS = 24, BAR_WIDTH = 40 };

static void check(sheaf_status status) {
  if (status == SHEAF_OK) return;
  fprintf(stderr, "%s: %s\n", sheaf_status_name(status), sheaf_last_error());
  exit(EXIT_FAILURE);
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int32_t draw_bar(void* user, int64_t done, int64_t total) {
  (void)user;
  putchar('[');
  for (int cell = 0; cell < BAR_WIDTH; ++cell) putchar(cell * total < done * BAR_WIDTH ? '#' : '.');
  printf("] %lld of %lld\r", (long long)done, (long long)total);
  fflush(stdout);
  return 0; /* anything else cancels the call */
}

static void print_speed(const char* job, int count, double start) {
  const double elapsed = seconds() - start;
  if (isatty(STDOUT_FILENO)) printf("\033[K"); /* erases the bar */
  printf("%-36s %7.1f ms %9.2f million a second\n", job, 1e3 * elapsed, 1e-6 * count / elapsed);
}

/* A stack of identity matrices plus uniform noise. */
static sheaf_tensor* near_identity(int64_t count, int64_t order, float noise) {
  const int64_t shape[] = {count, order, order};
  sheaf_tensor* stack;
  check(sheaf_tensor_create(SHEAF_F32, 3, shape, &stack));
  float* entry = sheaf_tensor_data(stack);
  uint32_t random = 1;
  for (int64_t row = 0; row < count * order; ++row) {
    for (int64_t column = 0; column < order; ++column) {
      random = random * 1664525 + 1013904223;
      *entry++ = (float)(column == row % order) + noise * ((float)random / 2147483648.0F - 1);
    }
  }
  return stack;
}

/* Prints percentiles of one entry of each item in a stack. A strided view picks it out without a copy. */
static void print_percentiles(const char* name, const sheaf_tensor* stack, int entry) {
  static const double q[] = {0.01, 0.25, 0.5, 0.75, 0.99};
  sheaf_tensor *view, *result;
  const float* first = (const float*)sheaf_tensor_data(stack) + entry;
  check(sheaf_tensor_wrap_const(first, SHEAF_F32, 1, sheaf_tensor_shape(stack), sheaf_tensor_strides(stack),
                                &view));
  const double start = seconds();
  check(sheaf_quantile(NULL, view, q, 5, NULL, SHEAF_ALL_AXES, SHEAF_METHOD_LINEAR, 0, &result));
  const double elapsed = seconds() - start;

  printf("%-22s", name);
  for (int i = 0; i < 5; ++i) printf(" %7.3f", ((const float*)sheaf_tensor_data(result))[i]);
  printf(" %7.1f ms\n", 1e3 * elapsed);
  sheaf_tensor_free(result);
  sheaf_tensor_free(view);
}

int main(void) {
  printf("%s\n\n", sheaf_runtime_info());
  sheaf_context* context;
  check(sheaf_context_create(&context));
  if (isatty(STDOUT_FILENO)) check(sheaf_context_set_progress(context, draw_bar, NULL));

  sheaf_tensor* gradients = near_identity(PARTICLES, 3, 0.2F);
  sheaf_tensor* stiffness = near_identity(ELEMENTS, FREEDOMS, 0.1F);
  sheaf_tensor *volume, *stretches, *r, *spectra;

  double start = seconds();
  check(sheaf_det(context, gradients, 0, &volume));
  print_speed("det of 1,000,000 3x3", PARTICLES, start);

  start = seconds();
  check(sheaf_qr(context, gradients, SHEAF_QR_POSITIVE, NULL, &r));
  print_speed("R of 1,000,000 3x3", PARTICLES, start);

  start = seconds();
  check(sheaf_svd(context, gradients, 0, NULL, &stretches, NULL));
  print_speed("singular values of 1,000,000 3x3", PARTICLES, start);

  start = seconds();
  check(sheaf_svd(context, stiffness, 0, NULL, &spectra, NULL));
  print_speed("singular values of 40,000 24x24", ELEMENTS, start);

  float* spectrum = sheaf_tensor_data(spectra);
  for (int i = 0; i < ELEMENTS; ++i, spectrum += FREEDOMS) spectrum[0] /= spectrum[FREEDOMS - 1];

  printf("\n%-22s %7s %7s %7s %7s %7s\n", "percentile", "1", "25", "50", "75", "99");
  print_percentiles("change of volume", volume, 0);
  print_percentiles("largest stretch", stretches, 0);
  print_percentiles("smallest stretch", stretches, 2);
  print_percentiles("shear R[0][1]", r, 1);
  print_percentiles("condition number", spectra, 0);

  sheaf_tensor* const tensors[] = {gradients, stiffness, volume, stretches, r, spectra};
  for (size_t i = 0; i < 6; ++i) sheaf_tensor_free(tensors[i]);
  sheaf_context_free(context);
  return 0;
}
