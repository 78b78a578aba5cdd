#!/usr/bin/env bash
# The tarball and the .deb hold what they should, and work by pkg-config and find_package from any prefix.
source "$(dirname "$0")/common.sh"

mkdir tarball
tar -xf "$build"/packages/sheaf-*.tar.gz -C tarball --strip-components 1
dpkg-deb --extract "$build"/packages/sheaf_*.deb deb

for prefix in tarball deb/usr; do
  moved=$(mktemp -d -p "$work")/sheaf
  mv "$prefix" "$moved"
  use_prefix "$moved"
  grep -q 'The OpenBLAS Project' "$moved/share/doc/sheaf/NOTICE.OpenBLAS"
  grep -q 'University of Tennessee' "$moved/share/doc/sheaf/NOTICE.LAPACK"
  grep -qi 'google/highway' "$moved/share/doc/sheaf/NOTICE.Highway"
  grep -qi 'dlpack' "$moved/share/doc/sheaf/NOTICE.DLPack"
  grep -q 'Apache License' "$moved/share/doc/sheaf/LICENSE.Apache-2.0"
  if grep -rlF -e "$root" -e "$build" "$moved"; then exit 1; fi
  run_c "$root/tests/c/known_values.c"
  run_consumer
done

depends=$(dpkg-deb --field "$build"/packages/sheaf_*.deb Depends)
echo "Depends: $depends"
for package in libhwy libstdc++ libc6; do [[ $depends == *$package* ]]; done
[[ $depends != *blas* && $depends != *lapack* ]]
