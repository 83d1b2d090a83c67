// top_k and nth_element: a radix selection, which reads its input about twice. With a comparator they sort a copy.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/comparison.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/merge_sort.ipp>
#include <clx/extras/detail/algorithms/radix_select_kernels.hpp>
#include <clx/extras/detail/algorithms/radix_sort.hpp>
#include <clx/extras/detail/algorithms/sort_operands.hpp>

#include <cstddef>
#include <string>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The steps of a selection among keys of one type.
struct selection_layout {
    explicit selection_layout(const data_type& key) noexcept
        : chunk_bits(8 * get_key_chunk_type(key).size()), chunk_steps(divide_up(chunk_bits, max_selection_digit_bits)),
          digit_bits(divide_up(chunk_bits, chunk_steps)), step_count(count_chunks(key) * chunk_steps) {}

    /// Returns the size of a clx_selection_state, and of the counts and masks that follow it.
    [[nodiscard]] std::size_t get_scratch_bytes(std::size_t size, std::size_t row_size,
                                                const span_partition& spans) const noexcept {
        const std::size_t histogram_words = 4 + (std::size_t{1} << digit_bits);
        return ((8 + (3 * histogram_words)) * sizeof(cl_uint)) + (spans.max_count * sizeof(cl_ulong)) +
               (divide_up(size, row_size) * (row_size / 8) * sizeof(cl_ushort));
    }

    std::size_t chunk_bits, chunk_steps, digit_bits, step_count;
};

inline void write_selection(const algorithm_spec& spec, program_writer& writer) {
    const selection_layout layout(spec.key_type);
    writer.configure_tile({.max_element_bytes = 4});
    writer.tile_size = round_up(writer.tile_size, std::size_t{32} * writer.get_policy().group_size);
    writer.define("BIN_BITS", layout.digit_bits);
    writer.define("STEP_COUNT", layout.step_count);
    writer.define("CHUNK_PACKET", make_numeric_type('u', layout.chunk_bits / 8, 8));
    writer.add_operands();
    add_key_chunks(spec.key_type, writer);
    if (writer.get_path() != path::cpu) {
        writer.append("#define A ulong\n#define COMBINE(a, b) ((a) + (b))\n");
        writer.append(warp_code);
        writer.append(group_code);
    }
    for (const std::string_view code : {gather_code, selection_state_code, selection_step_code, selection_output_code})
        writer.append(code);
    if (count_chunks(spec.key_type) > 1) writer.add_kernel("clx_selection_gather");
    if (writer.get_path() == path::cpu && !writer.is_size_over(writer.tile_size))
        return writer.add_kernel("clx_selection_small");
    writer.add_kernel("clx_selection_clear");
    writer.add_kernel("clx_selection_count", "clx_count_storage");
    writer.add_kernel("clx_selection_write", "clx_output_storage");
}

/// The checked operands of top_k, or without `indices_out` of nth_element.
struct selection_operands {
    operand in, keys_out, indices_out;
    /// The ranks to select, in the order of a stable sort. `first_rank` is 0 or `last_rank`.
    cl_uint first_rank, last_rank;

    [[nodiscard]] std::size_t get_count() const noexcept { return std::size_t{last_rank} - first_rank + 1; }
};

/// Enqueues all steps but the gather of wide keys. With `is_last`, that closes the call.
inline result<void> launch_selection_steps(call& current_call, const kernel_launcher& launcher,
                                           const selection_layout& layout, bool is_last) {
    const span_partition spans = launcher.get_program().split_into_spans(launcher.size());
    const std::size_t row_size = std::size_t{32} * launcher.get_program().config.policy.group_size;
    CLX_TRY_ASSIGN(const bytes* const state,
                   current_call.reserve(scratch::partials, layout.get_scratch_bytes(launcher.size(), row_size, spans)));
    launch_arguments arguments{any_buffer(*state), spans.length, static_cast<cl_uint>(spans.count)};
    if (launcher.get_program().has_kernel("clx_selection_small"))
        return launcher.launch_in_series(is_last, "clx_selection_small", 1, arguments);
    CLX_TRY(launcher.launch_step("clx_selection_clear", 1, arguments));
    for (; arguments.pass <= layout.step_count; ++arguments.pass)
        CLX_TRY(launcher.launch_step("clx_selection_count", spans.count, arguments));
    return launcher.launch_in_series(is_last, "clx_selection_write", spans.count, arguments);
}

inline result<void> select_by_digits(call& current_call, const selection_operands& selection, bool is_descending) {
    operand keys = selection.in;
    if (!keys.is_stored()) {
        CLX_TRY_ASSIGN(keys, reserve_scratch_like(current_call, scratch::computed_keys, selection.in));
    }
    operand indices = selection.indices_out;
    if (!indices) {
        CLX_TRY_ASSIGN(indices, reserve_scratch_like(current_call, scratch::indices,
                                                     make_stored_operand(type_of<cl_uint>, {}, 0, 1)));
    }
    const cl_ulong flip = get_flip(is_descending);
    algorithm_spec spec("selection", write_selection, &tuning::selection);
    spec.size = keys.size();
    spec.key_type = keys.type;
    spec.bind("keys", "input", as_words(keys), use::input);
    const operand& out = selection.keys_out;
    spec.bind("keys_out", "output",
              out.is_stored() ? as_words(out)
                              : out.reinterpret_as(make_opaque_type(out.type.size(), out.type.alignment)),
              use::unsized_output);
    spec.bind("indices", "buffer of indices", as_words(indices), use::unsized_output);
    spec.bind("flip", make_value_operand(flip));
    spec.bind("first_rank", make_value_operand(selection.first_rank));
    spec.bind("last_rank", make_value_operand(selection.last_rank));
    CLX_TRY_ASSIGN(const kernel_launcher launcher, kernel_launcher::prepare(current_call, spec));

    // The selected keys are in the order of their indices, so a stable sort completes top_k.
    const bool sorts = selection.get_count() > 1;
    radix_sort sorter(current_call);
    if (sorts) CLX_TRY(sorter.prepare({out, indices}, is_descending));
    if (!selection.in.is_stored()) CLX_TRY(store_keys(current_call, selection.in, keys));
    const bool gathers = launcher.get_program().has_kernel("clx_selection_gather");
    CLX_TRY(launch_selection_steps(current_call, launcher, selection_layout(keys.type), !gathers && !sorts));
    if (gathers) {
        const span_partition spans =
            launcher.get_program().split_into_spans(selection.get_count() * count_words(keys.type));
        CLX_TRY(launcher.launch_in_series(!sorts, "clx_selection_gather", spans.count, {.span = spans.length}));
    }
    return sorts ? sorter.launch() : result<void>();
}

/// Returns the spec of a copy of `count` elements of the scratch `in`, from `first`, to `out`.
inline algorithm_spec make_copy_spec(const operand& in, std::size_t first, std::size_t count, const operand& out) {
    algorithm_spec spec("store", write_transform, &tuning::transform);
    spec.size = count;
    spec.bind("in", "scratch", make_stored_operand(in.type, in.memory, first, count), use::input);
    spec.bind("out", "output", out, use::output);
    return spec;
}

inline result<void> launch_copy(const kernel_launcher& launcher, bool is_last) {
    const span_partition spans = launcher.get_program().split_into_spans(launcher.size());
    return launcher.launch_in_series(is_last, "clx_transform", spans.count, {.span = spans.length});
}

inline result<void> select_by_sorting(call& current_call, const selection_operands& selection, const key_order& order) {
    static constexpr expression index_expression{"i", {}};
    operand all_indices;
    if (selection.indices_out)
        all_indices = {.kind = operand::form::computed,
                       .type = type_of<cl_uint>,
                       .count = selection.in.size(),
                       .element_expression = &index_expression};
    CLX_TRY_ASSIGN(const operand keys, reserve_scratch_like(current_call, scratch::computed_keys, selection.in));
    CLX_TRY_ASSIGN(const operand indices, reserve_scratch_like(current_call, scratch::indices, all_indices));
    algorithm_spec key_spec = make_copy_spec(keys, selection.first_rank, selection.get_count(), selection.keys_out);
    CLX_TRY_ASSIGN(const kernel_launcher key_copy, kernel_launcher::prepare(current_call, key_spec));

    CLX_TRY(store_keys(current_call, selection.in, keys));
    if (indices) CLX_TRY(store_keys(current_call, all_indices, indices));
    CLX_TRY(enqueue_merge_sort(current_call, keys, indices, order));
    if (indices) {
        algorithm_spec index_spec = make_copy_spec(indices, 0, selection.get_count(), selection.indices_out);
        CLX_TRY_ASSIGN(const kernel_launcher index_copy, kernel_launcher::prepare(current_call, index_spec));
        CLX_TRY(launch_copy(index_copy, false));
    }
    return launch_copy(key_copy, true);
}

inline result<void> select_ranks(call& current_call, const selection_operands& selection, const key_order& order) {
    return order.has_comparator ? select_by_sorting(current_call, selection, order)
                                : select_by_digits(current_call, selection, order.is_descending);
}

/// Adds `in` and the clx::args of `order` to `operands`, which has the outputs, and checks them all.
inline result<void> check_selection(call& current_call, algorithm_spec& operands, const operand& in,
                                    const key_order& order) {
    operands.bind("in", "input", in, use::input);
    CLX_TRY(bind_order(operands, in.type, order, current_call.get_location()));
    CLX_TRY(current_call.check(operands));
    return check_key_count(operands.size, current_call.get_location());
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> top_k(call& current_call, const operand& in, const key_order& order,
                                              const operand& keys_out, const operand& indices_out) {
    const source_location location = current_call.get_location();
    algorithm_spec operands("top_k", nullptr, nullptr);
    operands.bind("keys_out", "output of keys", keys_out, use::unsized_output);
    operands.bind("indices_out", "output of indices", indices_out, use::unsized_output);
    CLX_TRY(check_selection(current_call, operands, in, order));
    const std::size_t count = operands["keys_out"].count;
    if (count > operands.size)
        return error(CL_INVALID_VALUE,
                     "k, the size of the output of keys, is " + std::to_string(count) + ", but the input has only " +
                         std::to_string(operands.size) + " elements",
                     location);
    operand indices = operands["indices_out"];
    if (indices.count < count)
        return make_capacity_error("output of indices", indices.count, count, " keys are selected", location);
    if (count == 0) return current_call.end();
    CLX_TRY(check_counter_range("indices", indices.type, operands.size - 1, location));
    indices.count = count;
    return select_ranks(current_call,
                        {operands["in"], operands["keys_out"], indices, 0, static_cast<cl_uint>(count - 1)}, order);
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> nth_element(call& current_call, const operand& in, std::size_t rank,
                                                    const key_order& order, const operand& target) {
    algorithm_spec operands("nth_element", nullptr, nullptr);
    operands.bind_result(target);
    CLX_TRY(check_selection(current_call, operands, in, order));
    if (rank >= operands.size)
        return error(CL_INVALID_VALUE,
                     "n is " + std::to_string(rank) + ", but must be less than the input's size of " +
                         std::to_string(operands.size),
                     current_call.get_location());
    const auto only_rank = static_cast<cl_uint>(rank);
    return select_ranks(current_call, {operands["in"], operands["result"], {}, only_rank, only_rank}, order);
}

} // namespace detail::algorithm
CLX_DETAIL_END
