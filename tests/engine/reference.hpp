// The answer that the engine is held to: all pairs and a plain Ewald sum in double, with no list, mesh or domain.
// It shares only the listed terms' formulas with the engine, and those are held to finite differences.
#pragma once

#include "core/model/force_sums.hpp"
#include "core/model/system.hpp"

namespace halite {

struct Reference {
    ForceSums sums; ///< without the virial or the dispersion correction
    std::vector<Vec3d> forces;
};

/// `strain` deforms the box and the positions first: x gains xx x + xy y + xz z, y gains yy y + yz z, z gains zz z.
Reference referenceFor(const System& system, const Tensor& strain = {});

template<class A, class B>
double relativeRms(const std::vector<A>& got, const std::vector<B>& wanted)
{
    double error = 0, size = 0;
    for (std::size_t k = 0; k < wanted.size(); k++) {
        error += norm2(got.at(k).template as<double>() - wanted[k].template as<double>());
        size += norm2(wanted[k]);
    }
    return std::sqrt(error / size);
}

} // namespace halite
