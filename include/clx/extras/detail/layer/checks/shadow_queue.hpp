// The layer's internal queue on one device, which runs the user's kernel and the layer's own commands.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/launch_plan.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>
#include <clx/extras/detail/support.hpp>

#include <chrono>
#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Bytes of a buffer, from `start` on.
struct buffer_position {
    cl_mem memory = nullptr;
    std::size_t start = 0;
};

/// After a failed call, later calls have no effect, and get_failure() returns the first failure until reset_failure().
class shadow_queue {
public:
    shadow_queue(cl_context context, cl_device_id device) noexcept : context_(context) {
        cl_int code = CL_SUCCESS;
        queue_.reset(api::clCreateCommandQueue(context, device, cl_command_queue_properties{0}, &code));
        record_result(code, "clCreateCommandQueue");
    }

    [[nodiscard]] cl_command_queue queue() const noexcept { return queue_.get(); }
    [[nodiscard]] internal_failure& get_failure() noexcept { return failure_; }
    [[nodiscard]] bool failed() const noexcept { return failure_.has_error(); }
    bool record_result(cl_int code, const char* function) noexcept { return failure_.record_result(code, function); }

    void read(buffer_position from, std::size_t bytes, void* out) noexcept {
        if (!failed())
            record_result(api::clEnqueueReadBuffer(queue(), from.memory, cl_bool{CL_TRUE}, from.start, bytes, out, 0U,
                                                   nullptr, nullptr),
                          "clEnqueueReadBuffer");
    }

    /// Enqueues a part of the user's launch.
    void launch(cl_kernel kernel, cl_uint dimensions, const launch_part& part) noexcept {
        cl_event event = nullptr;
        if (!failed() &&
            record_result(api::clEnqueueNDRangeKernel(queue(), kernel, dimensions, part.offset, part.global,
                                                      part.local[0] != 0 ? part.local : nullptr, 0U, nullptr, &event),
                          "clEnqueueNDRangeKernel"))
            last_launch_.reset(event);
    }

    /// Waits for the user's launch for at most `limit`. A kernel cannot be cancelled, so a timeout leaves the context
    /// permanently hung.
    void wait_with_timeout(std::chrono::nanoseconds limit) noexcept {
        if (failed() || wait_for_event(last_launch_.get(), limit)) return;
        is_hung_ = true;
        failure_ = permanent_failure_ = {"queue", CL_DEVICE_NOT_AVAILABLE};
        // Some drivers wait for a queue when it is released.
        queue_.detach();
    }
    [[nodiscard]] bool is_hung() const noexcept { return is_hung_; }

    void finish() noexcept {
        if (!failed()) record_result(drain(), "wait");
    }

    /// After a failure, returns the code with which the user's kernel failed or left the queue unusable, or CL_SUCCESS
    /// if only an internal call failed.
    cl_int get_launch_fault() noexcept {
        if (last_launch_.get() == nullptr) return CL_SUCCESS;
        const cl_int drained = drain();
        return get_last_launch_status() < 0 ? get_last_launch_status() : drained;
    }

protected:
    [[nodiscard]] cl_context get_context() const noexcept { return context_; }

    /// Makes reset_failure() restore the current failure, if there is one.
    void make_failure_permanent() noexcept { permanent_failure_ = failure_; }
    void reset_failure() noexcept { failure_ = permanent_failure_; }

    /// Records the failure of the user's launch, if it has failed.
    void record_launch_failure() noexcept {
        if (const cl_int state = get_last_launch_status(); state < 0) record_result(state, "launch");
    }

    /// Waits for all commands, even after a failure, and releases the event of the user's launch.
    void end_launch() noexcept {
        if (queue_.get() != nullptr) discard(finish_queue(queue_.get(), false, {}));
        last_launch_.reset();
    }

    owned<cl_mem> allocate(std::size_t bytes) noexcept {
        cl_int code = CL_SUCCESS;
        owned<cl_mem> buffer(
            failed() ? nullptr : api::clCreateBuffer(context_, cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr, &code));
        record_result(code, "clCreateBuffer");
        return buffer;
    }

    void copy(buffer_position from, buffer_position to, std::size_t bytes) noexcept {
        if (!failed())
            record_result(api::clEnqueueCopyBuffer(queue(), from.memory, to.memory, from.start, to.start, bytes, 0U,
                                                   nullptr, nullptr),
                          "clEnqueueCopyBuffer");
    }

    template <object... Values>
    void run(cl_kernel kernel, std::size_t global, const std::size_t* local, const Values... values) noexcept {
        if (failed()) return;
        cl_uint position = 0;
        (record_result(api::clSetKernelArg(kernel, position++, sizeof values, static_cast<const void*>(&values)),
                       "clSetKernelArg"),
         ...);
        if (!failed())
            record_result(
                api::clEnqueueNDRangeKernel(queue(), kernel, 1U, nullptr, &global, local, 0U, nullptr, nullptr),
                "clEnqueueNDRangeKernel");
    }

private:
    [[nodiscard]] cl_int drain() const noexcept {
        internal_failure failed;
        // Only the marker that `true` adds detects a queue that a kernel has left unusable.
        failed.record_result(finish_queue(queue(), true, {}), "wait");
        return failed.code;
    }

    [[nodiscard]] cl_int get_last_launch_status() const noexcept {
        if (last_launch_.get() == nullptr) return CL_COMPLETE;
        return query_or_zero<cl_int>({query_kind::event, last_launch_.get()}, CL_EVENT_COMMAND_EXECUTION_STATUS);
    }

    cl_context context_;
    owned<cl_command_queue> queue_;
    owned<cl_event> last_launch_;
    bool is_hung_ = false;
    internal_failure failure_;
    internal_failure permanent_failure_;
};

} // namespace detail::layer
CLX_DETAIL_END
