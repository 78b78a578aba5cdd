/* Makes a process's first call with little address space to spare, and its second with plenty. The amounts
 * cross what thread-local storage, scratch, each worker's stack and OpenBLAS's buffer need. */
#include <sheaf/sheaf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "loading.h"

enum { COUNT = 400, ORDER = 24, KIB = 1024, MIB = KIB * KIB };

static rlim_t mapped_bytes(void) {
  char pages[32] = "";
  FILE* file = fopen("/proc/self/statm", "r");
  if (fgets(pages, sizeof pages, file) == NULL) abort();
  fclose(file);
  return strtoul(pages, NULL, 10) * getpagesize();
}

static int survives(void* library, rlim_t spare, int64_t lapack_threshold) {
  LOAD(sheaf_tensor_wrap);
  LOAD(sheaf_context_create);
  LOAD(sheaf_context_set_threads);
  LOAD(sheaf_context_set_lapack_threshold);
  LOAD(sheaf_det_into);

  static double identity[ORDER][ORDER], dets[COUNT];
  for (int i = 0; i < ORDER; ++i) identity[i][i] = 1;
  const int64_t shape[] = {COUNT, ORDER, ORDER}, strides[] = {0, ORDER, 1};
  sheaf_tensor *a, *det;
  sheaf_context* context;
  if (sheaf_tensor_wrap_(identity, SHEAF_F64, 3, shape, strides, &a) ||
      sheaf_tensor_wrap_(dets, SHEAF_F64, 1, shape, NULL, &det) || sheaf_context_create_(&context) ||
      sheaf_context_set_threads_(context, 4) ||
      sheaf_context_set_lapack_threshold_(context, lapack_threshold)) {
    return 0;
  }

  struct rlimit plenty;
  getrlimit(RLIMIT_AS, &plenty);
  const struct rlimit none = {mapped_bytes(), plenty.rlim_max},
                      little = {none.rlim_cur + spare, plenty.rlim_max};
  setrlimit(RLIMIT_AS, &none);
  for (void* volatile block = &plenty; block != NULL;) block = malloc(KIB); /* what the heap had in hand */
  setrlimit(RLIMIT_AS, &little);
  const sheaf_status starved = sheaf_det_into_(context, a, 0, det);
  setrlimit(RLIMIT_AS, &plenty);
  return (starved == SHEAF_ERROR_MEMORY || (starved == SHEAF_OK && spare > 0)) &&
         sheaf_det_into_(context, a, 0, det) == SHEAF_OK && dets[COUNT - 1] == 1;
}

static void try_in_child(void* library, rlim_t spare, int64_t lapack_threshold) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(!survives(library, spare, lapack_threshold));
  }
  int status = -1;
  if (waitpid(child, &status, 0) == child && status == 0) return;
  fprintf(stderr, "failed: status %d with %lu bytes to spare, threshold %ld\n", status, spare,
          lapack_threshold);
  exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (library == NULL) return fputs("usage: starved_host LIBRARY\n", stderr), EXIT_FAILURE;
  for (rlim_t spare = 0; spare < 8 * MIB; spare += 20 * KIB) try_in_child(library, spare, -1);
  for (rlim_t spare = 0; spare < 600 * MIB && !SHARED_BLAS; spare += 7 * MIB) try_in_child(library, spare, 0);
}
