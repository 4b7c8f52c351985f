#!/usr/bin/env bash
# Puts the tests' text input in FOLDER/mdp, FOLDER/top and so on.
#
#   tests/fuzz/text_seeds.sh FOLDER
set -euo pipefail
corpus=$(realpath "$1")
cd "$(dirname "$0")/../input/mixture"

for file in grompp.mdp topol.top conf.gro conf.pdb conf.g96 index.ndx; do
    install -D --mode 644 "$file" "$corpus/${file#*.}/$file"
done
# The force field is fuzzed as a part of the topology.
{
    cat types.itp
    printf '[ cmaptypes ]\nC-* C-ALA C-ALA N-* C-* 1 2 2 1 2 3 4\n#define _FF_AMBER_LEAP_ATOM_REORDERING\n'
    sed '/#include/d; s/^#ifdef POSRES/[ cmap ]\n1 2 3 4 5 1\n&/' topol.top
} >"$corpus/top/whole.top"
sed 's/h-bonds/h-angles\nmass-repartition-factor = 3\ngen-vel = yes/; /^continuation/d' grompp.mdp >"$corpus/mdp/fresh.mdp"
