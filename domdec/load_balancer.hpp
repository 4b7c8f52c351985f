// Moves the planes between domains until their loads are equal. Every rank has the same loads, and decides alike.
#pragma once

#include "domdec/domain_grid.hpp"

namespace halite {

/// How much longer the most loaded rank takes than the mean, as a fraction of that.
double imbalanceOf(std::span<const double> loads);

class LoadBalancer {
public:
    LoadBalancer(const DomainGrid& grid, Reach reach);

    /// `loads` are those of the ranks since the last call, in any unit. Returns whether a plane has moved.
    /// No plane moves by more than half a cell, so atoms change only to a neighbouring domain.
    bool balance(std::span<const double> loads, const Box& box, DomainGrid& grid);

private:
    /// The load within a cell is unknown, and may all lie next to a plane. So a plane that overshoots slows down.
    struct Pace {
        double gain = 1, lastError = 0;
    };

    bool movePlanes(std::span<const double> slabLoads, double narrowest, std::span<double> planes,
                    std::span<Pace> paces) const;

    Reach reach_;
    std::array<std::vector<Pace>, 3> paces_; ///< like the planes
    std::vector<double> shares_;             ///< of the ranks, averaged since the last move
    int samples_ = 0;
};

} // namespace halite
