// Every threshold of the matrix kernels that trades only speed. docs/performance.md says how to retune.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/integer.h"
#include "core/number.h"

namespace sheaf::tuning {

// What a SIMD target's CPUs can be counted on to have.
struct Target {
  int vector_bytes, registers;
  int64_t l1_bytes, l2_bytes;
};

constexpr int64_t kCacheLineBytes = 64;
// The operands of a larger call come from memory.
constexpr int64_t kSharedCacheBytes = 16 << 20;

// ---- The batch loop ----

// The buffers of one run stay in L1, beside the kernel's own tiles.
constexpr int64_t kBufferedBytes = 20 << 10;
// Matrices whose entries share cache lines with their neighbours' are buffered together, up to this size.
constexpr int64_t kMostInterleavedBytes = 1 << 20;
// A run costs some tens of nanoseconds to set up. Shorter axes are walked by a table of offsets.
constexpr int64_t kShortestRun = 128;
// Neighbouring matrices of such a walk that are copied as one. Another operand may need a cache line for
// each, all in one set, and a set holds eight.
constexpr int64_t kNeighboursTogether = 8;
// They are copied in pieces of so many bytes. Longer ones would straddle two cache lines at nearly every
// move.
constexpr int64_t kLongestPiece = 32;
// A shorter innermost loop of a copy is all overhead, so it trades places with a longer one.
constexpr int64_t kShortestLine = 8;
// A matrix that serves many right-hand sides is factored again only after this many for each of its columns.
constexpr int64_t kSolvesPerColumn = 64;

// ---- Threads inside one matrix ----

// A thread that joins a factorisation must wake, and fetch its strips from another core's cache.
constexpr double kLeastNanosecondsInside = 30e3;
// What a further thread inside a matrix adds, as a share of the first: the rest goes in waiting.
constexpr double kEfficiencyInside = 0.6;
// Threads that meet after every column, or make one pass, must each have this much of the matrix.
constexpr int64_t kLeastBytesPerThread = 256 << 10;
// A smaller bidiagonal problem is solved before another thread could join it.
constexpr int64_t kLeastOrderForThreads = 64;

// ---- Estimates, which only size chunks and teams ----

constexpr double kCallNanoseconds = 300;
// Finding a pivot or a reflector is one chain of latencies.
constexpr double kNanosecondsPerColumn = 40;
// On the matrices that come in batches.
constexpr double kLapackSlowdown = 3;

// ---- Lanes ----

// Up to this side, the bits may not depend on the size of the batch.
constexpr int64_t kAlwaysLaneSide = 16;
// A lane sums a column in one chain, whose rounding grows with its length.
constexpr int64_t kLongestLaneSide = 512;
// More right-hand sides than this, and than the matrix has rows, fill the vectors of one matrix at a time.
constexpr int64_t kMostLaneRightSides = 64;
// Tiles that go through a stage together: enough to hide a root and a division, and few enough not to crowd
// each other out of a set of the L1 cache.
constexpr int kSquadTiles = 4;
// How far ahead the closed forms fetch: memory's latency times one core's bandwidth.
constexpr int64_t kPrefetchedBytes = 4096;
// Past this order, the first singular value is a small share of the sweeps, and a good first shift spares
// little.
constexpr int64_t kLargestLaguerreOrder = 8;
// Rows whose columns are reordered share each load of a column's number. In lanes they fit L1 at any order.
constexpr int kRowsScattered = 4;

// ---- Other kernels ----

// Contiguous columns change places in pieces of so many rows, which the CPU follows as streams.
constexpr int64_t kRowsExchanged = 256;
// Substitution, one matrix at a time, holds this many rows in registers.
constexpr int64_t kSubstitutedRows = 8;
// From here on, Jacobi's sweeps that pass over small cosines spare more than they cost.
constexpr int64_t kLeastRowsForStages = 17;

template <Target kTarget, class Real, int kParts>
struct Table {
  static constexpr int kLanes = std::max<int>(kTarget.vector_bytes / sizeof(Real), 1);
  static constexpr int64_t kElementBytes = kParts * sizeof(Real);
  // Of one entry of a tile. The one-lane target counts as the narrowest SIMD.
  static constexpr int64_t kEntryBytes = int64_t{kParts} * std::max(kTarget.vector_bytes, 16);
  static constexpr int kRegisters = kTarget.registers / kParts;

  // Rough: about half the peak of a core with two multiply-add units.
  static constexpr double nanoseconds_for(double flops) { return flops * kParts * kParts / (6 * kLanes); }

  // ---- Where one matrix a lane ties with one matrix at a time ----

  // A smaller batch leaves too many lanes and threads idle. Large matrices gain less from lanes, so they need
  // several tiles.
  static constexpr int64_t least_lane_count(int64_t entries) {
    return std::max(8, kLanes) * (entries * kEntryBytes > 4 * kTarget.l1_bytes ? 4 : 1);
  }
  // The entries of the largest matrix. LU and QR stream their tiles through L1 well, for as long as L2 holds
  // them. The SVD loses once its tiles have outgrown L1 a few times over. It holds out longer for floats,
  // from which one matrix at a time gains less, and for complex numbers, which have more arithmetic to each
  // load.
  static constexpr int64_t in_l1(double times) {
    return static_cast<int64_t>(times * (sizeof(Real) == 4 ? 1.6 : 1) * (kParts == 2 ? 1.5 : 1) *
                                kTarget.l1_bytes / kEntryBytes);
  }
  static constexpr int64_t kLuLaneEntries = kTarget.l2_bytes / 2 / kEntryBytes;
  static constexpr int64_t kQrLaneEntries = kLuLaneEntries;
  static constexpr int64_t kSvdLaneEntries = in_l1(2.2);
  static constexpr int64_t kValuesLaneEntries = in_l1(5.5);
  // Two vectors in flight hide the latency of the SVD's sweeps, until their tiles crowd L1.
  static constexpr int64_t kMostPairedEntries = kTarget.l1_bytes / (2 * kEntryBytes);

  // ---- Inside a tile ----

  // Loops past this order are long enough to cost little, and unrolled code outgrows the instruction cache.
  static constexpr int kLargestUnrolledQr = 8 / kParts;
  static constexpr int kLargestUnrolledLu = 8;
  // With fewer registers an unrolled elimination spills more than its loops cost, and only an inverse gains.
  static constexpr bool kUnrollsElimination = kRegisters >= 32;
  // A column of an inverse, which is short code, stays in registers for longer.
  static constexpr int kLargestUnrolledInverse = kParts == 1 ? 16 : kRegisters * 3 / 4;
  // One column at a time is a chain of latencies. With too few registers for two, all columns take each
  // reflector as soon as it is made.
  static constexpr bool kUnrolledQrLooksRight = kTarget.registers < 32;
  // Two long columns hide each other's latency, if the registers hold them.
  static constexpr int unrolled_together(int order) {
    return !kUnrolledQrLooksRight && order > 4 && 2 * order + 4 <= kRegisters ? 2 : 1;
  }
  // Columns that share each load of a triangle or a lone reflector, or a loop's overhead. Four chains hide
  // the latency.
  static constexpr int kChainsTogether = 4 / kParts;
  // A tile of a product or a triangular solve. Its sums fill half of 32 registers, and up to three quarters
  // of 16, where fewer would not hide the latency.
  static constexpr int kSummedColumns = kRegisters == 16 && kParts == 1 ? 3 : kChainsTogether;
  static constexpr int summed_rows(int vectors) { return std::min(kRegisters / 4, 4) / vectors; }
  static constexpr int kMeasuredTogether = 4;
  // Reflectors that share each load and store of a column. With a block, each column holds a weight for each.
  static constexpr int kReflectorBlock = std::min(4, kRegisters / 4);
  static constexpr int reflected_together(int reflectors, int vectors) {
    return std::clamp((kRegisters / vectors - 2) / (reflectors + 1), 1, 4);
  }
  // The columns of a panel, an even number. Each holds three registers.
  static constexpr int eliminated_together(int vectors) { return kRegisters / vectors > 16 ? 4 : 2; }
  // Columns that two finished steps are carried over to in one pass. Each holds four registers.
  static constexpr int carried_together(int vectors) {
    return std::clamp((kRegisters / vectors - 6) / 4, 1, 4);
  }
  // Exchanging rows in memory, a lane at a time, spares a blend before each multiply-add. AVX-512 has
  // little to spare, and NEON follows it untimed.
  static constexpr bool kExchangesInBlocks = kTarget.registers < 32;
  // It pays while so many rows are left.
  static constexpr int64_t kLeastRowsUnderBlock = std::max(2 * kLanes / kParts, kLanes);
  // The steps of a block, and the columns that they are carried over to in one pass. Those entries of their
  // pivot rows stay in registers.
  static constexpr int kBlockSteps = 4 / kParts;
  static constexpr int kBlockColumns = kParts == 1 ? 3 : 2;
  // A larger tile is factored in strips that look left, which stay in L1.
  static constexpr int64_t kUncutLuEntries = kTarget.l1_bytes * 5 / 6 / kEntryBytes;
  static constexpr int64_t kLuStrip = kExchangesInBlocks ? kBlockSteps * kBlockColumns : 8 / kParts;
  // From here, a load for each lane finds the pivot row sooner than a visit to each row.
  static constexpr int64_t kLeastRowsByLane = kLanes;
  // From here, skipping the identity's zeros spares an inverse more than it costs to store it lane by lane.
  static constexpr int64_t kLeastOrderInPivotOrder = std::max(2 * kLanes / kParts, kParts == 1 ? 20 : 12) + 1;
  // A larger inverse, asked for at once, would stall the work on it and crowd L1.
  static constexpr int64_t kMostFetchedResultEntries = kTarget.l1_bytes / (4 * kEntryBytes);
  // Two vectors in flight hide the latency of finding a pivot and of substituting, while A and B fill half of
  // L1. They crowd 16 registers, so a determinant of doubles, which has the least to gain, stops sooner.
  static constexpr int64_t most_paired_lu_entries(int64_t right_sides) {
    const bool stops_sooner = kTarget.registers < 32 && sizeof(Real) == 8 && right_sides == 0;
    return kTarget.l1_bytes / (4 * kEntryBytes) / (stops_sooner ? 2 : 1);
  }

  // ---- One matrix at a time ----

  // Columns that are factored together. A row of them fills whole vectors.
  static constexpr int64_t kPanel = std::max(8, kLanes);
  // A product's tile: three quarters of the registers hold sums, and the rest a row of B and an entry of A.
  static constexpr int kTileVectors = 3;
  static constexpr int tile_rows(int vectors) { return std::min(kRegisters * 3 / 4 / vectors, 8); }
  // Shorter tiles skip more of a small triangle's zeros, and start sooner on a product of a few terms.
  static constexpr int kShortTileRows = 4;
  // Rows of A that meet each tile of B while it is in L1.
  static constexpr int64_t kProductRows = 24;
  // The terms of a product that are summed in registers. Their cache lines, of those rows and a tile of B,
  // fill L1.
  static constexpr int64_t kProductDepth = round_down(
      kTarget.l1_bytes / (8 * kProductRows + round_up(kTileVectors * kEntryBytes / kParts, kCacheLineBytes)),
      8);
  // A larger left factor comes from beyond L2, and the hardware does not fetch it in time.
  static constexpr int64_t kLeastStreamedBytes = kTarget.l2_bytes / 2;

  // Narrow strips stay in L1 and keep the triangular overheads small. Each doubling halves the traffic of the
  // finished strips, which matters as those outgrow L2, and then the shared cache.
  static constexpr int64_t kNarrowStrip = (kParts == 1 ? 3 : 2) * kPanel;
  static constexpr int64_t strip_width(int64_t columns) {
    return kNarrowStrip * (columns < 16 * kNarrowStrip ? 1 : columns < 64 * kNarrowStrip ? 2 : 4);
  }
  // From here, skipping the identity's zeros spares an inverse more than it costs to reorder its columns.
  static constexpr int64_t kLeastPlainOrderInPivotOrder = 5 * kNarrowStrip / kParts;
  // Up to here, vectors down the columns beat panels and products, whose rows they would leave half empty.
  static constexpr int64_t kMostThinColumns = 20;
  // A larger matrix, fetched ahead, would push the one in hand out of L2.
  static constexpr int64_t kMostPrefetchedBytes = kTarget.l2_bytes / 6;
  // A leaf of a tall matrix and its Q stay in an L2 of 512 KiB, beside the data that streams past. Larger
  // leaves gain little, and smaller ones leave more to the next level.
  static constexpr int64_t kLeafBytes = 170 << 10;
  // Each level of the tree must shrink the matrix by this much, and have this many leaves to repay itself.
  static constexpr int64_t kLeastLeafAspect = 8;
  static constexpr int64_t kLeastLeaves = 4;
  // Leaves that take more room than this are factored again when they are needed: that is as quick as
  // clearing fresh pages for them.
  static constexpr int64_t kMostKeptLeafBytes = 16 << 20;
  // From this ratio of rows to columns, a QR first spares the bidiagonalisation more than it costs.
  static constexpr double kLeastAspectForQr = 1.7;
};

}  // namespace sheaf::tuning
