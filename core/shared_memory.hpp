// Memory on a device that the other ranks of its host can store into.
#pragma once

#include "core/gpu_runtime.hpp"

#include <map>
#include <memory>

namespace halite {

class SharedMemory {
public:
    explicit SharedMemory(bool onRealGpu) : onRealGpu_(onRealGpu) {}

    /// It lasts as long as this object, since another process may have it mapped.
    void* allocate(std::size_t bytes);
    const gpu::MemoryHandle& handleOf(const void* allocation) const { return handles_.at(allocation); }
    /// Another process's allocation, or null if it cannot be reached from here.
    void* map(const gpu::MemoryHandle& handle);

private:
    bool onRealGpu_;
    std::map<const void*, gpu::MemoryHandle> handles_;
    std::vector<std::shared_ptr<void>> owned_;
    std::map<gpu::MemoryHandle, std::shared_ptr<void>> mapped_;
};

} // namespace halite
