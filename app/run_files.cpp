#include "app/run_files.hpp"

#include "core/error.hpp"
#include "io/input/whole_molecules.hpp"
#include "io/output/backup.hpp"
#include "io/output/gro.hpp"

#include <unistd.h>

#include <set>

namespace halite {
namespace {

/// Some files are written at the very end, which is too late to learn that they cannot be.
OutputPaths checked(const OutputPaths& paths)
{
    std::set<std::filesystem::path> seen;
    for (const auto& path :
         {paths.log, paths.energies, paths.structure, paths.compressedTrajectory, paths.fullTrajectory, paths.json}) {
        const std::filesystem::path absolute = std::filesystem::absolute(path).lexically_normal();
        if (std::filesystem::is_directory(absolute)) throw InputError(path.string(), "is a folder; name a file");
        if (!std::filesystem::exists(absolute) && access(absolute.parent_path().c_str(), W_OK) != 0)
            throw InputError(path.string(), "cannot be written: {}", std::generic_category().message(errno));
        if (!seen.insert(absolute).second)
            throw InputError(path.string(), "is named for two outputs; give each its own file");
    }
    return paths;
}

} // namespace

Due Due::at(std::int64_t step, const Settings& settings, bool withStructure)
{
    const OutputIntervals& every = settings.output;
    const bool isFirst = step == settings.firstStep, isLast = step - settings.firstStep == settings.steps;
    return {.log = isFirst || isLast || isDue(step, every.log),
            .energies = isLast || isDue(step, every.energy),
            .compressedFrame = isDue(step, every.compressedPositions),
            .structure = isLast && withStructure,
            .positions = isDue(step, every.positions),
            .velocities = isDue(step, every.velocities),
            .forces = isDue(step, every.forces)};
}

RunFiles::RunFiles(const Options& options, const Model& model, std::vector<int> compressedAtoms)
    : paths_(checked(options.paths)), model_(model), compressedAtoms_(std::move(compressedAtoms)), terms_(model),
      sums_(terms_.tabulate({}, rectangularBox(1, 1, 1))), log_(cleared(paths_.log)),
      energies_(cleared(paths_.energies), sums_.terms, model.settings.timeStep)
{
    std::ranges::fill(sums_.values, 0);
    const OutputIntervals& every = model.settings.output;
    const int atoms = model.topology.atomCount();
    if (every.compressedPositions > 0)
        compressed_ = openCompressedTrajectory(cleared(paths_.compressedTrajectory),
                                               compressedAtoms_.empty() ? atoms : int(compressedAtoms_.size()),
                                               every.compressedPrecision);
    if (every.positions > 0 || every.velocities > 0 || every.forces > 0)
        full_ = openFullTrajectory(cleared(paths_.fullTrajectory), atoms);
    backUp(paths_.json); // so that an earlier run's figures are never taken for this one's
}

std::filesystem::path RunFiles::cleared(const std::filesystem::path& path)
{
    if (const auto backup = backUp(path)) fmt::print(stderr, "Backed up {} as {}\n", path.string(), backup->string());
    return path;
}

void RunFiles::log(std::string_view text)
{
    log_.write(text);
    log_.flush();
}

void RunFiles::record(const StepResult& result, const Due& due)
{
    if (result.observables) {
        const std::vector<double> values = terms_.tabulate(*result.observables, result.box).values;
        energies_.add(result.step, values);
        std::ranges::transform(sums_.values, values, sums_.values.begin(), std::plus());
        samples_++;
        if (due.energies) energies_.write(result.step, result.time);
        if (due.log) {
            log_.write(fmt::format("\n{:>15}{:>15}\n{:15}{:15.5f}\n\n", "Step", "Time", result.step, result.time));
            logValues(values);
        }
    }
    writeFrames(result, due);
}

void RunFiles::logValues(std::span<const double> values)
{
    constexpr std::size_t perLine = 5;
    std::string text = "   Energies (kJ/mol)\n";
    for (std::size_t first = 0; first < sums_.logged; first += perLine) {
        std::string names, numbers;
        for (std::size_t k = first; k < std::min(first + perLine, sums_.logged); k++) {
            const EnergyTerm& term = sums_.terms[k];
            names += fmt::format("{:>15}", term.unit == "bar" ? term.name + " (bar)" : term.name);
            numbers += fmt::format("{:15.5e}", values[k]);
        }
        text += fmt::format("{}\n{}\n", names, numbers);
    }
    log(text);
}

void RunFiles::logAverages()
{
    std::vector<double> means = sums_.values;
    for (double& mean : means) mean /= double(samples_);
    log_.write(fmt::format("\nAverages over {} samples\n\n", samples_));
    logValues(means);
}

void RunFiles::writeFrames(const StepResult& result, const Due& due)
{
    const auto onlyIf = [](bool wanted, std::span<const Vec3> values) {
        return wanted ? values : std::span<const Vec3>();
    };
    if (due.positions || due.velocities || due.forces)
        full_->write({result.step, result.time, result.box, onlyIf(due.positions, result.positions),
                      onlyIf(due.velocities, result.velocities), onlyIf(due.forces, result.forces)});
    if (due.compressedFrame) {
        std::vector<Vec3> chosen(compressedAtoms_.size());
        std::ranges::transform(compressedAtoms_, chosen.begin(), [&](int atom) { return result.positions[atom]; });
        compressed_->write({result.step, result.time, result.box, chosen.empty() ? result.positions : chosen});
    }
    if (due.structure) {
        std::vector<Vec3> whole = result.positions;
        WholeMolecules(model_.topology).makeWhole(whole, result.box);
        writeGro(cleared(paths_.structure), model_.topology, result.box, whole, result.velocities);
    }
}

void RunFiles::writeJson(std::string_view text) const
{
    OutputFile file(cleared(paths_.json));
    file.write(text);
    file.flush();
}

} // namespace halite
