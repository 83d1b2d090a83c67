// The program as Oclgrind builds it: a prelude that the compiler includes first, and the captured source code.
#pragma once

#include "capture.hpp"
#include "sample.hpp"
#include "simulated_options.hpp"

#include <clx/detail/source/line_map.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace clx::tools::replay {

/// The .cl files of these names; see embedded_sources.cpp.in.
extern const char* const builtin_overrides_source;
extern const char* const image_checks_source;

/// image_checks.cl signals an access outside an image at this address plus an image_access.
inline constexpr std::uint64_t image_fault_address = 0xFFFF'FFFF'FFF0'0000U;
enum class image_access : unsigned char { read, write, sampled_read };

struct replay_settings {
    /// If set, only these work-groups run, and uninitialized ranges get their captured bytes.
    std::optional<sample> groups{};
    /// Every barrier fences local and global memory.
    bool has_full_fences = false;
};

/// Returns functions that give the groups of `axes` the ids and sizes of the real launch.
inline std::string make_id_functions(const sample& axes, std::size_t dimension_count) {
    const auto select = [&]<std::invocable<const sampled_axis&> Getter>(Getter getter) {
        std::string choice;
        for (std::size_t d = 0; d < dimension_count; ++d)
            choice += "d == " + std::to_string(d) + " ? " + std::to_string(std::invoke(getter, axes[d])) + "UL : ";
        return "(" + choice + std::to_string(std::invoke(getter, sampled_axis{})) + ")";
    };
    const auto define = [](const std::string& name, const char* parameter, const std::string& value) {
        return "static __attribute__((nodebug, always_inline)) size_t clx_" + name + "(" + parameter + ") { return " +
               value + "; }\n#define get_" + name + " clx_" + name + "\n";
    };
    const std::string real_group = "get_group_id(d) < " + select(&sampled_axis::head_count) +
                                   " ? get_group_id(d) : " + select(&sampled_axis::last_group) + " - (" +
                                   select(&sampled_axis::get_sampled_count) + " - 1 - get_group_id(d)) * " +
                                   select(&sampled_axis::step);
    // In this order, since each may call those before it, and Oclgrind's own function of its name.
    return define("global_size", "uint d", select(&sampled_axis::global)) +
           define("global_offset", "uint d", select(&sampled_axis::offset)) +
           define("num_groups", "uint d", select(&sampled_axis::get_group_count)) +
           define("group_id", "uint d", real_group) +
           define("global_id", "uint d",
                  "get_global_offset(d) + get_group_id(d) * " + select(&sampled_axis::local) + " + get_local_id(d)") +
           "#if __OPENCL_C_VERSION__ >= 200\n#define CLX_INDEX(d) (get_global_id(d) - get_global_offset(d))\n" +
           define("global_linear_id", "void",
                  "(CLX_INDEX(2) * get_global_size(1) + CLX_INDEX(1)) * get_global_size(0) + CLX_INDEX(0)") +
           "#endif\n";
}

/// Makes `#ifdef cl_khr_fp64` take the branch that the original device takes.
inline std::string make_extension_macros(std::string_view extensions) {
    std::string lines;
    for (const char* const optional : {"cl_khr_fp64", "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"})
        lines.append("#undef ").append(optional).append("\n");
    while (!extensions.empty())
        if (const std::string_view name = consume_until(extensions, ' '); name.starts_with("cl_"))
            lines.append("#define ").append(name).append(" 1\n");
    return lines;
}

/// A type that depends on a vendor's macros may differ in the simulator, which would make valid indices look wrong.
inline std::string make_size_assertions(const manifest& launch) {
    std::string lines;
    for (const captured_argument& argument : launch.arguments)
        if (!argument.user_type.name.empty())
            lines += "_Static_assert(sizeof(" + argument.user_type.name +
                     ") == " + std::to_string(argument.user_type.size) + ", \"the type of " + argument.format_name() +
                     " has another size than on the device\");\n";
    return lines;
}

struct oclgrind_program {
    std::string prelude;
    /// Oclgrind's messages follow its `#line` directives, so they name the user's files.
    std::string code;
    std::string options;
};

inline oclgrind_program make_oclgrind_program(const capture& launch, const replay_settings& settings) {
    const simulated_options options = make_simulated_options(launch);
    const auto apply_options = [&](const std::string& code) {
        return options.has_float_literals ? add_float_suffixes(code) : code;
    };
    // Clang reads the prelude before its own header, unless that is precompiled.
    std::string prelude = "#ifndef _OPENCL_H_\n#include \"opencl-c.h\"\n#endif\n";
    prelude += builtin_overrides_source;
    if (launch.has_images())
        prelude +=
            "#define CLX_IMAGE_FAULT_ADDRESS " + std::to_string(image_fault_address) + "UL\n" + image_checks_source;
    if (settings.groups) prelude += make_id_functions(*settings.groups, launch.dimensions.size());
    if (settings.has_full_fences)
        prelude += "#define barrier(...) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
                   "#define work_group_barrier barrier\n";
    // Inlining a function that returns a struct or takes a restrict pointer leaves an intrinsic that Oclgrind lacks.
    prelude += "#define always_inline\n#define __always_inline__\n";
    prelude += make_extension_macros(launch.extensions) + apply_options(options.directives);
    // The optimizer would merge lines, and remove the very accesses that are invalid.
    return {std::move(prelude),
            "#line 1 \"" + std::string(detail::string_source_name) + "\"\n" + apply_options(launch.source_code) +
                "\n\n" + make_size_assertions(launch),
            "-cl-opt-disable -w -fdebug-compilation-dir ." + options.compiler_options};
}

/// Oclgrind's debugger uses a line number as an index into the code, so each `#line` becomes a comment. What clx put
/// before the user's first line moves to the prelude, and a file without includes then keeps its own numbers.
inline void adapt_to_debugger(oclgrind_program& program, std::size_t define_line_count) {
    std::string_view lines = program.code;
    consume_until(lines, '\n');
    std::string code;
    for (std::size_t index = 0; !lines.empty(); ++index) {
        const std::string_view line = consume_until(lines, '\n');
        const bool is_directive = line.starts_with("#line ");
        const bool is_added = index < define_line_count || (index == define_line_count && line.starts_with("#line 1 "));
        (is_added ? program.prelude : code).append(is_directive ? "// " : "").append(line).append("\n");
    }
    program.code = std::move(code);
}

} // namespace clx::tools::replay
