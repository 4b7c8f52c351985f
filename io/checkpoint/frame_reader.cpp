#include "io/checkpoint/frame_reader.hpp"

#include "io/checkpoint/cpt.hpp"
#include "io/input/text/files.hpp"
#include "io/input/text/structure.hpp"
#include "io/output/trr.hpp"
#include "io/output/xtc.hpp"

#include <algorithm>
#include <limits>

namespace halite {

class FrameReader::Structures {
public:
    Structures(const std::string& name, std::string_view bytes)
        : source_{name, text::plainText(name, bytes, spare_)}, reader_(source_)
    {
    }

    std::optional<StoredFrame> next(bool isFirst)
    {
        std::optional<text::Structure> structure = isFirst ? reader_.first() : reader_.next();
        if (!structure) return std::nullopt;
        const std::int64_t step = structure->step.value_or(nextStep_);
        nextStep_ = std::min(step, std::numeric_limits<std::int64_t>::max() - 1) + 1;
        StoredFrame frame{step, structure->time.value_or(double(step)), structure->box,
                          std::move(structure->positions)};
        if (std::ranges::any_of(structure->velocities, [](const Vec3& velocity) { return velocity != Vec3{}; }))
            frame.velocities = std::move(structure->velocities);
        return frame;
    }

    bool wasCutShort() const { return reader_.wasCutShort(); }

private:
    std::string spare_;
    text::Source source_;
    text::StructureReader reader_;
    std::int64_t nextStep_ = 0;
};

FrameReader::FrameReader(const std::filesystem::path& path)
    : extension_(path.extension()), file_(path), in_(file_.bytes(), path)
{
    if (text::isStructureFile(path))
        structures_ = std::make_unique<Structures>(path, file_.text());
    else if (extension_ != ".xtc" && extension_ != ".trr" && extension_ != ".cpt")
        throw InputError(path.string(),
                         "Halite reads frames from .xtc, .trr, .cpt, .gro, .pdb and .g96; convert it with gmx trjconv");
    if (in_.atEnd()) throw InputError(path.string(), "the file is empty");
}

FrameReader::~FrameReader() = default;

std::optional<StoredFrame> FrameReader::next()
{
    const bool isFirst = std::exchange(isFirst_, false);
    if (structures_) {
        std::optional<StoredFrame> frame = structures_->next(isFirst);
        wasCutShort_ = structures_->wasCutShort();
        return frame;
    }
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
