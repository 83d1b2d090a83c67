/// \file
/// The base class of buffers, images and pipes.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/callback.hpp>
#include <clx/detail/memory/allocation.hpp>
#include <clx/handle.hpp>

#include <concepts>
#include <type_traits>

CLX_DETAIL_BEGIN

/// A valid element type of device memory: trivially copyable, but not `bool`, whose size is implementation-defined in
/// OpenCL C.
template <class T>
concept element = std::is_trivially_copyable_v<T> && std::is_same_v<T, std::remove_cv_t<T>> && !std::is_array_v<T> &&
                  !std::is_same_v<T, bool>; // clx: an element is trivially copyable, and not bool, const or an array

/// The base of clx::buffer, clx::image and clx::pipe.
template <class Derived, class Metadata>
class memory_object : public handle<Derived, cl_mem, Metadata> {
public:
    /// Prefetches the contents to the device of `target`, or to the host if `flags` has `CL_MIGRATE_MEM_OBJECT_HOST`
    /// (clEnqueueMigrateMemObjects).
    result<void> migrate(submission target, cl_mem_migration_flags flags = 0) const {
        return detail::migrate(target, this->raw_.get(), this->metadata_, Metadata::display_name, flags);
    }

    /// Registers `function`, which is called on any thread when the driver destroys the object, after its last owner
    /// and its last command (clSetMemObjectDestructorCallback). It must not call OpenCL. An exception from it is
    /// discarded.
    /// With a callback, an object over borrowed memory does not wait for its commands: free that memory in `function`.
    template <std::invocable F>
    result<void> on_destroy(F function, source_location location = source_location::current()) const {
        if (!*this) return this->make_empty_error(location);
        CLX_DETAIL_TRY(
            detail::attach_callback(std::move(function), "clSetMemObjectDestructorCallback", location, [&](void* data) {
                return detail::api::clSetMemObjectDestructorCallback(this->raw_.get(),
                                                                     &detail::run_and_delete_callback<F, cl_mem>, data);
            }));
        detail::stop_tracking(this->raw_.get(), this->metadata_);
        return {};
    }

private:
    friend Derived;
    memory_object() noexcept = default;
};

CLX_DETAIL_END
