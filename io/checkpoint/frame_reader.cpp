#include "io/checkpoint/frame_reader.hpp"

#include "io/checkpoint/cpt.hpp"
#include "io/output/trr.hpp"
#include "io/output/xtc.hpp"

#include <algorithm>

namespace halite {

FrameReader::FrameReader(const std::filesystem::path& path)
    : extension_(path.extension()), file_(path), in_(file_.bytes(), path)
{
    if (extension_ != ".xtc" && extension_ != ".trr" && extension_ != ".cpt")
        throw InputError(path.string(), "Halite reads frames from .xtc, .trr and .cpt; convert it with gmx trjconv");
    if (in_.atEnd()) throw InputError(path.string(), "the file is empty");
}

std::optional<StoredFrame> FrameReader::next()
{
    const bool isFirst = std::exchange(isFirst_, false);
    if (extension_ == ".cpt")
        return isFirst ? std::optional(decodeCpt(file_.bytes(), in_.origin()).frame) : std::nullopt;
    if (in_.atEnd() || wasCutShort_) return std::nullopt;
    try {
        return extension_ == ".xtc" ? decodeXtcFrame(in_) : decodeTrrFrame(in_);
    } catch (const CutShort&) {
        if (isFirst) throw;
        wasCutShort_ = true;
        return std::nullopt;
    }
}

void checkFrame(const Box& box, std::span<const Vec3> positions, int atomCount, const std::string& origin)
{
    constexpr double farthest = 1e6; // nm; there, a float is too coarse for any force
    if (std::ssize(positions) != atomCount)
        throw InputError(origin, "has {} atoms, and the input has {}", positions.size(), atomCount);
    if (box.a.y != 0 || box.a.z != 0 || box.b.z != 0 || std::min({box.a.x, box.b.y, box.c.z}) <= 0 ||
        !(norm(box.a) + norm(box.b) + norm(box.c) < farthest))
        throw InputError(origin, "has no valid periodic box");
    const auto lost = std::ranges::find_if(positions, [](const Vec3& x) { return !(norm(x) < farthest); });
    if (lost != positions.end())
        throw InputError(origin, "has atom {} over {:g} nm from the origin", lost - positions.begin() + 1, farthest);
}

} // namespace halite
