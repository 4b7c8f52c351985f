// Coordinates from .gro, .pdb and .g96 files.
#pragma once

#include "core/base/box.hpp"
#include "io/input/text/line.hpp"

#include <cstdint>
#include <filesystem>

namespace halite::text {

/// One frame of a file.
struct Structure {
    Box box{}; ///< as written; zero if there is none
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;        ///< one for each position; zero where the file has none
    std::vector<std::string_view> names; ///< of the atoms; empty where the line does not show it
    std::size_t nameWidth = 0;           ///< longer names have been cut to this
    std::optional<std::int64_t> step;
    std::optional<double> time;
    bool boxSeemsCut = false; ///< the file ends in a number that has fewer digits than the box's others
};

/// Decides by the extension: .gro, .g96, or .pdb, which may also be called .brk or .ent.
bool isStructureFile(const std::filesystem::path& name);

/// The frames of a structure file, one after another. Every fault is an InputError.
class StructureReader {
public:
    explicit StructureReader(const Source& source);

    /// To be called once, before next(). A file without a whole frame is an error.
    Structure first();
    /// Returns nothing at the end of the file, and for a last frame that is cut short.
    std::optional<Structure> next();
    bool wasCutShort() const { return wasCutShort_; }

private:
    LineReader lines_;
    Structure (*readFrame_)(LineReader&);
    std::size_t atomCount_ = 0;
    Box firstBox_{};
    bool wasCutShort_ = false;
};

inline Structure readStructure(const Source& source)
{
    return StructureReader(source).first();
}

} // namespace halite::text
