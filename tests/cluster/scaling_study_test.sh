#!/usr/bin/env bash
# Does small scaling studies by mpirun.
#
#   tests/cluster/scaling_study_test.sh PROGRAM
set -euo pipefail
PATH=$(dirname "$(realpath "$1")"):$PATH
project=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cluster/checks.sh
source "$(dirname "$0")/checks.sh"
trap 'rm -r "$scratch"' EXIT

study() {
    "$project/.venv/bin/python" "$project/scripts/scaling_study.py" "$@" >out 2>&1
}

fails() {
    ! "$@"
}

# column FOLDER SOURCE RANKS NAME
column() {
    awk -F, -v source="$2" -v ranks="$3" -v name="$4" '{ sub(/\r/, "") }
        NR == 1 { for (k = 1; k <= NF; k++) place[$k] = k }
        $1 == source && $3 == ranks { print $place[name] }' "$1/scaling.csv"
}

# near A B says whether two expressions agree to a part in a thousand.
near() {
    awk "BEGIN { exit !((($1) / ($2) - 1) ^ 2 < 1e-6) }"
}

folder="it's \$(strong)"
water=(--steps 20 -- -water 3000 -nb cpu -ntomp 1)

echo "A strong study gives the speeds of the logs"
expect study "$folder" --ranks 1 2 "${water[@]}"
speed() { sed -n 's/.*"ns_per_day": \([0-9.]*\).*/\1/p' "$folder/ranks-$1/md.json"; }
expect near "$(column "$folder" measured 2 ns_per_day)" "$(speed 2)"
expect near "$(column "$folder" measured 2 efficiency)" "$(speed 2) / $(speed 1) / 2"
expect near "$(column "$folder" measured 2 core_hours_per_ns)" "48 / $(speed 2)"
expect near "$(column "$folder" model 1 step_us)" "$(column "$folder" measured 1 step_us)"
expect test -n "$(column "$folder" model 1024 ns_per_day)"
expect test -s "$folder/scaling.png"

echo "It goes on where it was, and a slower network shows in the model alone"
fast=$(column "$folder" model 1024 step_us) measured=$(column "$folder" measured 2 step_us)
expect study "$folder" --ranks 1 2 --network 105 25 "${water[@]}"
expect fails has out Running
expect test "$(column "$folder" measured 2 step_us)" = "$measured"
expect near "$(column "$folder" model 1024 step_us)" "$fast + 4 * 100" # there and back, for the halo and for the mesh
expect study "$folder" --ranks 1 2 3 "${water[@]}"
expect test "$(grep Running out)" = "Running on 3 rank(s)"

echo "Another study cannot take its folder"
expect fails study "$folder" --ranks 1 --weak "${water[@]}"
expect has out 'other settings'

echo "A weak study tiles the input, and a run that fails leaves the others"
expect fails study weak --ranks 2 3 4 --weak "${water[@]}" -replicate 1 1 2 -dd 2 2 1
expect has out 'on 3 rank.* did not finish'
expect test "$(column weak measured 4 atoms)" = $((8 * $(column "$folder" measured 1 atoms)))
