#include "io/output/trajectory.hpp"

#include "core/base/error.hpp"
#include "io/output/h5md.hpp"
#include "io/output/trr.hpp"
#include "io/output/xtc.hpp"

namespace halite {

std::unique_ptr<TrajectoryWriter> openCompressedTrajectory(const std::filesystem::path& path, int atomCount,
                                                           double precision, const FileMark* kept)
{
    if (path.extension() == ".h5md") return openH5md(path, atomCount, {1, 0, 0}, kept);
    if (path.extension() == ".xtc") return openXtc(path, atomCount, precision, kept);
    throw InputError(path.string(), "the trajectory's format is unknown; end its name in .xtc or .h5md");
}

std::unique_ptr<TrajectoryWriter> openFullTrajectory(const std::filesystem::path& path, int atomCount,
                                                     const FrameIntervals& intervals, const FileMark* kept)
{
    if (path.extension() == ".h5md") return openH5md(path, atomCount, intervals, kept);
    return openTrr(path, atomCount, kept);
}

} // namespace halite
