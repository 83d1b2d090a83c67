// The definitions for <clx/kernel.hpp>, which includes this file at its end.
// Also defines <clx/detail/kernel/binding.hpp>.
#pragma once

#include <clx/detail/kernel/matching.hpp>
#include <clx/detail/program/program_kernels.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// See kernel_state::copy_to_nested.
CLX_DETAIL_COLD inline status copy_to_nested(const kernel_state& original, bool needs_arguments, cl_kernel kernel,
                                             kernel_metadata& metadata, source_location location) noexcept {
    if (needs_arguments) return copy_bindings(original, kernel, metadata, location);
    return original.indirect.size() != 0 ? bind_indirect(kernel, metadata, original.indirect, location) : status::ok;
}

CLX_DETAIL_ENTRY status bind_argument(cl_kernel kernel, kernel_metadata& metadata, std::size_t index,
                                      const argument_type& type, const argument& value,
                                      source_location location) noexcept {
    if (type.kind == argument_kind::already_set) return {};
    kernel_state& state = *metadata.state;
    CLX_DETAIL_TRY(state.check_type(index, type, &value, location));
    if (!value.is_valid_in(metadata.context)) return state.make_object_error(index, type, value, location);
    binding stored;
    stored.type = type;
    stored.size = value.size;
    stored.count = value.count;
    if (value.view != nullptr) stored.view = *value.view;
    if (value.svm != nullptr) stored.svm = *value.svm;
    if (value.value != nullptr) {
        stored.value.append({static_cast<const char*>(value.value), value.size});
        if (type.kind == argument_kind::sampler)
            CLX_DETAIL_TRY(stored.sampler.retain(*static_cast<const cl_sampler*>(value.value), location));
        else if (type.kind == argument_kind::queue)
            CLX_DETAIL_TRY(stored.queue.retain(*static_cast<const cl_command_queue*>(value.value), location));
        else if (value.is_object)
            CLX_DETAIL_TRY(stored.memory.retain(*static_cast<const cl_mem*>(value.value), location));
    }
    if (stored.value.failed()) return make_out_of_memory_error(location);
    if (state.bindings.size() == 0) {
        if (!state.bindings.allocate(state.parameters.size())) return make_out_of_memory_error(location);
        state.copy_to_nested = &copy_to_nested;
    }
    cl_ulong storage = 0;
    const argument converted_value = convert_argument(state.parameters[index], type, value, storage);
    // The layer rejects an argument of a kernel that another thread is using.
    CLX_DETAIL_TRY(call_annotated(location, [&] {
        const cl_int code = set_argument(kernel, index, converted_value);
        return code == CL_SUCCESS ? status::ok : state.make_argument_error(code, index, type, location);
    }));
    metadata.cache.invalidate();
    state.bindings[index] = std::move(stored);
    return {};
}

CLX_DETAIL_ENTRY status bind_arguments(cl_kernel kernel, kernel_metadata& metadata, const argument_type* types,
                                       const argument* values, std::size_t count, source_location location) noexcept {
    const kernel_state& state = *metadata.state;
    CLX_DETAIL_TRY(state.check_types(types, values, count, location));
    for (std::size_t i = 0; i < count; ++i)
        if (!values[i].is_valid_in(metadata.context)) return state.make_object_error(i, types[i], values[i], location);
    for (std::size_t i = 0; i < count; ++i)
        CLX_DETAIL_TRY(detail::bind_argument(kernel, metadata, i, types[i], values[i], location));
    return {};
}

CLX_DETAIL_ENTRY argument make_bound_argument(const binding& stored, cl_context context) noexcept {
    const bool is_object = stored.type.kind != argument_kind::value && !stored.value.empty();
    return {stored.value.empty() ? nullptr : stored.value.c_str(),
            stored.size,
            context,
            stored.svm ? &stored.svm : nullptr,
            is_object,
            stored.count,
            stored.view.allocation ? &stored.view : nullptr};
}

CLX_DETAIL_ENTRY status bind_indirect(cl_kernel kernel, kernel_metadata& metadata,
                                      const array<shared<svm_block>>& blocks, source_location location) noexcept {
    array<shared<svm_block>> stored;
    if (!stored.allocate(blocks.size())) return make_out_of_memory_error(location);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        stored[i] = blocks[i];
        if (!stored[i]) return make_empty_handle_error(CL_INVALID_MEM_OBJECT, location, "SVM");
        if (stored[i]->context.get() != metadata.context)
            return fail(CL_INVALID_CONTEXT, location, "the SVM belongs to another context than the kernel");
    }
    // The driver's function is available only through a block. With no old block and no new one, nothing changes.
    const array<shared<svm_block>>& nonempty_blocks = stored.size() != 0 ? stored : metadata.state->indirect;
    if (nonempty_blocks.size() != 0)
        CLX_DETAIL_TRY(nonempty_blocks[0]->functions->set_indirect(kernel, stored, *nonempty_blocks[0], location));
    metadata.cache.invalidate();
    metadata.state->indirect = std::move(stored);
    metadata.state->copy_to_nested = &copy_to_nested;
    return {};
}

CLX_DETAIL_COLD_ENTRY status copy_bindings(const kernel_state& source_state, cl_kernel kernel,
                                           kernel_metadata& metadata, source_location location) noexcept {
    for (std::size_t i = 0; i < source_state.bindings.size(); ++i) {
        const binding& stored = source_state.bindings[i];
        if (stored.type.kind == argument_kind::unknown) continue;
        CLX_DETAIL_TRY(detail::bind_argument(kernel, metadata, i, stored.type,
                                             make_bound_argument(stored, metadata.context), location));
    }
    if (source_state.indirect.size() == 0) return {};
    return bind_indirect(kernel, metadata, source_state.indirect, location);
}

CLX_DETAIL_COLD inline status make_kernel_name_error(cl_program raw_program, const char* name,
                                                     source_location location) noexcept {
    string_builder names;
    string_builder message;
    message.print("the program has no kernel '%s'", name);
    discard(query_without_probes({query_kind::program, raw_program}, CL_PROGRAM_KERNEL_NAMES, names, location));
    if (has_token(names.view(), name, ';')) return make_unusable_kernel_error(name, location);
    if (names.empty()) message.append(": is the function marked 'kernel'?");
    const char* separator = "; it has: ";
    for (std::string_view remaining = names.view(); !remaining.empty(); separator = ", ") {
        message.append(separator);
        message.append(consume_until(remaining, ';'));
    }
    return make_failure(CL_INVALID_KERNEL_NAME, message.view(), location);
}

} // namespace detail

CLX_DETAIL_COLD_ENTRY result<kernel> kernel::create(const program& parent_program, std::string_view name,
                                                    source_location location) {
    if (!parent_program) return detail::make_empty_handle_error(CL_INVALID_PROGRAM, location, "program");
    detail::string_builder terminated_name;
    terminated_name.append(name);
    if (terminated_name.failed()) return detail::make_out_of_memory_error(location);
    const char* const function_name = terminated_name.c_str();
    const cl_program raw_program = parent_program.get();
    kernel new_kernel;
    cl_int code = CL_SUCCESS;
    const cl_kernel raw = detail::api::clCreateKernel(raw_program, function_name, &code);
    if (code == CL_INVALID_KERNEL_NAME) return detail::make_kernel_name_error(raw_program, function_name, location);
    if (code != CL_SUCCESS) return detail::make_api_error(code, location, "clCreateKernel");
    new_kernel.raw_.reset(raw);
    CLX_DETAIL_TRY(detail::read_kernel_metadata(raw, function_name, raw_program,
                                                detail::handle_access::get_metadata(parent_program),
                                                new_kernel.metadata_, location));
    return new_kernel;
}

CLX_DETAIL_COLD_ENTRY result<kernel> kernel::clone(source_location location) const {
    if (!*this) return make_empty_error(location);
    const detail::scoped_lock lock(metadata_.mutex);
    kernel new_kernel;
    CLX_DETAIL_TRY(detail::duplicate_kernel(metadata_, new_kernel.raw_, new_kernel.metadata_, location));
    CLX_DETAIL_TRY(detail::copy_bindings(*metadata_.state, new_kernel.raw_.get(), new_kernel.metadata_, location));
    return new_kernel;
}

CLX_DETAIL_COLD_ENTRY bool kernel::is_checked() const noexcept {
    if (!*this) return false;
    for (const detail::parameter& declared : metadata_.state->parameters)
        if (!declared.is_known()) return false;
    return true;
}

CLX_DETAIL_ENTRY result<void> kernel::set_indirect(list_view<detail::any_svm> memory, source_location location) {
    if (!*this) return make_empty_error(location);
    detail::array<detail::shared<detail::svm_block>> blocks;

    if (!blocks.allocate(memory.size())) return detail::make_out_of_memory_error(location);
    for (std::size_t i = 0; i < memory.size(); ++i) blocks[i] = *memory[i].block;
    return detail::bind_indirect(raw_.get(), metadata_, blocks, location);
}

CLX_DETAIL_COLD_ENTRY detail::status kernel::check_device(const device& target_device,
                                                          source_location location) const noexcept {
    if (!*this) return make_empty_error(location);
    return detail::require_program_device(metadata_.state->raw_program, target_device, location);
}

CLX_DETAIL_ENTRY detail::status kernel::check_argument_index(std::size_t index,
                                                             source_location location) const noexcept {
    if (!*this) return make_empty_error(location);
    if (index < metadata_.state->parameters.size()) return {};
    return metadata_.state->make_count_error(CL_INVALID_ARG_INDEX, "so it has no argument", index, location);
}

CLX_DETAIL_ENTRY detail::status kernel::find_parameter(std::string_view parameter_name, std::size_t& index,
                                                       source_location location) const noexcept {
    if (!*this) return make_empty_error(location);
    const detail::kernel_state& state = *metadata_.state;
    for (index = 0; index < state.parameters.size(); ++index)
        if (!parameter_name.empty() && state.parameters[index].name == parameter_name) return {};
    detail::string_builder message;
    message.print("kernel '%s' has no parameter '%.*s'", state.get_name(), detail::get_print_length(parameter_name),
                  parameter_name.data());
    const char* separator = "; it has: ";
    for (const detail::parameter& declared : state.parameters) {
        if (declared.name.empty()) {
            message.append(" that clx knows of: the driver reports no signature, so set the argument by index");
            break;
        }
        message.print("%s%.*s", separator, detail::get_print_length(declared.name), declared.name.data());
        separator = ", ";
    }
    return detail::make_failure(CL_INVALID_ARG_INDEX, message.view(), location);
}

CLX_DETAIL_END
