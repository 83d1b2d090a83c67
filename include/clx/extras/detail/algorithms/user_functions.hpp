// The variables of the functions that wrap the user's expressions, and the errors of those expressions.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/algorithm_spec.hpp>
#include <clx/extras/detail/algorithms/work_item_calls.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Returns the names that the expression of `function` may use, other than the index.
inline std::vector<std::string_view> get_variable_names(const algorithm_spec& spec, const user_function& function) {
    std::vector<std::string_view> names;
    for (const user_function::variable& variable : function.variables)
        if (!variable.name.empty()) names.push_back(variable.name);
    for (const binding& argument : spec.get_arguments(function)) names.push_back(argument.name);
    return names;
}

inline bool has_index_variable(const algorithm_spec& spec, const user_function& function) {
    const std::vector<std::string_view> names = get_variable_names(spec, function);
    return function.has_index() && std::find(names.begin(), names.end(), "i") == names.end();
}

/// Returns the file name that build logs use for the expression of `function`.
inline std::string get_log_file_name(const algorithm_spec& spec, const user_function& function) {
    if (function.kind != user_function::form::computed) return "expression";
    return "computed " + spec.bindings[function.binding_index].describe();
}

inline result<void> check_names(std::span<const std::string_view> names, source_location location) {
    constexpr std::string_view digits = "0123456789";
    constexpr std::string_view identifier_characters =
        "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    for (auto current = names.begin(); current != names.end(); ++current) {
        const std::string_view name = *current;
        const std::string prefix = "the name '" + std::string(name) + "' of a clx::arg ";
        if (name.empty() || name.find_first_not_of(identifier_characters) != name.npos ||
            digits.find(name[0]) != digits.npos)
            return error(CL_INVALID_VALUE, prefix + "is not an identifier", location);
        if (name.size() > max_name_length)
            return error(CL_INVALID_VALUE, prefix + "has over " + std::to_string(max_name_length) + " characters",
                         location);
        if (std::find(names.begin(), current, name) != current)
            return error(CL_INVALID_VALUE, prefix + "is taken by an element variable or by another clx::arg", location);
    }
    return {};
}

/// `library_code` precedes the functions in a program that is built with `options`.
inline result<void> check_functions(const algorithm_spec& spec, std::string_view library_code, std::string_view options,
                                    source_location location) {
    for (const user_function& function : spec.functions) {
        CLX_TRY(check_names(get_variable_names(spec, function), location));
        CLX_TRY(work_item_analysis::check(function.code, library_code, options, location));
    }
    return {};
}

/// Keeps the logs in `build_message`, and replaces its first line, which describes a generated program.
inline error make_expression_error(const algorithm_spec& spec, std::string_view build_message,
                                   source_location location) {
    const std::string_view logs = build_message.substr((std::min)(build_message.find('\n'), build_message.size()));
    const user_function* failed_function = &spec.functions.back();
    std::size_t first_offset = logs.npos;
    for (const user_function& function : spec.functions) {
        const std::size_t offset = logs.find(get_log_file_name(spec, function) + ":");
        if (offset < first_offset) failed_function = &function;
        first_offset = (std::min)(first_offset, offset);
    }

    std::string message = "the expression '" + std::string(failed_function->code) + "' does not compile; ";
    for (const binding& argument : spec.bindings)
        if (argument.operand.type.is_opaque())
            message +=
                "the elements of the " + argument.describe() + " can only be moved, unless CLX_STRUCT describes them; ";
    for (const binding& argument : spec.get_arguments(*failed_function))
        if (argument.operand.kind == operand::form::computed)
            message += "the computed " + argument.describe() + " can only be read, as " + std::string(argument.name) +
                       "[index]; ";
    const std::vector<std::string_view> names = get_variable_names(spec, *failed_function);
    if (names.empty()) message += "its only variable is the index i";
    if (!names.empty())
        message += has_index_variable(spec, *failed_function) ? "besides the index i, its variables are: "
                                                              : "its variables are: ";
    for (const std::string_view& name : names) message.append(&name == names.data() ? "" : ", ").append(name);
    return {CL_BUILD_PROGRAM_FAILURE, message.append(logs), location};
}

} // namespace detail::algorithm
CLX_DETAIL_END
