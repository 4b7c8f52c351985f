#include "comm/exchange.hpp"

#include "comm/mpi_handle.hpp"
#include "core/base/assert.hpp"

#include <utility>

namespace halite {

struct Exchange::Requests {
    std::vector<MPI_Request> open;
};

Exchange::Exchange(Communicator ranks, Tag tag)
    : ranks_(std::move(ranks)), tag_(tag), requests_(std::make_unique<Requests>())
{
}

Exchange::~Exchange() = default;

void Exchange::startBytes(std::span<const std::byte> outgoing, std::span<const Message> sends,
                          std::span<std::byte> incoming, std::span<const Message> receives, std::size_t itemSize)
{
    HALITE_ASSERT(requests_->open.empty());
    const auto post = [&](auto call, auto bytes, std::span<const Message> messages) {
        for (const Message& message : messages) {
            if (message.items.empty()) continue;
            const auto part = bytes.subspan(message.items.begin * itemSize, message.items.size() * itemSize);
            HALITE_ASSERT(std::in_range<int>(part.size()));
            call(part.data(), int(part.size()), MPI_BYTE, message.peer, int(tag_), ranks_.handle_->mpi,
                 &requests_->open.emplace_back());
        }
    };
    post(MPI_Irecv, incoming, receives);
    post(MPI_Isend, outgoing, sends);
}

bool Exchange::isDone()
{
    int done = 0;
    MPI_Testall(int(requests_->open.size()), requests_->open.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
}

void Exchange::finish()
{
    MPI_Waitall(int(requests_->open.size()), requests_->open.data(), MPI_STATUSES_IGNORE);
    requests_->open.clear();
}

std::vector<int> swapCounts(const Communicator& ranks, Exchange::Tag tag, std::span<const int> takers,
                            std::span<const int> counts, std::span<const int> givers)
{
    const std::vector<int> oneEach(std::max(takers.size(), givers.size()), 1);
    std::vector<int> told(givers.size());
    Exchange exchange(ranks, tag);
    exchange.start<int>(counts, consecutiveMessages(takers, oneEach), told, consecutiveMessages(givers, oneEach));
    exchange.finish();
    return told;
}

} // namespace halite
