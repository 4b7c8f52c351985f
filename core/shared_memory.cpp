#include "core/shared_memory.hpp"

#include "core/error.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace halite {
namespace {

/// It takes over the file, and is null if that is no good.
std::shared_ptr<void> mapFile(int file)
{
    if (file < 0) return nullptr;
    const std::size_t bytes = lseek(file, 0, SEEK_END);
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) return close(file), nullptr;
    return {memory, [=](void* mapping) { munmap(mapping, bytes), close(file); }};
}

} // namespace

void* SharedMemory::allocate(std::size_t bytes)
{
    // CUDA shares whole blocks of this size, and would put small allocations together in one.
    constexpr std::size_t block = 2 << 20;
    bytes = (bytes + block - 1) / block * block;
    gpu::MemoryHandle handle{};
    if (onRealGpu_) {
        owned_.emplace_back(gpu::allocate(bytes), gpu::release);
        handle = gpu::share(owned_.back().get());
    } else {
        const int file = memfd_create("halite", 0);
        if (ftruncate(file, off_t(bytes)) != 0 || !owned_.emplace_back(mapFile(file))) throw std::bad_alloc();
        fmt::format_to_n(handle.begin(), handle.size() - 1, "/proc/{}/fd/{}", getpid(), file);
    }
    handles_[owned_.back().get()] = handle;
    return owned_.back().get();
}

void* SharedMemory::map(const gpu::MemoryHandle& handle)
{
    std::shared_ptr<void>& mapping = mapped_[handle];
    if (mapping) return mapping.get();
    if (!onRealGpu_)
        mapping = mapFile(open(handle.data(), O_RDWR));
    else if (void* const memory = gpu::map(handle))
        mapping.reset(memory, gpu::unmap);
    return mapping.get();
}

} // namespace halite
