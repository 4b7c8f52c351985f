#include "run/run_folder.hpp"

#include "core/base/error.hpp"

#include <boost/algorithm/string/erase.hpp>

namespace halite {

namespace fs = std::filesystem;

RunFolder::RunFolder(const fs::path& name) : name_(name)
{
    if (!fs::is_directory(name)) throw InputError(name_, "there is no such folder");
    prefix_ = fs::canonical(name) / "./";
}

fs::path RunFolder::absolutePath() const
{
    return prefix_.empty() ? fs::current_path() : prefix_.parent_path().parent_path();
}

std::string RunFolder::asNamed(std::string_view text) const
{
    return boost::erase_all_copy(std::string(text), prefix_.native());
}

} // namespace halite
