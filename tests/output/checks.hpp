// What the tests of the output formats share.
#pragma once

#include "core/base/error.hpp"
#include "tests/support/scratch.hpp"

#include <gmock/gmock.h>

#include <sstream>
#include <string>
#include <vector>

namespace halite {

/// Matches a callable that throws a RunError naming the file and the cause.
inline auto failsOn(const std::filesystem::path& path, const std::string& cause)
{
    using testing::HasSubstr;
    return testing::ThrowsMessage<RunError>(testing::AllOf(HasSubstr(path.string()), HasSubstr(cause)));
}

inline std::vector<std::string> linesOf(const std::string& text)
{
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

/// For tests that read a file back with the GROMACS on the PATH. They are skipped if there is none.
class GromacsReads : public testing::Test {
protected:
    void SetUp() override
    {
        if (!isInstalled("gmx")) GTEST_SKIP() << "gmx is not installed";
    }

    /// Runs a tool that must succeed, and returns its standard output. Its standard error goes to gmx.err.
    std::string gmx(const std::string& arguments, const std::string& answers = "") const
    {
        scratch.write("answers", answers);
        const CommandResult result = scratch.run("gmx -quiet " + arguments + " <answers 2>gmx.err");
        EXPECT_EQ(result.status, 0) << scratch.read("gmx.err");
        return result.output;
    }

    /// All that `gmx check` says.
    std::string check(const std::string& arguments) const
    {
        const std::string output = gmx("check " + arguments);
        return output + scratch.read("gmx.err");
    }

    Scratch scratch;
};

} // namespace halite
