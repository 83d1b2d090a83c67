// A stable LSD radix sort of keys that are a single word, one byte per pass, between the caller's buffers and the
// scratch. A pass in which all keys have the same byte is skipped on the device, so the host never waits for that.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/kernel_launcher.hpp>
#include <clx/extras/detail/algorithms/radix_keys.hpp>
#include <clx/extras/detail/algorithms/sort_counts.hpp>
#include <clx/extras/detail/algorithms/sort_cpu.hpp>
#include <clx/extras/detail/algorithms/sort_gpu.hpp>
#include <clx/extras/detail/algorithms/sort_operands.hpp>
#include <clx/extras/detail/algorithms/sort_passes.hpp>
#include <clx/extras/detail/algorithms/sort_prefix.hpp>
#include <clx/extras/detail/algorithms/sort_small.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The sizes that the kernels and their launches share.
struct sort_layout {
    sort_layout(const algorithm_spec& spec, const kernel_config& config) noexcept
        : key_bytes(spec.key_type.size()),
          word(is_single_word(spec.value_type) ? get_key_chunk_type(spec.value_type) : get_word_type(spec.value_type)),
          register_bytes((std::max<std::size_t>)({key_bytes, word.size(), 4})),
          count_sets(config.kernels == path::nvidia && key_bytes > 1 ? 2 : 1),
          only_counts(config.kernels != path::cpu && key_bytes == 1 && spec.value_type.size() == 0) {}

    std::size_t key_bytes;
    /// A value moves in words of this type.
    data_type word;
    /// The bytes that a work-item needs for a key or a word. A narrow one still occupies a whole register.
    std::size_t register_bytes;
    /// The number of counts that a span has for each digit.
    std::size_t count_sets;
    /// Whether byte_sort_code replaces the only pass.
    bool only_counts;
};

inline void add_sort_kernels(const sort_layout& layout, program_writer& writer) {
    const path kernels = writer.get_path();
    const bool is_small =
        !writer.is_size_over(kernels == path::cpu ? writer.get_policy().item_bytes / layout.register_bytes
                                                  : get_max_small_sort_size(writer.get_tuning(), layout.key_bytes));
    const bool sorts_prefix = !is_small && kernels != path::cpu && layout.key_bytes == 8 &&
                              writer.is_size_over(writer.get_tuning().min_prefix_sort_size - 1);
    writer.define("SORTS_PREFIX", std::size_t{sorts_prefix});
    writer.append(passes_code);
    if (kernels != path::nvidia) writer.append(span_counts_code);
    if (kernels == path::cpu) {
        writer.append(cpu_sort_code);
    } else {
        writer.append("#define A ulong\n#define COMBINE(a, b) ((a) + (b))\n");
        writer.append(warp_code);
        writer.append(group_code);
        writer.append(kernels == path::nvidia ? digit_look_back_code : portable_counting_code);
        writer.append(tile_sort_code);
        writer.append(is_small ? small_sort_code : layout.only_counts ? byte_sort_code : gpu_scatter_code);
    }
    if (is_small && kernels == path::portable && writer.is_size_over(writer.get_policy().group_size))
        writer.add_kernel("clx_sort_merge_runs", "clx_run_storage");
    if (is_small) return writer.add_kernel("clx_sort_small", "clx_run_storage");

    writer.add_kernel("clx_sort_clear");
    if (kernels == path::nvidia) writer.add_kernel("clx_sort_histogram", "clx_histogram_storage");
    if (kernels != path::nvidia) writer.add_kernel("clx_sort_count", "clx_count_storage");
    if (kernels == path::portable) writer.add_kernel("clx_sort_scan", "clx_group_storage");
    if (layout.only_counts) return writer.add_kernel("clx_sort_fill", "clx_fill_storage");
    writer.add_kernel("clx_sort_scatter", "clx_tile_storage");
    writer.add_kernel("clx_sort_copy_back");
    if (!sorts_prefix) return;

    writer.define("MAX_MEAN_TIES", max_mean_prefix_ties);
    writer.define("MAX_TIES", max_prefix_ties);
    writer.define("TIE_ITEMS", prefix_tie_items);
    writer.append(prefix_sort_code);
    writer.add_kernel("clx_sort_sample", "clx_sample_storage");
    writer.add_kernel("clx_sort_ties", "clx_tie_storage");
}

inline void write_sort(const algorithm_spec& spec, program_writer& writer) {
    const sort_layout layout(spec, writer.get_config());
    writer.define("V", layout.word);
    writer.define("VALUE_WORDS", spec.value_type.size() / layout.word.size());
    writer.define("SEARCHES_PER_KEY", small_sort_searches_per_key);
    writer.define("TIE_STEP", tie_step);
    writer.define("SECOND_ROUND_STEP", second_round_step);
    // A span of narrow elements needs more of them: in more tiles, or for a look-back in a longer one.
    const std::size_t min_span_length =
        divide_up(writer.get_policy().span_bytes * layout.count_sets, layout.key_bytes + spec.value_type.size());
    writer.configure_tile({.max_element_bytes = layout.register_bytes,
                           .min_tile_size = writer.get_path() == path::nvidia ? min_span_length : 1});
    const std::size_t span_tiles = divide_up(min_span_length, writer.tile_size);
    writer.tile_size *= span_tiles;
    writer.define("SPAN_TILES", span_tiles);
    writer.define("MAX_UNSCANNED_SPANS", writer.get_policy().max_unscanned_spans);
    writer.define("KEY_PACKET", make_numeric_type('u', layout.key_bytes, writer.width));
    writer.define("STORE_PACKET", "vstore" + std::to_string(writer.width));
    writer.add_operands();
    add_key_chunks(spec.key_type, writer);
    add_sort_kernels(layout, writer);
}

/// Keys and values of one size. The values may be absent.
struct sort_buffers {
    operand keys, values;
};

/// The program and the scratch of one sort, whose stored operands have been checked.
class digit_sort {
public:
    explicit digit_sort(call& current_call) : call_(&current_call), spec_("sort", write_sort, &tuning::sort) {}
    digit_sort(const digit_sort&) = delete;
    digit_sort& operator=(const digit_sort&) = delete;
    ~digit_sort() = default;

    /// Builds the program, and reserves the alternate buffers in scratch::keys and scratch::values.
    result<void> prepare(const sort_buffers& buffers, bool is_descending) {
        CLX_TRY_ASSIGN(const operand keys, reserve_scratch_like(*call_, scratch::keys, buffers.keys));
        CLX_TRY_ASSIGN(const operand values, reserve_scratch_like(*call_, scratch::values, buffers.values));
        CLX_TRY(prepare(buffers, {keys, values}, is_descending));

        // The spare buffers follow the alternate ones. Fewer than three passes cannot use them.
        const std::size_t key_bytes = keys.type.size();
        const std::size_t value_bytes = values.type.size();
        if (spec_.size < call_->get_tuning().min_spare_sort_size || key_bytes < 3 ||
            cl_ulong{spec_.size} * (key_bytes + value_bytes) > call_->get_limits().global_bytes / spare_memory_divisor)
            return {};
        const std::size_t offset = round_up(spec_.size, 256);
        const std::array<scratch_request, 2> requests{
            {{scratch::keys, 2 * offset * key_bytes}, {scratch::values, 2 * offset * value_bytes}}};
        if (call_->try_grow(requests)) spare_offset_ = offset;
        return {};
    }

    /// Builds the program for a sort with the caller's `alternate` buffers.
    result<void> prepare(const sort_buffers& buffers, const sort_buffers& alternate, bool is_descending) {
        spec_.size = buffers.keys.size();
        if (buffers.values) spec_.policy_member = &tuning::sort_by_key;
        if (spec_.size < call_->get_tuning().short_sort_size) {
            spec_.name = "short_sort";
            spec_.policy_member = &tuning::short_sort;
        }
        spec_.key_type = buffers.keys.type;
        spec_.value_type = make_opaque_type(buffers.values.type.size(), buffers.values.type.alignment);
        flip_ = get_flip(is_descending);
        spec_.bind("keys", "buffer of keys", as_words(buffers.keys), use::reordered);
        spec_.bind("values", "buffer of values", as_words(buffers.values), use::reordered);
        spec_.bind("alternate_keys", "scratch", alternate.keys.reinterpret_as(get_key_chunk_type(spec_.key_type)),
                   use::unsized_output);
        spec_.bind("alternate_values", "scratch", as_words(alternate.values), use::unsized_output);
        spec_.bind("flip", make_value_operand(flip_));
        spec_.bind("spare_offset", make_value_operand(spare_offset_));
        CLX_TRY_ASSIGN(launcher_, kernel_launcher::prepare(*call_, spec_));

        const sort_layout layout(spec_, get_config());
        spans_ = launcher_->get_program().split_into_spans(spec_.size);
        const std::size_t count_bytes = spans_.max_count * layout.count_sets * digit_count * sizeof(cl_uint);
        const bool needs_counter =
            get_config().kernels == path::nvidia && launcher_->get_program().has_kernel("clx_sort_small");
        CLX_TRY_ASSIGN(const bytes* const partials,
                       needs_counter
                           ? call_->reserve(scratch::counters, sizeof(cl_uint))
                           : call_->reserve(scratch::partials, get_summary_bytes(layout.key_bytes) + count_bytes));
        partials_ = any_buffer(*partials);
        return {};
    }

    /// Enqueues the sort of at least one key. With `is_last`, it closes the call.
    [[nodiscard]] result<void> launch(bool is_last) const {
        const sort_layout layout(spec_, get_config());
        const std::size_t group_size = get_config().policy.group_size;
        if (launcher_->get_program().has_kernel("clx_sort_small")) return launch_small_sort(is_last);

        const bool sorts_prefix = launcher_->get_program().has_kernel("clx_sort_sample");
        CLX_TRY(launcher_->launch_step("clx_sort_clear", 1, get_arguments(0)));
        if (sorts_prefix)
            CLX_TRY(launcher_->launch_step("clx_sort_sample", divide_up(spec_.size, group_size * group_size),
                                           get_arguments(0)));
        if (layout.only_counts) {
            CLX_TRY(launch_counts(0));
            const span_partition runs = split_into_spans(spec_.size, 4 * group_size, max_byte_sort_groups);
            return launcher_->launch_in_series(is_last, "clx_sort_fill", runs.count,
                                               {partials_, runs.length, static_cast<cl_uint>(spans_.count)});
        }
        CLX_TRY(launch_round(0));
        if (sorts_prefix) {
            const std::size_t tie_span = group_size * prefix_tie_items;
            CLX_TRY(launcher_->launch_step("clx_sort_ties", divide_up(spec_.size, tie_span),
                                           {.scratch = partials_, .span = tie_span, .pass = tie_step}));
            CLX_TRY(launch_round(second_round_step));
        }
        return launcher_->launch_in_series(is_last, "clx_sort_copy_back", spans_.count, get_arguments(end_step));
    }

private:
    [[nodiscard]] const kernel_config& get_config() const noexcept { return launcher_->get_program().config; }
    [[nodiscard]] launch_arguments get_arguments(unsigned step) const noexcept {
        return {partials_, spans_.length, static_cast<cl_uint>(spans_.count), step};
    }

    [[nodiscard]] result<void> launch_small_sort(bool is_last) const {
        const std::size_t group_size = get_config().policy.group_size;
        const std::size_t run_count = get_config().kernels == path::cpu ? 1 : divide_up(spec_.size, group_size);
        const std::size_t merge_count =
            run_count == 1 ? 0 : divide_up(spec_.size, group_size / small_sort_searches_per_key);
        const launch_arguments arguments{partials_, spans_.length, static_cast<cl_uint>(run_count)};
        if (run_count == 1 || get_config().kernels == path::nvidia)
            return launcher_->launch_in_series(is_last, "clx_sort_small", run_count + merge_count, arguments);
        CLX_TRY(launcher_->launch_step("clx_sort_small", run_count, arguments));
        return launcher_->launch_in_series(is_last, "clx_sort_merge_runs", merge_count, arguments);
    }

    /// Enqueues the kernels that count the digits for `step`. On NVIDIA, those of step 0 count for all.
    [[nodiscard]] result<void> launch_counts(unsigned step) const {
        const kernel_config& config = get_config();
        if (config.kernels == path::nvidia) {
            if (step != 0) return {};
            const std::size_t max_group_count = histogram_groups_per_unit * call_->get_limits().compute_units;
            return launcher_->launch_step("clx_sort_histogram", (std::min)(spans_.count, max_group_count),
                                          get_arguments(0));
        }
        CLX_TRY(launcher_->launch_step("clx_sort_count", spans_.count, get_arguments(step)));
        if (config.kernels == path::cpu || spans_.count <= config.policy.max_unscanned_spans) return {};
        return launcher_->launch_step("clx_sort_scan", digit_count, get_arguments(step));
    }

    [[nodiscard]] result<void> launch_round(unsigned first_step) const {
        for (unsigned step = first_step; step < first_step + spec_.key_type.size(); ++step) {
            CLX_TRY(launch_counts(step));
            CLX_TRY(launcher_->launch_step("clx_sort_scatter", spans_.count, get_arguments(step)));
        }
        return {};
    }

    call* call_;
    algorithm_spec spec_;
    cl_ulong flip_ = 0;
    /// The index of the spare buffers in the alternate ones, or 0.
    cl_ulong spare_offset_ = 0;
    std::optional<kernel_launcher> launcher_;
    span_partition spans_{};
    any_buffer partials_;
};

} // namespace detail::algorithm
CLX_DETAIL_END
