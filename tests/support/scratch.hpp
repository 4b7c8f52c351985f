// A temporary folder for a test's files, and for the commands that it runs on them.
#pragma once

#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace halite {

struct CommandResult {
    int status = 0;     ///< as a shell gives it: 128 + N after signal N
    std::string output; ///< standard output and standard error, interleaved
};

/// A fresh, empty folder, removed with all that it holds when the object goes.
class Scratch {
public:
    Scratch()
    {
        std::string name = std::filesystem::temp_directory_path() / "halite-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
        path_ = name;
    }

    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    ~Scratch()
    {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

    void write(const std::filesystem::path& name, std::string_view text) const
    {
        std::ofstream file(path_ / name, std::ios::binary);
        if (!(file << text << std::flush)) throw std::runtime_error("cannot write " + (path_ / name).string());
    }

    std::string read(const std::filesystem::path& name) const
    {
        const std::ifstream file(path_ / name, std::ios::binary);
        if (!file) throw std::runtime_error("cannot read " + (path_ / name).string());
        std::ostringstream text;
        text << file.rdbuf();
        return text.str();
    }

    /// Runs a shell command in the folder. Its standard input is empty, so a prompt cannot hang the test.
    CommandResult run(const std::string& command) const
    {
        const std::string script = "exec </dev/null 2>&1; cd '" + path_.string() + "' || exit\n" + command;
        std::FILE* pipe = popen(script.c_str(), "r");
        if (pipe == nullptr) throw std::system_error(errno, std::generic_category(), command);
        CommandResult result;
        std::array<char, 4096> block{};
        while (const std::size_t size = std::fread(block.data(), 1, block.size(), pipe)) {
            result.output.append(block.data(), size);
        }
        const int status = pclose(pipe);
        result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        return result;
    }

private:
    std::filesystem::path path_;
};

/// Whether a program is on the PATH.
inline bool isInstalled(const std::string& program)
{
    return Scratch().run("command -v " + program).status == 0;
}

} // namespace halite
