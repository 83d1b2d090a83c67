// Writes the source code of the type probe; see probe.hpp.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/program/program_state.hpp>
#include <clx/detail/program/type_guess.hpp>
#include <clx/detail/source/build_options.hpp>
#include <clx/detail/source/program_source.hpp>

#include <cstdint>
#include <cstring>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// The name of a probe's parameter holds its key in the type_table. There each of `escaped_characters` is written as an
/// underscore and the corresponding one of `escape_letters`.
inline constexpr const char* escaped_characters = "_ .[]";
inline constexpr const char* escape_letters = "usdlr";

/// The types that one probe measures.
struct type_probe {
    const name_table& types;
    /// The types from index `first` up to `end`.
    std::uint32_t first;
    std::uint32_t end;
    /// The driver did not report the names, so they may be macros, or be in a branch that is not taken.
    bool is_guess;
    bool has_members = true;
};

/// Appends the name prefix of the probe kernels for `source`. It differs between sources, because two objects with
/// equal kernel names would not link.
CLX_DETAIL_COLD inline void print_probe_name(string_builder& out, const program_source& source) noexcept {
    out.print("%s%08x%08x_", probe_prefix, static_cast<unsigned>(hash_bytes(source.code.view())),
              static_cast<unsigned>(hash_bytes(source.options.view())));
}

class probe_writer {
public:
    CLX_DETAIL_COLD probe_writer(const program_source& source, const type_probe& probe) noexcept
        : source_(source), analysis_(source.analysis), probe_(probe) {}

    /// Appends the probe to `out`. Returns false if an allocation fails.
    CLX_DETAIL_COLD bool write(string_builder& out) noexcept {
        for (std::uint32_t i = probe_.first; i < probe_.end; ++i) add_type(probe_.types[i]);
        if (has_branches_ && !write_branch_macros(out)) return false;
        write_measuring_macros(out);
        out.append(undefinitions_.view());
        out.append(kernels_.view());
        out.append(") {}\n");
        return !failed() && !out.failed();
    }

private:
    using id = source_analysis::id;

    /// With 8-byte pointers, a kernel stays within the minimum CL_DEVICE_MAX_PARAMETER_SIZE of 1024 bytes.
    static constexpr unsigned parameters_per_kernel = 120;
    /// The members of a type that needs more steps, or deeper recursion, are not measured.
    static constexpr unsigned max_steps = 4096;
    static constexpr unsigned max_depth = 64;

    [[nodiscard]] CLX_DETAIL_COLD bool failed() const noexcept {
        return kernels_.failed() || undefinitions_.failed() || key_.failed() || condition_.failed() ||
               type_name_.failed();
    }

    /// Defines `clx_branch_N` for each branch that the compiler took. It repeats the source's directives without the
    /// code between them, starting from the macros of the options, and then restores all macros.
    CLX_DETAIL_COLD bool write_branch_macros(string_builder& out) const noexcept {
        string_builder restoration;
        for (id name = 1; name <= analysis_.nodes.size(); ++name) {
            const std::string_view macro = analysis_.nodes.name(name);
            if (!analysis_.nodes[name].is_macro || macro.empty()) continue;
            out.print("#pragma push_macro(\"%.*s\")\n#undef %.*s\n", get_print_length(macro), macro.data(),
                      get_print_length(macro), macro.data());
            restoration.print("#pragma pop_macro(\"%.*s\")\n", get_print_length(macro), macro.data());
        }
        string_builder definitions;
        if (!append_option_macros(source_.options.view(), definitions)) return false;
        for (std::string_view lines = definitions.view(); !lines.empty();) {
            const std::string_view line = consume_until(lines, '\n');
            out.print("#undef %.*s\n#define %.*s\n", static_cast<int>(std::strcspn(line.data(), " (")), line.data(),
                      static_cast<int>(line.size()), line.data());
        }
        for (std::uint32_t i = 0; i < analysis_.directive_lines.size(); ++i) {
            const source_analysis::directive_line& line = analysis_.directive_lines[i];
            out.append({source_.code.c_str() + line.begin, std::size_t{line.end - line.begin}});
            out.append('\n');
            if (line.opens_branch) out.print("#define clx_branch_%u\n", i + 1);
        }
        out.append(restoration.view());
        return !restoration.failed();
    }

    CLX_DETAIL_COLD static void write_measuring_macros(string_builder& out) noexcept {
        // No bound may be 0, as an empty struct's size is: that aborts the process on Rusticl.
        // A built-in's code is 1 + its width + 32 x its row in scalar_names. _Generic would fail on NVIDIA.
        out.append(
            "#define clx_is(T, S, n) (n) * __builtin_types_compatible_p(T, S)\n"
            "#define clx_any(T, S, n) (clx_is(T, S, n + 1) + clx_is(T, S##2, n + 2) + clx_is(T, S##3, n + 3) + "
            "clx_is(T, S##4, n + 4) + clx_is(T, S##8, n + 8) + clx_is(T, S##16, n + 16))\n"
            "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
            "#define clx_half(T) clx_any(T, half, 256)\n#else\n#define clx_half(T) clx_is(T, half, 257)\n#endif\n"
            "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
            "#define clx_double(T) clx_any(T, double, 320)\n#else\n#define clx_double(T) 0\n#endif\n"
            "#define clx_bounds(T, n) [sizeof(T) + 1][(n) + 1][1 + clx_is(T, signed char, 1) + "
            "clx_any(T, char, 0) + clx_any(T, uchar, 32) + clx_any(T, short, 64) + clx_any(T, ushort, 96) + "
            "clx_any(T, int, 128) + clx_any(T, uint, 160) + clx_any(T, long, 192) + clx_any(T, ulong, 224) + "
            "clx_half(T) + clx_any(T, float, 288) + clx_double(T)]\n"
            "#define clx_type(P) clx_bounds(__typeof__(*(P)0), __alignof__(__typeof__(*(P)0)))\n"
            "#define clx_member(P, m) clx_bounds(__typeof__(((P)0)->m), __builtin_offsetof(__typeof__(*(P)0), m))\n");
        // Some programs contain `#define float double`.
        for (const scalar_name& scalar : scalar_names)
            for (std::string_view widths = ";2;3;4;8;16"; !widths.empty();) {
                out.print("#undef %s", scalar.name);
                out.append(consume_until(widths, ';'));
                out.append('\n');
            }
    }

    /// `type` is a parameter::user_type.
    CLX_DETAIL_COLD void add_type(std::string_view type) noexcept {
        std::string_view name = type;
        // A typedef of a pointer has an address space before it.
        const bool is_pointer = consume_address_space(name);
        std::string_view identifier = name;
        while (std::memchr(identifier.data(), ' ', identifier.size()) != nullptr) consume_until(identifier, ' ');
        const id node = analysis_.nodes.find(name);

        key_.truncate(0);
        key_.append(type);
        root_length_ = key_.size();
        type_name_.truncate(0);
        type_name_.append(name);
        is_pointer_ = is_pointer;
        condition_.truncate(0);
        condition_.print("!defined(%.*s)", get_print_length(identifier), identifier.data());
        if (probe_.is_guess)
            require_use(analysis_.nodes.find(identifier));
        else
            undefinitions_.print("#undef %.*s\n", get_print_length(identifier), identifier.data());
        add_parameter('t');

        const std::size_t length_without_members = kernels_.size();
        const unsigned count_without_members = parameter_count_;
        step_count_ = 0;
        if (!probe_.has_members || add_members(node, is_pointer, 0)) return;
        kernels_.truncate(length_without_members);
        parameter_count_ = count_without_members;
    }

    /// Adds to `condition_` the requirement that an active branch has a kernel with `name` among its parameters.
    CLX_DETAIL_COLD void require_use(id name) noexcept {
        const std::size_t length = condition_.size();
        source_analysis::branch_id last_branch = 0;
        condition_.append(" && (0");
        for (std::uint32_t i = 0; i < analysis_.parameters.size(); ++i) {
            const source_analysis::parameter_token& usage = analysis_.parameters[i];
            if (usage.name != name || !usage.may_be_type || !analysis_.functions[usage.function].is_kernel ||
                analysis_.functions[usage.function].declaration == 0)
                continue;
            if (usage.branch == 0) return condition_.truncate(length);
            if (usage.branch != last_branch) condition_.print(" || defined(clx_branch_%u)", usage.branch);
            last_branch = usage.branch;
        }
        condition_.append(')');
        has_branches_ = true;
    }

    /// Adds the members of `type`, which is at the current key, or with `is_pointer` of the type that it points to.
    /// False if that exceeds a limit.
    CLX_DETAIL_COLD bool add_members(id type, bool is_pointer, unsigned depth) noexcept {
        if (type == 0 || analysis_.nodes[type].is_macro) return true;
        const std::size_t key_length = key_.size();
        const std::size_t condition_length = condition_.size();
        for (std::uint32_t i = 0; i < analysis_.type_components.size(); ++i) {
            const source_analysis::type_component& part = analysis_.type_components[i];
            if (part.owner != type) continue;
            if (++step_count_ > max_steps || depth == max_depth) return false;
            // Neither the target of a pointer nor an element of an outermost array has an offset.
            const bool is_opaque = part.is_pointer && !(is_pointer && part.name == 0);
            if (part.name == 0 && part.rank != 0 && key_length == root_length_) continue;
            if (part.branch != 0) {
                condition_.print(" && defined(clx_branch_%u)", part.branch);
                has_branches_ = true;
            }
            if (part.name != 0 || part.is_hidden) {
                key_.append('.');
                key_.append(analysis_.nodes.name(part.name));
                add_parameter(part.is_hidden ? 'h' : analysis_.nodes[part.name].is_accessed_member ? 'a' : 'm');
            }
            for (unsigned bound = 0; bound < part.rank && !is_opaque; ++bound) {
                key_.append("[0]");
                add_parameter('m');
            }
            if (!is_opaque && !add_members(part.type, is_pointer && !part.is_pointer, depth + 1)) return false;
            key_.truncate(key_length);
            condition_.truncate(condition_length);
        }
        return true;
    }

    /// Adds the parameter `clx_<number>_<kind><key>` for the current key. `kind` is 't' for a type, 'm' for a member,
    /// 'a' for a member that the program accesses, or 'h' for hidden members.
    CLX_DETAIL_COLD void add_parameter(char kind) noexcept {
        if (failed()) return;
        if (parameter_count_ % parameters_per_kernel == 0) {
            kernels_.append(parameter_count_ != 0 ? ") {}\n__kernel void " : "__kernel void ");
            print_probe_name(kernels_, source_);
            kernels_.print("%u(int clx_first\n", parameter_count_ / parameters_per_kernel);
        }
        kernels_.print("#if %s\n, __global char (*clx_%u_%c", condition_.c_str(), parameter_count_++, kind);
        for (const char* character = key_.c_str(); *character != '\0'; ++character) {
            const char* const escaped = std::strchr(escaped_characters, *character);
            if (escaped != nullptr) kernels_.append('_');
            kernels_.append(escaped != nullptr ? escape_letters[escaped - escaped_characters] : *character);
        }
        const char* const name = type_name_.c_str();
        if (kind == 'h')
            kernels_.append(")[1][1][1]");
        else if (kind == 't' && is_pointer_)
            kernels_.print(") clx_type(%s)", name);
        else if (kind == 't')
            kernels_.print(") clx_bounds(%s, __alignof__(%s))", name, name);
        else
            kernels_.print(is_pointer_ ? ") clx_member(%s, %s)" : ") clx_member(__global %s*, %s)", name,
                           key_.c_str() + root_length_ + 1);
        kernels_.append("\n#endif\n");
    }

    const program_source& source_;
    const source_analysis& analysis_;
    const type_probe& probe_;
    string_builder undefinitions_;
    string_builder kernels_;
    unsigned parameter_count_ = 0;
    bool has_branches_ = false;

    // The state of the current type.
    string_builder type_name_;
    bool is_pointer_ = false;
    unsigned step_count_ = 0;
    /// The type_table key of the type or one of its members. The type's key has `root_length_` characters.
    string_builder key_;
    std::size_t root_length_ = 0;
    /// The #if expression under which `key_` exists.
    string_builder condition_;
};

} // namespace detail
CLX_DETAIL_END
