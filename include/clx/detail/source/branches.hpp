// Tracks a program's conditionals, to find the branches that no OpenCL C compiler takes. A header shared by the host
// and the kernels has them: `#ifdef __cplusplus`, `#ifndef __OPENCL_VERSION__`. No other condition is evaluated.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/source/lexer.hpp>

CLX_DETAIL_BEGIN
namespace detail {

class branch_tracker {
public:
    /// The effect of a directive on the branches that only some compilers take.
    struct transition {
        bool leaves_uncertain = false;
        bool enters_uncertain = false;
        /// At least one compiler may process the directive's line.
        bool is_relevant = false;
    };

    /// False once the source code or the options may have changed the macros that distinguish OpenCL C from C++.
    bool has_default_macros = true;
    /// False if the language may be older than OpenCL C 1.2, which introduced `__OPENCL_C_VERSION__`.
    bool has_c_version = true;

    [[nodiscard]] CLX_DETAIL_COLD bool is_skipping() const noexcept {
        return conditionals_.size() != 0 && conditionals_.back().current == branch_state::never;
    }
    [[nodiscard]] CLX_DETAIL_HOT bool failed() const noexcept { return conditionals_.failed(); }

    /// Must be called for each `macro` that is defined or undefined.
    CLX_DETAIL_COLD void record_macro_change(const char* macro) noexcept {
        if (matches_pattern(macro, "__cplusplus __OPENCL_VERSION__ __OPENCL_C_VERSION__ ")) has_default_macros = false;
    }

    /// `tokens` is at the `#` that starts a directive.
    CLX_DETAIL_COLD transition process_directive(lexer tokens) noexcept {
        const bool was_skipping = is_skipping();
        tokens.next();
        if (matches_pattern(tokens.get_spelling(), "if ifdef ifndef ")) {
            // Inside a skipped branch it is as if an earlier branch were always taken.
            conditionals_.push({branch_state::never, was_skipping ? branch_state::always : branch_state::never});
        } else if (!matches_pattern(tokens.get_spelling(), "else elif* endif ")) {
            if (!was_skipping && tokens.is("undef") && tokens.next() == token_kind::identifier)
                record_macro_change(tokens.get_spelling());
            return {false, false, !was_skipping};
        }
        if (conditionals_.size() == 0) return {true, false, true};
        conditional& group = conditionals_.back();
        const bool leaves = group.current == branch_state::maybe;
        if (tokens.is("endif")) {
            conditionals_.pop();
            return {leaves, false, leaves};
        }
        const branch_state condition = group.preceding == branch_state::always ? branch_state::never : evaluate(tokens);
        group.current = condition == branch_state::always && group.preceding == branch_state::maybe
                            ? branch_state::maybe
                            : condition;
        if (condition != branch_state::never) group.preceding = condition;
        const bool enters = group.current == branch_state::maybe;
        return {leaves, enters, leaves || enters};
    }

private:
    enum class branch_state : unsigned char { never, maybe, always };

    /// An `#if` whose `#endif` has not been read.
    struct conditional {
        branch_state current;
        /// Whether any of its preceding branches is taken.
        branch_state preceding;
    };

    /// `tokens` is at the directive's name. Supports a test of one macro, with or without `defined`, `!` and
    /// parentheses.
    CLX_DETAIL_COLD branch_state evaluate(lexer& tokens) const noexcept {
        if (tokens.is("else")) return branch_state::always;
        if (!has_default_macros || !matches_pattern(tokens.get_spelling(), "if elif ifdef ifndef "))
            return branch_state::maybe;
        const bool is_expression = matches_pattern(tokens.get_spelling(), "if elif ");
        bool is_negated = tokens.is("ifndef");
        for (tokens.next(); is_expression && matches_pattern(tokens.get_spelling(), "! ( defined "); tokens.next())
            if (tokens.is("!")) is_negated = !is_negated;
        const bool is_defined = tokens.is("__OPENCL_VERSION__") || (has_c_version && tokens.is("__OPENCL_C_VERSION__"));
        if (!is_defined && !tokens.is("__cplusplus")) return branch_state::maybe;
        token_kind next_kind = tokens.next();
        while (tokens.is(")")) next_kind = tokens.next();
        if (next_kind != token_kind::newline) return branch_state::maybe;
        return is_defined != is_negated ? branch_state::always : branch_state::never;
    }

    sequence<conditional> conditionals_;
};

} // namespace detail
CLX_DETAIL_END
