#!/usr/bin/env bash
# Runs the concurrent tests under ThreadSanitizer. It cannot see a hand-over inside code that it has not
# instrumented, so this first builds the distribution's source of oneTBB with it.
source "$(dirname "$0")/common.sh"
tbb=$PWD/build-races/tbb

[[ -d $tbb/prefix ]] || (
  mkdir -p "$tbb"
  cd "$tbb"
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' \
    "Origin: $(dpkg-vendor --query Vendor)" | sort -u >sources.list
  fetch Dir::Etc::SourceList="$PWD/sources.list" Dir::Etc::SourceParts=/dev/null -- source onetbb
  cmake -S onetbb-*/ -B build -G Ninja -DTBB_SANITIZE=thread -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF \
    -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON -DCMAKE_INSTALL_PREFIX="$PWD/prefix"
  cmake --build build --target install
)

cmake --preset races -DCMAKE_PREFIX_PATH="$tbb/prefix"
cmake --build build-races --target test_core host
ctest --test-dir build-races --output-on-failure -L concurrent
