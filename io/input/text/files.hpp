// The files of a text input, in memory.
#pragma once

#include "io/input/text/line.hpp"

#include <deque>
#include <filesystem>
#include <map>

namespace halite::text {

using Contents = std::map<std::string, std::string>; ///< by path
using Folders = std::vector<std::filesystem::path>;

/// A file's bytes without a byte-order mark, and with plain spaces for the no-break ones that come with text from web
/// pages. The result is a view of `bytes` or of `spare`, which may be the same. A binary file is an error.
std::string_view plainText(const std::string& name, std::string_view bytes, std::string& spare);

class Files {
public:
    /// Reads files from the disk. The library folders are those of GMXLIB and of any installed GROMACS. Relative paths
    /// start in `base`, which is no part of a Source's name.
    explicit Files(std::filesystem::path base = {});
    /// Serves these files from memory, and never reads the disk.
    Files(Contents contents, Folders libraries) : contents_(std::move(contents)), libraries_(std::move(libraries)) {}

    /// The result lives as long as this object. A file that is not there is an error.
    const Source& open(const std::filesystem::path& path, const Place& includedAt = {});
    /// Opens the file in the first of `folders` that has it, or else in a library folder. Returns null if none does.
    const Source* search(const std::filesystem::path& name, Folders folders, const Place& includedAt = {});

    bool isInLibrary(const Source& source) const;
    /// Every reading of a file so far, in order.
    const std::deque<Source>& opened() const { return sources_; }

private:
    std::filesystem::path base_;
    Contents contents_;
    Folders libraries_;
    std::deque<Source> sources_;
    bool readsDisk_ = false;
};

} // namespace halite::text
