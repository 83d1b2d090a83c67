// Adds names, uses and constructs to a source_analysis, and sets the direct effects of each node.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/source_analysis.hpp>

#include <cstdint>
#include <cstring>

CLX_DETAIL_BEGIN
namespace detail {

struct analysis_builder {
    using id = source_analysis::id;

    source_analysis& out;
    /// The offset of the current token.
    std::uint32_t offset = source_analysis::in_options;

    CLX_DETAIL_COLD id add_name(const char* spelling) noexcept {
        const id previous_count = out.nodes.size();
        const id name = out.nodes.add({spelling, std::strlen(spelling)});
        if (name <= previous_count) return name;
        source_analysis::node& node = out.nodes[name];
        node.traits = classify_identifier(spelling);
        node.effects = get_effects(node.traits.kind);
        if (node.traits.keyword_kind == keyword::tag || node.traits.keyword_kind == keyword::type_definition)
            out.may_declare_types = true;
        return name;
    }

    /// A use that differs from the previous one only in its offset is omitted.
    CLX_DETAIL_COLD void add_use(id user, id used, id callee = 0, bool in_braces = false) noexcept {
        source_analysis::node& target = out.nodes[used];
        out.effects |= target.effects;
        if (target.last_use != 0) {
            const source_analysis::use& previous = out.uses[target.last_use - 1];
            if (previous.user == user && previous.callee == callee && previous.in_braces == in_braces) return;
        }
        if (out.uses.push({user, used, offset, callee, in_braces, target.last_use})) target.last_use = out.uses.size();
    }

    CLX_DETAIL_COLD void add_construct(id user, construct_kind kind, id name = 0) noexcept {
        out.constructs.push({user, kind, name, offset});
        out.nodes[user].effects |= get_effects(kind);
        out.effects |= get_effects(kind);
    }

    CLX_DETAIL_COLD void abandon_partitioning(construct_kind kind) noexcept {
        if (out.is_partitioned) add_construct(source_analysis::common, kind);
        out.is_partitioned = false;
    }

    /// Computes the properties that depend on every use of a name.
    CLX_DETAIL_COLD void finish() noexcept {
        for (id name = 1; name <= out.nodes.size(); ++name) {
            source_analysis::node& node = out.nodes[name];
            const bool is_user_defined = node.is_always_defined || (node.is_variable && !node.is_called);
            if (node.traits.has_vendor_prefix && !is_user_defined) {
                node.traits.kind = construct_kind::unknown_name;
                node.effects |= effect::unknown;
                out.effects |= effect::unknown;
            }
            if (!node.is_macro || !node.is_at_file_scope) continue;
            // It may generate any function, or a variable.
            offset = node.offset;
            add_use(source_analysis::common, name);
            if (node.is_called) add_construct(source_analysis::common, construct_kind::macro_declaration, name);
        }
    }

    [[nodiscard]] CLX_DETAIL_COLD bool failed() const noexcept {
        return out.nodes.failed() || out.uses.failed() || out.constructs.failed() || out.functions.failed() ||
               out.parameters.failed() || out.type_components.failed() || out.directive_lines.failed() ||
               out.tokens.failed();
    }
};

} // namespace detail
CLX_DETAIL_END
