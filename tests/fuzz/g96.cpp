#include "tests/fuzz/text.hpp"

void halite::readInput(std::span<const std::byte> bytes)
{
    readInPlaceOf("conf.g96", bytes);
}
