#include "io/checkpoint/cpt.hpp"
#include "tests/fuzz/fuzz.hpp"

void halite::readInput(std::span<const std::byte> bytes)
{
    decodeCpt(bytes, "input");
}
