// Lists the device memory that a command may write.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/launch.hpp>
#include <clx/detail/kernel/memory_arguments.hpp>
#include <clx/detail/memory/linear_memory.hpp>

#include <cstddef>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

/// Either a whole memory object, or a byte range of SVM or USM.
struct memory_region {
    cl_mem object = nullptr;
    svm_block* block = nullptr;
    std::size_t offset = 0;
    std::size_t byte_count = 0;
    /// The view of `object`. It shares ownership of the allocation.
    memory_view view{};

    friend bool operator==(const memory_region& a, const memory_region& b) noexcept {
        return a.object == b.object && a.block == b.block && a.offset == b.offset && a.byte_count == b.byte_count;
    }

    /// Whether it is the caller's host memory, which is valid only while the caller has a handle of it.
    [[nodiscard]] bool is_borrowed() const noexcept {
        return view.allocation && view.allocation->base_address != nullptr && view.allocation->is_tracked.load() != 0;
    }
};

inline std::vector<memory_region> list_written_arguments(const launch_operation& launch) {
    const kernel_state& kernel = *launch.metadata->state;
    std::vector<memory_region> regions;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const memory_use use = get_memory_use(kernel, launch.arguments, i);
        if (use.allocation == nullptr || use.is_read_only || kernel.parameters[i].is_read_only) continue;
        const bool is_bound = launch.arguments.count == 0;
        if ((is_bound ? kernel.bindings[i].type : launch.arguments.types[i]).kind == argument_kind::pipe) continue;
        const argument value = is_bound ? make_bound_argument(kernel.bindings[i], nullptr) : launch.arguments.values[i];
        if (value.svm != nullptr)
            regions.push_back({.block = &**value.svm, .offset = use.offset, .byte_count = use.size});
        else
            regions.push_back({.object = *static_cast<const cl_mem*>(value.value), .view = *value.view});
    }
    for (const shared<svm_block>& block : kernel.indirect)
        if (!block->is_read_only) regions.push_back({.block = &*block, .byte_count = block->byte_count});
    return regions;
}

inline std::vector<memory_region> list_written_memory(const operation& command) {
    if (command.launch != nullptr) return list_written_arguments(*command.launch);
    const memory_box& destination = command.to;
    // The map already counted as the write.
    if (command.kind == CL_COMMAND_UNMAP_MEM_OBJECT) return {};
    if (destination.block != nullptr)
        return {{.block = destination.block,
                 .offset = get_byte_offset(destination),
                 .byte_count = destination.box.size[0]}};
    if (destination.view != nullptr) return {{.object = destination.object, .view = *destination.view}};
    return {};
}

} // namespace detail
CLX_DETAIL_END
