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
    /// Another process may have it mapped, so it is kept for the next allocation of its size. Like gpu::release(),
    /// this waits for all work that was launched.
    void release(void* allocation) noexcept;
    const gpu::MemoryHandle& handleOf(const void* allocation) const { return blocks_.at(allocation).handle; }
    /// Another process's allocation, or null if it cannot be reached from here.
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
    std::map<gpu::MemoryHandle, std::shared_ptr<void>> mapped_;
};

} // namespace halite
