// The pair search on a CPU. Runs of clusters are searched in parallel and then joined in order.
#include "nbnxm/neighbourhood.hpp"
#include "nbnxm_cpu/cpu_backend.hpp"

#include <numeric>

namespace halite {
namespace {

constexpr int clustersPerPiece = 32;

/// Part of a list. Its rows count tiles and masks from its own start.
struct ListPiece {
    std::vector<Row> rows;
    std::vector<Entry> entries;
    std::vector<PairMask> masks;
};

class ClusterSearch {
public:
    ClusterSearch(const SearchInput& input, const SimdKernels& kernels) : in_(input), kernels_(kernels) {}

    void addRows(int cluster, ListPiece& piece)
    {
        const Neighbourhood around(in_, cluster);
        listCandidates(around);
        further_.resize(in_.radii2.coulomb < in_.radii2.all ? candidates_.size() : 0);
        const SiftedCounts counts = kernels_.sift({ClusterProbe(in_.xq, cluster), in_.radii2, in_.shifts, in_.xq},
                                                  candidates_, candidates_, further_);
        Range near{0, counts.near};
        for (const Entry entry : std::span(further_).first(counts.further)) {
            const SearchTag tag = in_.grid.tags[slotOf(entry)];
            if (hasLj(tag) || around.maskOf(entry, tag) != allPairs) candidates_[near.end++] = entry;
        }
        const int rows = divideUp(near.size(), longestRow);
        for (int row = 0; row < rows; row++) addRow(cluster, around, near.piece(row, rows), piece);
    }

private:
    void listCandidates(const Neighbourhood& around)
    {
        candidates_.clear();
        for (int shift = 0; shift < shiftCount; shift++) {
            if (!around.reaches(shift)) continue;
            const ColumnRange columns = around.columns(shift);
            for (int column = 0; column < columns.count(); column++) {
                const Range slots = around.candidates(columns, shift, column);
                candidates_.resize(candidates_.size() + slots.size());
                std::iota(candidates_.end() - slots.size(), candidates_.end(), makeEntry(slots.begin, shift));
            }
        }
    }

    void addRow(int cluster, const Neighbourhood& around, Range near, ListPiece& piece)
    {
        const std::size_t firstEntry = piece.entries.size(), firstMask = piece.masks.size();
        std::array<int, 3> counts{};
        for (int k = near.begin; k < near.end; k++) {
            const Entry entry = candidates_[k];
            const SearchTag tag = in_.grid.tags[slotOf(entry)];
            const PairMask mask = around.maskOf(entry, tag);
            const auto kind = int(Neighbourhood::kindOf(mask, tag));
            byKind_[kind][counts[kind]++] = entry;
            if (mask != allPairs) piece.masks.push_back(mask);
        }
        for (int kind = 0; kind < 3; kind++)
            piece.entries.insert(piece.entries.end(), byKind_[kind].begin(), byKind_[kind].begin() + counts[kind]);
        piece.entries.resize(firstEntry + std::size_t(divideUp(near.size(), tileSize)) * tileSize, nobody);
        piece.rows.push_back(makeRow(cluster, int(firstEntry / tileSize), int(firstMask),
                                     {counts[0], counts[0] + counts[1], near.size(), near.size()}));
    }

    const SearchInput& in_;
    const SimdKernels& kernels_;
    std::vector<Entry> candidates_;
    std::vector<Entry> further_; ///< the candidates between the two radii
    std::array<std::array<Entry, longestRow>, 3> byKind_{};
};

void join(const std::vector<ListPiece>& pieces, Launch& launch, PairList& list)
{
    struct Sizes {
        std::size_t rows, entries, masks;
    };
    std::vector<Sizes> starts(1);
    for (const ListPiece& piece : pieces)
        starts.push_back({starts.back().rows + piece.rows.size(), starts.back().entries + piece.entries.size(),
                          starts.back().masks + piece.masks.size()});
    list.outerRows.resize(starts.back().rows);
    list.outerEntries.resize(starts.back().entries);
    list.masks.resize(starts.back().masks);
    const auto rows = launch.write(list.outerRows);
    const auto entries = launch.write(list.outerEntries);
    const auto masks = launch.write(list.masks);
#pragma omp parallel for
    for (std::size_t k = 0; k < pieces.size(); k++) {
        std::ranges::copy(pieces[k].entries, entries.subspan(starts[k].entries).begin());
        std::ranges::copy(pieces[k].masks, masks.subspan(starts[k].masks).begin());
        std::ranges::transform(pieces[k].rows, rows.subspan(starts[k].rows).begin(), [&](Row row) {
            row.firstTile += int(starts[k].entries / tileSize);
            row.firstMask += int(starts[k].masks);
            return row;
        });
    }
}

} // namespace

void CpuPairBackend::search(const PairWork& work, const ListRadii& radii)
{
    Launch launch(work.stream, "search: pairs");
    const SearchInput input =
        searchInput(launch, work.grid, work.potential, work.locality, work.parameters.box(), radii);
    const Range clusters = work.grid.homeClusters();
    std::vector<ListPiece> pieces(divideUp(clusters.size(), clustersPerPiece));
#pragma omp parallel
    {
        ClusterSearch searcher(input, kernels_);
#pragma omp for schedule(dynamic)
        for (int piece = 0; piece < int(pieces.size()); piece++) {
            const Range own = clusters.piece(piece, int(pieces.size()));
            for (int cluster = own.begin; cluster < own.end; cluster++) searcher.addRows(cluster, pieces[piece]);
        }
    }
    join(pieces, launch, work.list);
}

} // namespace halite
