// Queries a program's source analysis for one kernel: the constructs that it can reach, and their positions.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/program/program_state.hpp>
#include <clx/detail/source/program_source.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

/// A construct that gives a kernel the effects get_effects(kind).
struct reachable_construct {
    construct_kind kind = construct_kind::none;
    /// The name or the option concerned, if any.
    std::string_view name;
    std::uint32_t offset = 0;
};

/// Construction takes time linear in the size of the source code. It must not outlive the program's source.
class kernel_analysis {
public:
    kernel_analysis(const program_state& program, std::string_view kernel)
        : kernel_analysis(program.source ? &*program.source : nullptr, kernel) {}

    /// `source_code` is null for a program without source code. An empty `kernel` stands for the whole program.
    kernel_analysis(const program_source* source_code, std::string_view kernel) : source_(source_code) {
        if (source_ == nullptr) return;
        const source_analysis& analysis = source_->analysis;
        const id name = analysis.nodes.find(kernel);
        for (std::uint32_t i = 0; i < analysis.functions.size() && analysis.is_partitioned && name != 0; ++i)
            if (analysis.functions[i].name == name && analysis.functions[i].declaration != 0)
                declarations_.push_back(analysis.functions[i].declaration);

        std::vector<std::vector<id>> used_by(analysis.nodes.size() + 1);
        for (std::uint32_t i = 0; i < analysis.uses.size(); ++i)
            used_by[analysis.uses[i].user].push_back(analysis.uses[i].used);
        reached_.resize(used_by.size());
        mark_reachable(source_analysis::common, used_by);
        const std::vector<bool> common = reached_;
        // A kernel without a recognizable declarator is classified by the whole program.
        if (declarations_.empty())
            reached_.assign(used_by.size(), true);
        else
            mark_reachable(name, used_by);
        collect_constructs(common);
    }

    /// Returns false for a program from a binary, SPIR-V, a link or a raw handle, which has no known constructs.
    [[nodiscard]] bool has_source() const noexcept { return source_ != nullptr; }

    /// Returns false if the kernel is classified by the whole program.
    [[nodiscard]] bool is_isolated() const noexcept { return !declarations_.empty(); }

    /// Returns whether the kernel can reach the literal spelling `name`.
    [[nodiscard]] bool reaches(std::string_view name) const noexcept {
        const id node = source_ != nullptr ? source_->analysis.nodes.find(name) : 0;
        return node != 0 && reached_[node];
    }

    /// Returns every construct that the kernel can reach, in source order. A name occurs once per function or macro.
    [[nodiscard]] const std::vector<reachable_construct>& get_constructs() const noexcept { return constructs_; }

    /// Returns the first construct of `kind`, or null.
    [[nodiscard]] const reachable_construct* find(construct_kind kind) const noexcept {
        for (const reachable_construct& construct : constructs_)
            if (construct.kind == kind) return &construct;
        return nullptr;
    }

    /// Returns the first construct that has all of `effects`, or null. For effect::unknown it is an unsupported one.
    [[nodiscard]] const reachable_construct* find_first_with_effects(unsigned effects) const noexcept {
        for (const reachable_construct& construct : constructs_)
            if ((get_effects(construct.kind) & effects) == effects) return &construct;
        return nullptr;
    }

    /// Formats `offset` as "report.cl:12", with the file as the user named it.
    [[nodiscard]] std::string format_position(std::uint32_t offset) const {
        const std::string_view preceding_code = source_->code.view().substr(0, offset);
        string_builder formatted;
        append_position(source_->lines,
                        1 + static_cast<std::uint32_t>(std::count(preceding_code.begin(), preceding_code.end(), '\n')),
                        formatted);
        return std::string(formatted.view());
    }

    /// Returns the clause after "because" for `construct`: "it calls printf at report.cl:12", "of `##` at types.h:5".
    [[nodiscard]] std::string explain(const reachable_construct& construct) const {
        return describe(construct) + (construct.offset == source_analysis::in_options
                                          ? " in the build options"
                                          : " at " + format_position(construct.offset));
    }

    /// Returns false only if neither the kernel's body nor a macro that it can reach references `parameter`.
    [[nodiscard]] bool may_reference(std::string_view parameter) const {
        return !has_visible_names() || !find_uses(parameter).empty();
    }

    /// Returns the functions to which the kernel passes `parameter` as the first argument. The result is empty if there
    /// is any other use, or if the uses are uncertain, as when the kernel contains conditionals.
    [[nodiscard]] std::vector<std::string_view> get_callees_taking(std::string_view parameter) const {
        std::vector<std::string_view> callees;
        if (!has_visible_names()) return {};
        const source_analysis& analysis = source_->analysis;
        for (const id declaration : declarations_)
            if (analysis.nodes[declaration].has_directive) return {};
        const std::vector<source_analysis::use> uses = find_uses(parameter);
        for (const source_analysis::use& use : uses) {
            if (use.callee == 0 || use.user != uses[0].user || analysis.nodes[use.user].is_macro) return {};
            if (analysis.nodes[use.callee].is_macro) return {};
            callees.push_back(analysis.nodes.name(use.callee));
        }
        return callees;
    }

private:
    using id = source_analysis::id;

    void mark_reachable(id start, const std::vector<std::vector<id>>& used_by) {
        for (std::vector<id> worklist{start}; !worklist.empty();) {
            const id node = worklist.back();
            worklist.pop_back();
            if (!reached_[node]) worklist.insert(worklist.end(), used_by[node].begin(), used_by[node].end());
            reached_[node] = true;
        }
    }

    /// `common` has the nodes that every kernel reaches.
    void collect_constructs(const std::vector<bool>& common) {
        const source_analysis& analysis = source_->analysis;
        for (std::uint32_t i = 0; i < analysis.uses.size(); ++i) {
            const source_analysis::use& use = analysis.uses[i];
            const construct_kind kind = analysis.nodes[use.used].traits.kind;
            if (reached_[use.user] && kind != construct_kind::none)
                constructs_.push_back({kind, analysis.nodes.name(use.used), use.offset});
        }
        for (std::uint32_t i = 0; i < analysis.constructs.size(); ++i) {
            source_analysis::construct construct = analysis.constructs[i];
            // A macro's statement matters only outside functions, where it may declare a variable.
            if (construct.kind == construct_kind::macro_statement && common[construct.user])
                construct.kind = construct_kind::macro_declaration;
            if (reached_[construct.user] && construct.kind != construct_kind::macro_statement)
                constructs_.push_back({construct.kind, analysis.nodes.name(construct.name), construct.offset});
        }
        std::sort(constructs_.begin(), constructs_.end(),
                  [](const reachable_construct& left, const reachable_construct& right) {
                      return left.offset != right.offset ? left.offset < right.offset : left.kind < right.kind;
                  });
    }

    /// Returns whether the kernel's declarator and every name in its body are visible. An unknown name hides no other.
    [[nodiscard]] bool has_visible_names() const noexcept {
        const auto hides_names = [](const reachable_construct& construct) {
            return construct.kind >= construct_kind::pasting;
        };
        return !declarations_.empty() && std::none_of(constructs_.begin(), constructs_.end(), hides_names) &&
               has_body();
    }

    /// If false, a macro generates the kernel, and the declarator is only that of a prototype.
    [[nodiscard]] bool has_body() const noexcept {
        return std::any_of(declarations_.begin(), declarations_.end(),
                           [&](id declaration) { return source_->analysis.nodes[declaration].has_body; });
    }

    /// Returns the uses of `name` in the kernel's body, and in the macros that it can reach.
    [[nodiscard]] std::vector<source_analysis::use> find_uses(std::string_view name) const {
        const source_analysis& analysis = source_->analysis;
        std::vector<source_analysis::use> matches;
        for (std::uint32_t use_index = analysis.nodes[analysis.nodes.find(name)].last_use; use_index != 0;
             use_index = analysis.uses[use_index - 1].previous) {
            const source_analysis::use& use = analysis.uses[use_index - 1];
            const bool in_body = use.in_braces && std::count(declarations_.begin(), declarations_.end(), use.user) != 0;
            if (in_body || (reached_[use.user] && analysis.nodes[use.user].is_macro)) matches.push_back(use);
        }
        return matches;
    }

    [[nodiscard]] std::string describe(const reachable_construct& construct) const {
        const std::string name(construct.name);
        const source_analysis& analysis = source_->analysis;
        switch (construct.kind) {
        case construct_kind::dimension_1: return "it calls " + name + "(1)";
        case construct_kind::dimension_2: return "it calls " + name + "(2)";
        case construct_kind::variable_dimension:
            return "it calls " + name + " for a dimension that is not an integer literal";
        case construct_kind::persistent_variable:
            return name.empty() ? "of a static variable" : "of the program-scope variable '" + name + "'";
        case construct_kind::macro_declaration: return "the macro " + name + " may declare a program-scope variable";
        case construct_kind::unmatched_brackets: return "brackets do not match within a macro or a branch";
        case construct_kind::cpp: return "C++ for OpenCL is selected";
        case construct_kind::unknown_name: return "of the unknown identifier `" + name + "`";
        case construct_kind::redefined_id: return name + " is redefined as a macro";
        case construct_kind::pasting: return "of `##`";
        case construct_kind::include: return "of an #include that is left to the driver";
        case construct_kind::option: return "of '" + name + "'";
        case construct_kind::ambiguous_tokens: return "of source code that compilers tokenize differently";
        default: return (analysis.nodes[analysis.nodes.find(name)].is_called ? "it calls " : "it uses ") + name;
        }
    }

    const program_source* source_;
    /// The kernel's prototypes and definitions, if the program is partitioned.
    std::vector<id> declarations_;
    std::vector<bool> reached_;
    std::vector<reachable_construct> constructs_;
};

} // namespace detail
CLX_DETAIL_END
