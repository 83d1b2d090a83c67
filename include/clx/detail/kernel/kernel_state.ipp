// The definitions for <clx/detail/kernel/kernel_state.hpp>, which includes this file at its end.
#pragma once

#include <clx/detail/kernel/matching.hpp>
#include <clx/detail/kernel/member_comparison.hpp>
#include <clx/detail/program/program_kernels.hpp>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_ENTRY const kernel_limits* kernel_state::find_limits(const device_metadata& target_device) const noexcept {
    for (cl_device_id id = target_device.id; id != nullptr;) {
        for (const kernel_limits& candidate : description->limits)
            if (candidate.device == id) return &candidate;
        if (id == target_device.id)
            id = target_device.parent;
        else if (get_info({query_kind::device, id}, CL_DEVICE_PARENT_DEVICE, sizeof(void*), static_cast<void*>(&id),
                          nullptr) != CL_SUCCESS)
            break;
    }
    return nullptr;
}

CLX_DETAIL_COLD_ENTRY void kernel_state::print_argument_position(string_builder& out,
                                                                 std::size_t index) const noexcept {
    const parameter& declared = parameters[index];
    out.print("kernel '%s', argument %zu", get_name(), index);
    if (!declared.name.empty()) out.print(" '%.*s'", get_print_length(declared.name), declared.name.data());
}

CLX_DETAIL_COLD_ENTRY status kernel_state::make_count_error(cl_int code, const char* reason, std::size_t value,
                                                            source_location location, const char* hint) const noexcept {
    string_builder message;
    message.print("kernel '%s' takes %zu argument%s", get_name(), parameters.size(),
                  get_plural_suffix(parameters.size()));
    for (const parameter& declared : parameters) {
        if (declared.kind == argument_kind::unknown) break;
        message.print("%s%.*s %.*s%s", &declared == parameters.begin() ? " (" : ", ", get_print_length(declared.type),
                      declared.type.data(), get_print_length(declared.name), declared.name.data(),
                      &declared + 1 == parameters.end() ? ")" : "");
    }
    message.print(" %s %zu%s", reason, value, hint);
    return make_failure(code, message.view(), location);
}

CLX_DETAIL_COLD_ENTRY status kernel_state::make_argument_error(cl_int code, std::size_t index,
                                                               const argument_type& type,
                                                               source_location location) const noexcept {
    const parameter& declared = parameters[index];
    string_builder message;
    print_argument_position(message, index);
    print_parameter(message, declared);
    const bool is_mismatch = code == CL_INVALID_ARG_VALUE && !matches_parameter(declared, type);
    message.append(is_mismatch ? " but got " : ": clSetKernelArg rejected ");
    print_argument(message, type);
    if (is_mismatch)
        print_advice(message, declared, type);
    else if (code == CL_INVALID_ARG_SIZE)
        message.append(", whose size is not the parameter's");
    else if (code == CL_INVALID_ARG_VALUE && type.kind == argument_kind::image)
        message.append(", whose CL_MEM_* flags may not allow this access");
    else
        message.append(get_error_hint(code));
    return make_failure(code, message.view(), location);
}

CLX_DETAIL_COLD_ENTRY status kernel_state::make_range_error(std::size_t index, const integer_value* value,
                                                            const host_type& target_type,
                                                            source_location location) const noexcept {
    string_builder message;
    print_argument_position(message, index);
    print_parameter(message, parameters[index]);
    message.append(", but the value");
    if (value != nullptr)
        message.print(" %s%llu", value->is_negative ? "-" : "",
                      static_cast<unsigned long long>(value->is_negative ? 0 - value->bits : value->bits));
    print_out_of_range(message, target_type);
    return make_failure(CL_INVALID_ARG_VALUE, message.view(), location);
}

CLX_DETAIL_COLD_ENTRY status kernel_state::check_members(std::size_t index, const argument_type& type,
                                                         source_location location) const noexcept {
    string_builder difference;
    member_comparison comparison(program->types, parameters[index], difference);
    const bool is_equal = comparison.compare_members(type.element.describe(), 0);
    if (comparison.failed()) return make_out_of_memory_error(location);
    if (is_equal) {
        matched_structs[index] = &type.element.describe();
        return {};
    }
    string_builder message;
    print_argument_position(message, index);
    print_parameter(message, parameters[index]);
    message.append(" but got ");
    print_argument(message, type);
    message.print(": %s", difference.c_str());
    return make_failure(errc::layout_mismatch, message.view(), location);
}

CLX_DETAIL_ENTRY status kernel_state::check_type(std::size_t index, const argument_type& type, const argument* value,
                                                 source_location location) const noexcept {
    const parameter& declared = parameters[index];
    if (!matches_parameter(declared, type)) return make_argument_error(CL_INVALID_ARG_VALUE, index, type, location);
    if (value != nullptr && is_converted(declared, type)) {
        const integer_value integer = read_integer(type.element.scalar, value->value);
        if (!integer.fits_in(declared.scalar)) return make_range_error(index, &integer, {declared.scalar}, location);
    }
    // The host never accesses local memory, so only the size of its elements matters.
    if (type.element.describe != nullptr && declared.form == type_form::record && type.kind != argument_kind::local &&
        matched_structs[index] != &type.element.describe())
        return check_members(index, type, location);
    return {};
}

CLX_DETAIL_ENTRY status kernel_state::check_types(const argument_type* types, const argument* values, std::size_t count,
                                                  source_location location) const noexcept {
    if (count != parameters.size()) return make_count_error(CL_INVALID_KERNEL_ARGS, "but got", count, location);
    for (std::size_t i = 0; i < count; ++i)
        CLX_DETAIL_TRY(check_type(i, types[i], values != nullptr ? values + i : nullptr, location));
    return {};
}

CLX_DETAIL_COLD_ENTRY status kernel_state::make_object_error(std::size_t index, const argument_type& type,
                                                             const argument& value,
                                                             source_location location) const noexcept {
    string_builder message;
    print_argument_position(message, index);
    message.append(": the ");
    print_argument(message, type);
    if (value.context != nullptr) {
        message.append(" belongs to another context than the kernel");
        return make_failure(CL_INVALID_CONTEXT, message.view(), location);
    }
    message.append(" is empty: it was moved from, detached or never created");
    const cl_int other_code = type.kind == argument_kind::queue ? invalid_device_queue : CL_INVALID_MEM_OBJECT;
    return make_failure(type.kind == argument_kind::sampler ? CL_INVALID_SAMPLER : other_code, message.view(),
                        location);
}

CLX_DETAIL_ENTRY void launch_cache::fill(const kernel_state& state, const argument_list& arguments,
                                         atomic_word new_device_key, const kernel_limits& new_limits,
                                         const launch_part* unsplit_part) noexcept {
    if (unsplit_part != nullptr || device_key != new_device_key)
        for (unsigned d = 0; d < 3; ++d) unsplit_global[d] = unsplit_part != nullptr ? unsplit_part->global[d] : 1;
    device_key = new_device_key;
    limits = &new_limits;
    local_memory_capacity = new_limits.local_memory_size - new_limits.static_local_memory_size;
    is_one_dimensional = state.traits.is_one_dimensional;

    const argument_type* const passed_types =
        arguments.passed_types != nullptr ? arguments.passed_types : arguments.types;
    if (types_key != passed_types) {
        invalidate();
        const argument_type* key = passed_types;
        bool has_passed_image = false;
        bool has_bound_image = false;
        for (std::size_t i = 0; i < arguments.count; ++i) {
            const parameter& declared = state.parameters[i];
            const argument_type& type = passed_types[i];
            // The fast path does not read a clx::already_set. So that must not be local memory, which has to be
            // counted, or an image that a passed one may alias.
            const bool is_bound = type.kind == argument_kind::already_set;
            if (arguments.types[i].kind == argument_kind::image) (is_bound ? has_bound_image : has_passed_image) = true;
            if ((is_bound && arguments.types[i].kind == argument_kind::local) || (has_bound_image && has_passed_image))
                return;
            if (declared.kind == argument_kind::pointer && declared.alignment != 0)
                alignment_mask |= declared.alignment - 1;
            if (i < max_converted_arguments) integer_types[i] = type.element.scalar;
            if (!is_converted(declared, type)) continue;
            // The fast path passes an integer's own address, so it cannot widen one.
            const unsigned size = type.element.scalar.bytes;
            const bool can_truncate = is_little_endian && declared.scalar.bytes < size;
            if (i >= max_converted_arguments || (declared.scalar.bytes != size && !can_truncate)) return;
            integer_types[i] = declared.scalar;
            key = get_range_checked_key(passed_types);
        }
        types_key = key;
    }
    types_key_without_local = new_limits.required_local_size[0] == 0 ? types_key : nullptr;
}

CLX_DETAIL_COLD inline status create_kernels_by_name(cl_program program, array<owned<cl_kernel>>& out,
                                                     source_location location) noexcept {
    name_table names;
    CLX_DETAIL_TRY(list_kernels(program, names, location));
    if (!out.allocate(names.size())) return make_out_of_memory_error(location);
    for (std::uint32_t i = 0; i < names.size(); ++i) {
        CLX_DETAIL_TRY(create_listed_kernel(program, names[i + 1], out[i], location));
        if (out[i].get() == nullptr) return make_unusable_kernel_error(names[i + 1], location);
    }
    return {};
}

CLX_DETAIL_COLD_ENTRY status create_kernels(cl_program program, array<owned<cl_kernel>>& out,
                                            source_location location) noexcept {
    cl_uint count = 0;
    driver_quirks quirks;
    CLX_DETAIL_CALL(location, clCreateKernelsInProgram, program, 0U, nullptr, &count);
    CLX_DETAIL_TRY(read_program_quirks(program, quirks, location));
    if (quirks.returns_unusable_kernels) return create_kernels_by_name(program, out, location);
    array<cl_kernel> raw_kernels;
    array<owned<cl_kernel>> kernels;
    if (!raw_kernels.allocate(count) || !kernels.allocate(count)) return make_out_of_memory_error(location);
    if (count != 0) CLX_DETAIL_CALL(location, clCreateKernelsInProgram, program, count, raw_kernels.data(), nullptr);
    for (cl_uint i = 0; i < count; ++i) kernels[i].reset(raw_kernels[i]);
    for (owned<cl_kernel>& kernel : kernels) {
        string_builder name;
        CLX_DETAIL_TRY(query_string({query_kind::kernel, kernel.get()}, CL_KERNEL_FUNCTION_NAME, name, location));
        if (std::strstr(name.c_str(), probe_prefix) != nullptr) kernel.reset();
        if (kernel.get() == nullptr) --count;
    }
    if (!out.allocate(count)) return make_out_of_memory_error(location);
    owned<cl_kernel>* next = out.begin();
    for (owned<cl_kernel>& kernel : kernels)
        if (kernel.get() != nullptr) (next++)->reset(kernel.detach());
    return {};
}

/// Fills in `out` for a kernel of `program` that has `description`.
CLX_DETAIL_COLD inline status init_kernel_metadata(cl_context context, cl_program program,
                                                   const shared<program_state>& parent_state,
                                                   const shared<kernel_description>& description, kernel_metadata& out,
                                                   source_location location) noexcept {
    out.context = context;
    if (!out.state.create()) return make_out_of_memory_error(location);
    kernel_state& state = *out.state;
    state.program = parent_state;
    state.description = description;
    state.parameters = description->parameters;
    state.traits = description->traits;
    if (description->has_records && !state.matched_structs.allocate(state.parameters.size()))
        return make_out_of_memory_error(location);
    state.raw_program = program;
    const cl_int code = parent_state->reference.acquire(program);
    return code == CL_SUCCESS ? status::ok : make_api_error(code, location, "clRetainProgram");
}

CLX_DETAIL_COLD_ENTRY status duplicate_kernel(const kernel_metadata& original, owned<cl_kernel>& raw,
                                              kernel_metadata& out, source_location location) noexcept {
    // The description is current, because a program cannot be rebuilt while it has a kernel.
    const kernel_state& state = *original.state;
    CLX_DETAIL_CREATE(raw, location, clCreateKernel, state.raw_program, state.get_name());
    return init_kernel_metadata(original.context, state.raw_program, state.program, state.description, out, location);
}

CLX_DETAIL_COLD_ENTRY status read_kernel_metadata(cl_kernel kernel, std::string_view name, cl_program program,
                                                  const program_metadata& parent_metadata, kernel_metadata& out,
                                                  source_location location) noexcept {
    string_builder queried_name;
    if (name.empty()) {
        CLX_DETAIL_TRY(query_string({query_kind::kernel, kernel}, CL_KERNEL_FUNCTION_NAME, queried_name, location));
        name = queried_name.view();
    }
    shared<kernel_description> description;
    CLX_DETAIL_TRY(get_kernel_description(kernel, name, program, *parent_metadata.state, description, location));
    return init_kernel_metadata(parent_metadata.context, program, parent_metadata.state, description, out, location);
}

CLX_DETAIL_COLD_ENTRY status kernel_metadata::read_from_handle(cl_kernel raw, kernel_metadata& out,
                                                               source_location location) noexcept {
    cl_program program = nullptr;
    program_metadata parent_metadata;
    string_builder name;
    owned<cl_kernel> unbound_kernel;
    CLX_DETAIL_TRY(query_value({query_kind::kernel, raw}, CL_KERNEL_PROGRAM, program, location));
    CLX_DETAIL_TRY(query_string({query_kind::kernel, raw}, CL_KERNEL_FUNCTION_NAME, name, location));
    CLX_DETAIL_TRY(program_metadata::read_from_handle(program, parent_metadata, location));
    CLX_DETAIL_CREATE(unbound_kernel, location, clCreateKernel, program, name.c_str());
    return read_kernel_metadata(unbound_kernel.get(), name.view(), program, parent_metadata, out, location);
}

} // namespace detail
CLX_DETAIL_END
