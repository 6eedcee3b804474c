#!/usr/bin/env bash
# Usage: dist.sh BINARY FOLDER
# Fills FOLDER with the program and all that it loads, except glibc and the GPU driver.
set -euo pipefail
binary=$1 folder=$2
here=$(dirname "$0")
libraries=$folder/lib/shoal

rm -rf "$folder"
mkdir -p "$folder/bin" "$libraries" "$folder/share/egl_vendor.d"
strip --strip-debug -o "$folder/bin/shoal" "$binary"
install -m 755 "$here/launcher.sh" "$folder/shoal"
install -m 644 "$here/nvidia-egl.json" "$folder/share/egl_vendor.d/10_nvidia.json"

# libepoxy opens the GL loader at run time, so ldd doesn't list it.
loader=("$(cc -print-file-name=libEGL.so.1)" "$(cc -print-file-name=libOpenGL.so.0)")
cp -L "${loader[@]}" "$libraries"
ldd "$binary" "${loader[@]}" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ { print $3 }' | sort -u |
    xargs cp -L -t "$libraries"
echo "$folder: $(du -sh "$folder" | cut -f1). Copy it anywhere, and run its ./shoal."
