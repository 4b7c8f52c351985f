#include "core/base/error.hpp"

#include "core/base/assert.hpp"

#include <cerrno>
#include <new>
#include <system_error>

namespace halite {

void brokenInvariant(const char* condition, const char* file, int line)
{
    throw std::logic_error(fmt::format("{}:{}: '{}' does not hold; this is a bug in Halite", file, line, condition));
}

const char* messageOf(const std::exception& error)
{
    const bool outOfMemory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    return outOfMemory ? "the host has run out of memory; use a smaller system, or fewer ranks on a node"
                       : error.what();
}

std::string latestSystemError()
{
    return std::generic_category().message(errno);
}

} // namespace halite
