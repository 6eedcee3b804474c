#!/usr/bin/env bash
# Usage: service.sh   (run by roots.sh, as root in a virtual machine that has the package)
# Uses the systemd service, and prints SERVICE PASSED.
set -euxo pipefail
trap 'journalctl --no-pager -u shoal' ERR

api() { curl -sS --fail-with-body -K /var/lib/shoal/curlrc "http://127.0.0.1:8470$1" "${@:2}"; }
await() { until "$@"; do systemctl is-active -q shoal && sleep 1 || return 1; done; }
is_up() { curl -so /dev/null http://127.0.0.1:8470/healthz; }
is_back() { api /v1/sessions/flock | grep -c '"recovering": false'; }
job_has_ended() { api /v1/jobs | grep -cE '"status": "(done|failed)"'; }

# A render node with no GPU behind it shows that the sandbox lets the service open one, and no other device.
modprobe vgem
udevadm settle
chmod 666 /dev/kmsg
mkdir /run/systemd/system/shoal.service.d
printf '%s\n' '[Service]' "ExecStartPre=sh -c 'true <>/dev/dri/renderD128 && ! true >/dev/kmsg'" \
    >/run/systemd/system/shoal.service.d/devices.conf
[[ $(systemctl is-active shoal) == inactive ]]
systemctl enable --now shoal
await is_up

api /v1/sessions -d '{"name": "flock", "model": "boids", "count": 64, "paused": true}' -o /dev/null
api /v1/sessions/flock/step -d '{"steps": 5}' -o /dev/null
api /v1/sessions/flock/state.npz -o /run/before.npz
api /v1/jobs -d '{"model": "attractors", "count": 64, "steps": 5}' -o /dev/null
await job_has_ended
api /v1/jobs | grep -c '"status": "done"'

systemctl restart shoal
await is_up
await is_back
api /v1/sessions/flock/state.npz | cmp - /run/before.npz
[[ $(find /var/cache/shoal/shoal -type f | wc -l) -gt 1 ]]
[[ $(journalctl -u shoal | grep -cFf /var/lib/shoal/token) == 0 ]]

dpkg --purge shoal
[[ $(systemctl is-active shoal) == inactive && -e /var/lib/shoal/token ]]
echo SERVICE PASSED
