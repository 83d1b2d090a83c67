// The memory arguments of a launch: the checks of alignment and mappings, and the tracking of their use.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/kernel_state.hpp>
#include <clx/detail/kernel/matching.hpp>
#include <clx/detail/memory/command.hpp>

#include <cstddef>
#include <cstdint>

CLX_DETAIL_BEGIN
namespace detail {

/// The memory that one parameter refers to.
struct memory_use {
    /// Null if the argument is not memory.
    allocation_state* allocation = nullptr;
    std::size_t offset = 0;
    std::size_t size = 0;
    /// The start of the allocation if a device accesses it at a known address, and otherwise null.
    const void* base_address = nullptr;
    bool is_read_only = false;
};

/// Returns the memory of parameter `index`, from `arguments` or from set_arg(). The indices after the last parameter
/// refer to the blocks of set_indirect().
CLX_DETAIL_HOT inline memory_use get_memory_use(const kernel_state& state, const argument_list& arguments,
                                                std::size_t index) noexcept {
    if (index >= state.parameters.size()) {
        svm_block& block = *state.indirect[index - state.parameters.size()];
        return {&block, 0, rest, nullptr, block.is_read_only};
    }
    const binding* const bound = arguments.count == 0 ? &state.bindings[index] : nullptr;
    const memory_view* const view = bound != nullptr ? &bound->view : arguments.values[index].view;
    if (view != nullptr && view->allocation)
        return {&*view->allocation, view->offset, view->size, view->allocation->base_address, view->is_read_only};
    const shared<svm_block>* const block = bound != nullptr ? &bound->svm : arguments.values[index].svm;
    if (block == nullptr || !*block) return {};
    if (bound != nullptr)
        return {&**block, bound->size, bound->count * bound->type.element.size, (*block)->pointer,
                (*block)->is_read_only};
    const argument& value = arguments.values[index];
    return {&**block, value.size, value.count * arguments.types[index].element.size, (*block)->pointer,
            (*block)->is_read_only};
}

CLX_DETAIL_COLD inline status make_alignment_error(const kernel_state& state, std::size_t index, std::uintptr_t address,
                                                   source_location location) noexcept {
    string_builder message;
    state.print_argument_position(message, index);
    print_parameter(message, state.parameters[index]);
    message.print(", which needs an alignment of %u bytes, but the memory's address is aligned to %zu; allocate or "
                  "slice it at a multiple of %u bytes, or take a pointer to scalars and use vloadN",
                  state.parameters[index].alignment, static_cast<std::size_t>(address & (0 - address)),
                  state.parameters[index].alignment);
    return make_failure(CL_INVALID_ARG_VALUE, message.view(), location);
}

CLX_DETAIL_COLD inline status check_argument_mappings(const kernel_state& state, std::size_t index,
                                                      const memory_use& use, source_location location) noexcept {
    const bool is_parameter = index < state.parameters.size();
    const bool is_write = !use.is_read_only && !(is_parameter && state.parameters[index].is_read_only);
    string_builder accessor;
    if (is_parameter)
        state.print_argument_position(accessor, index);
    else
        accessor.print("kernel '%s', through set_indirect(),", state.get_name());
    if (is_parameter && is_write && state.parameters[index].kind != argument_kind::image)
        accessor.append(", which is not const,");
    return check_mappings(*use.allocation, {use.offset, {use.size, 1, 1}, 0, 0}, is_write, accessor.c_str(), location);
}

/// Rejects memory that is misaligned for its parameter, on which CPU drivers crash. If the launch `is_enqueued`, it
/// also rejects a conflict with a mapping, and sets `is_tracked` if add_memory_uses() must follow each part.
CLX_DETAIL_NOINLINE inline status check_memory_uses(command& launch_command, const kernel_state& state,
                                                    const argument_list& arguments, bool is_enqueued,
                                                    bool& is_tracked) noexcept {
    for (std::size_t i = 0; i < state.parameters.size() + state.indirect.size(); ++i) {
        const memory_use use = get_memory_use(state, arguments, i);
        if (use.allocation == nullptr) continue;
        if (use.base_address != nullptr && use.size != 0 && state.parameters[i].kind == argument_kind::pointer) {
            const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(use.base_address) + use.offset;
            const unsigned alignment = state.parameters[i].alignment;
            if (alignment != 0 && address % alignment != 0)
                return make_alignment_error(state, i, address, launch_command.where());
        }
        if (!is_enqueued) continue;
        if (use.allocation->mapping_count.load() != 0)
            CLX_DETAIL_TRY(check_argument_mappings(state, i, use, launch_command.where()));
        if (!use.allocation->tracks(launch_command.get_raw_queue())) continue;
        is_tracked = true;
        CLX_DETAIL_TRY(launch_command.prepare_use(*use.allocation));
    }
    return {};
}

/// Adds the part that was just enqueued to the users of each allocation that tracks them.
CLX_DETAIL_NOINLINE inline status add_memory_uses(const command& launch_command, const kernel_state& state,
                                                  const argument_list& arguments) noexcept {
    for (std::size_t i = 0; i < state.parameters.size() + state.indirect.size(); ++i)
        if (allocation_state* const allocation = get_memory_use(state, arguments, i).allocation)
            CLX_DETAIL_TRY(launch_command.add_use(*allocation));
    return {};
}

} // namespace detail
CLX_DETAIL_END
