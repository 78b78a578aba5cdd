/* Exact quantiles of a file of floats, shared among MPI ranks.
 *
 *   mpicc shards.c $(pkg-config --cflags --libs sheaf) -o shards
 *   mpirun -n 4 ./shards readings.f32
 *
 * Each rank maps the file and scans its own part. Summaries are merged up a binary tree, rank 0 ends each
 * pass, and its plan is broadcast. Any number of ranks prints the same quantiles. */
#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <sheaf/shards.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { Q_COUNT = 3 };
static const double Q[Q_COUNT] = {0.01, 0.5, 0.99};

static void require(int condition, const char* message) {
  if (condition) return;
  fprintf(stderr, "shards: %s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void check(sheaf_status status) { require(status == SHEAF_OK, sheaf_last_error()); }

static const float* map_floats(const char* path, int64_t* count) {
  struct stat file = {0};
  const int descriptor = open(path, O_RDONLY);
  require(descriptor >= 0 && fstat(descriptor, &file) == 0, "cannot open the input");
  require(file.st_size > 0 && file.st_size % sizeof(float) == 0, "the input is not a list of floats");
  void* floats = mmap(NULL, file.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
  require(floats != MAP_FAILED, "cannot map the input");
  close(descriptor);
  *count = file.st_size / (int64_t)sizeof(float);
  return floats;
}

static int words_of(const sheaf_tensor* state) {
  require(sheaf_tensor_size(state) <= INT_MAX, "the state is too large for one message");
  return (int)sheaf_tensor_size(state);
}

static sheaf_tensor* new_state(int64_t words) {
  sheaf_tensor* state;
  check(sheaf_tensor_create(SHEAF_I64, 1, &words, &state));
  return state;
}

/* Takes over this rank's summary. Gives that of all ranks on rank 0, and NULL on the others. */
static sheaf_tensor* reduce(sheaf_tensor* summary, int rank, int ranks) {
  for (int distance = 1; distance < ranks; distance *= 2) {
    if (rank & distance) {
      MPI_Send(sheaf_tensor_data(summary), words_of(summary), MPI_INT64_T, rank - distance, 0,
               MPI_COMM_WORLD);
      sheaf_tensor_free(summary);
      return NULL;
    }
    if (rank + distance >= ranks) continue;
    MPI_Status status;
    int words;
    MPI_Probe(rank + distance, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_INT64_T, &words);
    sheaf_tensor *received = new_state(words), *merged;
    MPI_Recv(sheaf_tensor_data(received), words, MPI_INT64_T, rank + distance, 0, MPI_COMM_WORLD, &status);
    const sheaf_tensor* both[] = {summary, received};
    check(sheaf_shards_merge(both, 2, &merged));
    sheaf_tensor_free(summary);
    sheaf_tensor_free(received);
    summary = merged;
  }
  return summary;
}

/* Gives every rank the plan and the `done` of rank 0. */
static void broadcast(sheaf_tensor** plan, int32_t* done, int rank) {
  int header[] = {words_of(*plan), *done};
  MPI_Bcast(header, 2, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank != 0) *plan = new_state(header[0]);
  *done = header[1];
  MPI_Bcast(sheaf_tensor_data(*plan), header[0], MPI_INT64_T, 0, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int rank, ranks, thread_support;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  require(argc == 2, "usage: shards INPUT");

  int64_t count;
  const float* floats = map_floats(argv[1], &count);
  const int64_t first = count * rank / ranks;
  const int64_t length = count * (rank + 1) / ranks - first;
  sheaf_tensor *shard, *plan, *quantiles;
  check(sheaf_tensor_wrap_const(floats + first, SHEAF_F32, 1, &length, NULL, &shard));
  check(sheaf_shards_begin(SHEAF_F32, 1, &count, Q, Q_COUNT, NULL, SHEAF_ALL_AXES, SHEAF_METHOD_LOWER,
                           SHEAF_QUANTILE_SKIP_NAN, &plan));

  /* By default sheaf uses the CPUs to which mpirun has bound this rank. */
  for (int32_t done = 0; !done;) {
    sheaf_tensor *summary, *next = NULL;
    check(sheaf_shards_scan(NULL, plan, shard, rank, &summary));
    summary = reduce(summary, rank, ranks);
    if (rank == 0) check(sheaf_shards_advance(NULL, plan, summary, &next, &done));
    broadcast(&next, &done, rank);
    sheaf_tensor_free(summary);
    sheaf_tensor_free(plan);
    plan = next;
  }

  check(sheaf_shards_result(plan, &quantiles));
  const float* values = sheaf_tensor_data(quantiles);
  for (int i = 0; rank == 0 && i < Q_COUNT; ++i) printf("%g %.9g\n", Q[i], values[i]);
  sheaf_tensor_free(quantiles);
  sheaf_tensor_free(plan);
  sheaf_tensor_free(shard);
  MPI_Finalize();
  return 0;
}
