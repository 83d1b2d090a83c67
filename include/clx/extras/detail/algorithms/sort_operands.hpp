// The limits and the scratch that every kind of sort has.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/kernel_launcher.hpp>
#include <clx/extras/detail/algorithms/transform.ipp>

#include <algorithm>
#include <cstddef>
#include <string>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The kernels count in 32 bits, which saves registers and local memory.
inline constexpr cl_ulong max_key_count = 0xFFFFFFFF;

inline result<void> check_key_count(cl_ulong key_count, source_location location) {
    if (key_count <= max_key_count) return {};
    return error(CL_INVALID_BUFFER_SIZE,
                 "a sort takes at most " + std::to_string(max_key_count) + " keys, not " + std::to_string(key_count),
                 location);
}

/// Returns the type of the words in which an element of `type` moves.
constexpr data_type get_word_type(const data_type& type) noexcept {
    return make_numeric_type('u', (std::min<std::size_t>)(type.alignment, 8));
}

constexpr std::size_t count_words(const data_type& type) noexcept {
    return type.size() / get_word_type(type).size();
}

/// Values are only moved, so the kernels take those of any type as words.
inline operand as_words(const operand& values) noexcept {
    if (!values) return values;
    const std::size_t word_count = count_words(values.type);
    return make_stored_operand(get_word_type(values.type), values.memory,
                               static_cast<std::size_t>(values.offset) * word_count, values.size() * word_count);
}

/// Reserves scratch with the type and size of `prototype`, which may be absent.
inline result<operand> reserve_scratch_like(call& current_call, scratch kind, const operand& prototype) {
    if (!prototype) return prototype;
    const std::size_t count = (std::max<std::size_t>)(prototype.size(), 1);
    CLX_TRY_ASSIGN(const bytes* const memory, current_call.reserve(kind, count * prototype.type.size()));
    return make_stored_operand(prototype.type, any_buffer(*memory), 0, prototype.size());
}

/// Enqueues a step that writes computed keys to the scratch.
inline result<void> store_keys(call& current_call, const operand& keys, const operand& stored_keys) {
    algorithm_spec spec("store", write_transform, &tuning::transform);
    spec.bind("in", "keys", keys, use::input);
    spec.bind("out", "scratch", stored_keys, use::output);
    CLX_TRY_ASSIGN(const kernel_launcher launcher, check_and_prepare(current_call, spec));
    const span_partition spans = launcher.get_program().split_into_spans(launcher.size());
    if (launcher.size() == 0) return {};
    return launcher.launch_step("clx_transform", spans.count, {.span = spans.length});
}

} // namespace detail::algorithm
CLX_DETAIL_END
