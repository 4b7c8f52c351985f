#include "io/output/chunk_ledger.hpp"

#include <algorithm>

namespace halite {
namespace {

constexpr std::size_t probeBytes = 64;

/// The parts of a file that `ranges` do not cover.
std::vector<ByteRange> complement(std::vector<ByteRange> ranges, std::int64_t fileSize)
{
    std::ranges::sort(ranges, {}, &ByteRange::begin);
    ranges.push_back({fileSize, fileSize});
    std::vector<ByteRange> gaps;
    for (std::int64_t reached = 0; const ByteRange& range : ranges) {
        if (reached < range.begin) gaps.push_back({reached, range.begin});
        reached = range.end;
    }
    return gaps;
}

} // namespace

ChunkLedger::ChunkLedger(const FileMark* kept)
{
    if (kept) fullChunks_ = complement(kept->changeable, kept->size);
}

void ChunkLedger::append(Hdf5File& file, const OpenFile& disk, const std::string& name, Hdf5Series& series,
                         std::span<const std::byte> entry)
{
    const std::int64_t entryBytes = std::ssize(entry);
    const auto entriesPerChunk = std::int64_t(series.entriesPerChunk());
    const std::int64_t place = std::int64_t(series.extent[0]) % entriesPerChunk;
    const std::size_t length = std::min(probeBytes, entry.size());
    const std::int64_t endBefore = file.allocatedSize();
    file.append(series, entry);

    // Asking HDF5 for an address takes longer with every frame. But it puts a new chunk at the end of the file unless
    // it has a gap to fill, so it is asked only if the entry is not found there.
    std::vector<ByteRange>& chunks = openChunks_[name];
    if (place == 0) {
        const ByteRange atEnd{endBefore, endBefore + entriesPerChunk * entryBytes};
        const Probe head{endBefore, {entry.begin(), entry.begin() + std::ptrdiff_t(length)}};
        // A node of the index may have been put there too, and reads as zeros until it is flushed.
        const bool isTelling = file.allocatedSize() == atEnd.end || head.bytes != std::vector<std::byte>(length);
        chunks.clear();
        if (!series.splitsEntries() && isTelling && head.isIn(disk)) chunks = {atEnd};
    }
    if (chunks.empty()) chunks = file.chunksOfLastEntry(series);

    const std::int64_t bytesInOthers = (std::ssize(chunks) - 1) * (chunks.front().end - chunks.front().begin);
    const std::int64_t endOfEntry = chunks.back().begin + (place + 1) * entryBytes - bytesInOthers;
    probes_.push_back({endOfEntry - std::int64_t(length), {entry.end() - std::ptrdiff_t(length), entry.end()}});
    if (place + 1 == entriesPerChunk) std::ranges::copy(chunks, std::back_inserter(fullChunks_));
}

void ChunkLedger::checkLatest(const OpenFile& disk)
{
    for (const Probe& probe : probes_)
        if (!probe.isIn(disk)) disk.failAsChanged("frames that were written are no longer in it");
    // A cut that comes now takes the newest entries first, so those are checked again with the next.
    if (probes_.size() > openChunks_.size()) probes_.erase(probes_.begin(), probes_.end() - std::ssize(openChunks_));
}

std::vector<ByteRange> ChunkLedger::changeable(std::int64_t fileSize) const
{
    return complement(fullChunks_, fileSize);
}

bool ChunkLedger::Probe::isIn(const OpenFile& disk) const
{
    const ByteRange range{offset, offset + std::ssize(bytes)};
    return range.end <= disk.size() && disk.read(range) == bytes;
}

} // namespace halite
