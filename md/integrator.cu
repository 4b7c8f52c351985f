#include "md/integrator.hpp"

#include "core/for_each.hpp"
#include "md/group_constraints.hpp"
#include "physics/langevin.hpp"

namespace halite {
namespace {

/// No sound run comes near this: at 2 fs it is two hundred times the speed of a warm hydrogen.
constexpr float longestMove = 1; // nm in one step

struct Groups : GroupConstraints {
    float timeStep;
    std::int64_t step;
    std::span<Fault> fault;

    HALITE_INLINE void report(Fault::Cause cause, int atom) const
    {
        if (atomic::claim(fault[0].cause, Fault::none, cause))
            fault[0].atom = identities[atom].id, fault[0].step = step;
    }
};

struct LeapFrog {
    Groups groups;
    std::span<const Vec3> forces;
    std::span<const Drag> drag;

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }
    HALITE_INLINE void operator()(int group, Tensor& virial) const { groups.dispatch(group, *this, virial); }

    template<int size, class... Virial>
    HALITE_INLINE void move(int first, const GroupRule& rule, Virial&... virial) const
    {
        const float dt = groups.timeStep, invDt = 1 / dt;
        GroupVectors<float, size> x{}, v{}, before{}, moved{};
        int runaway = -1;
        HALITE_UNROLL
        for (int k = 0; k < size; k++) {
            x[k] = groups.x[first + k];
            const Drag own = drag.empty() ? Drag{} : drag[groups.identities[first + k].couplingClass];
            v[k] = own.after * (scaled(own.before, groups.v[first + k]) + (dt * rule.invMass[k]) * forces[first + k]);
            before[k] = x[k] - x[0];
            moved[k] = before[k] + dt * v[k];
            if (!(norm2(dt * v[k]) < longestMove * longestMove)) runaway = first + k;
        }
        if (runaway >= 0) {
            const Vec3 force = forces[runaway];
            groups.report(std::isfinite(force.x + force.y + force.z) ? Fault::tooFast : Fault::forceNotFinite, runaway);
            return;
        }
        const Correction<float, size> correction = groups.constrain<size>(rule, before, moved);
        if (!correction.found) {
            groups.report(Fault::constraintFailed, first);
            return;
        }
        HALITE_UNROLL
        for (int k = 0; k < size; k++) {
            const Vec3 kick = invDt * correction.displacement[k];
            groups.v[first + k] = v[k] + kick;
            groups.x[first + k] = x[k] + dt * (v[k] + kick);
            ((virial += outer(before[k], (-0.5F * invDt / rule.invMass[k]) * kick).template as<double>()), ...);
        }
    }
};

/// The second half of a stochastic step. Its kick acts half way through the move that LeapFrog has just made.
struct Agitate {
    Groups groups;
    std::uint64_t seed;
    std::span<const LangevinBath> baths;

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }

    template<int size>
    HALITE_INLINE void move(int first, const GroupRule& rule) const
    {
        const float dt = groups.timeStep;
        GroupVectors<float, size> kick{}, before{}, moved{};
        HALITE_UNROLL
        for (int k = 0; k < size; k++) {
            const AtomIdentity atom = groups.identities[first + k];
            const Vec3 v = groups.v[first + k], now = groups.x[first + k] - groups.x[first];
            kick[k] = baths[atom.couplingClass].kick(v, rule.invMass[k], normalVector(seed, groups.step, atom.id));
            before[k] = now - dt * (v - groups.v[first]);
            moved[k] = now + (dt / 2) * kick[k];
        }
        const Correction<float, size> correction = groups.constrain<size>(rule, before, moved);
        HALITE_UNROLL
        for (int k = 0; k < size && correction.found; k++) {
            groups.v[first + k] += kick[k] + (2 / dt) * correction.displacement[k];
            groups.x[first + k] += (dt / 2) * kick[k] + correction.displacement[k];
        }
        if (!correction.found) groups.report(Fault::constraintFailed, first);
    }
};

struct ConstrainStart {
    Groups groups;

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }

    template<int size>
    HALITE_INLINE void move(int first, const GroupRule& rule) const
    {
        GroupVectors<float, size> given{}, placed{}, stepBack{};
        for (int k = 0; k < size; k++) given[k] = groups.x[first + k] - groups.x[first];
        const Correction<float, size> toPlace = groups.constrain<size>(rule, given, given);
        for (int k = 0; k < size; k++) {
            placed[k] = given[k] + toPlace.displacement[k] - toPlace.displacement[0];
            stepBack[k] = placed[k] - groups.timeStep * groups.v[first + k];
        }
        const Correction<float, size> earlier = groups.constrain<size>(rule, placed, stepBack);
        if (!toPlace.found || !earlier.found) {
            groups.report(Fault::constraintFailed, first);
            return;
        }
        for (int k = 0; k < size; k++) {
            groups.x[first + k] += toPlace.displacement[k];
            groups.v[first + k] -= (1 / groups.timeStep) * earlier.displacement[k];
        }
    }
};

struct AddKinetic {
    unsigned couplingClass;
    std::span<const AtomIdentity> identities;
    std::span<const float> massByKind;
    std::span<const Vec3> velocities;

    HALITE_INLINE void operator()(int atom, KineticSums& sums) const
    {
        const AtomIdentity identity = identities[atom];
        if (identity.couplingClass != couplingClass) return;
        const double mass = massByKind[identity.kind];
        const Vec3d v = velocities[atom].as<double>();
        sums.energy += (mass / 2) * outer(v, v);
        sums.momentum += mass * v;
        sums.mass += mass;
    }
};

struct Rescale {
    Vec3 stretch, speedUp;
    std::span<const Vec3> drifts;
    std::span<const AtomIdentity> identities;
    std::span<Vec3> positions, velocities;

    HALITE_INLINE void operator()(int atom) const
    {
        const Vec3 drift = drifts.empty() ? Vec3{} : drifts[identities[atom].couplingClass];
        velocities[atom] = scaled(velocities[atom] - drift, speedUp);
        positions[atom] = scaled(positions[atom], stretch);
    }
};

Groups groupsOf(Launch& launch, HomeAtoms& home, const Buffer<GroupRule>& rules, Buffer<Fault>& fault, float timeStep,
                LincsAccuracy lincs, std::int64_t step)
{
    return {GroupConstraints::of(launch, home, rules, lincs), timeStep, step, launch.write(fault)};
}

/// The values come from sums that the host has waited for, so the last copy from `staging` is done.
template<class T>
void send(Stream& stream, const std::vector<T>& values, Buffer<T>& staging, Buffer<T>& to)
{
    {
        Launch launch(staging.device(), "set coupling");
        std::ranges::copy(values, launch.write(staging).begin());
    }
    copy(stream, "coupling H2D", to, staging);
}

std::vector<float> massesOf(const Topology& topology)
{
    return tabulateKinds(topology, [](const MoleculeType& molecule, int atom) { return molecule.atoms[atom].mass; });
}

} // namespace

Integrator::Integrator(const Model& model, const ConstraintGroups& groups, const std::vector<CouplingClass>& classes,
                       HomeAtoms& home)
    : home_(home), stream_(home.stream()), timeStep_(float(model.settings.timeStep)),
      lincs_{model.settings.lincsOrder, model.settings.lincsIterations}, classes_(int(classes.size())),
      seed_(model.settings.seed), baths_(stream_.device(), "Langevin baths"),
      rules_(uploaded(stream_, "group rules", groups.rules())),
      massByKind_(uploaded(stream_, "masses", massesOf(model.topology))), drag_(stream_.device(), "drag", classes_),
      dragOnHost_(stream_.device().host(), "drag on the host", classes_), drifts_(stream_.device(), "drifts", classes_),
      driftsOnHost_(stream_.device().host(), "drifts on the host", classes_),
      kinetic_(uploaded(stream_, "kinetic sums", std::vector<KineticSums>(2 * std::size_t(classes_)))),
      kineticOnHost_(stream_.device().host(), "kinetic sums on the host", kinetic_.size()),
      virial_(uploaded(stream_, "constraint virial", std::vector<Tensor>(1))),
      virialOnHost_(stream_.device().host(), "constraint virial on the host", 1),
      fault_(uploaded(stream_, "fault", std::vector<Fault>(1))),
      faultOnHost_(stream_.device().host(), "fault on the host", 1)
{
    if (model.settings.integrator != IntegratorKind::stochastic) return;
    std::vector<LangevinBath> baths(classes.size());
    std::ranges::transform(classes, baths.begin(), [&](const CouplingClass& atoms) {
        return LangevinBath::of(model.settings.thermostat.groups[atoms.temperatureGroup], model.settings.timeStep);
    });
    upload(stream_, baths_, baths);
}

void Integrator::constrainStart(std::int64_t step)
{
    if (home_.count() == 0) return;
    Launch launch(stream_, "constrain the start");
    forEach(launch, {0, home_.groupCount()},
            ConstrainStart{groupsOf(launch, home_, rules_, fault_, timeStep_, lincs_, step)});
}

void Integrator::advance(const Buffer<Vec3>& forces, const std::vector<Drag>& drag, std::int64_t step, bool withVirial)
{
    if (home_.count() == 0) return;
    if (!drag.empty()) send(stream_, drag, dragOnHost_, drag_);
    Launch launch(stream_, withVirial ? "update with virial" : "update");
    const LeapFrog leapFrog{groupsOf(launch, home_, rules_, fault_, timeStep_, lincs_, step), launch.read(forces),
                            drag.empty() ? std::span<const Drag>() : launch.read(drag_)};
    if (withVirial)
        sumEach(launch, {0, home_.groupCount()}, leapFrog, launch.accumulate(virial_));
    else
        forEach(launch, {0, home_.groupCount()}, leapFrog);
    if (baths_.size() > 0)
        forEach(launch, {0, home_.groupCount()}, Agitate{leapFrog.groups, seed_, launch.read(baths_)});
}

void Integrator::sumKineticEnergy(Moment moment)
{
    if (home_.count() == 0) return;
    Launch launch(stream_, "kinetic energy");
    const auto sums = launch.accumulate(kinetic_).subspan(moment == Moment::beforeUpdate ? 0 : classes_);
    for (int group = 0; group < classes_; group++)
        sumEach(launch, {0, home_.count()},
                AddKinetic{unsigned(group), launch.read(home_.identities()), launch.read(massByKind_),
                           launch.read(home_.velocities())},
                sums.subspan(group));
}

void Integrator::rescale(const Rescaling& rescaling)
{
    if (home_.count() == 0) return;
    const bool drifts = std::ranges::count(rescaling.drifts, Vec3{}) < classes_;
    if (drifts) send(stream_, rescaling.drifts, driftsOnHost_, drifts_);
    Launch launch(stream_, "rescale");
    const Vec3 s = rescaling.stretch, speedUp = rescaling.slowsAtoms ? Vec3{1 / s.x, 1 / s.y, 1 / s.z} : Vec3{1, 1, 1};
    forEach(launch, {0, home_.count()},
            Rescale{s, speedUp, drifts ? launch.read(drifts_) : std::span<const Vec3>(),
                    launch.read(home_.identities()), launch.write(home_.positions()),
                    launch.write(home_.velocities())});
}

const MotionSums& Integrator::collect()
{
    copy(stream_, "sums D2H", kineticOnHost_, kinetic_);
    copy(stream_, "sums D2H", virialOnHost_, virial_);
    clear(stream_, "clear sums", kinetic_);
    clear(stream_, "clear sums", virial_);
    stream_.synchronize();
    Launch launch(kineticOnHost_.device(), "read sums");
    const auto kinetic = launch.read(kineticOnHost_);
    collected_.before.assign(kinetic.begin(), kinetic.begin() + classes_);
    collected_.after.assign(kinetic.begin() + classes_, kinetic.end());
    collected_.constraintVirial = launch.read(virialOnHost_).front();
    return collected_;
}

std::optional<Fault> Integrator::fault()
{
    copy(stream_, "sums D2H", faultOnHost_, fault_);
    stream_.synchronize();
    Launch launch(faultOnHost_.device(), "read sums");
    const Fault found = launch.read(faultOnHost_).front();
    return found.cause == Fault::none ? std::nullopt : std::optional(found);
}

} // namespace halite
