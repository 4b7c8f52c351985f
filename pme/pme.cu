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
        // A spline of odd order cannot carry the shortest wave at all, so that one is left out.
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
    MeshGeometry mesh;
    Bricks bricks;
    std::span<const Vec3> positions;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int atom) const
    {
        keys[atom] = bricks.brickOf(mesh.pointBelow(mesh.placeOf(positions[atom])));
    }
};

struct ListMeshAtoms {
    std::span<const int> order;
    std::span<const AtomIdentity> identities;
    std::span<const float> chargeByKind;
    std::span<MeshAtom> atoms;

    HALITE_INLINE void operator()(int k) const { atoms[k] = {order[k], chargeByKind[identities[order[k]].kind]}; }
};

/// Turns one wave of charge into a wave of potential.
template<EnergyKind energy>
struct SolveWave {
    Int3 points;
    Range waves; ///< along y
    std::array<Vec3, 3> reciprocal;
    float beta, scale;
    std::span<const float> splineCorrection;
    std::span<Complex> spectrum;
    std::span<float> gains; ///< empty unless they are kept

    struct Wave {
        Vec3 m;
        Influence<float> influence;
        float intensity; ///< its energy over the influence
    };

    HALITE_INLINE Wave operator()(int index) const
    {
        const unsigned depth = points.z / 2 + 1, row = index / depth;
        const Int3 k{int(row / waves.size()), waves.begin + int(row % waves.size()), int(index - row * depth)};
        const auto signedIndex = [&](int d) { return float(2 * k[d] >= points[d] && d < 2 ? k[d] - points[d] : k[d]); };
        const Vec3 m = signedIndex(0) * reciprocal[0] + signedIndex(1) * reciprocal[1] + signedIndex(2) * reciprocal[2];
        const float correction =
            splineCorrection[k.x] * splineCorrection[points.x + k.y] * splineCorrection[points.x + points.y + k.z];
        const Influence<float> influence = energy == EnergyKind::coulombReciprocal
                                               ? coulombInfluence(norm2(m), beta)
                                               : dispersionInfluence(norm2(m), beta);
        // The mean potential exerts no force, and would only take digits from the rest.
        const float gain = (k.x | k.y | k.z) == 0 ? 0 : scale * correction * influence.value;
        if (!gains.empty()) gains[index] = gain;
        const Complex charge = spectrum[index];
        spectrum[index] = {gain * charge.re, gain * charge.im};
        // A stored wave stands for its mirror image too, unless it lies in a plane that is its own mirror image.
        const float weight = k.z == 0 || 2 * k.z == points.z ? 0.5F : 1.0F;
        return {m, influence, weight * scale * correction * (charge.re * charge.re + charge.im * charge.im)};
    }

    HALITE_INLINE void operator()(int index, ForceSums& sums) const
    {
        const Wave wave = (*this)(index);
        sums[energy] += wave.intensity * wave.influence.value;
        sums.virial += (wave.intensity * wave.influence.virial(wave.m)).template as<double>();
    }
};

struct ApplyGain {
    std::span<const float> gains;
    std::span<Complex> spectrum;

    HALITE_INLINE void operator()(int index) const
    {
        spectrum[index] = {gains[index] * spectrum[index].re, gains[index] * spectrum[index].im};
    }
};

} // namespace

Pme::Pme(const Model& model, const MeshLayout& layout, const Routes& routes, Stream& stream, PmeOptions options)
    : ranks_(routes.ranks()), stream_(&stream), layout_(layout), reproducible_(options.reproducible),
      splineCorrection_(uploaded(stream, "spline correction", splineCorrection(layout.points, layout.order))),
      brickStarts_(stream.device(), "brick starts"), forces_(stream.device(), "PME forces"),
      strays_(uploaded(stream, "stray atoms", std::vector<int>(1))), mesh_(layout, routes, stream, options.timesFfts),
      sorter_(stream.device())
{
    const InteractionSettings& settings = model.settings.interactions;
    if (settings.coulomb == CoulombKind::pme)
        addField(EnergyKind::coulombReciprocal, ewaldBeta(settings), coulombFactor(settings),
                 tabulateKinds(model.topology, [](const MoleculeType& m, int atom) { return m.atoms[atom].charge; }));
    for (const DispersionTerm& term : dispersionTerms(model))
        addField(EnergyKind::ljReciprocal, ljEwaldBeta(settings), term.weight,
                 tabulateKinds(model.topology, [&](const MoleculeType& m, int atom) {
                     return float(term.strength[m.atoms[atom].ljType]);
                 }));
    if (settings.correctsForSlab) slab_.emplace(coulombFactor(settings), layout, routes, stream);
    planWindow();
}

void Pme::cover(const std::vector<Region>& regions, double margin, const Box& box)
{
    layout_.margin = margin;
    if (const auto windows = layout_.windowsFor(regions, box); std::exchange(layout_.windows, windows) != windows)
        planWindow();
}

void Pme::planWindow()
{
    const Int3 size = layout_.windows[ranks_.rank()].size;
    bricks_ = stream_->device().isCpu() ? Bricks::rowsOf(size) : Bricks::tilesOf(size, layout_.order);
    mesh_.planWindows(layout_);
    meshIsClear_ = false;
}

void Pme::addField(EnergyKind energy, double beta, double weight, const std::vector<float>& chargeByKind)
{
    float largest = 1e-6F; // a unit is needed even if all are zero
    for (const float charge : chargeByKind) largest = std::max(largest, std::abs(charge));
    fields_.push_back(
        {energy, beta, weight, largest, uploaded(*stream_, "charges", chargeByKind),
         Buffer<MeshAtom>(stream_->device(), "PME atoms"),
         Buffer<float>(stream_->device(), "PME gains", stream_->device().isCpu() ? mesh_.spectrum().size() : 0)});
}

void Pme::sortAtoms(const AtomSet& home, const Box& box)
{
    const Range atoms{0, home.count()};
    sorter_.keys().resize(atoms.size()), forces_.resize(atoms.size());
    {
        Launch launch(*stream_, "search: sort by brick");
        forEach(launch, atoms,
                KeyByBrick{geometry(box), bricks_, launch.read(home.positions), launch.write(sorter_.keys())});
    }
    sorter_.sort(*stream_, bricks_.count());
    sorter_.findStarts(*stream_, bricks_.count(), brickStarts_);
    for (Field& field : fields_) {
        field.atoms.resize(atoms.size());
        Launch launch(*stream_, "search: sort by brick");
        forEach(launch, atoms,
                ListMeshAtoms{launch.read(sorter_.order()), launch.read(home.identities),
                              launch.read(field.chargeByKind), launch.write(field.atoms)});
    }
}

void Pme::start(const Buffer<Vec3>& positions, const Box& box)
{
    fieldsDone_ = 0;
    spread(fields_.front(), positions, box);
    if (slab_) slab_->sendMoments(fields_.front().atoms, positions);
}

void Pme::proceed(const Buffer<Vec3>& positions, const Box& box, Buffer<ForceSums>* sums)
{
    Field& field = fields_[fieldsDone_];
    switch (mesh_.latestRound()) {
    case SpectralMesh::Round::window:
        if (slab_ && fieldsDone_ == 0) slab_->sendSum();
        mesh_.sendPlanes();
        break;
    case SpectralMesh::Round::planes:
        mesh_.takeSpectrum();
        if (!mesh_.waves().empty()) solve(field, box, sums);
        mesh_.sendSpectrum();
        break;
    case SpectralMesh::Round::spectrum: mesh_.sendPlanesBack(); break;
    case SpectralMesh::Round::planesBack:
        mesh_.takeWindow();
        if (forces_.size() > 0) gather(field, positions, box);
        if (++fieldsDone_ < fields_.size()) spread(fields_[fieldsDone_], positions, box);
    }
}

void Pme::keepUp(const Buffer<Vec3>& positions, const Box& box, Buffer<ForceSums>* sums)
{
    while (fieldsDone_ < fields_.size() && mesh_.hasArrived()) proceed(positions, box, sums);
}

void Pme::finish(const Buffer<Vec3>& positions, const Box& box, Buffer<ForceSums>* sums)
{
    while (fieldsDone_ < fields_.size()) proceed(positions, box, sums);
    if (slab_) slab_->addForces(fields_.front().atoms, positions, box, forces_, ranks_.isRoot() ? sums : nullptr);
}

bool Pme::windowsHeld()
{
    const auto isWhole = [&](const MeshWindow& window) { return window.size == layout_.points; };
    if (std::ranges::all_of(layout_.windows, isWhole)) return true;
    if (ranks_.sum(std::int64_t(download(*stream_, strays_).front())) == 0) return true;
    clear(*stream_, "clear sums", strays_);
    return false;
}

Interpolation Pme::interpolation(Launch& launch, const Field& field, const Buffer<Vec3>& positions, const Box& box)
{
    return {geometry(box),
            layout_.order,
            bricks_,
            field.largestCharge,
            launch.read(brickStarts_),
            launch.read(field.atoms),
            launch.read(positions),
            &field != &fields_.front(),
            launch.accumulate(strays_)};
}

void Pme::clearMesh()
{
    if (!stream_->device().isCpu() && !std::exchange(meshIsClear_, true)) clear(*stream_, "clear mesh", mesh_.window());
}

void Pme::spread(const Field& field, const Buffer<Vec3>& positions, const Box& box)
{
    const bool onCpu = stream_->device().isCpu();
    clearMesh();
    meshIsClear_ = false;
    if (onCpu || field.atoms.size() > 0) {
        Launch launch(*stream_, "spread");
        const Interpolation in = interpolation(launch, field, positions, box);
        if (onCpu)
            cpuSpreader_.spread(in, launch.write(mesh_.window()));
        else
            spreadOnGpu(launch, in, launch.write(mesh_.window()), reproducible_);
    }
    mesh_.sendWindow();
}

void Pme::solve(Field& field, const Box& box, Buffer<ForceSums>* sums)
{
    Launch launch(*stream_, sums ? "solve with energies" : "solve");
    if (std::exchange(field.gainsBox, box) == box && field.gains.size() > 0 && !sums) {
        forEach(launch, {0, field.gains.count()}, ApplyGain{launch.read(field.gains), launch.write(mesh_.spectrum())});
        return;
    }
    const std::array<Vec3d, 3> reciprocal = reciprocalVectors(box);
    const auto solveFor = [&]<EnergyKind energy>() {
        const SolveWave<energy> solveWave{
            .points = layout_.points,
            .waves = mesh_.waves(),
            .reciprocal = {reciprocal[0].as<float>(), reciprocal[1].as<float>(), reciprocal[2].as<float>()},
            .beta = float(field.beta),
            .scale = float(field.weight / box.volume()),
            .splineCorrection = launch.read(splineCorrection_),
            .spectrum = launch.write(mesh_.spectrum()),
            .gains = launch.write(field.gains)};
        forEach(launch, Range{0, mesh_.spectrum().count()}, solveWave, sums);
    };
    if (field.energy == EnergyKind::coulombReciprocal)
        solveFor.operator()<EnergyKind::coulombReciprocal>();
    else
        solveFor.operator()<EnergyKind::ljReciprocal>();
}

void Pme::gather(const Field& field, const Buffer<Vec3>& positions, const Box& box)
{
    Launch launch(*stream_, "gather");
    const Interpolation in = interpolation(launch, field, positions, box);
    if (stream_->device().isCpu())
        gatherOnCpu(in, launch.read(mesh_.window()), launch.write(forces_));
    else
        gatherOnGpu(launch, in, launch.read(mesh_.window()), launch.write(forces_));
}

} // namespace halite
