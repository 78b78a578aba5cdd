// Life inside other people's processes. `host SCENARIO` plays one host, and exits with 0 if all went well.
#include "host.h"

int main(int argc, char** argv) try {
  using namespace sheaf::test;
  Scenarios scenarios = process_scenarios();
  scenarios.merge(thread_scenarios());
  require(argc == 2 && scenarios.contains(argv[1]), "usage: host SCENARIO");
  scenarios.at(argv[1])();
} catch (const std::exception& error) {
  std::fprintf(stderr, "failed: %s\n", error.what());
  return EXIT_FAILURE;
}
