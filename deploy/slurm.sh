#!/usr/bin/env bash
# Runs a job as a Slurm array, in which each task takes a share of the runs:
#
#   sbatch --array=0-7 --gpus=1 deploy/slurm.sh sweep.json out [OPTIONS of shoal run]
#
# All nodes must see the job's files and the folder `out`. SHOAL names the program, if it isn't on the PATH.
# If a task runs out of time, submit the same command again: every run goes on from its checkpoint.
#
#SBATCH --job-name=shoal
#SBATCH --ntasks=1
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:TERM@60
set -euo pipefail

exec "${SHOAL:-shoal}" run "${1:?give the job file}" --out "${2:?give the output folder}" "${@:3}"
