#include "md/coupling/motion_sums.hpp"

#include "core/device/for_each.hpp"
#include "md/constraints/group_constraints.hpp"

namespace halite {
namespace {

struct AddKinetic {
    unsigned atomClass;
    std::span<const AtomIdentity> identities;
    std::span<const float> masses, massChanges;
    std::span<const Vec3> velocities;

    HALITE_INLINE void operator()(int atom, KineticSums& sums) const
    {
        const AtomIdentity identity = identities[atom];
        if (identity.atomClass != atomClass) return;
        const double mass = masses[identity.moltypeAtom];
        const Vec3d v = velocities[atom].as<double>();
        sums.energy += (mass / 2) * outer(v, v);
        sums.momentum += mass * v;
        sums.mass += mass;
        if (!massChanges.empty()) sums.byLambda += massChanges[identity.moltypeAtom] * norm2(v) / 2;
    }
};

struct AddFlow {
    AddKinetic atoms;
    FlowProfile profile;
    const BoxGeometry* box;
    std::span<const Vec3> positions;

    HALITE_INLINE void operator()(int atom, FlowSums& sums) const
    {
        const AtomIdentity identity = atoms.identities[atom];
        if (identity.atomClass != atoms.atomClass) return;
        const double mass = atoms.masses[identity.moltypeAtom];
        const Vec3d v = atoms.velocities[atom].as<double>(),
                    w = profile.shapeAt(positions[atom], box->edges()).as<double>();
        sums.mixed += (mass / 2) * (outer(v, w) + outer(w, v));
        sums.square += mass * outer(w, w);
        sums.momentum += mass * w;
    }
};

struct AddStarErrors {
    GroupConstraints groups;

    HALITE_INLINE void operator()(int group, ConstraintErrors& errors) const
    {
        const int first = groups.starts[group];
        const GroupRule& rule = groups.rules[groups.identities[first].moltypeAtom];
        for (int k = 1; k < rule.size && !rule.isRigidWater; k++)
            errors.add(groups.x[first + k] - groups.x[first], rule.length[k]);
    }
};

} // namespace

MotionSums::MotionSums(int classes, Domain& domain, const DrivingSettings& driving)
    : domain_(domain), home_(domain.atoms), stream_(home_.stream()), classes_(classes),
      kinetic_(uploaded(stream_, "kinetic sums", std::vector<KineticSums>(2 * std::size_t(classes_)))),
      kineticOnHost_(stream_.device().host(), "kinetic sums on the host", kinetic_.size()),
      profile_(FlowProfile::of(driving)),
      flow_(uploaded(stream_, "flow sums", std::vector<FlowSums>(driving.hasFlowProfile() ? kinetic_.size() : 0))),
      flowOnHost_(stream_.device().host(), "flow sums on the host", flow_.size()),
      constraints_(uploaded(stream_, "constraint virial", std::vector<ConstraintSums>(1))),
      constraintsOnHost_(stream_.device().host(), "constraint virial on the host", 1),
      errors_(uploaded(stream_, "constraint errors", std::vector<ConstraintErrors>(1))),
      errorsOnHost_(stream_.device().host(), "constraint errors on the host", 1)
{
}

void MotionSums::addKineticEnergy(Moment moment)
{
    if (home_.count() == 0) return;
    Launch launch(stream_, "kinetic energy");
    const int first = moment == Moment::earlier ? 0 : classes_;
    for (int group = 0; group < classes_; group++) {
        const AddKinetic addKinetic{unsigned(group), launch.read(home_.identities()), launch.read(domain_.masses),
                                    launch.read(domain_.perturbation.massChanges()), launch.read(home_.velocities())};
        sumEach(launch, {0, home_.count()}, addKinetic, launch.accumulate(kinetic_).subspan(first + group));
        if (flow_.size() == 0) continue;
        sumEach(launch, {0, home_.count()},
                AddFlow{addKinetic, profile_, domain_.parameters.geometry(launch), launch.read(home_.positions())},
                launch.accumulate(flow_).subspan(first + group));
    }
}

void MotionSums::addConstraintErrors()
{
    domain_.lincs.sumErrors(errors_);
    if (home_.count() > 0) {
        Launch launch(stream_, "constraint errors");
        sumEach(launch, {0, home_.groupCount()}, AddStarErrors{GroupConstraints::of(launch, domain_)},
                launch.accumulate(errors_));
    }
    copy(stream_, "sums D2H", errorsOnHost_, errors_);
    clear(stream_, "clear sums", errors_);
}

void MotionSums::copyToHost()
{
    copy(stream_, "sums D2H", kineticOnHost_, kinetic_);
    copy(stream_, "sums D2H", flowOnHost_, flow_);
    copy(stream_, "sums D2H", constraintsOnHost_, constraints_);
    domain_.faults.copyToHost();
    clear(stream_, "clear sums", kinetic_);
    clear(stream_, "clear sums", flow_);
    clear(stream_, "clear sums", constraints_);
}

MotionSums::Totals MotionSums::collect(bool withErrors)
{
    const Fault found = domain_.faults.readCopy();
    Launch launch(kineticOnHost_.device(), "read sums");
    const auto kinetic = launch.read(kineticOnHost_);
    const auto flow = launch.read(flowOnHost_);
    return {{kinetic.begin(), kinetic.begin() + classes_},
            {kinetic.begin() + classes_, kinetic.end()},
            {flow.begin(), flow.begin() + std::ssize(flow) / 2},
            {flow.begin() + std::ssize(flow) / 2, flow.end()},
            launch.read(constraintsOnHost_).front(),
            withErrors ? launch.read(errorsOnHost_).front() : ConstraintErrors{},
            found};
}

} // namespace halite
