#!/usr/bin/env bash
# Every C example, and every whole C program in the manual, builds against an install and succeeds.
source "$(dirname "$0")/common.sh"
use_fresh_install

mkdir manual
awk '/^```$/ { file = "" } file { print > file } /^```c$/ { file = "manual/" NR ".c" }' "$root"/{,docs/}*.md
for example in "$root"/docs/examples/*.c $(grep -rl 'int main' manual); do
  echo "== $example"
  run_c "$example"
done
