#include "nbnxm_cpu/cpu_backend.hpp"

#include "core/device/for_each.hpp"

#include <omp.h>

namespace halite {
namespace {

/// The rows in part `share` of `shares` parts with nearly equal numbers of entries. Rows lie in the order of their
/// entries.
std::span<const Row> shareOf(std::span<const Row> rows, int share, int shares)
{
    const Range tiles = Range{0, rows.back().firstTile + 1}.piece(share, shares);
    return {std::ranges::lower_bound(rows, tiles.begin, {}, &Row::firstTile),
            std::ranges::lower_bound(rows, tiles.end, {}, &Row::firstTile)};
}

} // namespace

CpuPairBackend::CpuPairBackend() : kernels_(usableSimdKernels().front()) {}

void CpuPairBackend::prune(const PairWork& work, const char* name, int parts, const ListRadii& radii)
{
    Launch launch(work.stream, name);
    const Range rows = PruneTurn::of(launch, work, parts).rows();
    const Shifts shifts = work.parameters.geometry(launch)->shifts;
    const auto xq = launch.read(work.grid.atoms().xq, work.grid.atoms().reach(work.locality));
    const auto outerRows = launch.read(work.list.outerRows);
    const auto outerEntries = launch.read(work.list.outerEntries);
    const auto innerRows = launch.write(work.list.innerRows);
    const auto innerEntries = launch.write(work.list.innerEntries);
#pragma omp parallel for schedule(dynamic, 16)
    for (int index = rows.begin; index < rows.end; index++) {
        const Row row = outerRows[index];
        const SiftInput input{ClusterProbe(xq, row.cluster), SquaredRadii::of(radii), shifts, xq};
        const auto outer = outerEntries.subspan(row.firstEntry(), row.size);
        const auto inner = innerEntries.subspan(row.firstEntry(), row.size);
        std::array<Entry, longestRow> ljOnly; // NOLINT(cppcoreguidelines-pro-type-member-init): sift() fills it
        RowEnds ends{.masked = int(row.maskedEnd)};
        std::ranges::copy(outer.first(ends.masked), inner.begin());
        const SiftedCounts withLj =
            kernels_.sift(input, outer.first(row.ljEnd).subspan(ends.masked), inner.subspan(ends.masked),
                          radii.coulomb < radii.all ? ljOnly : std::span<Entry>());
        ends.withLj = ends.masked + withLj.near;
        ends.chargeOnly =
            ends.withLj + kernels_.sift(input, outer.subspan(row.ljEnd), inner.subspan(ends.withLj), {}).near;
        ends.ljOnly = ends.chargeOnly + withLj.further;
        std::copy_n(ljOnly.begin(), withLj.further, inner.begin() + ends.chargeOnly);
        innerRows[index] = makeRow(row.cluster, row.firstTile, row.firstMask, ends);
    }
}

void CpuPairBackend::addForces(const PairWork& work, const char* name, SumTarget<PairSums> sums, Piece piece)
{
    Launch launch(work.stream, name);
    SlottedAtoms& atoms = work.grid.atoms();
    const Range reach = atoms.reach(work.locality);
    const auto rows = launch.read(work.list.innerRows);
    const ForceAdder forces = atoms.adder(launch, reach);
    PairSums* const total = sums ? sums.accumulate(launch).data() : nullptr;
    const SimdPairInput input{work.parameters.geometry(launch)->shifts,
                              launch.read(work.list.innerEntries),
                              launch.read(work.list.masks),
                              launch.read(atoms.xq, reach),
                              launch.read(work.grid.lj()),
                              work.potential.terms(launch)};

#pragma omp parallel
    {
        PairSums own;
        kernels_.addForces(
            input, shareOf(rows, omp_get_thread_num() * piece.count + piece.index, omp_get_num_threads() * piece.count),
            forces.forThisThread().floats, total ? &own : nullptr);
        if (total) addAtomically(*total, own);
    }
}

} // namespace halite
