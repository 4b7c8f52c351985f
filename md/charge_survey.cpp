#include "md/charge_survey.hpp"

#include "core/base/shifts.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace halite {
namespace {

using std::numbers::pi;

/// Positions and charges, sorted into cells that are at least `radius` wide.
class ChargeCells {
public:
    ChargeCells(std::span<const Float4> charges, const Box& box, double radius) : box_(box), radius_(radius)
    {
        constexpr double mostCells = 128; // along an axis
        for (int d = 0; d < 3; d++) counts_[d] = int(std::clamp(faceDistances(box)[d] / radius, 1.0, mostCells));
        starts_.resize(std::size_t(counts_.x) * counts_.y * counts_.z + 1);
        for (const Float4& charge : charges) starts_[indexOf(locate(charge.xyz()).cell)]++;
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        sorted_.resize(charges.size());
        for (const Float4& charge : charges) {
            const Place place = locate(charge.xyz());
            sorted_[--starts_[indexOf(place.cell)]] = makeFloat4(place.position, charge.w);
        }
    }

    /// Calls use(distance, charge) for the charges within the radius, among them any at `position` itself.
    template<class Use>
    void forEachNear(const Vec3& position, const Use& use) const
    {
        const Place centre = locate(position);
        for (int shift = 0; shift < shiftCount; shift++) {
            Int3 cell = centre.cell + shiftSteps(shift), image{};
            for (int d = 0; d < 3; d++) image[d] = cell[d] < 0 ? -1 : cell[d] / counts_[d];
            cell -= scaled(image, counts_);
            const Vec3 origin = centre.position - box_.cartesian(image.as<double>()).as<float>();
            for (int k = starts_[indexOf(cell)]; k < starts_[indexOf(cell) + 1]; k++)
                if (const double r2 = norm2(sorted_[k].xyz() - origin); r2 < radius_ * radius_)
                    use(std::sqrt(r2), sorted_[k].w);
        }
    }

private:
    struct Place {
        Vec3 position; ///< of the image in the box
        Int3 cell;
    };

    Place locate(const Vec3& position) const
    {
        Vec3d s = box_.fractional(position.as<double>());
        Int3 cell{};
        for (int d = 0; d < 3; d++) {
            s[d] -= std::floor(s[d]);
            cell[d] = std::clamp(int(s[d] * counts_[d]), 0, counts_[d] - 1);
        }
        return {box_.cartesian(s).as<float>(), cell};
    }

    int indexOf(const Int3& cell) const { return (cell.x * counts_.y + cell.y) * counts_.z + cell.z; }

    Box box_;
    double radius_;
    Int3 counts_{};
    std::vector<int> starts_;
    std::vector<Float4> sorted_;
};

std::vector<Float4> chargedAtoms(const Topology& topology, std::span<const Vec3> positions)
{
    std::vector<Float4> charges;
    topology.forEachMolecule([&](int type, int first) {
        for (int index = first; const Atom& atom : topology.moleculeTypes[type].atoms) {
            if (atom.charge != 0) charges.push_back(makeFloat4(positions[index], atom.charge));
            index++;
        }
    });
    return charges;
}

/// The Fourier transform of a histogram of products of charges, whose bins are centred on multiples of `binWidth`.
std::vector<double> structureFactorOf(std::span<const double> products, double binWidth)
{
    constexpr int waveNumbers = 300;
    std::vector<double> factor(waveNumbers, products.front());
    for (std::size_t bin = 1; bin < products.size(); bin++) {
        // A sharp end would ring in the spectrum, so the outer third fades out.
        const double fading = std::max(0.0, 3 * double(bin) / double(products.size()) - 2);
        const double weight = products[bin] * std::pow(std::cos(pi / 2 * fading), 2);
        for (int k = 0; k < waveNumbers; k++) {
            const double phase = k * ChargeSurvey::waveNumberStep * double(bin) * binWidth;
            factor[k] += k == 0 ? weight : weight * std::sin(phase) / phase;
        }
    }
    for (double& value : factor) value = std::max(value, 0.0);
    return factor;
}

} // namespace

ChargeSurvey surveyCharges(const Topology& topology, std::span<const Vec3> positions, const Box& box)
{
    ChargeSurvey survey{.atoms = double(positions.size())};
    const std::vector<Float4> charges = chargedAtoms(topology, positions);
    if (charges.empty()) return survey;
    for (const Float4& charge : charges) {
        const double square = double(charge.w) * charge.w;
        survey.meanSquare += square / survey.atoms;
        survey.meanFourthPower += square * square / survey.atoms;
    }

    constexpr std::size_t mostSamples = 4000, bins = 500;
    // A split's error in the pressure comes from how the charges are correlated around its cut-off.
    constexpr double longestRadius = 1.35; // nm
    const Vec3d widths = faceDistances(box);
    const double radius = std::min({longestRadius, widths.x, widths.y, widths.z}), binWidth = radius / bins;
    const ChargeCells cells(charges, box, radius);
    std::vector<double> products(bins + 1);
    double squares = 0, squaresAround = 0;
    std::minstd_rand random; // NOLINT(bugprone-random-generator-seed): the plan must be the same in every job
    const std::size_t samples = std::min(mostSamples, charges.size());
    for (std::size_t sample = 0; sample < samples; sample++) {
        const Float4 own = charges[samples == charges.size() ? sample : random() % charges.size()];
        const double square = double(own.w) * own.w;
        squares += square;
        squaresAround -= square * square;
        cells.forEachNear(own.xyz(), [&](double r, double charge) {
            products[std::lround(r / binWidth)] += own.w * charge;
            squaresAround += square * charge * charge;
        });
    }
    for (double& product : products) product /= squares;
    survey.structureFactor = structureFactorOf(products, binWidth);
    survey.squareDensity = std::max(squaresAround / squares / (4 * pi / 3 * cube(radius)),
                                    survey.meanSquare * survey.atoms / box.volume());
    return survey;
}

} // namespace halite
