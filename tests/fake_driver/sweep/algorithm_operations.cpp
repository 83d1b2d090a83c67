// The fake driver runs no kernels, so these test only that every failure is reported and that nothing leaks.
#include "operations.hpp"

#include <clx/extras/algorithms.hpp>
#include <clx/extras/detail/algorithms/workspace.hpp>

#include <cstdlib>

namespace sweep::algorithms {

struct pair {
    cl_int first, second;
};
CLX_STRUCT(pair, first, second)

// The time of a row is quadratic in its number of builds, so each row calls one algorithm.
constexpr tolerance temporary_queue{
    "clBuildProgram clCreateProgramWithSource clCreateKernel clGetProgramInfo clGetKernelInfo clGetKernelArgInfo "
    "clFinish",
    "a failed probe disables a check, and the destructor of a finished private queue cannot report an error"};

// clang-format off
constexpr operation table[] = {
    {"segmented_reduce", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        CLX_TRY_ASSIGN(const auto offsets, clx::buffer<cl_int>::create(f.context, 2));
        return f.finish(algorithms.segmented_reduce(f.queue.signal(f.event), offsets, f.a, f.b));
    }, probing},
    {"segmented_sort", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        CLX_TRY_ASSIGN(const auto offsets, clx::buffer<cl_int>::create(f.context, 2));
        CLX_TRY(algorithms.segmented_sort(f.queue, offsets, f.a));
        // The call launches the merge passes only if its offset_summary has a last offset and a long segment.
        const auto& scratch = clx::detail::access<clx::algorithms>::get_workspace(algorithms).free_scratch.front();
        CLX_TRY_ASSIGN(const auto summary, scratch.buffers[0].as<cl_ulong>());
        CLX_TRY(summary.fill(f.queue, 5000, 4, 2));
        return f.finish(algorithms.segmented_sort(f.queue.signal(f.event), offsets, f.a));
    }, probing},
    {"top_k", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        CLX_TRY_ASSIGN(const auto indices, clx::buffer<cl_uint>::create(f.context, 1));
        return f.finish(algorithms.top_k(f.queue.signal(f.event), f.a, clx::part(f.b, 1, 1), indices));
    }, probing},
    {"set_union", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        return f.finish(algorithms.set_union(f.queue.after(f.events[0]), clx::part(f.a, 0, 2), clx::part(f.a, 2, 2), f.b,
                                             clx::descending));
    }, probing},
    {"a sort with a comparator", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        CLX_TRY_ASSIGN(const auto keys, clx::buffer<cl_int>::create(f.context, 4000));
        return f.finish(algorithms.sort(f.out_of_order_queue.signal(f.event), keys, clx::compare("a < b")));
    }, probing},
    {"for_each with a struct", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        return f.finish(algorithms.for_each(f.queue, 4, "a[i] = p.first;", clx::arg("a", f.a), clx::arg("p", pair{})));
    }, probing},
    {"add_source", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        return f.finish(algorithms.add_source<pair>("#define ONE 1\nint first(pair p) { return p.first; }"));
    }, probing},
    {"dot, with its value in host memory", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        clx::detail::access<clx::algorithms>::get_workspace(algorithms).programs.table.has_host_values = true;
        CLX_TRY(algorithms.dot(f.queue, f.a, f.b));
        return f.finish(algorithms.dot(f.queue.after(f.events[0]), f.a, f.b));
    }, temporary_queue},
    {"histogram", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        CLX_TRY_ASSIGN(const auto counts, clx::buffer<cl_ulong>::create(f.context, 8));
        return f.finish(algorithms.histogram(f.out_of_order_queue.signal(f.event),
                                             clx::computed<cl_int>(9, "i"), counts));
    }, probing},
    {"a sort by computed keys", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        return f.finish(algorithms.sort_by_key(f.out_of_order_queue.signal(f.event),
                                               clx::computed<cl_uchar>(3, "i"), clx::part(f.b, 1, 3)));
    }, probing},
    {"merge", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(f.context));
        return f.finish(algorithms.merge(f.out_of_order_queue.signal(f.event), clx::part(f.a, 1, 2),
                                         clx::computed<float>(2, "i"), f.b));
    }, probing},
};
// clang-format on

} // namespace sweep::algorithms

std::span<const sweep::operation> sweep::get_algorithm_operations() {
    // The first rows build large programs, and take several times as long as all others together.
    constexpr std::size_t wide_row_count = 5;
    return std::span(algorithms::table).subspan(std::getenv("CLX_TEST_WIDE") != nullptr ? 0 : wide_row_count);
}
