#include "io/output/hdf5_file.hpp"

#include "core/assert.hpp"
#include "core/error.hpp"

#include <array>
#include <functional>
#include <numeric>
#include <string_view>

namespace halite {
namespace {

/// Small entries share a chunk, so that the index does not outweigh the data.
constexpr hsize_t minChunkBytes = 4096;
/// HDF5 allows no chunk of 4 GiB.
constexpr hsize_t maxChunkBytes = hsize_t(1) << 30;

/// The system's reason for the latest failure if there is one, or else the library's most specific.
std::string latestCause()
{
    std::string innermost;
    const auto keep = [](unsigned, const H5E_error2_t* error, void* text) -> herr_t {
        *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &innermost);

    // The file driver quotes strerror amid buffer addresses and offsets.
    constexpr std::string_view opening = "error message = '";
    const std::size_t found = innermost.find(opening);
    if (found == std::string::npos) return innermost;
    const std::size_t start = found + opening.size();
    return innermost.substr(start, innermost.find('\'', start) - start);
}

hsize_t entryBytes(const Hdf5Series& series)
{
    return std::accumulate(series.extent.begin() + 1, series.extent.end(), hsize_t(H5Tget_size(series.type)),
                           std::multiplies());
}

std::vector<hsize_t> chunkShape(const Hdf5Series& series)
{
    const auto divideUp = [](hsize_t a, hsize_t b) { return (a + b - 1) / b; };
    const hsize_t bytes = entryBytes(series);
    std::vector<hsize_t> shape = series.extent;
    shape[0] = divideUp(minChunkBytes, bytes);
    if (bytes > maxChunkBytes) shape[1] = divideUp(shape[1], divideUp(bytes, maxChunkBytes));
    return shape;
}

} // namespace

Hdf5File::Hdf5File(std::filesystem::path path) : path_(std::move(path))
{
    // HDF5 1.10's exit handler crashes on a file that failed to close, as on a full disk. This call has its effect
    // only as the first to the library.
    H5dont_atexit();
    // Failures are reported once, by the exception. The setting is the calling thread's.
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);

    const Hdf5Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_file_locking(access.get(), false, true));
    file_ = own(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.get()));
}

void Hdf5File::createGroup(const std::string& name)
{
    const Hdf5Handle linking = own(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(linking.get(), 1));
    own(H5Gcreate2(file_.get(), name.c_str(), linking.get(), H5P_DEFAULT, H5P_DEFAULT));
}

Hdf5Series Hdf5File::createSeries(const std::string& name, hid_t type, const std::vector<hsize_t>& entryShape)
{
    Hdf5Series series{.type = type, .extent = entryShape};
    series.extent.insert(series.extent.begin(), 0);
    const int rank = int(series.extent.size());
    std::vector<hsize_t> limit = series.extent;
    limit[0] = H5S_UNLIMITED;

    const Hdf5Handle growing = own(H5Screate_simple(rank, series.extent.data(), limit.data()));
    const Hdf5Handle creation = own(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_chunk(creation.get(), rank, chunkShape(series).data()));
    series.dataset =
        own(H5Dcreate2(file_.get(), name.c_str(), type, growing.get(), H5P_DEFAULT, creation.get(), H5P_DEFAULT));
    return series;
}

void Hdf5File::link(const std::string& object, const std::string& newName)
{
    check(H5Lcreate_hard(file_.get(), object.c_str(), file_.get(), newName.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

void Hdf5File::setAttribute(const std::string& object, const char* name, int value)
{
    writeAttribute(object, name, H5T_NATIVE_INT, {}, &value);
}

void Hdf5File::setAttribute(const std::string& object, const char* name, std::span<const int> values)
{
    writeAttribute(object, name, H5T_NATIVE_INT, std::array{hsize_t(values.size())}, values.data());
}

void Hdf5File::setAttribute(const std::string& object, const char* name, const std::string& text, hsize_t copies)
{
    std::string terminated;
    for (hsize_t copy = 0; copy < copies; ++copy) terminated += text + '\0';
    const std::vector<hsize_t> extent(copies > 1 ? 1 : 0, copies);
    writeAttribute(object, name, stringType(text.size() + 1).get(), extent, terminated.data());
}

void Hdf5File::setVariableLengthAttribute(const std::string& object, const char* name, const char* text)
{
    writeAttribute(object, name, stringType(H5T_VARIABLE).get(), {}, static_cast<const void*>(&text));
}

void Hdf5File::append(Hdf5Series& series, std::span<const std::byte> entry)
{
    HALITE_ASSERT(entry.size() == entryBytes(series));
    std::vector<hsize_t> start(series.extent.size()), count = series.extent;
    start[0] = series.extent[0]++;
    count[0] = 1;

    check(H5Dset_extent(series.dataset.get(), series.extent.data()));
    const Hdf5Handle target = space(series.extent);
    check(H5Sselect_hyperslab(target.get(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    check(H5Dwrite(series.dataset.get(), series.type, space(count).get(), target.get(), H5P_DEFAULT, entry.data()));
}

void Hdf5File::flush()
{
    check(H5Fflush(file_.get(), H5F_SCOPE_LOCAL));
}

void Hdf5File::check(std::int64_t status) const
{
    if (status < 0) throw RunError("{}: cannot write the file: {}", path_.string(), latestCause());
}

Hdf5Handle Hdf5File::own(hid_t id) const
{
    check(id);
    return Hdf5Handle(id);
}

/// An empty extent is a scalar.
Hdf5Handle Hdf5File::space(std::span<const hsize_t> extent) const
{
    return own(H5Screate_simple(int(extent.size()), extent.data(), nullptr));
}

Hdf5Handle Hdf5File::stringType(std::size_t size) const
{
    Hdf5Handle type = own(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type.get(), size));
    return type;
}

void Hdf5File::writeAttribute(const std::string& object, const char* name, hid_t type, std::span<const hsize_t> extent,
                              const void* data)
{
    const Hdf5Handle owner = own(H5Oopen(file_.get(), object.c_str(), H5P_DEFAULT));
    const Hdf5Handle attribute =
        own(H5Acreate2(owner.get(), name, type, space(extent).get(), H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute.get(), type, data));
}

} // namespace halite
