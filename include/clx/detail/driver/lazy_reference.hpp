// One reference to an OpenCL object, which the objects that depend on it share.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/atomic.hpp>
#include <clx/detail/driver/owned.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// Keeps an object alive from the first acquire() on: a queue for its events and mappings, or a program for its
/// kernels. A reference for each of those would be slower. Every clReleaseCommandQueue flushes, which on NVIDIA takes
/// nearly a microsecond.
template <reference_counted Raw>
class lazy_reference {
public:
    CLX_DETAIL_HOT lazy_reference() noexcept = default;
    lazy_reference(const lazy_reference&) = delete;
    lazy_reference& operator=(const lazy_reference&) = delete;
    CLX_DETAIL_HOT ~lazy_reference() = default;

    /// Retains `raw`, which is the same in every call, unless an earlier call has. Returns the code of the retain. It
    /// is thread-safe.
    CLX_DETAIL_NOINLINE cl_int acquire(Raw raw) noexcept {
        if (is_acquired_.load() != 0 || is_acquired_.exchange(1) != 0) return CL_SUCCESS;
        const cl_int code = raw_traits<Raw>::retain(raw);
        if (code == CL_SUCCESS)
            reference_.reset(raw);
        else
            is_acquired_.exchange(0);
        return code;
    }

private:
    counter is_acquired_;
    owned<Raw> reference_;
};

} // namespace detail
CLX_DETAIL_END
