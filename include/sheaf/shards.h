/* Exact quantiles of a tensor that is cut into shards: on many machines, or too large for memory.
 *
 * sheaf never communicates. All state is in two kinds of plain tensor, which the caller moves as it likes: a
 * plan, which says what to look for, and a summary of what some shards hold.
 *
 *   sheaf_shards_begin(dtype, rank, shape, q, ..., &plan);
 *   for (int32_t done = 0; !done; plan = next) {                          one pass
 *     sheaf_shards_scan(context, plan, shard[i], i, &summaries[i]);       for each shard, wherever it is
 *     sheaf_shards_merge(summaries, count, &summary);                     in any order and grouping
 *     sheaf_shards_advance(context, plan, summary, &next, &done);
 *   }
 *   sheaf_shards_result(plan, &out);
 *
 * Shards      cut the whole along the reduced axes only, in any way; they may be empty and have any strides.
 *             Each pass must see every element exactly once. The cuts may differ from pass to pass.
 * Results     have the bits that sheaf_quantile gives for the whole. Where a slice holds both zeros, either
 *             may be returned.
 * Passes      The first reads only a sample. Ordinary data, also sorted or heavily tied, takes at most three,
 *             and no data takes more than twelve. The plans and summaries together are under 1% of the
 *             data where, for each q, a slice has two million elements and the mean shard 100,000 of them.
 * State       Plans and summaries are I64 vectors, which the caller frees. Their lengths vary and their
 *             contents are private. Any vector with the same values serves in their place, in any process
 *             with the same version of sheaf and byte order. The same arguments give a summary with the same
 *             effect, so lost work can be done again. A vector that is damaged, of the wrong kind or from
 *             another pass is SHEAF_ERROR_ARGUMENT.
 * Failure     As in sheaf.h: a function that fails has set its new tensor to NULL.
 *
 * The state grows with the number of slices, so this suits a few long ones. Move many short slices whole to
 * one place instead, and call sheaf_quantile.
 */
#ifndef SHEAF_SHARDS_H
#define SHEAF_SHARDS_H

#include <sheaf/sheaf.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The plan of the first pass over a tensor of this dtype and shape, which is that of all shards together.
 *  The other arguments are those of sheaf_quantile. More than 2^24 slices are SHEAF_ERROR_TOO_LARGE. */
sheaf_status sheaf_shards_begin(sheaf_dtype dtype, int32_t rank, const int64_t* shape, const double* q,
                                int64_t q_count, const int32_t* axes, int32_t axis_count, sheaf_method method,
                                uint32_t flags, sheaf_tensor** plan);

/** Summarises one shard. It has the whole's dtype and rank, and its extents on the axes that are not
 *  reduced. `seed` should differ between shards, as their indices do: it chooses the sample, and so may
 *  change the number of passes but never the result. A finished plan is SHEAF_ERROR_ARGUMENT. */
sheaf_status sheaf_shards_scan(const sheaf_context* context, const sheaf_tensor* plan,
                               const sheaf_tensor* shard, int64_t seed, sheaf_tensor** summary);

/** Joins one or more summaries of the same plan into one. It copies them, so join many at a time. */
sheaf_status sheaf_shards_merge(const sheaf_tensor* const* summaries, int64_t count, sheaf_tensor** merged);

/** Ends a pass, given the summary of all shards. `*done` becomes 1 if `next` is finished and holds the
 *  results, and 0 if it needs another pass. The same plan and summaries, merged in any order, give the same
 *  `next`. A summary of more or fewer elements than the whole has is SHEAF_ERROR_ARGUMENT. */
sheaf_status sheaf_shards_advance(const sheaf_context* context, const sheaf_tensor* plan,
                                  const sheaf_tensor* summary, sheaf_tensor** next, int32_t* done);

/** The results of a finished plan, in the shape and dtype of sheaf_quantile's. */
sheaf_status sheaf_shards_result(const sheaf_tensor* plan, sheaf_tensor** out);

/** sheaf_shards_result into the caller's tensor, with the output dtypes of sheaf_quantile_into. */
sheaf_status sheaf_shards_result_into(const sheaf_tensor* plan, sheaf_tensor* out);

#ifdef __cplusplus
}
#endif

#endif /* SHEAF_SHARDS_H */
