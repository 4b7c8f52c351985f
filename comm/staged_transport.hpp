// Messages between the devices of ranks, by way of pinned host memory. It works with any MPI.
#pragma once

#include "comm/exchange.hpp"
#include "core/launch.hpp"

namespace halite {

/// The names of a transport's parts, for the timers and the stream-order checker.
struct TransportNames {
    const char* outgoing;
    const char* incoming;
    const char* toHost;
    const char* copiedToHost; ///< the event that follows toHost
    const char* messages;
    const char* toDevice;
};

template<class T>
class StagedTransport {
public:
    StagedTransport(const Communicator& ranks, Exchange::Tag tag, Stream& stream, const TransportNames& names)
        : stream_(&stream), names_(names), exchange_(ranks, tag), outgoing_(stream.device().host(), names.outgoing),
          incoming_(stream.device().host(), names.incoming), copiedToHost_(stream.device(), names.copiedToHost)
    {
    }

    /// Each list covers its buffer in order.
    void plan(std::vector<Message> sends, std::vector<Message> receives)
    {
        sends_ = std::move(sends), receives_ = std::move(receives);
        outgoing_.resize(sends_.empty() ? 0 : sends_.back().items.end);
        incoming_.resize(receives_.empty() ? 0 : receives_.back().items.end);
    }

    /// Returns without waiting for the device or for a peer.
    void start(const Buffer<T>& from)
    {
        copy(*stream_, names_.toHost, outgoing_, from);
        stream_->record(copiedToHost_);
        if (stream_->device().isCpu()) post();
    }

    /// Holds the host until the messages are in. Work that follows in the stream sees them in `to`.
    void finish(Buffer<T>& to)
    {
        if (!stream_->device().isCpu()) post();
        {
            Launch launch(stream_->device().host(), names_.messages);
            launch.read(outgoing_), launch.write(incoming_); // MPI has them until now
            exchange_.finish();
        }
        to.resize(incoming_.size());
        copy(*stream_, names_.toDevice, to, incoming_);
    }

    const Event& copiedToHost() const { return copiedToHost_; }

private:
    void post()
    {
        copiedToHost_.waitOnHost();
        Launch launch(stream_->device().host(), names_.messages);
        exchange_.start(launch.read(outgoing_), sends_, launch.write(incoming_), receives_);
    }

    Stream* stream_;
    TransportNames names_;
    Exchange exchange_;
    std::vector<Message> sends_, receives_;
    Buffer<T> outgoing_, incoming_;
    Event copiedToHost_;
};

/// Messages for consecutive runs of items.
inline std::vector<Message> consecutiveMessages(std::span<const int> peers, std::span<const int> counts)
{
    std::vector<Message> messages;
    int start = 0;
    for (std::size_t k = 0; k < peers.size(); start += counts[k++])
        messages.push_back({peers[k], {start, start + counts[k]}});
    return messages;
}

} // namespace halite
