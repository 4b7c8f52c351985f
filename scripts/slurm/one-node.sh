#!/usr/bin/env bash
# Runs NAME.tpr on the GPUs of one node, or continues it. Options given to sbatch replace those below.
#
#   sbatch one-node.sh NAME [FLAG...]
#
#SBATCH --job-name=halite
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=2
#SBATCH --time=24:00:00
set -euo pipefail

# The run's name and -cpi are defaults, which the flags may replace. A run goes on from the checkpoint that it writes.
name=(-deffnm "${1:?name the run, as md for md.tpr}")
checkpoint=(-cpi)
previous=
for word in "${@:2}"; do
    case $word in
    -deffnm | --deffnm) name=() ;;
    -cpi | --cpi | -rerun | --rerun) checkpoint=() ;;
    -*) ;;
    *) [[ ${#checkpoint[@]} == 0 || $previous != ?(-)-cpo ]] || checkpoint=(-cpi "$word") ;;
    esac
    previous=$word
done

# A rank needs one core, and the first has a second thread that writes. srun does not always inherit their number.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    halite run "${name[@]}" "${checkpoint[@]}" "${@:2}"
