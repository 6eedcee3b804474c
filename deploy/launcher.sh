#!/bin/sh
# Runs the Shoal of this folder. Containers often have NVIDIA's driver without the file that tells EGL about it,
# so this adds a folder with that file to the places where EGL looks.
self=$(command -p readlink -f "$0")
here=${self%/*}
usual=/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d
export __EGL_VENDOR_LIBRARY_DIRS="${__EGL_VENDOR_LIBRARY_DIRS:-$usual}:$here/share/egl_vendor.d"
exec "$here/bin/shoal" "$@"
