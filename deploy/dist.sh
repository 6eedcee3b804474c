#!/usr/bin/env bash
# Usage: dist.sh BINARY NOTICES FOLDER
# Fills FOLDER with the program and all that it loads, except glibc and the GPU driver, and with their notices.
set -euo pipefail
binary=$1 notices=$2 folder=$3
here=$(dirname "$0")
libraries=$folder/lib/shoal

rm -rf "$folder"
mkdir -p "$folder/bin" "$libraries" "$folder/share/egl_vendor.d"
strip --strip-debug -o "$folder/bin/shoal" "$binary"
install -m 755 "$here/launcher.sh" "$folder/shoal"
install -m 644 "$here/nvidia-egl.json" "$folder/share/egl_vendor.d/10_nvidia.json"

# libepoxy opens the GL loader at run time, so ldd doesn't list it.
loader=("$(cc -print-file-name=libEGL.so.1)" "$(cc -print-file-name=libOpenGL.so.0)")
mapfile -t bundled < <(ldd "$binary" "${loader[@]}" |
    awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ { print $3 }' | sort -u)
bundled+=("${loader[@]}")
cp -L -t "$libraries" "${bundled[@]}"
{ cat "$notices" && echo && "$here/notices.sh" libraries "${bundled[@]}"; } >"$folder/NOTICES.txt"
echo "$folder: $(du -sh "$folder" | cut -f1). Copy it anywhere, and run its ./shoal."
