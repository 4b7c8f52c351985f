set(sources awh_test.cpp
            centre_restraint.cu delay_test.cu device_sum_test.cpp domains_test.cpp dynamics_test.cpp forces_test.cpp
            free_energy_test.cpp gpu_memory_test.cu graph_test.cu main.cpp messages_test.cpp mpi_listener.cpp
            order_checker.cpp
            order_checker_test.cu outgrown_plan_test.cpp pair_list_test.cpp properties_test.cpp pull_test.cpp
            reference.cpp
            seams_test.cpp mpi_session_test.cpp small_fft_test.cpp split_test.cpp step_options.cpp
            step_options_test.cpp stream_order_test.cpp systems.cpp transport_test.cu)
halite_portable_sources(test_engine sources)
add_executable(test_engine ${sources})
target_link_libraries(test_engine PRIVATE halite_audit halite_input halite_methods GTest::gmock MPI::MPI_C)
target_compile_definitions(test_engine PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# halite_engine_test(NAME RANKS FILTER THREADS). A run in which no test passed is reported as skipped.
function(halite_engine_test name ranks filter threads)
  set(test engine.${name}.${ranks}_ranks)
  add_test(NAME ${test} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:test_engine>
                              --gtest_color=no --gtest_filter=${filter})
  set_tests_properties(${test} PROPERTIES ENVIRONMENT "${halite_mpi_environment};OMP_NUM_THREADS=${threads}"
                       SKIP_REGULAR_EXPRESSION "PASSED  \\] 0 tests\\.\n\\[  SKIPPED" TIMEOUT 600)
endfunction()

foreach(ranks 1 2 4)
  halite_engine_test(forces ${ranks} "Forces.*:Dynamics.*-*RealGpu*" 1)
endforeach()
# The emulated GPU is slow. On further rank counts it does what is about the division into domains.
foreach(ranks 3 5)
  halite_engine_test(forces ${ranks} "Forces.*:Dynamics.*/Cpu:Dynamics.DependOn*:Dynamics.*Domains*/Emulated-*RealGpu*" 1)
endforeach()
foreach(ranks 1 4 6)
  halite_engine_test(properties ${ranks} "Properties.*/Cpu" 1)
endforeach()
halite_engine_test(forces 8 "Forces.MatchThe*/Cpu:Dynamics.DependOn*-*RealGpu*" 1)
halite_engine_test(forces_with_threads 1 "Forces.*/Cpu:Dynamics.*/Cpu:LongRun.IsTheSame*/Cpu:Simd.*" 3)
halite_engine_test(long_runs 1 "LongRun.*/Cpu" 1)
halite_engine_test(long_runs 2 "LongRun.*/Cpu" 1)
halite_engine_test(outgrown_plan 1 "OutgrownPlan.*/Cpu" 1)
halite_engine_test(outgrown_plan 3 "OutgrownPlan.*/Cpu-*Gas*" 1)
foreach(ranks 1 2 5)
  halite_engine_test(devices ${ranks} "Graphs.*:EmulatedGraph.*:OrderChecker*:DeviceSums.*-*RealGpu*" 1)
endforeach()
halite_engine_test(split 1 "Splits.*:SplitPlan.*:SmallFfts.*-*RealGpu*" 1)
halite_engine_test(split 3 "Splits.*-*RealGpu*:*Pressure*" 1)
halite_engine_test(seams 1 "Seams.*:ElectricField.*-*RealGpu*" 1)
halite_engine_test(seams 3 "Seams.*-*RealGpu*" 1)
halite_engine_test(free_energy 1 "FreeEnergy.*-*RealGpu*" 2)
halite_engine_test(free_energy 2 "FreeEnergy.*/Emulated-*Work*" 1)
halite_engine_test(free_energy 4 "FreeEnergy.*/Cpu" 1)
halite_engine_test(pulling 1 "Pulling.*:PullCylinder.*-*RealGpu*:*Geometry*HostState" 1)
halite_engine_test(pulling 2 "Pulling.ARun*/Emulated*" 1)
halite_engine_test(pulling 5 "Pulling.*/Cpu" 1)
halite_engine_test(awh 1 "Awh*-*RealGpu*:*Conserve*Emulated*:*Slope*HostState" 1)
halite_engine_test(awh 3 "AwhRuns.*/Cpu" 1)
halite_engine_test(step_options 1 "StepOptions.*-*RealGpu*:*HostState" 1)
halite_engine_test(step_options 2 "StepOptions.Follow*HostState" 1)
halite_engine_test(step_options 4 "StepOptions.*/Cpu" 1)
halite_engine_test(domains 1 "Domains.*:Balancing.*" 1)
halite_engine_test(messages 6 "Messages.*" 1)
halite_engine_test(mpi_session 2 "MpiSession.*" 1)
halite_engine_test(transports 3 "Transports.*-*RealGpu*" 1)
halite_engine_test(shared_memory 1 "SharedMemory.*" 1)
halite_engine_test(pair_list 1 "Audit.*/Cpu:ListPlan.*:RunPlan.*" 1)
halite_engine_test(stream_order 1 "StreamOrder.TheStep*-*Mpi:*Staged" 1)
halite_engine_test(stream_order 2 "StreamOrder.*" 1)
halite_engine_test(stream_order 3 "StreamOrder.TheStep*:StreamOrder.AnEmpty*-*Mpi:*Staged" 1)
halite_engine_test(gpu 1 "*RealGpu*" 1)
halite_engine_test(gpu 2 "*RealGpu*" 1)
