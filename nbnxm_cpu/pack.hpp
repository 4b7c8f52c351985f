// A SIMD register of floats that the formulas can use like a float. Everything here lies in a namespace of the
// instruction set's own, so that the linker cannot hand one set's code to another's caller.
#pragma once

#include "nbnxm/pair_list.hpp"
#include "physics/pair_terms.hpp"

#include <hwy/highway.h>

namespace halite::HALITE_SIMD_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Words = hn::RebindToUnsigned<Floats>;
using Integers = hn::RebindToSigned<Floats>;
using Quad = hn::FixedTag<float, 4>;
inline constexpr int packWidth = int(hn::MaxLanes(Floats()));

struct PackMask {
    hn::Mask<Floats> raw;
};

struct Pack {
    hn::Vec<Floats> raw;

    Pack() = default;
    HALITE_INLINE explicit Pack(double value) : raw(hn::Set(Floats(), float(value))) {}
    HALITE_INLINE explicit Pack(hn::Vec<Floats> value) : raw(value) {}
};

// clang-format off
HALITE_INLINE Pack operator+(Pack a, Pack b) { return Pack(hn::Add(a.raw, b.raw)); }
HALITE_INLINE Pack operator-(Pack a, Pack b) { return Pack(hn::Sub(a.raw, b.raw)); }
HALITE_INLINE Pack operator*(Pack a, Pack b) { return Pack(hn::Mul(a.raw, b.raw)); }
HALITE_INLINE PackMask operator<(Pack a, Pack b) { return {hn::Lt(a.raw, b.raw)}; }
HALITE_INLINE PackMask operator&&(PackMask a, PackMask b) { return {hn::And(a.raw, b.raw)}; }
HALITE_INLINE Pack keepIf(PackMask condition, Pack value) { return Pack(hn::IfThenElseZero(condition.raw, value.raw)); }
HALITE_INLINE Pack either(PackMask condition, Pack a, Pack b) { return Pack(hn::IfThenElse(condition.raw, a.raw, b.raw)); }
HALITE_INLINE Pack lesser(Pack a, Pack b) { return Pack(hn::Min(a.raw, b.raw)); }
HALITE_INLINE Pack positivePart(Pack a) { return Pack(hn::Max(a.raw, hn::Zero(Floats()))); }
HALITE_INLINE float sumOfLanes(Pack a) { return hn::GetLane(hn::SumOfLanes(Floats(), a.raw)); }
// clang-format on

/// One Newton step takes the processor's estimate to full precision.
HALITE_INLINE Pack inverseSqrt(Pack x)
{
    const Pack estimate(hn::ApproximateReciprocalSqrt(x.raw));
    return (Pack(-0.5) * estimate) * (x * estimate * estimate - Pack(3));
}

/// Within each group of four lanes, swaps the roles of pack and lane. It is its own inverse.
HALITE_INLINE std::array<Pack, 4> transposed(const std::array<Pack, 4>& p)
{
    const Floats d;
    const auto low02 = hn::InterleaveLower(d, p[0].raw, p[2].raw), high02 = hn::InterleaveUpper(d, p[0].raw, p[2].raw);
    const auto low13 = hn::InterleaveLower(d, p[1].raw, p[3].raw), high13 = hn::InterleaveUpper(d, p[1].raw, p[3].raw);
    return {Pack(hn::InterleaveLower(d, low02, low13)), Pack(hn::InterleaveUpper(d, low02, low13)),
            Pack(hn::InterleaveLower(d, high02, high13)), Pack(hn::InterleaveUpper(d, high02, high13))};
}

/// A vector whose group of four lanes that starts at lane `first + k` is quadAt(first + k).
template<class D, class QuadAt>
HALITE_INLINE hn::Vec<D> joinQuads(D d, int first, const QuadAt& quadAt)
{
    constexpr int half = int(hn::MaxLanes(D())) / 2;
    if constexpr (half == 2)
        return quadAt(first);
    else
        return hn::Combine(d, joinQuads(hn::Half<D>(), first + half, quadAt), joinQuads(hn::Half<D>(), first, quadAt));
}

/// The inverse of joinQuads: calls use(first + k, quad).
template<class D, class Use>
HALITE_INLINE void splitQuads(D /*d*/, int first, hn::Vec<D> vector, const Use& use)
{
    constexpr int half = int(hn::MaxLanes(D())) / 2;
    if constexpr (half == 2) {
        use(first, vector);
    } else {
        splitQuads(hn::Half<D>(), first, hn::LowerHalf(hn::Half<D>(), vector), use);
        splitQuads(hn::Half<D>(), first + half, hn::UpperHalf(hn::Half<D>(), vector), use);
    }
}

/// Each lane gets table[indexOf(lane)], by plain loads, since gather instructions are slow on many processors.
template<class IndexOf>
HALITE_INLINE LjAtom<Pack> gather(const LjAtom<float>* table, const IndexOf& indexOf)
{
    const auto twoFrom = [&](int lane) {
        const hn::Half<Quad> pair;
        return hn::Combine(Quad(), hn::LoadU(pair, &table[indexOf(lane + 1)].a),
                           hn::LoadU(pair, &table[indexOf(lane)].a));
    };
    const Floats d;
    const auto low = joinQuads(d, 0, [&](int lane) { return twoFrom(lane / 2); });
    const auto high = joinQuads(d, packWidth, [&](int lane) { return twoFrom(lane / 2); });
    return {Pack(hn::ConcatEven(d, high, low)), Pack(hn::ConcatOdd(d, high, low))};
}

HALITE_INLINE LjAtom<Pack> lookUp(const LjAtom<float>* table, int row, Pack column)
{
#if HWY_TARGET == HWY_AVX3
    // The common types of a row fit in four registers, from which a few permutations pick for all lanes.
    const auto index = hn::BitCast(Integers(), column.raw);
    if (hn::AllTrue(Integers(), hn::Lt(index, hn::Set(Integers(), commonLjTypes)))) [[likely]] {
        static_assert(commonLjTypes == 2 * packWidth);
        const auto isLow = hn::RebindMask(Floats(), hn::Lt(index, hn::Set(Integers(), packWidth)));
        const auto part = [&](int k) { return hn::LoadU(Floats(), &table[row + k * packWidth / 2].a).raw; };
        const auto pick = [&](int member) {
            const auto place = hn::Add(hn::Add(index, index), hn::Set(Integers(), member)).raw;
            return Pack(hn::IfThenElse(isLow, hn::Vec<Floats>{_mm512_permutex2var_ps(part(0), place, part(1))},
                                       hn::Vec<Floats>{_mm512_permutex2var_ps(part(2), place, part(3))}));
        };
        return {pick(0), pick(1)};
    }
#endif
    const auto columns = std::bit_cast<std::array<std::uint32_t, packWidth>>(column.raw);
    return gather(table + row, [&](int lane) { return columns[lane]; });
}

} // namespace halite::HALITE_SIMD_NAMESPACE
