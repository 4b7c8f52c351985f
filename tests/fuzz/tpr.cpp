#include "io/input/tpr.hpp"
#include "tests/fuzz/fuzz.hpp"

void halite::readInput(std::span<const std::byte> bytes)
{
    parseTpr(bytes, "input");
}
