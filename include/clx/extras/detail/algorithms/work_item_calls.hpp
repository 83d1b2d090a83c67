// Finds whether an expression reaches get_global_id or a similar function, directly or through add_source's code. A
// work-item processes many elements, so its ids, sizes and collectives do not identify an element.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/program_source.hpp>
#include <clx/extras/detail/algorithms/tokens.hpp>
#include <clx/result.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view work_item_functions[] = {
    "get_global_id",       "get_global_linear_id",   "get_global_size",         "get_local_id",
    "get_local_linear_id", "get_local_size",         "get_enqueued_local_size", "get_group_id",
    "get_num_groups",      "get_max_sub_group_size", "get_num_sub_groups",      "get_enqueued_num_sub_groups"};
/// Patterns for matches_pattern. The source code may define functions of its own with such names.
inline constexpr const char* collective_functions = "get_sub_group_* sub_group_* work_group_* intel_sub_group_* ";

/// Returns whether `name` is a concatenation of `min_count` to `max_count` of the `fragments`.
inline bool is_concatenation(std::string_view name, const std::set<std::string_view>& fragments, std::size_t min_count,
                             std::size_t max_count) {
    // Bit n of counts[length] is set if n fragments give the prefix of that length.
    std::vector<std::uint32_t> counts(name.size() + 1);
    counts[0] = 1;
    for (std::size_t end = 1; end <= name.size(); ++end)
        for (std::size_t start = 0; start < end; ++start)
            if (counts[start] != 0 && fragments.contains(name.substr(start, end - start)))
                counts[end] |= counts[start] << 1U;
    return (counts.back() & ((2U << max_count) - 1)) >> min_count != 0;
}

/// The analysis of some source code, with the work-item function that each of its nodes reaches.
class work_item_graph {
public:
    /// Returns false when memory has run out.
    [[nodiscard]] bool read(std::string_view code, std::string_view options) {
        if (!analyze_source(outline_, code, options)) return false;
        targets_.resize(outline_.nodes.size() + 1);
        for (source_analysis::id node = 1; node <= outline_.nodes.size(); ++node)
            if (is_work_item_function(node)) mark(node, outline_.nodes.name(node));
        return true;
    }

    [[nodiscard]] const source_analysis& get_outline() const noexcept { return outline_; }
    /// Returns the work-item function that `node` reaches, or an empty string.
    [[nodiscard]] std::string_view get_target(source_analysis::id node) const noexcept { return targets_[node]; }

    [[nodiscard]] bool is_kernel(source_analysis::id name) const noexcept {
        for (std::uint32_t index = 0; index < outline_.functions.size(); ++index)
            if (outline_.functions[index].name == name && outline_.functions[index].is_kernel) return true;
        return false;
    }

    /// Records that `node` and all its transitive users reach `target`. Returns false if that was known.
    bool mark(source_analysis::id node, std::string_view target) {
        if (!targets_[node].empty()) return false;
        targets_[node] = target;
        for (std::vector<source_analysis::id> stack{node}; !stack.empty();) {
            std::uint32_t use = outline_.nodes[stack.back()].last_use;
            for (stack.pop_back(); use != 0; use = outline_.uses[use - 1].previous) {
                const source_analysis::id user = outline_.uses[use - 1].user;
                if (!targets_[user].empty()) continue;
                targets_[user] = target;
                stack.push_back(user);
            }
        }
        return true;
    }

private:
    [[nodiscard]] bool is_work_item_function(source_analysis::id node) const {
        const std::string name(outline_.nodes.name(node));
        if (std::count(std::begin(work_item_functions), std::end(work_item_functions), name) != 0) return true;
        return matches_pattern(name.c_str(), collective_functions) && !outline_.nodes[node].is_always_defined;
    }

    source_analysis outline_;
    std::vector<std::string_view> targets_;
};

/// The analysis follows names and expands no macro. This corrects its two errors: a variable or member is not the
/// function of the same name, and a macro may define or call a function whose name the analysis does not show.
class work_item_analysis {
public:
    /// `library_code` precedes the expression in a program that is built with `options`.
    static result<void> check(std::string_view expression, std::string_view library_code, std::string_view options,
                              source_location location) {
        std::string code = std::string(library_code) + "\n;\nvoid clx_expression(void) {\n";
        const std::size_t expression_offset = code.size();
        work_item_analysis analysis;
        if (!analysis.read(code.append(expression).append("\n;}\n"), options))
            return make_out_of_memory_error(location);
        for (const source_token* const token : analysis.references_) {
            const std::string target(analysis.graph_.get_target(analysis.find_node(token->spelling)));
            if (token->offset < expression_offset || target.empty()) continue;
            const bool is_direct = target == token->spelling;
            return error(CL_INVALID_VALUE,
                         "the expression '" + std::string(expression) + "' calls " + target +
                             (is_direct ? "" : " through '" + token->spelling + "'") +
                             ", which does not describe an element, because a work-item processes many elements; " +
                             (is_direct ? "use the element's index i" : "pass the element's index i as an argument"),
                         location);
        }
        return {};
    }

private:
    /// A token in a macro's body or arguments.
    struct fragment {
        std::string_view spelling;
        /// The macro whose body has the token, or empty.
        std::string_view macro;
        bool is_in_braces;
    };

    static constexpr std::size_t max_pasted_count = 16;

    [[nodiscard]] source_analysis::id find_node(std::string_view name) const noexcept {
        return graph_.get_outline().nodes.find(name);
    }

    [[nodiscard]] bool read(const std::string& code, std::string_view options) {
        work_item_graph by_name;
        if (!by_name.read(code, options)) return false;
        tokens_ = tokenize(code);
        if (!graph_.read(disambiguate(code, by_name), options)) return false;
        for (bool has_changed = true; has_changed;) has_changed = mark_generated_functions() || mark_pasting_macros();
        return true;
    }

    /// Returns `code` with variables and members renamed where a function has their name, and with a `;` wherever a
    /// function may end, also one that a macro generates. Fills `references_` and `fragments_`.
    std::string disambiguate(const std::string& code, const work_item_graph& by_name) {
        const dictionary<source_analysis::node>& nodes = by_name.get_outline().nodes;
        std::string edited;
        std::size_t copied_length = 0;
        const auto insert = [&](std::size_t offset, char character) {
            edited.append(code, copied_length, offset - copied_length).push_back(character);
            copied_length = offset;
        };
        std::vector<source_analysis::id> callees; // for each open parenthesis
        std::string_view macro;
        int brace_depths[2] = {}; // in code, and in the current directive
        for (std::size_t index = 1; index + 1 < tokens_.size(); ++index) {
            const source_token& token = tokens_[index];
            const source_token& previous = tokens_[index - 1];
            const source_token& next = tokens_[index + 1];
            int& brace_depth = brace_depths[token.is_in_directive ? 1 : 0];
            if (token.kind == token_kind::newline) macro = {}, brace_depths[1] = 0;
            if (token.is_in_directive && previous.spelling == "define") macro = token.spelling;
            if (token.spelling == "{" && previous.kind != token_kind::literal) ++brace_depth; // not in extern "C" {
            if (token.spelling == "}" && brace_depth > 0) --brace_depth;
            if (token.spelling == "(") callees.push_back(nodes.find(previous.spelling));

            const source_analysis::id node = nodes.find(token.spelling);
            bool may_end_function =
                token.spelling == "}" || (nodes[node].is_macro && !by_name.get_target(node).empty());
            if (token.spelling == ")" && !callees.empty()) {
                may_end_function = nodes[callees.back()].is_macro;
                callees.pop_back();
            }
            const bool is_at_file_scope = !token.is_in_directive && brace_depth == 0 && callees.empty();
            if (may_end_function && is_at_file_scope && next.spelling != "(" && next.spelling != "{")
                insert(token.end_offset, ';');
            if (token.kind != token_kind::identifier && token.kind != token_kind::number) continue;

            const bool is_macro_argument = !callees.empty() && nodes[callees.back()].is_macro;
            if (!macro.empty() || is_macro_argument) fragments_.push_back({token.spelling, macro, brace_depth > 0});
            // After unmatched braces, the analysis does not see the heads of functions.
            if (token.is_called && nodes[node].declarator_count == 0 && previous.kind == token_kind::identifier &&
                !token.is_in_directive && !matches_pattern(previous.spelling.c_str(), "return else do "))
                fragments_.push_back({token.spelling, {}, false});

            // A macro may put the parenthesis after a name that ends its body or one of its arguments.
            const bool may_be_called = next.kind == token_kind::newline ||
                                       (is_macro_argument && (next.spelling == "," || next.spelling == ")"));
            const keyword previous_role = nodes[nodes.find(previous.spelling)].traits.keyword_kind;
            const bool is_declared_by_macro = token.is_in_directive && (previous_role == keyword::void_type ||
                                                                        previous_role == keyword::built_in_type);
            if (nodes[node].is_macro || (token.is_called && !is_declared_by_macro) ||
                (may_be_called && !token.is_member && !by_name.is_kernel(node)))
                references_.push_back(&token);
            else if (!by_name.get_target(node).empty())
                insert(token.offset, '$');
        }
        return edited.append(code, copied_length);
    }

    /// If code that belongs to no known function reaches a work-item function, marks every function that the code may
    /// define. Returns true if it has marked any.
    bool mark_generated_functions() {
        const source_analysis& program = graph_.get_outline();
        const std::string_view target = graph_.get_target(source_analysis::common);
        if (target.empty()) return false;
        std::set<std::string_view> spellings;
        for (const fragment& candidate : fragments_) {
            const source_analysis::id macro = find_node(candidate.macro);
            const bool may_declare =
                macro == 0 || program.nodes[macro].is_at_file_scope || !graph_.get_target(macro).empty();
            if (may_declare && !candidate.is_in_braces) spellings.insert(candidate.spelling);
        }
        const std::size_t max_count = program.has_construct(construct_kind::pasting) ? max_pasted_count : 1;
        bool has_marked = false;
        for (const source_token* const token : references_) {
            const source_analysis::id node = find_node(token->spelling);
            const source_analysis::node& name = program.nodes[node];
            if (node != 0 && !name.is_macro && name.is_called && !name.is_always_defined &&
                name.traits.keyword_kind == keyword::none && is_concatenation(token->spelling, spellings, 1, max_count))
                has_marked |= graph_.mark(node, target);
        }
        return has_marked;
    }

    /// If `##` can form the name of a function that reaches a work-item function, marks the macros that use `##`.
    /// Returns true if it has marked any.
    bool mark_pasting_macros() {
        const source_analysis& program = graph_.get_outline();
        if (!program.has_construct(construct_kind::pasting)) return false;
        std::set<std::string_view> spellings;
        for (const fragment& candidate : fragments_) spellings.insert(candidate.spelling);
        std::string_view target;
        for (const std::string_view name : work_item_functions)
            if (is_concatenation(name, spellings, 2, max_pasted_count)) target = name;
        for (source_analysis::id node = 1; node <= program.nodes.size() && target.empty(); ++node)
            if (program.nodes[node].declarator_count != 0 && !graph_.get_target(node).empty() &&
                !graph_.is_kernel(node) && is_concatenation(program.nodes.name(node), spellings, 2, max_pasted_count))
                target = graph_.get_target(node);
        bool has_marked = false;
        for (std::uint32_t index = 0; index < program.constructs.size() && !target.empty(); ++index)
            if (program.constructs[index].kind == construct_kind::pasting)
                has_marked |= graph_.mark(program.constructs[index].user, target);
        return has_marked;
    }

    work_item_graph graph_;
    std::vector<source_token> tokens_;
    /// The tokens that may name a function or a macro.
    std::vector<const source_token*> references_;
    std::vector<fragment> fragments_;
};

} // namespace detail::algorithm
CLX_DETAIL_END
