#include "operations.hpp"

#include <clx/extras/gl.hpp>
#include <clx/extras/usm.hpp>

namespace sweep::interop {

using floats = clx::usm<float>;

constexpr tolerance staging{"clMemFreeINTEL clWaitForEvents clGetEventInfo",
                            "the host's copy is freed by a destructor, which cannot report an error"};

clx::result<clx::context> create_gl_context(operation_fixture& f) {
    return clx::gl::create_context(clx::gl::window_system::glx, f.device.platform().get(), &f);
}

// clang-format off
constexpr operation table[] = {
    {"usm transfers", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto source, floats::create(f.context, f.count, clx::usm_kind::host));
        CLX_TRY_ASSIGN(const auto destination, floats::create(f.context, f.count, clx::usm_kind::shared));
        CLX_TRY(source.write(f.queue, f.spare_host));
        CLX_TRY(source.fill(f.out_of_order_queue, 1.0F));
        CLX_TRY(source.copy_to(f.queue, destination));
        CLX_TRY(destination.migrate(f.queue));
        return f.finish(destination.read_async(f.queue));
    }},
    {"usm map", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto memory, floats::create(f.context, f.count, clx::usm_kind::device));
        CLX_TRY_ASSIGN(auto mapped, memory.map(f.queue));
        return f.finish(mapped.unmap(f.queue));
    }, staging},
    {"usm launch", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto memory, floats::create(f.context, f.count, clx::usm_kind::device));
        return f.finish(f.add.launch(f.queue, 64, memory, f.b, f.c, 64U));
    }},
    {"gl objects", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto context, create_gl_context(f));
        CLX_TRY(clx::gl::from_texture(context, fake::gl_texture_2d, 4));
        return f.finish(clx::gl::from_renderbuffer(context, 4));
    }},
    {"gl scope", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto context, create_gl_context(f));
        CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
        CLX_TRY_ASSIGN(const auto vertices, clx::gl::from_buffer<float>(context, 64));
        CLX_TRY_ASSIGN(auto frame, clx::gl::scope::acquire(queue.signal(f.event), vertices));
        CLX_TRY(frame.release(queue.signal(f.event)));
        return f.finish(clx::gl::scope::acquire(queue, vertices));
    }},
};
// clang-format on

} // namespace sweep::interop

std::span<const sweep::operation> sweep::get_interop_operations() {
    return interop::table;
}
