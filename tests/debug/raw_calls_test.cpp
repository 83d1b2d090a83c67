// Valid programs that access memory, or wait, in ways that the check cannot track. It must change no result, and must
// not hang.
#include "solver_fixture.hpp"

#include <clx/extras/usm.hpp>

#include <atomic>

namespace checked::raw_calls {

constexpr const char* increment = "kernel void increment(global int* a, int step) { a[0] += step; }";

TEST_CASE("valid: argument set through the raw kernel handle") {
    const clx::queue queue = test::create_queue();
    const auto bound = test::create_buffer<int>({0});
    const auto other = test::create_buffer<int>({10});
    auto kernel = test::create_kernel(increment, "increment");
    require_ok(kernel.set_args(bound, 1));
    const cl_mem raw = other.get();
    REQUIRE(clx::detail::api::clSetKernelArg(kernel.get(), 0U, sizeof raw, static_cast<const void*>(&raw)) ==
            CL_SUCCESS);
    require_ok(kernel.launch(queue, 1));
    CHECK(require_ok(bound.read_one(queue, 0)) == 0);
    CHECK(require_ok(other.read_one(queue, 0)) == 11);
}

#if CL_TARGET_OPENCL_VERSION >= 200 && !defined(CLX_RUNTIME_LOADING)
TEST_CASE("valid: indirect USM access") {
    const auto memory = clx::usm<int>::create(test::get_context(), 1, clx::usm_kind::shared);
    SKIP_IF_UNSUPPORTED(memory);
    const clx::queue queue = test::create_queue();
    require_ok(memory->fill(queue, 0));
    auto kernel = test::create_kernel("kernel void k(global const ulong* table) { *(global int*)table[0] += 1; }", "k");
    constexpr cl_uint indirect_shared_access = 0x4202; // CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL
    const cl_bool yes = CL_TRUE;
    REQUIRE(clSetKernelExecInfo(kernel.get(), indirect_shared_access, sizeof yes, &yes) == CL_SUCCESS);
    require_ok(
        kernel.launch(queue, 1, test::create_buffer<cl_ulong>({reinterpret_cast<std::uintptr_t>(memory->get())})));
    CHECK(require_ok(memory->read(queue))[0] == 1);
}
#endif

TEST_CASE("valid: a write through a stored pointer takes effect once") {
    constexpr cl_uint svm_capabilities = 0x1053; // CL_DEVICE_SVM_CAPABILITIES
    constexpr cl_bitfield fine_grain_system = 1U << 2U;
    SKIP_UNLESS((test::get_device().info<cl_bitfield>(svm_capabilities).value_or(0) & fine_grain_system) != 0,
                "the device has no system SVM");
    struct link {
        int* counter;
    };
    const clx::queue queue = test::create_queue();
    for (const std::string declarations :
         {"typedef struct { global int* counter; } link;",
          sizeof(void*) == 8 ? "typedef struct { ulong counter; } link;" : "typedef struct { uint counter; } link;",
          "typedef global int* pointer; struct inner { pointer counter; }; typedef struct inner link;"}) {
        INFO(declarations);
        int counter = 0;
        auto kernel = test::create_kernel(
            declarations + "kernel void k(global link* links) { *(global int*)links->counter += 1; }", "k");
        require_ok(kernel.launch(queue, 1, test::create_buffer<link>({{&counter}})));
        require_ok(queue.finish());
        CHECK(counter == 1);
    }
}

TEST_CASE("valid: program-scope variables change once per launch") {
    SKIP_UNLESS(!test::is_driver("rusticl"), "Rusticl builds such variables, but does not keep them");
    const char* const declarations[] = {"int (n);", "constant int one[] = {1}; typedef int T; T (n);",
                                        "#define STATE(name) int name\nSTATE(n);"};
    const clx::queue queue = test::create_queue();
    constexpr cl_uint largest_variable = 0x104D; // CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE
    // PoCL 7 has no 2.0, and allows them without an option.
    const char* const options =
        test::get_device().info<std::size_t>(largest_variable) != 0U && test::is_driver("Portable") ? ""
                                                                                                    : "-cl-std=CL2.0";
    for (const std::string declaration : declarations) {
        INFO(declaration);
        const auto program = clx::program::build(test::get_context(),
                                                 declaration + "\nkernel void k(global int* a) { *a = ++n; }", options);
        SKIP_UNLESS(program.has_value(), "the device has no program-scope variables");
        const auto out = test::create_buffer<int>({0});
        require_ok(require_ok(clx::kernel::create(*program, "k")).launch(queue, 1, out));
        CHECK(require_ok(out.read_one(queue, 0)) == 1);
    }
}

TEST_CASE("valid: user event outside the history window") {
    SKIP_UNLESS(test::supports_queue_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                "the device has no out-of-order queue");
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind hangs on a command behind a user event");
    const clx::queue queue = test::create_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const auto user_event = require_ok(clx::event::create_user(test::get_context()));
    const auto data = test::create_buffer<int>({0});
    const auto other = solver_fixture::create_uninitialized<int>(1100);
    require_ok(data.fill(queue.after(user_event), 1));
    for (std::size_t i = 0; i < other.size(); ++i) require_ok(other.fill(queue, 0, i, 1));
    require_ok(clx::barrier(queue));
    require_ok(test::create_kernel(increment, "increment").launch(queue, 1, data, 1));
    require_ok(user_event.set_status(CL_COMPLETE));
    require_ok(queue.finish());
    CHECK(require_ok(data.read_one(queue, 0)) == 2);
}

#if CL_TARGET_OPENCL_VERSION >= 200
TEST_CASE("valid: launches after a kernel that spins on the host") {
    const auto flag = clx::svm<int>::create(test::get_context(), 1,
                                            CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
    SKIP_UNLESS(flag.has_value(), "the device has no SVM with atomics");
    flag->get()[0] = 0;
    const clx::queue queue = test::create_queue();
    const clx::queue other = test::create_queue();
    const auto behind = test::create_buffer<int>({0});
    const auto beside = test::create_buffer<int>({0});
    auto kernel = test::create_kernel(increment, "increment");
    // Enough groups to take every thread of a CPU device.
    require_ok(test::create_kernel("kernel void k(volatile global int* s) { while (atomic_add(s, 0) == 0) {} }", "k")
                   .launch(queue, clx::ndrange(256).local(1), *flag));
    require_ok(kernel.launch(other, 1, beside, 2));
    require_ok(kernel.launch(queue, 1, behind, 1));
    *static_cast<volatile int*>(flag->get()) = 1;
    CHECK(require_ok(behind.read_one(queue, 0)) == 1);
    CHECK(require_ok(beside.read_one(other, 0)) == 2);
}
#endif

} // namespace checked::raw_calls
