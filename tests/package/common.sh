# Sourced by each test here. A test takes the build folder, and runs in a folder outside the checkout.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(cd "${1:-$root/build}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

use_prefix() { source "$root/tests/package/use_prefix.sh" "$1"; }

use_fresh_install() {
  cmake --install "$build" --prefix "$work/prefix" >/dev/null
  use_prefix "$work/prefix"
}

# Builds a C program with pkg-config alone, and runs it.
run_c() {
  cc -std=c99 -O2 -Wall -Wextra -Wpedantic -Werror "$1" $(pkg-config --cflags --libs sheaf) -lm -o program
  ./program "${@:2}"
}

# Builds the CMake project in consumer/ with the given options, and runs its program.
run_consumer() {
  rm -rf consumer
  cp -r "$root/tests/package/consumer" consumer
  cp "$root/tests/c/known_values.c" consumer
  cmake -S consumer -B consumer/build -G Ninja "$@"
  cmake --build consumer/build
  env -u LD_LIBRARY_PATH consumer/build/job
}

# Prints the first block of code in the given language from a Markdown file.
code_block() { awk -v fence='```'"$1" '$0 == "```" && inside { exit } inside; $0 == fence { inside = 1 }' "$2"; }

# Prints the URL of a repository whose branch main holds the last commit's files. The checkout itself may be
# shallow or have no branch, which not every package manager can clone.
committed_url() {
  git init -q -b main "$work/repository"
  git -C "$root" archive HEAD | tar -x -C "$work/repository"
  git -C "$work/repository" add -A
  git -C "$work/repository" -c user.name=test -c user.email=test@localhost commit -q --no-gpg-sign -m sheaf
  echo "file://$work/repository"
}
