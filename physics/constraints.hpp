// Constraints within one small group of atoms. Positions are relative to the group's first atom before the step,
// which keeps them exact in float however large the box is.
#pragma once

#include "core/base/vec.hpp"

#include <array>

namespace halite {

template<class Real, int size>
using GroupVectors = std::array<Vector3<Real>, size>;

/// The result of constraining a group.
template<class Real, int size>
struct Correction {
    GroupVectors<Real, size> displacement; ///< to add to the moved positions
    bool found;                            ///< false if the atoms moved too far for a solution to exist
};

/// A rigid water with its centre of mass at the origin: O at (0, toOxygen), and H at (-+halfHH, -toHydrogens).
template<class Real>
struct WaterShape {
    Real halfHH, toOxygen, toHydrogens;
    Real hydrogenShare; ///< of the mass, for one hydrogen
};

template<class Real>
WaterShape<Real> waterShape(double lengthOH, double lengthHH, double massO, double massH)
{
    const double height = std::sqrt(lengthOH * lengthOH - lengthHH * lengthHH / 4), share = massH / (massO + 2 * massH);
    return {Real(lengthHH / 2), Real(2 * share * height), Real((1 - 2 * share) * height), Real(share)};
}

/// SETTLE: Miyamoto and Kollman, J. Comput. Chem. 13, 952 (1992), with their letters a, b, c for O, H, H.
template<class Real>
HALITE_INLINE Correction<Real, 3> settle(const WaterShape<Real>& w, const GroupVectors<Real, 3>& before,
                                         const GroupVectors<Real, 3>& moved)
{
    using V = Vector3<Real>;
    const V toB = moved[1] - moved[0], toC = moved[2] - moved[0], oxygen = -w.hydrogenShare * (toB + toC);

    // Constraint forces lie in the old plane, so in its frame the moved atoms keep their z.
    const auto unit = [](const V& v) { return inverseSqrt(norm2(v)) * v; };
    const V ez = unit(cross(before[1], before[2])), ex = unit(cross(oxygen, ez)), ey = cross(ez, ex);
    const auto inFrame = [&](const V& v) { return V{dot(v, ex), dot(v, ey), dot(v, ez)}; };
    const V b0 = inFrame(before[1]), c0 = inFrame(before[2]), b1 = inFrame(oxygen + toB), c1 = inFrame(oxygen + toC);

    // Those z fix two angles of the rigid molecule.
    const Real sinPhi = dot(oxygen, ez) / w.toOxygen, cosPhi = std::sqrt(1 - sinPhi * sinPhi);
    const Real sinPsi = (b1.z - c1.z) / (2 * w.halfHH * cosPhi), cosPsi = std::sqrt(1 - sinPsi * sinPsi);
    const Real middle = -w.toHydrogens * cosPhi, tilt = w.halfHH * sinPsi * sinPhi;
    const V b2{-w.halfHH * cosPsi, middle - tilt, 0}, c2{w.halfHH * cosPsi, middle + tilt, 0};

    // The third, about z, is the one for which the constraint forces have no torque.
    const Real alpha = dot(b0, b2) + dot(c0, c2), beta = cross(b0, b2).z + cross(c0, c2).z;
    const Real gamma = cross(b0, b1).z + cross(c0, c1).z, scale = alpha * alpha + beta * beta;
    const Real sinTheta = (alpha * gamma - beta * std::sqrt(scale - gamma * gamma)) / scale;
    const Real cosTheta = std::sqrt(1 - sinTheta * sinTheta);

    const auto displacement = [&](const V& to, const V& from) {
        return (cosTheta * to.x - sinTheta * to.y - from.x) * ex + (sinTheta * to.x + cosTheta * to.y - from.y) * ey;
    };
    const V db = displacement(b2, b1), dc = displacement(c2, c1);
    // A failed square root anywhere above makes cosTheta NaN.
    return {{(-w.hydrogenShare / (1 - 2 * w.hydrogenShare)) * (db + dc), db, dc}, cosTheta > 0};
}

/// Gauss-Jordan elimination. A positive definite matrix needs no pivoting. `values` becomes the solution.
template<class Real, int size>
HALITE_INLINE void solveInPlace(std::array<std::array<Real, size>, size>& matrix, std::array<Real, size>& values)
{
    HALITE_UNROLL
    for (int entry = 0; entry < size * size; entry++) {
        const int pivot = entry / size, row = entry % size;
        if (row == pivot) continue;
        const Real factor = matrix[row][pivot] / matrix[pivot][pivot];
        HALITE_UNROLL
        for (int column = 0; column < size; column++) matrix[row][column] -= factor * matrix[pivot][column];
        values[row] -= factor * values[pivot];
    }
    HALITE_UNROLL
    for (int row = 0; row < size; row++) values[row] /= matrix[row][row];
}

/// What to add to the velocities of a rigid water, or of a star, so that no constrained length changes: the velocity
/// half of RATTLE, solved exactly. With unit masses it projects forces instead.
template<class Real, int size, int bonds, class Numbers>
HALITE_INLINE GroupVectors<Real, size> motionCorrection(const Numbers& invMass, const GroupVectors<Real, size>& x,
                                                        const GroupVectors<Real, size>& motion)
{
    // Bond k leads from the first atom to atom k + 1. A water's third one joins its hydrogens.
    const auto sign = [](int bond, int atom) {
        const bool closesRing = bond == size - 1;
        return Real(atom == (closesRing ? 2 : bond + 1)) - Real(atom == (closesRing ? 1 : 0));
    };
    GroupVectors<Real, bonds> vector{};
    std::array<Real, bonds> multiplier{};
    HALITE_UNROLL
    for (int k = 0; k < bonds; k++) {
        Vector3<Real> relative{};
        HALITE_UNROLL
        for (int atom = 0; atom < size; atom++) {
            vector[k] += sign(k, atom) * x[atom];
            relative += sign(k, atom) * motion[atom];
        }
        multiplier[k] = -dot(vector[k], relative);
    }
    std::array<std::array<Real, bonds>, bonds> coupling{};
    HALITE_UNROLL
    for (int entry = 0; entry < bonds * bonds * size; entry++) {
        const int k = entry / (bonds * size), l = entry / size % bonds, atom = entry % size;
        coupling[k][l] += sign(k, atom) * sign(l, atom) * invMass[atom] * dot(vector[k], vector[l]);
    }
    solveInPlace<Real, bonds>(coupling, multiplier);

    GroupVectors<Real, size> correction{};
    HALITE_UNROLL
    for (int entry = 0; entry < bonds * size; entry++) {
        const int k = entry / size, atom = entry % size;
        correction[atom] += (sign(k, atom) * invMass[atom] * multiplier[k]) * vector[k];
    }
    return correction;
}

/// lincs-order and lincs-iter.
struct LincsAccuracy {
    int order, iterations;
};

/// LINCS: Hess et al., J. Comput. Chem. 18, 1463 (1997). Returns how much a pass is to shorten a bond along its old
/// direction. The first pass projects on that direction, and the others make up for the lengthening by rotation.
/// `found` is cleared if the bond has turned too far for that.
template<class Real>
HALITE_INLINE Real lincsExcess(int pass, const Vector3<Real>& direction, const Vector3<Real>& bond, Real length,
                               bool& found)
{
    if (pass == 0) return dot(direction, bond) - length;
    const Real projected2 = 2 * length * length - norm2(bond);
    found = found && projected2 > 0;
    return length - std::sqrt(projected2 > 0 ? projected2 : Real(0));
}

/// LINCS for bonds from the first atom to each of the others. `length` is indexed like the atoms.
template<class Real, int size, class Numbers>
HALITE_INLINE Correction<Real, size> lincsStar(const Numbers& invMass, const Numbers& length, LincsAccuracy accuracy,
                                               const GroupVectors<Real, size>& before,
                                               const GroupVectors<Real, size>& moved)
{
    Correction<Real, size> result{.found = true};
    auto& shift = result.displacement;
    GroupVectors<Real, size> direction{};
    std::array<Real, size> reducedMass{};
    HALITE_UNROLL
    for (int k = 1; k < size; k++) {
        direction[k] = inverseSqrt(norm2(before[k])) * before[k];
        reducedMass[k] = 1 / Real(invMass[0] + invMass[k]);
    }
    for (int pass = 0; pass <= accuracy.iterations; pass++) {
        std::array<Real, size> term{}, multiplier{};
        HALITE_UNROLL
        for (int k = 1; k < size; k++) {
            const Vector3<Real> bond = (moved[k] + shift[k]) - (moved[0] + shift[0]);
            multiplier[k] = term[k] =
                reducedMass[k] * lincsExcess<Real>(pass, direction[k], bond, length[k], result.found);
        }
        // Bonds are coupled through the first atom alone, so the matrix acts through the pull on that atom.
        for (int power = 0; power < accuracy.order && size > 2; power++) {
            Vector3<Real> pull{};
            HALITE_UNROLL
            for (int k = 1; k < size; k++) pull += term[k] * direction[k];
            HALITE_UNROLL
            for (int k = 1; k < size; k++) {
                term[k] = -reducedMass[k] * invMass[0] * (dot(direction[k], pull) - term[k]);
                multiplier[k] += term[k];
            }
        }
        HALITE_UNROLL
        for (int k = 1; k < size; k++) {
            shift[k] -= (multiplier[k] * invMass[k]) * direction[k];
            shift[0] += (multiplier[k] * invMass[0]) * direction[k];
        }
    }
    return result;
}

} // namespace halite
