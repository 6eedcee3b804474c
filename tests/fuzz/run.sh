#!/usr/bin/env bash
# Usage: run.sh BUILD --seconds N | --runs N  [NAME...]   (run by `make fuzz`)
# Runs a target for each folder in BUILD/seeds, which is named TARGET or TARGET.KIND. With --seconds, what it finds
# adds up in BUILD/corpus. With --runs, it starts from the seeds alone, with fixed random numbers.
set -euo pipefail
build=$(realpath "$1") mode=$2 amount=$3
shift 3
names=("$@")
(($#)) || mapfile -t names < <(ls "$build/seeds")

# Several targets sync files for each input, which is slow on a disk.
scratch=$(mktemp -d -p /dev/shm shoal-fuzz.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
export TMPDIR=$scratch
mkdir -p "$build/findings"

failed=()
for name in "${names[@]}"; do
    if [[ $mode == --runs ]]; then
        corpus=$scratch/$name limit=(-runs="$amount" -seed=1)
    else
        corpus=$build/corpus/$name limit=(-max_total_time="$amount")
    fi
    mkdir -p "$corpus"
    log=$build/findings/$name.log
    if "$build/tests/fuzz/${name%.*}" "${limit[@]}" -timeout=20 -rss_limit_mb=4096 -max_len=32768 -close_fd_mask=2 \
        -artifact_prefix="$build/findings/$name-" "$corpus" "$build/seeds/$name" >"$log" 2>&1; then
        printf '%-16s %s, %s\n' "$name" "$(grep '^Done' "$log")" "$(grep -o 'cov: [0-9]*' "$log" | tail -n 1)"
    else
        grep -vE '^([#"]|INFO:|\s+NEW_FUNC)|fuzzer::|libc.start' "$log" | tail -n 80
        failed+=("$name")
    fi
done
((${#failed[@]} == 0)) || { echo "Failed: ${failed[*]}. Give the input's file to the target to repeat it." >&2 && exit 1; }
