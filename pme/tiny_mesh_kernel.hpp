// The whole solve of a mesh that fits in one block's shared memory, as a single kernel. For .cu files.
#pragma once

#include "pme/block_fft.hpp"

namespace halite {

/// Transforms a real mesh, multiplies each point of its spectrum by factorAt(index), and transforms it back in place.
/// A thread takes a whole line in registers, so each axis needs one barrier and nothing is ever rearranged.
template<class FactorAt>
struct TinyMeshKernel {
    static constexpr int threads = 512, blocksPerMultiprocessor = 1;
    using WithPrologue = void;
    static constexpr int longest = SmallFft::longestOfTiny;
    static constexpr int pointsPerThread = divideUp(longest * longest * (longest / 2 + 1), threads);

    struct Shared {
        std::array<Complex, std::size_t(longest) * longest*((longest / 2 + 1) | 1)> spectrum;
        std::array<std::array<Complex, longest>, 3> roots;
    };

    std::array<FftAxis, 3> axes;
    std::span<float> mesh;
    FactorAt factorAt;
    SmallDivisor byDepth{depth()};

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        const int rows = axes[0].length * axes[1].length, points = rows * depth();
        if (const int d = thread.warp(); d < 3 && thread.lane() < axes[d].length)
            shared.roots[d][thread.lane()] = loadConstant(axes[d].roots[thread.lane()]);
        std::array<float, pointsPerThread> factors; // NOLINT(*-member-init): only those that are set are read
        for (int k = 0, index = thread.index; index < points; k++, index += threads) factors[k] = factorAt(index);
        simt::syncBlock();
        awaitEarlierKernels();

        withLength(axes[2].length, [&]<int length>() {
            for (int row = thread.index; row < rows; row += threads) forwardAlongZ<length>(row, shared);
        });
        // Along y and x forward, and then along x and y back.
        for (int pass = 0; pass < 4; pass++) {
            simt::syncBlock();
            if (pass == 2) {
                for (int k = 0, index = thread.index; index < points; k++, index += threads) {
                    Complex& value = shared.spectrum[byDepth.quotient(index) * pitch() + byDepth.remainder(index)];
                    value = factors[k] * value;
                }
                simt::syncBlock();
            }
            const int d = pass == 0 || pass == 3 ? 1 : 0;
            withLength(axes[d].length, [&]<int length>() {
                for (int line = thread.index; line < axes[1 - d].length * depth(); line += threads)
                    transformLine<length>(d, line, pass < 2, shared);
            });
        }
        simt::syncBlock();
        withLength(axes[2].length, [&]<int length>() {
            for (int row = thread.index; row < rows; row += threads) backAlongZ<length>(row, shared);
        });
    }

    /// The number of points of the spectrum along z.
    HALITE_INLINE int depth() const { return axes[2].length / 2 + 1; }
    /// It is odd, so that the rows of neighbouring threads lie in different banks.
    HALITE_INLINE int pitch() const { return depth() | 1; }

    /// Calls use.template operator()<length>() for one of SmallFft::tinyLengths.
    template<std::size_t k = 0, class Use>
    static HALITE_INLINE void withLength(int length, const Use& use)
    {
        if constexpr (k < SmallFft::tinyLengths.size()) {
            constexpr int candidate = SmallFft::tinyLengths[k];
            if (length == candidate)
                use.template operator()<candidate>();
            else
                withLength<k + 1>(length, use);
        }
    }

    template<int length>
    HALITE_INLINE std::array<Complex, length> rootsOf(int d, bool isForward, const Shared& shared) const
    {
        return rootsFrom<length>(
            [&](int k) { return isForward ? shared.roots[d][k].conjugate() : shared.roots[d][k]; });
    }

    template<int length>
    HALITE_INLINE void forwardAlongZ(int row, Shared& shared) const
    {
        std::array<Complex, length> values{};
        HALITE_UNROLL
        for (int z = 0; z < length; z++) values[z].re = mesh[row * length + z];
        values = smallTransform<length>(values, rootsOf<length>(2, true, shared));
        HALITE_UNROLL
        for (int z = 0; 2 * z <= length; z++) shared.spectrum[row * pitch() + z] = values[z];
    }

    template<int length>
    HALITE_INLINE void transformLine(int d, int line, bool isForward, Shared& shared) const
    {
        const int plane = axes[1].length * pitch(), stride = d == 0 ? plane : pitch();
        Complex* const first =
            &shared.spectrum[byDepth.quotient(line) * (d == 0 ? pitch() : plane) + byDepth.remainder(line)];
        std::array<Complex, length> values{};
        HALITE_UNROLL
        for (int k = 0; k < length; k++) values[k] = first[k * stride];
        values = smallTransform<length>(values, rootsOf<length>(d, isForward, shared));
        HALITE_UNROLL
        for (int k = 0; k < length; k++) first[k * stride] = values[k];
    }

    template<int length>
    HALITE_INLINE void backAlongZ(int row, const Shared& shared) const
    {
        std::array<Complex, length> values{};
        HALITE_UNROLL
        for (int z = 0; 2 * z <= length; z++) {
            values[z] = shared.spectrum[row * pitch() + z];
            if (z > 0 && 2 * z < length) values[length - z] = values[z].conjugate();
        }
        values = smallTransform<length>(values, rootsOf<length>(2, false, shared));
        HALITE_UNROLL
        for (int z = 0; z < length; z++) mesh[row * length + z] = values[z].re;
    }
};

} // namespace halite
