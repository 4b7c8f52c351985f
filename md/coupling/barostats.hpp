// The barostats. Each is a small type that turns the pressure into a scaling of the box.
#pragma once

#include "core/model/run_state.hpp"
#include "core/model/settings.hpp"

#include <memory>

namespace halite {

/// It keeps all that it remembers in the CouplingState that it is given.
class Barostat {
public:
    virtual ~Barostat() = default;

    /// Returns the matrix that the box and the positions are to be multiplied by now. `pressure` is in bar.
    virtual Box couple(const Tensor& pressure, const Box& box, std::int64_t step) = 0;
    /// Whether the velocities get the inverse of that matrix.
    virtual bool slowsAtoms() const { return false; }

    /// What the box is to gain in the coming step, as a strain, if CouplingState::boxMoves.
    virtual Box strainOfNextStep(const Box& /*box*/) const { return {}; }
    /// Of its own variables, in kJ/mol.
    virtual double energy(const Box& /*box*/) const { return 0; }
};

/// Null if there is none. Both arguments must outlive it.
std::unique_ptr<Barostat> makeBarostat(const Settings& settings, CouplingState& state);

} // namespace halite
