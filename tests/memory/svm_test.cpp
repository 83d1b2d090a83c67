#include "device.hpp"

#include <array>
#include <cstdint>

namespace svm_test {

inline constexpr const char* increment = "kernel void k(global int* a) { a[get_global_id(0)] += 1; }";
inline constexpr cl_mem_flags fine_grain = 1U << 10U; // CL_MEM_SVM_FINE_GRAIN_BUFFER

#define MAKE_OR_SKIP(name, ...)                                                                                        \
    auto name##_result = __VA_ARGS__;                                                                                  \
    SKIP_IF_UNSUPPORTED(name##_result);                                                                                \
    auto name = test::require_ok(std::move(name##_result))

TEST_CASE("svm: transfer commands and kernel arguments") {
    MAKE_OR_SKIP(data, clx::svm<int>::create(test::get_context(), 6));
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(increment);
    auto kernel = test::require_ok(clx::kernel::create(program, "k"));
    auto typed = test::require_ok(clx::typed_kernel<void(int*)>::create(program, "k"));
    test::require_ok(data.fill(queue, 0));
    test::require_ok(data.write(queue, std::vector{10, 20}, 1));
    test::require_ok(data.map(queue)).begin()[5] = 50;
    test::require_ok(kernel.launch(queue, 6, data));
    test::require_ok(typed.launch(queue, 6, data));
    test::require_ok(kernel.set_arg(0, data));
    test::require_ok(test::require_ok(kernel.clone()).launch(queue, 6));
    const auto copy = test::require_ok(clx::svm<int>::create(test::get_context(), 6));
    test::require_ok(data.copy_to(queue, copy));
    CHECK(test::require_ok(test::require_ok(copy.read_async(queue)).get()) == std::vector{3, 13, 23, 3, 3, 53});

    test::expect_error(data.write(queue, std::vector<int>(7)), CL_INVALID_VALUE, {"7 elements", "SVM", "has 6"});
    test::expect_error(kernel.launch(queue, 1, test::require_ok(clx::svm<float>::create(test::get_context(), 1))),
                       CL_INVALID_ARG_VALUE, {"svm<float>"});
    test::expect_error(kernel.launch(queue, 1, clx::svm<int>()), CL_INVALID_MEM_OBJECT, {"svm<int>", "empty"});
    test::expect_error(clx::svm<int>::create(test::get_context(), SIZE_MAX / 2), CL_INVALID_BUFFER_SIZE, {"overflows"});
    test::expect_error(clx::svm<int>::create(test::get_context(), 1, fine_grain << 1U), CL_INVALID_VALUE,
                       {"CL_MEM_SVM_ATOMICS", "CL_MEM_SVM_FINE_GRAIN_BUFFER"});
    CHECK(test::require_ok(test::require_ok(clx::svm<int>::create(test::get_context(), 0)).read(queue)).empty());

    using triple = std::array<char, 3>;
    const auto triples = test::require_ok(clx::svm<triple>::create(test::get_context(), 11));
    test::require_ok(triples.fill(queue, {1, 2, 3}));
    CHECK((test::require_ok(triples.read(queue)) == std::vector<triple>(11, {1, 2, 3})));
}

TEST_CASE("svm: a buffer for a parameter that was SVM") {
    MAKE_OR_SKIP(shared_data, clx::svm<int>::create(test::get_context(), 2));
    const auto buffer = test::require_ok(clx::buffer<int>::create(test::get_context(), std::vector{10, 20}));
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(increment);
    auto kernel = test::require_ok(clx::kernel::create(program, "k"));
    test::require_ok(shared_data.fill(queue, 0));
    test::require_ok(kernel.launch(queue, 2, shared_data));
    if (const clx::result<void> launched = kernel.launch(queue, 2, buffer); !launched) {
        REQUIRE(test::is_driver("NVIDIA"));
        test::expect_error(launched, CL_INVALID_KERNEL_ARGS, {"SVM", "create another kernel"});
        test::require_ok(test::require_ok(clx::kernel::create(program, "k")).launch(queue, 2, buffer));
    }
    test::require_ok(kernel.launch(queue, 2, shared_data));
    CHECK(test::require_ok(shared_data.read(queue)) == std::vector{2, 2});
    CHECK(test::require_ok(buffer.read(queue)) == std::vector{11, 21});
}

TEST_CASE("svm: slice offset and lifetime") {
    MAKE_OR_SKIP(parent, clx::svm<int>::create(test::get_context(), 6));
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel(increment, "k");
    const auto slice = test::require_ok(test::require_ok(parent.slice(1)).slice(2, 2));
    CHECK(slice.get() == parent.get() + 3);
    test::require_ok(parent.fill(queue, 0));
    test::require_ok(slice.fill(queue, 5));
    test::require_ok(kernel.set_arg(0, slice));
    test::require_ok(test::require_ok(kernel.clone()).launch(queue, 1));
    test::require_ok(kernel.launch(queue, 2, slice));
    CHECK(test::require_ok(parent.read(queue)) == std::vector{0, 0, 0, 7, 6, 0});
    test::expect_error(parent.slice(5, 2), CL_INVALID_VALUE, {"slice", "2 elements", "has 6"});
    parent = {};
    CHECK(test::require_ok(slice.read(queue)) == std::vector{7, 6});

    using triple = std::array<char, 3>;
    const auto triples = test::require_ok(test::require_ok(clx::svm<triple>::create(test::get_context(), 4)).slice(1));
    test::require_ok(triples.fill(queue, {1, 2, 3}));
    CHECK((test::require_ok(triples.read(queue)) == std::vector<triple>(3, {1, 2, 3})));
}

TEST_CASE("svm: fine-grained memory needs no map") {
    MAKE_OR_SKIP(data, clx::svm<int>::create(test::get_context(), 2, CL_MEM_READ_WRITE | fine_grain));
    const clx::queue queue = test::create_queue();
    data.get()[0] = 1;
    data.get()[1] = 2;
    test::require_ok(test::create_kernel(increment, "k").launch(queue, 2, data));
    test::require_ok(queue.finish());
    CHECK(data.get()[1] == 3);
}

TEST_CASE("svm: destructor waits for every queue") {
    MAKE_OR_SKIP(data, clx::svm<int>::create(test::get_context(), 1 << 20));
    const clx::queue first = test::create_queue();
    const clx::queue second = test::create_queue();
    clx::kernel kernel = test::create_kernel(increment, "k");
    clx::event filled;
    clx::event completion_event;
    test::require_ok(data.fill(first.signal(filled), 0));
    test::require_ok(kernel.set_arg(0, data));
    data = {};
    test::require_ok(kernel.launch(second.after(filled), 1 << 20));
    test::require_ok(kernel.launch(second.signal(completion_event), 1 << 20));
    kernel = {};
    CHECK(test::require_ok(completion_event.info<CL_EVENT_COMMAND_EXECUTION_STATUS>()) == CL_COMPLETE);
}

TEST_CASE("svm: set_indirect") {
    MAKE_OR_SKIP(pointee, clx::svm<int>::create(test::get_context(), 1));
    const clx::queue queue = test::create_queue();
    const auto pointers = test::require_ok(clx::svm<int*>::create(test::get_context(), 1));
    const std::string address = sizeof(int*) == 8 ? "ulong" : "uint";
    clx::kernel kernel =
        test::create_kernel("kernel void k(global " + address + "* p) { *(global int*)p[0] = 42; }", "k");
    test::require_ok(pointers.fill(queue, pointee.get()));
    test::require_ok(kernel.set_indirect({pointee, pointers}));
    test::require_ok(test::require_ok(kernel.clone()).launch(queue, 1, pointers));
    CHECK(test::require_ok(pointee.read(queue)) == std::vector{42});
    test::expect_error(kernel.set_indirect({clx::svm<int>()}), CL_INVALID_MEM_OBJECT, {"empty"});
    test::require_ok(kernel.set_indirect({pointers}));
    test::require_ok(pointee.enqueue_free(queue));
    test::require_ok(queue.finish());
    // Some drivers reject an empty list.
    if (const auto cleared = kernel.set_indirect({}); !cleared)
        test::expect_error(cleared, CL_INVALID_VALUE, {"clSetKernelExecInfo"});
}

TEST_CASE("svm: share, detach, adopt, migrate and enqueue_free") {
    MAKE_OR_SKIP(data, clx::svm<int>::create(test::get_context(), 4));
    const clx::queue queue = test::create_queue();
    int* const raw = data.detach();
    CHECK_FALSE(data);
    data = test::require_ok(clx::svm<int>::adopt(test::get_context(), raw, 4));
    auto shared_owner = test::require_ok(data.share());
    test::require_ok(shared_owner.fill(queue, 3));
    const auto migrated = data.migrate(queue);
    CHECK((migrated.has_value() || test::is_unsupported(migrated)));
    CHECK(test::require_ok(data.read(test::create_queue().after(
              test::require_ok(shared_owner.read_async(queue)).event()))) == std::vector<int>(4, 3));
    test::expect_error(data.enqueue_free(queue), CL_INVALID_OPERATION, {"another owner"});
    shared_owner = {};
    clx::event completion_event;
    test::require_ok(data.enqueue_free(queue.signal(completion_event)));
    CHECK_FALSE(data);
    test::require_ok(completion_event.wait());
}

TEST_CASE("pipe: packets between kernels") {
    MAKE_OR_SKIP(packets, clx::pipe<int>::create(test::get_context(), 16));
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(R"(
        kernel void put(write_only pipe int out) { for (int i = 0; i < 4; ++i) write_pipe(out, &i); }
        kernel void take(read_only pipe int in, global int* a) {
            for (int i = 0; i < 4; ++i) { int x = -1; read_pipe(in, &x); a[i] = x; }
        })",
                                                     "-cl-std=CL2.0");
    auto put = test::require_ok(clx::kernel::create(program, "put"));
    auto take = test::require_ok(clx::kernel::create(program, "take"));
    const auto data = test::create_buffer(std::vector<int>(4));
    test::require_ok(put.launch(queue, 1, packets));
    test::require_ok(take.launch(queue, 1, test::require_ok(clx::pipe<int>::retain(packets.get())), data));
    CHECK(test::require_ok(data.read(queue)) == test::iota<int>(4));
    CHECK(test::require_ok(packets.info<0x1120>()) == sizeof(int)); // CL_PIPE_PACKET_SIZE
    test::expect_error(put.launch(queue, 1, data), CL_INVALID_ARG_VALUE, {"pipe int", "buffer<int>"});
    test::expect_error(put.launch(queue, 1, test::require_ok(clx::pipe<float>::create(test::get_context(), 1))),
                       CL_INVALID_ARG_VALUE, {"pipe<float>"});
    test::expect_error(clx::pipe<int>::create(test::get_context(), 0), -69, {"packets"});
    test::expect_error(clx::pipe<char>::retain(packets.get()), -69, {"4 bytes, not 1"});
}

#undef MAKE_OR_SKIP

} // namespace svm_test
