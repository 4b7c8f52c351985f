halite_room(comm SOURCES communicator.cpp exchange.cpp PUBLIC halite_core PRIVATE MPI::MPI_C)
target_compile_definitions(halite_comm PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
