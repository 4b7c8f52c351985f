#include "md/coupling/rescaler.hpp"

#include "core/device/for_each.hpp"

namespace halite {
namespace {

struct Rescale {
    BoxF ofPositions, ofVelocities;
    std::span<const ClassRescaling> classes;
    std::span<const AtomIdentity> identities;
    FreeAxes freeAxes;
    std::span<Vec3> positions, velocities;

    HALITE_INLINE void operator()(int atom) const
    {
        const ClassRescaling own = classes.empty() ? ClassRescaling{} : classes[identities[atom].atomClass];
        const Vec3 isFree = freeAxes(identities[atom]);
        const Vec3 x = positions[atom];
        velocities[atom] = scaled(isFree, ofVelocities.cartesian(own.factor * (velocities[atom] - own.comVelocity)));
        positions[atom] = scaled(isFree, ofPositions.cartesian(x)) + scaled(Vec3{1, 1, 1} - isFree, x);
    }
};

} // namespace

Rescaler::Rescaler(int classes, Domain& domain)
    : domain_(domain), classes_(domain.parameters.device(), "rescalings", classes),
      classesOnHost_(domain.parameters.device().host(), "rescalings on the host", classes)
{
}

void Rescaler::apply(const Rescaling& rescaling)
{
    HomeAtoms& home = domain_.atoms;
    if (home.count() == 0 || rescaling.doesNothing()) return;
    if (!rescaling.classes.empty()) {
        {
            Launch launch(classesOnHost_.device(), "set coupling");
            std::ranges::copy(rescaling.classes, launch.write(classesOnHost_).begin());
        }
        copy(home.stream(), "coupling H2D", classes_, classesOnHost_);
    }
    Launch launch(home.stream(), "rescale");
    forEach(launch, {0, home.count()},
            Rescale{rescaling.boxScaling.as<float>(),
                    (rescaling.slowsAtoms ? inverse(rescaling.boxScaling) : identity).as<float>(),
                    rescaling.classes.empty() ? std::span<const ClassRescaling>() : launch.read(classes_),
                    launch.read(home.identities()), FreeAxes{launch.read(domain_.freeAxes)},
                    launch.write(home.positions()), launch.write(home.velocities())});
}

} // namespace halite
