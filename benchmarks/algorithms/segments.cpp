// The tasks of the segmented calls. The parameter is the mean length of a segment, or 0 for a power law.
#include "problem.hpp"

#include <algorithm>

namespace bench {
namespace {

/// Adds offsets that cover `size` elements, and returns them. Lengths are uniform from 0 to twice the parameter. In the
/// power law, a share of 1 / n of the segments has n elements or more, up to a sixteenth of the size.
clx::part<cl_int> add_offsets(problem& data) {
    const auto ends =
        data.generate<cl_ulong>((2 * data.size / std::max<std::size_t>(data.parameter, 4)) + 16,
                                "parameter > 0 ? random(size + i) % (2 * parameter + 1)"
                                "              : min(0x100000000UL / ((random(size + i) >> 32) + 1), size / 16 + 1)");
    data.generator->inclusive_scan(*data.queue, ends, ends).value();
    const auto size = clx::arg("size", cl_ulong{data.size});
    const std::size_t segment_count = data.generator->count_if(*data.queue, ends, "x < size", size).value() + 1;
    const auto offsets = data.generate<cl_int>(segment_count + 1, "i == 0 ? 0 : size");
    data.generator
        ->transform(*data.queue, clx::part(ends, 0, segment_count - 1), clx::part(offsets, 1, segment_count - 1), "x")
        .value();
    return data.add_input(offsets);
}

clx_job set_up_segmented_reduce(problem& data) {
    const auto offsets = add_offsets(data);
    const auto in = data.add_input<cl_uint>("random(i)");
    const auto out = data.add_output<cl_uint>(offsets.size() - 1);
    return make_clx_job(
        [=](auto& algorithms, auto& queue) { return algorithms.segmented_reduce(queue, offsets, in, out); });
}

clx_job set_up_segmented_sort(problem& data) {
    const auto offsets = add_offsets(data);
    const auto keys = data.add_in_place(data.generate<cl_uint>(data.size, "random(i)"));
    return make_clx_job([=](auto& algorithms, auto& queue) { return algorithms.segmented_sort(queue, offsets, keys); });
}

const registration tasks([] {
    for (const auto& [suffix, mean_length] : {std::pair("_8", 8U), {"_1000", 1000U}, {"_power_law", 0U}}) {
        add_task(
            {std::string("segmented_reduce") + suffix, "segmented_reduce", set_up_segmented_reduce, mean_length, 26});
        add_task({std::string("segmented_sort") + suffix, "segmented_sort", set_up_segmented_sort, mean_length, 26});
    }
});

} // namespace
} // namespace bench
