// The objects and the measurement that the rows of the wrapper's calls share.
#pragma once

#include "harness.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace bench {

using elements = std::vector<cl_uint>;
using size3 = std::array<std::size_t, 3>;

inline constexpr cl_uint fill_value = 7;
inline constexpr cl_image_format pixel_format{CL_RGBA, CL_UNSIGNED_INT8};
inline constexpr const char* scale_source =
    "kernel void scale(global const uint* in, global uint* out, uint factor, uint n) {"
    "    size_t i = get_global_id(0); if (i < n) out[i] = factor * in[i]; }";

/// Calls the C function `create` with `arguments` and an output for its status, which is checked.
auto create_checked(auto create, auto... arguments) {
    cl_int status = CL_SUCCESS;
    const auto object = create(arguments..., &status);
    check_status(status);
    return object;
}

/// One call in both interfaces. Each is repeated, and the queue is then finished.
struct call_pair {
    job with_c;
    job with_clx;
    std::function<bool()> is_correct;
};

/// A square of `side` by `side` elements in host memory and in buffers. The sources hold a sequence.
struct call_fixture {
    call_fixture(const environment& env, std::size_t side_length)
        : context(env.context), queue(env.queue), side(side_length) {
        std::iota(input.begin(), input.end(), 1U);
        source = clx::buffer<cl_uint>::create(context, input).value();
        destination = clx::buffer<cl_uint>::create(context, count).value();
    }

    void create_images() {
        source_image = clx::image2d::create(context, pixel_format, box, input).value();
        destination_image = clx::image2d::create(context, pixel_format, box).value();
    }

    void create_svm() {
        source_svm = clx::svm<cl_uint>::create(context, count).value();
        destination_svm = clx::svm<cl_uint>::create(context, count).value();
        source_svm.write(queue, input).value();
    }

    void create_kernel() {
        program = clx::program::build(context, scale_source).value();
        kernel = clx::kernel::create(program, "scale").value();
    }

    void poison_outputs() {
        std::ranges::fill(output, 0U);
        value = 0;
        destination.write(queue, output).value();
        if (destination_image) destination_image.write(queue, output).value();
        if (destination_svm) destination_svm.write(queue, output).value();
    }

    // These return a call_pair::is_correct.
    [[nodiscard]] std::function<bool()> expect_output() const {
        return [this] { return output == input; };
    }
    [[nodiscard]] std::function<bool()> expect_value(std::size_t expected) const {
        return [this, expected] { return value == expected; };
    }
    [[nodiscard]] std::function<bool()> expect_contents(const auto& memory, elements expected) {
        return [this, &memory, expected = std::move(expected)] {
            return memory.read(queue, output) && output == expected;
        };
    }

    const clx::context& context;
    const clx::queue& queue;
    std::size_t side;
    std::size_t count = side * side;
    std::size_t byte_count = count * sizeof(cl_uint);
    clx::extent box{side, side};
    size3 pixel_region{side, side, 1};
    size3 byte_region{side * sizeof(cl_uint), side, 1};
    elements input = elements(count);
    elements output = elements(count);
    /// The result of a call that transfers no elements.
    std::size_t value = 0;
    clx::buffer<cl_uint> source, destination;
    clx::image2d source_image, destination_image;
    clx::svm<cl_uint> source_svm, destination_svm;
    clx::program program;
    clx::kernel kernel;
};

inline void fill_with_c(call_fixture& f, cl_command_queue queue, const cl_event* wait, cl_event* signal) {
    check_status(clEnqueueFillBuffer(queue, f.destination.get(), &fill_value, sizeof fill_value, 0, f.byte_count,
                                     wait != nullptr ? 1 : 0, wait, signal));
}

inline void read_with_c(call_fixture& f, cl_command_queue queue, cl_mem buffer, const cl_event* wait = nullptr) {
    check_status(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, f.byte_count, f.output.data(), wait != nullptr ? 1 : 0,
                                     wait, nullptr));
}

using call_factory = call_pair (*)(call_fixture& f);

inline void measure_call(benchmark::State& state, const environment& env, call_factory make_pair, std::size_t side,
                         int repeat_count, int round_count, const std::string& label) {
    call_fixture f(env, side);
    const call_pair pair = make_pair(f);
    const auto repeat = [&](const job& call) {
        return make_timed_run(env.queue, [&call, repeat_count] {
            for (int i = 0; i < repeat_count; ++i) call();
        });
    };
    const auto units = static_cast<double>(repeat_count);
    comparison row{label, round_count, {{"C API", repeat(pair.with_c), units}, {"clx", repeat(pair.with_clx), units}}};
    row.poison_output = [&] { f.poison_outputs(); };
    row.is_correct = [&](const candidate& /*entry*/) { return pair.is_correct(); };
    run_comparison(state, row);
}

/// Adds the row call_`name` for 1 KiB. Each timed run makes `repeat_count` calls.
inline void add_call(const std::string& name, call_factory make_pair, int repeat_count = 1000, int round_count = 51,
                     const std::string& label = "") {
    add_row("call_" + name, [=](benchmark::State& state, const environment& env) {
        measure_call(state, env, make_pair, 16, repeat_count, round_count, label);
    });
}

/// Adds the rows call_`name` and call_`name`_large.
inline void add_sized_call(const std::string& name, call_factory make_pair) {
    add_call(name, make_pair, 20, 101, "1 KiB");
    add_row("call_" + name + "_large", [=](benchmark::State& state, const environment& env) {
        measure_call(state, env, make_pair, env.full_size ? 2048 : 1024, 1, 31, env.full_size ? "16 MiB" : "4 MiB");
    });
}

/// Adds the rows of buffers, images and SVM that the device of `env` supports.
void add_memory_call_rows(const environment& env);

} // namespace bench
