// The calls to the CUDA runtime that the rest of core is built on. They throw RunError, but for those that release.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

struct CUstream_st;
struct CUevent_st;
struct CUgraphExec_st;

namespace halite::gpu {

using StreamHandle = CUstream_st*;
using EventHandle = CUevent_st*;
using GraphHandle = CUgraphExec_st*;

struct Description {
    int index = 0; ///< among the GPUs that this process sees
    std::string name;
    std::string uuid; ///< the same in every process, unlike the index
};

struct Inventory {
    std::vector<Description> usable;
    std::string whyNone;
};

Inventory inventory();

/// Makes a GPU this process's own. With `yield`, a thread that waits for it gives way to others on its core.
void select(int index, bool yield);

void* allocate(std::size_t bytes);
void* allocatePinned(std::size_t bytes);
/// Both first wait for all work that was launched, since any of it may use the memory.
void release(void* memory) noexcept;
void releasePinned(void* memory) noexcept;
/// Only waits for that. A failure shows at the next call.
void finishAll() noexcept;

/// What another process on this host needs to map an allocation.
using MemoryHandle = std::array<char, 64>;
MemoryHandle share(const void* memory);
/// Null if this GPU cannot reach that memory.
void* map(const MemoryHandle& handle);
void unmap(void* memory) noexcept;

/// Of the selected GPU.
std::string uuid();
/// Whether it runs the kernels of several processes side by side, and not in time slices.
bool isUnderMps();
int multiprocessors();

/// NVTX ranges, for Nsight. They need no GPU, and cost next to nothing unless a profiler listens.
void beginRange(const char* name) noexcept;
void endRange() noexcept;

StreamHandle createStream(const char* name, bool highPriority);
void destroy(StreamHandle stream) noexcept;
void synchronize(StreamHandle stream);
bool isDone(StreamHandle stream);

EventHandle createEvent(bool timed);
void destroy(EventHandle event) noexcept;
void record(EventHandle event, StreamHandle stream);
void wait(StreamHandle stream, EventHandle event);
void synchronize(EventHandle event);
bool isDone(EventHandle event);
double secondsBetween(EventHandle start, EventHandle stop);

/// Between these two, what is launched in the stream, or in one that waits for it, goes into `graph`, which may be
/// null.
void beginCapture(StreamHandle stream);
void endCapture(StreamHandle stream, GraphHandle& graph);
void launch(GraphHandle graph, StreamHandle stream);
void destroy(GraphHandle graph) noexcept;

void copy(StreamHandle stream, void* to, const void* from, std::size_t bytes);
void clear(StreamHandle stream, void* memory, std::size_t bytes);
void checkLaunch(const char* name);

} // namespace halite::gpu
