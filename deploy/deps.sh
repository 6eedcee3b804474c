#!/usr/bin/env bash
# Usage: deps.sh GROUP...   (build, test, slurm, bench, lint, sanitize, deb, root, machine)
# Installs the Debian or Ubuntu packages that those groups need and this machine lacks, and says which.
set -euo pipefail

wanted=()
# For a program that is often installed some other way.
want_program() { command -v "$1" >/dev/null || wanted+=("$2"); }

for group in "$@"; do
    case $group in
    build)
        wanted+=(gcc libc6-dev pkg-config libmicrohttpd-dev libwebsockets-dev libjansson-dev libepoxy-dev libxxhash-dev
            libspng-dev libturbojpeg0-dev libexif-dev libvpx-dev libzip-dev libseccomp-dev libcsv-dev zlib1g-dev libegl1 libopengl0
            libegl-mesa0 libgl1-mesa-dri ca-certificates)
        want_program npm npm
        ;;
    test)
        wanted+=(libcmocka-dev python3-pytest python3-pytest-xdist python3-numpy python3-aiohttp python3-jsonschema python3-pil curl
            python3-meshio python3-vtk9 python3-prometheus-client openssl)
        want_program ffmpeg ffmpeg
        want_program nginx nginx-light
        # Ubuntu's package has another name, and installs the snap.
        browser=chromium
        if grep -qsx 'ID=ubuntu' /etc/os-release; then browser=chromium-browser; fi
        [[ ${CHROMIUM:-} ]] || want_program "$browser" "$browser"
        ;;
    slurm) wanted+=(slurmctld slurmd slurm-client munge python3) ;;
    bench) wanted+=(python3-numpy python3-aiohttp) ;;
    lint) wanted+=(libcmocka-dev clang-format clang-tidy libclang-rt-dev shellcheck) ;;
    sanitize) wanted+=(clang libclang-rt-dev llvm python3-numpy python3-pytest) ;;
    deb) wanted+=(dpkg-dev) ;;
    root) wanted+=(debootstrap debian-archive-keyring ca-certificates git) ;;
    machine) wanted+=(qemu-system-x86 e2fsprogs) ;;
    *)
        echo "deps.sh: there is no group '$group'" >&2
        exit 2
        ;;
    esac
done

if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. If the build fails, install its packages for: ${wanted[*]}" >&2
    exit 0
fi

missing=()
for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing with apt-get, which may take a few minutes: ${missing[*]}"
as_root=()
((EUID == 0)) || as_root=(sudo)
# dpkg prints thousands of lines, which would bury the one above. Without a pty, its errors still reach stderr.
if ! "${as_root[@]}" apt-get update -qq ||
    ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null; then
    echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
fi
