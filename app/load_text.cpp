#include "app/load_text.hpp"

#include "io/checkpoint/frame_reader.hpp"
#include "io/input/text.hpp"

#include <random>
#include <sstream>

namespace halite {
namespace {

/// The last frame with positions and velocities or, if there is none, the last with positions.
StartingState readState(const std::filesystem::path& path)
{
    StartingState state;
    FrameReader frames(path);
    while (std::optional<StoredFrame> frame = frames.next())
        if (!frame->positions.empty() && frame->velocities.size() >= state.velocities.size())
            state = {frame->box, std::move(frame->positions), std::move(frame->velocities), frame->step, frame->time};
    state.wasCutShort = frames.wasCutShort();
    return state;
}

void printRemarks(const text::Remarks& remarks, std::string_view prefix)
{
    std::istringstream lines(remarks.text());
    for (std::string line; std::getline(lines, line);) fmt::print(stderr, "{}{}\n", prefix, line);
}

} // namespace

LoadedText loadText(const TextInput& input, std::string_view prefix)
{
    const std::uint32_t seed = std::random_device()() / 2; // an .mdp file can hold it as an int
    text::Files files;
    text::Remarks remarks;
    LoadedText loaded;
    try {
        loaded.system = readText(input, files, input.state ? readState(*input.state) : StartingState(), seed, remarks);
    } catch (const std::exception&) {
        printRemarks(remarks, prefix);
        throw;
    }
    printRemarks(remarks, prefix);
    for (const text::Source& source : files.opened()) loaded.files.emplace_back(source.name);
    if (input.state) loaded.files.push_back(*input.state);
    return loaded;
}

} // namespace halite
