#include "run/loops/background.hpp"

#include <pthread.h>

#include <utility>

namespace halite {

Background::Background() : thread_([this](const std::stop_token& stop) { serve(stop); }) {}

void Background::post(std::size_t bytes, std::function<void()> job)
{
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return queuedBytes_ < mostQueuedBytes; });
    jobs_.push_back({bytes, std::move(job)});
    queuedBytes_ += bytes;
    changed_.notify_all();
}

bool Background::hasFailed() const
{
    const std::scoped_lock lock(mutex_);
    return failure_ != nullptr;
}

void Background::finish()
{
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return jobs_.empty(); });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Background::serve(const std::stop_token& stop)
{
    // A batch thread does not take the core when it wakes. On a shared core, the next steps are then launched first.
    const sched_param usualPriority{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &usualPriority);
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !jobs_.empty(); })) {
        std::function<void()> work = std::move(jobs_.front().work);
        std::exception_ptr failure = failure_;
        lock.unlock();
        try {
            if (!failure) work();
        } catch (...) {
            failure = std::current_exception();
        }
        work = nullptr;
        lock.lock();
        failure_ = failure;
        queuedBytes_ -= jobs_.front().bytes;
        jobs_.pop_front();
        changed_.notify_all();
    }
}

} // namespace halite
