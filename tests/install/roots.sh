#!/usr/bin/env bash
# Usage: roots.sh package FILE.deb | service FILE.deb | clone | minimal   (run by deploy/install.mk)
# Makes a minimal Debian 12 root, and tries one way of installing there. A clone has what is committed.
set -euo pipefail
if ((EUID != 0)); then exec sudo "$0" "$@"; fi
here=$(realpath "$(dirname "$0")")
PATH=$PATH:/usr/sbin

# The mounts and the processes are in namespaces, and end with them.
if [[ ! ${SHOAL_TEST_ROOT:-} ]]; then
    SHOAL_TEST_ROOT=$(mktemp -d -p /var/tmp shoal-root.XXXXXX)
    export SHOAL_TEST_ROOT
    trap 'rm -rf --one-file-system "$SHOAL_TEST_ROOT"' EXIT
    unshare --mount --pid --fork --kill-child --mount-proc "$0" "$@"
    echo "$1: passed"
    exit
fi
root=$SHOAL_TEST_ROOT

in_root() {
    chroot "$root" env -i HOME=/root PATH=/usr/local/bin:/usr/bin:/usr/sbin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
        NODE_EXTRA_CA_CERTS=/etc/host-certificates.crt bash -euo pipefail -c "$1"
}
add() { in_root "apt-get update -qq && apt-get install -qq -y -o Dpkg::Use-Pty=0 $* >/dev/null"; }

make_root() {
    chmod 755 "$root"
    debootstrap --variant=minbase bookworm "$root" >/dev/null
    mount --bind "$root" "$root"
    mount -t proc proc "$root/proc"
    mount -t sysfs -o ro sysfs "$root/sys"
    mount -t tmpfs tmpfs "$root/dev/shm"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
    cp /etc/hosts "$root/etc/hosts"
    cp /etc/ssl/certs/ca-certificates.crt "$root/etc/host-certificates.crt"
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
}

clone_into_root() {
    git -c safe.directory='*' clone -q --bare --no-hardlinks "$here/../.." "$root/srv/shoal.git"
    add --no-install-recommends git make
    in_root 'git clone -q file:///srv/shoal.git /root/shoal'
}

use_as_user() {
    install "$here/use.sh" "$root/opt/use.sh"
    in_root 'useradd --create-home user && runuser --login user -c /opt/use.sh'
}

try_package() {
    cp "$1" "$root/opt/shoal.deb"
    add /opt/shoal.deb
    use_as_user
    in_root 'apt-get purge -qq -y shoal >/dev/null'
    [[ -z $(find "$root"/{usr,etc} -name '*shoal*') ]]
}

# The machine is emulated and has no network.
try_service() {
    cp "$1" "$root/opt/shoal.deb"
    install "$here/service.sh" "$root/opt/service.sh"
    add --no-install-recommends systemd-sysv udev kmod linux-image-amd64 /opt/shoal.deb libgl1-mesa-dri curl
    rm "$root/usr/sbin/policy-rc.d"
    umount "$root"/{proc,sys,dev/shm,dev/pts}
    mount -t tmpfs tmpfs /mnt
    mke2fs -q -t ext4 -d "$root" /mnt/disk 3G
    local test='systemd.run=/opt/service.sh systemd.run_success_action=poweroff systemd.run_failure_action=poweroff'
    timeout 3600 qemu-system-x86_64 -m 2G -cpu max -nic none -display none -serial stdio -no-reboot \
        -drive file=/mnt/disk,format=raw,if=virtio -kernel "$root"/boot/vmlinuz-* -initrd "$root"/boot/initrd.img-* \
        -append "root=/dev/vda rw console=ttyS0 quiet panic=-1 systemd.default_device_timeout_sec=600 $test" </dev/null |
        tee /mnt/console
    grep -q ': SERVICE PASSED' /mnt/console
}

try_clone() {
    clone_into_root
    in_root "cd /root/shoal && deploy/deps.sh build && make -s -j$(nproc) install"
    add --no-install-recommends curl
    # The user can't enter /root, where the checkout is.
    use_as_user
    in_root 'make -s -C /root/shoal uninstall'
    [[ -z $(find "$root/usr/local" -name '*shoal*') ]]
}

try_minimal() {
    clone_into_root
    # shellcheck disable=SC2016 # It expands in the root.
    in_root 'cd /root/shoal
        set -m
        coproc make run ARGS="--listen 127.0.0.1:0"
        until [[ ${line:-} == "Shoal "*" is listening on "* ]]; do read -r line <&"${COPROC[0]}"; done
        echo "$line"
        kill -INT -- "-$COPROC_PID"
        wait
        make test'
}

make_root
"try_$1" "${@:2}"
