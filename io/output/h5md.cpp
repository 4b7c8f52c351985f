#include "io/output/h5md.hpp"

#include "io/output/hdf5_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace halite {
namespace {

constexpr std::array standardVersion{1, 1};
constexpr std::array unitsModuleVersion{1, 0};
/// Of the layout below. Raise the first number when a reader of the old one would go wrong, and else the second.
constexpr std::array layoutVersion{1, 1};

template<class T>
std::span<const std::byte> bytesOf(const T& value)
{
    return std::as_bytes(std::span(&value, 1));
}

struct Quantity {
    const char *name, *unit;
    std::span<const Vec3> Frame::* values;
};
constexpr std::array quantities{Quantity{"position", "nm", &Frame::positions},
                                Quantity{"velocity", "nm ps-1", &Frame::velocities},
                                Quantity{"force", "kJ mol-1 nm-1", &Frame::forces}};

/// What `ranges` leave of a file.
std::vector<ByteRange> complement(std::vector<ByteRange> ranges, std::int64_t fileSize)
{
    std::ranges::sort(ranges, {}, &ByteRange::begin);
    ranges.push_back({fileSize, fileSize});
    std::vector<ByteRange> gaps;
    for (std::int64_t reached = 0; const ByteRange& range : ranges) {
        if (reached < range.begin) gaps.push_back({reached, range.begin});
        reached = range.end;
    }
    return gaps;
}

/// HDF5 rewrites its indices in place, so a kill can damage the way to old frames too. A mark therefore saves all of
/// the file but the full chunks of the atoms' values, which is about 100 bytes a frame.
class H5mdWriter final : public TrajectoryWriter {
public:
    H5mdWriter(const std::filesystem::path& path, int atomCount, const FrameIntervals& intervals, const FileMark* kept)
        : path_(path), isNew_(kept == nullptr),
          file_(path, kept ? Hdf5File::Opening::update : Hdf5File::Opening::create)
    {
        // MDAnalysis pairs the datasets of a group by index and not by step, so they must share their interval.
        const int mainInterval = *std::ranges::find_if(intervals, [](int interval) { return interval > 0; });
        for (std::size_t k = 0; k < quantities.size(); k++) {
            if (intervals[k] == 0) continue;
            const std::string name = quantities[k].name, suffix = intervals[k] == mainInterval ? "" : "_" + name;
            addTrack(quantities[k], fmt::format("/particles/system{}/{}", suffix, name), atomCount);
        }
        edges_ = series("/particles/system/box/edges/value", H5T_NATIVE_FLOAT, {3, 3}, "nm");
        if (kept) settled_ = complement(kept->changeable, kept->size);
        if (isNew_) describeFile(), describeSystem();
        file_.flush();
    }

    void write(const Frame& frame) override
    {
        for (Track& track : tracks_) {
            const std::span<const Vec3> values = frame.*track.source;
            if (values.empty()) continue;
            if (&track == &tracks_.front()) file_.append(edges_, bytesOf(frame.box.as<float>()));
            file_.append(track.values, std::as_bytes(values));
            file_.append(track.times, bytesOf(frame.time));
            file_.append(track.steps, bytesOf(frame.step));
        }
        file_.flush();
    }

    std::optional<FileMark> mark() override
    {
        file_.flush();
        for (Track& track : tracks_)
            std::ranges::copy(file_.takeFullChunks(track.values), std::back_inserter(settled_));
        return markFile(path_, complement(settled_, std::int64_t(file_size(path_))));
    }

private:
    struct Track {
        std::span<const Vec3> Frame::* source;
        std::string group;
        Hdf5Series values, steps, times;
    };

    void addTrack(const Quantity& quantity, const std::string& group, int atomCount)
    {
        tracks_.push_back({quantity.values, group,
                           series(group + "/value", H5T_NATIVE_FLOAT, {hsize_t(atomCount), 3}, quantity.unit),
                           series(group + "/step", H5T_NATIVE_INT64, {}, nullptr),
                           series(group + "/time", H5T_NATIVE_DOUBLE, {}, "ps")});
    }

    Hdf5Series series(const std::string& name, hid_t type, const std::vector<hsize_t>& entryShape, const char* unit)
    {
        if (!isNew_) return file_.openSeries(name, type, entryShape);
        Hdf5Series created = file_.createSeries(name, type, entryShape);
        // MDAnalysis does not recognise a unit in a fixed-length string.
        if (unit) file_.setVariableLengthAttribute(name, "unit", unit);
        return created;
    }

    void describeFile()
    {
        for (const char* group : {"/h5md/author", "/h5md/creator", "/h5md/modules/units", "/h5md/modules/halite"}) {
            file_.createGroup(group);
        }
        file_.setAttribute("/h5md", "version", standardVersion);
        file_.setAttribute("/h5md/author", "name", "unknown");
        file_.setAttribute("/h5md/creator", "name", "Halite");
        file_.setAttribute("/h5md/creator", "version", HALITE_VERSION);
        file_.setAttribute("/h5md/modules/units", "version", unitsModuleVersion);
        file_.setAttribute("/h5md/modules/units", "system", "SI");
        file_.setAttribute("/h5md/modules/halite", "version", layoutVersion);
    }

    void describeSystem()
    {
        const std::string box = "/particles/system/box";
        file_.setAttribute(box, "dimension", 3);
        file_.setAttribute(box, "boundary", "periodic", 3);
        file_.link(tracks_.front().group + "/step", box + "/edges/step");
        file_.link(tracks_.front().group + "/time", box + "/edges/time");
        // GROMACS looks for "system". MDAnalysis takes the group that sorts first, but also looks for "trajectory".
        file_.link("/particles/system", "/particles/trajectory");
    }

    std::filesystem::path path_;
    bool isNew_;
    Hdf5File file_;
    std::vector<Track> tracks_;
    Hdf5Series edges_;
    std::vector<ByteRange> settled_; ///< what is never written again
};

} // namespace

std::unique_ptr<TrajectoryWriter> openH5md(const std::filesystem::path& path, int atomCount,
                                           const FrameIntervals& intervals, const FileMark* kept)
{
    return std::make_unique<H5mdWriter>(path, atomCount, intervals, kept);
}

} // namespace halite
