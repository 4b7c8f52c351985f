// One piece of work in a stream, with the buffers that it touches. Copies and clears are built on it.
#pragma once

#include "core/base/assert.hpp"
#include "core/base/range.hpp"
#include "core/device/buffer.hpp"
#include "core/device/stream.hpp"
#include "core/device/stream_observer.hpp"

#include <functional>
#include <span>
#include <typeinfo>
#include <vector>

namespace halite {

/// Names a kernel, a copy or the host's own use of memory, times it, and hands out the views that it needs.
/// A view always spans the whole buffer; a `part` promises that only those elements are touched.
class Launch {
public:
    /// `name` must be a string literal.
    Launch(Stream& stream, const char* name);
    /// Work that the host does itself, at once, on buffers in its own memory.
    Launch(Device& host, const char* name);

    const char* name() const { return name_; }
    /// Null if the work is to run on the host.
    gpu::StreamHandle gpuStream() const { return handle_; }

    /// Whether a kernel may be put on the GPU while those before it still run. See Graph::Launches.
    bool startsEarly() const;

    /// If this launch is part of a Rehearsal, notes a kernel's arguments there and returns true. The kernel must not
    /// be launched then.
    template<class... Arguments>
    bool rehearses(const Arguments&... arguments) const
    {
        if (!isRehearsal()) return false;
        (describeValue(&typeid(Arguments)), ...);
        (describeValue(arguments), ...);
        return true;
    }

    template<class T, class... Part>
    std::span<const T> read(const Buffer<T>& buffer, Part... part)
    {
        return view(Access::Kind::read, buffer, part...);
    }

    /// A launch that writes a buffer may also read it.
    template<class T, class... Part>
    std::span<T> write(Buffer<T>& buffer, Part... part)
    {
        return view(Access::Kind::write, buffer, part...);
    }

    /// For atomic additions only.
    template<class T, class... Part>
    std::span<T> accumulate(Buffer<T>& buffer, Part... part)
    {
        return view(Access::Kind::accumulate, buffer, part...);
    }

    void copy(std::span<std::byte> to, std::span<const std::byte> from) const;
    void clear(std::span<std::byte> memory) const;

    /// Does the work of a launch that is no CUDA kernel. The emulated GPU keeps a copy of `work` in a graph that is
    /// being recorded, so `work` must capture by value.
    template<class Work>
    void run(const Work& work) const
    {
        if (recording_)
            addToGraph(work);
        else
            work();
    }

    // These tell the StreamObserver what a launch does in another rank's memory, and how the ranks are ordered.
    void declare(const Access& access) const;
    void raisesFlag(Identity flag) const;
    void awaitsFlag(Identity flag) const;

private:
    /// Padding that stays undefined can only make equal arguments look different, which costs a new recording.
    template<class T>
    void describeValue(const T& value) const
    {
        // Outside a union, GCC 12 clears the wrong bytes after an array of structs.
        union {
            T value;
        } copy{value};
#if __has_builtin(__builtin_clear_padding)
        __builtin_clear_padding(&copy);
#endif
        describe(std::as_bytes(std::span(&copy, 1)));
    }

    template<class T>
    std::span<T> view(Access::Kind kind, const Buffer<T>& buffer)
    {
        return view(kind, buffer, 0, buffer.size_);
    }

    template<class T>
    std::span<T> view(Access::Kind kind, const Buffer<T>& buffer, Range part)
    {
        HALITE_ASSERT(part.begin >= 0 && std::size_t(part.end) <= buffer.size_);
        return view(kind, buffer, std::size_t(part.begin), std::size_t(part.end));
    }

    template<class T>
    std::span<T> view(Access::Kind kind, const Buffer<T>& buffer, std::size_t begin, std::size_t end)
    {
        if (observer_ || recording_)
            declare(Access{kind, buffer.allocation_, buffer.name_, begin, end}, buffer.memory_);
        return {static_cast<T*>(buffer.memory_.get()), buffer.size_};
    }

    void declare(const Access& access, const std::shared_ptr<void>& memory) const;
    void addToGraph(std::function<void()> work) const;
    bool isRehearsal() const;
    void describe(std::span<const std::byte> bytes) const;

    const char* name_;
    gpu::StreamHandle handle_ = nullptr;
    StreamObserver* observer_;
    Recording* recording_ = nullptr;
    ScopedTimer timer_;
};

/// Copies a whole buffer to one of the same size, on the stream's device or its host.
template<class T>
void copy(Stream& stream, const char* name, Buffer<T>& to, const Buffer<T>& from)
{
    HALITE_ASSERT(to.size() == from.size());
    if (from.size() == 0) return;
    Launch launch(stream, name);
    launch.copy(std::as_writable_bytes(launch.write(to)), std::as_bytes(launch.read(from)));
}

template<class T>
void clear(Stream& stream, const char* name, Buffer<T>& buffer)
{
    if (buffer.size() == 0) return;
    Launch launch(stream, name);
    launch.clear(std::as_writable_bytes(launch.write(buffer)));
}

/// Sizes and fills a buffer for the work that follows in the stream. `from` may be changed at once, since CUDA stages
/// pageable memory before it returns. An ordinary step must not call this.
template<class T>
void uploadInStream(Stream& stream, Buffer<T>& to, const std::vector<T>& from)
{
    to.resize(from.size());
    Launch launch(stream, "upload");
    launch.copy(std::as_writable_bytes(launch.write(to)), std::as_bytes(std::span(from)));
}

/// As uploadInStream(), but it waits, so that any stream may use the buffer.
template<class T>
void upload(Stream& stream, Buffer<T>& to, const std::vector<T>& from)
{
    uploadInStream(stream, to, from);
    stream.synchronize();
}

template<class T>
Buffer<T> uploaded(Stream& stream, const char* name, const std::vector<T>& contents)
{
    Buffer<T> buffer(stream.device(), name);
    upload(stream, buffer, contents);
    return buffer;
}

/// Returns a part of a buffer's contents, and waits for the stream. An ordinary step must not call this.
template<class T>
std::vector<T> download(Stream& stream, const Buffer<T>& from, Range part)
{
    std::vector<T> to(part.size());
    {
        Launch launch(stream, "download");
        launch.copy(std::as_writable_bytes(std::span(to)),
                    std::as_bytes(launch.read(from, part).subspan(part.begin, part.size())));
    }
    stream.synchronize();
    return to;
}

template<class T>
std::vector<T> download(Stream& stream, const Buffer<T>& from)
{
    return download(stream, from, {0, from.count()});
}

} // namespace halite
