#include "signatures.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>

namespace fake_driver {
namespace {

using token_list = vector<std::string_view>;

bool is_identifier_char(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

void log_error(std::string_view source, std::size_t offset, std::string_view message, string& errors) {
    const std::string_view before = source.substr(0, offset);
    char prefix[48];
    std::snprintf(prefix, sizeof prefix,
                  "input.cl:%d:1: error: ", static_cast<int>(std::count(before.begin(), before.end(), '\n')) + 1);
    errors.append(prefix).append(message).append("\n");
}

token_list tokenize(std::string_view source, string& errors) {
    token_list tokens;
    for (std::size_t index = 0; index < source.size();) {
        const std::string_view rest = source.substr(index);
        std::size_t length = 1;
        if (rest.starts_with("/*")) {
            length = std::min(rest.find("*/", 2), rest.size()) + 2;
        } else if (rest.starts_with("//") || rest.starts_with('#')) {
            length = std::min(rest.find('\n'), rest.size());
            if (rest.starts_with("#error ")) log_error(source, index, rest.substr(7, length - 7), errors);
        } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
            while (is_identifier_char(rest[0]) && length < rest.size() && is_identifier_char(rest[length])) ++length;
            tokens.push_back(rest.substr(0, length));
        }
        index += length;
    }
    return tokens;
}

bool is_keyword(std::string_view token, std::string_view keyword) {
    return token == keyword || (token.starts_with("__") && token.substr(2) == keyword);
}

bool apply_qualifier(std::string_view token, parameter& declared) {
    if (is_keyword(token, "global"))
        declared.address = CL_KERNEL_ARG_ADDRESS_GLOBAL;
    else if (is_keyword(token, "local"))
        declared.address = CL_KERNEL_ARG_ADDRESS_LOCAL;
    else if (is_keyword(token, "constant"))
        declared.address = CL_KERNEL_ARG_ADDRESS_CONSTANT;
    else if (is_keyword(token, "read_only"))
        declared.access = CL_KERNEL_ARG_ACCESS_READ_ONLY;
    else if (is_keyword(token, "write_only"))
        declared.access = CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    else if (is_keyword(token, "read_write"))
        declared.access = CL_KERNEL_ARG_ACCESS_READ_WRITE;
    else if (token == "const")
        declared.qualifiers |= CL_KERNEL_ARG_TYPE_CONST;
    else if (token == "restrict")
        declared.qualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
    else if (token == "volatile")
        declared.qualifiers |= CL_KERNEL_ARG_TYPE_VOLATILE;
    else if (token == "pipe")
        declared.qualifiers |= CL_KERNEL_ARG_TYPE_PIPE;
    else
        return is_keyword(token, "private");
    return true;
}

parameter parse_parameter(const token_list& tokens) {
    parameter declared;
    declared.name = tokens.back();
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        if (apply_qualifier(tokens[i], declared)) continue;
        declared.type += tokens[i] == "unsigned" ? "u" : tokens[i];
        if (tokens[i] == "struct" || tokens[i] == "enum" || tokens[i] == "union") declared.type += ' ';
    }
    if (declared.type == "u" || declared.type == "u*") declared.type.insert(1, "int");
    if (declared.type.starts_with("image") || (declared.qualifiers & CL_KERNEL_ARG_TYPE_PIPE) != 0) {
        declared.address = CL_KERNEL_ARG_ADDRESS_GLOBAL;
        if (declared.access == CL_KERNEL_ARG_ACCESS_NONE) declared.access = CL_KERNEL_ARG_ACCESS_READ_ONLY;
    }
    return declared;
}

// Parses the parameter list that opens at `source_tokens[index]`, and returns the index of its closing parenthesis.
std::size_t parse_parameter_list(const token_list& source_tokens, std::size_t index, signature& kernel) {
    token_list tokens;
    while (++index < source_tokens.size()) {
        if (source_tokens[index] != "," && source_tokens[index] != ")") {
            tokens.push_back(source_tokens[index]);
            continue;
        }
        if (tokens.size() > 1) kernel.parameters.push_back(parse_parameter(tokens));
        tokens.clear();
        if (source_tokens[index] == ")") break;
    }
    return index;
}

void apply_macro(std::string_view source, signature& kernel) {
    const std::size_t index = source.find("#define " + kernel.name + "(");
    if (index == std::string_view::npos) return;
    string ignored;
    const std::size_t replacement = source.find(')', index) + 1;
    parse_parameter_list(tokenize(source.substr(replacement), ignored), 1, kernel);
}

} // namespace

parse_result parse_kernels(std::string_view source) {
    parse_result result;
    const token_list source_tokens = tokenize(source, result.errors);
    signature kernel;
    bool is_kernel = false;
    for (std::size_t index = 0; index < source_tokens.size(); ++index) {
        if (is_keyword(source_tokens[index], "kernel")) {
            is_kernel = true;
        } else if (source_tokens[index] == "reqd_work_group_size" && index + 7 < source_tokens.size()) {
            for (std::size_t d = 0; d < 3; ++d)
                kernel.required_group_size[d] =
                    std::strtoul(string(source_tokens[index + 2 + (2 * d)]).c_str(), nullptr, 10);
        } else if (is_kernel && source_tokens[index] == "void" && index + 2 < source_tokens.size()) {
            kernel.name = source_tokens[index + 1];
            index = parse_parameter_list(source_tokens, index + 2, kernel);
            if (kernel.parameters.empty()) apply_macro(source, kernel);
            if (index + 1 < source_tokens.size() && source_tokens[index + 1] != ";") result.kernels.push_back(kernel);
            kernel = {};
            is_kernel = false;
        }
    }
    return result;
}

} // namespace fake_driver
