// The copies of other domains' atoms that a rank needs, and the return of the forces on them.
#pragma once

#include "comm/transport.hpp"
#include "core/device/listing.hpp"
#include "core/forces/atoms.hpp"
#include "core/forces/step_parameters.hpp"
#include "domdec/links.hpp"

#include <optional>

namespace halite {

/// A home atom that another domain needs, and the Link that it is sent over.
struct alignas(8) HaloEntry {
    int atom, link;
};

/// The halo exchange of positions and forces. Messages go straight to their destination, with no pulses. Everything but
/// addReturnedForces() works in the stream given at construction.
class Halo {
public:
    /// `isGiven` says which moltype atoms the halo carries; empty means all.
    Halo(const Routes& routes, Stream& stream, const StepParameters& parameters, Shell shell = Shell::half,
         const std::vector<std::uint8_t>& isGiven = {});

    /// Chooses the atoms that each link carries, and brings in the halo's identities and positions.
    void plan(const Buffer<Vec3>& homePositions, const Buffer<AtomIdentity>& homeIdentities, const DomainGrid& grid,
              Reach reach);

    const Buffer<Vec3>& positions() const { return positionTransport_.incoming(); }
    const Buffer<AtomIdentity>& identities() const { return identityTransport_.incoming(); }
    /// The caller fills this buffer with the force on each halo atom.
    Buffer<Vec3>& forces() { return forces_; }

    // Each start function returns at once, so that the caller can launch work that hides the exchange.
    void startPositions(const Buffer<Vec3>& homePositions);
    void finishPositions() { positionTransport_.finish(); }
    void startForces();
    void finishForces() { forceTransport_.finish(); }

    void addReturnedForces(Stream& stream, Buffer<Vec3>& homeForces) const;

    /// The messages of one exchange of positions and one of forces.
    Traffic traffic() const { return positionTransport_.traffic() + forceTransport_.traffic(); }
    /// When the latest exchanges of positions and of forces ran, on a GPU. Waits for the stream.
    std::array<Period, 2> latestExchanges() const
    {
        return {positionTransport_.latestRound(), forceTransport_.latestRound()};
    }

private:
    void planMessages(const std::vector<Link>& links, const std::vector<int>& linkStarts);
    void planHandshake(std::vector<int> neighbours);
    void shakeHands();

    Routes routes_;
    Stream* stream_;
    const StepParameters* parameters_;
    Shell shell_;
    Buffer<std::uint8_t> isGiven_;
    Buffer<Link> links_;
    Listing<HaloEntry> entries_; ///< by link
    Sorter entriesByAtom_;
    Buffer<Vec3> forces_;
    Transport<AtomIdentity> identityTransport_;
    Transport<Vec3> positionTransport_, forceTransport_;
    /// In a half shell, positions and forces alternate, so each message confirms that the previous one has been read. A
    /// constraint halo has no such reply, so before each of its exchanges the peers tell each other that they are
    /// ready.
    std::optional<Transport<std::byte>> handshake_;
};

} // namespace halite
