#include "md/charge_survey.hpp"

#include "core/base/shifts.hpp"

#include <algorithm>
#include <iterator>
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

/// The charged atoms, in groups that add up to a whole charge where they can, such as a water molecule or a residue.
struct ChargeGroups {
    std::vector<Float4> charges;
    std::vector<std::size_t> ends; ///< of each group in `charges`
};

ChargeGroups chargeGroups(const Topology& topology, std::span<const Vec3> positions)
{
    constexpr std::size_t largestGroup = 40; // more than a nucleotide
    constexpr double rounding = 0.005;       // e
    ChargeGroups groups;
    std::size_t start = 0;
    const auto endGroup = [&] {
        start = groups.charges.size();
        groups.ends.push_back(start);
    };
    topology.forEachMolecule([&](int type, int index) {
        double sum = 0; // since the last whole charge
        for (const Atom& atom : topology.moleculeTypes[type].atoms) {
            const Vec3 position = positions[index++];
            if (atom.charge == 0) continue;
            groups.charges.push_back(makeFloat4(position, atom.charge));
            sum += atom.charge;
            const bool isWhole = std::abs(sum - std::round(sum)) < rounding;
            if (isWhole) sum = 0;
            if (isWhole || groups.charges.size() - start == largestGroup) endGroup();
        }
        if (groups.charges.size() > start) endGroup();
    });
    return groups;
}

/// About `count` of the charges, or all if there are no more. Whole groups are drawn: for long waves their atoms'
/// terms in the structure factor nearly cancel, and the noise of single atoms would be several times the result.
std::vector<Float4> sampleOf(const ChargeGroups& groups, std::size_t count)
{
    std::minstd_rand random; // NOLINT(bugprone-random-generator-seed): the plan must be the same in every job
    const std::span<const Float4> charges = groups.charges;
    std::vector<Float4> sample;
    for (std::size_t start = 0; const std::size_t end : groups.ends) {
        if (random() % charges.size() < count)
            std::ranges::copy(charges.subspan(start, end - start), std::back_inserter(sample));
        start = end;
    }
    return sample;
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
    const ChargeGroups groups = chargeGroups(topology, positions);
    const std::vector<Float4>& charges = groups.charges;
    if (charges.empty()) return survey;
    for (const Float4& charge : charges) {
        const double square = double(charge.w) * charge.w;
        survey.meanSquare += square / survey.atoms;
        survey.meanFourthPower += square * square / survey.atoms;
    }

    constexpr std::size_t samples = 16'000, bins = 500;
    // A split's error in the pressure comes from how the charges are correlated around its cut-off.
    constexpr double longestRadius = 1.35; // nm
    const Vec3d widths = faceDistances(box);
    const double radius = std::min({longestRadius, widths.x, widths.y, widths.z}), binWidth = radius / bins;
    const ChargeCells cells(charges, box, radius);
    std::vector<double> products(bins + 1);
    double squares = 0, squaresAround = 0;
    const std::vector<Float4> sample = sampleOf(groups, samples);
    survey.sampledShare = double(sample.size()) / double(charges.size());
    for (const Float4& own : sample) {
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
    survey.pairProducts = std::move(products);
    survey.binWidth = binWidth;
    survey.squareDensity = std::max(squaresAround / squares / (4 * pi / 3 * cube(radius)),
                                    survey.meanSquare * survey.atoms / box.volume());
    return survey;
}

} // namespace halite
