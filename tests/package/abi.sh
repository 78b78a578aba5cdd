#!/usr/bin/env bash
# The library keeps every function and constant of the baseline in capi/abi, and exports nothing else.
# `abi.sh BUILD record` writes the baseline anew.
source "$(dirname "$0")/common.sh"
library=$build/libsheaf.so
baseline=$root/capi/abi

describe() {
  abidw --headers-dir "$root/include" --drop-private-types --exported-interfaces-only --no-architecture \
    --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --short-locs --type-id-style hash "$library"
}
constants() { cc -E -dM "$root/include/sheaf/sheaf.h" | grep -E '^#define SHEAF_\w+ \S' | sort; }
keeps() { abidiff --no-added-syms "$1" now.abi; }

if [[ ${2:-} == record ]]; then
  describe >"$baseline/libsheaf.abi"
  constants >"$baseline/constants.txt"
fi

describe >now.abi
[[ $(grep -c '<function-decl.* elf-symbol-id' now.abi) == $(grep -c '<elf-symbol ' now.abi) ]] # all have signatures
keeps "$baseline/libsheaf.abi"
constants >now.txt
if grep -vxFf now.txt "$baseline/constants.txt"; then echo 'These constants are changed or gone.'; exit 1; fi
if nm -D --defined-only "$library" | grep -vE ' (T sheaf_\w+@@|A )SHEAF_1\.[0-9]+$'; then exit 1; fi
readelf -d "$library" | grep -F 'soname: [libsheaf.so.1]'

# A program built against 1.0's header asks only for symbols of 1.0's version, and runs.
cc -std=c99 -I"$baseline/1.0" "$baseline/1.0/align_points.c" "$library" -lm -o old_program
[[ $(nm -D -u old_program | grep -o '@SHEAF_.*' | sort -u) == @SHEAF_1.0 ]]
LD_LIBRARY_PATH=$build ./old_program
nm -D "$library" | grep -F 'sheaf_solve@@SHEAF_1.1'

# The comparison can fail: it objects to a baseline in which a function lacks a parameter, but not to one
# that lacks the function.
sed "/<function-decl name='sheaf_det'/,/<\/function-decl>/{/name='flags'/d}" "$baseline/libsheaf.abi" >changed.abi
if keeps changed.abi; then echo 'abidiff missed a changed signature.'; exit 1; fi
sed "/<function-decl name='sheaf_det'/,/<\/function-decl>/d; /<elf-symbol name='sheaf_det'/d" \
  "$baseline/libsheaf.abi" >older.abi
keeps older.abi
