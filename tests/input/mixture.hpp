// The text input in the folder mixture/, in memory, to be changed and read.
#pragma once

#include "io/input/text.hpp"

namespace halite {

struct Mixture {
    text::Contents files;
    TextInput input{"grompp.mdp", "topol.top", "conf.gro", "index.ndx", "conf.gro"};
    StartingState state;
    text::Remarks remarks;

    Mixture()
    {
        text::Files disk;
        for (const auto& entry : std::filesystem::directory_iterator(HALITE_MIXTURE))
            files[entry.path().filename()] = disk.open(entry).text;
    }

    /// Replaces the first `old` in a file.
    Mixture& edit(const std::string& name, std::string_view old, std::string_view replacement)
    {
        files.at(name).replace(files.at(name).find(old), old.size(), replacement);
        return *this;
    }

    System read()
    {
        text::Files memory(files, {});
        remarks = {};
        return readText(input, memory, state, 1, remarks);
    }
};

} // namespace halite
