// FFTs that a thread block does in shared memory. A small mesh is bound by the number of its kernels: with these, its
// whole solve takes three, where cuFFT and the influence function take seven. For .cu files.
#pragma once

#include "core/device/simt.hpp"
#include "pme/fft.hpp"

#include <utility>

namespace halite {

/// The roots of unity of a short transform, from the first half of them.
template<int radix, class RootAt>
HALITE_INLINE std::array<Complex, radix> rootsFrom(const RootAt& rootAt)
{
    std::array<Complex, radix> roots{};
    roots[0] = {1, 0};
    HALITE_UNROLL
    for (int k = 1; 2 * k <= radix; k++) {
        roots[k] = rootAt(k);
        roots[radix - k] = roots[k].conjugate();
    }
    return roots;
}

/// The plain sum, in which terms j and radix - j, and likewise results, share their cosines and sines.
template<int radix>
HALITE_INLINE std::array<Complex, radix> smallTransform(const std::array<Complex, radix>& x,
                                                        const std::array<Complex, radix>& roots)
{
    std::array<Complex, radix> result{};
    HALITE_UNROLL
    for (int k = 0; 2 * k <= radix; k++) {
        Complex cosines = x[0], sines{};
        if (radix % 2 == 0) cosines = k % 2 == 0 ? x[0] + x[radix / 2] : x[0] - x[radix / 2];
        HALITE_UNROLL
        for (int j = 1; 2 * j < radix; j++) {
            const Complex root = roots[j * k % radix];
            cosines = cosines + root.re * (x[j] + x[radix - j]);
            if (2 * j * k % radix != 0) sines = sines + root.im * (x[j] - x[radix - j]);
        }
        result[(radix - k) % radix] = cosines - sines.timesI();
        result[k] = cosines + sines.timesI();
    }
    return result;
}

/// Transforms lines that lie side by side in shared memory: point p of line l is at p * pitch() + l.
class BlockFft {
public:
    /// All threads of the block call this. `roots` is shared memory for one line, and is
    /// filled before the block next synchronises.
    HALITE_INLINE BlockFft(const FftAxis& axis, SmallDivisor lines, Complex* roots, int thread, int threads)
        : axis_(axis), lines_(lines), roots_(roots), thread_(thread), threads_(threads)
    {
        if (thread < axis.length) roots[thread] = loadConstant(axis.roots[thread]);
    }

    /// It is odd, so that a line's points lie in different banks.
    HALITE_INLINE int pitch() const { return lines_.value() | 1; }

    /// Stockham's algorithm, which goes back and forth between two arrays. On return `data` points to the one with the
    /// result. The block is synchronised before and after.
    HALITE_INLINE void transform(Complex*& data, Complex*& spare, bool isForward) const
    {
        const float sign = isForward ? -1 : 1;
        simt::syncBlock();
        for (int number = 0; number < axis_.passCount; number++) {
            switch (const FftPass pass = axis_.passes[number]; pass.radix) {
            case 2: run<2>(pass, data, spare, sign); break;
            case 3: run<3>(pass, data, spare, sign); break;
            case 4: run<4>(pass, data, spare, sign); break;
            case 5: run<5>(pass, data, spare, sign); break;
            case 6: run<6>(pass, data, spare, sign); break;
            case 7: run<7>(pass, data, spare, sign); break;
            default: run<8>(pass, data, spare, sign);
            }
            std::swap(data, spare);
            simt::syncBlock();
        }
    }

private:
    template<int radix>
    HALITE_INLINE void run(const FftPass& pass, const Complex* from, Complex* to, float sign) const
    {
        const auto root = [&](int k) { return Complex{roots_[k].re, sign * roots_[k].im}; };
        const auto ofRadix = rootsFrom<radix>([&](int k) { return root(k * pass.butterflies); });
        for (int item = thread_; item < pass.butterflies * lines_.value(); item += threads_) {
            const int butterfly = lines_.quotient(item), line = lines_.remainder(item);
            const int place = pass.done.remainder(butterfly);
            std::array<Complex, radix> values{};
            HALITE_UNROLL
            for (int k = 0; k < radix; k++) {
                values[k] = from[(butterfly + k * pass.butterflies) * pitch() + line];
                if (k > 0) values[k] = values[k] * root(k * place * pass.rootStep);
            }
            values = smallTransform<radix>(values, ofRadix);
            HALITE_UNROLL
            for (int k = 0; k < radix; k++)
                to[((butterfly - place) * radix + place + k * pass.done.value()) * pitch() + line] = values[k];
        }
    }

    const FftAxis& axis_;
    SmallDivisor lines_;
    const Complex* roots_;
    int thread_, threads_;
};

/// Calls store(item, load(item)) for a thread's share of the items, with several of its loads in flight at once.
template<int threads, class Load, class Store>
HALITE_INLINE void moveItems(int thread, int items, const Load& load, const Store& store)
{
    constexpr int atOnce = 4;
    for (int first = thread; first < items; first += atOnce * threads) {
        std::array<Complex, atOnce> values{};
        HALITE_UNROLL
        for (int k = 0; k < atOnce; k++)
            if (first + k * threads < items) values[k] = load(first + k * threads);
        HALITE_UNROLL
        for (int k = 0; k < atOnce; k++)
            if (first + k * threads < items) store(first + k * threads, values[k]);
    }
}

/// Transforms a k-space slab along x, multiplies each of its points by factorAt(index), and transforms it back.
template<class FactorAt>
struct ColumnKernel {
    static constexpr int threads = 128, blocksPerMultiprocessor = 4;
    using WithPrologue = void;
    static constexpr int columnsPerBlock = 15;
    static constexpr std::size_t mostPoints = std::size_t(FftAxis::longest) * columnsPerBlock;

    struct Shared {
        std::array<std::array<Complex, mostPoints>, 2> arrays;
        std::array<float, mostPoints> factors;
        std::array<Complex, FftAxis::longest> roots;
    };

    FftAxis axis;
    std::span<Complex> spectrum;
    bool goesForward, goesBack;
    FactorAt factorAt;
    int columns = int(spectrum.size()) / axis.length;
    SmallDivisor lines{columnsPerBlock};

    int blocks() const { return divideUp(columns, columnsPerBlock); }

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        const int points = axis.length * columnsPerBlock;
        const auto columnOf = [&](int point) { return thread.block * columnsPerBlock + lines.remainder(point); };
        // The last block repeats the last column, and stores it once.
        const auto indexOf = [&](int point) {
            return lines.quotient(point) * columns + std::min(columnOf(point), columns - 1);
        };
        const BlockFft fft(axis, lines, shared.roots.data(), thread.index, threads);
        for (int point = thread.index; point < points; point += threads)
            shared.factors[point] = factorAt(indexOf(point));
        awaitEarlierKernels();

        Complex *data = shared.arrays[0].data(), *spare = shared.arrays[1].data();
        moveItems<threads>(
            thread.index, points, [&](int point) { return spectrum[indexOf(point)]; },
            [&](int point, const Complex& value) { data[point] = value; });
        for (int half = goesForward ? 0 : 1; half < (goesBack ? 2 : 1); half++) {
            for (int point = thread.index; half == 1 && point < points; point += threads)
                data[point] = shared.factors[point] * data[point];
            fft.transform(data, spare, half == 0);
        }
        for (int point = thread.index; point < points; point += threads)
            if (columnOf(point) < columns) spectrum[indexOf(point)] = data[point];
    }
};

} // namespace halite
