// The common part of the kernels that work on one constraint group for each thread. For .cu files.
#pragma once

#include "core/device/prologue.hpp"
#include "md/domain.hpp"

namespace halite {

/// A kernel's view of a domain's constraint groups, with SETTLE and LINCS for one group.
struct GroupConstraints {
    LincsAccuracy lincs;
    std::span<const int> starts;
    std::span<const AtomIdentity> identities;
    std::span<const GroupRule> rules;
    FreeAxes freeAxes;
    std::span<Vec3> x, v;

    static GroupConstraints of(Launch& launch, Domain& domain)
    {
        return {domain.lincsAccuracy,
                launch.read(domain.atoms.groupStarts()),
                launch.read(domain.atoms.identities()),
                launch.read(domain.rules),
                FreeAxes{launch.read(domain.freeAxes)},
                launch.write(domain.atoms.positions()),
                launch.write(domain.atoms.velocities())};
    }

    /// `motion` without its components along the axes that the atom is frozen in.
    HALITE_INLINE Vec3 allowed(int atom, const Vec3& motion) const
    {
        return freeAxes.byClass.empty() ? motion : scaled(freeAxes(identities[atom]), motion);
    }

    /// Calls work.move<size>(first atom, rule, more...). A size that is known when compiling keeps all in registers.
    /// Up to that call, it may be part of a prologue.
    template<class Work, class... More>
    HALITE_INLINE void dispatch(int group, const Work& work, More&... more) const
    {
        const int first = starts[group];
        const GroupRule& rule = rules[identities[first].moltypeAtom];
        switch (loadInPrologue(rule.size)) {
        case 0: break;
        case 1: work.template move<1>(first, rule, more...); break;
        case 2: work.template move<2>(first, rule, more...); break;
        case 3: work.template move<3>(first, rule, more...); break;
        case 4: work.template move<4>(first, rule, more...); break;
        default: work.template move<largestGroup>(first, rule, more...);
        }
    }

    /// The correction that makes `moved` meet the group's constraints, along their directions in `before`.
    template<int size>
    HALITE_INLINE Correction<float, size> constrain(const GroupRule& rule, const GroupVectors<float, size>& before,
                                                    const GroupVectors<float, size>& moved) const
    {
        if constexpr (size == 3)
            if (rule.isRigidWater) return settle(rule.water, before, moved);
        return lincsStar<float, size>(rule.invMass, rule.length, lincs, before, moved);
    }

    /// What to add to a group's velocities so that no constrained length changes. `offsets` lead from its first atom.
    template<int size>
    HALITE_INLINE GroupVectors<float, size> motionCorrection(const GroupRule& rule,
                                                             const GroupVectors<float, size>& offsets,
                                                             const GroupVectors<float, size>& motion) const
    {
        if constexpr (size == 3)
            if (rule.isRigidWater) return halite::motionCorrection<float, 3, 3>(rule.invMass, offsets, motion);
        if constexpr (size > 1)
            return halite::motionCorrection<float, size, size - 1>(rule.invMass, offsets, motion);
        else
            return {};
    }
};

} // namespace halite
