#include "device.hpp"

#include <array>
#include <cstdint>
#include <random>

namespace launch_test {

/// Counts the visits to each id of a box that is `w` wide and `h` high.
inline constexpr const char* visit_source =
    "kernel void visit(global uchar* a, uint w, uint h) {"
    "    a[get_global_id(0) + w * (get_global_id(1) + h * get_global_id(2))] += 1; }";
inline constexpr const char* guarded_source = "kernel void k(global int* a, uint n) {"
                                              "    size_t i = get_global_id(0); if (i < n) a[i] = get_local_size(0); }";

static_assert(clx::ndrange(4, 5).offset(1, 2).global_offset(1) == 2 && clx::ndrange(4).local(2).padded().is_padded());

TEST_CASE("launch: an indivisible global size suggests padded()") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel(guarded_source, "k");
    const auto data = test::create_buffer(std::vector<int>(1000));
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::expect_error(kernel.launch(queue, clx::ndrange(1000000).local(256), data, 1000U),
                           CL_INVALID_WORK_GROUP_SIZE, {"kernel 'k'", "1000000", "256", "padded()"});
        test::require_ok(data.fill(queue, 0));
        test::require_ok(kernel.launch(queue, clx::ndrange(1000).local(64).padded(), data, 1000U));
        CHECK(test::require_ok(data.read(queue)) == std::vector<int>(1000, 64));
    }
}

TEST_CASE("launch: invalid ranges") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel(visit_source, "visit");
    const auto data = test::create_buffer(std::vector<cl_uchar>(8));
    const auto launch = [&](const clx::ndrange& range) { return kernel.launch(queue, range, data, 2U, 2U); };
    const std::size_t limit = test::require_ok(test::get_device().info<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::expect_error(launch(-256), CL_INVALID_GLOBAL_WORK_SIZE, {"global size is negative"});
        test::expect_error(launch({4, std::int8_t{-1}}), CL_INVALID_GLOBAL_WORK_SIZE, {"global size"});
        test::expect_error(launch(clx::ndrange(4).local(-2)), CL_INVALID_WORK_GROUP_SIZE, {"local size"});
        test::expect_error(launch(clx::ndrange(4).offset(-2)), CL_INVALID_GLOBAL_OFFSET, {"offset"});
        test::expect_error(launch(clx::ndrange(4).local(0).padded()), CL_INVALID_WORK_GROUP_SIZE, {"is 0"});
        test::expect_error(launch(clx::ndrange(4).padded()), CL_INVALID_WORK_GROUP_SIZE, {"needs a local size"});
        test::expect_error(launch(clx::ndrange(4, 4).local(2)), CL_INVALID_WORK_DIMENSION, {"2 dimensions"});
        test::expect_error(launch(clx::ndrange(SIZE_MAX - 1).local(4).padded()), CL_INVALID_GLOBAL_WORK_SIZE,
                           {"size_t"});
        test::expect_error(launch(clx::ndrange(SIZE_MAX / 2, 4).local(1, 1)), CL_INVALID_GLOBAL_WORK_SIZE, {"size_t"});
        test::expect_error(launch(SIZE_MAX), CL_INVALID_GLOBAL_WORK_SIZE, {"size_t"});
        test::expect_error(launch(clx::ndrange(256).offset(SIZE_MAX - 255)), CL_INVALID_GLOBAL_WORK_SIZE, {"size_t"});
        const auto oversized_result = launch(clx::ndrange(2 * limit).local(2 * limit));
        REQUIRE_FALSE(oversized_result.has_value());
        test::expect_error(oversized_result, oversized_result.error().code(),
                           {"exceeds the limit", std::to_string(limit), std::to_string(2 * limit)});
        test::require_ok(launch({2U, 2L, std::uint8_t{2}}));
    }
    CHECK(test::require_ok(data.read(queue)) == std::vector<cl_uchar>(8, 2));
}

TEST_CASE("launch: local memory limit on both paths") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel("kernel void k(global int* out, local char* a, local char* b) {"
                                             "    a[0] = 1; b[0] = 2; out[0] = a[0] + b[0]; }",
                                             "k");
    const auto out = test::create_buffer<int>({0});
    const auto limit =
        static_cast<std::uint32_t>(test::require_ok(test::get_device().info<CL_DEVICE_LOCAL_MEM_SIZE>()));
    const clx::local<char> large_local(limit - 1024);
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::expect_error(kernel.launch(queue, 1, out, large_local, large_local), CL_OUT_OF_RESOURCES,
                           {"local memory", std::to_string(2 * large_local.size()), std::to_string(limit)});
        test::expect_error(kernel.launch(queue, 1, out, clx::local<char>(SIZE_MAX), clx::local<char>(2)),
                           CL_OUT_OF_RESOURCES);
        test::require_ok(kernel.launch(queue, 1, out, large_local, clx::local<char>(1)));
    }
    CHECK(test::require_ok(out.read(queue))[0] == 3);
    test::require_ok(kernel.set_arg(0, out));
    test::require_ok(kernel.set_arg(1, clx::local<char>(1024 + 1)));
    test::require_ok(kernel.set_arg(2, large_local));
    test::expect_error(kernel.launch(queue, 1), CL_OUT_OF_RESOURCES, {"local memory"});
}

TEST_CASE("launch: reqd_work_group_size is the default and is enforced") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel =
        test::create_kernel(std::string("__attribute__((reqd_work_group_size(8, 1, 1))) ") + guarded_source, "k");
    const auto data = test::create_buffer(std::vector<int>(20));
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::require_ok(kernel.launch(queue, clx::ndrange(20).padded(), data, 20U));
        test::require_ok(kernel.launch(queue, 256, data, 20U));
        CHECK(test::require_ok(data.read(queue)) == std::vector<int>(20, 8));
        test::expect_error(kernel.launch(queue, clx::ndrange(16).local(4), data, 20U), CL_INVALID_WORK_GROUP_SIZE,
                           {"requires", "8 x 1 x 1"});
    }
}

TEST_CASE("launch: zero work-items do nothing, and still signal") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel(visit_source, "visit");
    const auto data = test::create_buffer<cl_uchar>({0});
    clx::event done;
    test::require_ok(kernel.launch(queue, 1, data, 1U, 1U));
    test::require_ok(kernel.launch(queue, 0, data, 1U, 1U));
    test::require_ok(kernel.launch(queue, clx::ndrange(0).local(4).padded(), data, 1U, 1U));
    test::require_ok(kernel.launch(queue.signal(done), {5, 0}, data, 1U, 1U));
    test::require_ok(done.wait());
    CHECK(test::require_ok(data.read(queue))[0] == 1);
    test::expect_error(kernel.launch(queue, 0, data), CL_INVALID_KERNEL_ARGS);
}

TEST_CASE("launch: repeated rows are checked per kernel and after padding") {
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(R"(
        #ifdef __cplusplus
        #include <vector>
        #endif
        kernel void increment(global int* img_data) { if (get_global_id(0) < 12) img_data[get_global_id(0)] += 1; }
        kernel void add_row(global int* x) { x[(get_global_id(1) * 4) + get_global_id(0)] += get_global_id(1); })");
    clx::kernel increment = test::require_ok(clx::kernel::create(program, "increment"));
    const auto values = test::create_buffer(std::vector<int>(12));
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::expect_error(increment.launch(queue, {4, 3}, values), CL_INVALID_WORK_DIMENSION,
                           {"'increment'", "4 x 3"});
        test::expect_error(increment.launch(queue, clx::ndrange(12, 1).local(8, 2).padded(), values),
                           CL_INVALID_WORK_DIMENSION, {"16 x 2 work-items, padding included"});
        test::require_ok(increment.launch(queue, clx::ndrange(12, 1).local(8, 1).padded(), values));
    }
    test::require_ok(test::require_ok(clx::kernel::create(program, "add_row")).launch(queue, {4, 3}, values));
    CHECK(test::require_ok(values.read(queue)) == std::vector{2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4});
}

TEST_CASE("launch: unused dimensions are an error") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel("kernel void k(global int* a) { a[get_global_id(0)] = 1; }", "k");
    const auto data = test::create_buffer(std::vector<int>(16));
    for (int iteration = 0; iteration < 2; ++iteration) {
        test::expect_error(kernel.launch(queue, {4, 4}, data), CL_INVALID_WORK_DIMENSION,
                           {"4 x 4", "get_global_id(1)"});
        test::expect_error(kernel.launch(queue, clx::ndrange(4, 1, 2).local(1, 1, 1), data), CL_INVALID_WORK_DIMENSION);
        test::require_ok(kernel.launch(queue, {16, 1}, data));
    }
    CHECK(test::require_ok(data.read(queue)) == std::vector<int>(16, 1));
    test::require_ok(test::create_kernel("kernel void k(global int* a) { atomic_inc(a + get_global_id(0)); }", "k")
                         .launch(queue, {16, 3}, data));
    CHECK(test::require_ok(data.read(queue)) == std::vector<int>(16, 4));
}

TEST_CASE("launch: a kernel that reads its global size is not split") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel("kernel void k(global uint* a) {"
                                             "    a[get_global_id(0)] = get_global_size(0) + get_global_offset(0); }",
                                             "k");
    const auto data = test::create_buffer(std::vector<cl_uint>(4099));
    test::require_ok(kernel.launch(queue, 4099, data));
    CHECK(test::require_ok(data.read(queue)) == std::vector<cl_uint>(4099, 4099));
}

TEST_CASE("launch: split and unsplit results are equal") {
    const clx::queue queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    clx::kernel kernel = test::create_kernel(visit_source, "visit");
    std::mt19937 random(20);
    const auto get_random = [&](unsigned low, unsigned high) {
        return low + static_cast<unsigned>(random() % (high - low + 1));
    };
    const std::array<std::array<unsigned, 3>, 6> shapes{{{get_random(4097, 9000) | 1U, 1, 1},
                                                         {8209, get_random(2, 5), 1},
                                                         {1, 4099, 1},
                                                         {get_random(3, 31), 521, 1},
                                                         {17, 19, 23},
                                                         {131, get_random(5, 9), get_random(8, 11)}}};
    for (const auto [x, y, z] : shapes) {
        const unsigned dx = get_random(0, 3);
        const unsigned dy = get_random(0, 2);
        const unsigned w = x + dx;
        const unsigned h = y + dy;
        const clx::ndrange range = clx::ndrange(x, y, z).offset(dx, dy, 0);
        const auto split_visits = test::create_buffer(std::vector<cl_uchar>((std::size_t{w} * h * z) + 1));
        const auto exact_visits = test::create_buffer(std::vector<cl_uchar>(split_visits.size()));
        clx::event done;
        test::require_ok(kernel.launch(queue, range.local(1, 1, 1), exact_visits, w, h));
        test::require_ok(kernel.launch(queue.signal(done), range, split_visits, w, h));
        const auto visits = test::require_ok(split_visits.read(test::create_queue().after(done)));
        CHECK(std::accumulate(visits.begin(), visits.end(), 0U) == x * y * z);
        CHECK(visits == test::require_ok(exact_visits.read(queue)));
        if (!test::has_timer()) continue;
        CHECK(test::require_ok(done.duration_ns()) >= test::require_ok(done.info<CL_PROFILING_COMMAND_END>()) -
                                                          test::require_ok(done.info<CL_PROFILING_COMMAND_START>()));
    }
}

TEST_CASE("launch: a remainder runs a kernel with a conditional loop once") {
    const clx::queue queue = test::create_queue();
    // PoCL 7 adds to `out` twice in a work-group whose width is 1.
    clx::kernel kernel = test::create_kernel(R"(
        kernel void k(global int* out, global const int* in, int limit) {
            int i = get_global_id(0), sum = 0, total = in[1];
            if (in[0] < limit) {
                if (total > 3) for (int j = 0; j < in[2]; ++j) { total += in[j & 3]; sum += i * total; }
                else out[i] += sum;
                out[i] += sum;
            }
            out[i] += sum + total;
        })",
                                             "k");
    const auto in = test::create_buffer<int>({1, 2, 3, 4});
    for (const std::size_t size : {std::size_t{2} * 4099, std::size_t{7681}}) { // remainders of 6 and 1
        const auto out = test::create_buffer(std::vector<int>(size));
        test::require_ok(kernel.launch(queue, size, out, in, 3));
        CHECK((test::require_ok(out.read(queue)) == std::vector<int>(size, 2)));
    }
}

TEST_CASE("launch: split heuristic") {
    const auto get_splitting_devices = [](std::size_t width, std::size_t height) {
        return std::string(clx::detail::choose_split_group_size(width, width * height, 4096, true) != 0 ? "cpu " : "") +
               (clx::detail::choose_split_group_size(width, width * height, 1024, false) != 0 ? "gpu" : "");
    };
    CHECK(get_splitting_devices(1366, 768).empty());
    CHECK(get_splitting_devices(1026, 1026).empty());
    CHECK(get_splitting_devices(4350, 1).empty());
    CHECK(get_splitting_devices(4093, 4093) == "gpu");
    CHECK(get_splitting_devices(1366, 76800) == "gpu");
    CHECK(get_splitting_devices(4099, 1) == "cpu gpu");
    CHECK(get_splitting_devices(3, 1'000'003) == "cpu gpu");
}

TEST_CASE("launch: parts tile the range with valid work-groups") {
    std::mt19937 random(7);
    for (int iteration = 0; iteration < 20000; ++iteration) {
        clx::detail::launch_part unsplit{};
        for (unsigned d = 0; d < 3; ++d) {
            unsplit.global[d] = 1 + (random() % (std::size_t{1} << (random() % 11)));
            unsplit.offset[d] = random() % 5;
        }
        const std::size_t group_size = 2 + (random() % 1023);
        const std::size_t max_item_sizes[3] = {1 + (random() % 1024), 1 + (random() % 1024), 1 + (random() % 64)};
        clx::detail::launch_plan plan{};
        const bool avoids_narrow_groups = iteration % 2 == 0;
        const unsigned count =
            clx::detail::split_launch(unsplit, group_size, max_item_sizes, avoids_narrow_groups, plan);
        // Under 16, every possible group size can leave a remainder of 1.
        const bool needs_wide_groups =
            avoids_narrow_groups && unsplit.global[0] > 1 && std::min(group_size, max_item_sizes[0]) >= 16;
        std::size_t item_count = 0;
        bool is_valid = count >= 1 && count <= std::size(plan);
        for (unsigned i = 0; i < count; ++i) {
            const clx::detail::launch_part& part = plan[i];
            item_count += clx::detail::get_volume(part.global);
            is_valid &= clx::detail::get_volume(part.local) <= group_size && clx::detail::get_volume(part.global) != 0;
            is_valid &= !needs_wide_groups || part.local[0] > 1;
            for (unsigned d = 0; d < 3; ++d)
                is_valid &= part.global[d] % part.local[d] == 0 && part.local[d] <= max_item_sizes[d] &&
                            part.offset[d] >= unsplit.offset[d] &&
                            part.offset[d] + part.global[d] <= unsplit.offset[d] + unsplit.global[d];
            for (unsigned j = 0; j < i; ++j) {
                bool is_disjoint = false;
                for (unsigned d = 0; d < 3; ++d) is_disjoint |= part.offset[d] >= plan[j].offset[d] + plan[j].global[d];
                is_valid &= is_disjoint;
            }
        }
        REQUIRE((is_valid && item_count == clx::detail::get_volume(unsplit.global)));
    }
}

TEST_CASE("launch: the driver suggests a local size") {
    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel(guarded_source, "k");
    const auto data = test::create_buffer(std::vector<int>(1024));
    test::require_ok(kernel.set_arg(0, data));
    test::require_ok(kernel.set_arg(1, 1024U));
    const auto range = kernel.suggest_local(queue, 1024);
    SKIP_IF_UNSUPPORTED(range);
    CHECK(range->dimensions() == 1);
    CHECK(range->global_size(0) == 1024);
    test::require_ok(kernel.launch(queue, *range));
    CHECK(test::require_ok(data.read(queue)) == std::vector<int>(1024, static_cast<int>(range->local_size(0))));
}

TEST_CASE("launch: constant memory limit error") {
    const auto limit =
        static_cast<std::size_t>(test::require_ok(test::get_device().info<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>()));
    SKIP_UNLESS(limit <= std::size_t{64} << 20U, "the device's limit is too large to pass");
    const clx::queue queue = test::create_queue();
    auto kernel = test::create_kernel("kernel void k(global int* out, constant int* table) { *out = table[1]; }", "k");
    const auto out = test::create_buffer(std::vector<int>(1));
    const auto large = test::create_buffer(test::iota<int>(limit));
    // The first iteration takes the slow path, and the second the fast path.
    for (int i = 0; i < 2; ++i) {
        const clx::result<void> launch_result = kernel.launch(queue, 1, out, large);
        SKIP_UNLESS(!launch_result, "the driver does not enforce its limit");
        test::expect_error(launch_result, CL_OUT_OF_RESOURCES,
                           {"'table'", "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", std::to_string(limit)});
        test::require_ok(kernel.launch(queue, 1, out, test::create_buffer(test::iota<int>(2))));
    }
}

} // namespace launch_test
