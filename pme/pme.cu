#include "pme/pme.hpp"

#include "core/device/for_each.hpp"
#include "physics/electrostatics.hpp"
#include "physics/end_states.hpp"
#include "physics/lj_pme.hpp"

#include <utility>

namespace halite {
namespace {

struct KeyByBrick {
    MeshInBox meshInBox;
    Bricks bricks;
    std::span<const Vec3> positions;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int atom) const
    {
        const MeshGeometry mesh = meshInBox.geometry();
        keys[atom] = bricks.brickOf(mesh.pointBelow(mesh.placeOf(positions[atom])));
    }
};

struct ListMeshAtoms {
    std::span<const int> order;
    std::span<const AtomIdentity> identities;
    std::span<const float> chargeByMoltypeAtom;
    std::span<MeshAtom> atoms;

    HALITE_INLINE void operator()(int k) const
    {
        atoms[k] = {order[k], chargeByMoltypeAtom[identities[order[k]].moltypeAtom]};
    }
};

} // namespace

void Pme::declareEnergies(const InteractionSettings& settings, ForceSums& sums)
{
    if (settings.hasEwaldSum()) sums.declare({energy::coulombReciprocal});
    if (settings.hasLjMesh()) sums.declare({energy::ljReciprocal});
}

Pme::Pme(const Model& model, const Split& split, const MeshLayout& layout, const Routes& routes,
         const StepParameters& parameters, SumLayout& sums, PmeOptions options)
    : ranks_(routes.ranks()), stream_(std::make_unique<Stream>(parameters.device(), "PME", Stream::Priority::high)),
      parameters_(parameters), layout_(layout), window_(windowFor(split, layout.order)),
      reproducible_(options.reproducible), isSlow_(model.settings.multipleSteps.isSlow(ForceGroup::longRange)),
      brickStarts_(stream_->device(), "brick starts"), forces_(stream_->device(), "PME forces"),
      atomsOutside_(uploaded(*stream_, "atoms outside the grid", std::vector<int>(1))),
      mesh_(layout, routes, *stream_, options.timesFfts), sorter_(stream_->device())
{
    const InteractionSettings& settings = model.settings.interactions;
    const FreeEnergySettings& freeEnergy = model.settings.freeEnergy;
    for (const bool weighty : {true, false}) {
        const auto isDue = [&](std::optional<EndState> state) {
            return weighty == (!state || parameters.lambdasChange() || state->weight(freeEnergy.lambdasAt(0)) != 0);
        };
        forEachEndState(model, Lambda::coulomb, [&](const Model& inState, std::optional<EndState> state) {
            if (settings.coulomb == CoulombKind::pme && isDue(state))
                addField({false, coulombFactor(settings), ewaldBeta(settings), split}, state, sums,
                         chargesOf(inState.topology));
        });
        forEachEndState(model, Lambda::vdw, [&](const Model& inState, std::optional<EndState> state) {
            for (const DispersionTerm& term : isDue(state) ? dispersionTerms(inState) : std::vector<DispersionTerm>())
                addField({true, term.weight, ljEwaldBeta(settings)}, state, sums,
                         tabulateMoltypeAtoms(inState.topology, [&](const MoleculeType& molecule, int atom) {
                             return float(term.strength[molecule.atoms[atom].ljType]);
                         }));
        });
        if (weighty) weightyFields_ = fields_.size();
    }
    if (settings.correctsForSlab && settings.coulomb == CoulombKind::pme)
        slab_.emplace(coulombFactor(settings), layout, routes, *stream_);
    planLocalGrid();
}

void Pme::onRepartition(const RepartitionContext& context)
{
    layout_.margin = context.margin;
    const std::vector<LocalGrid> localGrids = layout_.localGridsFor(context.domains, context.box);
    if (std::exchange(layout_.localGrids, localGrids) != localGrids) planLocalGrid();
    sortAtoms(context.home);
}

void Pme::planLocalGrid()
{
    const Int3 size = layout_.localGrids[ranks_.rank()].size;
    bricks_ = stream_->device().isCpu() ? Bricks::rowsOf(size) : Bricks::tilesOf(size, layout_.order);
    mesh_.planLocalGrids(layout_);
    meshIsClear_ = false;
    clearMesh(); // every step finds it so, and leaves it so
}

void Pme::addField(const MeshInteraction& interaction, std::optional<EndState> state, SumLayout& sums,
                   const std::vector<float>& chargeByMoltypeAtom)
{
    float largest = 1e-6F; // a unit is needed even if all are zero
    for (const float charge : chargeByMoltypeAtom) largest = std::max(largest, std::abs(charge));
    fields_.push_back(
        {MeshSolver(interaction, layout_, mesh_, *stream_), !interaction.isDispersion, state,
         sums.reserveFor(state, interaction.isDispersion ? energy::ljReciprocal : energy::coulombReciprocal), largest,
         uploaded(*stream_, "charges", chargeByMoltypeAtom), Buffer<MeshAtom>(stream_->device(), "PME atoms")});
}

void Pme::sortAtoms(const AtomSet& home)
{
    const Range atoms{0, home.count()};
    sorter_.keys().resize(atoms.size());
    forces_.resize(atoms.size());
    {
        Launch launch(*stream_, "search: sort by brick");
        forEach(launch, atoms,
                KeyByBrick{meshInBox(launch), bricks_, launch.read(home.positions), launch.write(sorter_.keys())});
    }
    sorter_.sort(*stream_, bricks_.count());
    sorter_.findStarts(*stream_, bricks_.count(), brickStarts_);
    for (Field& field : fields_) {
        field.atoms.resize(atoms.size());
        Launch launch(*stream_, "search: sort by brick");
        forEach(launch, atoms,
                ListMeshAtoms{launch.read(sorter_.order()), launch.read(home.identities),
                              launch.read(field.chargeByMoltypeAtom), launch.write(field.atoms)});
    }
}

void Pme::start(const ForceContext& context)
{
    fieldsDue_ = context.work.energies ? fields_.size() : weightyFields_;
    fieldsDone_ = 0;
    spread(fields_.front(), context.positions);
}

void Pme::proceed(const ForceContext& context)
{
    Field& field = fields_[fieldsDone_];
    if (field.solver.hasOneKernel() && !context.sums) {
        field.solver.solveWholeMesh(parameters_);
        finishField(context);
        return;
    }
    switch (mesh_.latestRound()) {
    case SpectralMesh::Round::localGrid:
        if (slab_ && field.hasCharges) slab_->sendSum();
        mesh_.sendPlanes();
        break;
    case SpectralMesh::Round::planes:
        mesh_.takeSpectrum();
        if (!mesh_.kSlab().empty()) field.solver.solve(parameters_, field.sums.in(context.sums));
        mesh_.sendSpectrum();
        break;
    case SpectralMesh::Round::spectrum: mesh_.sendPlanesBack(); break;
    case SpectralMesh::Round::planesBack: mesh_.takeLocalGrid(); finishField(context);
    }
}

void Pme::finishField(const ForceContext& context)
{
    const Field& field = fields_[fieldsDone_];
    if (forces_.size() > 0) gather(field, context.positions);
    if (slab_ && field.hasCharges)
        slab_->addForces(field.atoms, context, forces_, field.state,
                         field.sums.in(ranks_.isRoot() ? context.sums : nullptr));
    if (++fieldsDone_ < fieldsDue_) spread(fields_[fieldsDone_], context.positions);
}

void Pme::keepUp(const ForceContext& context)
{
    while (fieldsDone_ < fieldsDue_ && mesh_.hasArrived()) proceed(context);
}

void Pme::finish(const ForceContext& context)
{
    while (fieldsDone_ < fieldsDue_) proceed(context);
}

bool Pme::marginWasExceeded()
{
    const auto isWhole = [&](const LocalGrid& localGrid) { return localGrid.size == layout_.points; };
    if (std::ranges::all_of(layout_.localGrids, isWhole)) return false;
    if (download(*stream_, atomsOutside_).front() == 0) return false;
    clear(*stream_, "clear sums", atomsOutside_);
    return true;
}

MeshInBox Pme::meshInBox(Launch& launch) const
{
    return {meshGeometry(layout_.points, layout_.localGrids[ranks_.rank()]), parameters_.geometry(launch)};
}

Interpolation Pme::interpolation(Launch& launch, const Field& field, const Buffer<Vec3>& positions)
{
    return {meshInBox(launch),
            bricks_,
            field.largestCharge,
            launch.read(brickStarts_),
            launch.read(field.atoms),
            launch.read(positions),
            &field != &fields_.front(),
            launch.accumulate(atomsOutside_),
            StateWeight::of(launch, parameters_, field.state)};
}

void Pme::clearMesh()
{
    if (!stream_->device().isCpu() && !std::exchange(meshIsClear_, true))
        clear(*stream_, "clear mesh", mesh_.localGrid());
}

void Pme::spread(const Field& field, const Buffer<Vec3>& positions)
{
    const bool onCpu = stream_->device().isCpu();
    clearMesh();
    meshIsClear_ = false;
    if (onCpu || field.atoms.size() > 0) {
        Launch launch(*stream_, "spread");
        const Interpolation in = interpolation(launch, field, positions);
        if (onCpu)
            cpuInterpolator_.spread(in, window_, launch.write(mesh_.localGrid()));
        else
            spreadOnGpu(launch, in, window_, launch.write(mesh_.localGrid()), reproducible_);
    }
    mesh_.sendLocalGrid();
    if (slab_ && field.hasCharges) slab_->sendMoments(field.atoms, positions);
}

void Pme::gather(const Field& field, const Buffer<Vec3>& positions)
{
    Launch launch(*stream_, "gather");
    const Interpolation in = interpolation(launch, field, positions);
    if (stream_->device().isCpu())
        cpuInterpolator_.gather(in, window_, launch.read(mesh_.localGrid()), launch.write(forces_));
    else
        gatherOnGpu(launch, in, window_, launch.read(mesh_.localGrid()), launch.write(forces_));
}

} // namespace halite
