// Uses through the import what a using-declaration does not export by itself: macros, operators, deduction guides,
// specializations and default arguments. It also calls each extra, to instantiate its templates in an importer.
#include <clx/macros.hpp>

// As in a header that the kernels share, this precedes the import.
struct runner {
    cl_int id;
    cl_float seconds;
    bool operator==(const runner&) const = default;
};
CLX_STRUCT(runner, id, seconds)

import std;
import clx;

float compute_with_import_only(const clx::queue& queue);
clx::result<float> compute_with_generated_header(const clx::queue& queue, float dt);

namespace {

const char* const source = R"(
    typedef struct { int id; float seconds; } runner;
    typedef struct { int number; float seconds; } renamed_runner;
    kernel void add_penalty(global runner* runners) { runners[get_global_id(0)].seconds += 1; }
    kernel void read_renamed(global renamed_runner* runners) {}
)";

int failure_count = 0;

void expect(bool condition, std::source_location location = std::source_location::current()) {
    if (condition) return;
    std::println("{}:{}: the condition is false", location.file_name(), location.line());
    ++failure_count;
}

void test_errors(const clx::context& context) {
    const auto propagate = [&]() -> std::expected<int, clx::error> {
        CLX_TRY(clx::program::build(context, "kernel void f() { undeclared(); }"));
        return 0;
    };
    const auto build_line = std::source_location::current().line() - 3;
    const clx::error failure = propagate().error();
    expect(failure.code() == CL_BUILD_PROGRAM_FAILURE);
    expect(failure.error_code() == std::error_code(CL_BUILD_PROGRAM_FAILURE, clx::error_category()));
    expect(clx::result<int>(propagate()).error() == failure);
    expect(failure.message().contains(std::format("main.cpp:{}", build_line)));
    expect(clx::source::load("absent.cl").error().code() == clx::errc::file_error);
#ifdef __cpp_exceptions
    try {
        static_cast<void>(clx::source::load("absent.cl").value());
        expect(false);
    } catch (const clx::exception& exception) {
        expect(std::string_view(exception.what()).contains("absent.cl"));
    }
#endif
}

void test_operators_and_specializations(const clx::device& device) {
    expect(std::unordered_set{device, device}.size() == 1);
    expect(std::unordered_set{device.platform()}.contains(device.platform()));
    expect(std::set{device, device}.size() == 1);
    expect(clx::extent{2, 3} == clx::extent{2, 3} && clx::version{1, 2} < clx::version{3, 0});

    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    std::ostringstream stream;
    stream << clx::ndrange(640, 480) << ' ' << format;
    expect(stream.str() == "640x480 CL_RGBA/CL_UNORM_INT8");
    expect(std::format("{} {}", clx::ndrange(640, 480), format) == stream.str());
    expect(std::format("{:.2f}", clx::half(1.5F)) == "1.50");

    const cl_int2 vector{{1, 2}};
    stream.str("");
    stream << vector;
    expect(stream.str() == "(1, 2)" && std::format("{}", clx::result<cl_int2>(vector)) == stream.str());
}

clx::result<void> test_structs(const clx::context& context, const clx::queue& queue) {
    CLX_TRY(clx::check_layout<runner>(queue, source, "runner", {CLX_MEMBER(runner, id), CLX_MEMBER(runner, seconds)}));
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, source));
    CLX_TRY_ASSIGN(const auto runners, clx::buffer<runner>::create(context, {{1, 12}, {2, 9}, {3, 11}}));
    CLX_TRY_ASSIGN(auto add_penalty, clx::typed_kernel<void(runner*)>::create(program, "add_penalty"));
    CLX_TRY(add_penalty.launch(queue, runners.size(), runners));

    // The launch fails only if the module's templates find this file's CLX_STRUCT.
    CLX_TRY_ASSIGN(auto read_renamed, clx::kernel::create(program, "read_renamed"));
    expect(read_renamed.launch(queue, 1, runners).error().message().contains("is missing on the"));

    CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(context));
    CLX_TRY(
        algorithms.sort_by_key(queue, clx::computed<float>(3, "all[i].seconds", clx::arg("all", runners)), runners));
    expect(runners.read(queue) == std::vector<runner>{{2, 10}, {3, 12}, {1, 13}});
    expect(algorithms.count_if(queue, clx::part(runners, 1), "x.seconds < 13") == 1U);
    CLX_TRY(algorithms.sort(queue, runners, clx::compare("a.id > b.id")));
    runner first_runners[2]{};
    CLX_TRY(runners.read_rect(queue, std::mdspan(first_runners, 1, 2)));
    expect(first_runners[0].id == 3 && first_runners[1].id == 2);

#ifdef __cpp_impl_reflection
    struct reflected_runner {
        cl_int id;
        cl_float seconds;
    };
    CLX_TRY_ASSIGN(const auto reflected, runners.as<reflected_runner>());
    expect(algorithms.count_if(queue, reflected, "x.seconds < 13") == 2U);
#endif
    return {};
}

clx::result<void> test_extras(const clx::context& context, const clx::queue& queue) {
    CLX_TRY_ASSIGN(const auto pool, clx::pool::create(queue));
    CLX_TRY_ASSIGN(const auto values, pool.take<float>(4));
    CLX_TRY_ASSIGN(auto host_values, clx::pinned<float>::create(queue, 4));
    CLX_TRY_ASSIGN(auto stager, clx::stager::create(queue));
    CLX_TRY_ASSIGN(const auto commands, clx::command_buffer::record(queue, [&](const clx::submission& target) {
                       return values->fill(target.forward(), 7.0F);
                   }));
    CLX_TRY(commands.launch(queue));
    CLX_TRY(stager.read(queue, *values, host_values));
    expect(std::ranges::count(host_values, 7.0F) == 4);

    CLX_TRY_ASSIGN(const auto cache, clx::program_cache::open(std::filesystem::path("cache")));
    CLX_TRY_ASSIGN(const auto program, cache.build(context, "kernel void f(global float* x) { x[0] = 1; }"));
    CLX_TRY_ASSIGN(auto kernel, clx::kernel::create(program, "f"));
    const auto launch = [&](const clx::submission& target, clx::kernel& candidate, const clx::ndrange& range) {
        return candidate.launch(target.forward(), range, *values);
    };
    CLX_TRY_ASSIGN(const clx::tuning tuning, clx::tune(queue, kernel, 1, launch, {.repeats = 1}));
    expect(tuning.best.time_ns.has_value());

    clx::trace trace;
    clx::event event;
    CLX_TRY(kernel.launch(queue.signal(event), 1, *values));
    CLX_TRY(trace.record(queue, "traced launch", event));
    expect(trace.summary().value().contains("traced launch"));

    expect(clx::gl::create_context(clx::gl::window_system::egl, nullptr, nullptr).error().code() == CL_INVALID_VALUE);
    expect(!clx::usm<float>::create(clx::context(), 1, clx::usm_kind::device));
    return {};
}

} // namespace

int main() {
    const clx::device device = clx::default_device().value();
    const auto context = clx::context::create(device).value();
    const auto queue = clx::queue::create(context, device, CL_QUEUE_PROFILING_ENABLE).value();

    test_errors(context);
    test_operators_and_specializations(device);
    test_structs(context, queue).value();
    test_extras(context, queue).value();
    expect(compute_with_import_only(queue) == 18);
    expect(compute_with_generated_header(queue, 0.5F) == 7.0F);
    return failure_count;
}
