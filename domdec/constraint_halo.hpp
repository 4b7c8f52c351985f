// The halo for constraints and virtual sites that cross domains. Unlike the pair halo, it has atoms from all sides.
#pragma once

#include "core/forces/id_table.hpp"
#include "domdec/halo.hpp"
#include "domdec/home_atoms.hpp"

#include <optional>

namespace halite {

/// Which atoms a constraint halo has to carry and to find. The vectors are indexed by moltype atom.
struct ConstraintHaloNeeds {
    std::vector<std::uint8_t> isFound; ///< whether the atom can be looked up by id, at home or in the halo
    std::vector<std::uint8_t> isSent;  ///< whether it is sent to other domains
    double distance = 0;               ///< from a home atom to the farthest atom that it needs, nm
};

/// Copies of the other domains' atoms that this rank's constraints or virtual sites need. Their indices follow those of
/// the home atoms, and they may be in any periodic image. The calls that communicate are collective, work in the home
/// atoms' stream, and block the host while messages travel by MPI.
class ConstraintHalo {
public:
    ConstraintHalo(const HomeAtoms& home, const StepParameters& parameters, const ConstraintHaloNeeds& needs,
                   double groupRadius);

    /// Call after each repartition. Fetches the halo atoms and calls findAtoms(), which counts in missing() the atoms
    /// that it cannot find. While any are missing, the halo is widened and this is repeated. `what` names the
    /// interaction in the error message.
    void plan(const char* what, const std::function<void()>& findAtoms);
    Buffer<int>& missing() { return missing_; }
    IdLookup lookup(Launch& launch) const { return table_.lookup(launch); }
    int count() const { return halo_ ? halo_->identities().count() : 0; }

    /// Exchanges one vector for each atom, such as the positions: each halo atom gets its owner's value.
    void fetch(const Buffer<Vec3>& homeValues);
    /// `homeValues`, followed by the halo atoms' values from the latest fetch().
    Joined<const Vec3> withFetched(Launch& launch, const Buffer<Vec3>& homeValues) const;

    // Forces that are added to halo atoms between clearForces() and returnForces() go to the atoms' owners.
    void clearForces();
    Joined<Vec3> withForces(Launch& launch, Buffer<Vec3>& homeForces);
    void returnForces(Buffer<Vec3>& homeForces);

private:
    const HomeAtoms& home_;
    const StepParameters& parameters_;
    Reach reach_;
    IdTable table_;
    Buffer<int> missing_;
    std::optional<Halo> halo_; ///< absent if no atoms are sent
};

} // namespace halite
