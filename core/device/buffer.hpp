// Memory on a device.
#pragma once

#include "core/device/device.hpp"

#include <atomic>
#include <type_traits>

namespace halite {

/// The owner of an array. Only a Launch gives out its contents, so no access goes undeclared.
template<class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    /// `name` must be a string literal.
    Buffer(Device& device, const char* name, std::size_t size = 0) : name_(name), data_(nullptr, Release{&device})
    {
        resize(size);
    }

    Device& device() const { return *data_.get_deleter().device; }
    std::size_t size() const { return size_; }
    /// The size, for buffers that are indexed by atom or the like.
    int count() const { return int(size_); }

    /// Keeps the contents only if the size does not grow. Growing may wait for the whole device.
    void resize(std::size_t size);
    /// Takes in the slack that is allocated already, for output whose size is not known beforehand.
    void useCapacity() { size_ = capacity_; }

private:
    friend class Launch;

    struct Release {
        Device* device;
        void operator()(T* memory) const noexcept { device->release(memory); }
    };

    const char* name_;
    std::unique_ptr<T, Release> data_;
    std::size_t size_ = 0, capacity_ = 0;
    std::uint64_t allocation_ = 0;
};

inline std::uint64_t newAllocationNumber()
{
    static std::atomic<std::uint64_t> latest = 0;
    return ++latest;
}

template<class T>
void Buffer<T>::resize(std::size_t size)
{
    if (size > capacity_) {
        data_.reset();
        size_ = capacity_ = 0;
        // Counts wander from one search to the next; the slack keeps that from allocating each time.
        const std::size_t capacity = size + size / 8 + 64;
        data_.reset(static_cast<T*>(device().allocate(capacity * sizeof(T))));
        capacity_ = capacity;
        allocation_ = newAllocationNumber();
    }
    size_ = size;
}

} // namespace halite
