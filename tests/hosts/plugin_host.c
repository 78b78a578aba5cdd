/* Loads libsheaf on a thread, wakes its workers and unloads it, again and again. */
#include <dirent.h>
#include <pthread.h>
#include <sheaf/sheaf.h>
#include <stdio.h>

#include "loading.h"

enum { COUNT = 100000 };

static int count_threads(void) {
  int count = 0;
  DIR* tasks = opendir("/proc/self/task");
  for (const struct dirent* task; (task = readdir(tasks)) != NULL;) count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

/* Gives NULL, or what went wrong. */
static void* use_once(void* path) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) return "dlopen";
  LOAD(sheaf_tensor_wrap_const);
  LOAD(sheaf_tensor_data);
  LOAD(sheaf_tensor_free);
  LOAD(sheaf_det);

  const double entries[] = {2, 1, 0, 3};
  const int64_t shape[] = {COUNT, 2, 2}, strides[] = {0, 2, 1};
  sheaf_tensor *a, *det;
  if (sheaf_tensor_wrap_const_(entries, SHEAF_F64, 3, shape, strides, &a) || sheaf_det_(NULL, a, 0, &det)) {
    return "a call";
  }
  const double last = ((const double*)sheaf_tensor_data_(det))[COUNT - 1];
  sheaf_tensor_free_(det);
  sheaf_tensor_free_(a);
  return dlclose(library) != 0 ? "dlclose" : last != 6 ? "the determinant" : NULL;
}

int main(int argc, char** argv) {
  void* fault = argc == 2 ? NULL : "usage: plugin_host LIBRARY";
  const int threads = count_threads();
  void* library = fault == NULL ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (!SHARED_BLAS && count_threads() != threads) fault = "loading the library started threads";
  if (library != NULL) dlclose(library);
  for (int round = 0; round < 20 && fault == NULL; ++round) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, use_once, argv[1]) || pthread_join(thread, &fault)) fault = "a thread";
  }
  if (fault != NULL) fprintf(stderr, "failed: %s\n", (const char*)fault);
  return fault != NULL;
}
