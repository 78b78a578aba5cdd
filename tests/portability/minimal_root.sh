#!/usr/bin/env bash
# Usage: minimal_root.sh RELEASE COMMAND..., as root. Runs each `./dev COMMAND` on the last commit, in a Debian
# that has only the essential packages and apt.
#
#   SHEAF_ROOTS        a folder in which to keep the roots and use them again; by default each is new
#   SHEAF_ROOT_CCACHE  a folder to serve as the compiler's cache inside
source "$(dirname "$0")/common.sh"
require debootstrap debootstrap
release=$1

if [[ -n ${SHEAF_ROOTS:-} ]]; then
  root=$SHEAF_ROOTS/$release
else
  root=$(mktemp -d -p /var/tmp) # /tmp often forbids devices
  trap 'rm -rf --one-file-system "$root"' EXIT
  chmod 755 "$root"
fi

if [[ ! -d $root/sheaf ]]; then
  echo "== Installing Debian $release into $root"
  mkdir -p "$root"
  debootstrap --variant=minbase "$release" "$root" | sed '/^I: /d'
fi
rm -rf "$root/sheaf"
mkdir -p "$root/sheaf" "$root/root/.cache/ccache"
git -c safe.directory="$PWD" archive HEAD | tar -x -C "$root/sheaf"

# The mounts end with the namespace, however the commands end.
in_root() {
  unshare --mount bash -ec '
    mount -t proc proc "$1/proc"
    mount --rbind /sys "$1/sys"
    [[ -z $2 ]] || mount --bind "$2" "$1/root/.cache/ccache"
    exec chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin "${@:3}"' - "$root" "${SHEAF_ROOT_CCACHE:-}" "$@"
}

for command in "${@:2}"; do
  echo "== $release: ./dev $command"
  in_root /sheaf/dev "$command"
done
