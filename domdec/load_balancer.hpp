// Moves the planes between domains until their loads are equal. Every rank has the same loads, and decides alike.
#pragma once

#include "domdec/domain_grid.hpp"

namespace halite {

/// How much longer the most loaded rank takes than the mean, as a fraction of the mean.
double imbalanceOf(std::span<const double> loads);

/// Dynamic load balancing, like mdrun's -dlb.
class LoadBalancer {
public:
    LoadBalancer(const DomainGrid& grid, Reach reach);

    /// `loads` are those of the ranks since the last call, in any unit. Returns whether a plane has moved.
    /// No plane moves by more than half a cell, so atoms change only to a neighbouring domain.
    bool balance(std::span<const double> loads, const Box& box, DomainGrid& grid);

private:
    /// The step size of one plane. The load within a cell is unknown, and may all lie next to the plane, so a plane
    /// that overshoots slows down.
    struct Pace {
        double gain = 1, lastError = 0;
    };

    bool movePlanes(std::span<const double> slabLoads, double narrowest, std::span<double> planes,
                    std::span<Pace> paces) const;

    Reach reach_;
    std::array<std::vector<Pace>, 3> paces_; ///< indexed like DomainGrid::planes
    std::vector<double> shares_;             ///< each rank's share of the load, averaged since the last move
    int samples_ = 0;
};

} // namespace halite
