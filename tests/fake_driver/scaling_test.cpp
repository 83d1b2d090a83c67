// The number of driver calls and of steps, which must not grow with the objects that a call does not involve.
#include "context_fixture.hpp"

#include <algorithm>
#include <random>

namespace scaling_test {

using clx::detail::interval_node;
using test::expect_error;
using test::require_ok;

constexpr cl_int wait_list_error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

/// An out-of-order queue with `command_count` fills, each of which waits for its own user event.
struct pending_commands : fake::context_fixture {
    explicit pending_commands(std::size_t command_count) {
        for (std::size_t i = 0; i < command_count; ++i) {
            user_events.push_back(require_ok(clx::event::create_user(context)));
            require_ok(b.fill(unordered.after(user_events.back()), 1.0F));
        }
    }

    clx::queue unordered = require_ok(clx::queue::create(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    std::vector<clx::event> user_events;
};

TEST_CASE("scaling: reads and maps beside pending commands") {
    const fake::fixture driver;
    constexpr std::size_t command_count = 300;
    constexpr std::size_t call_count = 16;
    const pending_commands f(command_count);
    for (const bool is_map : {false, true}) {
        driver->reset();
        for (std::size_t i = 0; i < call_count; ++i) {
            CHECK((is_map ? require_ok(f.a.map(f.unordered))[0] : require_ok(f.a.read_one(f.unordered, 0))) == 1.5F);
            // A mapping's destructor searches for an unfinished user event, from the oldest or the newest.
            for (const std::size_t index : {i, command_count - 1 - i})
                if (is_map) require_ok(f.user_events[index].set_status(CL_COMPLETE));
        }
        // The first calls may pay for the commands. A map makes two checks, each of about 64 polls.
        CHECK(driver->get_call_count("clGetEventInfo") <= (2 * command_count) + (call_count * (is_map ? 140 : 70)));
    }
    for (std::size_t i = call_count; i < command_count - call_count; ++i)
        require_ok(f.user_events[i].set_status(CL_COMPLETE));
    require_ok(f.unordered.finish());
}

TEST_CASE("scaling: a failure among many pending commands is reported once") {
    const fake::fixture driver;
    const pending_commands f(150);
    const auto fail_in_c = [&](std::size_t index) {
        REQUIRE(clx::detail::api::clSetUserEventStatus(f.user_events[index].get(), -1) == CL_SUCCESS);
    };
    require_ok(f.a.read(f.unordered));
    require_ok(f.user_events[0].set_status(-1));
    expect_error(f.a.read(f.unordered), wait_list_error);
    require_ok(f.user_events[1].set_status(-1));
    expect_error(f.a.map(f.unordered), wait_list_error);

    fail_in_c(2);
    int failure_count = 0;
    for (int i = 0; i < 6; ++i) failure_count += f.a.read(f.unordered) ? 0 : 1;
    CHECK(failure_count == 1);

    // A map depends on the barrier, so it reports the failure at once.
    require_ok(clx::barrier(f.unordered.after(f.user_events[3])));
    fail_in_c(3);
    expect_error(f.a.map(f.unordered), wait_list_error);

    fail_in_c(4);
    for (std::size_t i = 5; i < f.user_events.size(); ++i) require_ok(f.user_events[i].set_status(CL_COMPLETE));
    expect_error(f.unordered.finish(), wait_list_error);
    require_ok(f.unordered.finish());
}

/// Returns the most nodes that a search of the tree `root` passes.
int get_height(const interval_node* root) {
    return root != nullptr ? 1 + std::max(get_height(root->left), get_height(root->right)) : 0;
}

TEST_CASE("scaling: a search among live mappings takes logarithmic steps") {
    const fake::fixture driver;
    const fake::context_fixture f;
    constexpr std::size_t mapping_count = 512;
    const auto data = require_ok(clx::buffer<float>::create(f.context, 2 * mapping_count));
    std::vector<clx::mapping<float>> mappings;
    mappings.reserve(mapping_count);
    for (std::size_t i = 0; i < mapping_count; ++i)
        mappings.push_back(require_ok(data.map(f.queue, i % 2 == 0 ? CL_MAP_READ : CL_MAP_WRITE, 2 * i, 1)));
    // Each tree has 256 nodes, and an expected height of 17.
    for (const interval_node* const root : clx::detail::handle_access::get_metadata(data).view.allocation->mappings) {
        CHECK(get_height(root) >= 9);
        CHECK(get_height(root) < 48);
    }
    for (std::size_t index = 0; index < data.size(); index += 7) {
        CHECK(static_cast<bool>(data.read_one(f.queue, index)) == (index % 4 != 2));
        CHECK(static_cast<bool>(data.write_one(f.queue, index, 1.0F)) == (index % 2 != 0));
    }
}

TEST_CASE("interval tree: finds the same intervals as a linear search") {
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::vector<interval_node> nodes(200);
    interval_node* root = nullptr;
    for (int step = 0; step < 4000; ++step) {
        interval_node& node = nodes[random() % nodes.size()];
        if (node.owner != nullptr) {
            root = erase_interval(root, node);
            node = {};
        } else {
            const std::uintptr_t start = random() % 1000;
            node = {start, start + (random() % (step % 50 == 0 ? 500 : 10)), &node};
            root = insert_interval(root, node);
        }
        const std::uintptr_t end_bound = random() % 1000;
        const std::uintptr_t start_bound = end_bound + (random() % 8);
        const auto is_even = [](const void* owner, const void* /*data*/) noexcept {
            return static_cast<const interval_node*>(owner)->end % 2 == 0;
        };
        const interval_node* expected = nullptr;
        for (const interval_node& candidate : nodes)
            if (candidate.start < start_bound && candidate.end > end_bound && is_even(&candidate, nullptr) &&
                (expected == nullptr || candidate.precedes(*expected)))
                expected = &candidate;
        REQUIRE(find_interval(root, {start_bound, end_bound, is_even, nullptr}) == expected);
    }
}

TEST_CASE("scaling: a kernel's signature and limits are queried once") {
    const fake::fixture driver;
    const fake::context_fixture f;
    driver->reset();
    clx::kernel kernels[] = {require_ok(clx::kernel::create(f.program, "add")), require_ok(f.add.clone())};
    for (const char* const function : {"clGetKernelArgInfo", "clGetKernelWorkGroupInfo", "clGetDeviceInfo"})
        CHECK(driver->get_call_count(function) == 0);
    for (clx::kernel& kernel : kernels)
        expect_error(kernel.launch(f.queue, 64, f.a, f.b, f.c, 1.0F), CL_INVALID_ARG_VALUE, {"'add'", "'n'", "uint"});
    CHECK(require_ok(clx::kernel::create(f.program, "scale")).parameters().size() == 2);
}

TEST_CASE("scaling: a kind of image is validated with the driver once") {
    const fake::fixture driver;
    const fake::context_fixture f;
    require_ok(clx::image2d::create(f.context, fake::float_format, {8, 8}));
    driver->reset();
    require_ok(clx::image2d::create(f.context, fake::float_format, {16, 4}));
    expect_error(clx::image2d::create(f.context, fake::float_format, {1U << 30U, 1}), CL_INVALID_IMAGE_SIZE, {"limit"});
    for (const char* const function : {"clGetSupportedImageFormats", "clGetDeviceInfo"})
        CHECK(driver->get_call_count(function) == 0);
    expect_error(clx::image2d::create(f.context, {CL_RGB, CL_FLOAT}, {8, 8}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
    expect_error(clx::image1d::create(f.context, fake::float_format, {8, 8}), CL_INVALID_IMAGE_SIZE, {"limit"});
}

TEST_CASE("kernel: a parameter name longer than the first query's buffer is read") {
    const fake::fixture driver;
    const clx::context context = require_ok(clx::context::create());
    for (const std::size_t length : {127U, 128U, 300U}) {
        const std::string name(length, 'x');
        const auto program = require_ok(clx::program::build(context, "kernel void k(float " + name + ") {}"));
        CHECK(require_ok(clx::kernel::create(program, "k")).parameters()[0].name == name);
    }
}

TEST_CASE("kernel: a rebuild through the raw handle is detected") {
    const fake::fixture driver;
    const clx::context context = require_ok(clx::context::create());
    const clx::program program = require_ok(clx::program::build(context, "kernel void k(float x) {}"));
    CHECK(require_ok(clx::kernel::create(program, "k")).is_checked());
    REQUIRE(clx::detail::api::clBuildProgram(program.get(), 0U, nullptr, "-cl-kernel-arg-info -DOTHER", nullptr,
                                             nullptr) == CL_SUCCESS);
    driver->reset();
    CHECK(require_ok(clx::kernel::create(program, "k")).is_checked());
    CHECK(driver->get_call_count("clGetKernelArgInfo") != 0);
}

} // namespace scaling_test
