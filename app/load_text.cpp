#include "app/load_text.hpp"

#include "io/checkpoint/frame_reader.hpp"
#include "io/input/text.hpp"

#include <random>

namespace halite {
namespace {

/// The last frame with positions and velocities or, if there is none, the last with positions.
StartingState readState(const std::filesystem::path& path)
{
    StartingState state;
    for (FrameReader frames(path); std::optional<StoredFrame> frame = frames.next();)
        if (!frame->positions.empty() && frame->velocities.size() >= state.velocities.size())
            state = {frame->box, std::move(frame->positions), std::move(frame->velocities)};
    return state;
}

} // namespace

System loadText(const TextInput& input)
{
    const std::uint32_t seed = std::random_device()() / 2; // an .mdp file can hold it as an int
    text::Files files;
    text::Remarks remarks;
    const auto printRemarks = [&] { fmt::print(stderr, "{}", remarks.text()); };
    try {
        System system = readText(input, files, input.state ? readState(*input.state) : StartingState(), seed, remarks);
        printRemarks();
        return system;
    } catch (const std::exception&) {
        printRemarks();
        throw;
    }
}

} // namespace halite
