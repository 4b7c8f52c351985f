// The energy terms of a system, by name, and the virial.
#pragma once

#include "core/base/vec.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace halite {

/// GROMACS's names of the terms that several kinds of force contribute to or look for.
namespace energy {
inline constexpr std::string_view lj14 = "LJ-14", coulomb14 = "Coulomb-14";
inline constexpr std::string_view ljShortRange = "LJ (SR)", coulombShortRange = "Coulomb (SR)";
inline constexpr std::string_view ljReciprocal = "LJ recip.", coulombReciprocal = "Coul. recip.";
} // namespace energy

/// The energy terms and the virial that the forces of one step add up to.
class ForceSums {
public:
    /// The description of an energy term. The name and the unit must be string literals.
    struct Term {
        std::string_view name;
        std::string_view unit = "kJ/mol";
        bool isPotential = true; ///< whether it is part of the potential energy, unlike a restraint's violation
    };

    /// Adds a term with the value 0, unless it is there already. Terms stay in mdrun's order, and unknown ones go last.
    void declare(const Term& term);
    bool has(std::string_view name) const;

    /// The value of a term, or 0 if it was not declared.
    double operator[](std::string_view name) const;
    /// Only 0 may be added to a term that was not declared.
    void add(std::string_view name, double value);
    double potential() const;

    std::span<const Term> terms() const { return terms_; }

    std::vector<double> values; ///< in the order of terms()
    Tensor virial{};            ///< -1/2 the sum of r (x) F

private:
    std::size_t indexOf(std::string_view name) const;

    std::vector<Term> terms_;
};

} // namespace halite
