#include "md/minimisers/steepest_descent.hpp"

#include "core/device/for_each.hpp"
#include "md/constraints/group_constraints.hpp"

#include <limits>

namespace halite {
namespace {

/// Takes from the forces on each group the parts that would change a constrained length.
struct ProjectForces {
    GroupConstraints groups;
    std::span<Vec3> forces;

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }

    template<int size>
    HALITE_INLINE void move(int first, const GroupRule& rule) const
    {
        double largest = 0; // the square of a clash's force overflows a float
        for (int k = 0; k < size; k++)
            largest = std::max(largest, norm(groups.allowed(first + k, forces[first + k]).as<double>()));
        if (size == 1 || largest == 0) return;
        // A central difference cancels both the constraints' curvature and what they are off by already.
        const auto scale = float(1e-3 / largest);
        GroupVectors<float, size> here{}, ahead{}, behind{};
        for (int k = 0; k < size; k++) {
            const Vec3 shift = scale * groups.allowed(first + k, forces[first + k]);
            here[k] = groups.x[first + k] - groups.x[first];
            ahead[k] = here[k] + shift;
            behind[k] = here[k] - shift;
        }
        const Correction<float, size> forth = groups.constrain<size>(rule, here, ahead);
        const Correction<float, size> back = groups.constrain<size>(rule, here, behind);
        for (int k = 0; k < size && forth.found && back.found; k++)
            forces[first + k] +=
                groups.allowed(first + k, (0.5F / scale) * (forth.displacement[k] - back.displacement[k]));
    }
};

struct MeasureForce {
    GroupConstraints groups;
    std::span<const Vec3> forces;
    std::span<PackedMaximum> largest;

    HALITE_INLINE void operator()(int atom, double& squares) const
    {
        const double square = norm2(groups.allowed(atom, forces[atom]).as<double>());
        const float size = std::isnan(square) ? std::numeric_limits<float>::infinity() : float(std::sqrt(square));
        largest[0].raise(size, groups.identities[atom].id);
        squares += square;
    }
};

/// A group whose constraints cannot be met after the move stays where it is, and is reported.
struct Displace {
    GroupConstraints groups;
    std::span<const Vec3> forces;
    float scale;
    FaultReporter report;

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }

    template<int size>
    HALITE_INLINE void move(int first, const GroupRule& rule) const
    {
        GroupVectors<float, size> shift{}, here{}, moved{};
        for (int k = 0; k < size; k++) {
            if (scale != 0) shift[k] = scale * groups.allowed(first + k, forces[first + k]);
            here[k] = groups.x[first + k] - groups.x[first];
            moved[k] = here[k] + shift[k];
        }
        const Correction<float, size> correction = groups.constrain<size>(rule, here, moved);
        if (!correction.found) report(Fault::constraintFailed, groups.identities[first].id);
        for (int k = 0; k < size; k++) {
            const Vec3 old = groups.x[first + k];
            if (correction.found)
                groups.x[first + k] += shift[k] + groups.allowed(first + k, correction.displacement[k]);
            groups.v[first + k] = old - groups.x[first + k];
        }
    }
};

struct GoBack {
    std::span<const Vec3> wayBack;
    std::span<Vec3> positions;

    HALITE_INLINE void operator()(int atom) const { positions[atom] += wayBack[atom]; }
};

} // namespace

Descent::Descent(Domain& domain, const Box& box)
    : domain_(domain), home_(domain.atoms), box_(box), forces_(home_.stream().device(), "forces to descend by"),
      largest_(home_.stream().device(), "largest force", 1), squares_(home_.stream().device(), "squared forces", 1),
      clock_(home_.stream(), 0), faults_{Buffer<Fault>(home_.stream().device(), "fault", 1), clock_}
{
    // Sites are never moved, so whatever velocity the input gave them must not count as a way back.
    clear(home_.stream(), "clear velocities", home_.velocities());
}

ForceSizes Descent::takeForces(const Buffer<Vec3>& forces)
{
    Stream& stream = home_.stream();
    forces_.resize(forces.size());
    copy(stream, "constrain forces", forces_, forces);
    domain_.network.aim(box_);
    domain_.network.project(forces_);
    clear(stream, "clear sums", largest_);
    clear(stream, "clear sums", squares_);
    {
        Launch launch(stream, "constrain forces");
        const GroupConstraints groups = GroupConstraints::of(launch, domain_);
        forEach(launch, {0, home_.groupCount()}, ProjectForces{groups, launch.write(forces_)});
        sumEach(launch, {0, home_.count()}, MeasureForce{groups, launch.read(forces_), launch.accumulate(largest_)},
                launch.accumulate(squares_));
    }
    const PackedMaximum largest = download(stream, largest_).front();
    return {largest.value(), largest.atom(), download(stream, squares_).front()};
}

bool Descent::move(float scale)
{
    Stream& stream = home_.stream();
    clear(stream, "clear sums", faults_.first);
    domain_.network.aim(box_);
    {
        Launch launch(stream, "descend");
        forEach(launch, {0, home_.groupCount()},
                Displace{GroupConstraints::of(launch, domain_), launch.read(forces_), scale, faults_.reporter(launch)});
    }
    domain_.network.correct(box_, home_.positions(), {.velocityGain = -1, .faults = &faults_});
    domain_.sites.place(box_);
    return home_.ranks().sum(std::int64_t(download(stream, faults_.first).front().cause)) == 0;
}

void Descent::undo()
{
    {
        Launch launch(home_.stream(), "descend");
        forEach(launch, {0, home_.count()}, GoBack{launch.read(home_.velocities()), launch.write(home_.positions())});
    }
    domain_.sites.place(box_);
}

} // namespace halite
