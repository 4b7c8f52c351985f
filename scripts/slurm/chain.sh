#!/usr/bin/env bash
# Runs NAME.tpr to its end, and requeues itself whenever the run pauses. An error or scancel ends the chain.
# Options given to sbatch replace those below. It is for one run of dynamics: leave out -multidir, and -nsteps,
# which would count afresh in each job.
#
#   sbatch chain.sh NAME [FLAG...]
#
#SBATCH --job-name=halite
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=2
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
name=${1:?name the run, as md for md.tpr}

srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    halite run -deffnm "$name" -cpi "${@:2}"

if grep --quiet '"status": "paused"' -- "$name.json"; then
    scontrol requeue "$SLURM_JOB_ID"
fi
