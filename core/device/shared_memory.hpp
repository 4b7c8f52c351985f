// Memory on a device that the other ranks of its host can store into.
#pragma once

#include "core/device/gpu_runtime.hpp"

#include <map>
#include <memory>

namespace halite {

class SharedMemory {
public:
    explicit SharedMemory(bool onRealGpu) : onRealGpu_(onRealGpu) {}

    void* allocate(std::size_t bytes);
    /// Keeps the block for the next allocation of its size, since another process may have it mapped. All work that
    /// uses it must have finished.
    void release(void* allocation) noexcept;
    const gpu::MemoryHandle& handleOf(const void* allocation) const { return blocks_.at(allocation).handle; }
    /// Maps another process's allocation. Returns null if it cannot be reached from here.
    void* map(const gpu::MemoryHandle& handle);

private:
    struct Block {
        std::shared_ptr<void> memory;
        std::size_t bytes = 0;
        gpu::MemoryHandle handle{};
        bool isInUse = true;
    };

    bool onRealGpu_;
    std::map<const void*, Block> blocks_;
    std::map<gpu::MemoryHandle, std::shared_ptr<void>> mappedOnHost_;
};

} // namespace halite
