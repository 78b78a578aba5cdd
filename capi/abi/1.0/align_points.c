/* Finds the rotation that best aligns two centred point sets (Kabsch's method), for many pairs in one call.
 * With H = sum of moved * original^T = U S V^T, it is U V^T, provided that U and V are rotations. The points
 * here lie in a plane, so H is singular and a plain SVD would often give a reflection. */
#include <math.h>
#include <sheaf/sheaf.h>
#include <stdio.h>

enum { PAIRS = 1000, POINTS = 3 };

static const double original[POINTS][3] = {{2, 0, 0}, {-1, 1, 0}, {-1, -1, 0}};
static double truth[PAIRS][3][3], h[PAIRS][3][3];

/* Turns the points about the x axis, and sums H. */
static void make_pair(int pair) {
  const double angle = 0.01 * pair;
  double(*turn)[3] = truth[pair];
  turn[0][0] = 1;
  turn[1][1] = turn[2][2] = cos(angle);
  turn[2][1] = sin(angle);
  turn[1][2] = -sin(angle);
  for (int point = 0; point < POINTS; ++point) {
    const double* p = original[point];
    for (int i = 0; i < 3; ++i) {
      const double moved = turn[i][0] * p[0] + turn[i][1] * p[1] + turn[i][2] * p[2];
      for (int j = 0; j < 3; ++j) h[pair][i][j] += moved * p[j];
    }
  }
}

int main(void) {
  for (int pair = 0; pair < PAIRS; ++pair) make_pair(pair);

  const int64_t shape[] = {PAIRS, 3, 3};
  sheaf_tensor *a, *u, *v;
  if (sheaf_tensor_wrap_const(h, SHEAF_F64, 3, shape, NULL, &a) ||
      sheaf_svd(NULL, a, SHEAF_SVD_ROTATIONS | SHEAF_SVD_V, &u, NULL, &v)) {
    fprintf(stderr, "%s\n", sheaf_last_error());
    return 1;
  }

  double(*left)[3][3] = sheaf_tensor_data(u);
  double(*right)[3][3] = sheaf_tensor_data(v);
  double error = 0;
  for (int pair = 0; pair < PAIRS; ++pair) {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        double rotation = 0;
        for (int k = 0; k < 3; ++k) rotation += left[pair][i][k] * right[pair][j][k];
        error += fabs(rotation - truth[pair][i][j]) / (9 * PAIRS);
      }
    }
  }
  printf("%d rotations recovered with a mean error of %.1e\n", PAIRS, error);

  sheaf_tensor_free(a);
  sheaf_tensor_free(u);
  sheaf_tensor_free(v);
  return error < 1e-14 ? 0 : 1;
}
