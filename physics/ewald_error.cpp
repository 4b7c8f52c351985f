#include "physics/ewald_error.hpp"

#include "core/base/units.hpp"
#include "physics/electrostatics.hpp"

#include <algorithm>

namespace halite {
namespace {

using std::numbers::pi;

/// Integrals over all wave vectors, for unit charges at unit density.
struct ErrorIntegrals {
    double squaredForce = 0; ///< from the other charges
    Vec3d selfForce{};       ///< the amplitude, along each axis, of the force that follows a charge's own place
    double energy = 0;       ///< for each charge
    double energyOfRandomCharges = 0; ///< likewise, with a structure factor of 1
};

/// One frequency along one axis of the mesh.
struct AxisSample {
    double index;
    AliasSums<double> sums;
    double splineCorrection; ///< smooth PME's 1 / |b(m)|^2
    double overlap;          ///< the sum of the products of the spectra of neighbouring aliases
};

/// Integrates the errors of one mesh Ewald sum, with its split made `scale` times as wide.
class ErrorIntegrator {
public:
    ErrorIntegrator(const MeshEwald& ewald, double beta, double scale, const ChargeSurvey& charges, const Box& box)
        : ewald_(ewald), beta_(beta / scale), charges_(charges), box_(box), reciprocal_(reciprocalVectors(box))
    {
        if (ewald.split) compact_.emplace(CompactSplit{scale * ewald.split->cutoff, ewald.split->shape});
    }

    ErrorIntegrals integrate() const
    {
        const std::array<std::vector<AxisSample>, 3> axes{samplesAlong(0), samplesAlong(1), samplesAlong(2)};
        double weight = 2 / box_.volume(); // the half of the wave vectors with a positive z stands for all
        for (const std::vector<AxisSample>& axis : axes) weight *= axis[1].index - axis[0].index;
        ErrorIntegrals sums;
        for (const AxisSample& x : axes[0])
            for (const AxisSample& y : axes[1])
                for (const AxisSample& z : std::span(axes[2]).subspan(samples / 2)) addWave({x, y, z}, weight, sums);
        if (compact_) addWavesBeyondMesh(*compact_, sums);
        return sums;
    }

private:
    static constexpr int samples = 12; ///< along each axis

    double edge(int d) const { return norm(d == 0 ? box_.a : d == 1 ? box_.b : box_.c); }

    std::vector<AxisSample> samplesAlong(int d) const
    {
        const WindowSpectrum window(ewald_.split, ewald_.order);
        const int points = ewald_.points[d];
        // A fine mesh reaches far past the end of a Gaussian's spectrum, where samples would be wasted.
        const double width = compact_ ? points : std::min<double>(points, 3 * beta_ * edge(d));
        std::vector<AxisSample> axis;
        for (int sample = 0; sample < samples; sample++) {
            const double index = width * ((sample + 0.5) / samples - 0.5);
            double sum = 0, overlap = 0, previous = 0;
            for (int alias = -aliasReach; alias <= aliasReach; alias++) {
                const double spectrum = window(index / points + alias);
                sum += spectrum;
                overlap += spectrum * previous;
                previous = spectrum;
            }
            axis.push_back({index, aliasSums(window, index, points), 1 / (sum * sum), overlap});
        }
        return axis;
    }

    double structureFactor(const Vec3d& m) const { return charges_.structureFactorAt(2 * pi * norm(m)); }

    /// The mesh passes the charge density at each alias of a wave to the field at each alias. All but the wave's own
    /// term are errors, and that one errs by what the influence function lacks.
    void addWave(const std::array<AxisSample, 3>& at, double weight, ErrorIntegrals& sums) const
    {
        const Vec3d m = at[0].index * reciprocal_[0] + at[1].index * reciprocal_[1] + at[2].index * reciprocal_[2];
        const std::array<AliasSums<double>, 3> aliases{at[0].sums, at[1].sums, at[2].sums};
        const double m2 = norm2(m);
        const double exact = compact_ ? compact_->share(m2).value / (pi * m2) : coulombInfluence(m2, beta_).value;
        const double used = compact_ ? (*compact_)(m, aliases, reciprocal_).value
                                     : exact * at[0].splineCorrection * at[1].splineCorrection * at[2].splineCorrection;
        const double own = aliases[0].own * aliases[1].own * aliases[2].own;
        const double total = aliases[0].total * aliases[1].total * aliases[2].total;
        const double ownSource = structureFactor(m);
        double aliasSource = 0;
        for (int d = 0; d < 3; d++) {
            const Vec3d period = double(ewald_.points[d]) * reciprocal_[d];
            const Vec3d nearestAlias = at[d].index > 0 ? m - period : m + period;
            aliasSource += total * (1 - aliases[d].own / aliases[d].total) * structureFactor(nearestAlias);
            sums.selfForce[d] +=
                weight * used * ownSource * total * at[d].overlap / aliases[d].total * 2 * pi * norm(period);
        }
        const double ownError = used * own - exact, allFields = total * aliasMoment(aliases, reciprocal_).trace();
        sums.squaredForce += weight * 4 * pi * pi *
                             (ownSource * (m2 * ownError * ownError + used * used * own * (allFields - m2 * own)) +
                              aliasSource * used * used * allFields);
        sums.energy += weight / 2 * (ownSource * ownError + aliasSource * used);
        sums.energyOfRandomCharges += weight / 2 * (ownError + (total - own) * used);
    }

    /// The side lobes of a compact split go on past the shortest waves of the mesh, and are lost there.
    void addWavesBeyondMesh(const CompactInfluence<double>& compact, ErrorIntegrals& sums) const
    {
        constexpr int shells = 160, directions = 200;
        constexpr double reach = 6; // times the nearest of the mesh's limits
        std::array<double, directions> limits{};
        for (int k = 0; k < directions; k++) limits[k] = limitAlong(spiralDirection(k, directions));
        std::ranges::sort(limits);
        const double step = (reach - 1) * limits.front() / shells;
        for (int shell = 0; shell < shells; shell++) {
            const double m = limits.front() + (shell + 0.5) * step;
            const double shareOutside = double(std::ranges::lower_bound(limits, m) - limits.begin()) / directions;
            const double share = compact.share(m * m).value, source = charges_.structureFactorAt(2 * pi * m);
            sums.squaredForce += 16 * pi * step * shareOutside * source * share * share;
            // The lobes alternate in sign, so the energy's integral converges only if it ends smoothly.
            const double taper = std::pow(std::cos(pi / 2 * std::pow((shell + 0.5) / shells, 2)), 2);
            const double lost = 2 * step * shareOutside * taper * share;
            sums.energy -= source * lost;
            sums.energyOfRandomCharges -= lost;
        }
    }

    /// One of `count` directions that cover a hemisphere evenly.
    static Vec3d spiralDirection(int index, int count)
    {
        const double z = (index + 0.5) / count, radius = std::sqrt(1 - z * z);
        const double angle = 2 * pi * std::numbers::phi * index;
        return {radius * std::cos(angle), radius * std::sin(angle), z};
    }

    /// The length of the longest wave vector that the mesh has in a direction.
    double limitAlong(const Vec3d& direction) const
    {
        const Int3 n = ewald_.points;
        return 0.5 / std::max({std::abs(dot(direction, box_.a)) / n.x, std::abs(dot(direction, box_.b)) / n.y,
                               std::abs(dot(direction, box_.c)) / n.z});
    }

    const MeshEwald& ewald_;
    double beta_;
    const ChargeSurvey& charges_;
    Box box_;
    std::array<Vec3d, 3> reciprocal_;
    std::optional<CompactInfluence<double>> compact_;
};

} // namespace

double ChargeSurvey::structureFactorAt(double waveNumber) const
{
    const double place = waveNumber / waveNumberStep;
    const auto below = std::size_t(place);
    if (below + 1 >= structureFactor.size()) return 1;
    return std::lerp(structureFactor[below], structureFactor[below + 1], place - double(below));
}

EwaldErrors::EwaldErrors(const InteractionSettings& settings, const ChargeSurvey& charges, const Box& box)
    : settings_(settings), charges_(charges), box_(box), beta_(ewaldBeta(settings))
{
}

double EwaldErrors::truncatedSquaredForce() const
{
    // Kolafa and Perram, Mol. Simul. 9, 351 (1992), for random charges. The force that is lost falls off exponentially
    // from the cut-off, so its spectrum is a Lorentzian, over which the structure factor is averaged.
    constexpr int samples = 64;
    const double cutoff = settings_.coulombCutoff, decayRate = 2 * beta_ * beta_ * cutoff;
    double source = 0;
    for (int k = 0; k < samples; k++)
        source += charges_.structureFactorAt(decayRate * std::tan(pi / 2 * (k + 0.5) / samples)) / samples;
    return source * 4 / cutoff * std::exp(-decayRate * cutoff);
}

double EwaldErrors::force(const MeshEwald& ewald) const
{
    const ErrorIntegrals unit = ErrorIntegrator(ewald, beta_, 1, charges_, box_).integrate();
    const double ofOthers = unit.squaredForce + (ewald.split ? 0 : truncatedSquaredForce());
    return coulombFactor(settings_) * std::sqrt(charges_.meanSquare * charges_.squareDensity * ofOthers +
                                                charges_.meanFourthPower * norm2(unit.selfForce) / 2);
}

double EwaldErrors::energy(const MeshEwald& ewald) const
{
    return coulombFactor(settings_) * charges_.meanSquare *
           ErrorIntegrator(ewald, beta_, 1, charges_, box_).integrate().energy;
}

EwaldErrors::Bias EwaldErrors::pressure(const MeshEwald& ewald) const
{
    // To stretch the system by s is to narrow the split by s, and to divide the energy by s.
    constexpr double strain = 1e-3;
    const ErrorIntegrals small = ErrorIntegrator(ewald, beta_, 1 / (1 - strain), charges_, box_).integrate();
    const ErrorIntegrals large = ErrorIntegrator(ewald, beta_, 1 / (1 + strain), charges_, box_).integrate();
    const double toBar = barPerPressureUnit * coulombFactor(settings_) * charges_.atoms * charges_.meanSquare /
                         (6 * strain * box_.volume());
    const auto pressureOf = [&](double ErrorIntegrals::* energy) {
        return toBar * (small.*energy / (1 - strain) - large.*energy / (1 + strain));
    };
    // The structure factor is known only roughly, and beyond the mesh it is weighted by lobes of both signs.
    const double mean = pressureOf(&ErrorIntegrals::energy) + (ewald.split ? polynomialPressure(*ewald.split) : 0);
    const double ofRandomCharges = pressureOf(&ErrorIntegrals::energyOfRandomCharges);
    return {mean, 0.5 * std::abs(mean) + 0.1 * std::abs(ofRandomCharges) + 3 * pressureNoise(ewald)};
}

double EwaldErrors::polynomialPressure(const CompactSplit& split) const
{
    // The error is tiny in the force. But every molecule has the same bond lengths, so in the virial it adds up.
    const std::vector<double> errors = polynomialVirialErrors(split, charges_.binWidth);
    double sum = 0;
    for (std::size_t bin = 0; bin < std::min(errors.size(), charges_.pairProducts.size()); bin++)
        sum += errors[bin] * charges_.pairProducts[bin];
    return barPerPressureUnit * coulombFactor(settings_) * charges_.atoms * charges_.meanSquare * sum /
           (6 * box_.volume());
}

double EwaldErrors::pressureNoise(const MeshEwald& ewald) const
{
    // The pairs near the cut-off add their errors in the virial with random signs. Only the part of the force error
    // that depends on distance alone reaches the structure factor; in water that is 0.4 to 0.8 of it.
    constexpr double radialShare = 0.65;
    const double virialNoise =
        radialShare * force(ewald) * realSpaceCutoff(settings_, ewald.split) * std::sqrt(charges_.atoms / 2);
    // A pair is seen from either of its atoms, so a sample has more than its share of the pairs.
    const double ofSampling = std::sqrt((1 + charges_.sampledShare) / (2 * charges_.sampledShare));
    return barPerPressureUnit * virialNoise * ofSampling / (3 * box_.volume());
}

} // namespace halite
