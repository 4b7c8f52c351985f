// The Devices of one process do not wait for each other when they allocate and release memory.
#include "core/device/device_clock.hpp"
#include "core/device/for_each.hpp"
#include "tests/engine/device_test.hpp"

namespace halite {
namespace {

/// Runs until the host raises the flag, or for `patience` ns.
struct Spin {
    std::span<unsigned> flag;
    std::uint64_t patience;

    HALITE_INLINE void operator()(int /*item*/) const
    {
        const std::uint64_t deadline = deviceTime() + patience;
        while (atomic::loadFromPeer(flag[0]) == 0 && deviceTime() < deadline) {
        }
    }
};

/// A Device with a kernel that is running.
class BusyDevice {
public:
    explicit BusyDevice(double seconds)
    {
        Launch launch(stream_, "spin");
        flag_ = launch.write(flagBuffer_);
        flag_[0] = 0;
        forEach(launch, Range{0, 1}, Spin{flag_, std::uint64_t(seconds * 1e9)});
    }
    BusyDevice(const BusyDevice&) = delete;
    BusyDevice& operator=(const BusyDevice&) = delete;
    ~BusyDevice() { atomic::storeForPeer(flag_[0], 1); }

    Device& device() { return device_; }
    bool isBusy() const { return !gpu::isDone(stream_.handle()); }

private:
    Device device_{DeviceKind::gpu};
    Stream stream_{device_, "busy"};
    Buffer<unsigned> flagBuffer_{device_.host(), "flag", 1};
    std::span<unsigned> flag_;
};

enum class Memory : std::uint8_t { pooled, pinned, shareable };

Device& memoryOf(Device& device, Memory memory)
{
    return memory == Memory::pooled ? device : memory == Memory::pinned ? device.host() : device.shareable();
}

using GpuMemory = DeviceTest;

TEST_P(GpuMemory, GrowsWithoutWaitingForAnotherDevice)
{
    for (const Memory memory : {Memory::pooled, Memory::pinned, Memory::shareable}) {
        SCOPED_TRACE(testing::Message() << "kind of memory " << int(memory));
        Device device(DeviceKind::gpu);
        const Stream stream(device, "own");
        const BusyDevice other(10);
        {
            Buffer<std::byte> buffer(memoryOf(device, memory), "growing");
            // The last size is past what the pool keeps spare, so that the pool must grow and shrink.
            for (const std::size_t bytes : {1 << 10, 1 << 22, 1 << 27}) {
                buffer.resize(bytes);
                EXPECT_TRUE(other.isBusy()) << "after growing to " << bytes << " bytes";
            }
        }
        EXPECT_TRUE(other.isBusy()) << "after the release";
    }
}

TEST_P(GpuMemory, IsReleasedOnlyAfterTheWorkOfItsOwnDevice)
{
    for (const Memory memory : {Memory::pooled, Memory::pinned, Memory::shareable}) {
        BusyDevice own(0.2);
        Buffer<std::byte> buffer(memoryOf(own.device(), memory), "growing", 1);
        buffer.resize(1000);
        EXPECT_FALSE(own.isBusy()) << "kind of memory " << int(memory);
    }
}

INSTANTIATE_TEST_SUITE_P(, GpuMemory, testing::Values(onRealGpu), testing::PrintToStringParamName());

} // namespace
} // namespace halite
