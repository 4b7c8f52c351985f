// libFuzzer's entry point. A target includes this, and defines readInput().
#pragma once

#include "core/base/error.hpp"

#include <cstddef>
#include <cstdint>
#include <span>

namespace halite {

/// It may return or throw an InputError. Anything else is a finding.
void readInput(std::span<const std::byte> bytes);

} // namespace halite

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    try {
        halite::readInput(std::as_bytes(std::span(data, size)));
    } catch (const halite::InputError&) {
        return 0;
    }
    return 0;
}
