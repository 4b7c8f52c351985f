// Runs the program in a scratch folder.
#pragma once

#include "tests/support/grompp.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace halite {

class Program : public testing::Test {
protected:
    CommandResult halite(const std::string& arguments, int ranks = 1) const
    {
        const std::string launcher = ranks > 1 ? fmt::format("timeout 120 '{}' -n {} ", HALITE_MPIEXEC, ranks) : "";
        return folder.run(fmt::format("{} {}'{}' {}", HALITE_MPI_ENVIRONMENT, launcher, HALITE_PROGRAM, arguments));
    }

    /// On two ranks it must fail, with exactly one message.
    void expectRefusal(const std::string& arguments, const std::string& message) const
    {
        const CommandResult result = halite(arguments, 2);
        EXPECT_EQ(result.status, 1) << result.output;
        EXPECT_THAT(result.output, testing::AllOf(testing::HasSubstr(message), testing::HasSubstr("Error")));
        EXPECT_EQ(result.output.find("Error"), result.output.rfind("Error")) << result.output;
    }

    /// A term of an .edr file, as `gmx energy` reads it.
    std::vector<double> series(const std::string& file, const std::string& term) const
    {
        folder.run(
            fmt::format("rm -f term.xvg; echo {} | gmx -nobackup energy -f {} -dp -xvg none -o term.xvg", term, file));
        std::istringstream lines(folder.read("term.xvg"));
        std::vector<double> values;
        for (double time = 0, value = 0; lines >> time >> value;) values.push_back(value);
        return values;
    }

    Scratch folder;
};

} // namespace halite
