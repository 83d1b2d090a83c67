// Fails every OpenCL call and every host allocation of every operation in turn. The injected code must be returned,
// nothing may leak or be released twice, no memory may be freed in flight, and a retry must succeed.
#include "../host_memory.hpp"
#include "operations.hpp"

#include <clx/extras/cache.hpp>

#include <optional>

namespace sweep {

enum class failure_kind : unsigned char { call, allocation, all_allocations };

// A code that clx does not handle specially.
constexpr cl_int injected_code = -9876;

const fake::fixture* current_driver = nullptr;

bool is_failure_injected() {
    return (*current_driver)->get_failed_function() != nullptr || fake::host_memory::has_failed();
}

struct attempt_result {
    /// The function that failed, "new", or null if the operation ended first.
    const char* failed = nullptr;
    bool in_destructor = false;
    cl_int code = CL_SUCCESS;
    cl_int retry_code = CL_SUCCESS;
    std::size_t leak_count = 0;
};

cl_int run_operation(const operation& target, operation_fixture& f) {
    const clx::result<void> result = target.run(f);
    return result ? CL_SUCCESS : result.error().code();
}

// No assertion here, since doctest allocates.
attempt_result run_with_failure(const operation& target, failure_kind kind, std::size_t n, const test_paths& paths) {
    const fake::fixture& driver = *current_driver;
    std::filesystem::remove_all(paths.cache);
    attempt_result result;
    const std::size_t before = fake::host_memory::get_live_count();
    {
        operation_fixture f;
        f.paths = &paths;
        f.is_failure_injected = is_failure_injected;
        f.spare_host = f.host;
        for (clx::event& event : f.events) clx::marker(f.queue.signal(event)).value();
        if (kind == failure_kind::call)
            driver->fail_call(nullptr, n, injected_code);
        else
            fake::host_memory::fail_allocation(n, kind == failure_kind::all_allocations);
        result.code = run_operation(target, f);
        result.failed = fake::host_memory::has_failed() ? "new" : driver->get_failed_function();
        result.in_destructor = !f.was_injected_before_finish;
        fake::host_memory::fail_allocation(0);
        driver->fail_call(nullptr, 0, CL_SUCCESS);

        f.spare_host = std::vector<float>(f.count);
        result.retry_code = run_operation(target, f);
        driver->run_pending_commands();
    }
    driver->run_pending_commands();
    result.leak_count = fake::host_memory::get_live_count() - before;
    return result;
}

bool contains_function(std::string_view functions, std::string_view function) {
    return (" " + std::string(functions) + " ").find(" " + std::string(function) + " ") != std::string::npos;
}

/// Returns the code that `target` may return instead of the injected one in `result`, if there is one.
std::optional<cl_int> get_alternative_code(const operation& target, const attempt_result& result) {
    if (contains_function(target.tolerated.functions, result.failed)) return target.tolerated.code;
    // This function returns no error code, so its failure is reported as a missing function. The exception is the
    // lookup of the layer at the creation of a queue, where null means that there is no layer.
    if (std::string_view(result.failed) == "clGetExtensionFunctionAddressForPlatform")
        return result.code == target.expected_code ? target.expected_code : cl_int{clx::errc::missing_function};
    // A destructor cannot report an error, and releases are always in destructors.
    if (result.in_destructor || std::string_view(result.failed).starts_with("clRelease")) return target.expected_code;
    // A failure during the formatting of an error must not replace that error.
    if (target.expected_code != CL_SUCCESS) return target.expected_code;
    return std::nullopt;
}

void check_attempt(const operation& target, failure_kind kind, std::size_t n, const attempt_result& result) {
    const fake::fixture& driver = *current_driver;
    const std::string_view failed = result.failed != nullptr ? result.failed : "nothing";
    const std::string description =
        std::string(target.name) + ": step " + std::to_string(n) + ", " + std::string(failed);
    INFO(description);
    if (result.failed == nullptr)
        CHECK(result.code == target.expected_code);
    else if (result.code != get_alternative_code(target, result))
        CHECK(result.code == (kind == failure_kind::call ? injected_code : CL_OUT_OF_HOST_MEMORY));
    CHECK(result.retry_code == target.expected_code);
    CHECK(result.leak_count == 0);
    CHECK(driver->get_object_count() == 0);
    // If the unmap in a destructor fails, the destructor can only release the object.
    const std::string faults = driver->get_faults();
    const bool stayed_mapped = failed == "clEnqueueUnmapMemObject" && result.in_destructor &&
                               faults.ends_with("while it was mapped\n") && faults.find('\n') + 1 == faults.size();
    if (!stayed_mapped) CHECK(faults == "");
    driver->reset();
}

void sweep_all(std::span<const operation> operations, failure_kind kind, const char* platform = "gpu") {
    const fake::fixture driver(platform);
    current_driver = &driver;
    const test::temporary_directory directory;
    directory.write("common.h", "#pragma once\n#define TWICE(x) (2 * (x))\n");
    const test_paths paths{
        directory.write("main.cl", "#include \"common.h\"\n#include \"common.h\"\nkernel void k() {}\n"),
        directory / "saved",
        directory / "output",
        directory / "cache",
        directory / "warm",
        directory.write("macro.cl", "#define NAME <a.h>\n#include NAME\n"),
        directory.write("a b/a.h", "").parent_path()};
    test::require_ok(fake::context_fixture().program.save(paths.saved));
    test::require_ok(test::require_ok(clx::program_cache::open(paths.warm_cache))
                         .build(fake::context_fixture().context, fake::kernels));

    std::size_t failure_count = 0;
    for (const operation& target : operations) {
        if (kind != failure_kind::call && target.allocation_skip_reason != nullptr) continue;
        for (std::size_t n = 1;; ++n, ++failure_count) {
            const attempt_result result = run_with_failure(target, kind, n, paths);
            check_attempt(target, kind, n, result);
            if (result.failed == nullptr) break;
        }
    }
    MESSAGE(operations.size(), " operations, ", failure_count, " failures");
    CHECK(failure_count > operations.size());
    current_driver = nullptr;
}

void sweep_allocations(std::span<const operation> operations, const char* platform = "gpu") {
    sweep_all(operations, failure_kind::allocation, platform);
    sweep_all(operations, failure_kind::all_allocations, platform);
}

TEST_CASE("sweep: OpenCL failures in the core") {
    sweep_all(get_core_operations(), failure_kind::call);
}

TEST_CASE("sweep: OpenCL failures in newer features") {
    SKIP_BELOW_TARGET(300);
    sweep_all(get_newer_operations(), failure_kind::call);
}

TEST_CASE("sweep: OpenCL failures in the extras") {
    sweep_all(get_extra_operations(), failure_kind::call);
    sweep_all(get_algorithm_operations(), failure_kind::call);
}

TEST_CASE("sweep: allocation failures in the core") {
    sweep_allocations(get_core_operations());
}

TEST_CASE("sweep: allocation failures in newer features") {
    SKIP_BELOW_TARGET(300);
    sweep_allocations(get_newer_operations());
}

TEST_CASE("sweep: allocation failures in the extras") {
    sweep_allocations(get_extra_operations());
    sweep_allocations(get_algorithm_operations());
}

TEST_CASE("sweep: failures in USM and OpenGL sharing") {
    sweep_all(get_interop_operations(), failure_kind::call, "gpu+usm+gl");
    sweep_allocations(get_interop_operations(), "gpu+usm+gl");
}

TEST_CASE("sweep: failures in NVIDIA's parameterless kernel workaround") {
    constexpr tolerance rebuilding{
        "clBuildProgram clCreateProgramWithSource clCreateKernel clGetKernelInfo "
        "clGetKernelArgInfo clGetProgramInfo clGetProgramBuildInfo clGetDeviceInfo "
        "clGetPlatformInfo new",
        "the first build's error is dropped, and a failed second build only disables checks"};
    const operation build[] = {
        {"build", SWEEP(clx::program::build(f.context, "kernel void idle() {} kernel void k(int n) {}")), rebuilding}};
    sweep_all(build, failure_kind::call, "gpu+nvidia");
    sweep_allocations(build, "gpu+nvidia");
}

} // namespace sweep
