// Copies of other domains' atoms for work that ties them to home atoms, and that needs them from all sides.
#pragma once

#include "core/forces/id_table.hpp"
#include "domdec/halo.hpp"
#include "domdec/home_atoms.hpp"

#include <optional>

namespace halite {

/// What such work needs, by kind of atom.
struct ConstraintHaloNeeds {
    std::vector<std::uint8_t> isFound; ///< by its id, at home or as a guest
    std::vector<std::uint8_t> isSent;  ///< to other domains
    double distance = 0;               ///< from a home atom to the farthest atom that it needs
};

/// Guests are indexed on from the home atoms, and may be in any periodic image. All works in the home atoms' stream,
/// must be called by all ranks together, and holds the host while messages travel by MPI.
class ConstraintHalo {
public:
    ConstraintHalo(const HomeAtoms& home, const StepParameters& parameters, const ConstraintHaloNeeds& list,
                   double groupRadius);

    /// After each repartition. It brings in the guests and calls findAtoms(), which counts in missing() the atoms that
    /// it looks for in vain; until there are none, it does so again from further away. `what` is for the error message.
    void plan(const char* what, const std::function<void()>& findAtoms);
    Buffer<int>& missing() { return missing_; }
    IdLookup lookup(Launch& launch) const { return table_.lookup(launch); }
    int count() const { return halo_ ? halo_->identities().count() : 0; }

    /// Gets the guests' share of what each rank has for its home atoms.
    void fetch(const Buffer<Vec3>& homeValues);
    Joined<const Vec3> withFetched(Launch& launch, const Buffer<Vec3>& homeValues) const;

    // What is added to the guests between the first of these and the last goes to their owners.
    void clearForces();
    Joined<Vec3> withForces(Launch& launch, Buffer<Vec3>& homeForces);
    void returnForces(Buffer<Vec3>& homeForces);

private:
    const HomeAtoms& home_;
    const StepParameters& parameters_;
    Reach reach_;
    IdTable table_;
    Buffer<int> missing_;
    std::optional<Halo> halo_; ///< unless nothing is lent
};

} // namespace halite
