/* The median and the 99th percentile of each endpoint's latency, from a log in which their requests mingle.
 */
#include <sheaf/sheaf.h>
#include <stdio.h>

enum { ENDPOINTS = 3, EACH = 1001, REQUESTS = ENDPOINTS * EACH };

static int32_t endpoint[REQUESTS], microseconds[REQUESTS];

int main(void) {
  /* Endpoint e answers in e + 1 times each of 0 to 1000 microseconds. */
  for (int i = 0; i < REQUESTS; ++i) {
    endpoint[i] = i % ENDPOINTS;
    microseconds[i] = (endpoint[i] + 1) * (i % EACH);
  }

  const int64_t length = REQUESTS, shape[] = {2, ENDPOINTS};
  const double q[] = {0.5, 0.99};
  int32_t latency[2][ENDPOINTS];
  sheaf_tensor *x, *labels, *out;
  if (sheaf_tensor_wrap_const(microseconds, SHEAF_I32, 1, &length, NULL, &x) ||
      sheaf_tensor_wrap_const(endpoint, SHEAF_I32, 1, &length, NULL, &labels) ||
      sheaf_tensor_wrap(latency, SHEAF_I32, 2, shape, NULL, &out) ||
      sheaf_quantile_grouped_into(NULL, x, labels, ENDPOINTS, q, 2, 0, SHEAF_METHOD_LINEAR, 0, out)) {
    fprintf(stderr, "%s\n", sheaf_last_error());
    return 1;
  }
  sheaf_tensor_free(x);
  sheaf_tensor_free(labels);
  sheaf_tensor_free(out);

  int wrong = 0;
  for (int e = 0; e < ENDPOINTS; ++e) {
    printf("endpoint %d: median %d, 99th percentile %d\n", e, (int)latency[0][e], (int)latency[1][e]);
    wrong += latency[0][e] != 500 * (e + 1) || latency[1][e] != 990 * (e + 1);
  }
  return wrong == 0 ? 0 : 1;
}
