// The kernels of a reduction. Groups fold their spans, and one group folds their totals, so the order of operations
// that round depends only on the size. That group is the last to finish, except on the portable path: OpenCL does not
// make one group's writes visible to another, so several groups need a second launch.
//
// To the policy macros of fold.hpp, an algorithm adds RESULT(total) or STORE_RESULT(total).
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/combination.hpp>
#include <clx/extras/detail/algorithms/fold.hpp>
#include <clx/extras/detail/algorithms/kernel_launcher.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// scratch::reduction starts with two counters, which are 0 between calls. The spans' totals follow at this offset.
inline constexpr std::size_t reduction_header_bytes = max_accumulator_bytes;

inline constexpr std::string_view reduction_counters_code = R"CL(
#define FINISHED_GROUP_COUNT ((volatile global uint*)scratch - HEADER_WORDS)
// For an algorithm whose groups take tiles in order, in place of their own spans.
#define NEXT_TILE ((volatile global uint*)scratch - HEADER_WORDS / 2)
#define SKIP_HEADER() (scratch = (global uint*)scratch + HEADER_WORDS)

#ifndef STORE_RESULT
#define STORE_RESULT(total) (*result = RESULT(total))
#endif
INLINE void clx_finish_reduction(A total, PARAMETERS) {
    STORE_RESULT(total);
    atomic_xchg(NEXT_TILE, 0);
}
)CL";

/// Defines clx_reduce_span, which computes a group's total, and its clx_reduce_storage. An algorithm may replace it.
inline constexpr std::string_view span_reducer_code = R"CL(
#if CPU
#define clx_reduce_span(...) clx_fold_span(SPAN_START, SPAN_END, __VA_ARGS__)
#else
#define clx_reduce_storage clx_fold_storage
#define clx_reduce_span clx_fold_span
#endif
)CL";

/// The totals are accessed with atomics, the only accesses that OpenCL 1.2 orders between groups.
inline constexpr std::string_view cpu_reduction_code = R"CL(
#define WORDS ((sizeof(A) + 3) / 4)
typedef union { uint word[WORDS]; A value; } clx_words;
#define TOTAL_WORD(group, w) ((volatile global uint*)scratch + (group) * WORDS + (w))
INLINE void clx_reduce_body(PARAMETERS) {
    SKIP_HEADER();
    clx_words words = {{0}};
    words.value = clx_reduce_span(ARGUMENTS);
    for (uint w = 0; w < WORDS; ++w) atomic_xchg(TOTAL_WORD(GROUP_ID, w), words.word[w]);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(FINISHED_GROUP_COUNT) + 1 < get_global_size(0)) return;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(FINISHED_GROUP_COUNT, 0);
    A total = SEED;
    _Pragma("nounroll") for (uint group = 0; group < entry_count; ++group) {
        for (uint w = 0; w < WORDS; ++w) words.word[w] = atomic_or(TOTAL_WORD(group, w), 0);
        total = COMBINE(total, words.value);
    }
    clx_finish_reduction(total, ARGUMENTS);
}
)CL";

inline constexpr std::string_view gpu_reduction_code = R"CL(
INLINE void clx_fold_totals_body(local clx_group_storage* storage, PARAMETERS) {
    SKIP_HEADER();
    const A total = clx_fold_partials(entry_count, storage, ARGUMENTS);
    if (LOCAL_ID == 0) clx_finish_reduction(total, ARGUMENTS);
}

INLINE void clx_reduce_body(local clx_reduce_storage* storage, PARAMETERS) {
    global void* const header = scratch;
    SKIP_HEADER();
    A total;
    clx_reduce_span(&total, storage, ARGUMENTS);
    if (entry_count <= 1) {
        if (LOCAL_ID == 0) clx_finish_reduction(entry_count == 0 ? SEED : COMBINE(SEED, total), ARGUMENTS);
        return;
    }
    if (LOCAL_ID == 0) ((global A*)scratch)[GROUP_ID] = total;
#if NVIDIA
    // The last increment wraps the counter around to 0.
    const uint last_group = entry_count - 1;
    uint finished_count = ~0U, is_last;
    if (LOCAL_ID == 0)
        asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(finished_count) : "l"((ulong)FINISHED_GROUP_COUNT), "r"(last_group) : "memory");
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %1, %2; bar.red.popc.u32 %0, 0, p; }"
                 : "=r"(is_last) : "r"(finished_count), "r"(last_group) : "memory");
    scratch = header;
    if (is_last != 0) clx_fold_totals_body(&storage->group, ARGUMENTS);
#endif
}
)CL";

/// Appends the kernels, after the policy macros. An A has `accumulator_bytes` bytes.
inline void add_reduction(program_writer& writer, std::size_t accumulator_bytes,
                          std::string_view span_reducer = span_reducer_code) {
    writer.define("FRONT_PADDING", "(IS_EXACT ? pass : 0)");
    add_folds(writer, accumulator_bytes);
    writer.define("HEADER_WORDS", reduction_header_bytes / sizeof(cl_uint));
    writer.append(reduction_counters_code);
    writer.append(span_reducer);
    writer.append(writer.get_path() == path::cpu ? cpu_reduction_code : gpu_reduction_code);
    writer.add_kernel("clx_reduce", "clx_reduce_storage");
    if (writer.get_path() == path::portable) writer.add_kernel("clx_fold_totals", "clx_group_storage");
}

/// Launches the kernels. If `is_last`, that closes the call, and otherwise they are steps of it. `input_offset` is for
/// get_front_padding, and must be 0 unless the policy has IS_COMMUTATIVE and IS_EXACT.
inline result<void> launch_reduction(call& current_call, const kernel_launcher& launcher, bool is_last,
                                     cl_ulong input_offset = 0) {
    const built_program& compiled = launcher.get_program();
    const cl_uint padding = get_front_padding(compiled.config, compiled.tile_size, input_offset);
    const span_partition spans = compiled.split_into_spans(launcher.size() + padding);
    const std::size_t total_bytes = spans.max_count * round_up(compiled.partial_bytes, sizeof(cl_uint));
    CLX_TRY_ASSIGN(const bytes* const memory,
                   current_call.reserve(scratch::reduction, reduction_header_bytes + total_bytes));
    const launch_arguments arguments{any_buffer(*memory), spans.length,
                                     static_cast<cl_uint>(launcher.size() == 0 ? 0 : spans.count), padding};
    if (spans.count == 1 || compiled.config.kernels != path::portable)
        return launcher.launch_in_series(is_last, "clx_reduce", spans.count, arguments);
    CLX_TRY(launcher.launch_step("clx_reduce", spans.count, arguments));
    return launcher.launch_in_series(is_last, "clx_fold_totals", 1, arguments);
}

/// Runs a call that is one reduction. `spec` must have passed call::check. `is_order_independent` is whether its policy
/// has IS_COMMUTATIVE and IS_EXACT, so that the tiles may depend on the input's offset.
inline result<void> run_reduction(call& current_call, algorithm_spec& spec, bool is_order_independent) {
    CLX_TRY_ASSIGN(const kernel_launcher launcher, kernel_launcher::prepare(current_call, spec));
    return launch_reduction(current_call, launcher, true, is_order_independent ? spec["in"].offset : 0);
}

} // namespace detail::algorithm
CLX_DETAIL_END
