/* All four operations from strict C99, through the shared library. The package tests run this job too. */
#include <sheaf/sheaf.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

#define CHECK(condition) check(condition, #condition)

static void check(int holds, const char* text) {
  if (holds) return;
  fprintf(stderr, "failed: %s (last error: %s)\n", text, sheaf_last_error());
  ++failures;
}

/* Whether `tensor` holds `expected`. Frees it. */
static int holds(sheaf_tensor* tensor, int64_t count, const double* expected) {
  const double* values = sheaf_tensor_data(tensor);
  int close = sheaf_tensor_size(tensor) == count;
  for (int64_t i = 0; close && i < count; ++i) {
    close = (values[i] - expected[i]) * (values[i] - expected[i]) < 1e-26;
  }
  sheaf_tensor_free(tensor);
  return close;
}

int main(void) {
  const double entries[2][2][2] = {{{3, 8}, {4, -6}}, {{0, 2}, {-7, 0}}};
  const int64_t shape[] = {2, 2, 2};
  const double half = 0.5;
  sheaf_tensor *a, *out;
  sheaf_context* context;
  CHECK(sheaf_version() >= 10000);
  CHECK(strstr(sheaf_runtime_info(), "OpenBLAS") != NULL);
  CHECK(sheaf_tensor_wrap_const(entries, SHEAF_F64, 3, shape, NULL, &a) == SHEAF_OK);
  CHECK(sheaf_context_create(&context) == SHEAF_OK);

  /* On sheaf's own kernels, then on LAPACK. */
  for (int64_t threshold = -1; threshold <= 0; ++threshold) {
    CHECK(sheaf_context_set_lapack_threshold(context, threshold) == SHEAF_OK);
    CHECK(sheaf_qr(context, a, SHEAF_QR_POSITIVE, NULL, &out) == SHEAF_OK);
    CHECK(holds(out, 8, (const double[]){5, 0, 0, 10, 7, 0, 0, 2}));
    CHECK(sheaf_det(context, a, 0, &out) == SHEAF_OK);
    CHECK(holds(out, 2, (const double[]){-50, 14}));
    CHECK(sheaf_svd(context, a, 0, NULL, &out, NULL) == SHEAF_OK);
    CHECK(holds(out, 4, (const double[]){10, 5, 7, 2}));
  }
  CHECK(sheaf_quantile(NULL, a, &half, 1, NULL, SHEAF_ALL_AXES, SHEAF_METHOD_LINEAR, 0, &out) == SHEAF_OK);
  CHECK(holds(out, 1, (const double[]){1}));
  CHECK(sheaf_det(NULL, NULL, 0, &out) == SHEAF_ERROR_ARGUMENT && out == NULL);

  sheaf_context_free(context);
  sheaf_tensor_free(a);
  printf("%s: %d failures\n", sheaf_runtime_info(), failures);
  return failures != 0;
}
