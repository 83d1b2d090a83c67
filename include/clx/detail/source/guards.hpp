// Determines which macros must be defined at an offset in the expanded code, without evaluating any condition. A macro
// that is defined in a branch is known to be defined while that branch is open.
//
// The branch of an include guard is "trusted": if it is skipped, the same file has been processed before, so its
// definitions remain known after it. Otherwise headers that share headers would be repeated exponentially. Only an
// externally defined guard violates that assumption, so the includer checks its conclusions, and records the guards
// that it has relied on.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/source/directives.hpp>

#include <cstdint>

CLX_DETAIL_BEGIN
namespace detail {

class guard_tracker {
public:
    struct branch {
        std::uint32_t serial = 0;
        std::uint32_t untrusted_depth = 0; ///< The depth of the innermost untrusted branch, which may be this one.
        std::uint32_t macro = 0;           ///< The macro that the conditional tests, if it only tests for a definition.
        std::uint32_t skipping_macro = 0;  ///< A defined macro that makes the compiler skip this branch.
        std::uint32_t rest_skipping_macro = 0; ///< As `skipping_macro`, for the following branches.
        std::uint32_t trusted_branch = 0;      ///< get_trusted_branch() of that macro.
        bool is_guard = false;                 ///< It is the first branch of an `#ifndef`.
        std::uint32_t run_count = 0;           ///< For the includer: the size of the line map at the #if.
        std::uint32_t extra_endif_count = 0;   ///< For the includer: the conditionals that it has nested in this one.
    };

    guard_tracker() noexcept {
        branches_.push({});
        history_.push({});
    }

    /// Reserves capacity for the macros up to `last_macro`. Returns false if memory has run out, in this or an earlier
    /// call.
    bool reserve(std::uint32_t last_macro) noexcept {
        while (macros_.size() <= last_macro)
            if (!macros_.push({})) return false;
        return !branches_.failed() && !history_.failed();
    }

    [[nodiscard]] branch& get_current_branch() const noexcept { return branches_.back(); }
    /// Returns whether `macro` is defined here, assuming that guards can be trusted.
    [[nodiscard]] bool is_defined(std::uint32_t macro) const noexcept { return is_open(macros_[macro].trusted); }
    /// Returns whether `macro` is defined here, without that assumption.
    [[nodiscard]] bool is_certain(std::uint32_t macro) const noexcept { return is_open(macros_[macro].certain); }
    /// Returns whether only `file` has defined `macro`, and nothing has undefined it.
    [[nodiscard]] bool belongs_to(std::uint32_t macro, std::uint32_t file) const noexcept {
        const macro_state& state = macros_[macro];
        return !state.is_undefined && (state.defining_file == 0 || state.defining_file == file);
    }

    /// Returns the branch that is_defined(macro) trusts, or 0.
    [[nodiscard]] std::uint32_t get_trusted_branch(std::uint32_t macro) const noexcept {
        return is_certain(macro) ? 0 : macros_[macro].origin_serial;
    }
    /// Appends to `guards` those that can prevent the definition of `macro` in `trusted_branch`, unless an earlier call
    /// has appended them. Each ends in a space.
    void append_trusted_guards(std::uint32_t macro, std::uint32_t trusted_branch, const name_table& names,
                               string_builder& guards) noexcept {
        for (std::uint32_t serial = trusted_branch; !is_open({history_[serial].depth, serial});) {
            const std::uint32_t guard = history_[serial].guard;
            // The macro of a #pragma once is never defined externally.
            if (guard != macro && !macros_[guard].is_listed_as_guard && !names[guard].starts_with("CLX_ONCE_")) {
                macros_[guard].is_listed_as_guard = true;
                guards.append(names[guard]);
                guards.append(' ');
            }
            serial = history_[serial].parent;
        }
    }

    /// Opens a conditional. Returns false if memory has run out.
    bool open(directive_kind kind, std::uint32_t macro, bool is_trusted) noexcept {
        branch nested_branch;
        nested_branch.serial = history_.size();
        nested_branch.untrusted_depth = is_trusted ? get_current_branch().untrusted_depth : branches_.size();
        nested_branch.macro = macro;
        nested_branch.is_guard = kind == directive_kind::if_not_defined;
        nested_branch.skipping_macro = nested_branch.rest_skipping_macro = get_current_branch().skipping_macro;
        nested_branch.trusted_branch =
            nested_branch.skipping_macro != 0 ? get_current_branch().trusted_branch : get_trusted_branch(macro);
        if (nested_branch.skipping_macro == 0 && is_defined(macro))
            (nested_branch.is_guard ? nested_branch.skipping_macro : nested_branch.rest_skipping_macro) = macro;
        return history_.push({get_current_branch().serial, branches_.size(), macro}) && branches_.push(nested_branch);
    }

    /// Returns false if memory has run out.
    bool open_next_branch() noexcept {
        branch& nested_branch = get_current_branch();
        if (!history_.push(history_[nested_branch.serial])) return false;
        nested_branch.serial = history_.size() - 1;
        nested_branch.untrusted_depth = branches_.size() - 1;
        nested_branch.skipping_macro = nested_branch.rest_skipping_macro;
        nested_branch.is_guard = false;
        return true;
    }

    void close() noexcept {
        // After "#ifndef M ... #define M ... #endif", M is defined whether the branch was taken or not.
        const std::uint32_t macro =
            get_current_branch().is_guard && is_certain(get_current_branch().macro) ? get_current_branch().macro : 0;
        branches_.pop();
        if (macro != 0) record(macro);
    }

    /// `file` is not 0.
    void define(std::uint32_t macro, std::uint32_t file) noexcept {
        if (macro == 0 || get_current_branch().skipping_macro != 0) return;
        std::uint32_t& defining_file = macros_[macro].defining_file;
        defining_file = defining_file == 0 || defining_file == file ? file : ~0U;
        record(macro);
    }

    void undefine(std::uint32_t macro) noexcept {
        macro_state& state = macros_[macro];
        state.certain = state.trusted = {};
        state.is_undefined = true;
    }

private:
    struct branch_reference {
        std::uint32_t depth = ~0U;
        std::uint32_t serial = 0;
    };
    struct macro_state {
        branch_reference certain;
        branch_reference trusted;
        std::uint32_t origin_serial = 0; ///< The serial of the branch whose definition is trusted.
        std::uint32_t defining_file = 0;
        bool is_undefined = false;
        bool is_listed_as_guard = false;
    };
    struct branch_record {
        std::uint32_t parent = 0;
        std::uint32_t depth = 0;
        std::uint32_t guard = 0;
    };

    [[nodiscard]] bool is_open(branch_reference reference) const noexcept {
        return reference.depth < branches_.size() && branches_[reference.depth].serial == reference.serial;
    }

    void record(std::uint32_t macro) noexcept {
        macro_state& state = macros_[macro];
        const std::uint32_t depth = branches_.size() - 1;
        const std::uint32_t untrusted_depth = state.is_undefined ? depth : get_current_branch().untrusted_depth;
        if (!is_open(state.certain)) state.certain = {depth, get_current_branch().serial};
        if (is_open(state.trusted)) return;
        state.trusted = {untrusted_depth, branches_[untrusted_depth].serial};
        state.origin_serial = get_current_branch().serial;
    }

    sequence<branch> branches_;
    sequence<macro_state> macros_;
    sequence<branch_record> history_; ///< Indexed by serial.
};

} // namespace detail
CLX_DETAIL_END
