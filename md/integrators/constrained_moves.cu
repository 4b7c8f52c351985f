#include "md/integrators/constrained_moves.hpp"

#include "core/device/for_each.hpp"
#include "md/constraints/group_constraints.hpp"

namespace halite {
namespace {

struct KickAndDrift {
    using WithPrologue = void;

    GroupConstraints groups;
    FaultReporter report;
    float kickTime, timeStep;
    std::span<const Vec3> forces;
    std::span<const VelocityScaling> scalings; ///< by class, or empty

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }
    HALITE_INLINE void operator()(int group, ConstraintSums& sums) const { groups.dispatch(group, *this, sums); }

    template<int size, class... Sums>
    HALITE_INLINE void move(int first, const GroupRule& rule, Sums&... sums) const
    {
        const float dt = timeStep, invDt = 1 / dt, invKickTime = 1 / kickTime;
        GroupVectors<float, size> x{}, v{}, before{}, moved{};
        int runaway = -1;
        awaitEarlierKernels();
        HALITE_UNROLL
        for (int k = 0; k < size; k++) {
            x[k] = groups.x[first + k];
            const Vec3 old = groups.v[first + k], gain = (kickTime * rule.invMass[k]) * forces[first + k];
            v[k] = groups.allowed(first + k, scalings.empty() ? old + gain : scaledVelocity(first + k, old, gain));
            before[k] = x[k] - x[0];
            moved[k] = before[k] + dt * v[k];
            if (!(norm2(dt * v[k]) < longestMove * longestMove)) runaway = first + k;
        }
        if (runaway >= 0) {
            const Vec3 force = forces[runaway];
            report(std::isfinite(force.x + force.y + force.z) ? Fault::tooFast : Fault::forceNotFinite,
                   groups.identities[runaway].id);
            return;
        }
        const Correction<float, size> correction = groups.constrain<size>(rule, before, moved);
        if (!correction.found) {
            report(Fault::constraintFailed, groups.identities[first].id);
            return;
        }
        HALITE_UNROLL
        for (int k = 1; k < size && !rule.isRigidWater; k++) {
            const Vec3 bond = (moved[k] + correction.displacement[k]) - (moved[0] + correction.displacement[0]);
            const float invLength = 1 / rule.length[k];
            report.checkRotation(invLength * before[k], invLength * bond, groups.identities[first + k].id);
        }
        HALITE_UNROLL
        for (int k = 0; k < size; k++) {
            const Vec3 kick = groups.allowed(first + k, invDt * correction.displacement[k]);
            groups.v[first + k] = v[k] + kick;
            groups.x[first + k] = x[k] + dt * (v[k] + kick);
            (addTo(sums, before[k], (invKickTime / rule.invMass[k]) * kick, rule.lengthChange[k]), ...);
        }
    }

    /// `force` is that of the constraints on the atom at the end of `bond`.
    static HALITE_INLINE void addTo(ConstraintSums& sums, const Vec3& bond, const Vec3& force, float lengthChange)
    {
        sums.virial += outer(bond, -0.5F * force).as<double>();
        if (lengthChange != 0) sums.byLambda += lengthChange * dot(force, bond) / norm(bond);
    }

    HALITE_INLINE Vec3 scaledVelocity(int atom, const Vec3& v, const Vec3& gain) const
    {
        return scalings[groups.identities[atom].atomClass](v, gain);
    }
};

struct KickAndProject {
    GroupConstraints groups;
    FaultReporter report;
    float kickTime;
    std::span<const Vec3> forces; ///< empty if there is no kick

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }

    template<int size>
    HALITE_INLINE void move(int first, const GroupRule& rule) const
    {
        GroupVectors<float, size> offsets{}, v{};
        HALITE_UNROLL
        for (int k = 0; k < size; k++) {
            const Vec3 force = forces.empty() ? Vec3{} : forces[first + k];
            if (!std::isfinite(force.x + force.y + force.z)) {
                report(Fault::forceNotFinite, groups.identities[first + k].id);
                return;
            }
            offsets[k] = groups.x[first + k] - groups.x[first];
            v[k] = groups.allowed(first + k, groups.v[first + k] + (kickTime * rule.invMass[k]) * force);
        }
        const GroupVectors<float, size> correction = groups.motionCorrection<size>(rule, offsets, v);
        HALITE_UNROLL
        for (int k = 0; k < size; k++) groups.v[first + k] = v[k] + groups.allowed(first + k, correction[k]);
    }
};

struct ConstrainStart {
    GroupConstraints groups;
    FaultReporter report;
    float timeStep; ///< 0 leaves the velocities alone

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }

    template<int size>
    HALITE_INLINE void move(int first, const GroupRule& rule) const
    {
        GroupVectors<float, size> given{}, placed{}, stepBack{};
        for (int k = 0; k < size; k++) given[k] = groups.x[first + k] - groups.x[first];
        const Correction<float, size> toPlace = groups.constrain<size>(rule, given, given);
        for (int k = 0; k < size; k++) {
            placed[k] = given[k] + toPlace.displacement[k] - toPlace.displacement[0];
            stepBack[k] = placed[k] - timeStep * groups.v[first + k];
        }
        const Correction<float, size> earlier = groups.constrain<size>(rule, placed, stepBack);
        if (!toPlace.found || !earlier.found) {
            report(Fault::constraintFailed, groups.identities[first].id);
            return;
        }
        for (int k = 0; k < size; k++) {
            groups.x[first + k] += groups.allowed(first + k, toPlace.displacement[k]);
            if (timeStep != 0)
                groups.v[first + k] -= groups.allowed(first + k, (1 / timeStep) * earlier.displacement[k]);
        }
    }
};

struct StepBack {
    float timeStep;
    std::span<const Vec3> x, v;
    std::span<Vec3> earlier;

    HALITE_INLINE void operator()(int atom) const { earlier[atom] = x[atom] - timeStep * v[atom]; }
};

} // namespace

void kickAndDrift(Domain& domain, const Buffer<Vec3>& forces, float kickTime, float timeStep, bool isScaled,
                  Buffer<ConstraintSums>* sums)
{
    HomeAtoms& home = domain.atoms;
    domain.setDirections();
    if (home.count() > 0) {
        Launch launch(home.stream(), sums ? "update with virial" : "update");
        const KickAndDrift move{GroupConstraints::of(launch, domain),
                                domain.faults.reporter(launch),
                                kickTime,
                                timeStep,
                                launch.read(forces),
                                isScaled ? domain.parameters.scalings(launch) : std::span<const VelocityScaling>()};
        forEach(launch, Range{0, home.groupCount()}, move, sums);
    }
    const float rate = 1 / timeStep;
    domain.correct(home.positions(),
                   {.velocityGain = rate, .faults = &domain.faults, .sums = sums, .forceGain = rate * (1 / kickTime)});
}

void kickAndProject(Domain& domain, const Buffer<Vec3>* forces, float kickTime)
{
    HomeAtoms& home = domain.atoms;
    if (home.count() > 0) {
        Launch launch(home.stream(), "half kick");
        const KickAndProject move{GroupConstraints::of(launch, domain), domain.faults.reporter(launch), kickTime,
                                  forces ? launch.read(*forces) : std::span<const Vec3>()};
        forEach(launch, Range{0, home.groupCount()}, move);
    }
    domain.setDirections();
    domain.project(home.velocities());
}

void constrainPositions(Domain& domain, float timeStep)
{
    HomeAtoms& home = domain.atoms;
    {
        Launch launch(home.stream(), "constrain the start");
        forEach(launch, {0, home.groupCount()},
                ConstrainStart{GroupConstraints::of(launch, domain), domain.faults.reporter(launch), timeStep});
    }
    domain.setDirections();
    domain.correct(home.positions(), {.faults = &domain.faults, .stepsAhead = 0});
    if (!domain.hasConstraintsBetweenGroups() || timeStep == 0) return;
    Buffer<Vec3> earlier(home.stream().device(), "earlier positions", home.count());
    {
        Launch launch(home.stream(), "constrain the start");
        forEach(
            launch, {0, home.count()},
            StepBack{timeStep, launch.read(home.positions()), launch.read(home.velocities()), launch.write(earlier)});
    }
    domain.setDirections();
    domain.correct(earlier, {.velocityGain = -1 / timeStep, .faults = &domain.faults, .stepsAhead = -1});
}

} // namespace halite
