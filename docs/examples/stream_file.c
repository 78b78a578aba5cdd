/* Exact quantiles of a file four times as large as the memory that this process may have. It reads the file a
 * piece at a time, as one shard each. */
#define _XOPEN_SOURCE 700

#include <sheaf/shards.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { COUNT = 1 << 25, PIECE = 1 << 20, PIECES = COUNT / PIECE, MEMORY_LIMIT = COUNT, Q_COUNT = 3 };
static const double Q[Q_COUNT] = {0.001, 0.5, 0.9};

static uint32_t piece[PIECE];

static void require(int condition, const char* message) {
  if (condition) return;
  fprintf(stderr, "stream_file: %s\n", message);
  exit(1);
}

static void check(sheaf_status status) { require(status == SHEAF_OK, sheaf_last_error()); }

/* Each number below COUNT once, shuffled, so that every quantile is its own rank. */
static FILE* write_numbers(void) {
  FILE* file = tmpfile();
  require(file != NULL, "cannot create a file");
  for (uint32_t i = 0; i < COUNT; ++i) {
    piece[i % PIECE] = i * 2654435761U % COUNT;
    if ((i + 1) % PIECE == 0) require(fwrite(piece, sizeof piece, 1, file) == 1, "cannot write the file");
  }
  return file;
}

/* The summary of the whole file. */
static sheaf_tensor* scan(const sheaf_context* context, const sheaf_tensor* plan, FILE* file) {
  const int64_t length = PIECE;
  sheaf_tensor *shard, *summaries[PIECES], *merged;
  check(sheaf_tensor_wrap_const(piece, SHEAF_U32, 1, &length, NULL, &shard));
  require(fseek(file, 0, SEEK_SET) == 0, "cannot rewind the file");
  for (int i = 0; i < PIECES; ++i) {
    require(fread(piece, sizeof piece, 1, file) == 1, "cannot read the file");
    check(sheaf_shards_scan(context, plan, shard, i, &summaries[i]));
  }
  check(sheaf_shards_merge((const sheaf_tensor* const*)summaries, PIECES, &merged));
  for (int i = 0; i < PIECES; ++i) sheaf_tensor_free(summaries[i]);
  sheaf_tensor_free(shard);
  return merged;
}

int main(void) {
  const struct rlimit limit = {MEMORY_LIMIT, MEMORY_LIMIT};
  require(setrlimit(RLIMIT_DATA, &limit) == 0, "cannot limit the memory");
  FILE* file = write_numbers();

  /* One thread keeps up with a disk, and the stacks of more would count against the limit. */
  sheaf_context* context;
  check(sheaf_context_create(&context));
  check(sheaf_context_set_threads(context, 1));

  const int64_t count = COUNT;
  sheaf_tensor *plan, *quantiles;
  check(sheaf_shards_begin(SHEAF_U32, 1, &count, Q, Q_COUNT, NULL, SHEAF_ALL_AXES, SHEAF_METHOD_LINEAR, 0,
                           &plan));
  for (int32_t done = 0, pass = 1; !done; ++pass) {
    sheaf_tensor *summary = scan(context, plan, file), *next;
    printf("pass %d: a summary of %ld bytes\n", (int)pass, (long)(8 * sheaf_tensor_size(summary)));
    check(sheaf_shards_advance(context, plan, summary, &next, &done));
    sheaf_tensor_free(summary);
    sheaf_tensor_free(plan);
    plan = next;
  }

  check(sheaf_shards_result(plan, &quantiles));
  const double* values = sheaf_tensor_data(quantiles);
  for (int i = 0; i < Q_COUNT; ++i) {
    printf("q = %g: %.3f\n", Q[i], values[i]);
    require(values[i] == Q[i] * (COUNT - 1), "a quantile is not its rank");
  }
  sheaf_tensor_free(quantiles);
  sheaf_tensor_free(plan);
  sheaf_context_free(context);
  return fclose(file);
}
