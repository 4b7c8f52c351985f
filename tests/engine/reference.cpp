#include "tests/engine/reference.hpp"

#include "core/base/units.hpp"
#include "listed/listed_forces.hpp"
#include "md/force_providers.hpp"
#include "physics/rare_terms.hpp"

#include <algorithm>
#include <complex>
#include <numbers>
#include <tuple>

namespace halite {
namespace {

using std::numbers::pi;

class Summer {
public:
    Summer(const System& system, const Tensor& e)
        : topology_(system.model.topology), s_(system.model.settings.interactions)
    {
        const auto deformed = [&](const Vec3d& r) {
            return r + Vec3d{e.xx * r.x + e.xy * r.y + e.xz * r.z, e.yy * r.y + e.yz * r.z, e.zz * r.z};
        };
        box_ = {deformed(system.box.a), deformed(system.box.b), deformed(system.box.c)};
        for (const Vec3& position : system.positions) x_.push_back(deformed(position.as<double>()));
        topology_.forEachMolecule([&](int type, int first) {
            const MoleculeType& molecule = topology_.moleculeTypes[type];
            for (std::size_t k = 0; k < molecule.atoms.size(); k++)
                atoms_.push_back({molecule.atoms[k].charge, molecule.atoms[k].ljType, first, &molecule.exclusions[k]});
        });
        for (int digit = 0; digit < 12; digit++)
            for (const double step = std::pow(0.1, digit);
                 std::erfc((beta_ + step) * s_.coulombCutoff) > s_.ewaldTolerance;)
                beta_ += step;
        result.forces.resize(x_.size());
        result.sums = energyTermsOf(system.model);

        for (int i = 0; i < int(x_.size()); i++)
            for (int j = i; j < int(x_.size()); j++) addPair(i, j);
        addListed();
        if (s_.hasEwaldSum()) addReciprocal();
    }

    Reference result;

private:
    struct Particle {
        double charge;
        int ljType, firstInMolecule;
        const std::vector<int>* exclusions;
    };

    /// What is added to 1/r, for excluded pairs too.
    Potential<double> smoothPart(double r) const
    {
        const double rc = s_.coulombCutoff;
        if (s_.coulomb == CoulombKind::cutoff) return {s_.shiftCoulomb ? -1 / rc : 0, 0};
        if (s_.coulomb == CoulombKind::reactionField) {
            const double k = (s_.epsilonRf - s_.epsilonR) / (2 * s_.epsilonRf + s_.epsilonR) / std::pow(rc, 3);
            return {k * (r * r - rc * rc) - 1 / rc, 2 * k * r};
        }
        const double gauss = 2 * beta_ / std::sqrt(pi) * std::exp(-beta_ * beta_ * r * r);
        if (r == 0) return {-gauss, 0};
        return {-std::erf(beta_ * r) / r, std::erf(beta_ * r) / (r * r) - gauss / r};
    }

    void addPair(int i, int j)
    {
        const Particle &a = atoms_[i], &b = atoms_[j];
        const double qq = coulombConstant / s_.epsilonR * a.charge * b.charge;
        if (i == j) {
            result.sums.add(energy::coulombShortRange, qq * smoothPart(0).energy / 2);
            return;
        }
        const Vec3d d = box_.nearestImage(x_[i] - x_[j]);
        const double r = norm(d), rc = s_.coulombCutoff;
        if (r >= rc) return;
        const bool included = !std::ranges::binary_search(*a.exclusions, j - a.firstInMolecule);
        const double shift = s_.hasEwaldSum() && s_.shiftCoulomb ? std::erfc(beta_ * rc) / rc : 0;
        double slope = qq * (smoothPart(r).slope - (included ? 1 / (r * r) : 0));
        result.sums.add(energy::coulombShortRange, qq * (smoothPart(r).energy + (included ? 1 / r - shift : 0)));
        if (included && r < s_.vdwCutoff) {
            const LjPair c = topology_.lj(a.ljType, b.ljType);
            const auto energyAt = [&](double at) { return c.c12 / std::pow(at, 12) - c.c6 / std::pow(at, 6); };
            result.sums.add(energy::ljShortRange,
                            energyAt(r) - (s_.vdwModifier == VdwModifier::potentialShift ? energyAt(s_.vdwCutoff) : 0));
            slope += -12 * c.c12 / std::pow(r, 13) + 6 * c.c6 / std::pow(r, 7);
            if (s_.vdwModifier == VdwModifier::forceSwitch) {
                for (const auto& [power, factor] : {std::pair(12, c.c12), std::pair(6, -c.c6)}) {
                    const auto [added, force] = forceSwitchOf(power, r);
                    result.sums.add(energy::ljShortRange, factor * added);
                    slope -= factor * force;
                }
            }
        }
        result.forces[i] -= (slope / r) * d;
        result.forces[j] += (slope / r) * d;
    }

    /// What a force switch adds to the energy and the force of r^-power. The force gains a t^2 + b t^3, with t the
    /// distance past the switch's start, so that it and its slope are zero at the cut-off, as is the energy.
    std::pair<double, double> forceSwitchOf(int power, double r) const
    {
        const double rc = s_.vdwCutoff, width = rc - s_.vdwSwitch, t = std::max(0.0, r - s_.vdwSwitch);
        const double force = power * std::pow(rc, -power - 1), slope = -(power + 1) * force / rc;
        const double a = (slope * width - 3 * force) / std::pow(width, 2);
        const double b = (2 * force - slope * width) / std::pow(width, 3);
        const auto work = [&](double to) { return a * std::pow(to, 3) / 3 + b * std::pow(to, 4) / 4; };
        return {work(width) - work(t) - std::pow(rc, -power), a * t * t + b * t * t * t};
    }

    void addListed()
    {
        topology_.forEachMolecule([&](int type, int first) {
            for (const Term& term : topology_.moleculeTypes[type].terms) {
                const auto id = [&](int k) { return first + term.atoms[k]; };
                TermVectors<double> x{};
                for (int k = 1; k < atomCountOf(term.kind); k++)
                    x[k] = x[k - 1] + box_.nearestImage(x_[id(k)] - x_[id(k - 1)]);
                const double qq = topology_.coulomb14Scale * coulombConstant / s_.epsilonR * atoms_[id(0)].charge *
                                  atoms_[id(1)].charge;
                const TermResult<double> own =
                    anyTerm(term.kind, prepared(term.kind, term.parameters), x, qq, {}, topology_.tableCubics);
                result.sums.add(listedEnergyNames[int(term.kind)], own.energy);
                result.sums.add(energy::coulomb14, own.coulombEnergy);
                for (int k = 0; k < atomCountOf(term.kind); k++) result.forces[id(k)] += own.forces[k];
            }
        });
    }

    void addReciprocal()
    {
        const double volume = box_.volume(), factor = coulombConstant / s_.epsilonR, longest = 4.5 * beta_ / pi;
        const Int3 most = (longest * Vec3d{norm(box_.a), norm(box_.b), norm(box_.c)}).as<int>();
        double reciprocal = 0;
        std::vector<std::complex<double>> phases(x_.size());
        for (int h = 0; h <= most.x; h++)
            for (int k = -most.y; k <= most.y; k++)
                for (int l = -most.z; l <= most.z; l++) {
                    const Vec3d m = (1 / volume) *
                                    (h * cross(box_.b, box_.c) + k * cross(box_.c, box_.a) + l * cross(box_.a, box_.b));
                    if (std::tuple(h, k, l) <= std::tuple(0, 0, 0) || norm(m) > longest) continue;
                    std::complex<double> sum;
                    for (std::size_t i = 0; i < x_.size(); i++)
                        sum += phases[i] = atoms_[i].charge * std::polar(1.0, 2 * pi * dot(m, x_[i]));
                    const double weight =
                        factor / (pi * volume) * std::exp(-pi * pi * norm2(m) / (beta_ * beta_)) / norm2(m);
                    reciprocal += weight * std::norm(sum);
                    for (std::size_t i = 0; i < x_.size(); i++)
                        result.forces[i] += (4 * pi * weight * (phases[i] * std::conj(sum)).imag()) * m;
                }
        double charge = 0;
        for (const Particle& atom : atoms_) charge += atom.charge;
        result.sums.add(energy::coulombReciprocal,
                        reciprocal - factor * pi * charge * charge / (2 * volume * beta_ * beta_));
    }

    const Topology& topology_;
    const InteractionSettings& s_;
    Box box_{};
    std::vector<Vec3d> x_;
    std::vector<Particle> atoms_;
    double beta_ = 0;
};

} // namespace

Reference referenceFor(const System& system, const Tensor& strain)
{
    return Summer(system, strain).result;
}

} // namespace halite
