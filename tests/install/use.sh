#!/usr/bin/env bash
# Usage: use.sh   (run by roots.sh, as an ordinary user in an empty home)
# Runs a job and serves a session with the shoal on the PATH.
set -euxo pipefail
((EUID != 0))
cd

echo '{"model": "boids", "count": 1024, "steps": 50, "sweep": {"seed": [1, 2]},
       "outputs": [{"format": "npz"}, {"format": "png"}]}' >job.json
shoal run job.json --out out
[[ $(grep -c ',done,' out/results.csv) == 2 ]]

coproc shoal serve --listen 127.0.0.1:0
daemon=$COPROC_PID
read -r -t 60 greeting <&"${COPROC[0]}"
url=${greeting##* }
api() { curl -sS --fail-with-body -K ~/.local/state/shoal/curlrc "$url$1" "${@:2}"; }
api /v1/sessions -d '{"name": "flock", "model": "boids", "count": 1024, "seed": 2, "paused": true}' -o /dev/null
api /v1/sessions/flock/step -d '{"steps": 50}' -o /dev/null
api /v1/sessions/flock/state.npz -o live.npz
cmp live.npz out/run-0001/step-000050.npz
api /v1/sessions/flock/frame.png -o frame.png
[[ $(head -c 4 frame.png) == ?PNG ]]
api / | grep -c "<script"
kill "$daemon"
wait "$daemon"

prefix=$(dirname "$(command -v shoal)")/..
zgrep -c SHOAL_LISTEN "$prefix"/share/man/man1/shoal.1*
grep -q "^ExecStart=$(realpath "$prefix")/bin/shoal " "$prefix/lib/systemd/system/shoal.service"
grep -rq '^========== three ' "$prefix/share/doc/shoal"
