// A Graph keeps what was recorded and refuses what CUDA refuses, on the emulated GPU as on a real one.
#include "core/device/for_each.hpp"
#include "core/device/graph.hpp"
#include "core/device/recording.hpp"
#include "core/device/simt.hpp"
#include "tests/engine/device_test.hpp"

#include <gmock/gmock.h>

namespace halite {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::ThrowsMessage;

/// Adds an amount to the first value, as a kernel of any of the three kinds.
struct Add {
    static constexpr int threads = simt::warpWidth, blocksPerMultiprocessor = 1;
    using Shared = int;

    double amount;
    std::span<double> values;

    HALITE_INLINE void operator()(int /*item*/) const { values[0] += amount; }
    HALITE_INLINE void operator()(int /*item*/, double& sum) const { sum += amount; }
    HALITE_INLINE void operator()(simt::Thread thread, Shared& /*shared*/) const
    {
        if (thread.index == 0) values[0] += amount;
    }
};

void add(Stream& stream, Buffer<double>& values, double amount)
{
    Launch launch(stream, "add");
    forEach(launch, Range{0, 1}, Add{amount, launch.write(values)});
}

struct Parts {
    explicit Parts(DeviceKind kind) : device(kind) {}

    Device device;
    Stream stream{device, "origin"}, side{device, "side"};
    Event forked{device, "forked"}, joined{device, "joined"};
    Buffer<double> values = uploaded(stream, "values", std::vector{0.0});
    Graph graph{stream};
};

using Graphs = DeviceTest;

TEST_P(Graphs, KeepTheArgumentsOfTheRecording)
{
    Parts p(GetParam().kind);
    double amount = 1;
    int calls = 0;
    const auto work = [&] {
        calls++;
        Launch launch(p.stream, "add");
        const Add kernel{amount, launch.write(p.values)};
        forEach(launch, Range{0, 1}, kernel);
        sumEach(launch, Range{0, 1}, kernel, kernel.values);
        simt::launchBlocks(launch, 1, kernel);
    };
    p.graph.record(work);
    EXPECT_THAT(download(p.stream, p.values), ElementsAre(0)) << "recording runs nothing";

    amount = 100; // the fault: an argument changes, and the graph is not recorded again
    p.graph.play();
    p.graph.play();
    EXPECT_THAT(download(p.stream, p.values), ElementsAre(6));
    EXPECT_EQ(calls, 1);

    p.graph.record(work);
    p.graph.play();
    EXPECT_THAT(download(p.stream, p.values), ElementsAre(306));
}

TEST_P(Graphs, HoldCopiesClearsAndOtherStreams)
{
    Parts p(GetParam().kind);
    Buffer<double> copied = uploaded(p.stream, "copied", std::vector{-1.0});
    add(p.stream, p.values, 5);
    p.graph.record([&] {
        p.stream.record(p.forked);
        p.side.wait(p.forked);
        add(p.side, p.values, 2);
        p.side.record(p.joined);
        p.stream.wait(p.joined);
        copy(p.stream, "copy", copied, p.values);
        clear(p.stream, "clear", p.values);
    });
    EXPECT_THAT(download(p.stream, copied), ElementsAre(-1));
    p.graph.play();
    EXPECT_THAT(download(p.stream, copied), ElementsAre(7));
    p.graph.play();
    EXPECT_THAT(download(p.stream, copied), ElementsAre(2));
}

TEST_P(Graphs, NoticeAReallocatedBuffer)
{
    Parts p(GetParam().kind);
    p.graph.record([&] { add(p.stream, p.values, 1); });
    p.values.resize(2); // within the slack
    EXPECT_NO_THROW(p.graph.play());
    p.values.resize(1000);
    EXPECT_THAT([&] { p.graph.play(); }, ThrowsMessage<GraphError>(HasSubstr("'values', which has been reallocated")));
}

TEST_P(Graphs, ARehearsalRunsNothingAndTellsWhetherTheWorkHasChanged)
{
    Parts p(GetParam().kind);
    const auto rehearse = [&](Stream& stream, double amount, bool waits = true) {
        return Rehearsal(p.stream, [&] {
            p.stream.record(p.forked);
            p.side.wait(p.forked);
            add(stream, p.values, amount);
            p.side.record(p.joined);
            if (waits) p.stream.wait(p.joined);
            clear(p.stream, "clear", p.values);
        });
    };
    add(p.stream, p.values, 5);
    const Rehearsal first = rehearse(p.side, 1);
    EXPECT_THAT(download(p.stream, p.values), ElementsAre(5));
    EXPECT_TRUE(rehearse(p.side, 1) == first);
    EXPECT_FALSE(rehearse(p.side, 2) == first);
    EXPECT_FALSE(rehearse(p.stream, 1) == first);
    EXPECT_FALSE(rehearse(p.side, 1, false) == first);
    p.values.resize(2);
    EXPECT_FALSE(rehearse(p.side, 1) == first);
    p.values = Buffer<double>(p.device, "values", 1);
    EXPECT_FALSE(rehearse(p.side, 1) == first);
}

TEST(EmulatedGraph, ARehearsalSeesEveryByteOfAnArgumentButItsPadding)
{
    struct Argument {
        std::array<Range, 10> ranges;
        char last;
        double afterPadding;
    };
    Parts p(DeviceKind::emulatedGpu);
    const auto rehearse = [&](const Argument& argument) {
        return Rehearsal(p.stream, [&] { Launch(p.stream, "kernel").rehearses(argument); });
    };
    for (std::size_t byte = 0; byte < sizeof(Argument); byte++) {
        Argument changed{};
        std::as_writable_bytes(std::span(&changed, 1))[byte] = std::byte{1};
        const bool isPadding = byte > offsetof(Argument, last) && byte < offsetof(Argument, afterPadding);
        if (isPadding && !__has_builtin(__builtin_clear_padding)) continue;
        EXPECT_EQ(rehearse(changed) == rehearse({}), isPadding) << byte;
    }
}

TEST(EmulatedGraph, RefusesWhatCudaCannotCapture)
{
    Parts p(DeviceKind::emulatedGpu);
    Event before(p.device, "before");
    p.stream.record(before);
    const auto expectRefusal = [&](const char* cause, const std::function<void()>& work) {
        EXPECT_THAT([&] { p.graph.record(work); }, ThrowsMessage<GraphError>(HasSubstr(cause)));
        EXPECT_FALSE(p.graph.isRecorded());
    };
    expectRefusal("make the host wait", [&] { p.stream.synchronize(); });
    expectRefusal("make the host wait", [&] { before.waitOnHost(); });
    expectRefusal("work of the host", [&] { const Launch launch(p.device.host(), "read"); });
    expectRefusal("allocate", [&] { const Buffer<int> more(p.device, "more", 1); });
    expectRefusal("allocate", [&] { const Buffer<int> more(p.device.host(), "more", 1); });
    expectRefusal("wait for 'before'", [&] { p.stream.wait(before); });
    expectRefusal("'side' has not waited", [&] { add(p.side, p.values, 1); });
    expectRefusal("'side' has been joined", [&] {
        p.stream.record(p.forked);
        p.side.wait(p.forked);
        p.side.record(p.joined);
        add(p.side, p.values, 1); // after the record, so the wait does not cover it
        p.stream.wait(p.joined);
    });
    Buffer<int> spare(p.device, "spare", 1);
    expectRefusal("free memory", [&] { spare = Buffer<int>(p.device, "spare"); });

    // The streams are still fit for use.
    p.graph.record([&] {
        add(p.stream, p.values, 1);
        p.stream.record(p.forked);
    });
    p.graph.play();
    EXPECT_THAT(download(p.stream, p.values), ElementsAre(1));
    EXPECT_THAT([&] { p.side.wait(p.forked); }, ThrowsMessage<GraphError>(HasSubstr("nothing outside it")));
}

INSTANTIATE_TEST_SUITE_P(, Graphs, testing::Values(onEmulatedGpu, onRealGpu), testing::PrintToStringParamName());

} // namespace
} // namespace halite
