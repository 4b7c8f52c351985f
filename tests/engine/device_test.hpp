// A fixture for tests of devices and messages that need no engine.
#pragma once

#include "comm/routes.hpp"

#include <gtest/gtest.h>

#include <ostream>

namespace halite {

struct DeviceChoice {
    const char* name;
    DeviceKind kind;
    std::optional<Route> route;

    friend std::ostream& operator<<(std::ostream& stream, const DeviceChoice& choice) { return stream << choice.name; }
};

inline constexpr DeviceChoice onCpu{"Cpu", DeviceKind::cpu};
inline constexpr DeviceChoice onEmulatedGpu{"Emulated", DeviceKind::emulatedGpu};
inline constexpr DeviceChoice onRealGpu{"RealGpu", DeviceKind::gpu};

class DeviceTest : public testing::TestWithParam<DeviceChoice> {
protected:
    void SetUp() override
    {
        if (GetParam().kind != DeviceKind::gpu) return;
        const gpu::Inventory gpus = gpu::inventory();
        if (gpus.usable.empty()) GTEST_SKIP() << "no GPU: " << gpus.whyNone;
        gpu::select(gpus.usable.front().index, true);
    }

    Communicator ranks = Communicator::world();
};

} // namespace halite
