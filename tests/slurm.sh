#!/usr/bin/env bash
# Usage: slurm.sh SHOAL   (run by `make test-slurm`)
# Starts a one-node Slurm cluster on loopback, and holds a job array's output against the unsharded run's.
set -euo pipefail
# Slurm listens at the address of the host's name, so it gets a namespace in which that is localhost.
if ((EUID != 0)); then exec sudo "$0" "$@"; fi
if [[ $(hostname) != localhost ]]; then exec unshare --uts sh -c 'hostname localhost && exec "$@"' sh "$0" "$@"; fi

export SHOAL=$1
script=$(realpath "$(dirname "$0")/../deploy/slurm.sh")
folder=$(mktemp -d)
cd "$folder"
export SLURM_CONF=$folder/slurm.conf
PATH=$PATH:/usr/sbin
daemons=()

clean_up() {
    local status=$?
    ((status == 0)) || tail -n 20 ./*.log slurm-*.out || true
    ((${#daemons[@]} < 3)) || timeout 10 scancel --partition all || true
    kill "${daemons[@]}" || true
    wait
    rm -rf "$folder"
}
trap clean_up EXIT

await() {
    for _ in {1..600}; do
        if "$@"; then return; fi
        sleep 0.1
    done
    echo "Gave up waiting for: $*" >&2
    return 1
}

free_port() { python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }
node_is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

start_cluster() {
    mkdir controller node
    cat >slurm.conf <<END
ClusterName=shoal
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/controller
SlurmdSpoolDir=$folder/node
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
END
    mungekey --create --keyfile munge.key
    munged --foreground --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
        --pid-file "$folder/munged.pid" --seed-file "$folder/munged.seed" >munged.log 2>&1 &
    daemons+=($!)
    await test -S munge.socket
    slurmctld -D >slurmctld.log 2>&1 &
    daemons+=($!)
    slurmd -D -N localhost >slurmd.log 2>&1 &
    daemons+=($!)
    await node_is_idle
}

start_cluster
sinfo --version

echo "An array of three tasks, numbered 3, 5 and 7:"
cat >sweep.json <<'END'
{"model": "boids", "count": 512, "steps": 200, "measure_every": 10,
 "sweep": {"params.radius": [0.5, 1, 2, 3], "seed": [1, 2]}, "outputs": [{"format": "ply", "every": 100}]}
END
"$SHOAL" run sweep.json --out whole
sbatch --wait --array=3-7:2 "$script" sweep.json sharded
cat slurm-*.out
[[ $(grep -lE '^([23]) of \1 runs done' slurm-*.out | wc -l) == 3 ]]
diff --recursive whole sharded

echo "An array that is cancelled, and submitted again:"
cat >long.json <<'END'
{"model": "boids", "count": 512, "steps": 10000, "sweep": {"seed": [1, 2]}, "outputs": [{"format": "npz", "every": 200}]}
END
rm slurm-*.out
"$SHOAL" run long.json --out unbroken
array=$(sbatch --parsable --array=0-1 "$script" long.json resumed)
await test -e resumed/run-0000/step-000200.npz -a -e resumed/run-0001/step-000200.npz
scancel "$array"
await queue_is_empty
sbatch --wait --array=0-1 "$script" long.json resumed
cat slurm-*.out
grep -q 'goes on from step' slurm-*.out
diff --recursive unbroken resumed
echo "Both arrays equal their unsharded runs."
