// A launch's kernel and arguments as the checks see them, whether or not the core has annotated the call.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/state/command.hpp>

#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct launch_argument {
    cl_uint index = 0;
    const parameter* declared = nullptr;
    /// argument_kind::pointer and argument_kind::image have a memory object, unless they are null. For
    /// argument_kind::unknown the handle is not in the layer's table.
    argument_kind kind = argument_kind::unknown;
    /// The host's type of the elements if the core gives it, and otherwise the kernel's.
    host_type element;
    const argument_value* value = nullptr;
    /// Its object is null unless the argument is a buffer or an image.
    memory_region region;

    [[nodiscard]] std::size_t get_element_size() const noexcept { return element.size != 0 ? element.size : 1; }
    [[nodiscard]] bool is_buffer() const noexcept { return region.object != nullptr && !region.is_image(); }
    [[nodiscard]] bool writes_image() const noexcept {
        return region.is_image() && !declared->type.starts_with("read_only ");
    }

    /// "argument 3 'y'".
    [[nodiscard]] std::string name() const {
        std::string description = "argument " + std::to_string(index);
        return declared->name.empty() ? description : description.append(" '").append(declared->name).append("'");
    }
};

/// Sets the `kind` and `region` of `argument`. Without a signature, a value that equals a live handle is that object.
inline void classify_argument(launch_argument& argument, const object_tables& objects) noexcept {
    using enum argument_value::source;
    const argument_value& value = *argument.value;
    const argument_kind declared = argument.declared->kind;
    const bool takes_memory = declared == argument_kind::pointer || declared == argument_kind::image;
    argument.kind = declared;
    if (value.origin == svm_pointer) argument.kind = argument_kind::svm;
    if (value.origin == size_only && !takes_memory) argument.kind = argument_kind::local;
    if (value.origin != bytes || (!takes_memory && declared != argument_kind::unknown)) return;

    cl_mem handle = nullptr;
    if (value.size == sizeof handle) std::memcpy(static_cast<void*>(&handle), value.bytes.data(), sizeof handle);
    if (const auto memory = objects.memory.find(handle)) {
        const bool is_pipe = memory->region.range.size() == 0;
        argument.kind = is_pipe                     ? argument_kind::pipe
                        : memory->region.is_image() ? argument_kind::image
                                                    : argument_kind::pointer;
        if (!is_pipe) argument.region = memory->region;
    } else if (!takes_memory) {
        argument.kind = argument_kind::value;
    } else if (handle != nullptr) {
        argument.kind = argument_kind::unknown;
    }
}

/// The caller holds the kernel's mutex for as long as it uses the result.
inline std::vector<launch_argument> get_launch_arguments(const launch_call& launch, const parameter* parameters,
                                                         const object_tables& objects) {
    std::vector<launch_argument> arguments(launch.entry->arguments.size());
    for (cl_uint i = 0; i < arguments.size(); ++i) {
        const parameter& declared = parameters[i];
        arguments[i] = {i, &declared, argument_kind::unknown, {}, &launch.entry->arguments[i], {}};
        if (launch.annotation != nullptr)
            arguments[i].element = launch.annotation->get_host_type(launch.annotation->data, i);
        if (arguments[i].element.size == 0)
            arguments[i].element = {declared.scalar, static_cast<unsigned char>(declared.width), declared.size};
        classify_argument(arguments[i], objects);
    }
    return arguments;
}

} // namespace detail::layer
CLX_DETAIL_END
