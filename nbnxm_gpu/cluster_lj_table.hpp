// The part of the Lennard-Jones table that one i-cluster needs, kept in shared memory. A lane then gets the parameters
// of all eight pairs by four loads from one address, which do not queue behind its loads of the next j-atoms.
#pragma once

#include "nbnxm/tile.hpp"

namespace halite {

class ClusterLjTable {
public:
    static constexpr int mostTypes = 64;

    /// The evaluator that reads it. An i-atom's first number is its place in the cluster.
    template<class Modifier>
    struct Evaluator {
        Modifier modifier;
        const ClusterLjTable& table;

        HALITE_INLINE PairTerm<float> operator()(const Distance<float>& at, LjAtom<float> i, LjAtom<float> j) const
        {
            const int place = int(i.a);
            const Float4 two = table.pairs_[place / 2][integerIn(j.b)];
            return place % 2 == 0 ? modifier(at, two.x, two.y) : modifier(at, two.z, two.w);
        }
    };

    /// Copies the rows of the cluster's atoms, gives those the numbers that the Evaluator takes, and returns the
    /// potential that uses it. Every lane calls this, and the warp must be synchronised afterwards.
    template<class Coulomb, class Modifier>
    HALITE_INLINE CutOffPotential<Coulomb, Evaluator<Modifier>>
    fill(const CutOffPotential<Coulomb, LjByTable<Modifier>>& potential, int types,
         std::array<LjAtom<float>, clusterSize>& cluster, int lane)
    {
        HALITE_UNROLL
        for (int first = 0; first < mostTypes; first += tileSize) {
            const int type = first + lane;
            if (type >= types) continue;
            const auto pairWith = [&](int i) {
                return loadConstant(potential.lj.table[unsigned(integerIn(cluster[i].a) + type)]);
            };
            HALITE_UNROLL
            for (int i = 0; i < clusterSize; i += 2) {
                const LjAtom<float> even = pairWith(i), odd = pairWith(i + 1);
                pairs_[i / 2][type] = {even.a, even.b, odd.a, odd.b};
            }
        }
        HALITE_UNROLL
        for (int i = 0; i < clusterSize; i++) cluster[i].a = float(i);
        return {potential.coulomb, {potential.lj.modifier, *this}, potential.cutoffs};
    }

private:
    /// By two i-atoms, and then by the j-atom's type.
    std::array<std::array<Float4, mostTypes>, clusterSize / 2> pairs_;
};

} // namespace halite
