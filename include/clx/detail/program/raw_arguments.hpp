// Raw handles as kernel arguments. The kind and the context of one are known only at run time, so each use queries
// them. A cached answer would be wrong once the driver reuses the address for another object.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/allocation.hpp>
#include <clx/detail/program/argument_traits.hpp>

#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail {

/// Makes `view`, which describes `raw`, a view of clx's own allocation if `raw` is one or is a part of one. The launch
/// then sees that memory's mappings, and keeps it in use.
CLX_DETAIL_NOINLINE inline status attach_to_allocation(cl_mem raw, memory_view& view,
                                                       source_location location) noexcept {
    // An image may be over a sub-buffer.
    std::size_t offset = 0;
    for (cl_mem object = raw; object != nullptr;) {
        if (const shared<allocation_state> allocation = find_allocation(object)) {
            view.allocation = allocation;
            view.fast_key = &allocation->fast_key;
            view.offset = offset;
            return {};
        }
        const info_target target{query_kind::memory, object};
        const status parent_status = query_value(target, CL_MEM_ASSOCIATED_MEMOBJECT, object, location);
        // Intel's runtime rejects the handle of a parent that only its child keeps alive.
        if (get_error_code(parent_status) == CL_INVALID_MEM_OBJECT) {
            discard(parent_status);
            return {};
        }
        CLX_DETAIL_TRY(parent_status);
        if (object != nullptr) CLX_DETAIL_TRY(query_value(target, CL_MEM_OFFSET, offset, location));
    }
    return {};
}

/// The argument_type::resolve of a `cl_mem`. The element type stays unknown.
CLX_DETAIL_NOINLINE inline status resolve_raw_memory(argument_type& type, argument& value, memory_view& view,
                                                     source_location location) noexcept {
    // In the order of the CL_MEM_OBJECT_* constants.
    constexpr const char* class_names[] = {"cl_mem (buffer)",         "cl_mem (image2d)", "cl_mem (image3d)",
                                           "cl_mem (image2d_array)",  "cl_mem (image1d)", "cl_mem (image1d_array)",
                                           "cl_mem (image1d_buffer)", "cl_mem (pipe)"};
    constexpr cl_mem_object_type pipe_type = 0x10F7; // CL_MEM_OBJECT_PIPE
    const cl_mem raw = *static_cast<const cl_mem*>(value.value);
    if (raw == nullptr) {
        type = {.kind = argument_kind::null, .class_name = "a null cl_mem"};
        value = argument_traits<std::nullptr_t>::get(nullptr);
        return {};
    }
    cl_mem_object_type object_type = 0;
    CLX_DETAIL_TRY(query_value({query_kind::memory, raw}, CL_MEM_TYPE, object_type, location));
    if (object_type < CL_MEM_OBJECT_BUFFER || object_type > pipe_type)
        return fail(CL_INVALID_MEM_OBJECT, location, "the cl_mem has the unknown CL_MEM_TYPE 0x%X", object_type);
    memory_metadata metadata;
    CLX_DETAIL_TRY(describe_memory(raw, object_type, "cl_mem", metadata, location));
    type = {.kind = object_type == CL_MEM_OBJECT_BUFFER ? argument_kind::pointer
                    : object_type == pipe_type          ? argument_kind::pipe
                                                        : argument_kind::image,
            .class_name = class_names[object_type - CL_MEM_OBJECT_BUFFER]};
    if (type.kind == argument_kind::image) type.image = object_type;
    view = static_cast<memory_view&&>(metadata.view);
    value.view = &view;
    value.context = metadata.context;
    return attach_to_allocation(raw, view, location);
}

/// The argument_type::resolve of a `cl_sampler`.
CLX_DETAIL_NOINLINE inline status resolve_raw_sampler(argument_type& type, argument& value, memory_view& /*view*/,
                                                      source_location location) noexcept {
    const cl_sampler raw = *static_cast<const cl_sampler*>(value.value);
    if (raw == nullptr) return fail(CL_INVALID_SAMPLER, location, "the cl_sampler is null");
    type = {.kind = argument_kind::sampler, .class_name = "cl_sampler"};
    return query_value({query_kind::sampler, raw}, CL_SAMPLER_CONTEXT, value.context, location);
}

template <class T>
concept raw_argument = std::is_same_v<T, cl_mem> || std::is_same_v<T, cl_sampler>;

template <raw_argument Raw>
struct argument_traits<Raw> {
    static constexpr argument_type type{.resolve =
                                            std::is_same_v<Raw, cl_mem> ? &resolve_raw_memory : &resolve_raw_sampler};
    CLX_DETAIL_HOT static argument get(const Raw& raw) noexcept {
        return {.value = static_cast<const void*>(&raw), .size = sizeof(void*), .is_object = true};
    }
};

} // namespace detail
CLX_DETAIL_END
