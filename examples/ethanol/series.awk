# Prints the time and one term of each step in a log: awk -v term=Density -f series.awk md.log
# A term's value stands under its name, in a column 15 wide.
/^Averages/ { exit }
$1 == "Step" && $2 == "Time" { getline; time = $2 }
/Energies/ { inTable = 1 }
!NF { inTable = 0 }
inTable && (end = index($0, term)) { getline; print time, substr($0, 15 * int((end - 1) / 15) + 1, 15) + 0 }
