// The calls to the CUDA runtime that the rest of core is built on. They throw RunError, unless they are noexcept.
// None of them waits for the whole GPU.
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

// Any stream may use an allocation at once. Before memory is released, all work that uses it must have finished.

/// GPU memory from a stream-ordered pool, which neither CUDA IPC nor every CUDA-aware MPI can take.
void* allocate(std::size_t bytes);
void release(void* memory) noexcept;
/// Pinned host memory. A released block is kept for reuse, since freeing it would wait for the whole GPU.
void* allocatePinned(std::size_t bytes);
void releasePinned(void* memory) noexcept;
/// GPU memory for CUDA IPC and CUDA-aware MPI. A released block is kept for the same reason.
void* allocateShareable(std::size_t bytes);
void releaseShareable(void* memory) noexcept;

/// What another process on this host needs to map an allocation.
using MemoryHandle = std::array<char, 64>;
MemoryHandle share(const void* memory);
/// Returns null if this GPU cannot reach that memory. The mapping lasts until the process ends.
void* map(const MemoryHandle& handle);

/// The UUID of the selected GPU.
std::string uuid();
/// Whether the GPU runs the kernels of several processes side by side, and not in time slices.
bool isUnderMps();
int multiprocessors();

/// NVTX ranges, for Nsight. They need no GPU, and cost next to nothing unless a profiler listens.
void beginRange(const char* name) noexcept;
void endRange() noexcept;

StreamHandle createStream(const char* name, bool highPriority);
void destroy(StreamHandle stream) noexcept;
void synchronize(StreamHandle stream);
/// As synchronize(), for destructors. A failure shows at the next call.
void drain(StreamHandle stream) noexcept;
bool isDone(StreamHandle stream);

EventHandle createEvent(bool timed);
void destroy(EventHandle event) noexcept;
void record(EventHandle event, StreamHandle stream);
void wait(StreamHandle stream, EventHandle event);
void synchronize(EventHandle event);
bool isDone(EventHandle event);
double secondsBetween(EventHandle start, EventHandle stop);

/// Until endCapture(), work that is launched in the stream, or in one that waits for it, is recorded and not run.
void beginCapture(StreamHandle stream);
/// Updates `graph`, or makes a new one if it is null or has other nodes.
void endCapture(StreamHandle stream, GraphHandle& graph);
void abandonCapture(StreamHandle stream) noexcept;
void launch(GraphHandle graph, StreamHandle stream);
void destroy(GraphHandle graph) noexcept;

void copy(StreamHandle stream, void* to, const void* from, std::size_t bytes);
void clear(StreamHandle stream, void* memory, std::size_t bytes);
void checkLaunch(const char* name);

} // namespace halite::gpu
