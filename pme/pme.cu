#include "pme/pme.hpp"

#include "core/device/for_each.hpp"
#include "physics/electrostatics.hpp"
#include "physics/lj_pme.hpp"

#include <complex>
#include <utility>

namespace halite {
namespace {

using std::numbers::pi;

template<int order>
void appendSplineCorrection(int points, std::vector<float>& table)
{
    const Spline<double, order> spline = cardinalSpline<order>(0.0);
    for (int m = 0; m < points; m++) {
        std::complex<double> sum;
        for (int k = 0; k < order; k++) sum += spline.weight[k] * std::polar(1.0, 2 * pi * m * k / points);
        // A spline of odd order cannot represent the Nyquist frequency at all, so that one is left out.
        table.push_back(order % 2 == 1 && 2 * m == points ? 0 : float(1 / std::norm(sum)));
    }
}

std::vector<float> splineCorrection(const Int3& points, int splineOrder)
{
    std::vector<float> table;
    for (int d = 0; d < 3; d++)
        withOrder(splineOrder, [&]<int order>() { appendSplineCorrection<order>(points[d], table); });
    return table;
}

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

/// Multiplies one k-space point by the influence function, which turns charge into potential.
template<bool isDispersion>
struct SolvePoint {
    Int3 points;
    Range kSlab; ///< along y
    const BoxGeometry* box;
    float beta;
    double strength;
    std::span<const float> splineCorrection;
    std::span<Complex> spectrum;
    std::span<float> cachedInfluence; ///< the factor of each point; empty unless it is cached

    struct KPoint {
        Vec3 m;
        Influence<float> influence;
        float intensity; ///< its energy over the influence
    };

    HALITE_INLINE KPoint operator()(int index) const
    {
        const std::array<Vec3, 3> reciprocal = box->reciprocal;
        const auto scale = float(strength * box->inverseVolume);
        const unsigned depth = points.z / 2 + 1, row = index / depth;
        const Int3 k{int(row / kSlab.size()), kSlab.begin + int(row % kSlab.size()), int(index - row * depth)};
        const auto signedIndex = [&](int d) { return float(2 * k[d] >= points[d] && d < 2 ? k[d] - points[d] : k[d]); };
        const Vec3 m = signedIndex(0) * reciprocal[0] + signedIndex(1) * reciprocal[1] + signedIndex(2) * reciprocal[2];
        const float correction =
            splineCorrection[k.x] * splineCorrection[points.x + k.y] * splineCorrection[points.x + points.y + k.z];
        const Influence<float> influence =
            isDispersion ? dispersionInfluence(norm2(m), beta) : coulombInfluence(norm2(m), beta);
        // The mean potential exerts no force, and would only take digits from the rest.
        const float factor = (k.x | k.y | k.z) == 0 ? 0 : scale * correction * influence.value;
        if (!cachedInfluence.empty()) cachedInfluence[index] = factor;
        const Complex charge = spectrum[index];
        spectrum[index] = {factor * charge.re, factor * charge.im};
        // A stored point stands for its mirror image too, unless it lies in a plane that is its own mirror image.
        const float weight = k.z == 0 || 2 * k.z == points.z ? 0.5F : 1.0F;
        return {m, influence, weight * scale * correction * (charge.re * charge.re + charge.im * charge.im)};
    }

    HALITE_INLINE void operator()(int index, TermSums<1>& sums) const
    {
        const KPoint point = (*this)(index);
        sums.energies[0] += point.intensity * point.influence.value;
        sums.virial += (point.intensity * point.influence.virial(point.m)).template as<double>();
    }
};

struct ApplyCachedInfluence {
    std::span<const float> cachedInfluence;
    std::span<Complex> spectrum;

    HALITE_INLINE void operator()(int index) const
    {
        spectrum[index] = {cachedInfluence[index] * spectrum[index].re, cachedInfluence[index] * spectrum[index].im};
    }
};

} // namespace

void Pme::declareEnergies(const InteractionSettings& settings, ForceSums& sums)
{
    if (settings.coulomb == CoulombKind::pme) sums.declare({energy::coulombReciprocal});
    if (settings.hasLjMesh()) sums.declare({energy::ljReciprocal});
}

Pme::Pme(const Model& model, const MeshLayout& layout, const Routes& routes, const StepParameters& parameters,
         SumLayout& sums, PmeOptions options)
    : ranks_(routes.ranks()), stream_(std::make_unique<Stream>(parameters.device(), "PME", Stream::Priority::high)),
      parameters_(parameters), layout_(layout), reproducible_(options.reproducible),
      splineCorrection_(uploaded(*stream_, "spline correction", splineCorrection(layout.points, layout.order))),
      brickStarts_(stream_->device(), "brick starts"), forces_(stream_->device(), "PME forces"),
      atomsOutside_(uploaded(*stream_, "atoms outside the grid", std::vector<int>(1))),
      mesh_(layout, routes, *stream_, options.timesFfts), sorter_(stream_->device())
{
    const InteractionSettings& settings = model.settings.interactions;
    if (settings.coulomb == CoulombKind::pme)
        addField(false, sums.reserve(energy::coulombReciprocal), ewaldBeta(settings), coulombFactor(settings),
                 chargesOf(model.topology));
    for (const DispersionTerm& term : dispersionTerms(model))
        addField(true, sums.reserve(energy::ljReciprocal), ljEwaldBeta(settings), term.weight,
                 tabulateMoltypeAtoms(model.topology, [&](const MoleculeType& m, int atom) {
                     return float(term.strength[m.atoms[atom].ljType]);
                 }));
    if (settings.correctsForSlab) slab_.emplace(coulombFactor(settings), layout, routes, *stream_);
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
}

void Pme::addField(bool isDispersion, SumSlot<TermSums<1>> sums, double beta, double weight,
                   const std::vector<float>& chargeByMoltypeAtom)
{
    float largest = 1e-6F; // a unit is needed even if all are zero
    for (const float charge : chargeByMoltypeAtom) largest = std::max(largest, std::abs(charge));
    fields_.push_back({isDispersion, sums, beta, weight, largest, uploaded(*stream_, "charges", chargeByMoltypeAtom),
                       Buffer<MeshAtom>(stream_->device(), "PME atoms"),
                       Buffer<float>(stream_->device(), "PME influence function",
                                     stream_->device().isCpu() ? mesh_.spectrum().size() : 0)});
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
    const Buffer<Vec3>& positions = context.positions;
    fieldsDone_ = 0;
    spread(fields_.front(), positions);
    if (slab_) slab_->sendMoments(fields_.front().atoms, positions);
}

void Pme::proceed(const ForceContext& context)
{
    Field& field = fields_[fieldsDone_];
    switch (mesh_.latestRound()) {
    case SpectralMesh::Round::localGrid:
        if (slab_ && fieldsDone_ == 0) slab_->sendSum();
        mesh_.sendPlanes();
        break;
    case SpectralMesh::Round::planes:
        mesh_.takeSpectrum();
        if (!mesh_.kSlab().empty()) solve(field, field.sums.in(context.sums));
        mesh_.sendSpectrum();
        break;
    case SpectralMesh::Round::spectrum: mesh_.sendPlanesBack(); break;
    case SpectralMesh::Round::planesBack:
        mesh_.takeLocalGrid();
        if (forces_.size() > 0) gather(field, context.positions);
        if (++fieldsDone_ < fields_.size()) spread(fields_[fieldsDone_], context.positions);
    }
}

void Pme::keepUp(const ForceContext& context)
{
    while (fieldsDone_ < fields_.size() && mesh_.hasArrived()) proceed(context);
}

void Pme::finish(const ForceContext& context)
{
    while (fieldsDone_ < fields_.size()) proceed(context);
    if (slab_)
        slab_->addForces(fields_.front().atoms, context, forces_,
                         fields_.front().sums.in(ranks_.isRoot() ? context.sums : nullptr));
}

bool Pme::marginWasExceeded()
{
    const auto isWhole = [&](const LocalGrid& localGrid) { return localGrid.size == layout_.points; };
    if (std::ranges::all_of(layout_.localGrids, isWhole)) return false;
    if (ranks_.sum(std::int64_t(download(*stream_, atomsOutside_).front())) == 0) return false;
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
            layout_.order,
            bricks_,
            field.largestCharge,
            launch.read(brickStarts_),
            launch.read(field.atoms),
            launch.read(positions),
            &field != &fields_.front(),
            launch.accumulate(atomsOutside_)};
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
            cpuSpreader_.spread(in, launch.write(mesh_.localGrid()));
        else
            spreadOnGpu(launch, in, launch.write(mesh_.localGrid()), reproducible_);
    }
    mesh_.sendLocalGrid();
}

void Pme::solve(Field& field, SumTarget<TermSums<1>> sums)
{
    Launch launch(*stream_, sums ? "solve with energies" : "solve");
    if (field.cachedInfluence.size() > 0 && std::exchange(field.influenceBox, parameters_.box()) == parameters_.box() &&
        !sums) {
        forEach(launch, {0, field.cachedInfluence.count()},
                ApplyCachedInfluence{launch.read(field.cachedInfluence), launch.write(mesh_.spectrum())});
        return;
    }
    const auto solveFor = [&]<bool isDispersion>() {
        const SolvePoint<isDispersion> solvePoint{.points = layout_.points,
                                                  .kSlab = mesh_.kSlab(),
                                                  .box = parameters_.geometry(launch),
                                                  .beta = float(field.beta),
                                                  .strength = field.weight,
                                                  .splineCorrection = launch.read(splineCorrection_),
                                                  .spectrum = launch.write(mesh_.spectrum()),
                                                  .cachedInfluence = launch.write(field.cachedInfluence)};
        forEach(launch, Range{0, mesh_.spectrum().count()}, solvePoint, sums);
    };
    if (field.isDispersion)
        solveFor.operator()<true>();
    else
        solveFor.operator()<false>();
}

void Pme::gather(const Field& field, const Buffer<Vec3>& positions)
{
    Launch launch(*stream_, "gather");
    const Interpolation in = interpolation(launch, field, positions);
    if (stream_->device().isCpu())
        gatherOnCpu(in, launch.read(mesh_.localGrid()), launch.write(forces_));
    else
        gatherOnGpu(launch, in, launch.read(mesh_.localGrid()), launch.write(forces_));
}

} // namespace halite
