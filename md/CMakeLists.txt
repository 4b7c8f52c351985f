halite_module(md
  SOURCES atom_survey.cpp charge_survey.cpp condition_meter.cu domain.cpp engine.cpp fault.cpp
          force_fault_message.cpp force_providers.cpp
          force_schedule.cpp list_replanner.cpp load_meter.cpp perturbed_dynamics.cu rank_monitor.cpp recent_states.cpp run_plan.cpp
          search_checks.cpp share_out.cpp simulation.cpp split_plan.cpp step_graphs.cpp step_monitor.cpp
          constraints/constraint_groups.cpp constraints/constraint_table.cpp constraints/lincs.cu constraints/shake.cu
          coupling/barostats.cpp coupling/coupling.cpp coupling/device_thermostat.cu coupling/motion_sums.cu
          coupling/observer.cpp coupling/rescaler.cu coupling/rotation_removal.cu coupling/thermostats.cu
          integrators/constrained_moves.cu integrators/driving_forces.cu integrators/integrator.cpp
          integrators/stochastic_dynamics.cu
          minimisers/downhill_moves.cu minimisers/lbfgs.cpp minimisers/line_minimiser.cpp minimisers/minimiser.cpp
          virtual_sites/site_table.cpp virtual_sites/virtual_sites.cu
  PUBLIC halite_domdec halite_listed halite_nbnxm_cpu halite_nbnxm_gpu halite_pme)
