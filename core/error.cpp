#include "core/assert.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace halite {

void brokenInvariant(const char* condition, const char* file, int line)
{
    throw std::logic_error(fmt::format("{}:{}: '{}' does not hold; this is a bug in Halite", file, line, condition));
}

} // namespace halite
