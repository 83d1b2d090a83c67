// The device that the tests run on: the default device, which CLX_DEVICE selects. The tests fail if there is none.
#pragma once

#include "support.hpp"

#include <clx/clx.hpp>
#include <clx/detail/base/environment.hpp>

#include <chrono>
#include <cstdio>
#include <numeric>
#include <thread>
#include <vector>

namespace test {

/// Returns the shared context. It is never destroyed, because a driver may shut down before static destructors run.
inline const clx::context& get_context() {
    static const clx::context* const instance = [] {
        const auto* created = new clx::context(clx::context::create().value());
        std::printf("device: %s\n", created->devices()[0].info<CL_DEVICE_NAME>().value().c_str());
        return created;
    }();
    return *instance;
}

inline const clx::device& get_device() {
    return test::get_context().devices()[0];
}

inline clx::queue create_queue(cl_command_queue_properties properties = 0) {
    return require_ok(clx::queue::create(test::get_context(), properties));
}

inline clx::program build_program(const clx::source& source, std::string_view options = {}) {
    return require_ok(clx::program::build(test::get_context(), source, options));
}

inline clx::kernel create_kernel(const clx::source& source, std::string_view name, std::string_view options = {}) {
    return require_ok(clx::kernel::create(test::build_program(source, options), name));
}

template <class T>
clx::buffer<T> create_buffer(const std::vector<T>& values) {
    return require_ok(clx::buffer<T>::create(test::get_context(), values));
}

template <class T>
std::vector<T> iota(std::size_t count, T first = T()) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

/// Returns whether the device supports all of the queue `properties`.
inline bool supports_queue_properties(cl_command_queue_properties properties) {
    return (require_ok(test::get_device().info<CL_DEVICE_QUEUE_PROPERTIES>()) & properties) == properties;
}

inline bool has_timer() {
    return require_ok(test::get_device().info<CL_DEVICE_PROFILING_TIMER_RESOLUTION>()) != 0;
}

/// Returns whether the platform's name contains `name`. Use it only to skip what a particular driver cannot run.
inline bool is_driver(std::string_view name) {
    return require_ok(test::get_device().platform().info<CL_PLATFORM_NAME>()).find(name) != std::string::npos;
}

/// Polls `condition` until it is true, with a timeout of 10 s. Use it for the effects of a driver's own threads.
template <class Condition>
bool wait_until(Condition condition) {
    for (int i = 0; i < 10000 && !condition(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return condition();
}

/// Returns whether `result` reports a feature that the device, or this build's OpenCL target version, does not support.
template <class T>
bool is_unsupported(const clx::result<T>& result) {
    if (result.has_value()) return false;
    if (result.error().code() == clx::errc::missing_function) return CLX_DETAIL_TARGET < 300;
    if (result.error().code() != CL_INVALID_OPERATION) return false;
    // Of the errors with this code, only those for an unsupported feature name the device.
    const std::string device_name = require_ok(require_ok(clx::default_device()).info<CL_DEVICE_NAME>());
    return result.error().explanation().find(device_name) != std::string_view::npos;
}

} // namespace test

/// Skips the test case, with the error's explanation as the reason, if `result` reports an unsupported feature.
#define SKIP_IF_UNSUPPORTED(result) SKIP_UNLESS(!test::is_unsupported(result), (result).error().explanation())
