// Checks a call's operands: their bounds, their flags, their sizes and the memory that they share.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/bounds.hpp>
#include <clx/detail/driver/query.hpp>
#include <clx/extras/detail/algorithms/algorithm_spec.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Work-groups are counted in 31 bits, and one may have as few as 256 elements. Their work-items must fit in a size_t.
inline constexpr cl_ulong max_element_count = (std::min<cl_ulong>)(cl_ulong{1} << 38U, ~std::size_t{1023});

/// The bytes that a stored operand occupies.
struct memory_range {
    binding* entry;
    /// The buffer that contains them, or null for host memory.
    cl_mem root_buffer = nullptr;
    std::uintptr_t start = 0;
    std::size_t bytes = 0;
};

inline result<void> check_flags(binding& entry, cl_mem_flags flags, source_location location) {
    const bool is_read_only = (flags & CL_MEM_READ_ONLY) != 0;
    if (entry.access.aliasing == usage::alias_mode::any && is_read_only) entry.access.writes = false;
    if (entry.access.writes && is_read_only)
        return error(CL_INVALID_OPERATION, "the " + entry.describe() + " must be written, but is CL_MEM_READ_ONLY",
                     location);
    if (entry.access.reads && (flags & CL_MEM_WRITE_ONLY) != 0)
        return error(CL_INVALID_OPERATION, "the " + entry.describe() + " must be read, but is CL_MEM_WRITE_ONLY",
                     location);
    return {};
}

/// Checks the stored operand of `entry`, resolves a count of clx::rest, and returns its range.
inline result<memory_range> resolve_range(binding& entry, cl_context expected_context, source_location location) {
    operand& input = entry.operand;
    const cl_mem memory_handle = input.memory.get_handle();
    if (input.error_code != CL_SUCCESS)
        return error(input.error_code, "share() failed for the buffer of the " + entry.describe(), location);
    if (memory_handle == nullptr)
        return error(CL_INVALID_MEM_OBJECT,
                     "the " + entry.describe() + " is an empty buffer object: it was never created, or was moved from",
                     location);
    if (input.memory.as_bytes().context != expected_context)
        return error(CL_INVALID_CONTEXT, "the " + entry.describe() + " belongs to another context than the algorithms",
                     location);
    const auto offset = static_cast<std::size_t>(input.offset);
    if (const result<void> bounds_check =
            check_span("a part", "buffer", input.get_buffer_size(), offset, input.count, location);
        !bounds_check)
        return error(bounds_check.error().code(),
                     "in the " + entry.describe() + ", " + std::string(bounds_check.error().explanation()), location);
    if (entry.name == "result" && !entry.is_argument()) {
        if (input.count == 0)
            return error(CL_INVALID_VALUE, "the result buffer has size 0, but needs 1 element for the result",
                         location);
        input.count = 1;
    }

    const info_target memory{query_kind::memory, memory_handle};
    cl_mem_flags flags = 0;
    CLX_DETAIL_TRY(query_value(memory, CL_MEM_FLAGS, flags, location));
    CLX_TRY(check_flags(entry, flags, location));
    memory_range range{&entry, nullptr, 0, input.count * input.type.size()};
    if ((flags & CL_MEM_USE_HOST_PTR) != 0) CLX_DETAIL_TRY(query_value(memory, CL_MEM_HOST_PTR, range.start, location));
    if (range.start == 0) {
        CLX_DETAIL_TRY(query_value(memory, CL_MEM_ASSOCIATED_MEMOBJECT, range.root_buffer, location));
        if (range.root_buffer != nullptr) CLX_DETAIL_TRY(query_value(memory, CL_MEM_OFFSET, range.start, location));
        if (range.root_buffer == nullptr) range.root_buffer = memory_handle;
    }
    range.start += offset * input.type.size();
    return range;
}

inline bool has_overlap(const memory_range& a, const memory_range& b) noexcept {
    return a.root_buffer == b.root_buffer && a.bytes != 0 && b.bytes != 0 && a.start + a.bytes > b.start &&
           b.start + b.bytes > a.start;
}

inline result<void> check_overlap(const memory_range& a, const memory_range& b, source_location location) {
    if ((!a.entry->access.writes && !b.entry->access.writes) || !has_overlap(a, b)) return {};
    const usage::alias_mode allowed = (std::min)(a.entry->access.aliasing, b.entry->access.aliasing);
    if (allowed == usage::alias_mode::any) return {};
    if (allowed == usage::alias_mode::in_place && a.start == b.start && a.bytes == b.bytes) return {};
    const bool is_second = b.entry->access.writes;
    return error(CL_MEM_COPY_OVERLAP,
                 "the " + (is_second ? b : a).entry->describe() + " overlaps the " +
                     (is_second ? a : b).entry->describe(),
                 location);
}

/// Sets `spec.size` to the size of its elementwise operands, which must be equal.
inline result<void> check_sizes(algorithm_spec& spec, source_location location) {
    const binding* last = nullptr;
    for (const binding& entry : spec.bindings)
        if (entry.access.is_elementwise) last = &entry;
    if (last != nullptr) spec.size = last->operand.count;
    for (const binding& entry : spec.bindings) {
        if (!entry.access.is_elementwise || entry.operand.count == spec.size) continue;
        return error(CL_INVALID_VALUE,
                     "the sizes differ: " + std::to_string(entry.operand.count) + " elements in the " +
                         entry.describe() + ", but " + std::to_string(spec.size) + " in the " + last->describe(),
                     location);
    }
    if (const cl_ulong size = spec.size; size > max_element_count)
        return error(CL_INVALID_BUFFER_SIZE,
                     "a call takes at most " + std::to_string(max_element_count) + " elements, not " +
                         std::to_string(size),
                     location);
    return {};
}

inline result<void> check_operands(algorithm_spec& spec, cl_context expected_context, source_location location) {
    if (spec.bindings.size() > max_binding_count)
        return error(CL_INVALID_VALUE,
                     "a call takes at most " + std::to_string(max_binding_count) +
                         " operands, including the clx::args of each use of a computed arg",
                     location);
    std::vector<memory_range> ranges;
    ranges.reserve(spec.bindings.size());
    for (binding& entry : spec.bindings) {
        if (entry.operand.kind == operand::form::computed && entry.operand.element_expression == nullptr)
            return make_out_of_memory_error(location);
        if (!entry.operand.is_stored()) continue;
        CLX_TRY_ASSIGN(const memory_range range, resolve_range(entry, expected_context, location));
        ranges.push_back(range);
    }
    CLX_TRY(check_sizes(spec, location));
    for (std::size_t second = 0; second < ranges.size(); ++second)
        for (std::size_t first = 0; first < second; ++first)
            CLX_TRY(check_overlap(ranges[first], ranges[second], location));
    // A buffer of for_each that overlaps no other is declared `restrict`, so that accesses to it can be reordered.
    for (const memory_range& range : ranges) {
        const auto overlaps = [&](const memory_range& other) { return &other != &range && has_overlap(range, other); };
        if (range.entry->access.aliasing == usage::alias_mode::any &&
            std::none_of(ranges.begin(), ranges.end(), overlaps))
            range.entry->access.aliasing = usage::alias_mode::none;
    }
    return {};
}

inline error make_capacity_error(const char* label, cl_ulong capacity, cl_ulong required_count, const char* reason,
                                 source_location location) {
    return {CL_INVALID_VALUE,
            std::string("the ") + label + " has a capacity of " + std::to_string(capacity) + " elements, but " +
                std::to_string(required_count) + reason,
            location};
}

/// Returns an error if the integer `type` cannot represent `max_value`.
inline result<void> check_counter_range(const char* label, const data_type& type, cl_ulong max_value,
                                        source_location location) {
    if (type.size() == 8 || max_value <= (type.is_signed() ? 0x7FFFFFFFU : 0xFFFFFFFFU)) return {};
    return error(CL_INVALID_VALUE,
                 std::string("the ") + label + " may reach " + std::to_string(max_value) + ", which does not fit in '" +
                     get_numeric_type_name(type.host) + "'; use 64-bit integers",
                 location);
}

} // namespace detail::algorithm
CLX_DETAIL_END
