#!/usr/bin/env bash
# Usage: notices.sh viewer | libraries FILE...
# Prints the licences of the npm packages that are compiled into the viewer, or of these shared libraries.
set -euo pipefail

heading() { printf '\n========== %s ==========\n\n' "$*"; }

declared() { node -p 'require(process.argv[1])[process.argv[2]]' "$1/package.json" "$2"; }

viewer() {
    echo "The viewer in the program includes these npm packages."
    local folders folder
    folders=$(npm --prefix "$(dirname "$0")/../web" ls --omit=dev --all --parseable | grep /node_modules/ | sort -u)
    while read -r folder; do
        heading "$(declared "$folder" name) $(declared "$folder" version)"
        cat "$folder"/[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]* 2>/dev/null && continue
        echo "It has no licence file. It declares the $(declared "$folder" license) licence, and its code has this notice:"
        grep -rh --include='*.js' '^/\*!' "$folder" | sort -u
    done <<<"$folders"
}

# dpkg knows a file by the path that its package used, which may lack the /usr.
owner() {
    local path
    path=$(realpath "$1")
    { dpkg-query --search "$path" || dpkg-query --search "${path#/usr}"; } 2>/dev/null | sed -n '$s/: .*//p'
}

libraries() {
    echo "These libraries are unchanged copies. 'apt-get source NAME=VERSION' gives the source of each."
    local library package notices=() licence
    local -A files
    for library in "$@"; do
        if package=$(owner "$library"); then files[$package]+=" ${library##*/}"; else
            heading "${library##*/}"
            echo "No Debian package holds $library. Add its notice before you pass this folder on." | tee /dev/stderr
        fi
    done
    ((${#files[@]})) || return 0
    for package in $(printf '%s\n' "${!files[@]}" | sort); do
        # shellcheck disable=SC2016 # These are dpkg's variables.
        heading "${files[$package]# }, from $(dpkg-query -W -f '${source:Package}=${source:Version}' "$package")"
        notices+=("/usr/share/doc/${package%:*}/copyright")
        cat "${notices[-1]}"
    done
    # Debian's notices leave out the text of the common licences.
    for licence in /usr/share/common-licenses/*; do
        grep -qE "$licence([^-.[:alnum:]]|\.?$|\. )" "${notices[@]}" || continue
        heading "$licence"
        cat "$licence"
    done
}

case ${1:-} in
viewer | libraries) "$@" ;;
*)
    echo "Usage: notices.sh viewer | libraries FILE..." >&2
    exit 2
    ;;
esac
