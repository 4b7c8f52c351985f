#include "io/input/read_file.hpp"

#include "core/error.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

namespace halite {

template<class Bytes>
Bytes readFile(const std::filesystem::path& path)
{
    const auto failure = [&](std::error_code cause) {
        return InputError(path.string(), "cannot read the file: {}", cause.message());
    };
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) throw failure(error);

    std::ifstream file(path, std::ios::binary);
    if (!file) throw failure({errno, std::generic_category()});
    Bytes bytes;
    bytes.resize(size);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), std::streamsize(size)))
        throw failure(std::make_error_code(std::errc::io_error));
    return bytes;
}

template std::vector<std::byte> readFile(const std::filesystem::path&);
template std::string readFile(const std::filesystem::path&);

} // namespace halite
