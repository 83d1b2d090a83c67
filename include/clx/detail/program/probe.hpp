// Uses the driver's compiler to resolve the type names in kernel parameters.
//
// A driver reports `real*` unresolved, but reports array bounds as evaluated numbers. So extra kernels, the probe, are
// appended to the source and never run. For each type they have a parameter `global char (*)[size + 1][alignment +
// 1][built-in type]`, and for each struct member one with the offset instead of the alignment. The parameter's name
// encodes the type or member, so a binary's probe can be read without its source. The types are guessed from the source
// analysis, so that one build usually suffices.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/program/program_state.hpp>
#include <clx/detail/program/source_build.hpp>

CLX_DETAIL_BEGIN
namespace detail {

struct build_request {
    cl_context context;
    build_step step;
    /// If false, the probe is omitted too.
    bool keeps_signatures;
    /// Lines to prepend to the source.
    const char* preamble = "";
};

/// Builds `state.source` into `out`, and stores the options and types in `state`. An object's types cannot be read
/// until the link.
status build_source(const build_request& request, program_state& state, owned<cl_program>& out,
                    source_location location) noexcept;

/// Stores in `state` the types from the probes of the newly linked `program`. Each object may define a name
/// differently.
status read_linked_types(cl_program program, program_state& state, source_location location) noexcept;

/// Discards `call_status` if it only means that the driver cannot describe or rebuild a program, which then stays
/// unchecked.
status ignore_unavailable(status call_status) noexcept;

/// Adds to `types` the entries of all probes of `program`, which came from a binary or a raw handle. If the probes of
/// two linked objects disagree on a name, all types stay unknown.
status read_all_probes(cl_program program, type_table& types, source_location location) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/program/probe.ipp>
#endif
