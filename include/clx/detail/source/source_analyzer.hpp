// Parses a program's options and source code into a source_analysis, without preprocessing them.
//
// Every branch of an #if is included, except those that no OpenCL C compiler takes. The code is partitioned into
// functions if brackets nest within each macro and each branch. Otherwise only the whole program is classified.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/source/branches.hpp>
#include <clx/detail/source/build_options.hpp>
#include <clx/detail/source/declaration_reader.hpp>
#include <clx/detail/source/lexer.hpp>
#include <clx/detail/source/type_reader.hpp>

#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

class source_analyzer {
public:
    CLX_DETAIL_COLD explicit source_analyzer(source_analysis& out) noexcept : out_(out), builder_{out} {}

    /// Returns false if memory has run out.
    CLX_DETAIL_COLD bool read(std::string_view code, std::string_view options) noexcept {
        option_reader option_parser(options);
        for (option_kind kind = option_parser.next(); kind != option_kind::end; kind = option_parser.next()) {
            if (kind == option_kind::macro) read_lines(option_parser.value.view(), line_state::macro_name);
            if (kind == option_kind::old_language) branches_.has_c_version = false;
            if (kind == option_kind::unknown) {
                option_parser.value.truncate(0);
                option_parser.value.append(option_parser.get_spelling());
                add_unsupported_construct(construct_kind::option, builder_.add_name(option_parser.value.c_str()));
            }
            if (kind != option_kind::other_language) continue;
            builder_.abandon_partitioning(construct_kind::cpp);
            branches_.has_default_macros = false;
        }
        read_lines(code, line_state::start);
        if (branches_.is_skipping()) builder_.add_construct(source_analysis::common, construct_kind::ambiguous_tokens);
        if (open_brackets_.size() != 0) builder_.abandon_partitioning(construct_kind::unmatched_brackets);
        abandon_declaration();
        builder_.finish();
        if (out_.may_declare_types && !out_.has_construct(construct_kind::cpp) && !type_reader(out_).read_file_scope())
            return false;
        return !builder_.failed() && !option_parser.value.failed() && !branches_.failed() && !open_brackets_.failed() &&
               !open_branches_.failed();
    }

private:
    using id = source_analysis::id;

    /// The syntactic context of the line's next token.
    enum class line_state : unsigned char { start, code, directive_name, macro_name, macro_body, operand };
    enum class bracket : unsigned char { none, parenthesis, brace, brace_in_parentheses, branch, macro };

    /// A partially read call such as `get_global_id(0)`.
    struct dimension_call {
        id function = 0;
        id user = 0;
        unsigned token_count = 0;
        construct_kind dimension = construct_kind::none;
    };

    CLX_DETAIL_COLD void read_lines(std::string_view lines, line_state initial_state) noexcept {
        lexer tokens(lines);
        state_ = initial_state;
        branch_tracker::transition transition;
        bool is_skipped = false;
        bool is_after_hash = false;
        bool is_tested_macro = false;
        for (token_kind kind = token_kind::newline; kind != token_kind::end;) {
            kind = tokens.next();
            const char* const spelling = tokens.get_spelling();
            if (initial_state == line_state::start)
                builder_.offset = static_cast<std::uint32_t>(tokens.get_start() - lines.data());
            const bool starts_directive = state_ == line_state::start && kind == token_kind::hash;
            if (starts_directive) {
                transition = branches_.process_directive(tokens);
                record_directive(tokens, lines.data());
            }
            if (state_ == line_state::start)
                is_skipped = starts_directive ? !transition.is_relevant : branches_.is_skipping();
            const bool is_include = is_after_hash && matches_pattern(spelling, include_directives);
            const lexer::ambiguity ambiguity = tokens.consume_ambiguity();
            if (ambiguity == lexer::ambiguity::always || (ambiguity == lexer::ambiguity::in_cpp && !is_skipped))
                add_unsupported_construct(construct_kind::ambiguous_tokens);
            if (is_include && !is_skipped) {
                add_unsupported_construct(construct_kind::include);
                out_.tokens.push({0, {}, '#', get_branch()});
            }

            if (kind == token_kind::newline || kind == token_kind::end) {
                end_line(is_skipped);
            } else if (is_tested_macro) {
                // An include guard may have any name.
            } else if (is_skipped) {
                state_ = line_state::operand;
            } else if (starts_directive) {
                state_ = line_state::directive_name;
            } else if (state_ == line_state::directive_name) {
                start_directive(spelling, transition);
            } else {
                read_token(kind, spelling);
            }
            is_tested_macro =
                is_after_hash && state_ == line_state::operand && matches_pattern(spelling, "ifdef ifndef ");
            is_after_hash = kind == token_kind::hash;
        }
        end_call(construct_kind::variable_dimension);
    }

    /// `tokens` is at the `#` of a directive in the source code that starts at `code`.
    CLX_DETAIL_COLD void record_directive(lexer tokens, const char* code) noexcept {
        const auto begin = static_cast<std::uint32_t>(tokens.get_start() - code);
        token_kind kind = tokens.next();
        const bool opens_branch = matches_pattern(tokens.get_spelling(), "if ifdef ifndef elif* else ");
        const bool closes_branch = matches_pattern(tokens.get_spelling(), "elif* else endif ");
        if (!opens_branch && !closes_branch && !matches_pattern(tokens.get_spelling(), "define undef ")) return;
        while (kind != token_kind::newline && kind != token_kind::end) kind = tokens.next();
        out_.directive_lines.push({begin, static_cast<std::uint32_t>(tokens.get_start() - code), opens_branch});
        if (closes_branch && open_branches_.size() != 0) open_branches_.pop();
        if (opens_branch) open_branches_.push(out_.directive_lines.size());
    }

    [[nodiscard]] CLX_DETAIL_COLD source_analysis::branch_id get_branch() const noexcept {
        return open_branches_.size() != 0 ? open_branches_.back() : 0;
    }

    /// Records a construct that may define any macro or type.
    CLX_DETAIL_COLD void add_unsupported_construct(construct_kind kind, id name = 0) noexcept {
        builder_.add_construct(source_analysis::common, kind, name);
        branches_.has_default_macros = false;
        out_.may_declare_types = out_.may_hide_tags = true;
    }

    CLX_DETAIL_COLD void start_directive(const char* spelling, branch_tracker::transition transition) noexcept {
        if (transition.leaves_uncertain) close(bracket::branch);
        if (transition.enters_uncertain) open_brackets_.push(bracket::branch);
        if (declaration_.declarator.declaration != 0) {
            out_.nodes[declaration_.declarator.declaration].has_directive = true;
            if (declaration_.declarator.depth == 0) declaration_.is_single_function = false;
        }
        end_token_run();
        if (matches_pattern(spelling, "undef ")) out_.undefines_macros = true;
        user_ = matches_pattern(spelling, "pragma ") ? source_analysis::common : source_analysis::directives;
        state_ = matches_pattern(spelling, "define ") ? line_state::macro_name : line_state::operand;
    }

    CLX_DETAIL_COLD void end_line(bool is_skipped) noexcept {
        if (state_ == line_state::macro_body) {
            close(bracket::macro);
            // After `#define KERNEL kernel`, the macro also starts a kernel's declarator.
            if (macro_declarator_.is_kernel) out_.nodes[user_].traits.keyword_kind = keyword::kernel;
        }
        if (!is_skipped && state_ != line_state::start && state_ != line_state::code) end_token_run();
        state_ = line_state::start;
    }

    /// Called at both ends of a directive, where the compiler's next token is unknown.
    CLX_DETAIL_COLD void end_token_run() noexcept {
        end_call(construct_kind::variable_dimension);
        track_static({});
        previous_ = {};
    }

    CLX_DETAIL_COLD void start_macro(const token& current, const char* spelling) noexcept {
        branches_.record_macro_change(spelling);
        user_ = current.name != 0 ? current.name : source_analysis::common;
        source_analysis::node& macro = out_.nodes[user_];
        // The driver's macros may use the name, unless it is reserved: then it is classified at every use.
        if (!macro.is_macro && !current.traits.is_reserved && current.traits.kind != construct_kind::none)
            builder_.add_construct(
                source_analysis::common,
                current.traits.takes_dimension() ? construct_kind::redefined_id : current.traits.kind, current.name);
        macro.is_macro = true;
        if (open_brackets_.size() == 0) macro.is_always_defined = true;
        open_brackets_.push(bracket::macro);
        macro_declarator_ = {};
        state_ = line_state::macro_body;
    }

    CLX_DETAIL_COLD void read_token(token_kind kind, const char* spelling) noexcept {
        token current{};
        if (kind == token_kind::other) current.symbol = *spelling;
        if (kind == token_kind::identifier) current.name = builder_.add_name(spelling);
        current.traits = out_.nodes[current.name].traits;
        current.branch = get_branch();
        if (state_ == line_state::macro_name) return start_macro(current, spelling);
        if (state_ == line_state::start) state_ = line_state::code;
        if (state_ == line_state::code) {
            // After unmatched brackets, this keyword is the most reliable indication of file scope.
            if (!out_.is_partitioned && current.traits.keyword_kind == keyword::kernel) abandon_declaration();
            if (declaration_.declarator.declaration == 0) declaration_.declarator.declaration = out_.nodes.add({});
            user_ = declaration_.declarator.declaration;
            out_.tokens.push(current);
        }
        if (previous_.symbol == '.' || (previous_.symbol == '>' && before_previous_.symbol == '-'))
            out_.nodes[current.name].is_accessed_member = true;

        track_dimension_call(current, spelling);
        track_static(current);
        if (current.name != 0)
            builder_.add_use(user_, current.name, previous_.symbol == '(' ? before_previous_.name : 0,
                             declaration_.declarator.in_braces);
        if (kind == token_kind::paste) builder_.add_construct(user_, construct_kind::pasting);
        const char c = current.symbol;
        const bool follows_type = before_previous_.name != 0 || before_previous_.symbol == '*';
        if (c == '(')
            out_.nodes[previous_.name].is_called = true;
        else if (c != '\0' && (follows_type || c == '=' || c == '[' || c == ';'))
            out_.nodes[previous_.name].is_variable = true;

        if (state_ != line_state::operand) track_brackets(c);
        if (state_ == line_state::macro_body) {
            if (c == ';') builder_.add_construct(user_, construct_kind::macro_statement, user_);
            if (current.traits.keyword_kind == keyword::tag) out_.may_hide_tags = true;
            macro_declarator_.read(current, previous_, out_);
        }
        if (state_ == line_state::code && declaration_.read(current, previous_, open_brackets_.size() == 0, builder_))
            declaration_ = {};
        before_previous_ = previous_;
        previous_ = current;
    }

    CLX_DETAIL_COLD void abandon_declaration() noexcept {
        if (declaration_.declarator.declaration != 0)
            builder_.add_use(source_analysis::common, declaration_.declarator.declaration);
        declaration_ = {};
    }

    /// In a function or a macro, `static` may declare a variable unless `inline` follows it.
    CLX_DETAIL_COLD void track_static(const token& current) noexcept {
        if (previous_.traits.keyword_kind == keyword::static_storage &&
            current.traits.keyword_kind != keyword::inlining &&
            (state_ == line_state::macro_body || declaration_.declarator.in_braces))
            builder_.add_construct(user_, construct_kind::persistent_variable);
    }

    /// Determines the dimension argument of a function such as get_global_id.
    CLX_DETAIL_COLD void track_dimension_call(const token& current, const char* spelling) noexcept {
        if (call_.function != 0) {
            ++call_.token_count;
            if (call_.token_count == 3)
                end_call(current.symbol == ')' ? call_.dimension : construct_kind::variable_dimension);
            else if (!matches_pattern(spelling, call_.token_count == 1 ? "( " : "0 0u 0U 1 1u 1U 2 2u 2U "))
                end_call(construct_kind::variable_dimension);
            else if (*spelling == '1' || *spelling == '2')
                call_.dimension = *spelling == '1' ? construct_kind::dimension_1 : construct_kind::dimension_2;
        }
        if (current.traits.takes_dimension()) call_ = {current.name, user_};
    }

    CLX_DETAIL_COLD void end_call(construct_kind dimension) noexcept {
        if (call_.function != 0 && dimension != construct_kind::none)
            builder_.add_construct(call_.user, dimension, call_.function);
        call_.function = 0;
    }

    [[nodiscard]] CLX_DETAIL_COLD bracket get_innermost_bracket() const noexcept {
        return open_brackets_.size() != 0 ? open_brackets_.back() : bracket::none;
    }

    CLX_DETAIL_COLD void close(bracket kind) noexcept {
        if (get_innermost_bracket() != kind) builder_.abandon_partitioning(construct_kind::unmatched_brackets);
        if (open_brackets_.size() != 0) open_brackets_.pop();
    }

    CLX_DETAIL_COLD void track_brackets(char c) noexcept {
        const bracket outer = get_innermost_bracket();
        const bool in_parentheses = outer == bracket::parenthesis || outer == bracket::brace_in_parentheses;
        const bracket brace = in_parentheses ? bracket::brace_in_parentheses : bracket::brace;
        if (c == '(' || c == '{') open_brackets_.push(c == '(' ? bracket::parenthesis : brace);
        if (c == ')' || c == '}') close(c == ')' ? bracket::parenthesis : brace);
        // Such a comma separates a macro's arguments, and thus the braces. `<%` and `%>` are braces too.
        if ((c == ',' && outer == bracket::brace_in_parentheses) || (c == '%' && previous_.symbol == '<') ||
            (c == '>' && previous_.symbol == '%'))
            builder_.abandon_partitioning(construct_kind::unmatched_brackets);
    }

    source_analysis& out_;
    analysis_builder builder_;
    branch_tracker branches_;
    sequence<bracket> open_brackets_;
    sequence<source_analysis::branch_id> open_branches_;
    line_state state_ = line_state::start;
    declaration_reader declaration_;
    declarator_reader macro_declarator_;
    /// The node whose code is being read.
    id user_ = source_analysis::directives;
    dimension_call call_{};
    token previous_{};
    token before_previous_{};
};

} // namespace detail
CLX_DETAIL_END
