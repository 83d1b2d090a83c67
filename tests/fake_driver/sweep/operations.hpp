// The operations into which the sweep injects failures.
#pragma once

#include "../context_fixture.hpp"

#include <array>
#include <filesystem>

namespace sweep {

/// The paths that the operations read and write.
struct test_paths {
    std::filesystem::path source, saved, output, cache, warm_cache, macro_include_source, directory_with_space;
};

/// The initial state of an operation. Each attempt gets a new one.
struct operation_fixture : fake::context_fixture {
    const test_paths* paths = nullptr;
    /// Returns whether the failure has been injected.
    bool (*is_failure_injected)() = nullptr;
    /// False if the failure was injected only in the destructors after the operation.
    bool was_injected_before_finish = true;

    /// A vector that an operation may move from.
    std::vector<float> spare_host;
    clx::queue out_of_order_queue = clx::queue::create(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).value();
    clx::image2d image = clx::image2d::create(context, fake::float_format, {8, 8}).value();
    std::array<clx::event, 20> events;
    clx::event event;

    /// Every operation returns through this function, with its last result in `last`.
    template <class T>
    clx::result<void> finish(clx::result<T> last) {
        was_injected_before_finish = is_failure_injected();
        if (!last) return std::move(last).error();
        return {};
    }
};

/// Injected failures that need not be reported with their own code.
struct tolerance {
    /// Function names, separated by spaces; "new" means host allocation.
    std::string_view functions;
    std::string_view reason;
    /// The code that the operation may return instead of the injected one.
    cl_int code = CL_SUCCESS;
};

/// For an operation that builds a program with user-defined types.
inline constexpr tolerance probing{
    "clBuildProgram clCreateProgramWithSource clCreateKernel clGetProgramInfo clGetKernelInfo clGetKernelArgInfo",
    "a failed probe disables a check, and never fails the build"};

struct operation {
    const char* name;
    clx::result<void> (*run)(operation_fixture&);
    tolerance tolerated{};
    /// The expected code without an injected failure.
    cl_int expected_code = CL_SUCCESS;
    /// If not null, the reason why no failure may be injected into its allocations.
    const char* allocation_skip_reason = nullptr;
};

std::span<const operation> get_core_operations();
/// The operations that need a target version of OpenCL 3.0.
std::span<const operation> get_newer_operations();
std::span<const operation> get_extra_operations();
std::span<const operation> get_algorithm_operations();
/// The operations that need a platform with USM and OpenGL sharing.
std::span<const operation> get_interop_operations();

} // namespace sweep

/// An operation that is one expression.
#define SWEEP(...) [](operation_fixture& f) { return f.finish(__VA_ARGS__); }
/// The start of an operation of several steps.
#define SWEEP_STEPS [](operation_fixture & f)->clx::result<void>
