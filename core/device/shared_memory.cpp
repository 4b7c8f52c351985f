#include "core/device/shared_memory.hpp"

#include "core/base/error.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <filesystem>
#include <random>
#include <utility>

namespace halite {
namespace {

/// Host memory is a file with no path, which leaves nothing behind if the run is killed.
struct HostHandle {
    int process, file;
    std::array<char, sizeof(gpu::MemoryHandle) - 2 * sizeof(int)> name;
};

/// Returns null if the file cannot be mapped.
void* mapFile(int file, std::size_t bytes)
{
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return memory == MAP_FAILED ? nullptr : memory;
}

std::shared_ptr<void> allocateOnHost(std::size_t bytes, gpu::MemoryHandle& handle)
{
    HostHandle own{.process = getpid()};
    std::random_device random;
    fmt::format_to(own.name.begin(), "halite-{:08x}{:08x}", random(), random());
    own.file = memfd_create(own.name.data(), MFD_CLOEXEC);
    void* const memory = own.file >= 0 && ftruncate(own.file, off_t(bytes)) == 0 ? mapFile(own.file, bytes) : nullptr;
    if (!memory)
        throw RunError("cannot get memory to share with other ranks: {}; raise the limit (ulimit -a), or use -halo mpi",
                       latestSystemError());
    handle = std::bit_cast<gpu::MemoryHandle>(own);
    return {memory, [=](void* mapping) {
                munmap(mapping, bytes);
                close(own.file);
            }};
}

std::shared_ptr<void> mapOnHost(const HostHandle& handle)
{
    const std::filesystem::path path = fmt::format("/proc/{}/fd/{}", handle.process, handle.file);
    std::error_code failure;
    // In another container, the same numbers may stand for any file.
    if (!read_symlink(path, failure).string().starts_with(fmt::format("/memfd:{}", handle.name.data()))) return nullptr;
    const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (file < 0) return nullptr;
    const std::size_t bytes = lseek(file, 0, SEEK_END);
    void* const memory = mapFile(file, bytes);
    close(file);
    return memory ? std::shared_ptr<void>(memory, [=](void* mapping) { munmap(mapping, bytes); }) : nullptr;
}

} // namespace

void* SharedMemory::allocate(std::size_t bytes)
{
    // CUDA shares whole blocks of this size, and would put small allocations together in one.
    constexpr std::size_t block = 2 << 20;
    bytes = (bytes + block - 1) / block * block;
    for (auto& [address, spare] : blocks_)
        if (spare.bytes == bytes && !std::exchange(spare.isInUse, true)) return spare.memory.get();

    Block added{.bytes = bytes};
    if (onRealGpu_) {
        added.memory = {gpu::allocateShareable(bytes), gpu::releaseShareable};
        added.handle = gpu::share(added.memory.get());
    } else {
        added.memory = allocateOnHost(bytes, added.handle);
    }
    return (blocks_[added.memory.get()] = added).memory.get();
}

void SharedMemory::release(void* allocation) noexcept
{
    blocks_.find(allocation)->second.isInUse = false;
}

void* SharedMemory::map(const gpu::MemoryHandle& handle)
{
    if (onRealGpu_) return gpu::map(handle);
    std::shared_ptr<void>& mapping = mappedOnHost_[handle];
    if (!mapping) mapping = mapOnHost(std::bit_cast<HostHandle>(handle));
    return mapping.get();
}

} // namespace halite
