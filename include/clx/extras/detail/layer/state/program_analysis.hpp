// Recovers a program's source analysis and its kernels' parameters, where the core does not provide them.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/program/no_parameters.hpp>
#include <clx/detail/program/probe.hpp>
#include <clx/detail/program/program_kernels.hpp>
#include <clx/extras/detail/external_source.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// One build of a program. A kernel keeps the build that it was created from.
struct program_entry {
    /// Empty for a binary, SPIR-V, built-in kernels or a link of several programs.
    std::string source_code;
    std::string options;
    /// The source with its includes in place. It is read at the build, because the files may not outlast that.
    shared<program_source> source;
    /// Filled at the first launch. The checker's mutex guards it.
    std::unique_ptr<program_state> analysis;
};

struct kernel_signature {
    signature_table signature;
    /// They point into `signature`, or into the program's analysis.
    array<parameter> parameters;
    bool is_repeatable = false;
};

/// Returns the entry for a build of `source_code` with `options`.
inline std::shared_ptr<program_entry> make_program_entry(std::string source_code, std::string_view options) {
    auto entry = std::make_shared<program_entry>();
    entry->source_code = std::move(source_code);
    entry->options = options;
    if (entry->source_code.empty()) return entry;
    // A program that clx has built may be launched through the C API, and has a probe.
    std::string code = entry->source_code;
    code.resize(hide_probes(CL_PROGRAM_SOURCE, code.data(), code.size()));
    if (entry->source.create() && !read_external_source(code, options, *entry->source)) entry->source = {};
    return entry;
}

/// Builds a private copy of the program, which has the signatures and the type probe. The program's own build is
/// not changed, so its options, kernels, log and binaries are the same as without the layer.
inline status analyze_source(const program_entry& program, cl_context context, cl_device_id device,
                             program_state& out) {
    out.source = program.source;
    if (!out.source || !out.traits.classify(out.source->analysis)) return make_out_of_memory_error({});
    driver_quirks quirks;
    owned<cl_program> copy;
    name_table kernel_names;
    CLX_DETAIL_TRY(read_quirks(device, quirks, {}));
    CLX_DETAIL_TRY(build_executable(context, quirks.fails_without_parameters, out, copy, {}));
    CLX_DETAIL_TRY(list_kernels(copy.get(), kernel_names, {}));
    if (out.signatures.kernels.size() != 0) return {};
    return read_signatures(copy.get(), kernel_names, out, out.signatures, {});
}

/// Parameters that cannot be recovered stay unknown, which only makes the messages less precise.
inline std::shared_ptr<const kernel_signature> analyze_kernel(cl_kernel kernel, const std::string& name,
                                                              std::size_t parameter_count, program_entry& program,
                                                              cl_context context, cl_device_id device,
                                                              internal_failure& failed) {
    const auto raw_program = query_or_zero<cl_program>({query_kind::kernel, kernel}, CL_KERNEL_PROGRAM);
    if (!program.analysis) {
        auto state = std::make_unique<program_state>();
        const status analyzed = program.source_code.empty() ? read_all_probes(raw_program, state->types, {})
                                                            : analyze_source(program, context, device, *state);
        if (!failed.record_result(discard_unless_out_of_memory(analyzed), "allocation")) return nullptr;
        program.analysis = std::move(state);
    }
    const program_state& state = *program.analysis;
    auto analysis = std::make_shared<kernel_signature>();
    if (!analysis->parameters.allocate(parameter_count)) {
        failed.record_result(CL_OUT_OF_HOST_MEMORY, "allocation");
        return nullptr;
    }
    const bool has_signature = state.signatures.kernels.find(name) != 0;
    if (!has_signature) discard(read_signature(kernel, name, raw_program, state, analysis->signature, {}));
    (has_signature ? state.signatures : analysis->signature).get_parameters(name, analysis->parameters);
    for (parameter& declared : analysis->parameters) {
        resolve_type(state.types, name.c_str(), declared);
        if (declared.scalar.is_known() && declared.size == 0)
            resolve_address_size(query_or_zero<cl_uint>({query_kind::device, device}, CL_DEVICE_ADDRESS_BITS),
                                 declared);
    }
    analysis->is_repeatable = state.traits.get_kernel_traits(name).is_repeatable;
    return analysis;
}

} // namespace detail::layer
CLX_DETAIL_END
