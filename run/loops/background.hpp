// A thread that writes the outputs beside the steps.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace halite {

/// Does jobs in the order that they came. After one has failed, the others are dropped until finish() has said so.
/// The destructor waits for the jobs.
class Background {
public:
    static constexpr std::size_t mostQueuedBytes = 64 << 20;

    Background();

    /// `bytes` is the memory that the job holds. This waits while the queue is full, so a slow disk slows the run.
    void post(std::size_t bytes, std::function<void()> job);
    bool hasFailed() const;
    /// Waits for the jobs, and throws what one of them threw.
    void finish();

private:
    struct Job {
        std::size_t bytes;
        std::function<void()> work;
    };

    void serve(const std::stop_token& stop);

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<Job> jobs_; ///< the first may be running
    std::size_t queuedBytes_ = 0;
    std::exception_ptr failure_;
    std::jthread thread_;
};

} // namespace halite
