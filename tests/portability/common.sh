# Sourced by each script here, which then runs at the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# require COMMAND PACKAGE
require() { command -v "$1" >/dev/null || { echo "This needs $1, from the package $2." >&2; exit 1; }; }

# fetch OPTION... -- COMMAND...: runs an apt-get command that downloads into the current folder. apt keeps its
# lists there too, so the machine's own packages stay as they are.
fetch() {
  local options=(-qq -o Dir::State="$PWD" -o Dir::Cache="$PWD" -o Dir::State::status=/dev/null
    -o APT::Sandbox::User="$(id -un)")
  while [[ $1 != -- ]]; do options+=(-o "$1") && shift; done
  mkdir -p lists/partial
  apt-get "${options[@]}" update
  apt-get "${options[@]}" "${@:2}"
}

# unpack ARCHITECTURE FOLDER PACKAGE...: puts Debian packages, without their dependencies, into a new folder.
unpack() (
  [[ ! -d $2 ]] || return 0
  mkdir -p "$2.part/apt"
  cd "$2.part/apt"
  fetch APT::Architecture="$1" APT::Architectures="$1" -- download "${@:3}"
  for package in *.deb; do dpkg-deb -x "$package" ..; done
  mv "$2.part" "$2"
)

# The test programs that reach the SIMD kernels.
programs=(test_c test_simd test_batch test_lanes test_blocked test_quantile test_fuzz test_memory)

# run_programs BUILD EMULATOR...
run_programs() {
  local program status=0
  for program in "${programs[@]}"; do
    echo "== $program"
    "${@:2}" "$1/tests/$program" || status=1
  done
  return $status
}
