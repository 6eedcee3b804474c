#!/usr/bin/env bash
# Usage: lint.sh COMPILER_FLAG...   (run by `make lint`)
set -euo pipefail
cd "$(dirname "$0")/.."

# Debian has no ruff.
PATH=$PATH:$BUILD/ruff/bin
if ! command -v ruff >/dev/null; then
    echo "Installing ruff into $BUILD/ruff with micromamba. Without micromamba, put ruff on the PATH."
    micromamba create -q -y -p "$(realpath "$BUILD")/ruff" -c conda-forge ruff
fi

set -x
clang-format --dry-run -Werror server/*/*.[ch] tests/{unit,sanitize,fuzz,fuzz/support}/*.[ch]
"$CC" -fsyntax-only "$@" server/*/*.c
printf '%s\n' server/*/*.c tests/{unit,sanitize,fuzz,fuzz/support}/*.c |
    xargs -P "$(nproc)" -I FILE clang-tidy --quiet FILE -- "$@" -DREPORTS='""'
npm --prefix web run --silent lint
npm --prefix web run --silent check
ruff check --no-cache tests
ruff format --no-cache --check tests
shellcheck .ci/run deploy/*.{sh,bash} deploy/debian/{*.sh,post*,pre*} server/base/embed.sh tests/*.sh tests/*/*.sh
