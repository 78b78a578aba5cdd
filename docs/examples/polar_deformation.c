/* Splits each particle's deformation gradient into a rotation and a stretch, F = R S, as a corotated material
 * needs at every step. Some particles are crushed flat or turned inside out. With SHEAF_POLAR_ROTATION, R is
 * still a rotation, and S takes the sign. All three matrices are fields of the simulation's own structs. */
#include <math.h>
#include <sheaf/sheaf.h>
#include <stdio.h>

enum { PARTICLES = 100000 };

static struct particle { float mass, gradient[3][3], rotation[3][3], stretch[3][3]; } particles[PARTICLES];

static float angle_of(int index) { return (float)(index % 628) / 100; }
static float thickness_of(int index) { return (float)(index % 5 - 1) / 4; } /* from -0.25, through 0 */

/* Stretches by diag(2, 1, thickness), and then turns about the x axis. */
static void deform(int index) {
  float(*f)[3] = particles[index].gradient;
  f[0][0] = 2;
  f[1][1] = cosf(angle_of(index));
  f[2][1] = sinf(angle_of(index));
  f[1][2] = -f[2][1] * thickness_of(index);
  f[2][2] = f[1][1] * thickness_of(index);
}

static sheaf_status wrap_field(float first[3][3], sheaf_tensor** out) {
  const int64_t shape[] = {PARTICLES, 3, 3}, strides[] = {sizeof(struct particle) / sizeof(float), 3, 1};
  return sheaf_tensor_wrap(first, SHEAF_F32, 3, shape, strides, out);
}

int main(void) {
  for (int i = 0; i < PARTICLES; ++i) deform(i);

  sheaf_tensor *f, *r, *s;
  if (wrap_field(particles[0].gradient, &f) || wrap_field(particles[0].rotation, &r) ||
      wrap_field(particles[0].stretch, &s) || sheaf_polar_into(NULL, f, SHEAF_POLAR_ROTATION, r, s)) {
    fprintf(stderr, "%s\n", sheaf_last_error());
    return 1;
  }

  int right = 0;
  for (int i = 0; i < PARTICLES; ++i) {
    right += fabsf(particles[i].rotation[2][2] - cosf(angle_of(i))) < 1e-5 &&
             fabsf(particles[i].stretch[2][2] - thickness_of(i)) < 1e-5;
  }
  printf("%d of %d rotations and stretches recovered\n", right, PARTICLES);

  sheaf_tensor_free(f);
  sheaf_tensor_free(r);
  sheaf_tensor_free(s);
  return right == PARTICLES ? 0 : 1;
}
