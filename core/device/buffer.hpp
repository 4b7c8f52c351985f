// Memory on a device.
#pragma once

#include "core/device/device.hpp"

#include <type_traits>

namespace halite {

/// The owner of an array. Only a Launch gives out its contents, so no access goes undeclared.
/// A buffer may outlive the streams that used it, but not its Device.
template<class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    /// `name` must be a string literal.
    Buffer(Device& device, const char* name, std::size_t size = 0) : device_(&device), name_(name) { resize(size); }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    Buffer(Buffer&&) noexcept = default;
    Buffer& operator=(Buffer&&) noexcept = default;
    ~Buffer() = default;

    Device& device() const { return *device_; }
    std::size_t size() const { return size_; }
    /// The size as an int, for buffers that are indexed by atom or the like.
    int count() const { return int(size_); }
    /// Identifies the buffer's present memory to a StreamObserver.
    Identity allocation() const { return allocation_; }

    /// Keeps the contents only if the size does not grow. Growing may wait for the streams of the buffer's Device.
    void resize(std::size_t size);
    /// Extends the size to all that is allocated, for output whose size is not known beforehand.
    void useCapacity() { size_ = capacity_; }

private:
    friend class Launch;

    Device* device_;
    const char* name_;
    std::shared_ptr<void> memory_; ///< the only owner; a graph holds a weak pointer, to notice a reallocation
    std::size_t size_ = 0, capacity_ = 0;
    Identity allocation_ = 0;
};

/// The size for a list of `needed` items that is filled up with dummies. It stays the `present` one while that fits, so
/// that the CUDA graphs which use the list stay valid.
inline std::size_t steadySize(std::size_t present, std::size_t needed)
{
    return needed <= present && present <= needed + needed / 8 ? present : needed + needed / 32;
}

template<class T>
void Buffer<T>::resize(std::size_t size)
{
    if (size > capacity_) {
        memory_.reset();
        size_ = capacity_ = 0;
        // Counts vary from one search to the next. The slack keeps that from allocating each time.
        const std::size_t capacity = size + size / 8 + 64;
        memory_ = device_->allocate(capacity * sizeof(T));
        capacity_ = capacity;
        allocation_ = newIdentity();
    }
    size_ = size;
}

} // namespace halite
