// The definitions for <clx/detail/program/probe.hpp>, which includes this file at its end.
#pragma once

#include <clx/detail/program/probe.hpp> // NOLINT(misc-header-include-cycle): for CLX_IMPLEMENTATION
#include <clx/detail/program/probe_writer.hpp>
#include <clx/detail/program/program_kernels.hpp>
#include <clx/detail/program/type_guess.hpp>
#include <clx/detail/source/build_options.hpp>
#include <clx/detail/source/os.hpp>
#include <clx/detail/source/program_source.hpp>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY status ignore_unavailable(status call_status) noexcept {
    switch (get_error_code(call_status)) {
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_COMPILER_NOT_AVAILABLE:
    case CL_INVALID_BUILD_OPTIONS:
    case CL_INVALID_KERNEL_NAME:
    case CL_INVALID_OPERATION:
    case CL_INVALID_PROGRAM_EXECUTABLE:
    case CL_INVALID_VALUE:
    case CL_KERNEL_ARG_INFO_NOT_AVAILABLE: discard(call_status); return {};
    default: return call_status;
    }
}

/// Decodes one parameter of a probe kernel, as probe_writer::add_parameter wrote it. False if it measures nothing.
CLX_DETAIL_COLD inline bool decode_probe_parameter(std::string_view name, std::string_view type_name,
                                                   string_builder& key, resolved_type& measured_type) noexcept {
    unsigned bounds[3] = {};
    for (unsigned& bound : bounds) {
        consume_until(type_name, '[');
        if (!consume_number(type_name, bound) || !consume_prefix(type_name, "]") || bound == 0) return false;
        --bound;
    }
    consume_until(name, '_');
    consume_until(name, '_');
    if (name.size() < 2) return false;
    for (std::size_t i = 1; i < name.size(); ++i) {
        const char* const letter =
            name[i] == '_' && i + 1 < name.size() ? std::strchr(escape_letters, name[++i]) : nullptr;
        key.append(letter != nullptr ? escaped_characters[letter - escape_letters] : name[i]);
    }
    measured_type.size = bounds[0];
    (name[0] == 't' ? measured_type.alignment : measured_type.offset) = bounds[1];
    measured_type.is_accessed = name[0] == 'a';
    if (bounds[2] != 0 && bounds[2] / 32 < std::size(scalar_names)) {
        measured_type.scalar = scalar_names[bounds[2] / 32].scalar;
        measured_type.width = static_cast<unsigned char>(bounds[2] % 32);
    }
    return true;
}

/// Adds the entries of one probe kernel to `types`. It sets `has_conflict` if one differs from an earlier entry.
CLX_DETAIL_COLD inline status read_probe_kernel(cl_program program, std::string_view kernel_name, type_table& types,
                                                bool& has_conflict, source_location location) noexcept {
    owned<cl_kernel> kernel;
    cl_uint parameter_count = 0;
    CLX_DETAIL_TRY(create_listed_kernel(program, kernel_name, kernel, location));
    if (kernel.get() == nullptr) return make_unusable_kernel_error(kernel_name, location);
    CLX_DETAIL_TRY(query_value({query_kind::kernel, kernel.get()}, CL_KERNEL_NUM_ARGS, parameter_count, location));
    for (cl_uint i = 1; i < parameter_count; ++i) {
        const info_target argument{query_kind::argument, kernel.get(), nullptr, i};
        string_builder name;
        string_builder type_name;
        string_builder key;
        resolved_type measured_type;
        CLX_DETAIL_TRY(query_string(argument, CL_KERNEL_ARG_NAME, name, location));
        CLX_DETAIL_TRY(query_string(argument, CL_KERNEL_ARG_TYPE_NAME, type_name, location));
        if (!decode_probe_parameter(name.view(), type_name.view(), key, measured_type)) continue;
        if (key.failed()) return make_out_of_memory_error(location);
        const bool is_new = types.find(key.view()) == 0;
        resolved_type& entry = types[types.add(key.view())];
        if (is_new) entry = measured_type;
        entry.is_accessed = entry.is_accessed || measured_type.is_accessed;
        if (entry.size != measured_type.size || entry.offset != measured_type.offset ||
            entry.scalar.kind != measured_type.scalar.kind || entry.width != measured_type.width)
            has_conflict = true;
    }
    return types.failed() ? make_out_of_memory_error(location) : status::ok;
}

/// Reads the probe kernels of `source`, or with a null `source` all of them. If the driver cannot describe one of them,
/// or two disagree, it adds nothing, since a partial list of members would reject a valid struct.
CLX_DETAIL_COLD inline status read_probes(cl_program program, const program_source* source, type_table& types,
                                          source_location location) noexcept {
    string_builder prefix;
    string_builder kernel_names;
    type_table measured;
    bool has_conflict = false;
    if (source != nullptr)
        print_probe_name(prefix, *source);
    else
        prefix.append(probe_prefix);
    if (prefix.failed()) return make_out_of_memory_error(location);
    status call_status = query_string({query_kind::program, program}, CL_PROGRAM_KERNEL_NAMES, kernel_names, location);
    for (std::string_view remaining = kernel_names.view(); call_status == status::ok && !remaining.empty();) {
        const std::string_view kernel_name = consume_until(remaining, ';');
        if (std::string_view suffix = kernel_name; consume_prefix(suffix, prefix.c_str()))
            call_status = read_probe_kernel(program, kernel_name, measured, has_conflict, location);
    }
    if (call_status != status::ok) return ignore_unavailable(call_status);
    for (std::uint32_t i = 1; i <= measured.size() && !has_conflict; ++i)
        types[types.add(measured.name(i))] = measured[i];
    return types.failed() ? make_out_of_memory_error(location) : status::ok;
}

CLX_DETAIL_COLD_ENTRY status read_all_probes(cl_program program, type_table& types, source_location location) noexcept {
    return read_probes(program, nullptr, types, location);
}

/// Builds `state.source` with different probes.
struct source_builder {
    const build_request& request;
    program_state& state;
    source_location location;

    /// Builds the source, with `probe` unless that is empty. `build_code` receives the code of the compilation.
    CLX_DETAIL_COLD status build(const type_probe& probe, owned<cl_program>& out, cl_int& build_code) noexcept {
        const bool has_probe = probe.first != probe.end;
        const bool is_executable = request.step == build_step::build;
        string_builder code;
        code.append(request.preamble);
        code.append(state.source->code.view());
        bool driver_reads_files = state.source->analysis.has_construct(construct_kind::include);
        option_reader reader(state.source->options.view());
        while (reader.next() != option_kind::end) driver_reads_files = driver_reads_files || reader.is_forced_include();
        if (has_probe || driver_reads_files) code.append(probe_start);
        if (driver_reads_files) append_unique_comment(code);
        if (reader.value.failed() || code.failed() || (has_probe && !probe_writer(*state.source, probe).write(code)))
            return make_out_of_memory_error(location);
        build_code = build_from_source(request.context, {code.empty() ? "\n" : code.c_str()}, state.options.c_str(),
                                       request.step, out);
        if (out.get() == nullptr) return make_api_error(build_code, location, "clCreateProgramWithSource");
        if (build_code != CL_SUCCESS || !is_executable || !has_probe) return {};
        return discard_unless_out_of_memory(read_probes(out.get(), &*state.source, state.types, location));
    }

    /// Rebuilds the source only to measure `types` from index `first` up to `end`. On failure it bisects the range, and
    /// finally tries a single type without its members.
    CLX_DETAIL_COLD status resolve(const name_table& types, std::uint32_t first, std::uint32_t end) noexcept {
        if (first == end) return {};
        owned<cl_program> probe_program;
        cl_int build_code = CL_SUCCESS;
        CLX_DETAIL_TRY(build({types, first, end, false}, probe_program, build_code));
        const std::uint32_t middle = first + ((end - first) / 2);
        if (build_code != CL_BUILD_PROGRAM_FAILURE) return {};
        if (middle == first) return build({types, first, end, false, false}, probe_program, build_code);
        CLX_DETAIL_TRY(resolve(types, first, middle));
        return resolve(types, middle, end);
    }

    /// Resolves the names that the driver reports and the guess missed.
    CLX_DETAIL_COLD status resolve_missing_types(cl_program program) noexcept {
        name_table kernels;
        name_table selected;
        signature_table signatures;
        name_table missing;
        CLX_DETAIL_TRY(list_kernels(program, kernels, location));
        if (!select_kernels_to_query(state.source->analysis, kernels, state.types, selected))
            return make_out_of_memory_error(location);
        CLX_DETAIL_TRY(read_signatures(program, selected, state, signatures, location));
        for (std::uint32_t i = 0; i < signatures.parameters.size(); ++i) {
            parameter declaration;
            parse_type(signatures.strings[signatures.parameters[i].type], declaration);
            if (!declaration.user_type.empty() && state.types.find(declaration.user_type) == 0 &&
                !is_incomplete_type(state.source->analysis, declaration.user_type))
                missing.intern(declaration.user_type);
        }
        if (missing.failed()) return make_out_of_memory_error(location);
        return resolve(missing, 1, missing.size() + 1);
    }
};

CLX_DETAIL_COLD_ENTRY status build_source(const build_request& request, program_state& state, owned<cl_program>& out,
                                          source_location location) noexcept {
    const program_source& source = *state.source;
    const std::string_view options = source.options.view();
    const bool is_executable = request.step == build_step::build;
    source_builder builder{request, state, location};
    name_table guessed_types;
    CLX_DETAIL_TRY(set_options(state, options, request.keeps_signatures ? signature_option : "", location));
    if (request.keeps_signatures && !guess_types(source.analysis, guessed_types))
        return make_out_of_memory_error(location);

    cl_int build_code = CL_SUCCESS;
    CLX_DETAIL_TRY(builder.build({guessed_types, 1, guessed_types.size() + 1, true}, out, build_code));
    // The probe may have caused the failure, and the log must not mention it.
    if (build_code != CL_SUCCESS && guessed_types.size() != 0)
        CLX_DETAIL_TRY(builder.build({guessed_types, 1, 1, true}, out, build_code));
    if (build_code != CL_SUCCESS)
        return make_build_error(build_code, is_executable ? "build" : "compile", out.get(), state, options, location);
    // The program is built. If the driver cannot resolve the remaining types, they stay unchecked.
    if (is_executable && request.keeps_signatures && source.analysis.may_declare_types)
        CLX_DETAIL_TRY(discard_unless_out_of_memory(builder.resolve_missing_types(out.get())));
    return state.types.failed() ? make_out_of_memory_error(location) : status::ok;
}

CLX_DETAIL_COLD_ENTRY status read_linked_types(cl_program program, program_state& state,
                                               source_location location) noexcept {
    /// If several objects name a kernel, as under an #if, the object that defines it is unknown.
    struct kernel_definition {
        const type_table* types;
        bool is_ambiguous;
    };
    array<type_table> types;
    dictionary<kernel_definition> definitions;
    if (!types.allocate(state.objects.size())) return make_out_of_memory_error(location);
    for (std::size_t i = 0; i < types.size(); ++i) {
        const program_source& object = *state.objects[i];
        if (object.analysis.may_declare_types)
            CLX_DETAIL_TRY(discard_unless_out_of_memory(read_probes(program, &object, types[i], location)));
        for (std::uint32_t function_index = 0; function_index < object.analysis.functions.size(); ++function_index) {
            const source_analysis::function& function = object.analysis.functions[function_index];
            if (!function.is_kernel || function.name == 0 || function.declaration == 0) continue;
            kernel_definition& definition = definitions[definitions.add(object.analysis.nodes.name(function.name))];
            definition = {&types[i],
                          definition.is_ambiguous || (definition.types != nullptr && definition.types != &types[i])};
        }
        if (types[i].failed() || definitions.failed()) return make_out_of_memory_error(location);
    }

    string_builder key;
    for (std::uint32_t kernel_index = 1; kernel_index <= definitions.size(); ++kernel_index) {
        const std::string_view kernel = definitions.name(kernel_index);
        const type_table& object_types = *definitions[kernel_index].types;
        for (std::uint32_t type = 1; type <= object_types.size() && !definitions[kernel_index].is_ambiguous; ++type) {
            key.truncate(0);
            key.print("%.*s:", get_print_length(kernel), kernel.data());
            key.append(object_types.name(type));
            state.types[state.types.add(key.view())] = object_types[type];
        }
    }
    return key.failed() || state.types.failed() ? make_out_of_memory_error(location) : status::ok;
}

} // namespace detail
CLX_DETAIL_END
