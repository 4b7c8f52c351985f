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
      terms_(model), claim_(start, growingFiles(paths_, model)), log_(paths_.log, claim_.kept(paths_.log), model),
      energies_(openEnergies(start))
{
    // An earlier job's figures must never be taken for this one's.
    if (start.appends && is_regular_file(paths_.json)) remove(paths_.json);
    backUp(paths_.json);

    if (start.checkpoint && start.appends)
        log_.resumeAverages(start.checkpoint->outputs.averagedSamples, start.checkpoint->outputs.averagedSums);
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
    if (!kept || !start.checkpoint) return {paths_.energies, log_.terms(), model_.settings.timeStep};
    EdrWriter writer(paths_.energies, log_.terms(), model_.settings.timeStep, *kept,
                     start.checkpoint->outputs.energies);
    if (!writer.lacking().empty())
        notes_.push_back(fmt::format("Note: {} has terms that Halite does not compute, and writes as NaN: {}.",
                                     paths_.energies.string(), fmt::join(writer.lacking(), ", ")));
    return writer;
}

void RunFiles::introduce(std::string_view header, bool isVerbose)
{
    log_.write(fmt::format("{}{}", claim_.kept(paths_.log) ? "\n" : "", header));
    if (isVerbose) fmt::print(stderr, "{}", header);
    for (const std::string& note : notes_) log_.tell(note);
}

void RunFiles::record(const StepResult& result, const Due& due)
{
    for (const std::string& note : result.notes) log_.tell(note);
    if (result.observables) {
        const std::vector<double> values = terms_.tabulate(*result.observables, result.box).values;
        energies_.add(result.step, values);
        log_.addSample(values);
        if (due.energies) energies_.write(result.step, result.time);
        if (due.log) log_.writeStep(result.step, result.time, values);
    }
    writeFrames(result, due);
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
    OutputState state{{}, energies_.pending(), log_.samples(), log_.sums()};
    const auto add = [&](auto* file) {
        if (auto mark = file ? file->mark() : std::nullopt) state.marks.push_back(std::move(*mark));
    };
    add(&log_.file()), add(&energies_), add(compressed_.get()), add(full_.get());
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
