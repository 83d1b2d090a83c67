// One reference to a raw OpenCL object.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/api.hpp>
#include <clx/detail/driver/api_error.hpp>
#include <clx/result.hpp>

CLX_DETAIL_BEGIN
namespace detail {

template <class Raw>
struct raw_traits;

#define CLX_DETAIL_RAW(type, suffix, error_code)                                                                       \
    template <>                                                                                                        \
    struct raw_traits<type> {                                                                                          \
        static constexpr cl_int invalid_code = error_code;                                                             \
        static constexpr const char* retain_name = "clRetain" #suffix;                                                 \
        CLX_DETAIL_HOT static cl_int retain(type raw) noexcept { return api::clRetain##suffix(raw); }                  \
        CLX_DETAIL_HOT static void release(type raw) noexcept { api::clRelease##suffix(raw); }                         \
    };
CLX_DETAIL_RAW(cl_device_id, Device, CL_INVALID_DEVICE)
CLX_DETAIL_RAW(cl_context, Context, CL_INVALID_CONTEXT)
CLX_DETAIL_RAW(cl_command_queue, CommandQueue, CL_INVALID_COMMAND_QUEUE)
CLX_DETAIL_RAW(cl_mem, MemObject, CL_INVALID_MEM_OBJECT)
CLX_DETAIL_RAW(cl_sampler, Sampler, CL_INVALID_SAMPLER)
CLX_DETAIL_RAW(cl_program, Program, CL_INVALID_PROGRAM)
CLX_DETAIL_RAW(cl_kernel, Kernel, CL_INVALID_KERNEL)
CLX_DETAIL_RAW(cl_event, Event, CL_INVALID_EVENT)
#undef CLX_DETAIL_RAW

template <class Raw>
concept reference_counted = requires { raw_traits<Raw>::invalid_code; };

template <reference_counted Raw>
class owned {
public:
    CLX_DETAIL_HOT owned() noexcept = default;
    CLX_DETAIL_HOT explicit owned(Raw raw) noexcept : raw_(raw) {}
    owned(const owned&) = delete;
    CLX_DETAIL_HOT owned(owned&& other) noexcept : raw_(other.detach()) {}
    owned& operator=(const owned&) = delete;
    owned& operator=(owned&& other) noexcept {
        reset(other.detach());
        return *this;
    }
    CLX_DETAIL_HOT ~owned() { reset(); }

    [[nodiscard]] CLX_DETAIL_HOT Raw get() const noexcept { return raw_; }
    /// Returns the address of the handle, for clSetKernelArg.
    [[nodiscard]] CLX_DETAIL_HOT const Raw* get_address() const noexcept { return &raw_; }
    CLX_DETAIL_HOT Raw detach() noexcept {
        const Raw raw = raw_;
        raw_ = nullptr;
        return raw;
    }
    /// Takes ownership of a reference to `raw`.
    CLX_DETAIL_NOINLINE void reset(Raw raw = nullptr) noexcept {
        const Raw old_raw = raw_;
        raw_ = raw;
        if (old_raw != nullptr) raw_traits<Raw>::release(old_raw);
    }
    /// Adds a reference to `raw`, which may be null.
    CLX_DETAIL_NOINLINE status retain(Raw raw, source_location location) noexcept {
        const cl_int code = raw != nullptr ? raw_traits<Raw>::retain(raw) : CL_SUCCESS;
        if (code != CL_SUCCESS) return make_api_error(code, location, raw_traits<Raw>::retain_name);
        reset(raw);
        return {};
    }

private:
    Raw raw_ = nullptr;
};

} // namespace detail
CLX_DETAIL_END

/// Calls an OpenCL `function` that creates an object, and stores it in the `owned` `out` or returns the error.
#define CLX_DETAIL_CREATE(out, location, function, ...)                                                                \
    do {                                                                                                               \
        cl_int clx_code = CL_SUCCESS;                                                                                  \
        const auto clx_raw = ::clx::detail::api::function(__VA_ARGS__, &clx_code);                                     \
        if (clx_code != CL_SUCCESS) return ::clx::detail::make_api_error(clx_code, location, #function);               \
        (out).reset(clx_raw);                                                                                          \
    } while (false)
