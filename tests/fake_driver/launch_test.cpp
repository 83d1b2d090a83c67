// The driver calls that a launch makes.
#include "context_fixture.hpp"
#include "host_memory.hpp"

#include <array>
#include <cstring>

namespace launch_test {

using test::expect_error;
using test::require_ok;

template <class Launch>
void check_five_calls(const fake::fixture& driver, unsigned wait_count, Launch launch) {
    require_ok(launch());
    driver->reset();
    const std::size_t before = fake::host_memory::get_allocation_count();
    const bool launched = launch().has_value();
    const std::size_t allocations = fake::host_memory::get_allocation_count() - before;
    CHECK(launched);
    CHECK(allocations == 0);
    CHECK(driver->get_call_count(nullptr) == 5);
    CHECK(driver->get_call_count("clSetKernelArg") == 4);
    CHECK(driver->get_launch_count() == 1);
    CHECK(driver->get_launch(0).wait_count == wait_count);
    CHECK_FALSE(driver->get_launch(0).returns_event);
}

TEST_CASE("launch: five calls, no allocation and no event") {
    const fake::fixture driver;
    fake::context_fixture f;
    auto typed =
        require_ok(clx::typed_kernel<void(const float*, const float*, float*, cl_uint)>::create(f.program, "add"));
    clx::event first;
    clx::event second;
    require_ok(clx::marker(f.queue.signal(first)));
    require_ok(clx::marker(f.queue.signal(second)));
    check_five_calls(driver, 0, [&] { return f.add.launch(f.queue, 64, f.a, f.b, f.c, 64U); });
    check_five_calls(driver, 0, [&] { return f.add.launch(f.queue, clx::ndrange(64).local(32), f.a, f.b, f.c, 64U); });
    check_five_calls(driver, 2, [&] { return f.add.launch(f.queue.after(first, second), 64, f.a, f.b, f.c, 64U); });
    check_five_calls(driver, 0, [&] { return typed.launch(f.queue, 64, f.a, f.b, f.c, 64); });
    check_five_calls(driver, 0, [&] { return f.add.launch(f.queue, clx::ndrange(64).offset(3), f.a, f.b, f.c, 64U); });
    check_five_calls(driver, 0,
                     [&] { return f.add.launch(f.queue, clx::ndrange(100'003).exact(), f.a, f.b, f.c, 0U); });
    check_five_calls(driver, 0, [&] { return f.add.launch(f.queue, 64, f.a, f.b, f.c, f.a.size()); });
    std::size_t size = 0;
    check_five_calls(driver, 0, [&] { return f.add.launch(f.queue, size += 1 << 20, f.a, f.b, f.c, 64U); });
}

TEST_CASE("launch: range and arguments reach the driver") {
    const fake::fixture driver;
    fake::context_fixture f;
    for (const int first : {5, 7})
        require_ok(f.add.launch(f.queue, clx::ndrange(1000).local(256).padded().offset(first), f.a, f.b, f.c, 1000U));
    CHECK(driver->get_launch(0).offset[0] == 5);
    const fake::launch recorded = driver->get_launch(1);
    CHECK(std::string(recorded.kernel) == "add");
    CHECK(recorded.dimensions == 1);
    CHECK(recorded.global[0] == 1024);
    CHECK(recorded.local[0] == 256);
    CHECK(recorded.offset[0] == 7);
    const cl_mem expected_buffer = f.c.get();
    const cl_uint expected_count = 1000;
    CHECK(std::memcmp(recorded.arguments[2].bytes, static_cast<const void*>(&expected_buffer), sizeof(void*)) == 0);
    CHECK(std::memcmp(recorded.arguments[3].bytes, &expected_count, sizeof expected_count) == 0);
}

TEST_CASE("launch: prime size is split and profiled as one command") {
    const fake::fixture driver;
    fake::context_fixture f;
    constexpr std::size_t prime = 1'000'003;
    clx::event event;
    require_ok(f.add.launch(f.queue.signal(event), prime, f.a, f.b, f.c, 0U));
    REQUIRE(driver->get_launch_count() == 2);
    CHECK(driver->get_launch(0).global[0] % 256 == 0);
    CHECK(driver->get_launch(1).offset[0] == driver->get_launch(0).global[0]);
    CHECK(driver->get_launch(1).offset[0] + driver->get_launch(1).global[0] == prime);
    CHECK(require_ok(event.duration_ns()) >= 2 * fake::command_duration_ns);
}

TEST_CASE("launch: splitting is per kernel and survives save and load") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto built =
        require_ok(clx::program::build(f.context, "kernel void each(global float* a) { a[get_global_id(0)] = 1; }"
                                                  "kernel void sum(global float* a) { barrier(0); }"));
    const test::temporary_directory directory;
    require_ok(built.save(directory / "program"));
    const auto loaded = require_ok(clx::program::load(f.context, directory / "program"));
    for (const clx::program* const program : {&built, &loaded}) {
        driver->reset();
        require_ok(require_ok(clx::kernel::create(*program, "sum")).launch(f.queue, 100'003, f.a));
        CHECK(driver->get_launch_count() == 1);
        require_ok(require_ok(clx::kernel::create(*program, "each")).launch(f.queue, 100'003, f.a));
        CHECK(driver->get_launch_count() == 3);
    }
}

TEST_CASE("launch: built-in parameter types need no probe") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const std::string source = "#define T float\nkernel void k(global T* a, global void* b, unsigned int n) {}";
    driver->reset();
    const auto built = require_ok(clx::program::build(f.context, source));
    CHECK(driver->get_call_count(nullptr) == 2);
    std::size_t size = 0;
    CHECK(clx::detail::api::clGetProgramInfo(built.get(), cl_program_info{CL_PROGRAM_SOURCE}, std::size_t{0}, nullptr,
                                             &size) == CL_SUCCESS);
    CHECK(size == source.size() + 1);
}

TEST_CASE("launch: only sizes with poor default work-groups are split") {
    for (const std::string device_type : {"gpu", "cpu"}) {
        const fake::fixture driver(device_type.c_str());
        const fake::context_fixture f;
        const char* const source = "kernel void k(global float* a) { a[get_global_id(0) + get_global_id(1)] += 1; }";
        auto k = require_ok(clx::kernel::create(require_ok(clx::program::build(f.context, source)), "k"));
        const auto count_launches = [&](const clx::ndrange& range) {
            driver->reset();
            require_ok(k.launch(f.queue, range, f.a));
            return driver->get_launch_count();
        };
        INFO(device_type);
        for (const clx::ndrange& range : {clx::ndrange(1920, 1080), {4350}, {100'100}})
            CHECK(count_launches(range) == 1);
        CHECK(count_launches(16 * 62'501) == 2);
        CHECK(count_launches(clx::ndrange(100'003).exact()) == 1);
        CHECK(driver->get_launch(0).local[0] == 0);
        CHECK(count_launches(100'003) == 2);
    }
}

TEST_CASE("launch: repeated launch tracks each SVM argument") {
    SKIP_BELOW_TARGET(200);
    const fake::fixture driver;
    fake::context_fixture f;
    auto typed =
        require_ok(clx::typed_kernel<void(const float*, const float*, float*, cl_uint)>::create(f.program, "add"));
    for (std::size_t released_index = 0; released_index < 2; ++released_index) {
        std::array memory{require_ok(clx::svm<float>::create(f.context, f.count)),
                          require_ok(clx::svm<float>::create(f.context, f.count))};
        clx::event event;
        for (int iteration = 0; iteration < 2; ++iteration) {
            require_ok(f.add.launch(f.queue, 64, memory[0], memory[1], f.c, 64U));
            require_ok(typed.launch(f.queue.signal(event), 64, memory[0], memory[1], f.c, 64));
        }
        require_ok(event.wait());
        require_ok(f.add.launch(f.queue, 64, memory[0], memory[1], f.c, 64U));
        CHECK(driver->get_in_flight_count() == 1);
        memory.at(released_index) = {};
        CHECK(driver->get_in_flight_count() == 0);
    }
}

TEST_CASE("launch: local memory limit is checked before the enqueue") {
    const fake::fixture driver;
    const fake::context_fixture f;
    auto gather =
        require_ok(clx::kernel::create(require_ok(clx::program::build(f.context, fake::gather_kernel)), "gather"));
    constexpr std::size_t capacity = fake::local_memory_size / sizeof(float);
    require_ok(gather.launch(f.queue, 64, f.a, clx::local<float>(capacity)));
    expect_error(gather.launch(f.queue, 64, f.a, clx::local<float>(capacity + 1)), CL_OUT_OF_RESOURCES,
                 {"gather", std::to_string(fake::local_memory_size + sizeof(float))});
    CHECK(driver->get_call_count("clEnqueueNDRangeKernel") == 1);
}

TEST_CASE("launch: argument count is checked without signatures") {
    const fake::fixture driver("gpu+no_signatures");
    fake::context_fixture f;
    CHECK_FALSE(f.add.is_checked());
    expect_error(f.add.launch(f.queue, 64, f.a, f.b, f.c), CL_INVALID_KERNEL_ARGS, {"add", "4", "3"});
    CHECK(f.add.launch(f.queue, 64, f.a, f.b, f.c, 64U));
}

TEST_CASE("launch: saved program preserves signatures") {
    const fake::fixture driver;
    const fake::context_fixture f;
    const auto raw =
        require_ok(clx::program::from_binaries(f.context, require_ok(f.program.info<CL_PROGRAM_BINARIES>())));
    CHECK_FALSE(require_ok(clx::kernel::create(raw, "scale")).is_checked());
    const test::temporary_directory directory;
    require_ok(f.program.save(directory / "program"));
    auto scale =
        require_ok(clx::kernel::create(require_ok(clx::program::load(f.context, directory / "program")), "scale"));
    CHECK(scale.is_checked());
    expect_error(scale.launch(f.queue, 64, f.a, 2), CL_INVALID_ARG_VALUE, {"factor", "float"});
}

TEST_CASE("launch: saved program of another device is rejected") {
    const fake::fixture driver("cpu,gpu");
    const fake::context_fixture f;
    const test::temporary_directory directory;
    require_ok(f.program.save(directory / "program"));
    const auto other_context = require_ok(clx::context::create(require_ok(clx::find_device("cpu"))));
    expect_error(clx::program::load(other_context, directory / "program"), clx::errc::invalid_saved_program);
    CHECK(driver->get_call_count("clCreateProgramWithBinary") == 0);
}

} // namespace launch_test
