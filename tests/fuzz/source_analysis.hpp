// Invariants of the source analysis.
#pragma once

#include <clx/detail/program/probe_writer.hpp>
#include <clx/detail/program/saved_tables.hpp>
#include <clx/extras/detail/kernel_analysis.hpp>

#include <array>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace fuzz_source_analysis {

/// The state that a build of `code` with `build_options` would record.
struct analyzed_program : clx::detail::program_state {
    analyzed_program(std::string_view code, std::string_view build_options) {
        if (!source.create()) std::abort();
        source->code.append(code);
        if (!clx::detail::analyze_source(source->analysis, code, build_options) || !traits.classify(source->analysis))
            std::abort();
    }
};

/// Returns the traits of `kernel`, or of the whole program if it is empty.
inline clx::detail::launch_traits get_traits(std::string_view code, std::string_view options, const char* kernel = "") {
    return analyzed_program(code, options).traits.get_kernel_traits(kernel);
}

/// Returns whether kernel `name` has a construct for each trait that it lacks, and for no other.
inline bool is_explained(const clx::detail::program_state& program, const std::string& name) {
    namespace effect = clx::detail::effect;
    const clx::detail::launch_traits traits = program.traits.get_kernel_traits(name);
    const clx::detail::kernel_analysis kernel(program, name);
    for (const clx::detail::reachable_construct& construct : kernel.get_constructs())
        if (kernel.explain(construct).empty()) return false;
    return traits.is_splittable == (kernel.find_first_with_effects(effect::observes_work_groups) == nullptr) &&
           traits.is_repeatable == (kernel.find_first_with_effects(effect::unrepeatable) == nullptr);
}

/// Returns whether the type probe can be written, and closes each #if that it opens for a parameter.
inline bool has_valid_probe(std::string_view code, std::string_view options) {
    const analyzed_program program(code, options);
    clx::detail::name_table types;
    clx::detail::string_builder probe;
    if (!clx::detail::guess_types(program.source->analysis, types)) return false;
    const clx::detail::type_probe full_probe{types, 1, types.size() + 1, true};
    return types.size() == 0 || (clx::detail::probe_writer(*program.source, full_probe).write(probe) &&
                                 probe.view().ends_with("#endif\n) {}\n"));
}

/// A template that defines `@` as a function or a macro that executes `$`.
struct definition_form {
    std::string_view code;
    /// The analysis must determine exactly what it reaches.
    bool is_exact;
};

inline constexpr std::array definition_forms{
    definition_form{"void @(void) { $ }", true},
    definition_form{"void @(void);\nstatic inline void @(void) {\n#ifdef A\nif (1) { $ }\n#endif\n}", true},
    definition_form{"#define @() do { $ } while (0)", true},
    definition_form{"#ifdef __cplusplus\nvoid @(void) { barrier(0);\n#else\nvoid @(void) {\n#endif\n$ }", true},
    definition_form{"#if A\n#define @()\n#elif B\nvoid @(void) { $ }\n#else\n#endif", false},
    definition_form{"#if A\nvoid @(void) {}\n#else\nvoid @(void) { $ }\n#endif", true},
    definition_form{"#define @ @_real\nvoid @_real(void) { $ }", true},
    definition_form{"#define MAKE_@(name) void name(void) { $ }\nMAKE_@(@)", false},
    definition_form{"#define NAME_@ @\nvoid NAME_@(void) { $ }", false},
    definition_form{"#define HEAD_@ void @(void)\nHEAD_@ { $ }", false},
    definition_form{"void\n#if A\n@\n#else\nnot_@\n#endif\n(void) { $ }", false},
    definition_form{"#if A\nvoid @(void) {\n#else\nvoid not_@(void) {\n#endif\n$ }", false},
    definition_form{"#define OPEN_@ {\nvoid @(void) OPEN_@ $ }", false}};

/// `choices` selects a program of helpers and kernels that call earlier ones. Returns a failure message, or an empty
/// string.
inline std::string check_program(std::string_view choices) {
    constexpr std::array actions{"", "barrier(0);", "get_global_id(1);", "atomic_inc(p);", "", "", "", ""};
    constexpr std::array cleared_by_action{0U, 1U, 2U, 6U, 0U, 0U, 0U, 0U}; // as the flags of launch_traits
    std::string code;
    std::vector<unsigned> cleared_by_helper;
    bool is_exact = true;
    for (; choices.size() >= 4 && cleared_by_helper.size() < 16; choices.remove_prefix(4)) {
        const auto choice = [&](std::size_t i) -> std::size_t { return static_cast<unsigned char>(choices[i]); };
        const std::string name = std::to_string(cleared_by_helper.size());
        std::string body = actions.at(choice(0) % actions.size());
        unsigned cleared_flags = cleared_by_action.at(choice(0) % actions.size());
        for (const std::size_t callee : {choice(1) % 16, choice(2) % 16}) {
            if (callee >= cleared_by_helper.size()) continue;
            body += " h" + std::to_string(callee) + "();";
            cleared_flags |= cleared_by_helper[callee];
        }
        cleared_by_helper.push_back(cleared_flags);
        const definition_form& definition =
            definition_forms.at(choice(3) % (choice(3) < 200 ? 4 : definition_forms.size()));
        is_exact = is_exact && definition.is_exact;
        for (const char c : definition.code) code += c == '@' ? "h" + name : c == '$' ? body : std::string(1, c);
        code.append("\nkernel void k").append(name).append("(void) { get_global_id(0); h").append(name) += "(); }\n";
    }
    const analyzed_program program(code, "");
    for (std::size_t i = 0; i < cleared_by_helper.size(); ++i) {
        const std::string name = "k" + std::to_string(i);
        const unsigned flags = clx::detail::encode_traits(program.traits.get_kernel_traits(name));
        if (!is_explained(program, name)) return "the constructs of " + name + " do not match its traits in\n" + code;
        if ((flags & cleared_by_helper[i]) != 0)
            return "a false trait was proved for k" + std::to_string(i) + " in\n" + code;
        if (is_exact && (flags | cleared_by_helper[i]) != 7)
            return "a true trait was not proved for k" + std::to_string(i) + " in\n" + code;
    }
    return {};
}

/// Returns a failure message, or an empty string. The `bytes` after a \1 are the build options.
inline std::string check(std::string_view bytes) {
    const std::string code(bytes.substr(0, bytes.find('\1')));
    const std::string options(code.size() < bytes.size() ? bytes.substr(code.size() + 1) : "");
    const clx::detail::launch_traits traits = get_traits(code, options);

    if (!is_explained(analyzed_program(code, options), "k")) return "the constructs do not match the traits";

    if (!has_valid_probe(code + "\n;kernel void k(global t* x) {}", options)) return "the probe is malformed";

    // After any prefix, code on separate lines is either analyzed, or in an unterminated comment or branch.
    if (get_traits(code + "\n\n;get_local_id(0);\n", options).is_splittable) return "a local id was missed";
    if (get_traits(code + "\n\n;get_global_id(1);\n", options).is_one_dimensional) return "dimension 1 was missed";
    if (get_traits(code + "\n\nvoid h(void) { barrier(0); } kernel void k(void) { h(); }\n", options, "k")
            .is_splittable)
        return "a helper's barrier was missed";
    if (!analyzed_program(code + "\n\n#include \"a\"\n", "").source->analysis.may_read_files())
        return "an include was missed";
    if (get_traits(code, options + " -DX=barrier").is_splittable) return "a barrier in the options was missed";
    // Only a macro with a vendor's prefix can remove an unsupported construct.
    if (traits.is_splittable && options.find('_') == std::string::npos && !get_traits(code, "").is_splittable)
        return "options made the program splittable";

    if (code.find_first_of("\\?\r") == std::string::npos) {
        std::string spliced;
        for (const char c : code) spliced += {c, '\\', '\n'};
        const clx::detail::launch_traits spliced_traits = get_traits(spliced, options);
        if (spliced_traits.is_splittable != traits.is_splittable ||
            spliced_traits.is_one_dimensional != traits.is_one_dimensional)
            return "line splices changed the traits";
    }
    return check_program(bytes);
}

} // namespace fuzz_source_analysis
