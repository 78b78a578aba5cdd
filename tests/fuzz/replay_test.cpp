// Seeded runs of the fuzz target, for builds without libFuzzer.
#include "draw.h"
#include "support/catch.h"

namespace {

void replay(uint32_t first_seed, uint32_t count) {
  for (uint32_t seed = first_seed; seed < first_seed + count; ++seed) {
    const uint64_t bytes = seed * 0x9e3779b97f4a7c15;
    CAPTURE(seed);
    CHECK_NOTHROW(sheaf::fuzz::check_call({reinterpret_cast<const uint8_t*>(&bytes), sizeof bytes}));
  }
}

}  // namespace

TEST_CASE("random calls keep the promises of sheaf.h") { replay(0, 5000); }

// Run with: test_fuzz [more]
TEST_CASE("so do many more", "[.more]") { replay(5000, 50000); }
