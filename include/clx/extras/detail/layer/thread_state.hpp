// What the layer keeps for each thread.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/layer_interface.hpp>

#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer {

class command_submission;

/// It has no destructor, because exit handlers and the destructors of other thread-local objects call OpenCL too.
struct thread_state {
    /// The thread runs the layer's own code, so its OpenCL calls go straight to the driver.
    bool is_inside_layer = false;
    const call_annotation* annotation = nullptr;
    /// Owns a launch of which some parts are still to be enqueued.
    command_submission* split_launch = nullptr;
    /// The message of the last error, truncated if need be.
    char last_message[2048] = {};
};

inline thread_local thread_state current_thread;

/// Sets thread_state::is_inside_layer for its lifetime.
class layer_scope {
public:
    explicit layer_scope(bool is_inside = true) noexcept
        : was_inside_(std::exchange(current_thread.is_inside_layer, is_inside)) {}
    layer_scope(const layer_scope&) = delete;
    layer_scope& operator=(const layer_scope&) = delete;
    ~layer_scope() { current_thread.is_inside_layer = was_inside_; }

private:
    bool was_inside_;
};

} // namespace detail::layer
CLX_DETAIL_END
