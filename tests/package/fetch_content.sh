#!/usr/bin/env bash
# A C project builds the committed sheaf from a git URL. Unoptimised portable kernels keep this short.
source "$(dirname "$0")/common.sh"

run_consumer -DSHEAF_URL="$(committed_url)" \
  -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0 -DSHEAF_SIMD_TARGETS=0
