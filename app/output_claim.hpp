// Making the outputs' names this run's own, without losing anything.
#pragma once

#include "app/start.hpp"
#include "io/file_access.hpp"

namespace halite {

/// Throws InputError unless each file can be written, and has a name of its own. Some are written at the very end,
/// which is too late to learn that.
void checkWritable(const OutputPaths& paths);

/// Backs up a file that is in the way, and says so.
std::filesystem::path cleared(const std::filesystem::path& path);

/// Holds the locks of the files that grow as a run goes.
class OutputClaim {
public:
    /// Cuts back those that the start appends to, and backs up the others among `growing` and what is outdated. If one
    /// is in use or cannot be appended to, it throws InputError and has touched none.
    OutputClaim(const Start& start, const std::vector<std::filesystem::path>& growing);

    /// The mark that the file was cut back to, or null if it is new.
    const FileMark* kept(const std::filesystem::path& path) const;

private:
    std::map<std::filesystem::path, FileMark> kept_;
    std::map<std::filesystem::path, FileLock> locks_;
};

} // namespace halite
