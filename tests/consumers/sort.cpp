// Sorts integers and structs on the device, then reads uninitialized memory, which only CLX_CHECK=1 reports. Each
// consumer builds it twice: header-only with the debugging header, and compiled once with clx::debug.
#include <clx/clx.hpp>
#include <clx/extras/algorithms.hpp>
#ifndef CLX_SEPARATE_COMPILATION
#include <clx/extras/debug.hpp>
#endif

#include <cstdio>
#include <vector>

struct runner {
    cl_int id;
    cl_float seconds;
    bool operator==(const runner&) const = default;
};
CLX_STRUCT(runner, id, seconds)

int main() {
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context).value();
    auto algorithms = clx::algorithms::create(context).value();

    const auto keys = clx::buffer<cl_int>::create(context, {40, -15, 90, 25, 70}).value();
    algorithms.sort(queue, keys).value();
    if (keys.read(queue).value() != std::vector<cl_int>{-15, 25, 40, 70, 90}) {
        std::puts("the keys are not sorted");
        return 1;
    }

    const auto runners = clx::buffer<runner>::create(context, {{1, 12.5F}, {2, 9.75F}, {3, 11}}).value();
    const clx::computed<cl_float> times(runners.size(), "all[i].seconds", clx::arg("all", runners));
    algorithms.sort_by_key(queue, times, runners).value();
    if (runners.read(queue).value() != std::vector<runner>{{2, 9.75F}, {3, 11}, {1, 12.5F}}) {
        std::puts("the structs are not sorted");
        return 1;
    }

    const auto uninitialized = clx::buffer<cl_int>::create(context, 5).value();
    const auto read_result = uninitialized.read(queue);
    if (read_result || read_result.error().code() != clx::errc::check_failed) {
        std::puts("CLX_CHECK did not report a read of uninitialized memory");
        return 1;
    }
}
