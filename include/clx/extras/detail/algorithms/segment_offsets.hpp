// Checks the offsets of a segmented call on the device, before the call writes anything. Many offsets take a reduction.
// Few are checked by each work-group of the call's first kernel, which takes less time than a launch.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/kernel_launcher.hpp>
#include <clx/extras/detail/algorithms/reduce.ipp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The result of the check. Kernels see a ulong8, and signed offsets are sign-extended.
struct offset_summary {
    /// The number of offsets from the first invalid one to the end, or 0 if all are valid.
    cl_ulong invalid_suffix_size;
    /// The first invalid offset, and the one before it.
    cl_ulong invalid_offset, previous_offset;
    // These are meaningful only if all offsets are valid.
    cl_ulong first_offset, last_offset, max_segment_length;
    cl_ulong padding[2];
};

/// It needs offsets_load, OFFSET_COUNT and ELEMENT_COUNT.
inline constexpr std::string_view offset_summary_code = R"CL(
// Returns the invalid_suffix_size and the max_segment_length for offset `i` alone. A negative offset converts to a
// ulong that is over any ELEMENT_COUNT.
INLINE ulong2 clx_check_offset(ulong offset, ulong i, PARAMETERS) {
    const ulong previous = (ulong)offsets_load(max(i, 1UL) - 1);
    return (ulong2)(offset > ELEMENT_COUNT || offset < previous ? OFFSET_COUNT - i : 0, offset - previous);
}

INLINE ulong8 clx_make_summary(ulong invalid_suffix_size, ulong max_segment_length, PARAMETERS) {
    const ulong i = OFFSET_COUNT - max(invalid_suffix_size, 1UL);
    return (ulong8)(invalid_suffix_size, (ulong)offsets_load(i), (ulong)offsets_load(max(i, 1UL) - 1),
                    (ulong)offsets_load(0), (ulong)offsets_load(OFFSET_COUNT - 1), max_segment_length, 0UL, 0UL);
}
)CL";

inline constexpr std::string_view offset_reduction_code = R"CL(
#define LIFT(x, is_flagged, i) clx_lift_offset((ulong)(x), min((ulong)(i), size - 1), ARGUMENTS)
INLINE A clx_lift_offset(ulong offset, ulong i, PARAMETERS) {
    const ulong2 check = clx_check_offset(offset, i, ARGUMENTS);
    return (A)((index_t)check.s0, (index_t)check.s1);
}
#define COMBINE(a, b) max(a, b)
#define SEED ((A)0)
#define IS_COMMUTATIVE 1
#define STORE_RESULT(total) (*result = *summary = clx_make_summary((total).s0, (total).s1, ARGUMENTS))
)CL";

inline constexpr std::string_view group_offset_check_code = R"CL(
typedef struct { uint invalid_suffix_size, max_segment_length; } clx_check_storage;

// Returns the summary to every work-item, with 32 bits of max_segment_length. Later kernels read `*summary`.
#if CPU
#define GET_SUMMARY() clx_get_summary(ARGUMENTS)
INLINE ulong8 clx_get_summary(PARAMETERS) {
#else
#define GET_SUMMARY() clx_get_summary(&storage->check, ARGUMENTS)
INLINE ulong8 clx_get_summary(local clx_check_storage* storage, PARAMETERS) {
#endif
    // The portable kernels keep the barriers below outside any branch.
    if ((CPU || NVIDIA) && has_summary) return *summary;
    uint invalid_suffix_size = 0, max_segment_length = 0;
    enum { BATCH_SIZE = CPU ? 1 : 8 }; // loads that are in flight together
    const uint count = has_summary ? 0 : (uint)OFFSET_COUNT;
    _Pragma("unroll 1") for (uint start = LOCAL_ID; start < count; start += BATCH_SIZE * GROUP_SIZE) {
        UNROLL(k, BATCH_SIZE) {
            const uint i = min(start + k * GROUP_SIZE, count - 1);
            const ulong2 check = clx_check_offset((ulong)offsets_load(i), i, ARGUMENTS);
            invalid_suffix_size = max(invalid_suffix_size, (uint)check.s0);
            max_segment_length = max(max_segment_length, (uint)check.s1);
        }
    }
#if !CPU
    if (LOCAL_ID == 0) storage->invalid_suffix_size = storage->max_segment_length = 0;
    SYNC();
    if (invalid_suffix_size != 0) atomic_max(&storage->invalid_suffix_size, invalid_suffix_size);
    if (max_segment_length != 0) atomic_max(&storage->max_segment_length, max_segment_length);
    SYNC();
    invalid_suffix_size = storage->invalid_suffix_size;
    max_segment_length = storage->max_segment_length;
#endif
    if (has_summary) return *summary;
    const ulong8 checked = clx_make_summary(invalid_suffix_size, max_segment_length, ARGUMENTS);
    if (GROUP_ID == 0 && LOCAL_ID == 0) *result = *summary = checked;
    return checked;
}
)CL";

inline void write_offset_check(const algorithm_spec& spec, program_writer& writer) {
    const data_type pair_type = make_numeric_type('u', writer.get_index_type().size(), 2);
    writer.configure_tile({2 * spec["in"].type.size(), pair_type.size()});
    writer.add_operands();
    writer.define("A", pair_type);
    writer.define("offsets_load", "in_load");
    writer.define("OFFSET_COUNT", "size");
    writer.define("ELEMENT_COUNT", "element_count");
    writer.append(offset_summary_code);
    writer.append(offset_reduction_code);
    add_reduction(writer, pair_type.size());
}

/// Defines GET_SUMMARY for a spec from segment_offsets::bind_summary. The caller's `storage` has a clx_check_storage
/// named `check`.
inline void add_offset_summary(program_writer& writer) {
    writer.define("OFFSET_COUNT", "(segment_count + 1)");
    writer.define("ELEMENT_COUNT", "size");
    writer.append(offset_summary_code);
    writer.append(group_offset_check_code);
}

/// The offsets that divide `element_count` elements into segments.
class segment_offsets {
public:
    /// `elements_label` names the elements in messages. `offsets` must outlive this object.
    segment_offsets(call& current_call, const operand& offsets, std::size_t element_count,
                    const char* elements_label) noexcept
        : call_(&current_call), offsets_(&offsets), element_count_(element_count), elements_label_(elements_label) {}

    [[nodiscard]] std::size_t get_segment_count() const noexcept { return is_empty() ? 0 : offsets_->size() - 1; }
    [[nodiscard]] bool is_empty() const noexcept { return offsets_->size() == 0; }

    /// Closes a call whose offsets are empty, which is valid only if there are no elements either.
    result<void> end_empty_call() const {
        if (element_count_ == 0) return call_->end();
        return error(CL_INVALID_VALUE,
                     "offsets has size 0, but needs one more element than there are segments in the " +
                         std::string(elements_label_),
                     call_->get_location());
    }

    /// Binds the scratch for the offset_summary to `spec`, which has been checked. This object must outlive it.
    result<void> bind_summary(algorithm_spec& spec) const {
        CLX_TRY(bind_summary_scratch(spec));
        spec.bind("has_summary", make_value_operand(has_summary_));
        return {};
    }

    /// Returns whether enqueue_check() has enqueued a reduction.
    [[nodiscard]] bool has_summary() const noexcept { return has_summary_ != 0; }

    /// Enqueues the check as steps of the call, unless the `group_count` groups of the kernel with GET_SUMMARY are
    /// faster. The offsets must not be empty.
    result<void> enqueue_check(std::size_t group_count) {
        const std::size_t wave_count = divide_up(group_count, wave_groups_per_unit * call_->get_limits().compute_units);
        if (offsets_->size() <= call_->get_tuning().max_group_checked_offsets / wave_count) return {};
        has_summary_ = 1;
        algorithm_spec spec("check_offsets", write_offset_check, &tuning::reduce);
        spec.max_index = static_cast<std::size_t>(element_count_);
        spec.bind("in", "offsets", *offsets_, use::input);
        spec.bind("element_count", make_value_operand(element_count_));
        CLX_TRY(bind_summary_scratch(spec));
        CLX_TRY_ASSIGN(const kernel_launcher launcher, check_and_prepare(*call_, spec));
        return launch_reduction(*call_, launcher, false);
    }

    /// Closes the call with call::read, and returns the summary, or an error for the first invalid offset.
    result<offset_summary> read_summary() const {
        offset_summary summary{};
        CLX_TRY(call_->read(std::as_writable_bytes(std::span(&summary, 1))));
        if (summary.invalid_suffix_size == 0) return summary;
        return error(CL_INVALID_VALUE, describe_invalid_offset(summary), call_->get_location());
    }

private:
    /// The host reads `result`, and kernels read `summary`, because scratch::value may be slow for them.
    result<void> bind_summary_scratch(algorithm_spec& spec) const {
        for (const auto& [name, kind] : {std::pair("summary", scratch::segment_summary), {"result", scratch::value}}) {
            CLX_TRY_ASSIGN(const bytes* const memory, call_->reserve(kind, sizeof(offset_summary)));
            spec.bind(name, "scratch", make_stored_operand(type_of<cl_ulong8>, any_buffer(*memory), 0, 1),
                      use::unsized_output);
        }
        return {};
    }

    [[nodiscard]] std::string describe_invalid_offset(const offset_summary& summary) const {
        const cl_ulong index = offsets_->size() - summary.invalid_suffix_size;
        const std::string prefix = "offsets[" + std::to_string(index) + "] is ";
        const auto signed_offset = static_cast<cl_long>(summary.invalid_offset);
        if (offsets_->type.is_signed() && signed_offset < 0)
            return prefix + std::to_string(signed_offset) + ", but an offset must not be negative";
        if (summary.invalid_offset > element_count_)
            return prefix + std::to_string(summary.invalid_offset) + ", which is past the end of the " +
                   std::to_string(element_count_) + " elements in the " + elements_label_;
        return prefix + std::to_string(summary.invalid_offset) + ", but offsets[" + std::to_string(index - 1) +
               "] is " + std::to_string(summary.previous_offset) + ", and offsets must not decrease";
    }

    call* call_;
    const operand* offsets_;
    cl_ulong element_count_;
    const char* elements_label_;
    cl_uint has_summary_ = 0;
};

} // namespace detail::algorithm
CLX_DETAIL_END
