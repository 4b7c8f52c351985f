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
    for (int k = 0; k < size; k++) forces[k] = all[first + k], largest = std::max(largest, norm(forces[k]));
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
        forces[k] += (0.5F / scale) * (forth.displacement[k] - back.displacement[k]);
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
    std::span<const Vec3> forces; ///< may be empty
    float scale;

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }

    template<int size>
    HALITE_INLINE void move(int first, const GroupRule& rule) const
    {
        GroupVectors<float, size> direction{}, here{}, moved{};
        if (!forces.empty()) direction = freeForces<size>(groups, forces, first, rule);
        for (int k = 0; k < size; k++)
            here[k] = groups.x[first + k] - groups.x[first], moved[k] = here[k] + scale * direction[k];
        const Correction<float, size> correction = groups.constrain<size>(rule, here, moved);
        for (int k = 0; k < size; k++) {
            const Vec3 old = groups.x[first + k];
            if (correction.found) groups.x[first + k] += scale * direction[k] + correction.displacement[k];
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

Descent::Descent(const Model& model, const ConstraintGroups& groups, HomeAtoms& home)
    : home_(home), lincs_{model.settings.lincsOrder, model.settings.lincsIterations},
      rules_(uploaded(home.stream(), "group rules", groups.rules())),
      largest_(home.stream().device(), "largest force", 1)
{
    // Sites are never moved, so whatever velocity the input gave them must not count as a way back.
    clear(home.stream(), "clear velocities", home.velocities());
}

LargestForce Descent::largestForce(const Buffer<Vec3>& forces)
{
    clear(home_.stream(), "clear sums", largest_);
    {
        Launch launch(home_.stream(), "largest force");
        forEach(launch, {0, home_.groupCount()},
                FindLargest{GroupConstraints::of(launch, home_, rules_, lincs_), launch.read(forces),
                            launch.accumulate(largest_)});
    }
    const std::uint64_t bits = download(home_.stream(), largest_).front();
    return {std::bit_cast<float>(std::uint32_t(bits >> 32)), int(std::uint32_t(bits))};
}

void Descent::move(const Buffer<Vec3>& forces, float scale)
{
    displace(&forces, scale);
}

void Descent::constrain()
{
    displace(nullptr, 0);
}

void Descent::displace(const Buffer<Vec3>* forces, float scale)
{
    Launch launch(home_.stream(), "descend");
    forEach(launch, {0, home_.groupCount()},
            Displace{GroupConstraints::of(launch, home_, rules_, lincs_),
                     forces ? launch.read(*forces) : std::span<const Vec3>(), scale});
}

void Descent::undo()
{
    Launch launch(home_.stream(), "descend");
    forEach(launch, {0, home_.count()}, GoBack{launch.read(home_.velocities()), launch.write(home_.positions())});
}

} // namespace halite
