// Adds what one algorithm_spec needs to a prelude: an alias for each operand's type, and a function for each of the
// user's expressions.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/algorithm_spec.hpp>
#include <clx/extras/detail/algorithms/prelude.hpp>
#include <clx/extras/detail/algorithms/subscripts.hpp>
#include <clx/extras/detail/algorithms/user_functions.hpp>

#include <algorithm>
#include <bit>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Returns the widest unsigned type, up to 16 bytes, whose size divides `bytes`.
inline data_type get_chunk_type(std::size_t bytes) noexcept {
    const std::size_t size = std::size_t{1} << (std::min)(std::countr_zero(bytes), 4);
    return size <= 4 ? make_numeric_type('u', size) : make_numeric_type('u', 4, size / 4);
}

class prelude_writer {
public:
    prelude_writer(const algorithm_spec& spec, prelude initial_prelude)
        : spec_(&spec), prelude_(std::move(initial_prelude)) {}

    /// Appends the operands' types and the user's functions.
    result<void> write(const context& target_context, source_location location) {
        for (const binding& entry : spec_->bindings) CLX_TRY(declare(entry.operand.type, target_context, location));
        if (spec_->key_type.host.describe != nullptr) CLX_TRY(declare(spec_->key_type, target_context, location));
        for (const user_function& function : spec_->functions) write_function(function);
        return {};
    }

    void append(std::string_view code) { prelude_.code.append(code); }
    [[nodiscard]] const mapped_source& get_code() const noexcept { return prelude_.code; }
    [[nodiscard]] bool has_overloads() const noexcept { return prelude_.has_overloads; }

    /// Returns the OpenCL C name of `type`, which is numeric or the type of an operand.
    [[nodiscard]] std::string get_type_name(const data_type& type) const {
        if (type.is_numeric()) return get_numeric_type_name(type.host);
        return "clx_type_" +
               std::to_string(std::find(aliased_types_.begin(), aliased_types_.end(), type) - aliased_types_.begin());
    }

    [[nodiscard]] std::string write_parameter_type(const binding& entry) const {
        // const, so that "x = 3" in place of "x == 3" does not compile.
        if (!entry.operand.is_stored()) return "const " + get_type_name(entry.operand.type);
        return (entry.access.writes ? "global " : "global const ") + get_type_name(entry.operand.type) + "*";
    }

    [[nodiscard]] std::string get_body_name(const binding& entry) const {
        return entry.is_argument() ? "argument_" + std::to_string(&entry - spec_->bindings.data())
                                   : std::string(entry.name);
    }

    /// Returns the body's call of `function`, with `variables` before the arguments that come from its clx::args.
    [[nodiscard]] std::string write_call(const user_function& function, const std::string& variables) const {
        return get_function_name(function) + "(" + variables + write_arguments(function, "") + ")";
    }

    /// Why OpenCL C cannot declare a reflected struct. The program then has it as an opaque type, which it can move.
    result<void> declaration_result;

private:
    result<void> declare(const data_type& type, const context& target_context, source_location location) {
        if (std::find(aliased_types_.begin(), aliased_types_.end(), type) != aliased_types_.end()) return {};
        std::string name;
        if (!type.is_opaque()) {
            result<std::string> declaration = prelude_.declare(type.host, target_context, location);
            if (declaration)
                name = *declaration;
            else if (!type.is_numeric() && type.host.describe().is_reflected)
                declaration_result = declaration.error();
            else
                return declaration.error();
        }
        if (name.empty()) {
            const data_type word = get_chunk_type(type.alignment);
            name =
                "struct { " + get_type_name(word) + " clx_words[" + std::to_string(type.size() / word.size()) + "]; }";
        }
        if (type.is_numeric()) return {};
        aliased_types_.push_back(type);
        append("typedef " + name + " " + get_type_name(type) + ";\n");
        return {};
    }

    [[nodiscard]] std::string get_function_name(const user_function& function) const {
        return "clx_expression_" + std::to_string(&function - spec_->functions.data());
    }

    /// Returns the arguments of a call of `function` that come from its clx::args, each after a comma and `prefix`.
    [[nodiscard]] std::string write_arguments(const user_function& function, const char* prefix) const {
        std::string arguments;
        for (const binding& entry : spec_->get_all_arguments(function))
            if (entry.operand.kind != operand::form::computed)
                arguments.append(", ").append(prefix) += get_body_name(entry);
        return arguments;
    }

    void write_function(const user_function& function) {
        using form = user_function::form;
        const bool is_statements = function.kind == form::statements;
        const bool is_condition = function.kind == form::predicate || function.kind == form::comparator;
        std::string signature = is_statements ? "void" : is_condition ? "bool" : get_type_name(function.returns);
        signature += " " + get_function_name(function) + "(";
        for (const user_function::variable& variable : function.variables)
            if (!variable.name.empty())
                signature.append("const ").append(get_type_name(variable.type)).append(" ").append(variable.name) +=
                    ", ";
        if (function.has_index())
            signature += has_index_variable(*spec_, function) ? "const ulong i, " : "ulong clx_i, ";
        std::map<std::string_view, subscript_replacement> element_calls;
        for (const binding& entry : spec_->get_all_arguments(function)) {
            const bool is_nested = &entry >= spec_->get_arguments(function).data() + function.argument_count;
            if (entry.operand.kind != operand::form::computed) {
                signature += write_parameter_type(entry) + (entry.operand.is_stored() ? " const " : " ");
                signature += (is_nested ? "clx_" + get_body_name(entry) : std::string(entry.name)) + ", ";
            } else if (!is_nested) {
                const user_function& element = spec_->functions[entry.function_index];
                element_calls[entry.name] = {get_function_name(element) + "((",
                                             ")" + write_arguments(element, "clx_") + ")"};
            }
        }
        signature.resize(signature.size() - 2);
        signature += ") { " + prelude_.write_local_typedefs(function.code, get_variable_names(*spec_, function));
        append(signature + (is_statements ? "{\n" : "return (\n"));
        prelude_.code.begin_file(get_log_file_name(*spec_, function));
        append(replace_subscripts(function.code, element_calls));
        append(is_statements ? "\n; } }\n" : "\n); }\n");
        prelude_.code.begin_file("clx/algorithms");
    }

    const algorithm_spec* spec_;
    prelude prelude_;
    /// The struct types, which the body names by their index here.
    std::vector<data_type> aliased_types_;
};

} // namespace detail::algorithm
CLX_DETAIL_END
