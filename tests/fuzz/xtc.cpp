#include "io/output/xtc.hpp"
#include "tests/fuzz/fuzz.hpp"

void halite::readInput(std::span<const std::byte> bytes)
{
    for (XdrDecoder in(bytes, "input"); !in.atEnd();) decodeXtcFrame(in);
}
