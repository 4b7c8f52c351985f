#!/usr/bin/env bash
# Runs four ranks on two hosts that are network namespaces, joined by TCP, and holds them to one rank.
# It exits with 77 if it may not make namespaces.
#
#   tests/cluster/two_hosts_test.sh PROGRAM
set -euo pipefail
PATH=$(dirname "$(realpath "$1")"):$PATH:/usr/sbin
if [[ ${2-} != inside ]]; then
    as_root=()
    ((EUID == 0)) || as_root=(--map-root-user)
    { type ip nsenter gmx >/dev/null && unshare "${as_root[@]}" --net --uts true; } || exit 77
    exec unshare "${as_root[@]}" --net --uts "$0" "$1" inside
fi
# shellcheck source=tests/cluster/checks.sh
source "$(dirname "$0")/checks.sh"

# This shell is the host "left". A sleeping process holds the namespaces of "right".
mkfifo ready
unshare --net --uts sh -c 'hostname right && echo >ready && exec sleep infinity' &
right=$!
trap 'kill $right; rm -r "$scratch"' EXIT
read -r <ready
hostname left
ip link add wire type veth peer name wire netns $right
ip address add 192.0.2.1/24 dev wire
nsenter --target $right --net ip address add 192.0.2.2/24 dev wire
for link in lo wire; do
    ip link set $link up
    nsenter --target $right --net ip link set $link up
done
# It stands in for ssh.
printf '#!/bin/sh\nshift\nexec nsenter --target %s --net --uts sh -c "$*"\n' $right >agent
chmod +x agent

on_two_hosts() {
    mpirun -np 4 --host 192.0.2.1:2,192.0.2.2:2 --mca plm_rsh_agent "$scratch/agent" --mca pml ob1 --mca btl self,tcp \
        "$(command -v halite)" "$@"
}

bytes_sent() {
    awk '$1 == "wire:" { print $10 }' /proc/net/dev
}

# agree TERM TOLERANCE says whether a term is the same at every step of one.edr and four.edr.
agree() {
    local name
    for name in one four; do
        echo "$1" | gmx -quiet -nobackup energy -f $name.edr -dp -xvg none -o $name.xvg >gmx.out 2>&1
    done
    paste one.xvg four.xvg | awk -v most="$2" 'NF != 4 || ($2 - $4) ^ 2 > most ^ 2 { print; bad = 1 } END { exit bad || NR != 7 }'
}

printf '#include "oplsaa.ff/%s.itp"\n' forcefield spce >topol.top
printf '[ system ]\nwater\n[ molecules ]\nSOL 216\n' >>topol.top
printf '%s\n' nsteps=30 dt=0.002 coulombtype=pme rcoulomb=0.8 rvdw=0.8 nstcalcenergy=5 nstenergy=5 gen-vel=yes \
    gen-seed=1 >grompp.mdp
cp "$(gmx -version 2>&1 | sed -n 's/^Data prefix: *//p')/share/gromacs/top/spc216.gro" conf.gro
gmx -quiet grompp -maxwarn 1 >gmx.out 2>&1
run=(run -s topol.tpr -replicate 3 3 2 -nb cpu -ntomp 1 -nstlist 10)
halite "${run[@]}" -deffnm one

for halo in auto mpi; do
    echo "With -halo $halo"
    before=$(bytes_sent)
    on_two_hosts "${run[@]}" -deffnm four -halo $halo
    expect has four.log '^ +1 +left '
    expect has four.log '^ +2 +right '
    expect has four.log '^ +[2-4] rank\(s\) share its FFT'
    expect test $(($(bytes_sent) - before)) -gt 5000000
    # About 1e-5 of the potential: rounding differs, and chaos amplifies that.
    expect agree Potential 2
    expect agree Kinetic-En. 2
    expect agree Pressure 2
    [[ $halo != auto ]] || expect has four.log 'peer stores between 2 pair.*MPI between 4 pair.*on other hosts'
done
