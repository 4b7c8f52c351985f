#include "pme/block_fft.hpp"

#include <numbers>

namespace halite {
namespace {

/// The points that an array in shared memory can hold. Two such arrays nearly fill the 48 kB that a block may have.
constexpr int planeCapacity = 2880;
static_assert(planeCapacity <= SmallDivisor::largestDividend && FftAxis::longest <= SmallDivisor::largestDivisor);

/// A plane's two real rows 2 l and 2 l + 1 go through the transform along z as the one complex line l.
struct PlaneKernel {
    static constexpr int threads = 256, blocksPerMultiprocessor = 3;
    using WithPrologue = void;

    struct Shared {
        std::array<std::array<Complex, planeCapacity>, 2> arrays;
        std::array<Complex, FftAxis::longest> rootsY, rootsZ;
    };

    /// A block's share of the work.
    struct Plane {
        HALITE_INLINE Plane(const PlaneKernel& kernel, simt::Thread thread, Shared& shared)
            : rows(kernel.y.length), length(kernel.z.length), depth(kernel.depth.value()), lines(kernel.lines.value()),
              byLength(kernel.length), byDepth(kernel.depth), first(thread.index),
              reals(kernel.mesh.data() + std::size_t(thread.block) * rows * length),
              spectrum(kernel.spectra.data() + std::size_t(thread.block) * rows * depth),
              alongY(kernel.y, kernel.depth, shared.rootsY.data(), thread.index, threads),
              alongZ(kernel.z, kernel.lines, shared.rootsZ.data(), thread.index, threads),
              data(shared.arrays[0].data()), spare(shared.arrays[1].data())
        {
        }

        /// Calls use(row, column) for this thread's share of a table.
        template<class Use>
        HALITE_INLINE void forEachOf(int height, SmallDivisor width, const Use& use) const
        {
            for (int item = first; item < height * width.value(); item += threads)
                use(width.quotient(item), width.remainder(item));
        }

        HALITE_INLINE void forward()
        {
            moveItems<threads>(
                first, lines * length,
                [&](int item) {
                    const int line = byLength.quotient(item);
                    const float* const even = reals + line * length + item;
                    return Complex{even[0], 2 * line + 1 < rows ? even[length] : 0};
                },
                [&](int item, const Complex& value) {
                    data[byLength.remainder(item) * alongZ.pitch() + byLength.quotient(item)] = value;
                });
            alongZ.transform(data, spare, true);
            forEachOf(rows, byDepth, [&](int y, int z) {
                const Complex both = data[z * alongZ.pitch() + y / 2];
                const Complex mirrored = data[(z == 0 ? 0 : length - z) * alongZ.pitch() + y / 2].conjugate();
                spare[y * alongY.pitch() + z] = 0.5F * (y % 2 == 0 ? both + mirrored : (mirrored - both).timesI());
            });
            alongY.transform(spare, data, true);
            forEachOf(rows, byDepth, [&](int y, int z) { spectrum[y * depth + z] = spare[y * alongY.pitch() + z]; });
        }

        HALITE_INLINE void backward()
        {
            moveItems<threads>(
                first, rows * depth, [&](int item) { return spectrum[item]; },
                [&](int item, const Complex& value) {
                    data[byDepth.quotient(item) * alongY.pitch() + byDepth.remainder(item)] = value;
                });
            alongY.transform(data, spare, false);
            forEachOf(lines, byLength, [&](int line, int z) {
                const auto ofRow = [&](int y) {
                    const Complex stored = data[y * alongY.pitch() + std::min(z, length - z)];
                    if (z == 0 || 2 * z == length) return Complex{stored.re, 0};
                    return z < depth ? stored : stored.conjugate();
                };
                const Complex odd = 2 * line + 1 < rows ? ofRow(2 * line + 1) : Complex{};
                spare[z * alongZ.pitch() + line] = ofRow(2 * line) + odd.timesI();
            });
            alongZ.transform(spare, data, false);
            forEachOf(lines, byLength, [&](int line, int z) {
                const Complex both = spare[z * alongZ.pitch() + line];
                reals[2 * line * length + z] = both.re;
                if (2 * line + 1 < rows) reals[(2 * line + 1) * length + z] = both.im;
            });
        }

        int rows, length, depth, lines;
        SmallDivisor byLength, byDepth;
        int first; ///< this thread's first item
        float* reals;
        Complex* spectrum;
        BlockFft alongY, alongZ;
        Complex *data, *spare;
    };

    FftAxis y, z;
    std::span<float> mesh;
    std::span<Complex> spectra;
    bool isForward;
    SmallDivisor length{z.length}, depth{z.length / 2 + 1}, lines{divideUp(y.length, 2)};

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        Plane plane(*this, thread, shared);
        awaitEarlierKernels();
        if (isForward)
            plane.forward();
        else
            plane.backward();
    }
};

struct FactorOfOne {
    HALITE_INLINE float operator()(int /*index*/) const { return 1; }
};

/// The radix with which the transform of a length starts. The fewest passes are best, and then the most even ones.
int firstRadixOf(int length)
{
    for (int radix = 2; radix <= FftAxis::largestRadix; radix++)
        if (length % radix == 0 && length <= radix * radix) return radix;
    int radix = FftAxis::largestRadix;
    while (length % radix != 0) radix--;
    return radix;
}

std::vector<Complex> rootsOfUnity(const Int3& points)
{
    std::vector<Complex> roots;
    for (int d = 0; d < 3; d++)
        for (int k = 0; k < points[d]; k++) {
            const double angle = 2 * std::numbers::pi * k / points[d];
            roots.push_back({float(std::cos(angle)), float(std::sin(angle))});
        }
    return roots;
}

} // namespace

bool SmallFft::serves(const Int3& points)
{
    const int largest = std::max(points.y * ((points.z / 2 + 1) | 1), points.z * (divideUp(points.y, 2) | 1));
    return fastMesh(points) == points && std::max({points.x, points.y, points.z}) <= FftAxis::longest &&
           largest <= planeCapacity;
}

bool SmallFft::isTiny(const Int3& points)
{
    return std::ranges::all_of(std::array{points.x, points.y, points.z},
                               [](int length) { return std::ranges::count(tinyLengths, length) > 0; });
}

SmallFft::SmallFft(Stream& stream, const Int3& points)
    : points_(points), roots_(uploaded(stream, "roots of unity", rootsOfUnity(points)))
{
}

FftAxis SmallFft::axis(Launch& launch, int d) const
{
    const int first = (d > 0 ? points_.x : 0) + (d > 1 ? points_.y : 0);
    FftAxis axis{.length = points_[d], .roots = launch.read(roots_).data() + first};
    for (int done = 1; done < axis.length;) {
        const int left = axis.length / done;
        const int radix = left <= FftAxis::largestRadix ? left : firstRadixOf(left);
        axis.passes.at(axis.passCount++) = {radix, axis.length / radix, left / radix, SmallDivisor(done)};
        done *= radix;
    }
    return axis;
}

void SmallFft::transformPlanes(Launch& launch, std::span<float> mesh, std::span<Complex> spectra, bool isForward) const
{
    simt::launchBlocks(launch, int(mesh.size()) / (points_.y * points_.z),
                       PlaneKernel{axis(launch, 1), axis(launch, 2), mesh, spectra, isForward});
}

void SmallFft::alongX(Launch& launch, std::span<Complex> spectrum, bool isForward) const
{
    const ColumnKernel<FactorOfOne> kernel{axis(launch, 0), spectrum, isForward, !isForward};
    simt::launchBlocks(launch, kernel.blocks(), kernel);
}

} // namespace halite
