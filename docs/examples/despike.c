/* Removes spikes and gaps from a signal, by the median of the five samples around each. */
#include <math.h>
#include <sheaf/sheaf.h>
#include <stdio.h>

enum { SAMPLES = 100000, REACH = 2 };

static double readings[SAMPLES], smoothed[SAMPLES];

static double level(int sample) { return sin(sample / 1000.0); }

int main(void) {
  for (int i = 0; i < SAMPLES; ++i) readings[i] = i % 97 == 50 ? 1e6 : i % 89 == 7 ? NAN : level(i);

  const int64_t length = SAMPLES;
  const double half = 0.5;
  sheaf_tensor *in, *out;
  if (sheaf_tensor_wrap_const(readings, SHEAF_F64, 1, &length, NULL, &in) ||
      sheaf_tensor_wrap(smoothed, SHEAF_F64, 1, &length, NULL, &out) ||
      sheaf_quantile_rolling_into(NULL, in, &half, 1, 0, REACH, REACH, 1, SHEAF_METHOD_LINEAR,
                                  SHEAF_QUANTILE_SKIP_NAN | SHEAF_QUANTILE_DROP_Q_AXIS, out)) {
    fprintf(stderr, "%s\n", sheaf_last_error());
    return 1;
  }
  sheaf_tensor_free(in);
  sheaf_tensor_free(out);

  int spoilt = 0;
  for (int i = 0; i < SAMPLES; ++i) spoilt += !(fabs(smoothed[i] - level(i)) < 0.01);
  printf("%d of %d samples still spoilt\n", spoilt, SAMPLES);
  return spoilt == 0 ? 0 : 1;
}
