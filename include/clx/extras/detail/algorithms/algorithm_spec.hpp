// The specification of one call. The checks, the program's key, its source code and its arguments derive from it.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/operand.hpp>
#include <clx/extras/detail/algorithms/tuning.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// How a call accesses an operand.
struct usage {
    /// How it may overlap another operand that allows the same, if either is written.
    enum class alias_mode : unsigned char { none, in_place, any };

    bool reads = false;
    bool writes = false;
    /// It has one element for each index of the call.
    bool is_elementwise = false;
    alias_mode aliasing = alias_mode::none;
};

namespace use {
inline constexpr usage input{.reads = true, .is_elementwise = true};
inline constexpr usage output{.writes = true, .is_elementwise = true};
inline constexpr usage in_place_input{.reads = true, .is_elementwise = true, .aliasing = usage::alias_mode::in_place};
inline constexpr usage in_place_output{.writes = true, .is_elementwise = true, .aliasing = usage::alias_mode::in_place};
inline constexpr usage reordered{.reads = true, .writes = true, .is_elementwise = true};
/// An input of any size.
inline constexpr usage unsized_input{.reads = true};
/// An output of any size.
inline constexpr usage unsized_output{.writes = true};
/// A buffer of for_each. It is read-only if its flags say so.
inline constexpr usage read_write{.writes = true, .aliasing = usage::alias_mode::any};
} // namespace use

struct binding {
    /// The name in the kernels, or for a clx::arg in its expression.
    std::string_view name;
    /// The name in messages. It is null for a clx::arg.
    const char* label;
    algorithm::operand operand;
    usage access;
    /// For a computed clx::arg, the index of its function.
    std::size_t function_index = 0;

    [[nodiscard]] bool is_argument() const noexcept { return label == nullptr; }
    [[nodiscard]] std::string describe() const {
        return is_argument() ? "clx::arg '" + std::string(name) + "'" : std::string(label);
    }
};

/// A function that is generated from the user's source code.
struct user_function {
    enum class form : unsigned char {
        element,    ///< Returns a value for an element, and may use its index.
        predicate,  ///< Returns a bool for an element, and may use its index.
        operation,  ///< Combines two values.
        comparator, ///< Returns a bool for two values.
        statements, ///< Runs statements for an index.
        computed    ///< Returns an element of the computed input that `name` binds, or of a computed clx::arg.
    };
    struct variable {
        /// It is empty if there is none.
        std::string_view name{};
        data_type type{};
    };

    /// The macro by which kernels call it. Its parameters are the variables and, if has_index(), the index.
    /// It is empty for a computed clx::arg, which only other functions call.
    std::string_view name;
    form kind;
    data_type returns{};
    std::array<variable, 2> variables{};

    std::string_view code{};
    /// Its clx::args are this range of the bindings.
    std::size_t first_argument = 0;
    std::size_t argument_count = 0;
    /// The number of bindings after those, which are the args of its computed args, to any depth.
    std::size_t nested_argument_count = 0;
    /// For a computed input or arg, the index of its binding.
    std::size_t binding_index = 0;

    [[nodiscard]] bool has_index() const noexcept { return kind != form::operation && kind != form::comparator; }
};

/// Nested computed args can make the number of bindings exponential in the size of the caller's code. Kernels have far
/// fewer parameters than this.
inline constexpr std::size_t max_binding_count = 1024;

class program_writer;

class algorithm_spec {
public:
    /// `algorithm` includes any variant that changes the source code. `writer` may depend only on it, `key_type`,
    /// `value_type`, `is_descending`, the bindings' names, forms and types, and program_writer::is_size_over.
    algorithm_spec(std::string_view algorithm, void (*writer)(const algorithm_spec&, program_writer&),
                   tile_policy tuning::* member)
        : name(algorithm), write(writer), policy_member(member) {
        bindings.reserve(6);
    }

    /// Passes `value` to the kernels as `binding_name`, unless it is absent.
    void bind(std::string_view binding_name, const char* label, const operand& value, usage access) {
        if (!value) return;
        bindings.push_back({binding_name, label, value, access});
        add_computed(binding_name, bindings.size() - 1, use::unsized_input);
    }
    void bind(std::string_view binding_name, const operand& value) { bind(binding_name, "value", value, {}); }
    /// The kernels write the call's value to `*result`.
    void bind_result(const operand& target) { bind("result", "result buffer", target, use::unsized_output); }

    /// Adds `function`, with the code and the clx::args of `user_expression`.
    void add_function(user_function function, const expression& user_expression,
                      usage buffer_access = use::unsized_input) {
        function.code = user_expression.code;
        function.first_argument = bindings.size();
        function.argument_count = user_expression.arguments.size();
        for (const named_operand& named : user_expression.arguments)
            bindings.push_back({named.name, nullptr, named.value, buffer_access});
        const std::size_t arguments_end = bindings.size();
        for (std::size_t index = function.first_argument; index < arguments_end; ++index)
            add_computed({}, index, {.reads = true, .aliasing = buffer_access.aliasing});
        function.nested_argument_count = bindings.size() - arguments_end;
        functions.push_back(function); // after the functions that it calls
    }

    /// Returns the operand called `binding_name`, which may be absent.
    [[nodiscard]] const operand& operator[](std::string_view binding_name) const noexcept {
        static constexpr operand absent;
        for (const binding& entry : bindings)
            if (!entry.is_argument() && entry.name == binding_name) return entry.operand;
        return absent;
    }
    [[nodiscard]] bool has_function(std::string_view macro) const noexcept {
        for (const user_function& function : functions)
            if (function.name == macro) return true;
        return false;
    }
    /// Returns whether the program needs the code of add_source: for an expression, or for its declaration of a key.
    [[nodiscard]] bool uses_sources() const noexcept { return !functions.empty() || key_type.host.describe != nullptr; }
    [[nodiscard]] std::span<const binding> get_arguments(const user_function& function) const noexcept {
        return std::span(bindings).subspan(function.first_argument, function.argument_count);
    }

    /// Returns the clx::args of `function`, followed by those of its computed args.
    [[nodiscard]] std::span<const binding> get_all_arguments(const user_function& function) const noexcept {
        return std::span(bindings).subspan(function.first_argument,
                                           function.argument_count + function.nested_argument_count);
    }

    template <element T>
    static void append_bytes(std::string& key, const T& value) {
        key.append(reinterpret_cast<const char*>(&value), sizeof value);
    }

    /// Appends to `key` everything but `size` that distinguishes this spec's program from any other.
    void append_key(std::string& key) const {
        const auto append_string = [&](std::string_view characters) {
            append_bytes(key, characters.size());
            key.append(characters);
        };
        const auto append_type = [&](const data_type& type) {
            append_bytes(key, std::array{type.host.scalar.kind, static_cast<char>(type.host.width)});
            append_bytes(key, std::array{type.size(), type.alignment});
            append_bytes(key, type.host.describe.get());
        };
        append_string(name);
        append_type(key_type);
        append_type(value_type);
        key += is_descending ? 'd' : 'a';
        append_bytes(key, bindings.size());
        for (const binding& entry : bindings) {
            append_string(entry.name);
            append_type(entry.operand.type);
            key.append({static_cast<char>(entry.operand.kind), entry.access.writes ? 'w' : 'r',
                        entry.is_argument() ? 'a' : 'o', static_cast<char>(entry.access.aliasing)});
        }
        for (const user_function& function : functions) {
            append_string(function.code);
            append_bytes(key, function.argument_count);
        }
    }

    std::string_view name;
    void (*write)(const algorithm_spec&, program_writer&);
    tile_policy tuning::* policy_member;
    /// The number of indices. check_operands sets it if there is an elementwise operand.
    std::size_t size = 0;
    /// The greatest index that the kernels reach, if that may be over `size`.
    std::size_t max_index = 0;
    /// The type of the keys, which may be bound as their bits.
    data_type key_type{};
    /// The type of a sort's values, which are bound as their words.
    data_type value_type{};
    /// The direction of LESS; see comparison.hpp.
    bool is_descending = false;
    std::vector<binding> bindings;
    std::vector<user_function> functions;

private:
    /// Adds the function of the binding at `index`, if that is computed.
    void add_computed(std::string_view macro, std::size_t index, usage buffer_access) {
        const expression* const element_expression = bindings[index].operand.element_expression;
        if (element_expression == nullptr || bindings.size() > max_binding_count) return;
        add_function({.name = macro,
                      .kind = user_function::form::computed,
                      .returns = bindings[index].operand.type,
                      .binding_index = index},
                     *element_expression, buffer_access);
        bindings[index].function_index = functions.size() - 1;
    }
};

} // namespace detail::algorithm
CLX_DETAIL_END
