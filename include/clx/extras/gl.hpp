/// \file
/// Buffers and images that OpenCL shares with OpenGL (`cl_khr_gl_sharing`). No OpenGL header is included.
#pragma once

#include <clx/buffer.hpp>
#include <clx/command.hpp>
#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/extras/detail/gl/sharing.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/image.hpp>
#include <clx/queue.hpp>
#include <clx/selection.hpp>
#include <clx/views.hpp>

#include <array>
#include <concepts>
#include <optional>
#include <span>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN

/// Sharing with OpenGL.
namespace gl {

/// The window system of a GL context. The values are the context property names for its display.
enum class window_system : cl_context_properties {
    egl = 0x2009, ///< The display is an `EGLDisplay`.
    glx = 0x200A, ///< The display is a `Display*`.
    wgl = 0x200B  ///< The display is an `HDC`.
};

/// Creates a context on the device that renders `gl_context` on `display`, of the window system `system`: for example
/// `glXGetCurrentContext()` and `glXGetCurrentDisplay()`.
[[nodiscard]] inline result<context> create_context(window_system system, void* gl_context, void* display,
                                                    source_location location = source_location::current()) {
    constexpr cl_context_properties gl_context_property = 0x2008; // CL_GL_CONTEXT_KHR
    constexpr cl_int foreign_context = -1000;                     // CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR
    if (gl_context == nullptr || display == nullptr)
        return error(CL_INVALID_VALUE,
                     "gl_context or display is null; check that a GL context is current on this thread", location);
    CLX_TRY_ASSIGN(const std::vector<device> all_devices, devices(CL_DEVICE_TYPE_ALL, location));
    std::optional<error> last_error;
    bool has_sharing_device = false;
    for (const device& candidate : all_devices) {
        if (!candidate.has_extension(detail::gl_extension)) continue;
        has_sharing_device = true;
        const std::array<cl_context_properties, 7> properties{
            CL_CONTEXT_PLATFORM,
            reinterpret_cast<cl_context_properties>(candidate.platform().get()),
            gl_context_property,
            reinterpret_cast<cl_context_properties>(gl_context),
            static_cast<cl_context_properties>(system),
            reinterpret_cast<cl_context_properties>(display),
            0};
        // One driver's error on another's GL context must not end the search.
        result<device> render_device = detail::find_gl_device(candidate, properties.data(), location);
        if (!render_device)
            last_error = std::move(render_device).error();
        else if (*render_device)
            return context::create({*render_device}, std::span(properties).first(6), location);
    }
    if (last_error) return std::move(*last_error);
    if (!has_sharing_device) return error(CL_INVALID_OPERATION, "every device lacks cl_khr_gl_sharing", location);
    return error(foreign_context, "no device with cl_khr_gl_sharing renders this GL context", location);
}

/// Wraps the GL buffer object `name` in `target_context`, with `flags` (clCreateFromGLBuffer). Commands may use it only
/// inside a gl::scope.
template <element T>
[[nodiscard]] result<buffer<T>> from_buffer(const context& target_context, cl_uint name,
                                            cl_mem_flags flags = CL_MEM_READ_WRITE,
                                            source_location location = source_location::current()) {
    return detail::create_from_gl<buffer<T>>(target_context, "clCreateFromGLBuffer", flags, location, name);
}

/// Wraps the mipmap `level` of the GL texture `name` in `target_context`, with `flags` (clCreateFromGLTexture). `Image`
/// must match `texture_target`, as clx::image2d does `GL_TEXTURE_2D`.
template <detail::any_image Image = image2d>
[[nodiscard]] result<Image> from_texture(const context& target_context, cl_uint texture_target, cl_uint name,
                                         cl_int level = 0, cl_mem_flags flags = CL_MEM_READ_WRITE,
                                         source_location location = source_location::current()) {
    return detail::create_from_gl<Image>(target_context, "clCreateFromGLTexture", flags, location, texture_target,
                                         level, name);
}

/// Wraps the GL renderbuffer `name` in `target_context`, with `flags` (clCreateFromGLRenderbuffer).
[[nodiscard]] inline result<image2d> from_renderbuffer(const context& target_context, cl_uint name,
                                                       cl_mem_flags flags = CL_MEM_READ_WRITE,
                                                       source_location location = source_location::current()) {
    return detail::create_from_gl<image2d>(target_context, "clCreateFromGLRenderbuffer", flags, location, name);
}

/// A guard during whose lifetime OpenCL has acquired shared objects, and OpenGL must not access them. It retains them
/// and its queue. It is move-only and empty by default.
class scope {
public:
    /// An empty scope.
    scope() noexcept = default;
    /// Leaves `other` empty.
    scope(scope&& other) noexcept = default;
    /// Releases this scope's objects, and leaves `other` empty.
    scope& operator=(scope&& other) noexcept {
        scope old(std::move(other));
        std::swap(queue_, old.queue_);
        std::swap(release_, old.release_);
        raw_objects_.swap(old.raw_objects_);
        references_.swap(old.references_);
        allocations_.swap(old.allocations_);
        return *this;
    }
    /// As release() on the queue that acquired the objects, if that has not been called.
    ~scope() {
        if (!*this) return;
        const result<void> released = release(queue_);
        if (!released && *this) static_cast<void>(queue_.finish()); // the acquire may still need the list
    }

    /// Acquires `objects`, which are buffers and images, from OpenGL for the later commands on the queue of `target`
    /// (clEnqueueAcquireGLObjects). OpenGL's commands on them must have completed, as after `glFinish`.
    template <class... Memory>
        requires(sizeof...(Memory) != 0 && (std::same_as<decltype(std::declval<const Memory&>().get()), cl_mem> && ...))
    [[nodiscard]] static result<scope> acquire(submission target, const Memory&... objects) {
        return detail::catch_bad_alloc(target.where(), [&]() -> result<scope> {
            scope acquired;
            acquired.raw_objects_ = {objects.get()...};
            acquired.allocations_ = {detail::handle_access::get_metadata(objects).view.allocation...};
            CLX_TRY(
                acquired.enqueue_acquire(target, std::array{detail::handle_access::get_metadata(objects).context...}));
            return acquired;
        });
    }

    /// Releases the objects after the earlier commands on the queue of `target`, and blocks until OpenGL may use them
    /// (clEnqueueReleaseGLObjects). The scope is then empty.
    result<void> release(submission target) {
        if (!*this) return detail::make_empty_handle_error(CL_INVALID_MEM_OBJECT, target.where(), "GL scope");
        CLX_DETAIL_TRY(detail::check_use(target, detail::handle_access::get_metadata(queue_).context, "GL scope"));
        CLX_TRY(enqueue_barrier_if_out_of_order(target));
        bool is_released = false;
        const detail::status release_status = detail::submit(
            target, {CL_COMMAND_RELEASE_GL_OBJECTS}, detail::blocking, [&](detail::command& cmd) -> detail::status {
                CLX_DETAIL_TRY(enqueue_transfer(cmd, release_, "clEnqueueReleaseGLObjects"));
                is_released = true;
                set_acquired(nullptr);
                return {};
            });
        if (!is_released) return release_status;
        references_.clear();
        allocations_.clear();
        queue_ = {};
        return release_status;
    }

    /// True until the objects are released.
    explicit operator bool() const noexcept { return static_cast<bool>(queue_); }

private:
    result<void> enqueue_acquire(const submission& target, std::span<const cl_context> contexts) {
        const source_location location = target.where();
        references_.resize(raw_objects_.size());
        for (std::size_t i = 0; i < raw_objects_.size(); ++i) {
            CLX_DETAIL_TRY(detail::check_use(target, contexts[i], "GL object"));
            CLX_DETAIL_TRY(references_[i].retain(raw_objects_[i], location));
        }
        const device queue_device = target.queue().device();
        CLX_TRY_ASSIGN(const auto call, detail::get_gl_function<detail::gl_transfer>(
                                            queue_device, "clEnqueueAcquireGLObjects", location));
        CLX_TRY_ASSIGN(release_, detail::get_gl_function<detail::gl_transfer>(queue_device, "clEnqueueReleaseGLObjects",
                                                                              location));
        CLX_TRY_ASSIGN(queue shared_queue, target.queue().share(location));
        const auto enqueue = [&](detail::command& cmd) -> detail::status {
            CLX_DETAIL_TRY(enqueue_transfer(cmd, call, "clEnqueueAcquireGLObjects"));
            queue_ = std::move(shared_queue);
            set_acquired(cmd.get_queue_metadata().context);
            return {};
        };
        CLX_DETAIL_TRY(detail::submit(target, {CL_COMMAND_ACQUIRE_GL_OBJECTS}, {}, enqueue));
        return enqueue_barrier_if_out_of_order(target);
    }

    detail::status enqueue_transfer(detail::command& command, detail::gl_transfer call,
                                    const char* name) const noexcept {
        const cl_int code =
            call(command.get_raw_queue(), static_cast<cl_uint>(raw_objects_.size()), raw_objects_.data(),
                 command.get_wait_count(), command.get_waits(), command.get_event_output());
        if (code == CL_INVALID_GL_OBJECT || code == CL_INVALID_CONTEXT)
            return detail::fail(code, command.where(),
                                "%s failed: every object must be created from a GL object by clx::gl", name);
        return command.finish_part(code, name);
    }

    void set_acquired(cl_context context) const noexcept {
        for (const detail::shared<detail::allocation_state>& allocation : allocations_)
            detail::set_gl_acquired(*allocation, context);
    }

    /// Keeps an out-of-order queue's commands inside the scope.
    static result<void> enqueue_barrier_if_out_of_order(const submission& target) {
        if (!detail::is_out_of_order(target.queue())) return {};
        return barrier({target.queue(), target.where()});
    }

    queue queue_;
    detail::gl_transfer release_ = nullptr;
    std::vector<cl_mem> raw_objects_; // outlives the release: NVIDIA reads other lists only when the command runs
    std::vector<detail::owned<cl_mem>> references_;
    std::vector<detail::shared<detail::allocation_state>> allocations_;
};

} // namespace gl
CLX_DETAIL_END
