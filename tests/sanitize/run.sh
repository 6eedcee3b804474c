#!/usr/bin/env bash
# Usage: run.sh BUILD PYTEST_ARGUMENT...   (run by `make test-sanitize` and `make test-threads`)
# Runs the unit and API tests of a build with sanitizers. It fails if any process has made a report.
set -uo pipefail
build=$(realpath "$1")
reports=$build/reports.txt
status=0
: >"$reports"

for source in tests/unit/*.c; do "$build/${source%.c}" >"$build/unit.log" 2>&1 || { cat "$build/unit.log" && status=1; }; done
SHOAL_BIN=$build/shoal "$PYTHON" -m pytest -q --dist loadfile -m 'not unsanitized' "${@:2}" || status=1
if [[ -s $reports ]]; then
    head -n 300 "$reports"
    echo "A sanitizer has reported. All of it is in $reports." >&2
    status=1
fi
exit $status
