#!/usr/bin/env bash
# Runs the job scripts with many kinds of flags. srun and scontrol are stand-ins, and each job pauses at its first search.
#
#   tests/cluster/chain_test.sh PROGRAM
set -euo pipefail
PATH=$(dirname "$(realpath "$1")"):$PATH
scripts=$(realpath "$(dirname "$0")/../../scripts/slurm")
# shellcheck source=tests/cluster/checks.sh
source "$(dirname "$0")/checks.sh"
trap 'rm -r "$scratch"' EXIT

mkdir stand-ins
cat >stand-ins/srun <<'END'
#!/usr/bin/env bash
while [[ $1 == --* ]]; do shift; done
exec ${LAUNCHER-} "$@"
END
printf '#!/bin/sh\necho "$*" >requeued\n' >stand-ins/scontrol
printf '#!/bin/sh\n' >stand-ins/squeue
chmod +x stand-ins/*
unset "${!SLURM_@}"
export PATH=$scratch/stand-ins:$PATH SLURM_CPUS_PER_TASK=1 SLURM_JOB_ID=100

# job SCRIPT NAME [FLAG...]
job() {
    rm -f requeued
    "$scripts/$1" "${@:2}" -nb cpu -ntomp 1 -nstlist 10 -maxh 1e-9 >job.out 2>&1
}

# takes_jobs COUNT NAME [FLAG...] runs a chain of the built-in water to its end.
takes_jobs() {
    local count
    SLURM_JOB_ID=$((SLURM_JOB_ID + 1))
    for ((count = 1; count <= $1; count++)); do
        job chain.sh "${@:2}" -water 700 || fail "$(cat job.out)"
        [[ -e requeued ]] || break
    done
    ((count == $1)) || fail "chain.sh ${*:2} did not take $1 jobs"
}

echo "-nsteps counts for the whole chain, whatever the outputs are called"
takes_jobs 3 'my run' -nsteps 25 -json 'the summary' -g 'the log' -cpo 'the checkpoint' -append
expect has 'the summary' '"last_step": 25,'
expect has 'the log.log' 'Continuing from the checkpoint.state.h5 at step 20'

echo "-cpi holds for the first job alone, though the run has a checkpoint of its own"
takes_jobs 1 ignored -deffnm other -nsteps 5
takes_jobs 2 other -cpi 'the checkpoint.cpt' -noappend -nsteps 10
expect has other.json '"last_step": 35,'
expect has other.part0005.log 'Continuing from other.state.h5 at step 30'

echo "Each run of -multidir goes to its own end, and is then left alone"
mkdir ahead 'new one'
takes_jobs 1 ahead/md -nsteps 8
LAUNCHER='mpirun -n 2' takes_jobs 3 md -nsteps 15 -multidir ahead 'new one'
expect has ahead/md.json '"last_step": 23,'
expect has 'new one/md.json' '"last_step": 15,'
expect has 'new one/md.json' '"part": 2,'
expect test -z "$(find . -name '.*.chain-*')"

echo "A task of an array requeues itself alone"
SLURM_ARRAY_JOB_ID=90 SLURM_ARRAY_TASK_ID=3 job chain.sh task -water 700 -nsteps 20
expect has requeued '^requeue 90_3$'

echo "A run without checkpoints that is stopped early ends the chain with an error"
job one-node.sh frames -water 700 -nsteps 0
cat frames.xtc frames.xtc >two.xtc
if job chain.sh again -water 700 -rerun two.xtc; then fail "the stopped rerun passed for finished"; fi
expect has job.out 'has no checkpoint; give the job more time'
expect test ! -e requeued
takes_jobs 1 again -rerun frames.xtc

echo "The plain scripts go on from the checkpoint that they write"
for script in one-node.sh many-nodes.sh; do job $script plain -water 700 -nsteps 5 -cpo elsewhere; done
expect has plain.json '"last_step": 10,'
