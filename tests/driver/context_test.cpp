#include "device.hpp"

#include <atomic>
#include <memory>

namespace context_test {

TEST_CASE("context: create from a device, a list or a type") {
    const clx::device& device = test::get_device();
    CHECK((test::require_ok(clx::context::create(device)).devices()[0] == device));
    CHECK(test::require_ok(clx::context::create(std::vector{device})).devices().size() == 1);
    const auto platform_property = reinterpret_cast<cl_context_properties>(device.platform().get());
    const clx::context with_properties =
        test::require_ok(clx::context::create({device}, {CL_CONTEXT_PLATFORM, platform_property}));
    CHECK(test::require_ok(with_properties.info<CL_CONTEXT_PROPERTIES>()).at(1) == platform_property);
    const clx::context by_type = test::require_ok(clx::context::create(device.platform(), CL_DEVICE_TYPE_ALL));
    CHECK(by_type.devices().size() == test::require_ok(device.platform().devices()).size());

    test::expect_error(clx::context::create(clx::device()), CL_INVALID_DEVICE, {"empty"});
    test::expect_error(clx::context::create(std::vector<clx::device>()), CL_INVALID_VALUE, {"at least one device"});
    test::expect_error(clx::context::create(clx::platform(), CL_DEVICE_TYPE_ALL), CL_INVALID_PLATFORM, {"empty"});
    // Oclgrind ignores a property that it does not know.
    if (const auto with_unknown_property = clx::context::create({device}, {0x7FFF, 1}); !with_unknown_property)
        test::expect_error(with_unknown_property, with_unknown_property.error().code(), {"property"});
    CHECK(clx::context().devices().empty());
}

TEST_CASE("context: error callback") {
    const auto report_count = std::make_shared<std::atomic<int>>();
    const clx::context context = test::require_ok(
        clx::context::create({test::get_device()}, {}, [report_count](std::string_view) { ++*report_count; }));
    const auto data = test::require_ok(clx::buffer<int>::create(context, std::vector{1, 2}));
    CHECK(test::require_ok(data.read(test::require_ok(clx::queue::create(context)))) == std::vector{1, 2});
    CHECK(report_count.use_count() == 2);
}

TEST_CASE("context: on_destroy callback") {
    const auto is_destroyed = std::make_shared<std::atomic<bool>>();
    {
        const clx::context context = test::require_ok(clx::context::create(test::get_device()));
        const auto attached = context.on_destroy([is_destroyed] { *is_destroyed = true; });
        SKIP_IF_UNSUPPORTED(attached);
        test::require_ok(attached);
        CHECK_FALSE(is_destroyed->load());
    }
    CHECK(test::wait_until([&] { return is_destroyed->load(); }));
}

TEST_CASE("handle: move, share, detach, adopt and retain") {
    const auto get_reference_count = [](const auto& data) {
        return test::require_ok(data.template info<CL_MEM_REFERENCE_COUNT>());
    };
    clx::buffer<int> first = test::create_buffer<int>({1, 2, 3});
    const cl_mem raw = first.get();
    clx::buffer<int> second = std::move(first);
    CHECK_FALSE(first); // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
    CHECK(first.size() == 0);
    {
        const clx::buffer<int> shared = test::require_ok(second.share());
        const auto retained = test::require_ok(clx::buffer<cl_short>::retain(raw));
        CHECK(shared.size() == 3);
        CHECK(retained.size() == 6);
        CHECK(get_reference_count(second) == 3);
    }
    CHECK(get_reference_count(second) == 1);
    CHECK(second.detach() == raw);
    CHECK_FALSE(second);
    test::expect_error(clx::buffer<double>::adopt(raw), CL_INVALID_BUFFER_SIZE, {"12 bytes", "8-byte"});
    test::expect_error(clx::buffer<double>::retain(raw), CL_INVALID_BUFFER_SIZE);
    test::expect_error(clx::image2d::retain(raw), CL_INVALID_MEM_OBJECT, {"CL_MEM_TYPE"});
    first = test::require_ok(clx::buffer<int>::adopt(raw));
    CHECK(get_reference_count(first) == 1);
    test::expect_error(second.share(), CL_INVALID_MEM_OBJECT, {"buffer is empty"});
    test::expect_error(clx::buffer<int>::adopt(nullptr), CL_INVALID_MEM_OBJECT, {"null"});
}

TEST_CASE("handle: retained raw handles interoperate") {
    const clx::queue original_queue = test::create_queue();
    const clx::kernel original_kernel =
        test::create_kernel("kernel void k(global int* a) { a[get_global_id(0)] = 7; }", "k");
    const auto context = test::require_ok(clx::context::retain(test::get_context().get()));
    const auto queue = test::require_ok(clx::queue::retain(original_queue.get()));
    auto kernel = test::require_ok(clx::kernel::retain(original_kernel.get()));
    const auto program = test::require_ok(clx::program::retain(test::require_ok(kernel.info<CL_KERNEL_PROGRAM>())));
    const auto data = test::require_ok(clx::buffer<int>::create(context, 4));
    clx::event done;
    test::require_ok(kernel.launch(queue.signal(done), 4, data));
    const auto retained_event = test::require_ok(clx::event::retain(done.get()));
    CHECK(test::require_ok(data.read(queue.after(retained_event))) == std::vector<int>(4, 7));
    CHECK(test::require_ok(clx::kernel::create(program, "k")).is_checked());
    test::expect_error(kernel.launch(queue, 4, 1.0F), CL_INVALID_ARG_VALUE, {"global int*"});
}

TEST_CASE("handle: queue and kernel retain their context and program") {
    const clx::queue queue =
        test::require_ok(clx::queue::create(test::require_ok(clx::context::create(test::get_device()))));
    const clx::context context = test::require_ok(queue.context());
    CHECK(context.get() == test::require_ok(queue.info<CL_QUEUE_CONTEXT>()));
    const auto kernel = test::require_ok(clx::kernel::create(
        test::require_ok(clx::program::build(context, "kernel void k(global int* a) { a[0] = 3; }")), "k"));
    const auto data = test::require_ok(clx::buffer<int>::create(context, 1));
    test::require_ok(test::require_ok(kernel.clone()).launch(queue, 1, data));
    CHECK(test::require_ok(data.read(queue)) == std::vector{3});
    CHECK_FALSE(clx::queue().device());
}

TEST_CASE("handle: operations on empty handles fail") {
    const clx::context context;
    const clx::queue queue;
    const clx::program program;
    const clx::event event;
    const clx::buffer<int> buffer;
    clx::kernel kernel;
    const clx::queue valid_queue = test::create_queue();
    const auto data = test::create_buffer<int>({1});
    const test::temporary_directory directory;
    const auto fragments = {std::string_view("is empty")};
    test::expect_error(clx::queue::create(context), CL_INVALID_CONTEXT, fragments);
    test::expect_error(clx::buffer<int>::create(context, 1), CL_INVALID_CONTEXT, fragments);
    test::expect_error(clx::svm<int>::create(context, 1), CL_INVALID_CONTEXT, fragments);
    test::expect_error(clx::program::build(context, ""), CL_INVALID_CONTEXT, fragments);
    test::expect_error(clx::program::load(context, "x"), CL_INVALID_CONTEXT, fragments);
    test::expect_error(clx::event::create_user(context), CL_INVALID_CONTEXT, fragments);
    test::expect_error(context.on_destroy([] {}), CL_INVALID_CONTEXT, fragments);
    test::expect_error(queue.finish(), CL_INVALID_COMMAND_QUEUE, {"queue is empty: it was moved from"});
    test::expect_error(queue.flush(), CL_INVALID_COMMAND_QUEUE, fragments);
    test::expect_error(data.read(queue), CL_INVALID_COMMAND_QUEUE, fragments);
    test::expect_error(clx::marker(queue), CL_INVALID_COMMAND_QUEUE, fragments);
    test::expect_error(buffer.read(valid_queue), CL_INVALID_MEM_OBJECT, fragments);
    test::expect_error(buffer.read_async(valid_queue), CL_INVALID_MEM_OBJECT, fragments);
    test::expect_error(buffer.map(valid_queue), CL_INVALID_MEM_OBJECT, fragments);
    test::expect_error(buffer.slice(0), CL_INVALID_MEM_OBJECT, fragments);
    test::expect_error(data.copy_to(valid_queue, buffer), CL_INVALID_MEM_OBJECT, fragments);
    test::expect_error(clx::svm<int>().fill(valid_queue, 1), CL_INVALID_MEM_OBJECT, fragments);
    test::expect_error(clx::image2d().read<float>(valid_queue), CL_INVALID_MEM_OBJECT, fragments);
    test::expect_error(clx::mapping<int>().unmap(valid_queue), CL_INVALID_MEM_OBJECT, fragments);
    test::expect_error(clx::kernel::create(program, "k"), CL_INVALID_PROGRAM, fragments);
    test::expect_error(clx::kernel::create_all(program), CL_INVALID_PROGRAM, fragments);
    test::expect_error(program.build_log(), CL_INVALID_PROGRAM, fragments);
    test::expect_error(program.save(directory / "p"), CL_INVALID_PROGRAM, fragments);
    test::expect_error(kernel.launch(valid_queue, 1, data), CL_INVALID_KERNEL, fragments);
    test::expect_error(kernel.set_arg(0, data), CL_INVALID_KERNEL, fragments);
    test::expect_error(kernel.clone(), CL_INVALID_KERNEL, fragments);
    test::expect_error(event.wait(), CL_INVALID_EVENT, fragments);
    test::expect_error(event.status(), CL_INVALID_EVENT, fragments);
    test::expect_error(event.duration_ns(), CL_INVALID_EVENT, fragments);
    test::expect_error(event.set_status(CL_COMPLETE), CL_INVALID_EVENT, fragments);
    test::expect_error(event.info<CL_EVENT_CONTEXT>(), CL_INVALID_EVENT, fragments);
    test::expect_error(clx::device_queue().make_default(), CL_INVALID_COMMAND_QUEUE, fragments);
}

} // namespace context_test
