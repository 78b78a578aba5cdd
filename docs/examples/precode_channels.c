/* Zero-forcing precoding for a stack of radio channels, one for each subcarrier. A channel H takes the
 * signals of 8 antennas to 4 users. Sending through W = pinv(H) makes H W the identity: each user hears only
 * their own stream. The singular values say what that costs, since the power sent is the sum of 1 / s^2. */
#include <complex.h>
#include <math.h>
#include <sheaf/sheaf.h>
#include <stdio.h>
#include <stdlib.h>

enum { CARRIERS = 3300, USERS = 4, ANTENNAS = 8 };

static float complex h[CARRIERS][USERS][ANTENNAS];

static float noise(void) { return (float)rand() / (float)RAND_MAX - 0.5F; }

/* The largest entry of H W - I. */
static float interference(float complex channel[USERS][ANTENNAS], float complex precoder[ANTENNAS][USERS]) {
  float worst = 0;
  for (int user = 0; user < USERS; ++user) {
    for (int stream = 0; stream < USERS; ++stream) {
      float complex heard = user == stream ? -1 : 0;
      for (int k = 0; k < ANTENNAS; ++k) heard += channel[user][k] * precoder[k][stream];
      worst = cabsf(heard) <= worst ? worst : cabsf(heard);
    }
  }
  return worst;
}

int main(void) {
  for (int carrier = 0; carrier < CARRIERS; ++carrier) {
    for (int user = 0; user < USERS; ++user) {
      for (int k = 0; k < ANTENNAS; ++k) h[carrier][user][k] = noise() + I * noise();
    }
  }

  const int64_t shape[] = {CARRIERS, USERS, ANTENNAS};
  sheaf_tensor *channels, *precoders, *gains;
  if (sheaf_tensor_wrap_const(h, SHEAF_C64, 3, shape, NULL, &channels) ||
      sheaf_pinv(NULL, channels, -1, 0, &precoders, NULL) ||
      sheaf_svd(NULL, channels, 0, NULL, &gains, NULL)) {
    fprintf(stderr, "%s\n", sheaf_last_error());
    return 1;
  }

  float complex(*w)[ANTENNAS][USERS] = sheaf_tensor_data(precoders);
  float(*s)[USERS] = sheaf_tensor_data(gains); /* real, though the channels are complex */
  int clean = 0;
  double power = 0;
  for (int carrier = 0; carrier < CARRIERS; ++carrier) {
    clean += interference(h[carrier], w[carrier]) < 1e-5;
    for (int k = 0; k < USERS; ++k) power += 1 / (s[carrier][k] * s[carrier][k]) / CARRIERS;
  }
  printf("%d of %d subcarriers free of interference, at a mean power of %.1f\n", clean, CARRIERS, power);

  sheaf_tensor_free(channels);
  sheaf_tensor_free(precoders);
  sheaf_tensor_free(gains);
  return clean == CARRIERS ? 0 : 1;
}
