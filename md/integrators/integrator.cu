#include "md/integrators/integrator.hpp"

#include "core/device/for_each.hpp"
#include "core/base/units.hpp"
#include "md/constraints/group_constraints.hpp"
#include "physics/annealing.hpp"

#include <utility>

namespace halite {
namespace {

struct Groups : GroupConstraints {
    float timeStep;
    FaultReporter reporter;

    HALITE_INLINE void report(Fault::Cause cause, int atom) const { reporter(cause, identities[atom].id); }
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
            const Vec3 old = groups.v[first + k], gain = (dt * rule.invMass[k]) * forces[first + k];
            v[k] = groups.allowed(first + k, drag.empty() ? old + gain : dragged(first + k, old, gain));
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
        for (int k = 1; k < size && !rule.isRigidWater; k++) {
            const Vec3 bond = (moved[k] + correction.displacement[k]) - (moved[0] + correction.displacement[0]);
            const float invLength = 1 / rule.length[k];
            groups.reporter.checkRotation(invLength * before[k], invLength * bond, groups.identities[first + k].id);
        }
        HALITE_UNROLL
        for (int k = 0; k < size; k++) {
            const Vec3 kick = groups.allowed(first + k, invDt * correction.displacement[k]);
            groups.v[first + k] = v[k] + kick;
            groups.x[first + k] = x[k] + dt * (v[k] + kick);
            ((virial += outer(before[k], (-0.5F * invDt / rule.invMass[k]) * kick).template as<double>()), ...);
        }
    }

    HALITE_INLINE Vec3 dragged(int atom, const Vec3& v, const Vec3& gain) const
    {
        const auto& [before, after] = drag[groups.identities[atom].atomClass];
        return after * (Vec3{dot(before.a, v), dot(before.b, v), dot(before.c, v)} + gain);
    }
};

struct Anneal {
    double timeAtStepZero, timeStep;
    StepNumber step;
    std::span<const AnnealingPoint> points;
    std::span<BathRule> baths;

    HALITE_INLINE void operator()(int atomClass) const
    {
        const double time = timeAtStepZero + double(step()) * timeStep;
        auto& [bath, own, isPeriodic] = baths[atomClass];
        if (!own.empty())
            bath.setTemperature(annealedTemperature(points.subspan(own.begin, own.size()), isPeriodic, time));
    }
};

/// The second half of a stochastic step. Its kick acts half way through the move that LeapFrog has just made.
struct Agitate {
    Groups groups;
    std::uint64_t seed;
    std::span<const BathRule> baths;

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
            const Vec3 noise = normalVector(seed, groups.reporter.step(), atom.id);
            kick[k] = groups.allowed(first + k, baths[atom.atomClass].bath.kick(v, rule.invMass[k], noise));
            before[k] = now - dt * (v - groups.v[first]);
            moved[k] = now + (dt / 2) * kick[k];
        }
        const Correction<float, size> correction = groups.constrain<size>(rule, before, moved);
        HALITE_UNROLL
        for (int k = 0; k < size && correction.found; k++) {
            const Vec3 change = kick[k] + groups.allowed(first + k, (2 / dt) * correction.displacement[k]);
            groups.v[first + k] += change, groups.x[first + k] += (dt / 2) * change;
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
            groups.x[first + k] += groups.allowed(first + k, toPlace.displacement[k]);
            groups.v[first + k] -= groups.allowed(first + k, (1 / groups.timeStep) * earlier.displacement[k]);
        }
    }
};

struct StepBack {
    float timeStep;
    std::span<const Vec3> x, v;
    std::span<Vec3> earlier;

    HALITE_INLINE void operator()(int atom) const { earlier[atom] = x[atom] - timeStep * v[atom]; }
};

struct AddKinetic {
    unsigned atomClass;
    std::span<const AtomIdentity> identities;
    std::span<const float> massByKind;
    std::span<const Vec3> velocities;

    HALITE_INLINE void operator()(int atom, KineticSums& sums) const
    {
        const AtomIdentity identity = identities[atom];
        if (identity.atomClass != atomClass) return;
        const double mass = massByKind[identity.kind];
        const Vec3d v = velocities[atom].as<double>();
        sums.energy += (mass / 2) * outer(v, v);
        sums.momentum += mass * v;
        sums.mass += mass;
    }
};

struct AddStarErrors {
    GroupConstraints groups;

    HALITE_INLINE void operator()(int group, ConstraintErrors& errors) const
    {
        const int first = groups.starts[group];
        const GroupRule& rule = groups.rules[groups.identities[first].kind];
        for (int k = 1; k < rule.size && !rule.isRigidWater; k++)
            errors.add(groups.x[first + k] - groups.x[first], rule.length[k]);
    }
};

struct Rescale {
    BoxF stretch, speedUp;
    std::span<const Vec3> drifts;
    std::span<const AtomIdentity> identities;
    FreeAxes freeAxes;
    std::span<Vec3> positions, velocities;

    HALITE_INLINE void operator()(int atom) const
    {
        const Vec3 drift = drifts.empty() ? Vec3{} : drifts[identities[atom].atomClass];
        const Vec3 isFree = freeAxes(identities[atom]), x = positions[atom];
        velocities[atom] = scaled(isFree, speedUp.cartesian(velocities[atom] - drift));
        positions[atom] = scaled(isFree, stretch.cartesian(x)) + scaled(Vec3{1, 1, 1} - isFree, x);
    }
};

Groups groupsOf(Launch& launch, Domain& domain, FaultLog& faults, float timeStep)
{
    return {GroupConstraints::of(launch, domain), timeStep, faults.reporter(launch)};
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

float squaredSine(double degrees)
{
    return float(std::pow(std::sin(std::clamp(degrees, 0.0, 90.0) * radiansPerDegree), 2));
}

} // namespace

Integrator::Integrator(const Model& model, const std::vector<AtomClass>& classes, Domain& domain,
                       const StepClock& clock)
    : settings_(model.settings), domain_(domain), home_(domain.atoms), stream_(home_.stream()),
      timeStep_(float(settings_.timeStep)), classes_(int(classes.size())), baths_(stream_.device(), "Langevin baths"),
      annealing_(stream_.device(), "annealing points"),
      massByKind_(uploaded(stream_, "masses", massesOf(model.topology))), drag_(stream_.device(), "drag", classes_),
      dragOnHost_(stream_.device().host(), "drag on the host", classes_), drifts_(stream_.device(), "drifts", classes_),
      driftsOnHost_(stream_.device().host(), "drifts on the host", classes_),
      kinetic_(uploaded(stream_, "kinetic sums", std::vector<KineticSums>(2 * std::size_t(classes_)))),
      kineticOnHost_(stream_.device().host(), "kinetic sums on the host", kinetic_.size()),
      virial_(uploaded(stream_, "constraint virial", std::vector<Tensor>(1))),
      virialOnHost_(stream_.device().host(), "constraint virial on the host", 1),
      errors_(uploaded(stream_, "constraint errors", std::vector<ConstraintErrors>(1))),
      errorsOnHost_(stream_.device().host(), "constraint errors on the host", 1),
      faults_{uploaded(stream_, "fault", std::vector<Fault>(1)), clock, squaredSine(settings_.lincsWarnAngle)},
      faultOnHost_(stream_.device().host(), "fault on the host", 1)
{
    if (settings_.integrator == IntegratorKind::stochastic) setUpBaths(classes);
}

void Integrator::setUpBaths(const std::vector<AtomClass>& classes)
{
    std::vector<BathRule> baths;
    std::vector<AnnealingPoint> points;
    for (const AtomClass& atoms : classes) {
        const TemperatureGroup& group = settings_.thermostat.groups[atoms.temperatureGroup];
        const Range own{int(points.size()), int(points.size() + group.annealing.size())};
        points.insert(points.end(), group.annealing.begin(), group.annealing.end());
        baths.push_back({LangevinBath::of(group, settings_.timeStep), own, group.annealsPeriodically});
        baths.back().bath.setTemperature(group.temperature);
    }
    upload(stream_, baths_, baths);
    upload(stream_, annealing_, points);
}

void Integrator::constrainStart(const Box& box)
{
    {
        Launch launch(stream_, "constrain the start");
        forEach(launch, {0, home_.groupCount()}, ConstrainStart{groupsOf(launch, domain_, faults_, timeStep_)});
    }
    ConstraintNetwork& network = domain_.network;
    if (network.isEmpty()) return;
    network.aim(box);
    network.correct(box, home_.positions(), {.faults = &faults_});
    Buffer<Vec3> earlier(stream_.device(), "earlier positions", home_.count());
    {
        Launch launch(stream_, "constrain the start");
        forEach(launch, {0, home_.count()},
                StepBack{timeStep_, launch.read(home_.positions()), launch.read(home_.velocities()),
                         launch.write(earlier)});
    }
    network.aim(box);
    network.correct(box, earlier, {.velocityGain = -1 / timeStep_, .faults = &faults_});
}

void Integrator::advance(const Buffer<Vec3>& forces, const std::vector<Drag>& drag, const Box& box, bool withVirial)
{
    Buffer<Tensor>* const virial = withVirial ? &virial_ : nullptr;
    domain_.network.aim(box);
    if (home_.count() > 0) {
        if (!drag.empty()) send(stream_, drag, dragOnHost_, drag_);
        Launch launch(stream_, withVirial ? "update with virial" : "update");
        const LeapFrog leapFrog{groupsOf(launch, domain_, faults_, timeStep_), launch.read(forces),
                                drag.empty() ? std::span<const Drag>() : launch.read(drag_)};
        forEach(launch, Range{0, home_.groupCount()}, leapFrog, virial);
    }
    domain_.network.correct(box, home_.positions(), {1 / timeStep_, virial, &faults_});
    if (baths_.size() > 0) agitate(box);
}

void Integrator::agitate(const Box& box)
{
    if (home_.count() > 0) {
        Launch launch(stream_, "friction and noise");
        if (annealing_.size() > 0)
            forEach(launch, {0, classes_},
                    Anneal{settings_.timeAtStepZero, settings_.timeStep, faults_.clock.read(launch),
                           launch.read(annealing_), launch.write(baths_)});
        forEach(launch, {0, home_.groupCount()},
                Agitate{groupsOf(launch, domain_, faults_, timeStep_), settings_.seed, launch.read(baths_)});
    }
    domain_.network.correct(box, home_.positions(), {2 / timeStep_, nullptr, &faults_});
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

void Integrator::sumConstraintErrors(const Box& box)
{
    domain_.network.sumErrors(box, errors_);
    if (home_.count() > 0) {
        Launch launch(stream_, "constraint errors");
        sumEach(launch, {0, home_.groupCount()}, AddStarErrors{GroupConstraints::of(launch, domain_)},
                launch.accumulate(errors_));
    }
    copy(stream_, "sums D2H", errorsOnHost_, errors_);
    clear(stream_, "clear sums", errors_);
    hasErrors_ = true;
}

void Integrator::rescale(const Rescaling& rescaling)
{
    if (home_.count() == 0) return;
    const bool drifts = !rescaling.drifts.empty();
    if (drifts) send(stream_, rescaling.drifts, driftsOnHost_, drifts_);
    Launch launch(stream_, "rescale");
    forEach(launch, {0, home_.count()},
            Rescale{rescaling.stretch.as<float>(),
                    (rescaling.slowsAtoms ? inverse(rescaling.stretch) : identity).as<float>(),
                    drifts ? launch.read(drifts_) : std::span<const Vec3>(), launch.read(home_.identities()),
                    FreeAxes{launch.read(domain_.freeAxes)}, launch.write(home_.positions()),
                    launch.write(home_.velocities())});
}

MotionSums Integrator::collect()
{
    copy(stream_, "sums D2H", kineticOnHost_, kinetic_);
    copy(stream_, "sums D2H", virialOnHost_, virial_);
    const Fault found = fault();
    clear(stream_, "clear sums", kinetic_);
    clear(stream_, "clear sums", virial_);
    Launch launch(kineticOnHost_.device(), "read sums");
    const auto kinetic = launch.read(kineticOnHost_);
    return {{kinetic.begin(), kinetic.begin() + classes_},
            {kinetic.begin() + classes_, kinetic.end()},
            launch.read(virialOnHost_).front(),
            std::exchange(hasErrors_, false) ? launch.read(errorsOnHost_).front() : ConstraintErrors{},
            found};
}

void Integrator::clearFault()
{
    clear(stream_, "clear sums", faults_.first);
}

Fault Integrator::fault()
{
    copy(stream_, "sums D2H", faultOnHost_, faults_.first);
    stream_.synchronize();
    Launch launch(faultOnHost_.device(), "read sums");
    return launch.read(faultOnHost_).front();
}

} // namespace halite
