halite_room(md
  SOURCES atom_survey.cpp condition_meter.cu constraints/constraint_groups.cpp constraints/lincs.cu minimisers/steepest_descent.cu domain.cpp energy_names.cpp
          coupling/coupling.cpp evaluation.cpp force_schedule.cpp integrators/integrator.cu list_replanner.cpp load_meter.cpp minimisers/minimiser.cpp rank_monitor.cpp
          run_plan.cpp share_out.cpp simulation.cpp virtual_sites/site_table.cpp constraints/constraint_table.cpp virtual_sites/virtual_sites.cu
  PUBLIC halite_domdec halite_listed halite_nbnxm_cpu halite_nbnxm_gpu halite_pme)
