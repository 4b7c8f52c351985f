// Where the frames of a growing HDF5 file lie, and whether they are still there.
#pragma once

#include "io/output/hdf5_file.hpp"

#include <map>

namespace halite {

/// HDF5 rewrites its indices in place, so a kill can damage the way to old frames too. A mark therefore saves all of
/// the file but the full chunks of the atoms' values, which nothing writes to again. This class lists the full chunks.
class ChunkLedger {
public:
    /// For a new file, or one that has been cut back to `kept`.
    explicit ChunkLedger(const FileMark* kept);

    /// Appends an entry to a series of `file`, which `disk` is open on too.
    void append(Hdf5File& file, const OpenFile& disk, const std::string& name, Hdf5Series& series,
                std::span<const std::byte> entry);
    /// Throws RunError if the latest entries are gone. HDF5 writes at fixed offsets, so a file that another program
    /// cuts while a frame is written gets its size back, with zeros in the gap.
    void checkLatest(const OpenFile& disk);

    /// The ranges of a file of that size that lie outside the full chunks.
    std::vector<ByteRange> changeable(std::int64_t fileSize) const;

private:
    /// A few bytes that the file must hold.
    struct Probe {
        std::int64_t offset;
        std::vector<std::byte> bytes;

        bool isIn(const OpenFile& disk) const;
    };

    std::vector<ByteRange> fullChunks_;
    std::map<std::string, std::vector<ByteRange>> openChunks_; ///< of each series, those of its last entry
    std::vector<Probe> probes_;                                ///< the ends of the latest entries
};

} // namespace halite
