#include "io/input/text/files.hpp"

#include "io/file_access.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace halite::text {
namespace {

/// The folders that an environment variable lists, each with `below` appended. Missing ones are left out.
void addFolders(const std::filesystem::path& base, const char* variable, const char* below, Folders& folders)
{
    const char* const value = std::getenv(variable);
    std::istringstream list(value ? value : "");
    for (std::string folder; std::getline(list, folder, ':');) {
        std::error_code missing;
        auto path = std::filesystem::canonical(base / (folder + below), missing);
        if (!missing && std::ranges::count(folders, path) == 0) folders.push_back(std::move(path));
    }
}

} // namespace

std::string_view plainText(const std::string& name, std::string_view bytes, std::string& spare)
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF", noBreakSpace = "\xC2\xA0";
    if (bytes.find('\0') != std::string_view::npos)
        throw InputError(name, "the file is binary or UTF-16; save it as plain text in UTF-8");
    if (bytes.find(noBreakSpace) != std::string_view::npos) {
        spare = boost::replace_all_copy(std::string(bytes), noBreakSpace, " ");
        bytes = spare;
    }
    return bytes.substr(bytes.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
}

Files::Files(std::filesystem::path base) : base_(std::move(base)), readsDisk_(true)
{
    addFolders(base_, "GMXLIB", "", libraries_);
    addFolders(base_, "GMXDATA", "/top", libraries_);
    addFolders(base_, "PATH", "/../share/gromacs/top", libraries_);
}

const Source& Files::open(const std::filesystem::path& path, const Place& includedAt)
{
    if (!contents_.contains(path)) {
        if (!readsDisk_) throw InputError(path.string(), "there is no such file");
        contents_.emplace(path, MappedFile(base_ / path).text());
    }
    std::string& bytes = contents_[path];
    return sources_.emplace_back(Source{path, plainText(path, bytes, bytes), includedAt});
}

const Source* Files::search(const std::filesystem::path& name, Folders folders, const Place& includedAt)
{
    folders.insert(folders.end(), libraries_.begin(), libraries_.end());
    for (const std::filesystem::path& folder : folders) {
        const std::filesystem::path path = folder / name;
        std::error_code missing;
        if (contents_.contains(path) || (readsDisk_ && std::filesystem::is_regular_file(base_ / path, missing)))
            return &open(path, includedAt);
    }
    return nullptr;
}

bool Files::isInLibrary(const Source& source) const
{
    return std::ranges::any_of(libraries_,
                               [&](const auto& folder) { return source.name.starts_with((folder / "").string()); });
}

} // namespace halite::text
