#include "core/threads/cpus.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "core/threads/threads.h"
#include "support/catch.h"

namespace sheaf::test {
namespace {

// The quota of a process with this /proc/self/cgroup, given these files under the mount.
int quota(const std::string& membership, std::map<std::string, std::string> files) {
  const auto mount = std::filesystem::temp_directory_path() / ("sheaf-cgroup-" + std::to_string(getpid()));
  files["membership"] = membership;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((mount / name).parent_path());
    std::ofstream(mount / name) << text << '\n';
  }
  const int cpus = cgroup_cpu_quota((mount / "membership").c_str(), mount.c_str());
  std::filesystem::remove_all(mount);
  return cpus;
}

}  // namespace

TEST_CASE("a cgroup's quota is the tightest on the way to the root, rounded up") {
  CHECK(quota("0::/", {{"cpu.max", "250000 100000"}}) == 3);
  CHECK(quota("0::/", {{"cpu.max", "1000 100000"}}) == 1);
  CHECK(quota("0::/a/b:c", {{"a/b:c/cpu.max", "200000 100000"}, {"a/cpu.max", "max 100000"}}) == 2);
  CHECK(quota("0::/a/b", {{"a/b/cpu.max", "800000 100000"}, {"a/cpu.max", "200000 50000"}}) == 4);
  CHECK(quota("5:cpuset:/other\n4:cpuacct,cpu:/docker/unseen\n0::/",
              {{"cpu/cpu.cfs_quota_us", "600000"},
               {"cpu/cpu.cfs_period_us", "100000"},
               {"cpu/other/cpu.cfs_quota_us", "100000"},
               {"cpu/other/cpu.cfs_period_us", "100000"}}) == 6);
}

TEST_CASE("a cgroup without a quota, or one that cannot be read, sets no limit") {
  CHECK(quota("0::/", {{"cpu.max", "max 100000"}}) == kNoQuota);
  CHECK(quota("1:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}) == kNoQuota);
  CHECK(quota("0::/", {{"cpu.max", "100000 0"}}) == kNoQuota);
  CHECK(quota("nonsense\n1:cpu", {{"cpu.max", "100000 100000"}}) == kNoQuota);
  CHECK(cgroup_cpu_quota("/no/such/file") == kNoQuota);
}

TEST_CASE("an explicit limit is obeyed past the CPUs, within reason") {
  CHECK(thread_limit({.threads = 256}) == 256);
  CHECK(thread_limit({.threads = INT32_MAX}) == std::max<int64_t>(256, sysconf(_SC_NPROCESSORS_ONLN)));
}

}  // namespace sheaf::test
