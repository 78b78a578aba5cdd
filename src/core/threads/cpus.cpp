#include "core/threads/cpus.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "core/integer.h"

namespace sheaf {
namespace {

// Not on the heap, lest a brief shortage of memory hide the quota for good.
using Text = std::array<char, PATH_MAX>;

// Empty if the file cannot be read.
Text read_file(const char* path) {
  Text text{};
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  if (read(file, text.data(), text.size() - 1) < 0) text[0] = '\0';
  close(file);
  return text;
}

// Version 2 has "QUOTA PERIOD" or "max PERIOD" in one file. Version 1 has two files, and -1 for no quota.
int quota_of_group(const char* mount, std::string_view group, bool is_version_2) {
  const auto setting = [&](const char* name) {
    Text path;
    const int length =
        std::snprintf(path.data(), path.size(), "%s%s%.*s/%s", mount, is_version_2 ? "" : "/cpu",
                      static_cast<int>(group.size()), group.data(), name);
    return length < std::ssize(path) ? read_file(path.data()) : Text{};
  };
  const Text text = setting(is_version_2 ? "cpu.max" : "cpu.cfs_quota_us");
  char* rest = nullptr;
  const int64_t quota = std::strtoll(text.data(), &rest, 10);
  if (quota <= 0) return kNoQuota;
  const int64_t period = std::atoll(is_version_2 ? rest : setting("cpu.cfs_period_us").data());
  return period > 0 ? static_cast<int>(std::min<int64_t>(ceil_div(quota, period), kNoQuota)) : kNoQuota;
}

// A container may see its own group at the mount's root, whatever the group's name; the walk ends there.
int quota_with_ancestors(const char* mount, std::string_view group, bool is_version_2) {
  int quota = kNoQuota;
  for (size_t end = group.size(); end != std::string_view::npos; end = group.rfind('/')) {
    group = group.substr(0, end);
    quota = std::min(quota, quota_of_group(mount, group, is_version_2));
  }
  return quota;
}

std::atomic<int> counted_cpus{0};

[[gnu::constructor]] void count_again_in_children() {
  pthread_atfork(nullptr, nullptr, [] { counted_cpus = 0; });
}

}  // namespace

void CpuSet::add_those_of(pid_t thread) {
  CpuSet other;
  if (sched_getaffinity(thread, sizeof sets_, other.sets_) == 0)
    CPU_OR_S(sizeof sets_, sets_, sets_, other.sets_);
}

// Under OMP_PROC_BIND, libgomp pins the main thread as it loads, before it has any other. Only its places
// then tell which CPUs the process was given.
void CpuSet::add_openmp_places() {
  void* openmp = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (openmp == nullptr) return;
  const auto count_places = reinterpret_cast<int (*)()>(dlsym(openmp, "omp_get_num_places"));
  const auto count_cpus = reinterpret_cast<int (*)(int)>(dlsym(openmp, "omp_get_place_num_procs"));
  const auto list_cpus = reinterpret_cast<void (*)(int, int*)>(dlsym(openmp, "omp_get_place_proc_ids"));
  std::array<int, CPU_SETSIZE> cpus;
  for (int place = 0; count_places != nullptr && place < count_places(); ++place) {
    if (count_cpus(place) > std::ssize(cpus)) continue;
    list_cpus(place, cpus.data());
    for (int i = 0; i < count_cpus(place); ++i) CPU_SET_S(cpus[i], sizeof sets_, sets_);
  }
  dlclose(openmp);
}

CpuSet CpuSet::of_process() {
  CpuSet cpus;
  cpus.add_those_of(0);
  cpus.add_openmp_places();
  if (DIR* threads = opendir("/proc/self/task")) {
    while (const dirent* thread = readdir(threads)) cpus.add_those_of(std::atoi(thread->d_name));
    closedir(threads);
  }
  return cpus;
}

// Each line is "NUMBER:CONTROLLER,...:GROUP", with no controllers in version 2.
int cgroup_cpu_quota(const char* membership_file, const char* mount) {
  Text membership = read_file(membership_file);
  int quota = kNoQuota;
  for (char* lines = membership.data(); lines != nullptr;) {
    char* group = strsep(&lines, "\n");
    strsep(&group, ":");
    char* controllers = strsep(&group, ":");
    while (group != nullptr && controllers != nullptr) {
      const std::string_view name = strsep(&controllers, ",");
      if (name.empty() || name == "cpu")
        quota = std::min(quota, quota_with_ancestors(mount, group, name.empty()));
    }
  }
  return quota;
}

int available_cpus() {
  if (counted_cpus == 0) counted_cpus = std::clamp(CpuSet::of_process().count(), 1, cgroup_cpu_quota());
  return counted_cpus;
}

}  // namespace sheaf
