#include "operations.hpp"

namespace sweep::newer {

using shared_floats = clx::svm<float>;

constexpr cl_uint sub_group_count_query = 0x2034;
constexpr cl_ulong vendor_property = 0x4000;

constexpr tolerance svm_allocation{"clSVMAlloc", "it returns no error code, so clx reports a failed allocation",
                                   CL_MEM_OBJECT_ALLOCATION_FAILURE};

// clang-format off
constexpr operation table[] = {
    {"host_time_ns", SWEEP(f.device.host_time_ns())},
    {"timestamps", SWEEP(f.device.timestamps())},
    {"context with a callback", SWEEP(clx::context::create({f.device}, {}, [](std::string_view) {}))},
    {"context on_destroy", SWEEP(f.context.on_destroy([] {}))},
    {"queue with properties", SWEEP(clx::queue::create(f.context, f.device, 0, {vendor_property, 1}))},
    {"buffer with properties", SWEEP(clx::buffer<int>::create(f.context, 4, 0, {vendor_property, 1}))},
    {"image with properties",
     SWEEP(clx::image2d::create(f.context, fake::float_format, {4, 4}, 0, {vendor_property, 1}))},
    {"sampler with properties",
     SWEEP(clx::sampler::create(f.context, false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, {vendor_property, 1}))},
    {"2-D image over a buffer", SWEEP(clx::image2d::create(f.context, fake::float_format, {8, 8}, f.a))},
    {"from_il", SWEEP(clx::program::from_il(f.context, fake::get_il(), "", {{1, 2.5F}}))},
    {"sub-group query", SWEEP(f.add.info<sub_group_count_query>(f.device, {64}))},
    {"pipe", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto packets, clx::pipe<int>::create(f.context, 8));
        CLX_TRY_ASSIGN(const auto retained, clx::pipe<int>::retain(packets.get()));
        CLX_TRY_ASSIGN(auto produce, clx::kernel::create(f.program, "produce"));
        return f.finish(produce.launch(f.queue, 8, retained));
    }},
    {"device_queue", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto device_queue, clx::device_queue::create(f.context, f.device));
        CLX_TRY_ASSIGN(const auto retained, clx::device_queue::retain(device_queue.get()));
        return f.finish(retained.make_default());
    }},
    {"svm transfers", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto source, shared_floats::create(f.context, f.count));
        CLX_TRY_ASSIGN(const auto destination, shared_floats::create(f.context, f.count));
        CLX_TRY(source.write(f.queue, f.spare_host));
        CLX_TRY(source.fill(f.out_of_order_queue, 1.0F));
        CLX_TRY(source.copy_to(f.queue, destination));
        CLX_TRY(destination.migrate(f.queue));
        return f.finish(destination.read_async(f.queue));
    }, svm_allocation},
    {"svm map", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto memory, shared_floats::create(f.context, f.count));
        return f.finish(memory.map(f.queue));
    }, svm_allocation},
    {"svm launch", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto memory, shared_floats::create(f.context, f.count));
        CLX_TRY(f.add.set_indirect({memory}));
        return f.finish(f.add.launch(f.queue, 64, memory, f.b, f.c, 64U));
    }, svm_allocation},
    {"repeated svm launch", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto memory, shared_floats::create(f.context, f.count));
        CLX_TRY(f.add.launch(f.queue, 64, memory, f.b, f.c, 64U));
        return f.finish(f.add.launch(f.out_of_order_queue, 64, memory, f.b, f.c, 64U));
    }, svm_allocation},
    {"svm free", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto memory, shared_floats::create(f.context, f.count));
        CLX_TRY(memory.fill(f.out_of_order_queue, 1.0F));
        return f.finish(memory.enqueue_free(f.queue));
    }, svm_allocation},
};
// clang-format on

} // namespace sweep::newer

std::span<const sweep::operation> sweep::get_newer_operations() {
    return newer::table;
}
