#!/usr/bin/env bash
# Runs NAME.tpr on several nodes, with a rank for each GPU, or continues it. Options given to sbatch replace those below.
#
#   sbatch many-nodes.sh NAME [FLAG...]
#
#SBATCH --job-name=halite
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=2
#SBATCH --exclusive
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

# Ranks that follow each other have neighbouring domains, so they are kept on one node.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" --distribution=block \
    halite run "${name[@]}" "${checkpoint[@]}" "${@:2}"
