halite_room(md
  SOURCES atom_survey.cpp condition_meter.cu constraint_groups.cpp constraint_network.cu descent.cu domain.cpp energy_names.cpp
          ensemble.cpp evaluation.cpp force_schedule.cpp integrator.cu list_replanner.cpp load_meter.cpp minimiser.cpp rank_monitor.cpp
          run_plan.cpp share_out.cpp simulation.cpp site_table.cpp tie_table.cpp virtual_sites.cu
  PUBLIC halite_domdec halite_listed halite_nbnxm_cpu halite_nbnxm_gpu halite_pme)
