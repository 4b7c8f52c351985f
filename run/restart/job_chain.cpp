#include "run/restart/job_chain.hpp"

#include "core/base/error.hpp"
#include "io/output/output_file.hpp"

#include <boost/lexical_cast.hpp>

#include <cstdlib>

namespace halite {
namespace {

namespace fs = std::filesystem;

void writeWhole(const std::string& path, std::string_view text)
{
    OutputFile file(path + ".new");
    file.write(text);
    file.sync();
    renameOver(file.path(), path);
}

} // namespace

JobChain::JobChain(const RunFolder& folder)
{
    if (const char* const shared = std::getenv("HALITE_CHAIN"); shared && *shared != '\0') {
        const std::string run = folder.absolutePath();
        prefix_ = fmt::format("{}/{}.", folder.resolve(shared).string(), md5TextOf(std::as_bytes(std::span(run))));
    }
}

bool JobChain::hasFinished() const
{
    return isActive() && fs::exists(prefix_ + "finished");
}

std::optional<fs::path> JobChain::checkpointToRead(const RunOptions& options) const
{
    if (!options.checkpoints.input) return std::nullopt;
    fs::path input = options.folder.resolve(*options.checkpoints.input);
    const fs::path output = options.folder.resolve(options.paths.checkpoint);
    if (!isActive() || input == output) return input;
    const std::string digest = fs::exists(output) ? md5TextOf(MappedFile(output).bytes()) : "none";
    return remembered("cpo", digest) == digest ? input : output;
}

std::int64_t JobChain::stepsOfFirstJob(std::int64_t steps) const
{
    if (isActive() && !boost::conversion::try_lexical_convert(remembered("steps", std::to_string(steps)), steps))
        throw InputError(prefix_ + "steps", "the file is damaged; start a new chain");
    return steps;
}

void JobChain::report(Outcome outcome) const
{
    constexpr std::array names{"finished", "paused", "stopped"};
    if (isActive()) writeWhole(prefix_ + names[int(outcome)], "");
}

/// The value that the first job gave.
std::string JobChain::remembered(const char* name, const std::string& value) const
{
    const std::string path = prefix_ + name;
    if (!fs::exists(path)) writeWhole(path, value);
    return std::string(MappedFile(path).text());
}

} // namespace halite
