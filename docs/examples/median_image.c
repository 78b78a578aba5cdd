/* Removes cosmic-ray hits from a stack of 16-bit exposures, by the median of each pixel over the frames. */
#include <sheaf/sheaf.h>
#include <stdio.h>

enum { FRAMES = 9, HEIGHT = 480, WIDTH = 640, PIXELS = HEIGHT * WIDTH };

static uint16_t frames[FRAMES][PIXELS];
static float median[PIXELS];

static uint16_t sky(int pixel) { return (uint16_t)(1000 + pixel % WIDTH); }

int main(void) {
  for (int frame = 0; frame < FRAMES; ++frame) {
    for (int pixel = 0; pixel < PIXELS; ++pixel) {
      frames[frame][pixel] = (pixel + frame) % 50 == 0 ? UINT16_MAX : sky(pixel);
    }
  }

  const int64_t shape[] = {FRAMES, HEIGHT, WIDTH};
  const double half = 0.5;
  const int32_t frame_axis = 0;
  sheaf_tensor *stack, *image;
  if (sheaf_tensor_wrap_const(frames, SHEAF_U16, 3, shape, NULL, &stack) ||
      sheaf_tensor_wrap(median, SHEAF_F32, 2, shape + 1, NULL, &image) ||
      sheaf_quantile_into(NULL, stack, &half, 1, &frame_axis, 1, SHEAF_METHOD_LINEAR,
                          SHEAF_QUANTILE_DROP_Q_AXIS, image)) {
    fprintf(stderr, "%s\n", sheaf_last_error());
    return 1;
  }
  sheaf_tensor_free(stack);
  sheaf_tensor_free(image);

  int spoilt = 0;
  for (int pixel = 0; pixel < PIXELS; ++pixel) spoilt += median[pixel] != (float)sky(pixel);
  printf("%d of %d pixels still spoilt\n", spoilt, PIXELS);
  return spoilt == 0 ? 0 : 1;
}
