// The definitions for <clx/source.hpp>, which includes this file at its end.
// Also defines <clx/detail/source/defines.hpp>.
#pragma once

#include <clx/detail/source/encoding.hpp>
#include <clx/detail/source/file.hpp>
#include <clx/detail/source/lexer.hpp>
#include <clx/detail/source/loading.hpp>
#include <clx/detail/source/program_source.hpp>
#include <clx/detail/source/redefinitions.hpp>
#include <clx/detail/source/source_files.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// Returns the length of the identifier at the start of `name`.
inline std::size_t get_identifier_length(std::string_view name) noexcept {
    std::size_t size = 0;
    while (size < name.size() && is_identifier_char(name[size])) ++size;
    return size != 0 && is_digit_char(name[0]) ? 0 : size;
}

/// Returns the reason that `#define name value` is not exactly one directive, or null.
CLX_DETAIL_COLD inline const char* validate_define(std::string_view name, std::string_view value) noexcept {
    const std::size_t size = get_identifier_length(name);
    bool is_valid = size != 0 && name.substr(0, size) != "defined";
    if (is_valid && size != name.size()) {
        is_valid = name[size] == '(' && name.back() == ')';
        for (std::size_t i = size + 1; i + 1 < name.size(); ++i)
            is_valid = is_valid && (is_identifier_char(name[i]) || name[i] == ',' || name[i] == ' ' || name[i] == '.');
    }
    if (!is_valid) return "the name must be an identifier, with or without a list of parameters";
    for (const char c : value)
        if (c == '\n' || c == '\r' || c == '\0') return "the value contains a line break or a NUL character";
    const std::string_view trimmed = value.substr(0, value.find_last_not_of(" \t\v\f") + 1);
    if (trimmed.ends_with('\\') || trimmed.ends_with("?\?/"))
        return "the value ends in a backslash, which would splice the next line to it";
    lexer tokens(value);
    while (tokens.next() != token_kind::end) {
    }
    return tokens.get_unterminated_comment() != nullptr ? "the value contains an unterminated comment" : nullptr;
}

CLX_DETAIL_COLD_ENTRY void append_integer(unsigned long long bits, std::size_t size, bool is_signed,
                                          string_builder& out) noexcept {
    const bool is_negative = is_signed && bits >> 63U != 0;
    const unsigned long long magnitude = is_negative ? 0 - bits : bits;
    const char* const suffix = size == 8 ? (is_signed ? "L" : "UL") : (is_signed ? "" : "U");
    if (size < 4)
        out.print("((%s%s)%s%llu)", is_signed ? "" : "u", size == 1 ? "char" : "short", is_negative ? "-" : "",
                  magnitude);
    else if (!is_negative)
        out.print("%llu%s", magnitude, suffix);
    else if (magnitude >> ((8 * size) - 1) != 0) // the minimum has no positive counterpart to negate
        out.print("(-%llu%s - 1)", magnitude - 1, suffix);
    else
        out.print("(-%llu%s)", magnitude, suffix);
}

CLX_DETAIL_COLD_ENTRY void append_floating(double value, bool is_float, string_builder& out) noexcept {
    unsigned long long bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    const bool is_negative = bits >> 63U != 0;
    const int exponent = static_cast<int>((bits >> 52U) & 0x7FFU);
    unsigned long long fraction = bits & ((1ULL << 52U) - 1);
    if (is_negative) out.append("(-");
    if (exponent == 0x7FF) {
        out.print(is_float ? "%s" : "((double)%s)", fraction == 0 ? "INFINITY" : "NAN");
    } else {
        const int power = exponent != 0 ? exponent - 1023 : (fraction != 0 ? -1022 : 0);
        int digits = 13;
        for (; digits > 1 && fraction % 16 == 0; --digits) fraction /= 16;
        out.print("0x%d.%0*llxp%+d%s", exponent != 0 ? 1 : 0, digits, fraction, power, is_float ? "f" : "");
    }
    if (is_negative) out.append(")");
}

/// Copies `original` to `out`, with the define of `name` added or replaced.
CLX_DETAIL_COLD inline void add_define(const define_list& original, std::string_view name, std::string_view value,
                                       source_location location, define_list& out) noexcept {
    if (const char* const message = validate_define(name, value)) {
        out.error_message.print("cannot define '%.*s': %s", get_print_length(name), name.empty() ? "" : name.data(),
                                message);
        out.location = location;
        return;
    }
    const std::string_view keyword = "#define ";
    const std::string_view macro = name.substr(0, get_identifier_length(name));
    const char* const end = original.lines.c_str() + original.lines.size();
    const char* line = original.lines.c_str();
    for (; line != end; line = std::strchr(line, '\n') + 1) {
        const std::string_view remainder(line + keyword.size(), static_cast<std::size_t>(end - line) - keyword.size());
        if (remainder.substr(0, get_identifier_length(remainder)) == macro) break;
    }
    out.lines.append({original.lines.c_str(), static_cast<std::size_t>(line - original.lines.c_str())});
    out.lines.append(keyword);
    out.lines.append(name);
    out.lines.append(" ");
    out.lines.append(value);
    out.lines.append(line != end ? std::strchr(line, '\n') : "\n");
    out.count = original.count + (line != end ? 0 : 1);
}

} // namespace detail

namespace detail {

CLX_DETAIL_COLD inline bool has_failed(const line_map& lines) noexcept {
    return lines.runs.failed() || lines.names.failed() || lines.aliases.failed() || lines.hint.failed();
}

CLX_DETAIL_COLD_ENTRY status source_access::prepare(source& code, std::string_view* options,
                                                    source_location location) noexcept {
    if (!code.body_ || code.body_->adapt == nullptr) return {};
    return code.body_->adapt(code.body_, code.defines_ ? code.defines_->lines.view() : "", options, location);
}

CLX_DETAIL_COLD_ENTRY status source_access::read(const source& code, std::string_view suffix, std::string_view options,
                                                 program_source& out, source_location location) noexcept {
    CLX_DETAIL_TRY(code.render(options, out.code, out.lines, location));
    out.code.append(suffix);
    out.options.append(options);
    if (out.code.failed() || out.options.failed() || !analyze_source(out.analysis, out.code.view(), options))
        return make_out_of_memory_error(location);
    return {};
}

CLX_DETAIL_COLD_ENTRY source_body* source_access::get_body(const source& code) noexcept {
    return code.body_ ? &*code.body_ : nullptr;
}

CLX_DETAIL_COLD_ENTRY result<source> source_access::load(file_store store, const file_path& path,
                                                         std::string_view directories,
                                                         source_location location) noexcept {
    CLX_DETAIL_TRY(check_path(path, location));
    source loaded_source;
    if (!loaded_source.body_.create()) return make_out_of_memory_error(location);
    CLX_DETAIL_TRY(load_tree(store, path.c_str(), directories, *loaded_source.body_, location));
    return loaded_source;
}

} // namespace detail

CLX_DETAIL_COLD_ENTRY result<source> source::load(const file_path& path, const path_list& include_dirs,
                                                  source_location location) noexcept {
    if (detail::access<path_list>::failed(include_dirs)) return detail::make_out_of_memory_error(location);
    return detail::source_access::load({detail::find_on_disk, detail::read_from_disk, nullptr, true}, path,
                                       detail::access<path_list>::view(include_dirs), location);
}

CLX_DETAIL_COLD_ENTRY bool source::is_self_contained() const noexcept {
    detail::program_source rendered;
    return detail::discard(render_without_options(rendered.code, rendered.lines, {})) &&
           analyze_source(rendered.analysis, rendered.code.view(), {}) && !rendered.analysis.may_read_files();
}

CLX_DETAIL_COLD_ENTRY void source::assign(std::string_view code) noexcept {
    if (body_.create()) body_->nul_line = detail::append_normalized(code, body_->code);
}

CLX_DETAIL_COLD_ENTRY void source::set_define(std::string_view name, const detail::string_builder& value,
                                              source_location location) noexcept {
    if (defines_ && !defines_->error_message.empty()) return;
    const detail::define_list empty_list;
    detail::shared<detail::define_list> updated;
    if (updated.create()) detail::add_define(defines_ ? *defines_ : empty_list, name, value.view(), location, *updated);
    if (!updated || value.failed() || updated->lines.failed() || updated->error_message.failed())
        body_ = {};
    else
        defines_ = updated;
}

CLX_DETAIL_COLD_ENTRY detail::status source::render_without_options(detail::string_builder& out,
                                                                    detail::line_map& lines,
                                                                    source_location location) const noexcept {
    source prepared = *this;
    CLX_DETAIL_TRY(detail::source_access::prepare(prepared, nullptr, location));
    return prepared.render({}, out, lines, location);
}

CLX_DETAIL_COLD_ENTRY detail::status source::render(std::string_view options, detail::string_builder& out,
                                                    detail::line_map& lines, source_location location) const noexcept {
    if (!body_ || body_->code.failed() || detail::has_failed(body_->lines))
        return detail::make_out_of_memory_error(location);
    if (body_->nul_line != 0) return detail::make_nul_error(detail::string_source_name, body_->nul_line, location);
    if (defines_) {
        if (!defines_->error_message.empty())
            return detail::make_failure(errc::invalid_source, defines_->error_message.view(), defines_->location);
        out.append(defines_->lines.view());
        lines.preamble = defines_->count;
        if (body_->lines.names.empty()) {
            out.print("#line 1 \"%s\"\n", detail::string_source_name);
            ++lines.preamble;
        }
    }
    out.append(body_->code.view());
    lines.runs.append(body_->lines.runs);
    lines.names.append(body_->lines.names.view());
    lines.aliases.append(body_->lines.aliases.view());
    lines.hint.append(body_->lines.hint.view());
    if (out.failed() || detail::has_failed(lines) ||
        !detail::reject_redefinitions(out, defines_ ? defines_->lines.size() : 0, options))
        return detail::make_out_of_memory_error(location);
    return {};
}

CLX_DETAIL_END
