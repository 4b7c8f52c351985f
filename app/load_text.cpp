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

/// Gives every rank the root's string, or vector of plain values.
template<class Values>
Values fromRoot(const Values& values, const Communicator& ranks)
{
    const auto own = std::as_bytes(std::span(values));
    std::vector<std::byte> bytes(own.begin(), own.end());
    ranks.broadcast(bytes);
    Values shared;
    shared.resize(bytes.size() / sizeof(values[0]));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(shared)).begin());
    return shared;
}

template<class Value>
Value valueFromRoot(const Value& value, const Communicator& ranks)
{
    return fromRoot(std::vector{value}, ranks).front();
}

text::Files filesFromRoot(const text::Files& files, const Communicator& ranks)
{
    text::Folders libraries = files.libraries();
    libraries.resize(valueFromRoot(libraries.size(), ranks));
    for (std::filesystem::path& folder : libraries) folder = fromRoot(folder.string(), ranks);
    std::vector<std::pair<std::string, std::string>> contents(files.contents().begin(), files.contents().end());
    contents.resize(valueFromRoot(contents.size(), ranks));
    for (auto& [path, text] : contents) path = fromRoot(path, ranks), text = fromRoot(text, ranks);
    return {{std::move_iterator(contents.begin()), std::move_iterator(contents.end())}, libraries};
}

} // namespace

System loadText(const TextInput& input, const Communicator& ranks)
{
    const std::uint32_t seed = valueFromRoot(std::random_device()() / 2, ranks); // an .mdp file can hold it as an int
    text::Files files;
    StartingState state;
    text::Remarks remarks;
    System system;
    const auto printRemarks = [&] {
        if (ranks.isRoot()) fmt::print(stderr, "{}", remarks.text());
    };
    try {
        ranks.onRoot([&] {
            if (input.state) state = readState(*input.state);
            system = readText(input, files, state, seed, remarks);
        });
    } catch (const SharedError&) {
        printRemarks();
        throw;
    }
    printRemarks();
    if (ranks.size() == 1) return system;

    files = filesFromRoot(files, ranks);
    state = {valueFromRoot(state.box, ranks), fromRoot(state.positions, ranks), fromRoot(state.velocities, ranks)};
    ranks.together([&] {
        if (!ranks.isRoot()) system = readText(input, files, state, seed, remarks);
    });
    return system;
}

} // namespace halite
