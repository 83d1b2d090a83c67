// Sums an array in several passes, each of which adds up work-groups in local memory. Every pass is checked.
//   reduce [count]
#include "support.hpp"

#include <algorithm>
#include <bit>
#include <random>
#include <vector>

namespace {

constexpr const char* kernel_source = R"(
kernel void sum_groups(global const uint* in, ulong count, global uint* sums, local uint* partial_sums) {
    const size_t local_id = get_local_id(0);
    partial_sums[local_id] = get_global_id(0) < count ? in[get_global_id(0)] : 0;
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (local_id < step) partial_sums[local_id] += partial_sums[local_id + step];
    }
    if (local_id == 0) sums[get_group_id(0)] = partial_sums[0];
})";

clx::result<int> run(int argc, char** argv) {
    CLX_TRY_ASSIGN(const std::size_t count, example::parse_size_argument(argc, argv, 1, 1000003));
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY(example::print_device(queue.device()));
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, kernel_source));
    CLX_TRY_ASSIGN(auto sum_groups, clx::kernel::create(program, "sum_groups"));
    CLX_TRY_ASSIGN(const std::size_t limit, sum_groups.info<CL_KERNEL_WORK_GROUP_SIZE>(queue.device()));
    const std::size_t group = std::bit_floor(std::clamp<std::size_t>(limit, 2, 256));

    CLX_TRY_ASSIGN(auto values, clx::buffer<cl_uint>::create(context, count));
    std::vector<cl_uint> expected(count);
    std::minstd_rand random(std::random_device{}());
    for (cl_uint& value : expected) value = static_cast<cl_uint>(random() % 1000);
    CLX_TRY(values.write(queue, expected));

    std::size_t checked = 0;
    std::size_t mismatch_count = 0;
    while (values.size() > 1) {
        CLX_TRY_ASSIGN(auto sums, clx::buffer<cl_uint>::create(context, (values.size() + group - 1) / group));
        CLX_TRY(sum_groups.launch(queue, clx::ndrange(values.size()).local(group).padded(), values,
                                  cl_ulong{values.size()}, sums, clx::local<cl_uint>(group)));
        std::printf("%zu values become %zu\n", values.size(), sums.size());

        std::vector<cl_uint> next(sums.size());
        for (std::size_t i = 0; i < expected.size(); ++i) next[i / group] += expected[i];
        CLX_TRY_ASSIGN(const std::vector<cl_uint> actual, sums.read(queue));
        for (std::size_t i = 0; i < next.size(); ++i, ++checked)
            if (actual[i] != next[i]) ++mismatch_count;
        expected = std::move(next);
        values = std::move(sums);
    }
    std::printf("sum modulo 2^32: %u\n", expected.empty() ? 0U : expected[0]);
    return example::report_mismatches(mismatch_count, checked);
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}
