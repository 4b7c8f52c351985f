#include "io/input/tpr/header.hpp"

#include "io/input/tpr/versions.hpp"

#include <algorithm>

namespace halite::tpr {
namespace {

/// Development builds wrote version::packedBody in XDR until this generation of the format.
constexpr int packedGeneration = 27;

/// The release of GROMACS that wrote the file, which opens with a string such as "VERSION 2022.5".
std::string_view readRelease(Cursor& in)
{
    constexpr std::string_view signature = "VERSION ";
    constexpr std::size_t lengthsSize = 8;
    const std::string_view file(reinterpret_cast<const char*>(in.rest().data()), in.rest().size());
    if (file.empty()) in.refuse("the file is empty; make a .tpr file with gmx grompp");
    if (!file.substr(std::min(lengthsSize, file.size())).starts_with(signature))
        in.refuse("this is not a GROMACS .tpr file; make one with gmx grompp");

    const std::string_view text = in.text();
    const auto printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
    if (!text.starts_with(signature) || !std::ranges::all_of(text, printable)) in.damaged("it names no release");
    return text.substr(signature.size());
}

void checkVersion(const Cursor& in, int found, std::string_view release)
{
    if (found >= version::oldest && found <= version::newest) return;
    in.refuse("the file has format version {} (GROMACS {}), which is too {}: Halite reads versions {} to {}; "
              "make it with grompp from GROMACS {}",
              found, release, found < version::oldest ? "old" : "new", version::oldest, version::newest,
              version::releases);
}

} // namespace

Header readHeader(Cursor& in)
{
    in.enter("the header");
    const std::string_view release = readRelease(in);
    Format format;
    format.realSize = in.integer();
    if (format.realSize != sizeof(float) && format.realSize != sizeof(double))
        in.damaged("a real number is said to have {} bytes", format.realSize);
    format.version = in.integer();
    checkVersion(in, format.version, release);
    in.setFormat(format);
    const int generation = in.integer();
    if (in.text() != "release")
        in.refuse("the file is from a variant of GROMACS {} with a format of its own; make it with a release", release);

    Header header;
    header.atomCount = in.integer();
    header.temperatureGroupCount = in.integer();
    in.skip({.integers = 1, .reals = 1}); // the lambda state and lambda
    const bool hasSettings = in.flag(), hasTopology = in.flag(), hasPositions = in.flag();
    header.hasVelocities = in.flag();
    header.hasForces = in.flag();
    const bool hasBox = in.flag();
    if (!hasSettings || !hasTopology || !hasPositions || !hasBox || header.atomCount <= 0)
        in.refuse("the file lacks settings, a topology, coordinates or a box; make a complete one with gmx grompp");

    if (in.has(version::packedBody) && generation >= packedGeneration) {
        in.endAfter(in.integer64());
        format.encoding = Encoding::packed;
        in.setFormat(format);
    }
    return header;
}

} // namespace halite::tpr
