// The dispersion that the cut-off and any mesh leave out, for a fluid that is uniform beyond it.
#pragma once

#include "core/model/system.hpp"

namespace halite {

/// The long-range dispersion correction, DispCorr.
class DispersionTail {
public:
    explicit DispersionTail(const Model& model);

    /// The energy and the virial are each zero unless DispCorr asks for them.
    double energy(double volume) const { return energyTimesVolume_ / volume + constantEnergy_; }
    Tensor virial(double volume) const { return isotropic(virialTimesVolume_ / volume); }

private:
    double energyTimesVolume_ = 0, constantEnergy_ = 0, virialTimesVolume_ = 0;
};

} // namespace halite
