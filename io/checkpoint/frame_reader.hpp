// The frames of a file, one after another.
#pragma once

#include "io/file_access.hpp"
#include "io/output/trajectory.hpp"
#include "io/output/xdr_decoder.hpp"

namespace halite {

/// Reads .xtc, .trr, .cpt, .gro, .pdb or .g96, by the name. Every fault is an InputError.
///
/// As in mdrun, a structure that names no step follows the frame before it, and one that names no time has its step
/// for that.
class FrameReader {
public:
    explicit FrameReader(const std::filesystem::path& path);
    ~FrameReader();

    /// Returns nothing at the end. A last frame that is cut short, as by a kill, counts as the end unless it is
    /// also the first.
    std::optional<StoredFrame> next();
    bool wasCutShort() const { return wasCutShort_; }

private:
    class Structures;

    std::filesystem::path extension_;
    MappedFile file_;
    XdrDecoder in_;
    std::unique_ptr<Structures> structures_; ///< null for a binary format
    bool isFirst_ = true, wasCutShort_ = false;
};

/// Throws InputError unless forces can be computed for positions that came from a file.
void checkFrame(const Box& box, std::span<const Vec3> positions, int atomCount, const std::string& origin);

} // namespace halite
