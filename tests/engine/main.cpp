// These tests run on any number of ranks. Every rank runs each of them, and the root alone prints what passed.
#include "comm/communicator.hpp"

#include <gtest/gtest.h>

int main(int count, char** arguments)
{
    const halite::MpiSession mpi;
    if (!halite::Communicator::world().isRoot()) GTEST_FLAG_SET(brief, true);
    testing::InitGoogleTest(&count, arguments);
    return RUN_ALL_TESTS();
}
