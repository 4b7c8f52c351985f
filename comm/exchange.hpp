// Messages between pairs of ranks, by MPI.
#pragma once

#include "comm/communicator.hpp"
#include "core/base/range.hpp"

namespace halite {

/// A run of items that goes to a peer, or comes from it. Sends and receives are matched in the order listed.
struct Message {
    int peer = 0;
    Range items;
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

/// One round of messages, in two phases so that work can go between them. Empty messages are not sent.
class Exchange {
public:
    /// Exchanges that may be under way at once need different tags.
    enum class Tag : std::uint8_t {
        root,
        migration,
        haloPlan,
        haloPositions,
        haloForces,
        meshRows,
        moments,
        mailboxes,
        sums
    };

    Exchange(Communicator ranks, Tag tag);
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;
    ~Exchange();

    /// Both arrays must be left alone until finish().
    template<class T>
    void start(std::span<const T> outgoing, std::span<const Message> sends, std::span<T> incoming,
               std::span<const Message> receives)
    {
        static_assert(std::is_trivially_copyable_v<T>);
        startBytes(std::as_bytes(outgoing), sends, std::as_writable_bytes(incoming), receives, sizeof(T));
    }

    void startBytes(std::span<const std::byte> outgoing, std::span<const Message> sends, std::span<std::byte> incoming,
                    std::span<const Message> receives, std::size_t itemSize);

    /// Whether finish() would return at once.
    bool isDone();
    void finish();

private:
    struct Requests;

    Communicator ranks_;
    Tag tag_;
    std::unique_ptr<Requests> requests_;
};

/// Tells each of `takers` its entry of `counts`, and returns what each of `givers` told this rank.
std::vector<int> swapCounts(const Communicator& ranks, Exchange::Tag tag, std::span<const int> takers,
                            std::span<const int> counts, std::span<const int> givers);

} // namespace halite
