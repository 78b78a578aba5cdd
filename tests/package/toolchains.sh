# Sourced after common.sh. Keeps Cargo, Go and Julia off the network, and their files in the work folder.
use_fresh_install
cp -r "$root/capi/bindings"/{rust,go,julia} .

# Debian 12 and 13 lack ndarray, so the crates are those of Debian 14, from this system's mirror. They are
# only sources: they are unpacked into a cache, and nothing is installed.
fetch_crates() (
  mkdir -p apt/lists/partial apt/debs
  cd apt
  source /etc/os-release
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $VERSION_CODENAME" \
    'Component: main' | sed -n 1p)
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >sources.list
  apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::Cache=$PWD"
    -o "Dir::State::Lists=$PWD/lists" -o Dir::State::Status=/dev/null -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  packages=$("${apt[@]}" install --simulate --no-install-recommends librust-{pkg-config,ndarray,nalgebra}-dev |
    awk '$1 == "Inst" && $2 ~ /^librust-/ { print $2 }')
  (cd debs && "${apt[@]}" download $packages)
  for deb in debs/*.deb; do dpkg-deb --extract "$deb" unpacked; done
  mkdir -p "$(dirname "$1")"
  mv unpacked/usr/share/cargo/registry "$1"
)

use_debian_crates() {
  local crates=${XDG_CACHE_HOME:-$HOME/.cache}/sheaf/crates
  [[ -d $crates ]] || fetch_crates "$crates"
  export CARGO_HOME=$work/.cargo CARGO_TARGET_DIR=$work/target
  mkdir -p "$CARGO_HOME"
  printf 'source.crates-io.replace-with = "debian"\nsource.debian.directory = "%s"\n' "$crates" \
    >"$CARGO_HOME/config.toml"
}

export CC=cc CGO_ENABLED=1 GOPROXY=off GOTOOLCHAIN=local GOMODCACHE=$work/go-modules GOFLAGS=-modcacherw

# Without any registry, Pkg would fetch one.
mkdir -p depot/registries/Empty
printf 'name = "Empty"\nuuid = "5e7f0c52-8f0e-4a52-9c55-3d1a6f0b7e11"\n[packages]\n' >depot/registries/Empty/Registry.toml
export JULIA_DEPOT_PATH=$work/depot: JULIA_PKG_SERVER= JULIA_PKG_OFFLINE=true
