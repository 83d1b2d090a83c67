// The source analysis of a program: its functions, their parameters, the names that each uses, its types, and its
// unsupported constructs. The source code and the options are parsed once, and all other code queries this record.
//
// Macros are not expanded. Without `##`, every name that reaches the compiler is spelled somewhere in the source code
// or the options, so code has no effects other than those of the names that it can reach.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/dictionary.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/source/identifier_traits.hpp>
#include <clx/detail/source/launch_traits.hpp>

#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

struct token {
    /// The source_analysis::id of an identifier, or 0 for any other token.
    std::uint32_t name = 0;
    identifier_traits traits;
    /// The character, if the token is punctuation.
    char symbol = '\0';
    /// A source_analysis::branch_id.
    std::uint32_t branch = 0;
};

CLX_DETAIL_COLD inline launch_traits make_launch_traits(unsigned effects) noexcept {
    return {(effects & effect::observes_work_groups) == 0,
            (effects & effect::queries_id) != 0 && (effects & effect::uses_other_dimensions) == 0,
            (effects & effect::unrepeatable) == 0};
}

struct source_analysis {
    /// The index of a node, or 0 for none.
    using id = std::uint32_t;
    /// The innermost #if branch around some code: the 1-based index of its directive in `directive_lines`, or 0 outside
    /// all branches.
    using branch_id = std::uint32_t;
    /// The node that every kernel uses. It holds everything that cannot be attributed to one function.
    static constexpr id common = 1;
    /// The node of directives that produce no code, such as `#if`.
    static constexpr id directives = 2;
    /// The value of an `offset` that refers to the build options instead of the source code.
    static constexpr std::uint32_t in_options = ~std::uint32_t{0};

    /// A name, or one declaration at file scope, which has no name. A function's name uses its declarations, and a
    /// macro's name uses the names in its replacement list.
    struct node {
        identifier_traits traits;
        /// Bits from `effect`: its own, and those of every node that it can reach.
        unsigned effects = 0;
        /// The 1-based index of its latest entry in `uses`.
        std::uint32_t last_use = 0;
        /// The number of function prototypes and definitions with this name.
        std::uint32_t declarator_count = 0;
        bool is_macro = false;
        /// A `(` follows it somewhere.
        bool is_called = false;
        /// It occurs somewhere that a function's name cannot.
        bool is_variable = false;
        /// The program defines it outside any #if, so it is not a fallback for a built-in of other devices.
        bool is_always_defined = false;
        /// It occurs where a macro could declare functions or variables. The last occurrence is at `offset`.
        bool is_at_file_scope = false;
        /// For a declaration: it contains a directive.
        bool has_directive = false;
        /// For a declaration: it ends in a function body.
        bool has_body = false;
        /// It follows a `.` or `->` somewhere.
        bool is_accessed_member = false;
        std::uint32_t offset = 0;
    };

    /// The code of `user` contains the name `used`, or the name `user` refers to the declaration `used`.
    struct use {
        id user;
        id used;
        std::uint32_t offset;
        /// The function or macro whose first argument starts with `used`: `f` in `f(used, 1)`.
        id callee;
        /// It is in a function's body or other braces at file scope.
        bool in_braces;
        /// The 1-based index of the previous entry with the same `used`.
        std::uint32_t previous;
    };

    /// A construct with an effect that no single name implies. It is *unsupported* if it has effect::unknown.
    struct construct {
        id user;
        construct_kind kind;
        /// The name or the option concerned, if any.
        id name;
        std::uint32_t offset;
    };

    /// A function declarator, or a macro call of the same form. In a macro, only those of kernels are recorded.
    struct function {
        /// It is 0 if a macro call generates the name.
        id name;
        /// It is 0 in a macro's replacement list.
        id declaration;
        bool is_kernel;
        bool has_parameters;
    };

    /// One identifier in a function's parameter list.
    struct parameter_token {
        /// An index into `functions`.
        std::uint32_t function;
        id name;
        /// If false, it is the parameter's name. A macro such as `GLOBAL` is indistinguishable from a type.
        bool may_be_type;
        /// The `struct`, `union` or `enum` before it.
        id tag;
        branch_id branch;
    };

    /// One component of a type: a member of a struct or union, or with no `name` an anonymous member or the target of a
    /// typedef. A type that several branches define has the components of all of them.
    struct type_component {
        /// A typedef's name, a tag such as `struct s`, or the unnamed node of a struct without a tag.
        id owner;
        id name;
        /// As `owner`, or 0 if the type is unknown.
        id type;
        branch_id branch;
        /// The number of array bounds.
        unsigned rank;
        bool is_pointer;
        /// It represents members that a macro or an included file may declare.
        bool is_hidden;
    };

    /// The offsets in the source code of a conditional directive, a `#define` or an `#undef`.
    struct directive_line {
        std::uint32_t begin;
        std::uint32_t end;
        bool opens_branch;
    };

    dictionary<node> nodes;
    /// The tokens outside directives, with a `#` for each #include.
    sequence<token> tokens;
    sequence<use> uses;
    sequence<construct> constructs;
    sequence<function> functions;
    sequence<parameter_token> parameters;
    /// The components of the types at file scope.
    sequence<type_component> type_components;
    sequence<directive_line> directive_lines;
    /// The union of all effects in the source code.
    unsigned effects = 0;
    /// The code could be partitioned into functions. If false, only the whole program can be classified.
    bool is_partitioned = true;
    /// It has a `typedef`, `struct`, `union` or `enum`, or a file or an option may introduce one.
    bool may_declare_types = false;
    /// A macro, a file or an option may define a tag that `type_components` lacks.
    bool may_hide_tags = false;
    /// It has an `#undef`, so a macro may have different definitions at different offsets.
    bool undefines_macros = false;

    /// Returns the traits that hold for every kernel, including one whose declarator is not visible.
    [[nodiscard]] CLX_DETAIL_COLD launch_traits get_program_traits() const noexcept {
        return make_launch_traits(effects | nodes[common].effects);
    }

    /// `name` must be a function with a declaration, and `is_partitioned` must be true.
    [[nodiscard]] CLX_DETAIL_COLD launch_traits get_function_traits(id name) const noexcept {
        return make_launch_traits(nodes[name].effects | nodes[common].effects);
    }

    [[nodiscard]] CLX_DETAIL_COLD bool has_construct(construct_kind kind) const noexcept {
        for (std::uint32_t i = 0; i < constructs.size(); ++i)
            if (constructs[i].kind == kind) return true;
        return false;
    }

    /// Returns whether a declarator of `function_name` has `identifier` in its parameter list.
    [[nodiscard]] CLX_DETAIL_COLD bool has_parameter(std::string_view function_name,
                                                     std::string_view identifier) const noexcept {
        const id function_node = nodes.find(function_name);
        const id name = nodes.find(identifier);
        for (std::uint32_t i = 0; i < parameters.size(); ++i)
            if (parameters[i].name == name && functions[parameters[i].function].name == function_node) return true;
        return false;
    }

    /// Returns whether the compiler may see `name`: it occurs in the code, or `##` could complete one of its prefixes.
    [[nodiscard]] CLX_DETAIL_COLD bool may_contain_name(std::string_view name) const noexcept {
        const bool has_pasting = has_construct(construct_kind::pasting);
        for (std::size_t length = has_pasting ? 1 : name.size(); length <= name.size(); ++length)
            if (nodes.find({name.data(), length}) != 0) return true;
        return false;
    }

    /// Returns false only if the build cannot depend on any file.
    [[nodiscard]] CLX_DETAIL_COLD bool may_read_files() const noexcept {
        return has_construct(construct_kind::include) || has_construct(construct_kind::option) ||
               has_construct(construct_kind::ambiguous_tokens) || may_contain_name("__has_include") ||
               may_contain_name("__has_include_next") || may_contain_name("__has_embed");
    }
};

} // namespace detail
CLX_DETAIL_END
