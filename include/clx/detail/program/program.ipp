// The definitions for <clx/program.hpp>, which includes this file at its end.
#pragma once

#include <clx/detail/program/adoption.hpp>
#include <clx/detail/program/no_parameters.hpp>
#include <clx/detail/program/probe.hpp>
#include <clx/detail/program/saved_program.hpp>
#include <clx/detail/program/saved_tables.hpp>
#include <clx/detail/source/file.hpp>
#include <clx/detail/source/program_source.hpp>

CLX_DETAIL_BEGIN

namespace detail {

static_assert(saved_format_version == saved_program_version);

/// Returns the option that preserves signatures in a link or the build of a binary, if the driver needs one.
CLX_DETAIL_COLD inline const char* get_signature_option(const context& target_context) noexcept {
    return get_device_metadata(get_context_devices(target_context)[0]).quirks.needs_signature_option ? signature_option
                                                                                                     : "";
}

CLX_DETAIL_COLD_ENTRY status program_metadata::read_from_handle(cl_program raw, program_metadata& out,
                                                                source_location location) noexcept {
    CLX_DETAIL_TRY(query_value({query_kind::program, raw}, CL_PROGRAM_CONTEXT, out.context, location));
    if (out.context == nullptr) return make_empty_context_error(location);
    if (!out.state.create()) return make_out_of_memory_error(location);
    const status analysis_status = analyze_adopted_program(out.context, raw, *out.state, location);
    out.state->source = {};
    return ignore_unavailable(analysis_status);
}

} // namespace detail

CLX_DETAIL_COLD_ENTRY result<program> program::compile(const context& target_context, const source& code,
                                                       std::string_view options, source_location location) {
    program new_program;
    CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::linker, location));
    source prepared = code;
    CLX_DETAIL_TRY(detail::source_access::prepare(prepared, &options, location));
    CLX_DETAIL_TRY(new_program.initialize_with_source(target_context, prepared, {}, options, location));
    CLX_DETAIL_TRY(detail::compile_object(target_context, new_program.get_state(), new_program.raw_, location));
    return new_program;
}

CLX_DETAIL_COLD_ENTRY result<program> program::link(const context& target_context, object_list<program> inputs,
                                                    std::string_view options, source_location location) {
    program new_program;
    detail::array<cl_program> raw_programs;
    std::size_t object_count = 0;
    CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::linker, location));
    CLX_DETAIL_TRY(new_program.metadata_.initialize(target_context, location));
    if (inputs.size() == 0)
        return detail::fail(CL_INVALID_VALUE, location, "inputs is empty, but link needs at least one program");
    if (!raw_programs.allocate(inputs.size())) return detail::make_out_of_memory_error(location);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        CLX_DETAIL_TRY(inputs[i].check_linkable(target_context, i, location));
        raw_programs[i] = inputs[i].get();
        object_count += inputs[i].get_state().source ? 1 : inputs[i].get_state().objects.size();
    }
    if (!new_program.get_state().objects.allocate(object_count)) return detail::make_out_of_memory_error(location);
    detail::shared<detail::program_source>* next = new_program.get_state().objects.begin();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i].get_state().source) *next++ = inputs[i].get_state().source;
        for (const detail::shared<detail::program_source>& object : inputs[i].get_state().objects) *next++ = object;
    }
    CLX_DETAIL_TRY(
        detail::set_options(new_program.get_state(), options, detail::get_signature_option(target_context), location));
    cl_int code = CL_SUCCESS;
    // A failed link may still return a program, which holds the log.
    new_program.raw_.reset(detail::api::clLinkProgram(
        target_context.get(), 0U, nullptr, new_program.get_state().options.c_str(),
        static_cast<cl_uint>(raw_programs.size()), raw_programs.data(), nullptr, nullptr, &code));
    if (code != CL_SUCCESS)
        return detail::make_build_error(code, "link", new_program.get(), new_program.get_state(), options, location);
    new_program.get_state().options.truncate(0);
    CLX_DETAIL_TRY(detail::read_linked_types(new_program.get(), new_program.get_state(), location));
    return new_program;
}

CLX_DETAIL_COLD_ENTRY result<program> program::from_binaries(const context& target_context,
                                                             list_view<std::vector<std::byte>> binaries,
                                                             std::string_view options, source_location location) {
    program new_program;
    detail::array<cl_device_id> devices;
    detail::array<std::string_view> views;
    CLX_DETAIL_TRY(new_program.initialize_with_devices(target_context, devices, location));
    if (binaries.size() != devices.size())
        return detail::fail(CL_INVALID_VALUE, location, "binaries.size() is %zu, but the context has %zu device%s",
                            binaries.size(), devices.size(), detail::get_plural_suffix(devices.size()));
    if (!views.allocate(binaries.size())) return detail::make_out_of_memory_error(location);
    for (std::size_t i = 0; i < views.size(); ++i)
        views[i] = {reinterpret_cast<const char*>(binaries[i].data()), binaries[i].size()};
    CLX_DETAIL_TRY(
        new_program.build_binaries(devices, views, options, detail::get_signature_option(target_context), location));
    CLX_DETAIL_TRY(detail::read_all_probes(new_program.get(), new_program.get_state().types, location));
    return new_program;
}

CLX_DETAIL_COLD_ENTRY result<program> program::from_built_in(const context& target_context, std::string_view names,
                                                             source_location location) {
    program new_program;
    detail::array<cl_device_id> devices;
    detail::string_builder name_list;
    CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::built_in_kernels, location));
    CLX_DETAIL_TRY(new_program.initialize_with_devices(target_context, devices, location));
    for (const cl_device_id device_id : devices) {
        name_list.truncate(0);
        CLX_DETAIL_TRY(detail::query_string({detail::query_kind::device, device_id}, CL_DEVICE_BUILT_IN_KERNELS,
                                            name_list, location));
        std::string_view remaining = names;
        do {
            const std::string_view name = detail::consume_until(remaining, ';');
            if (!detail::has_token(name_list.view(), name, ';'))
                return detail::fail(CL_INVALID_VALUE, location, "'%.*s' is not in CL_DEVICE_BUILT_IN_KERNELS: %s",
                                    detail::get_print_length(name), name.data(), name_list.c_str());
        } while (!remaining.empty());
    }
    name_list.truncate(0);
    name_list.append(names);
    if (name_list.failed()) return detail::make_out_of_memory_error(location);
    CLX_DETAIL_CREATE(new_program.raw_, location, clCreateProgramWithBuiltInKernels, target_context.get(),
                      static_cast<cl_uint>(devices.size()), devices.data(), name_list.c_str());
    // PoCL requires such a program to be built, which the specification forbids.
    cl_build_status build_status = CL_BUILD_SUCCESS;
    CLX_DETAIL_TRY(detail::query_value({detail::query_kind::build, new_program.get(), devices[0]},
                                       CL_PROGRAM_BUILD_STATUS, build_status, location));
    const cl_int code = build_status == CL_BUILD_NONE
                            ? detail::api::clBuildProgram(new_program.get(), 0U, nullptr, "", nullptr, nullptr)
                            : CL_SUCCESS;
    if (code != CL_SUCCESS && code != CL_INVALID_OPERATION)
        return detail::make_api_error(code, location, "clBuildProgram");
    return new_program;
}

CLX_DETAIL_COLD_ENTRY result<program> program::load(const context& target_context, const file_path& path,
                                                    source_location location) {
    constexpr std::size_t max_file_size = std::size_t{1} << 30U;
    program new_program;
    detail::string_builder bytes;
    detail::saved_program saved;
    detail::array<cl_device_id> devices;
    detail::array<std::string_view> binaries;
    CLX_DETAIL_TRY(new_program.initialize_with_devices(target_context, devices, location));
    CLX_TRY(detail::read_file(path, max_file_size, bytes, location));
    CLX_DETAIL_TRY(detail::decode_saved_program(bytes.view(), path.c_str(), saved, location));
    if (!binaries.allocate(devices.size())) return detail::make_out_of_memory_error(location);
    for (std::size_t i = 0; i < devices.size(); ++i)
        CLX_DETAIL_TRY(detail::find_binary(saved, path.c_str(), devices[i], binaries[i], location));
    detail::program_state& state = new_program.get_state();
    state.traits.whole_program = detail::decode_traits(saved.flags);
    state.has_const_qualifiers = (saved.flags & detail::saved_no_const_flag) == 0;
    detail::decode_functions(saved.functions, state.traits.functions);
    detail::decode_signatures(saved.signatures, state.signatures);
    detail::decode_types(saved.types, state.types);
    if (state.traits.functions.failed() || state.signatures.failed() || state.types.failed())
        return detail::make_out_of_memory_error(location);
    CLX_DETAIL_TRY(new_program.build_binaries(devices, binaries, saved.options, "", location));
    return new_program;
}

CLX_DETAIL_COLD_ENTRY result<void> program::save(const file_path& path, source_location location) const {
    if (!*this) return make_empty_error(location);
    detail::signature_table queried_signatures;
    detail::string_builder signatures;
    detail::string_builder functions;
    detail::string_builder types;
    detail::string_builder binaries;
    detail::string_builder bytes;
    const bool has_signatures = get_state().signatures.kernels.size() != 0;
    if (!has_signatures) {
        detail::name_table kernels;
        CLX_DETAIL_TRY(detail::list_kernels(get(), kernels, location));
        CLX_DETAIL_TRY(detail::read_signatures(get(), kernels, get_state(), queried_signatures, location));
    }
    CLX_DETAIL_TRY(detail::read_binaries(get(), binaries, location));
    detail::encode_signatures(has_signatures ? get_state().signatures : queried_signatures, signatures);
    detail::encode_functions(get_state().traits.functions, functions);
    detail::encode_types(get_state().types, types);
    const unsigned const_flag = get_state().has_const_qualifiers ? 0 : detail::saved_no_const_flag;
    detail::encode_saved_program({detail::encode_traits(get_state().traits.whole_program) | const_flag,
                                  get_state().options.view(), signatures.view(), binaries.view(), functions.view(),
                                  types.view()},
                                 bytes);
    if (signatures.failed() || functions.failed() || types.failed() || bytes.failed())
        return detail::make_out_of_memory_error(location);
    return detail::write_file(path, bytes.view(), location);
}

CLX_DETAIL_COLD_ENTRY result<program> program::build_with_suffix(const context& target_context, const source& code,
                                                                 std::string_view suffix, std::string_view options,
                                                                 source_location location) noexcept {
    program new_program;
    source prepared = code;
    CLX_DETAIL_TRY(detail::source_access::prepare(prepared, &options, location));
    CLX_DETAIL_TRY(new_program.initialize_with_source(target_context, prepared, suffix, options, location));
    CLX_DETAIL_TRY(detail::build_executable(target_context.get(), detail::has_no_parameters_bug(target_context),
                                            new_program.get_state(), new_program.raw_, location));
    if (!new_program.get_state().traits.classify(new_program.get_state().source->analysis))
        return detail::make_out_of_memory_error(location);
    return new_program;
}

CLX_DETAIL_COLD_ENTRY detail::status program::initialize_with_source(const context& target_context, const source& code,
                                                                     std::string_view suffix, std::string_view options,
                                                                     source_location location) noexcept {
    CLX_DETAIL_TRY(metadata_.initialize(target_context, location));
    if (!get_state().source.create()) return detail::make_out_of_memory_error(location);
    CLX_DETAIL_TRY(detail::source_access::read(code, suffix, options, *get_state().source, location));
    const detail::string_builder& source_code = get_state().source->code;
    const char* const dot = std::strrchr(source_code.c_str(), '.');
    if (dot != nullptr && std::strcmp(dot, ".cl") == 0 && std::strpbrk(source_code.c_str(), "\n;{#") == nullptr &&
        std::strncmp(source_code.c_str(), "//", 2) != 0)
        return detail::fail(errc::invalid_source, location,
                            "'%s' is a file name, not source code: read it with clx::source::load",
                            source_code.c_str());
    return {};
}

CLX_DETAIL_COLD_ENTRY detail::status program::initialize_with_devices(const context& target_context,
                                                                      detail::array<cl_device_id>& devices,
                                                                      source_location location) noexcept {
    CLX_DETAIL_TRY(metadata_.initialize(target_context, location));
    return detail::query_array({detail::query_kind::context, target_context.get()}, CL_CONTEXT_DEVICES, devices,
                               location);
}

CLX_DETAIL_COLD_ENTRY detail::status program::build_binaries(const detail::array<cl_device_id>& devices,
                                                             const detail::array<std::string_view>& binaries,
                                                             std::string_view options, const char* added_options,
                                                             source_location location) noexcept {
    detail::array<std::size_t> sizes;
    detail::array<const unsigned char*> starts;
    if (!sizes.allocate(devices.size()) || !starts.allocate(devices.size()))
        return detail::make_out_of_memory_error(location);
    for (std::size_t i = 0; i < devices.size(); ++i) {
        if (binaries[i].empty()) return detail::fail(CL_INVALID_BINARY, location, "binaries[%zu] is empty", i);
        sizes[i] = binaries[i].size();
        starts[i] = reinterpret_cast<const unsigned char*>(binaries[i].data());
    }
    CLX_DETAIL_CREATE(raw_, location, clCreateProgramWithBinary, metadata_.context,
                      static_cast<cl_uint>(devices.size()), devices.data(), sizes.data(), starts.data(), nullptr);
    return detail::build_program(get(), get_state(), options, added_options, location);
}

CLX_DETAIL_COLD_ENTRY detail::status program::check_linkable(const context& target_context, std::size_t index,
                                                             source_location location) const noexcept {
    if (!*this) return make_empty_error(location);
    if (metadata_.context != target_context.get())
        return detail::fail(CL_INVALID_CONTEXT, location, "inputs[%zu] belongs to another context", index);
    cl_uint type = 0;
    const detail::info_target build_target{detail::query_kind::build, get(),
                                           detail::get_context_devices(target_context)[0].get()};
    CLX_DETAIL_TRY(detail::query_value(build_target, CL_PROGRAM_BINARY_TYPE, type, location));
    if (type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return {};
    return detail::fail(CL_INVALID_OPERATION, location, "inputs[%zu] is an executable: create it with program::compile",
                        index);
}

CLX_DETAIL_END
