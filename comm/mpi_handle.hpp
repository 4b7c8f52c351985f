// Only comm/ includes this header. MPI's default handler ends the job on any error, so no call's result is checked.
#pragma once

#include "comm/communicator.hpp"

#include <mpi.h>

namespace halite {

struct Communicator::Handle {
    MPI_Comm mpi;
};

} // namespace halite
