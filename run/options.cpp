#include "run/options.hpp"

#include <fmt/format.h>

namespace halite {

namespace fs = std::filesystem;

std::vector<fs::path> OutputPaths::growing() const
{
    std::vector<fs::path> paths{log, energies, compressedTrajectory, fullTrajectory};
    for (const auto& [name, path] : ofMethods) paths.push_back(path);
    return paths;
}

OutputPaths OutputPaths::resolvedIn(const RunFolder& folder) const
{
    OutputPaths paths = *this;
    for (fs::path* path : {&paths.log, &paths.energies, &paths.structure, &paths.compressedTrajectory,
                           &paths.fullTrajectory, &paths.json, &paths.checkpoint})
        *path = folder.resolve(*path);
    for (auto& [name, path] : paths.ofMethods) path = folder.resolve(path);
    return paths;
}

OutputPaths OutputPaths::inPart(int part) const
{
    const auto number = [&](fs::path& path) {
        path.replace_extension(fmt::format("part{:04}{}", part, path.extension().string()));
    };
    OutputPaths paths = *this;
    for (fs::path* path :
         {&paths.log, &paths.energies, &paths.structure, &paths.compressedTrajectory, &paths.fullTrajectory})
        number(*path);
    for (auto& [name, path] : paths.ofMethods) number(path);
    return paths;
}

} // namespace halite
