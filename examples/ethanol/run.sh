#!/usr/bin/env bash
# Takes liquid ethanol from minimisation to production, in the current folder. docs/tutorial.md explains each step.
set -euo pipefail

halite run -f em.mdp -p topol.top -conf conf.gro -deffnm em
halite run -f nvt.mdp -p topol.top -conf em.gro -deffnm nvt
halite run -f npt.mdp -p topol.top -conf nvt.gro -t nvt.cpt -deffnm npt
halite check -f md.mdp -p topol.top -conf npt.gro -t npt.cpt -nb cpu
halite run -f md.mdp -p topol.top -conf npt.gro -t npt.cpt -deffnm md
gnuplot density.gp
