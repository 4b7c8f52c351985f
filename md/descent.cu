#include "md/descent.hpp"

#include "core/for_each.hpp"
#include "md/group_constraints.hpp"
#include "physics/pair_terms.hpp"

#include <limits>

namespace halite {
namespace {

/// The forces on a group, without the parts that would change a constrained length.
template<int size>
HALITE_INLINE GroupVectors<float, size> freeForces(const GroupConstraints& groups, std::span<const Vec3> all, int first,
                                                   const GroupRule& rule)
{
    GroupVectors<float, size> forces{}, here{}, ahead{}, behind{};
    float largest = 0;
    for (int k = 0; k < size; k++)
        forces[k] = groups.allowed(first + k, all[first + k]), largest = std::max(largest, norm(forces[k]));
    if (size == 1 || largest == 0) return forces;
    // A central difference cancels both the constraints' curvature and what they are off by already.
    const float scale = 1e-3F / largest;
    for (int k = 0; k < size; k++) {
        here[k] = groups.x[first + k] - groups.x[first];
        ahead[k] = here[k] + scale * forces[k], behind[k] = here[k] - scale * forces[k];
    }
    const Correction<float, size> forth = groups.constrain<size>(rule, here, ahead),
                                  back = groups.constrain<size>(rule, here, behind);
    for (int k = 0; k < size && forth.found && back.found; k++)
        forces[k] += groups.allowed(first + k, (0.5F / scale) * (forth.displacement[k] - back.displacement[k]));
    return forces;
}

struct FindLargest {
    GroupConstraints groups;
    std::span<const Vec3> forces;
    std::span<std::uint64_t> largest;

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }

    template<int size>
    HALITE_INLINE void move(int first, const GroupRule& rule) const
    {
        const GroupVectors<float, size> own = freeForces<size>(groups, forces, first, rule);
        for (int k = 0; k < size; k++) {
            const float length = std::isnan(norm(own[k])) ? std::numeric_limits<float>::infinity() : norm(own[k]);
            atomic::raise(largest[0],
                          std::uint64_t(integerIn(length)) << 32 | unsigned(groups.identities[first + k].id));
        }
    }
};

/// A group whose constraints cannot be met after the move stays where it is.
struct Displace {
    GroupConstraints groups;
    std::span<const Vec3> forces;
    float scale;

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }

    template<int size>
    HALITE_INLINE void move(int first, const GroupRule& rule) const
    {
        GroupVectors<float, size> direction{}, here{}, moved{};
        if (scale != 0) direction = freeForces<size>(groups, forces, first, rule);
        for (int k = 0; k < size; k++)
            here[k] = groups.x[first + k] - groups.x[first], moved[k] = here[k] + scale * direction[k];
        const Correction<float, size> correction = groups.constrain<size>(rule, here, moved);
        for (int k = 0; k < size; k++) {
            const Vec3 old = groups.x[first + k];
            if (correction.found)
                groups.x[first + k] += scale * direction[k] + groups.allowed(first + k, correction.displacement[k]);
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
      largest_(home_.stream().device(), "largest force", 1)
{
    // Sites are never moved, so whatever velocity the input gave them must not count as a way back.
    clear(home_.stream(), "clear velocities", home_.velocities());
}

LargestForce Descent::takeForces(const Buffer<Vec3>& forces)
{
    forces_.resize(forces.size());
    copy(home_.stream(), "largest force", forces_, forces);
    domain_.network.aim(box_);
    domain_.network.project(forces_);
    clear(home_.stream(), "clear sums", largest_);
    {
        Launch launch(home_.stream(), "largest force");
        forEach(launch, {0, home_.groupCount()},
                FindLargest{GroupConstraints::of(launch, domain_), launch.read(forces_), launch.accumulate(largest_)});
    }
    const std::uint64_t bits = download(home_.stream(), largest_).front();
    return {std::bit_cast<float>(std::uint32_t(bits >> 32)), int(std::uint32_t(bits))};
}

void Descent::move(float scale)
{
    domain_.network.aim(box_);
    {
        Launch launch(home_.stream(), "descend");
        forEach(launch, {0, home_.groupCount()},
                Displace{GroupConstraints::of(launch, domain_), launch.read(forces_), scale});
    }
    domain_.network.correct(box_, home_.positions(), {.velocityGain = -1});
    domain_.sites.place(box_);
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
