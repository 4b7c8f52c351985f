#include "app/run_files.hpp"

#include "core/error.hpp"
#include "io/input/whole_molecules.hpp"
#include "io/output/backup.hpp"
#include "io/output/gro.hpp"

#include <fmt/ranges.h>

namespace halite {
namespace {

using Paths = std::vector<std::filesystem::path>;

FrameIntervals fullIntervals(const Model& model)
{
    const OutputIntervals& every = model.settings.output;
    return {every.positions, every.velocities, every.forces};
}

Paths growingFiles(const OutputPaths& paths, const Model& model)
{
    checkWritable(paths);
    Paths growing{paths.log, paths.energies};
    if (model.settings.output.compressedPositions > 0) growing.push_back(paths.compressedTrajectory);
    if (fullIntervals(model) != FrameIntervals{}) growing.push_back(paths.fullTrajectory);
    return growing;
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

RunFiles::RunFiles(const Start& start, const Model& model, std::vector<int> compressedAtoms)
    : paths_(start.paths), notes_(start.notes), model_(model), compressedAtoms_(std::move(compressedAtoms)),
      terms_(model), sums_(terms_.tabulate({}, rectangularBox(1, 1, 1))), claim_(start, growingFiles(paths_, model)),
      log_(paths_.log, claim_.kept(paths_.log)), energies_(openEnergies(start))
{
    // An earlier job's figures must never be taken for this one's.
    if (start.appends && is_regular_file(paths_.json)) remove(paths_.json);
    backUp(paths_.json);

    std::ranges::fill(sums_.values, 0);
    if (start.checkpoint && start.appends && start.checkpoint->outputs.averagedSums.size() == sums_.values.size())
        sums_.values = start.checkpoint->outputs.averagedSums, samples_ = start.checkpoint->outputs.averagedSamples;
    const OutputIntervals& every = model.settings.output;
    const int atoms = model.topology.atomCount();
    if (every.compressedPositions > 0)
        compressed_ = openCompressedTrajectory(paths_.compressedTrajectory,
                                               compressedAtoms_.empty() ? atoms : int(compressedAtoms_.size()),
                                               every.compressedPrecision, claim_.kept(paths_.compressedTrajectory));
    if (fullIntervals(model) != FrameIntervals{})
        full_ =
            openFullTrajectory(paths_.fullTrajectory, atoms, fullIntervals(model), claim_.kept(paths_.fullTrajectory));
}

EdrWriter RunFiles::openEnergies(const Start& start)
{
    const FileMark* const kept = claim_.kept(paths_.energies);
    if (!kept || !start.checkpoint) return {paths_.energies, sums_.terms, model_.settings.timeStep};
    EdrWriter writer(paths_.energies, sums_.terms, model_.settings.timeStep, *kept, start.checkpoint->outputs.energies);
    if (!writer.lacking().empty())
        notes_.push_back(fmt::format("Note: {} has terms that Halite does not compute, and writes as NaN: {}.",
                                     paths_.energies.string(), fmt::join(writer.lacking(), ", ")));
    return writer;
}

void RunFiles::introduce(std::string_view header, bool isVerbose)
{
    log(fmt::format("{}{}", claim_.kept(paths_.log) ? "\n" : "", header));
    if (isVerbose) fmt::print(stderr, "{}", header);
    for (const std::string& note : notes_) tell(note);
}

void RunFiles::tell(std::string_view line)
{
    fmt::print(stderr, "{}\n", line);
    log(fmt::format("{}\n", line));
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
    if (samples_ == 0) return;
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
    if (due.structure) writeStructure(paths_.structure, result.box, result.positions, result.velocities);
}

void RunFiles::writeStructure(const std::filesystem::path& path, const Box& box, std::vector<Vec3> positions,
                              std::span<const Vec3> velocities) const
{
    WholeMolecules(model_.topology).makeWhole(positions, box);
    writeGro(cleared(path), model_.topology, box, positions, velocities);
}

OutputState RunFiles::mark()
{
    OutputState state{{}, energies_.pending(), samples_, sums_.values};
    const auto add = [&](auto* file) {
        if (auto mark = file ? file->mark() : std::nullopt) state.marks.push_back(std::move(*mark));
    };
    add(&log_), add(&energies_), add(compressed_.get()), add(full_.get());
    return state;
}

void RunFiles::writeJson(std::string_view text) const
{
    OutputFile file(cleared(paths_.json));
    file.write(text);
    file.write("\n");
    file.flush();
}

} // namespace halite
