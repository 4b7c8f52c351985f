# Draws density.svg from npt.log and md.log, and prints the mean density of the production run.
density(file) = "< awk -v term=Density -f series.awk " . file
stats density("npt.log") using 1 name "NPT" nooutput
stats density("md.log") using 2 name "MD" nooutput
print sprintf("Mean density: %.0f kg/m^3", MD_mean)

set terminal svg size 640, 320 background "white"
set output "density.svg"
set xlabel "Time (ps)"
set ylabel "Density (kg/m^3)"
set key bottom right
plot density("npt.log") with lines title "equilibration", \
     density("md.log") using ($1 + NPT_max):2 with lines title "production", \
     MD_mean with lines dashtype 2 linecolor "black" title "its mean"
