#!/usr/bin/env bash
# Lints and tests the crates, then runs the README's example on the committed ones, from a git URL.
source "$(dirname "$0")/common.sh"
source "$root/tests/package/toolchains.sh"
use_debian_crates

cd rust
cargo fmt --all --check
cargo clippy --quiet --workspace --all-targets --all-features -- -D warnings
cargo test --quiet --all-features

cargo new --quiet --vcs none ../user
cd ../user
echo "sheaf = { git = '$(committed_url)' }" >>Cargo.toml
code_block rust ../rust/README.md >src/main.rs
cargo run --quiet | diff - <(code_block text ../rust/README.md)
