// Streams, and the events that order them. Names must be string literals.
#pragma once

#include "core/device/device.hpp"

namespace halite {

class Event {
public:
    Event(Device& device, const char* name);
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;
    ~Event();

    const char* name() const { return name_; }

    /// Holds the host until the work before the latest record is done.
    void waitOnHost() const;

private:
    friend class Stream;

    Device* device_;
    const char* name_;
    gpu::EventHandle handle_ = nullptr;
};

class Stream {
public:
    enum class Priority : std::uint8_t { normal, high };

    Stream(Device& device, const char* name, Priority priority = Priority::normal);
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream();

    Device& device() const { return *device_; }
    const char* name() const { return name_; }
    /// Null unless the device is a real GPU.
    gpu::StreamHandle handle() const { return handle_; }
    /// What a StreamObserver is told: this stream, or null if its work runs on the host at once.
    const Stream* timeline() const { return device_->isCpu() ? nullptr : this; }

    void record(Event& event);
    /// Later work waits for the event's latest record, if it has had one. On a CPU's stream, the host waits.
    void wait(const Event& event);
    /// Holds the host until all work in this stream is done.
    void synchronize();

private:
    Device* device_;
    const char* name_;
    gpu::StreamHandle handle_ = nullptr;
};

} // namespace halite
