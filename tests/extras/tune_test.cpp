#include "device.hpp"

#include <clx/extras/algorithms.hpp>
#include <clx/extras/detail/algorithms/workspace.hpp>
#include <clx/extras/tune.hpp>
#include <clx/extras/usm.hpp>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace tune_test {

constexpr const char* increment_source = R"(
#ifdef BROKEN
#error this variant is broken
#endif
kernel void increment(global int* values, uint width, uint height) {
    if (get_global_id(0) < width && get_global_id(1) < height) values[get_global_id(1) * width + get_global_id(0)] += 1;
})";

struct fixture {
    clx::queue queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    clx::kernel increment = test::create_kernel(increment_source, "increment");
    clx::buffer<int> values = test::create_buffer(std::vector<int>(64));
    clx::tune_launcher launch = [this](const clx::submission& target, clx::kernel& kernel, const clx::ndrange& range) {
        return kernel.launch(target.forward(), range, values, static_cast<cl_uint>(range.global_size(0)),
                             static_cast<cl_uint>(range.global_size(1)));
    };
};

std::vector<std::size_t> get_local_widths(const clx::tuning& tuning) {
    std::vector<std::size_t> widths;
    widths.reserve(tuning.trials.size());
    for (const clx::tune_trial& trial : tuning.trials) widths.push_back(trial.range.local_size(0));
    return widths;
}

TEST_CASE("tune: divisor candidates, progress and best trial") {
    fixture f;
    std::vector<std::size_t> reports;
    clx::tune_options options;
    options.progress = [&](const clx::tune_trial& trial, std::size_t completed_count, std::size_t total) {
        CHECK(trial.time_ns.has_value());
        CHECK(total == 5);
        reports.push_back(completed_count);
    };
    const clx::tuning tuning = test::require_ok(clx::tune(f.queue, f.increment, 15, f.launch, options));
    CHECK(get_local_widths(tuning) == std::vector<std::size_t>{0, 1, 3, 5, 15});
    CHECK(reports == test::iota<std::size_t>(5, 1));
    for (const clx::tune_trial& trial : tuning.trials) CHECK(*tuning.best.time_ns <= *trial.time_ns);
    CHECK(test::require_ok(f.values.read(f.queue))[14] == 0);
}

TEST_CASE("tune: padded range and explicit local size") {
    fixture f;
    CHECK(get_local_widths(test::require_ok(clx::tune(f.queue, f.increment, clx::ndrange(7).padded(), f.launch))) ==
          std::vector<std::size_t>{1, 2, 4, 8});
    CHECK(get_local_widths(test::require_ok(clx::tune(f.queue, f.increment, clx::ndrange(8).local(2), f.launch))) ==
          std::vector<std::size_t>{2});
}

TEST_CASE("tune: max_local_sizes keeps the best-ranked candidates") {
    fixture f;
    const clx::tuning tuning =
        test::require_ok(clx::tune(f.queue, f.increment, {8, 4}, f.launch, {.max_local_sizes = 2}));
    CHECK(get_local_widths(tuning) == std::vector<std::size_t>{0, 8, 8});
    CHECK(tuning.trials.back().range.local_size(1) == 4);
}

TEST_CASE("tune: resets before every launch and at the end") {
    fixture f;
    const clx::tune_launcher checking_launcher = [&](const clx::submission& target, clx::kernel& kernel,
                                                     const clx::ndrange& range) {
        CHECK(test::require_ok(f.values.read(f.queue))[0] == 7);
        return f.launch(target, kernel, range);
    };
    test::require_ok(clx::tune(f.queue, f.increment, 2, checking_launcher,
                               {.repeats = 2, .reset = [&] { return f.values.fill(f.queue, 7); }}));
    CHECK(test::require_ok(f.values.read(f.queue))[0] == 7);
    const auto failing_reset = []() -> clx::result<void> { return clx::error(CL_INVALID_VALUE, "reset failed"); };
    test::expect_error(clx::tune(f.queue, f.increment, 2, f.launch, {.reset = failing_reset}), CL_INVALID_VALUE,
                       {"reset failed"});
}

const clx::tune_options short_options{.repeats = 2, .max_local_sizes = 1};

/// Tunes `increment` on the first 8 elements of `memory`, as an argument of the launch and as one of set_arg.
template <class Memory>
    requires requires(const Memory& memory, const clx::queue& queue) { memory.read(queue); }
void expect_restored(fixture& f, const Memory& memory) {
    const std::vector<int> original = test::iota<int>(memory.size(), 100);
    test::require_ok(memory.write(f.queue, original));
    for (const bool is_bound : {false, true}) {
        CAPTURE(is_bound);
        if (is_bound) test::require_ok(f.increment.set_args(memory, 8U, 1U));
        const auto launch = [&](const clx::submission& submission, clx::kernel& kernel, const clx::ndrange& range) {
            CHECK(test::require_ok(memory.read(f.queue)) == original);
            return is_bound ? kernel.launch(submission.forward(), range)
                            : kernel.launch(submission.forward(), range, memory, 8U, 1U);
        };
        for (const clx::tune_trial& trial :
             test::require_ok(clx::tune(f.queue, f.increment, 8, launch, short_options)).trials)
            test::require_ok(trial.time_ns);
        CHECK(test::require_ok(memory.read(f.queue)) == original);
    }
}

TEST_CASE("tune: restores a buffer after every launch") {
    fixture f;
    test::require_ok(f.launch(f.queue, f.increment, 8)); // enables the fast path
    expect_restored(f, f.values);
}

TEST_CASE("tune: borrowed memory must outlive the launcher") {
    fixture f;
    std::vector<int> host(64);
    expect_restored(f, test::require_ok(clx::buffer<int>::create_borrowed(test::get_context(), host)));
    const auto launch = [&](const clx::submission& submission, clx::kernel& kernel, const clx::ndrange& range) {
        std::vector<int> temporary(64);
        const auto borrowed = test::require_ok(clx::buffer<int>::create_borrowed(test::get_context(), temporary));
        return kernel.launch(submission.forward(), range, borrowed, 8U, 1U);
    };
    test::expect_error(clx::tune(f.queue, f.increment, 8, launch, short_options), CL_INVALID_OPERATION,
                       {"borrowed", "restore_memory"});
}

TEST_CASE("tune: restores SVM") {
    fixture f;
    const auto memory = clx::svm<int>::create(test::get_context(), 64);
    SKIP_IF_UNSUPPORTED(memory);
    expect_restored(f, *memory);
    expect_restored(f, test::require_ok(memory->slice(32, 16)));
}

TEST_CASE("tune: restores indirect SVM") {
    fixture f;
    const auto memory = clx::svm<int>::create(test::get_context(), 4);
    SKIP_IF_UNSUPPORTED(memory);
    test::require_ok(memory->fill(f.queue, 5));
    auto kernel = test::create_kernel("kernel void k(ulong address) { ((global int*)address)[3] += 1; }", "k");
    test::require_ok(kernel.set_indirect({*memory}));
    const auto launch = [&](const clx::submission& submission, clx::kernel& candidate, const clx::ndrange& range) {
        return candidate.launch(submission.forward(), range, cl_ulong{reinterpret_cast<std::uintptr_t>(memory->get())});
    };
    test::require_ok(clx::tune(f.queue, kernel, 1, launch, short_options));
    CHECK(test::require_ok(memory->read(f.queue)) == std::vector<int>(4, 5));
}

TEST_CASE("tune: restores USM") {
    fixture f;
    for (const clx::usm_kind kind : {clx::usm_kind::device, clx::usm_kind::host, clx::usm_kind::shared}) {
        const auto memory = clx::usm<int>::create(test::get_context(), 64, kind);
        SKIP_IF_UNSUPPORTED(memory);
        expect_restored(f, *memory);
    }
}

TEST_CASE("tune: restores images") {
    SKIP_UNLESS(test::require_ok(test::get_device().info<CL_DEVICE_IMAGE_SUPPORT>()), "the device has no images");
    const clx::queue queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
    const std::vector<int> original = test::iota<int>(4 * 30);
    const auto plane = test::require_ok(clx::image2d::create(test::get_context(), format, {5, 6}, original));
    const auto layers = test::require_ok(clx::image2d_array::create(test::get_context(), format, {5, 3, 2}, original));
    auto kernel = test::create_kernel(R"(kernel void k(write_only image2d_t plane, write_only image2d_array_t layers) {
        write_imagei(plane, (int2)(get_global_id(0), 5), (int4)(-1));
        write_imagei(layers, (int4)(get_global_id(0), 2, 1, 0), (int4)(-1));
    })",
                                      "k");
    const auto launch = [&](const clx::submission& submission, clx::kernel& candidate, const clx::ndrange& range) {
        return candidate.launch(submission.forward(), range, plane, layers);
    };
    test::require_ok(clx::tune(queue, kernel, 5, launch, short_options));
    CHECK(test::require_ok(plane.read<int>(queue)) == original);
    CHECK(test::require_ok(layers.read<int>(queue)) == original);
}

TEST_CASE("tune: restores aliases, transfers and swapped buffers") {
    fixture f;
    if (test::supports_queue_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        f.queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const std::vector<int> original = test::iota<int>(64);
    auto current = test::create_buffer(original);
    auto next = test::create_buffer(original);
    const auto launch = [&](const clx::submission& submission, clx::kernel& kernel,
                            const clx::ndrange& range) -> clx::result<void> {
        std::swap(current, next);
        clx::event filled;
        CLX_TRY(current.fill(submission.waits_only().signal(filled), 7));
        CLX_TRY_ASSIGN(const auto slice, current.slice(0, 8));
        return kernel.launch(submission.forward().after(filled), range, slice, 8U, 1U);
    };
    test::require_ok(clx::tune(f.queue, f.increment, 8, launch, short_options));
    CHECK(test::require_ok(current.read(f.queue)) == original);
    CHECK(test::require_ok(next.read(f.queue)) == original);
}

TEST_CASE("tune: restores device-only memory and algorithm output") {
    fixture f;
    auto algorithms = test::require_ok(clx::algorithms::create(test::get_context()));
    const auto device_only =
        test::require_ok(clx::buffer<int>::create(test::get_context(), std::vector<int>(64, 1), CL_MEM_HOST_NO_ACCESS));
    const auto launch = [&](const clx::submission& submission, clx::kernel& kernel,
                            const clx::ndrange& range) -> clx::result<void> {
        CLX_TRY_ASSIGN(const int total, algorithms.sum(submission.waits_only(), device_only));
        CHECK(total == 64);
        CLX_TRY(algorithms.transform(submission.waits_only(), device_only, f.values, "x + 1"));
        return kernel.launch(submission.forward(), range, device_only, 8U, 1U);
    };
    test::require_ok(clx::tune(f.queue, f.increment, 8, launch, short_options));
    CHECK(test::require_ok(algorithms.sum(f.queue, device_only)) == 64);
    CHECK(test::require_ok(f.values.read(f.queue)) == std::vector<int>(64));
}

TEST_CASE("tune: leaves the algorithms' scratch alone") {
    namespace internal = clx::detail::algorithm;
    fixture f;
    auto algorithms = test::require_ok(clx::algorithms::create(test::get_context()));
    internal::workspace& state = clx::detail::access<clx::algorithms>::get_workspace(algorithms);
    state.programs.table.has_host_values = false;
    CHECK(test::require_ok(algorithms.sum(f.queue, f.values)) == 0);
    const auto ones = test::create_buffer(std::vector<int>(64, 1));
    const auto launch = [&](const clx::submission& submission, clx::kernel& kernel,
                            const clx::ndrange& range) -> clx::result<void> {
        CLX_TRY(algorithms.sum(submission.waits_only(), ones));
        return f.launch(submission, kernel, range);
    };
    test::require_ok(clx::tune(f.queue, f.increment, 8, launch, short_options));
    const internal::bytes& value = state.free_scratch.front().buffers[std::to_underlying(internal::scratch::value)];
    CHECK(test::require_ok(test::require_ok(value.as<int>()).read_one(f.queue, 0)) == 64);
}

TEST_CASE("tune: restores memory on failure") {
    fixture f;
    const auto failing = [&](const clx::submission& submission, clx::kernel& kernel,
                             const clx::ndrange& range) -> clx::result<void> {
        CLX_TRY(f.launch(submission, kernel, range));
        return clx::error(CL_INVALID_VALUE, "injected");
    };
    test::expect_error(clx::tune(f.queue, f.increment, 8, failing, short_options), CL_INVALID_VALUE, {"injected"});
    CHECK(test::require_ok(f.values.read(f.queue)) == std::vector<int>(64));

    const auto unsignalled = [&](const clx::submission& submission, clx::kernel& kernel, const clx::ndrange& range) {
        return f.launch(submission.waits_only(), kernel, range);
    };
    test::expect_error(clx::tune(f.queue, f.increment, 8, unsignalled, short_options), CL_INVALID_EVENT);
    CHECK(test::require_ok(f.values.read(f.queue)) == std::vector<int>(64));
#if CLX_DETAIL_EXCEPTIONS
    const auto throwing = [&](const clx::submission& submission, clx::kernel& kernel,
                              const clx::ndrange& range) -> clx::result<void> {
        CLX_TRY(f.launch(submission, kernel, range));
        throw std::runtime_error("injected");
    };
    CHECK_THROWS_AS(static_cast<void>(clx::tune(f.queue, f.increment, 8, throwing, short_options)), std::runtime_error);
    CHECK(test::require_ok(f.values.read(f.queue)) == std::vector<int>(64));
#endif
}

TEST_CASE("tune: restore_memory = false") {
    fixture f;
    test::require_ok(
        clx::tune(f.queue, f.increment, clx::ndrange(8).local(1), f.launch, {.repeats = 2, .restore_memory = false}));
    CHECK(test::require_ok(f.values.read(f.queue))[7] == 3);
}

TEST_CASE("tune: skips variants that do not build or launch") {
    fixture f;
    const clx::source code = increment_source;
    const std::vector<clx::tune_variant> variants = {{clx::source(code).define("BROKEN"), clx::ndrange(4).local(4)},
                                                     {code, clx::ndrange(4).local(1 << 20).padded()},
                                                     {code, clx::ndrange(4).local(4)}};
    const clx::tuning tuning = test::require_ok(clx::tune(f.queue, variants, "increment", f.launch));
    test::expect_error(tuning.trials.at(0).time_ns, CL_BUILD_PROGRAM_FAILURE, {"this variant is broken"});
    CHECK_FALSE(tuning.trials.at(1).time_ns.has_value());
    CHECK(tuning.best.variant == 2);
    test::expect_error(clx::tune(f.queue, variants, "increment", f.launch, {.build_options = "-DBROKEN"}),
                       CL_BUILD_PROGRAM_FAILURE, {"none of 3 trials ran", "this variant is broken"});
}

TEST_CASE("tune: invalid arguments") {
    fixture f;
    test::expect_error(clx::tune(test::create_queue(), f.increment, 4, f.launch), CL_PROFILING_INFO_NOT_AVAILABLE,
                       {"CL_QUEUE_PROFILING_ENABLE"});
    test::expect_error(clx::tune(clx::queue(), f.increment, 4, f.launch), CL_INVALID_COMMAND_QUEUE);
    test::expect_error(clx::tune(f.queue, f.increment, 4, f.launch, {.repeats = 0}), CL_INVALID_VALUE, {"repeats"});
    test::expect_error(clx::tune(f.queue, f.increment, 4, nullptr), CL_INVALID_VALUE, {"launcher"});
    test::expect_error(clx::tune(f.queue, f.increment, -1, f.launch), CL_INVALID_GLOBAL_WORK_SIZE, {"negative"});
    test::expect_error(clx::tune(f.queue, {}, "increment", f.launch), CL_INVALID_VALUE, {"variants"});
    test::expect_error(clx::tune(f.queue, {{increment_source, 1}}, "incremant", f.launch), CL_INVALID_KERNEL_NAME,
                       {"increment"});
    const auto ignoring_launcher = [&](const clx::submission& /*target*/, clx::kernel& kernel,
                                       const clx::ndrange& range) { return f.launch(f.queue, kernel, range); };
    test::expect_error(clx::tune(f.queue, f.increment, 4, ignoring_launcher), CL_INVALID_EVENT, {"forward()"});
    test::require_ok(f.queue.finish());
}

TEST_CASE("tune: valid times without a device timer") {
    fixture f;
    auto spin = test::create_kernel(
        "kernel void k(global uint* a, int n) { for (int i = 0; i < n; ++i) *a = *a * *a + 1; }", "k");
    const auto out = test::create_buffer(std::vector<cl_uint>(1));
    const auto launch = [&](const clx::submission& target, clx::kernel& kernel,
                            const clx::ndrange& range) -> clx::result<void> {
        return kernel.launch(target.forward(), range, out, 1000);
    };
    const clx::tuning tuning = test::require_ok(clx::tune(f.queue, spin, 1, launch));
    // Rusticl's own times are 0 or 1.
    for (const clx::tune_trial& trial : tuning.trials) CHECK(test::require_ok(trial.time_ns) > 100);
}

} // namespace tune_test
