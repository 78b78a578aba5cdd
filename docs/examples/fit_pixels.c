/* Fits a level, a trend and a yearly cycle to each pixel of a series of satellite images. Clouds have left
 * NaN, on other dates in each pixel. One design serves all pixels, with Unix times beside a column of ones:
 * the default rank does not mind the units. The images are read, and the maps written, where they lie. */
#include <math.h>
#include <sheaf/sheaf.h>
#include <stdio.h>
#include <stdlib.h>

enum { DATES = 30, TERMS = 4, PIXELS = 200000 };

static const double year = 31557600; /* seconds */
static double design[DATES][TERMS], images[DATES][PIXELS], maps[TERMS][PIXELS];

static double true_trend(int pixel) { return (1 + pixel % 100) * 1e-3 / year; }

static void observe(int date) {
  const double time = 1.7e9 + date * year / 12;
  const double phase = 2 * acos(-1) * time / year;
  design[date][0] = 1;
  design[date][1] = time;
  design[date][2] = cos(phase);
  design[date][3] = sin(phase);
  for (int pixel = 0; pixel < PIXELS; ++pixel)
    images[date][pixel] = rand() % 8 == 0 ? NAN : 0.4 + true_trend(pixel) * (time - 1.7e9) + 0.2 * cos(phase);
}

int main(void) {
  for (int date = 0; date < DATES; ++date) observe(date);

  /* Each pixel is a right-hand side of its own, [DATES, 1], so that it leaves out its own rows. */
  const int64_t a_shape[] = {DATES, TERMS}, b_shape[] = {PIXELS, DATES, 1}, x_shape[] = {PIXELS, TERMS, 1};
  const int64_t by_image[] = {1, PIXELS, 1};
  sheaf_tensor *a, *b, *x;
  if (sheaf_tensor_wrap_const(design, SHEAF_F64, 2, a_shape, NULL, &a) ||
      sheaf_tensor_wrap_const(images, SHEAF_F64, 3, b_shape, by_image, &b) ||
      sheaf_tensor_wrap(maps, SHEAF_F64, 3, x_shape, by_image, &x) ||
      sheaf_lstsq_into(NULL, a, b, NULL, -1, SHEAF_LSTSQ_SKIP_NAN, x, NULL, NULL)) {
    fprintf(stderr, "%s\n", sheaf_last_error());
    return 1;
  }

  int right = 0;
  for (int pixel = 0; pixel < PIXELS; ++pixel) right += fabs(maps[1][pixel] / true_trend(pixel) - 1) < 1e-9;
  printf("%d of %d trends recovered to nine digits\n", right, PIXELS);

  sheaf_tensor_free(a);
  sheaf_tensor_free(b);
  sheaf_tensor_free(x);
  return right == PIXELS ? 0 : 1;
}
