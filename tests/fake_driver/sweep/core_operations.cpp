#include "operations.hpp"

namespace sweep::core {

using floats = clx::buffer<float>;

struct odd_element {
    char bytes[12];
};

constexpr tolerance ranking{"clGetDeviceInfo", "two queries only rank the devices, which works without them"};

// clang-format off
constexpr operation table[] = {
    {"platforms", SWEEP(clx::platforms())},
    {"devices", SWEEP(clx::devices())},
    {"platform devices", SWEEP(f.device.platform().devices())},
    {"default_device", SWEEP(clx::default_device()), ranking},
    {"find_device", SWEEP(clx::find_device("fake")), ranking},
    {"unload_compiler", SWEEP(f.device.platform().unload_compiler())},
    {"extension_function", SWEEP(f.device.platform().extension_function<void()>(fake::extension_function))},
    {"device retain", SWEEP(clx::device::retain(f.device.get()))},
    {"partition", SWEEP(f.device.partition({CL_DEVICE_PARTITION_EQUALLY, 4}))},
    {"scalar query", SWEEP(f.device.info<CL_DEVICE_MAX_COMPUTE_UNITS>())},
    {"string query", SWEEP(f.program.info<CL_PROGRAM_SOURCE>())},
    {"vector query", SWEEP(f.device.info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES))},
    {"binaries query", SWEEP(f.program.info<CL_PROGRAM_BINARIES>())},
    {"build query", SWEEP(f.program.info<CL_PROGRAM_BUILD_OPTIONS>(f.device))},
    {"argument query", SWEEP(f.add.info<CL_KERNEL_ARG_NAME>(1))},
    {"work-group query", SWEEP(f.add.info<CL_KERNEL_WORK_GROUP_SIZE>(f.device))},

    {"default context", SWEEP(clx::context::create()), ranking},
    {"context", SWEEP(clx::context::create(f.device))},
    {"context by type", SWEEP(clx::context::create(f.device.platform(), CL_DEVICE_TYPE_GPU))},
    {"context retain", SWEEP(clx::context::retain(f.context.get()))},
    {"context share", SWEEP(f.context.share())},
    {"queue", SWEEP(clx::queue::create(f.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))},
    {"queue retain", SWEEP(clx::queue::retain(f.queue.get()))},
    {"queue context", SWEEP(f.queue.context())},
    {"flush", SWEEP(f.queue.flush())},
    {"finish", SWEEP(f.queue.finish())},
    {"marker after many", SWEEP(clx::marker(f.out_of_order_queue.after(f.events).signal(f.event)))},
    {"barrier", SWEEP(clx::barrier(f.out_of_order_queue.signal(f.event)))},
    {"event wait", SWEEP(f.events[0].wait())},
    {"event status", SWEEP(f.events[0].status())},
    {"event duration", SWEEP(f.events[0].duration_ns())},
    {"event share", SWEEP(f.events[0].share())},
    {"event retain", SWEEP(clx::event::retain(f.events[0].get()))},
    {"on_complete", SWEEP(f.events[0].on_complete([](cl_int) {}))},
    {"user event", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto blocking_event, clx::event::create_user(f.context));
        return f.finish(blocking_event.set_status(CL_COMPLETE));
    }},

    {"buffer", SWEEP(floats::create(f.context, 8))},
    {"buffer from values", SWEEP(floats::create(f.context, f.host))},
    {"borrowed buffer", SWEEP(floats::create_borrowed(f.context, f.host))},
    {"buffer retain", SWEEP(floats::retain(f.a.get()))},
    {"slice", SWEEP(f.a.slice(32, 8))},
    {"split", SWEEP(f.a.split(3))},
    {"as", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto part, f.a.slice(32, 8));
        return f.finish(part.as<cl_uint>());
    }},
    {"filled", SWEEP(clx::buffer<int>::filled(f.queue.signal(f.event), 8, 1))},
    {"read_one", SWEEP(f.a.read_one(f.queue, 3))},
    {"on_destroy", SWEEP(f.a.on_destroy([] {}))},
    {"migrate", SWEEP(f.a.migrate(f.queue))},
    {"read", SWEEP(f.a.read(f.out_of_order_queue.after(f.events[0]).signal(f.event)))},
    {"read into a span", SWEEP(f.a.read(f.queue, f.spare_host))},
    {"write", SWEEP(f.a.write(f.queue, f.spare_host))},
    {"empty write", SWEEP(f.a.write(f.queue.signal(f.event), {}))},
    {"read_async", SWEEP(f.a.read_async(f.queue.signal(f.event)))},
    {"write_async", SWEEP(f.a.write_async(f.queue, std::move(f.spare_host)))},
    {"pending get", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto download, f.a.read_async(f.queue));
        return f.finish(download.get());
    }},
    {"read_borrowed", SWEEP(f.a.read_borrowed(f.queue, f.host))},
    {"write_borrowed", SWEEP(f.a.write_borrowed(f.queue, f.host))},
    {"fill", SWEEP(f.a.fill(f.queue, 1.0F))},
    {"fill with an odd size", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto odd, clx::buffer<odd_element>::create(f.context, 100));
        return f.finish(odd.fill(f.out_of_order_queue.signal(f.event), {{1, 2, 3}}));
    }},
    {"copy_to", SWEEP(f.a.copy_to(f.queue, f.b))},
    {"read_rect", SWEEP(f.a.read_rect(f.queue, f.spare_host, {8, 8}, {}))},
    {"write_rect", SWEEP(f.a.write_rect(f.queue, f.spare_host, {8, 8}, {}))},
    {"copy_rect_to", SWEEP(f.a.copy_rect_to(f.queue, f.b, {8, 8}, {}))},
    {"map", SWEEP(f.a.map(f.queue))},
    {"unmap", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto mapping, f.a.map(f.queue));
        return f.finish(mapping.unmap(f.queue.signal(f.event)));
    }},

    {"image formats", SWEEP(clx::image2d::supported_formats(f.context))},
    {"image", SWEEP(clx::image2d::create(f.context, fake::float_format, {8, 8}, f.host))},
    {"borrowed image", SWEEP(clx::image3d::create_borrowed(f.context, fake::float_format, {4, 4, 4}, f.host))},
    {"image over a buffer", SWEEP(clx::image1d_buffer::create(f.context, fake::float_format, {64}, f.a))},
    {"image retain", SWEEP(clx::image2d::retain(f.image.get()))},
    {"image read", SWEEP(f.image.read<float>(f.queue))},
    {"image write", SWEEP(f.image.write(f.queue, f.spare_host))},
    {"image read_async", SWEEP(f.image.read_async<float>(f.queue))},
    {"image write_async", SWEEP(f.image.write_async(f.queue, std::move(f.spare_host)))},
    {"image read_borrowed", SWEEP(f.image.read_borrowed(f.queue, f.host))},
    {"image write_borrowed", SWEEP(f.image.write_borrowed(f.queue, f.host))},
    {"image fill", SWEEP(f.image.fill(f.queue, cl_float4{}))},
    {"image copy", SWEEP(f.image.copy_to(f.queue, f.image, {{}, {2, 2, 1}}, {4, 4}))},
    {"image to buffer", SWEEP(f.image.copy_to(f.queue, f.b))},
    {"image from buffer", SWEEP(f.image.copy_from(f.queue, f.a))},
    {"image map", SWEEP(f.image.map<float>(f.queue))},
    {"sampler", SWEEP(clx::sampler::create(f.context, false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST))},

    {"source load", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto source, clx::source::load(f.paths->source));
        return f.finish(source.define("TILE", 16).define("NAME", "x").text());
    }},
    {"build from files", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto source,
                       clx::source::load(f.paths->macro_include_source, f.paths->directory_with_space));
        return f.finish(clx::program::build(f.context, source, "-w"));
    }, {"clGetProgramInfo", probing.reason}},
    {"build", SWEEP(clx::program::build(f.context, clx::source(fake::kernels).define("N", 1.5F), "-w"))},
    {"build_log", SWEEP(f.program.build_log())},
    {"compile and link", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto part, clx::program::compile(f.context, fake::kernels));
        return f.finish(clx::program::link(f.context, {part}));
    }},
    {"from_binaries", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto binaries, f.program.info<CL_PROGRAM_BINARIES>());
        return f.finish(clx::program::from_binaries(f.context, binaries));
    }},
    {"build with a type name", SWEEP(clx::program::build(f.context, "typedef int t; kernel void k(t a) {}")), probing},
    {"from_built_in", SWEEP(clx::program::from_built_in(f.context, "fake_copy"))},
    {"program retain", SWEEP(clx::program::retain(f.program.get()))},
    {"save", SWEEP(f.program.save(f.paths->output))},
    {"load", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto loaded, clx::program::load(f.context, f.paths->saved));
        return f.finish(clx::kernel::create(loaded, "add"));
    }},

    {"kernel", SWEEP(clx::kernel::create(f.program, "add"))},
    {"all kernels", SWEEP(clx::kernel::create_all(f.program))},
    {"kernel retain", SWEEP(clx::kernel::retain(f.add.get()))},
    {"launch", SWEEP(f.add.launch(f.queue, 64, f.a, f.b, f.c, 64U))},
    {"empty launch", SWEEP(f.add.launch(f.queue.signal(f.event), 0, f.a, f.b, f.c, 0U))},
    {"split launch",
     SWEEP(f.add.launch(f.out_of_order_queue.after(f.events).signal(f.event), 100'003, f.a, f.b, f.c, 0U))},
    {"launch with local memory", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto program, clx::program::build(f.context, fake::gather_kernel));
        CLX_TRY_ASSIGN(auto gather, clx::kernel::create(program, "gather"));
        return f.finish(gather.launch(f.queue, clx::ndrange(64).local(32), f.a, clx::local<float>(32)));
    }},
    {"suggest_local", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto scale, clx::kernel::create(f.program, "scale"));
        CLX_TRY(scale.set_arg(0, f.a));
        CLX_TRY(scale.set_arg(1, 2.0F));
        return f.finish(scale.suggest_local(f.queue, 64));
    }},
    {"set_arg and clone", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto sample, clx::kernel::create(f.program, "sample"));
        CLX_TRY_ASSIGN(const auto sampler, clx::sampler::create(f.context, false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST));
        CLX_TRY(sample.set_arg(0, f.image));
        CLX_TRY(sample.set_arg(1, sampler));
        CLX_TRY_ASSIGN(auto clone, sample.clone());
        return f.finish(clone.launch(f.queue, 8));
    }},
    {"set_args, set_arg by name and already_set", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto scale, clx::kernel::create(f.program, "scale"));
        CLX_TRY(scale.set_args(f.a, 1.0F));
        CLX_TRY(scale.set_arg("factor", 2.0F));
        return f.finish(scale.launch(f.queue, 64, f.b, clx::already_set));
    }},
    {"typed_kernel", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto scale, clx::typed_kernel<void(float*, float)>::create(f.program, "scale"));
        CLX_TRY_ASSIGN(auto clone, scale.clone());
        return f.finish(clone.launch(f.queue, 64, f.a, 2));
    }},

    // The fake driver runs no kernel, so the sizes read as 0.
    {"check_layout", SWEEP(clx::check_layout<float>(f.queue, "typedef float real;", "real")), {},
     clx::errc::layout_mismatch},
    {"no such device", SWEEP(clx::find_device("radeon")), {}, CL_DEVICE_NOT_FOUND},
    {"syntax error", SWEEP(clx::program::build(f.context, "#error no")), {}, CL_BUILD_PROGRAM_FAILURE},
    {"misspelt kernel", SWEEP(clx::kernel::create(f.program, "ad")), {}, CL_INVALID_KERNEL_NAME},
    {"wrong argument", SWEEP(f.add.launch(f.queue, 64, f.a, f.b, f.c, 1.0F)), {}, CL_INVALID_ARG_VALUE},
    {"uneven groups", SWEEP(f.add.launch(f.queue, clx::ndrange(100).local(32), f.a, f.b, f.c, 0U)), {},
     CL_INVALID_WORK_GROUP_SIZE},
};
// clang-format on

} // namespace sweep::core

std::span<const sweep::operation> sweep::get_core_operations() {
    return core::table;
}
