// A short seeded run of the fuzz target, for builds without libFuzzer.
#include "draw.h"
#include "support/catch.h"

TEST_CASE("random calls keep the promises of sheaf.h") {
  for (uint32_t seed = 0; seed < 4000; ++seed) {
    const uint64_t bytes = seed * 0x9e3779b97f4a7c15;
    CAPTURE(seed);
    CHECK_NOTHROW(sheaf::fuzz::check_call({reinterpret_cast<const uint8_t*>(&bytes), sizeof bytes}));
  }
}
