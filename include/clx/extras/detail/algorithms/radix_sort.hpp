// The radix sort of any keys and values. Wide elements do not move in its passes: their indices do, and a gather
// applies that permutation. Wide keys take a sort of the indices for each of their chunks, from the last to the first.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/radix_gather.hpp>
#include <clx/extras/detail/algorithms/sort_digits.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view permutation_code = R"CL(
#define SORTED_INDEX(i) indices[i]
#define SAME_INDEX(i) (i)

// Starts the sort by the chunk `pass`.
INLINE void clx_sort_begin_body(PARAMETERS) {
    _Pragma("unroll 4") for (ulong i = SPAN_START + LOCAL_ID, end = SPAN_END; i < end; i += GROUP_SIZE) {
        const uint index = pass == CHUNKS - 1 ? (uint)i : indices[i];
        if (pass == CHUNKS - 1) indices[i] = index;
#ifdef keys_type
        ((global T*)scratch)[i] = clx_get_ordinal(clx_load_chunk(keys, index, pass), pass, flip);
#endif
    }
}

// Pass 0 gathers the elements in the scratch, and pass 1 copies them back.
#define DEFINE_PERMUTATION(name, elements, word, word_count)                                                           \
    DEFINE_GATHER(name##_gather, word, word_count, SORTED_INDEX)                                                       \
    DEFINE_GATHER(name##_copy, word, word_count, SAME_INDEX)                                                           \
    INLINE void name##_body(PARAMETERS) {                                                                              \
        if (pass == 0) name##_gather((global word*)scratch, elements, size, ARGUMENTS);                  \
        if (pass == 1) name##_copy(elements, (global word*)scratch, size, ARGUMENTS);                    \
    }
#ifdef keys_type
DEFINE_PERMUTATION(clx_permute_keys, keys, KEY_WORD, KEY_BYTES / sizeof(KEY_WORD))
#endif
#ifdef values_type
DEFINE_PERMUTATION(clx_permute_values, values, values_type, VALUE_WORDS)
#endif
)CL";

inline void write_permutation(const algorithm_spec& spec, program_writer& writer) {
    writer.configure_tile({.max_element_bytes = 4});
    writer.add_operands();
    if (spec["keys"])
        add_key_chunks(spec.key_type, writer);
    else
        writer.define("CHUNKS", std::size_t{1});
    writer.define("VALUE_WORDS", count_words(spec.value_type));
    writer.append(gather_code);
    writer.append(permutation_code);
    writer.add_kernel("clx_sort_begin");
    if (spec["keys"]) writer.add_kernel("clx_permute_keys");
    if (spec["values"]) writer.add_kernel("clx_permute_values");
}

/// The programs and the scratch of one sort, whose stored operands have been checked. It uses scratch::keys,
/// scratch::values and scratch::partials.
class radix_sort {
public:
    explicit radix_sort(call& current_call) : call_(&current_call), digits_(current_call) {}

    /// Builds the programs and reserves the scratch. Without `needs_keys`, only the values may get sorted.
    result<void> prepare(const sort_buffers& buffers, bool is_descending, bool needs_keys = true) {
        const data_type& key = buffers.keys.type;
        const data_type& value = buffers.values.type;
        const bool has_wide_keys = !is_single_word(key);
        if (!has_wide_keys && value.size() <= call_->get_tuning().max_sorted_value_bytes)
            return digits_.prepare(buffers, is_descending);

        // One buffer has the ordinals of wide keys and the alternate buffers, and afterwards the gathered elements.
        const std::size_t size = buffers.keys.size();
        const std::size_t capacity = round_up(size + 1, 64);
        const data_type chunk = get_key_chunk_type(key);
        const std::size_t ordinal_count = has_wide_keys ? capacity : 0;
        const std::size_t index_offset = (ordinal_count + capacity) * chunk.size() / sizeof(cl_uint);
        permutes_keys_ = has_wide_keys && needs_keys;
        const std::size_t gathered_bytes = size * (std::max)(permutes_keys_ ? key.size() : 0, value.size());
        CLX_TRY_ASSIGN(
            const bytes* const memory,
            call_->reserve(scratch::values, (std::max)(gathered_bytes, (index_offset + capacity) * sizeof(cl_uint))));
        memory_ = any_buffer(*memory);
        CLX_TRY_ASSIGN(const operand indices,
                       reserve_scratch_like(*call_, scratch::keys, make_stored_operand(type_of<cl_uint>, {}, 0, size)));
        CLX_TRY(digits_.prepare({has_wide_keys ? make_stored_operand(chunk, memory_, 0, size) : buffers.keys, indices},
                                {make_stored_operand(chunk, memory_, ordinal_count, size),
                                 make_stored_operand(indices.type, memory_, index_offset, size)},
                                is_descending && !has_wide_keys));

        algorithm_spec& spec = spec_.emplace("permutation", write_permutation, &tuning::permutation);
        spec.size = size;
        spec.value_type = make_opaque_type(value.size(), value.alignment);
        spec.bind("indices", "scratch", indices, use::reordered);
        spec.bind("values", "buffer of values", as_words(buffers.values), use::reordered);
        if (has_wide_keys) {
            spec.key_type = key;
            flip_ = get_flip(is_descending);
            spec.bind("keys", "buffer of keys", as_words(buffers.keys), use::reordered);
            spec.bind("flip", make_value_operand(flip_));
        }
        CLX_TRY_ASSIGN(launcher_, kernel_launcher::prepare(*call_, spec));
        return {};
    }

    /// Enqueues the sort of at least one key, and closes the call.
    [[nodiscard]] result<void> launch() const {
        if (!spec_) return digits_.launch(true);
        const span_partition spans = launcher_->get_program().split_into_spans(spec_->size);
        for (std::size_t chunk = (std::max<std::size_t>)(count_chunks(spec_->key_type), 1); chunk-- > 0;) {
            CLX_TRY(launcher_->launch_step("clx_sort_begin", spans.count,
                                           {memory_, spans.length, 0, static_cast<cl_uint>(chunk)}));
            CLX_TRY(digits_.launch(false));
        }
        const bool has_values = spec_->value_type.size() != 0;
        if (permutes_keys_) CLX_TRY(launch_permutation("clx_permute_keys", spec_->key_type, !has_values));
        return has_values ? launch_permutation("clx_permute_values", spec_->value_type, true) : result<void>();
    }

private:
    [[nodiscard]] result<void> launch_permutation(std::string_view name, const data_type& type, bool is_last) const {
        const span_partition spans = launcher_->get_program().split_into_spans(spec_->size * count_words(type));
        CLX_TRY(launcher_->launch_step(name, spans.count, {memory_, spans.length, 0, 0}));
        return launcher_->launch_in_series(is_last, name, spans.count, {memory_, spans.length, 0, 1});
    }

    call* call_;
    digit_sort digits_;
    /// The rest is only for a sort of indices.
    std::optional<algorithm_spec> spec_;
    std::optional<kernel_launcher> launcher_;
    any_buffer memory_;
    cl_ulong flip_ = 0;
    bool permutes_keys_ = false;
};

} // namespace detail::algorithm
CLX_DETAIL_END
