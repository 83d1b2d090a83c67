// A thread that calls a function ten times a second.
#pragma once

#include <clx/config.hpp>

#include <chrono>
#include <concepts>
#include <condition_variable>
#include <mutex>
#include <thread>

CLX_DETAIL_BEGIN
namespace detail::layer {

class ticker {
public:
    template <std::invocable Tick>
    explicit ticker(Tick tick)
        : thread_([this, tick] {
              while (sleep()) tick();
          }) {}
    ticker(const ticker&) = delete;
    ticker& operator=(const ticker&) = delete;
    ~ticker() {
        {
            const std::scoped_lock lock(mutex_);
            is_stopped_ = true;
        }
        stopped_.notify_one();
        thread_.join();
    }

private:
    /// False once the ticker is to stop.
    bool sleep() {
        std::unique_lock lock(mutex_);
        return !stopped_.wait_for(lock, std::chrono::milliseconds(100), [this] { return is_stopped_; });
    }

    std::mutex mutex_;
    std::condition_variable stopped_;
    bool is_stopped_ = false;
    std::thread thread_;
};

} // namespace detail::layer
CLX_DETAIL_END
