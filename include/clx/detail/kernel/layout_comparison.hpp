// Measures a type on a device, and compares it with the host's. It calls the driver directly and has a queue of its
// own, so it waits for none of the caller's commands.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/owned.hpp>
#include <clx/detail/kernel/layout_queries.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// Runs the kernel of `built_program`, which evaluates the first `count` of `queries`, and compares the results with
/// the host's.
CLX_DETAIL_COLD inline status compare_query_results(const layout_queries& queries, std::uint32_t count,
                                                    cl_context context, cl_device_id device, cl_program built_program,
                                                    source_location location) noexcept {
    if (count == 0) return {};
    array<cl_uint> results;
    owned<cl_command_queue> private_queue;
    owned<cl_kernel> layout_kernel;
    owned<cl_mem> out;
    const std::size_t bytes = count * sizeof(cl_uint);
    const std::size_t item_count = 1;
    if (!results.allocate(count)) return make_out_of_memory_error(location);
    CLX_DETAIL_CREATE(private_queue, location, clCreateCommandQueue, context, device, cl_command_queue_properties{0});
    CLX_DETAIL_CREATE(layout_kernel, location, clCreateKernel, built_program, "clx_layout");
    CLX_DETAIL_CREATE(out, location, clCreateBuffer, context, cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr);
    CLX_DETAIL_CALL(location, clSetKernelArg, layout_kernel.get(), 0U, sizeof(cl_mem),
                    static_cast<const void*>(out.get_address()));
    CLX_DETAIL_CALL(location, clEnqueueNDRangeKernel, private_queue.get(), layout_kernel.get(), 1U, nullptr,
                    &item_count, nullptr, 0U, nullptr, nullptr);
    CLX_DETAIL_CALL(location, clEnqueueReadBuffer, private_queue.get(), out.get(), cl_bool{CL_TRUE}, std::size_t{0},
                    bytes, results.data(), 0U, nullptr, nullptr);
    for (std::uint32_t i = 0; i < count; ++i) CLX_DETAIL_TRY(queries.compare_result(i, results[i], location));
    return {};
}

/// Builds the source code that declares the type, followed by `suffix`, and sets `out` only if that succeeds.
template <class Build>
concept layout_builder = requires(Build build, std::string_view suffix, owned<cl_program>& out) {
    { build(suffix, out) } -> std::same_as<status>;
};

/// Returns errc::layout_mismatch for the first difference, and CL_BUILD_PROGRAM_FAILURE if the code or the type's name
/// does not compile.
template <layout_builder Build>
CLX_DETAIL_COLD status compare_layout(layout_queries& queries, cl_context context, cl_device_id device, Build build,
                                      source_location location) {
    if (queries.failed()) return make_out_of_memory_error(location);
    owned<cl_program> built_program;
    const auto build_prefix = [&](std::uint32_t count) {
        string_builder suffix;
        queries.print_kernel(suffix, count);
        return suffix.failed() ? make_out_of_memory_error(location) : build(suffix.view(), built_program);
    };
    // All queries usually compile. If not, a member is missing or has another shape. Compilers' messages for that
    // differ, so a binary search finds the longest prefix of the queries that does compile.
    std::uint32_t valid_count = 0;
    do {
        std::uint32_t invalid_count = queries.size() + 1;
        for (std::uint32_t count = queries.size(); valid_count + 1 < invalid_count;
             count = (valid_count + invalid_count) / 2) {
            const status build_status = build_prefix(count);
            if (build_status != status::ok && get_error_code(build_status) != CL_BUILD_PROGRAM_FAILURE)
                return build_status;
            (discard(build_status) ? valid_count : invalid_count) = count;
            if (built_program.get() == nullptr) CLX_DETAIL_TRY(build_prefix(0));
        }
    } while (queries.skip_optional_member(valid_count));
    CLX_DETAIL_TRY(compare_query_results(queries, valid_count, context, device, built_program.get(), location));
    return valid_count == queries.size() ? status::ok : queries.make_compile_error(valid_count, location);
}

} // namespace detail
CLX_DETAIL_END
