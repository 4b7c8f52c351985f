#include "io/checkpoint/frame_reader.hpp"

#include "io/checkpoint/cpt.hpp"
#include "io/output/trr.hpp"
#include "io/output/xtc.hpp"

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

} // namespace halite
