#pragma once

#include "tests/fuzz/fuzz.hpp"
#include "tests/input/mixture.hpp"

namespace halite {

/// Reads a whole text input, of which one file holds these bytes.
inline void readInPlaceOf(const std::string& name, std::span<const std::byte> bytes)
{
    static const Mixture clean;
    Mixture mixture = clean;
    mixture.files[name].assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (name.starts_with("conf.")) mixture.input.restraints = mixture.input.coordinates = name;
    if (name == "topol.top") mixture.input.index.reset(); // the default groups go by the topology
    mixture.read();
}

} // namespace halite
