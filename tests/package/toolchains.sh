# Sourced after common.sh. Keeps Cargo, Go and Julia off the network, and their files in the work folder.
use_fresh_install
cp -r "$root/capi/bindings"/{rust,go,julia} .

mkdir -p .cargo
cat >.cargo/config.toml <<'END'
source.crates-io.replace-with = "debian"
source.debian.directory = "/usr/share/cargo/registry"
END
export CARGO_HOME=$work/.cargo CARGO_TARGET_DIR=$work/target

export CC=cc CGO_ENABLED=1 GOPROXY=off GOTOOLCHAIN=local

# Without any registry, Pkg would fetch one.
mkdir -p depot/registries/Empty
printf 'name = "Empty"\nuuid = "5e7f0c52-8f0e-4a52-9c55-3d1a6f0b7e11"\n[packages]\n' >depot/registries/Empty/Registry.toml
export JULIA_DEPOT_PATH=$work/depot: JULIA_PKG_SERVER= JULIA_PKG_OFFLINE=true
