// A program's metadata, and the steps that all program factories share.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/base/mutex.hpp>
#include <clx/detail/driver/lazy_reference.hpp>
#include <clx/detail/program/signature.hpp>
#include <clx/detail/source/launch_traits.hpp>

#include <string>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail {

struct source_analysis;
struct program_source;

/// PoCL and NVIDIA keep kernel signatures only with this build option.
inline constexpr const char* signature_option = " -cl-kernel-arg-info";

/// The name prefix of the type probe, the kernels that clx adds to a program; see probe.hpp.
inline constexpr const char* probe_prefix = "clx_probe_";
/// The separator between the source and its probe.
inline constexpr const char* probe_start = "\n\n// clx_probe_\n";

struct program_traits {
    /// The traits of the entire source.
    launch_traits whole_program;
    /// The traits of each function that could be classified separately.
    dictionary<launch_traits> functions;

    /// Fills an empty object from `analysis`. Returns false if an allocation fails.
    [[nodiscard]] bool classify(const source_analysis& analysis) noexcept;

    [[nodiscard]] launch_traits get_kernel_traits(std::string_view name) const noexcept;
};

/// Written once, while the program is created, and then shared with its kernels and between threads.
struct program_state {
    /// Null for an adopted program.
    shared<context_state> context;
    /// Null unless clx built or compiled the program from source, or the cache looked it up by its source.
    shared<program_source> source;
    /// For a linked program or library, the sources of its objects.
    array<shared<program_source>> objects;
    /// The options that were passed to the driver. They are passed again when the saved binaries are loaded.
    string_builder options;
    program_traits traits;
    /// Usually empty, and each kernel queries the driver. Signatures are stored if the driver has none: for a saved
    /// program, since Intel's runtime drops them from binaries, for an adopted one, and for the workaround in
    /// no_parameters.hpp.
    signature_table signatures;
    /// False if `signatures` come from a file of format 1 or 2, which does not store `const`.
    bool has_const_qualifiers = true;
    type_table types;

    // Only the members below change later.

    /// The first kernel acquires it, because Intel's runtime rejects a program's handle once the last reference from
    /// outside is gone.
    lazy_reference<cl_program> reference;
    /// The kernel_description of each kernel that was created, at the id of its name. `descriptions_mutex` guards both.
    name_table described_kernels;
    array<untyped_shared> descriptions;
    recursive_mutex descriptions_mutex;
};

struct layout_check;

struct program_metadata {
    static constexpr const char* display_name = "program";
    cl_context context = nullptr;
    shared<program_state> state;

    status initialize(const clx::context& target_context, source_location location) noexcept;

    /// Defined in program.ipp, because it may build the source again.
    static status read_from_handle(cl_program raw, program_metadata& out, source_location location) noexcept;
};

/// Rejects a `target_device` of another platform, whose handle would crash the driver of `program`. The driver checks
/// the rest.
status require_program_device(cl_program program, const device& target_device, source_location location) noexcept;

/// Computes the permutation from CL_PROGRAM_DEVICES to the order of CL_CONTEXT_DEVICES: for each `i` in turn, element
/// `i` is exchanged with element `swaps[i]`.
status get_device_swaps(cl_program program, cl_context context, array<std::size_t>& swaps,
                        source_location location) noexcept;

/// Removes the probes in place from `query_result`, if `query` reads a program's source, kernel names or log. Returns
/// the new length.
std::size_t hide_probes(cl_uint query, char* query_result, std::size_t length) noexcept;

/// Reads the string `query` of `program` into the empty `out`, without the probes.
status query_without_probes(const info_target& program, cl_uint query, string_builder& out,
                            source_location location) noexcept;

/// Removes the probes from `query_result`, the result of `query` on `program`.
template <object T>
result<T> remove_probes(cl_program program, cl_uint query, result<T> query_result, source_location location) {
    if constexpr (std::is_same_v<T, std::string>) {
        if (query_result) query_result->resize(hide_probes(query, query_result->data(), query_result->size()));
    } else if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(std::size_t)) {
        if (!query_result || query != CL_PROGRAM_NUM_KERNELS) return query_result;
        string_builder names;
        CLX_DETAIL_TRY(query_without_probes({query_kind::program, program}, CL_PROGRAM_KERNEL_NAMES, names, location));
        *query_result = 0;
        for (std::string_view remaining = names.view(); !consume_until(remaining, ';').empty();) ++*query_result;
    }
    return query_result;
}

/// Appends to `out` each device's non-blank build log, under the device's name.
status read_logs(cl_program program, const program_state& state, string_builder& out,
                 source_location location) noexcept;

/// Returns the error for the `code` of clBuildProgram, clCompileProgram or clLinkProgram, with the logs.
status make_build_error(cl_int code, const char* step, cl_program program, const program_state& state,
                        std::string_view options, source_location location) noexcept;

/// Sets `state.options` to the caller's `options` followed by clx's `added_options`.
status set_options(program_state& state, std::string_view options, const char* added_options,
                   source_location location) noexcept;

status build_program(cl_program program, program_state& state, std::string_view options, const char* added_options,
                     source_location location) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/program/program_state.ipp>
#endif
