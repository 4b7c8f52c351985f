#include "io/output/h5md.hpp"

#include "io/output/hdf5_file.hpp"

#include <array>

namespace halite {
namespace {

constexpr std::array standardVersion{1, 1};
constexpr std::array unitsModuleVersion{1, 0};
/// Of the layout below. Raise the first number when a reader of the old one would go wrong, and else the second.
constexpr std::array layoutVersion{1, 0};

template<class T>
std::span<const std::byte> bytesOf(const T& value)
{
    return std::as_bytes(std::span(&value, 1));
}

class H5mdWriter final : public TrajectoryWriter {
public:
    H5mdWriter(const std::filesystem::path& path, int atomCount) : file_(path)
    {
        describeFile();
        createPositions(atomCount);
        createBox();
        // GROMACS looks for "system". MDAnalysis takes the group that sorts first, but also looks for "trajectory".
        file_.link("/particles/system", "/particles/trajectory");
        file_.flush();
    }

    /// MDAnalysis pairs datasets by index and not by step, so each gets exactly one entry a frame.
    void write(const Frame& frame) override
    {
        file_.append(positions_, std::as_bytes(frame.positions));
        file_.append(edges_, bytesOf(frame.box.as<float>()));
        file_.append(times_, bytesOf(frame.time));
        file_.append(steps_, bytesOf(frame.step));
        file_.flush();
    }

private:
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

    void createPositions(int atomCount)
    {
        const std::string group = "/particles/system/position";
        file_.createGroup(group);
        positions_ = file_.createSeries(group + "/value", H5T_NATIVE_FLOAT, {hsize_t(atomCount), 3});
        steps_ = file_.createSeries(group + "/step", H5T_NATIVE_INT64, {});
        times_ = file_.createSeries(group + "/time", H5T_NATIVE_DOUBLE, {});
        setUnit(group + "/value", "nm");
        setUnit(group + "/time", "ps");
    }

    void createBox()
    {
        const std::string group = "/particles/system/box";
        file_.createGroup(group + "/edges");
        file_.setAttribute(group, "dimension", 3);
        file_.setAttribute(group, "boundary", "periodic", 3);
        edges_ = file_.createSeries(group + "/edges/value", H5T_NATIVE_FLOAT, {3, 3});
        setUnit(group + "/edges/value", "nm");
        file_.link("/particles/system/position/step", group + "/edges/step");
        file_.link("/particles/system/position/time", group + "/edges/time");
    }

    /// MDAnalysis does not recognise a unit in a fixed-length string.
    void setUnit(const std::string& dataset, const char* unit)
    {
        file_.setVariableLengthAttribute(dataset, "unit", unit);
    }

    Hdf5File file_;
    Hdf5Series positions_, edges_, steps_, times_;
};

} // namespace

std::unique_ptr<TrajectoryWriter> openH5md(const std::filesystem::path& path, int atomCount)
{
    return std::make_unique<H5mdWriter>(path, atomCount);
}

} // namespace halite
