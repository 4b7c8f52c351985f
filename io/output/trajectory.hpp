// Trajectories, whatever their format.
#pragma once

#include "core/box.hpp"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

namespace halite {

/// A span is empty when the frame lacks that quantity; otherwise it has every atom of the file.
struct Frame {
    std::int64_t step = 0;
    double time = 0;
    Box box{};
    std::span<const Vec3> positions, velocities, forces;
};

class TrajectoryWriter {
public:
    virtual ~TrajectoryWriter() = default;

    /// Appends the frame and flushes it, or throws RunError.
    virtual void write(const Frame& frame) = 0;
};

/// A trajectory of positions only, which every frame must have: H5MD for a name that ends in .h5md, XTC for .xtc,
/// and otherwise an InputError. XTC rounds to 1 / `precision` nm; H5MD keeps the floats as they are.
std::unique_ptr<TrajectoryWriter> openCompressedTrajectory(const std::filesystem::path& path, int atomCount,
                                                           double precision);

/// A TRR trajectory. Each frame may have any of positions, velocities and forces.
std::unique_ptr<TrajectoryWriter> openFullTrajectory(const std::filesystem::path& path, int atomCount);

} // namespace halite
