// The behaviour of the drivers that CI cannot run, as observed on them or read from their source.
#include "context_fixture.hpp"

#include <clx/extras/cache.hpp>

namespace vendors_test {

using test::expect_error;
using test::require_ok;

TEST_CASE("AMD, clvk: an event outlives its queue") {
    const fake::fixture driver("gpu+amd");
    const fake::context_fixture f;
    clx::event event;
    require_ok(f.b.fill(require_ok(clx::queue::create(f.context)).signal(event), 1.0F));
    const clx::event second = require_ok(event.share());
    const auto download = require_ok(f.a.read_async(require_ok(clx::queue::create(f.context))));
    const cl_event raw = event.detach();
    CHECK(require_ok(second.status()) == CL_COMPLETE);
    require_ok(second.wait());
    CHECK(require_ok(f.b.read(f.queue.after(second))).back() == 1.0F);
    require_ok(download.event().wait());
    require_ok(require_ok(clx::event::adopt(raw)).wait());
}

TEST_CASE("AMD, clvk: adopt an event before and after its queue's release") {
    const fake::fixture driver("gpu+amd");
    const fake::context_fixture f;
    auto queue = require_ok(clx::queue::create(f.context));
    cl_event raw[2] = {};
    for (cl_event& raw_event : raw)
        REQUIRE(clx::detail::api::clEnqueueMarkerWithWaitList(queue.get(), 0U, nullptr, &raw_event) == CL_SUCCESS);
    {
        const clx::event early = require_ok(clx::event::adopt(raw[0]));
        queue = {};
        require_ok(early.wait());
    }
    require_ok(require_ok(clx::event::adopt(raw[1])).wait());
}

TEST_CASE("clvk, Rusticl: event queries inside a callback") {
    const fake::fixture driver("gpu+clvk");
    const fake::context_fixture f;
    clx::event earlier;
    clx::event event;
    const auto other_queue = require_ok(clx::queue::create(f.context));
    require_ok(f.b.fill(f.queue.signal(earlier), 1.0F));
    require_ok(f.c.fill(f.queue.signal(event), 2.0F));
    bool has_run = false;
    require_ok(event.on_complete([&](cl_int) {
        has_run = event.status() == CL_COMPLETE && earlier.status() == CL_COMPLETE && event.wait() &&
                  f.a.fill(other_queue.after(event, earlier), 3.0F);
    }));
    require_ok(f.queue.finish());
    CHECK(has_run);
}

TEST_CASE("Intel: failed command reported as CL_COMPLETE") {
    const fake::fixture driver("gpu+intel");
    const fake::context_fixture f;
    clx::event failed_event;
    driver->fail_next_command(CL_OUT_OF_RESOURCES);
    require_ok(f.b.fill(f.queue.signal(failed_event), 1.0F));
    require_ok(f.queue.finish());
    CHECK(require_ok(failed_event.status()) < 0);
    CHECK(require_ok(require_ok(clx::event::retain(failed_event.get())).status()) < 0);
}

TEST_CASE("NVIDIA: build with a parameterless kernel keeps signatures") {
    const fake::fixture driver("gpu+nvidia");
    const fake::context_fixture f;
    const char* source = "kernel void idle(void) {} kernel void halve(global float* a) {}";
    cl_int code = CL_SUCCESS;
    const auto raw = require_ok(
        clx::program::adopt(clx::detail::api::clCreateProgramWithSource(f.context.get(), 1U, &source, nullptr, &code)));
    CHECK(clx::detail::api::clBuildProgram(raw.get(), 0U, nullptr, "-cl-kernel-arg-info", nullptr, nullptr) ==
          CL_BUILD_PROGRAM_FAILURE);

    const auto program = require_ok(clx::program::build(f.context, source));
    require_ok(require_ok(clx::kernel::create(program, "idle")).launch(f.queue, 1));
    auto other_kernel = require_ok(clx::kernel::create(program, "halve"));
    require_ok(other_kernel.launch(f.queue, 64, f.a));
    expect_error(other_kernel.launch(f.queue, 64, 1.0), CL_INVALID_ARG_VALUE, {"halve", "global float*"});
    expect_error(clx::program::build(f.context, "kernel void idle() {}\n#error injected"), CL_BUILD_PROGRAM_FAILURE,
                 {"injected"});
}

TEST_CASE("NVIDIA: compile drops signatures only for parameterless kernels") {
    const fake::fixture driver("gpu+nvidia");
    const fake::context_fixture f;
    const auto keeps_signatures = [&](const char* source) {
        const auto object = require_ok(clx::program::compile(f.context, source));
        require_ok(clx::program::link(f.context, {object}));
        const auto options = require_ok(object.info<CL_PROGRAM_BUILD_OPTIONS>(f.context.devices()[0]));
        return options.find("-cl-kernel-arg-info") != std::string::npos;
    };
    CHECK_FALSE(keeps_signatures("kernel void k() {}"));
    CHECK_FALSE(keeps_signatures("kernel void a(int n) {} __kernel void b(\nvoid /* none */\n) {}"));
    CHECK_FALSE(keeps_signatures("kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k() {}"));
    CHECK_FALSE(keeps_signatures("#define IDLE(name) kernel void name() {}\nIDLE(k)"));
    CHECK(keeps_signatures("int one(void) { return 1; } kernel void k(global void* a) { one(); } int two();"));
    CHECK(keeps_signatures("// kernel void idle() {}\nkernel void k(int n) {}"));
}

TEST_CASE("clvk: overstated and zero-size local memory") {
    const fake::fixture driver("gpu+clvk");
    const fake::context_fixture f;
    auto gather =
        require_ok(clx::kernel::create(require_ok(clx::program::build(f.context, fake::gather_kernel)), "gather"));
    require_ok(gather.launch(f.queue, 64, f.a, clx::local<float>(64)));
    require_ok(gather.launch(f.queue, 64, f.a, clx::local<float>(0)));
    expect_error(gather.launch(f.queue, 64, f.a, clx::local<float>(fake::local_memory_size)), CL_OUT_OF_RESOURCES,
                 {"gather", std::to_string(fake::local_memory_size * sizeof(float))});
}

TEST_CASE("Intel GPU: raw binary arguments and unrestricted allocation") {
    const fake::fixture driver("gpu+intel");
    const fake::context_fixture f;
    const auto binary =
        require_ok(clx::program::from_binaries(f.context, require_ok(f.program.info<CL_PROGRAM_BINARIES>())));
    auto add = require_ok(clx::kernel::create(binary, "add"));
    CHECK_FALSE(add.is_checked());
    require_ok(add.launch(f.queue, 64, f.a, f.b, f.c, 64U));

    constexpr std::size_t large = fake::max_allocation + 1;
    expect_error(clx::buffer<char>::create(f.context, large), CL_INVALID_BUFFER_SIZE, {"CL_DEVICE_MAX_MEM_ALLOC_SIZE"});
    CHECK(require_ok(clx::buffer<char>::create(f.context, large, CL_MEM_READ_WRITE | (1U << 23U))).size() == large);
}

TEST_CASE("AMD: sub-group extension and empty indirect SVM list") {
    SKIP_BELOW_TARGET(210);
    const fake::fixture driver("gpu+amd");
    fake::context_fixture f;
    constexpr cl_uint sub_group_count = 0x2034;
    CHECK(require_ok(f.add.info<sub_group_count>(f.device, {64})) == 2);

    auto memory = require_ok(clx::svm<float>::create(f.context, f.count));
    require_ok(f.add.set_indirect({memory}));
    require_ok(f.add.set_indirect({}));
    require_ok(memory.enqueue_free(f.queue));
    require_ok(f.queue.finish());
    require_ok(f.add.launch(f.queue, 64, f.a, f.b, f.c, 64U));
}

TEST_CASE("AMD: row pitch of an image over a buffer") {
    const fake::fixture driver("gpu+amd");
    const fake::context_fixture f;
    std::vector<float> rows(std::size_t{2} * fake::amd_pitch_alignment);
    rows[fake::amd_pitch_alignment] = 7;
    const auto memory = require_ok(clx::buffer<float>::create(f.context, rows));
    expect_error(clx::image2d::create(f.context, fake::float_format, {5, 2}, memory),
                 CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, {"256"});
    const auto image = require_ok(clx::image2d::create(f.context, fake::float_format, {5, 2}, memory, 0, 256));
    CHECK(require_ok(image.read<float>(f.queue))[5] == 7);
}

TEST_CASE("Apple: absent device type gives an empty list") {
    const fake::fixture driver("gpu+apple");
    CHECK(require_ok(require_ok(clx::platforms())[0].devices(CL_DEVICE_TYPE_CPU)).empty());
    CHECK(require_ok(clx::devices(CL_DEVICE_TYPE_CPU)).empty());
    CHECK(require_ok(clx::devices(CL_DEVICE_TYPE_GPU)).size() == 1);
}

TEST_CASE("cache: AMD's variables are in the key, and clvk is not cached") {
    const test::temporary_directory directory;
    const auto cache = require_ok(clx::program_cache::open(directory.path()));
    {
        const fake::fixture driver("gpu+amd");
        const fake::context_fixture f;
        require_ok(cache.build(f.context, fake::kernels));
        for (const char* name : {"AMD_GPU_FORCE_SINGLE_FP_DENORM", "GPU_ENABLE_WAVE32_MODE", "GPU_ENABLE_WGP_MODE"}) {
            const fake::scoped_variable variable(name, "0");
            require_ok(cache.build(f.context, fake::kernels));
        }
        CHECK(cache.stats().misses == 4);
    }
    const fake::fixture driver("gpu+clvk");
    require_ok(cache.build(fake::context_fixture().context, fake::kernels));
    CHECK(cache.stats().uncached == 1);
}

} // namespace vendors_test
