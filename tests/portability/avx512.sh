#!/usr/bin/env bash
# Runs the default build's tests on AVX-512. qemu lacks it, so this boots Debian's kernel on Bochs's Skylake-X.
# Bochs is some hundred times slower than the machine. Each argument is a command, by default a test program.
source "$(dirname "$0")/common.sh"
require bochs 'bochs, with bochs-term'
require genisoimage genisoimage
work=$PWD/build-avx512
(($#)) || set -- "${programs[@]:1}"
set -- test_c "$@"  # it names the SIMD target

kernel=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2 }')
unpack amd64 "$work/root" "$kernel" busybox-static isolinux syslinux-common
busybox=$(find "$work/root" -type f -path '*bin/busybox')
cmake --preset default
cmake --build build --target "${@%% *}"

# The guest's only file system holds the programs, their libraries, and a script that runs them.
rm -rf "$work"/{guest,disc,serial.txt}
mkdir -p "$work"/{guest/{bin,proc,sys},disc}
cp "$busybox" "$work/guest/bin"
for program in "${@%% *}"; do
  strip "build/tests/$program" -o "$work/guest/bin/$program"
  ldd "build/tests/$program" | grep -o '/[^ ]*' | xargs cp -L --parents -t "$work/guest"
done
cd "$work"
{
  echo '#!/bin/busybox sh'
  echo 'busybox mount -t proc proc /proc; busybox mount -t sysfs sys /sys'
  for command in "$@"; do echo "echo == ${command%% *} && /bin/$command &&"; done
  echo 'echo All passed.; busybox sleep 1; busybox poweroff -f'
} >guest/init
chmod +x guest/init
(cd guest && find . | "$busybox" cpio -o -H newc) >disc/initrd
cp root/boot/vmlinuz-* disc/linux
cp root/usr/lib/ISOLINUX/isolinux.bin root/usr/lib/syslinux/modules/bios/ldlinux.c32 disc
# Linux turns AVX off if it sees the size that Bochs reports for the compacted XSAVE area.
echo 'default linux initrd=initrd console=ttyS0,115200 quiet mitigations=off cryptomgr.notests' \
  'clearcpuid=xsaves,xsavec' >disc/isolinux.cfg
genisoimage -quiet -o disc.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table disc

cat >bochsrc <<'END'
cpu: model=corei7_skylake_x, ips=200000000
memory: guest=1536, host=1536
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=serial.txt
display_library: term
sound: driver=dummy
log: bochs.log
END
# Debian's Bochs starts in its debugger, and ends with an error when the guest powers off.
echo continue | TERM=vt100 bochs -q -f bochsrc >bochs.out 2>&1 || true
cat serial.txt
grep -q AVX3 serial.txt && grep -q '^All passed' serial.txt
