/* Singular values of a stack of 8x8 doubles in a file, shared among MPI ranks.
 *
 *   mpicc shards.c $(pkg-config --cflags --libs sheaf) -o shards
 *   mpirun -n 4 ./shards matrices.f64 values.f64
 *
 * Each rank maps the input and works on its own run of matrices. It writes through MPI-IO, because mapped
 * writes from several machines to one page would undo each other. For matrices up to 16x16 the bits do not
 * depend on the batch, so on CPUs of one kind any number of ranks writes the same file. */
#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <sheaf/sheaf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ORDER = 8 };
typedef double Matrix[ORDER][ORDER];
typedef double Spectrum[ORDER];

static void require(int condition, const char* message) {
  if (condition) return;
  fprintf(stderr, "shards: %s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void check(sheaf_status status) { require(status == SHEAF_OK, sheaf_last_error()); }

static Matrix* map_stack(const char* path, int64_t* count) {
  struct stat file = {0};
  const int descriptor = open(path, O_RDONLY);
  require(descriptor >= 0 && fstat(descriptor, &file) == 0, "cannot open the input");
  require(file.st_size > 0 && file.st_size % sizeof(Matrix) == 0, "the input is not a stack of 8x8 doubles");
  void* stack = mmap(NULL, file.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
  require(stack != MAP_FAILED, "cannot map the input");
  close(descriptor);
  *count = file.st_size / (int64_t)sizeof(Matrix);
  return stack;
}

static void write_shard(const char* path, const sheaf_tensor* values, int64_t first, int64_t count) {
  const MPI_Offset row = sizeof(Spectrum);
  MPI_File file;
  require(sheaf_tensor_size(values) <= INT_MAX, "a shard is too large for one write: use more ranks");
  require(!MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file) &&
              !MPI_File_set_size(file, count * row) &&
              !MPI_File_write_at(file, first * row, sheaf_tensor_data(values), (int)sheaf_tensor_size(values),
                                 MPI_DOUBLE, MPI_STATUS_IGNORE) &&
              !MPI_File_close(&file),
          "cannot write the output");
}

int main(int argc, char** argv) {
  int rank, ranks, thread_support;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  require(argc == 3, "usage: shards INPUT OUTPUT");

  int64_t count;
  Matrix* stack = map_stack(argv[1], &count);
  const int64_t first = count * rank / ranks;
  const int64_t shape[] = {count * (rank + 1) / ranks - first, ORDER, ORDER};

  /* By default sheaf uses the CPUs to which mpirun has bound this rank. */
  sheaf_tensor *shard, *values;
  check(sheaf_tensor_wrap_const(stack + first, SHEAF_F64, 3, shape, NULL, &shard));
  check(sheaf_svd(NULL, shard, 0, NULL, &values, NULL));
  write_shard(argv[2], values, first, count);

  sheaf_tensor_free(values);
  sheaf_tensor_free(shard);
  MPI_Finalize();
  return 0;
}
