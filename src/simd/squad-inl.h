// A squad is a few tiles of a batch that go through each stage of a kernel in turn.
//
// A small matrix is one long chain of roots and divisions, longer than the processor looks ahead. Cut into
// stages, the chains of several tiles overlap.
#if defined(SHEAF_SIMD_SQUAD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SIMD_SQUAD_INL_H
#undef SHEAF_SIMD_SQUAD_INL_H
#else
#define SHEAF_SIMD_SQUAD_INL_H
#endif

#include <algorithm>
#include <cstdint>

#include "core/integer.h"
#include "simd/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Enough to hide a root and a division. More can crowd each other out of a set of the L1 cache.
constexpr int kSquadTiles = 4;

// A core draws more from memory by several streams than by one, up to this many.
constexpr int kMostStreams = 6;

// A `Member` holds what one tile needs from stage to stage. The tiles come from far-apart stretches of the
// batch, unless the kernel's kOperands would then make too many streams.
template <IsPack V, int kOperands, class Member, int kTiles>
class Squad {
  static constexpr bool kAdjacent = kOperands * kTiles > kMostStreams;

 public:
  // From a member's tile to its next, in matrices.
  static constexpr int64_t kAdvance = (kAdjacent ? kTiles : 1) * kLanes<V>;  // NOLINT(bugprone-branch-clone)

  HWY_INLINE Squad(Member (&members)[kTiles], int64_t count)
      : members_(members),
        count_(count),
        spacing_(kAdjacent ? kLanes<V> : round_up(ceil_div(count, kTiles), kLanes<V>)) {}

  // Gives each member its next tile, or its first. Returns false at the end.
  HWY_INLINE bool advance() {
    first_ += kAdvance;
    end_ = kAdjacent ? std::min(first_ + kAdvance, count_) : count_;
    return first_ < (kAdjacent ? count_ : spacing_);
  }

  // Calls `stage(member, index)` for each tile, whose first matrix is at `index`.
  template <class Stage>
  HWY_INLINE void each(const Stage& stage) const {
    Member* member = members_;
    int64_t index = first_;
    do {
      stage(*member++, index);
    } while (kTiles > 1 && (index += kAdjacent ? kLanes<V> : spacing_) < end_);
  }

 private:
  Member* members_;
  int64_t count_, spacing_;
  int64_t first_ = -kAdvance, end_ = 0;
};

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
