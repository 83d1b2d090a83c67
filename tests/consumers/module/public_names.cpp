// Prints the qualified name of every public entity of the headers in "public_headers.hpp", one a line. It finds them
// by reflection, so it does not depend on the list in src/clx.cppm.
#include "public_headers.hpp"

#include <cstdio>
#include <meta>
#include <string>
#include <string_view>

namespace {

namespace meta = std::meta;

consteval bool is_operator(meta::info entity) {
    return is_operator_function(entity) || is_operator_function_template(entity);
}

/// Returns an empty string for an entity that a using-declaration cannot name, such as a deduction guide.
consteval std::string get_name(meta::info entity) {
    if (has_identifier(entity)) return std::string(identifier_of(entity));
    if (is_operator(entity)) return "operator" + std::string(symbol_of(operator_of(entity)));
    return {};
}

consteval void append_name(std::string& names, meta::info entity, const std::string& qualifier) {
    const std::string name = get_name(entity);
    if (name.empty() || name == "detail" || name.starts_with("clx_detail")) return;
    if (is_namespace(entity)) {
        for (const meta::info member : members_of(entity, meta::access_context::unchecked()))
            append_name(names, member, qualifier + name + "::");
        return;
    }
    names += qualifier + name + '\n';
    if (is_type(entity) && !is_type_alias(entity) && is_enum_type(entity) && !is_scoped_enum_type(entity))
        for (const meta::info enumerator : enumerators_of(entity)) append_name(names, enumerator, qualifier);
}

consteval const char* list_public_names() {
    std::string names;
    append_name(names, ^^clx, "");
    // clx's only global names are operators on OpenCL's types.
    for (const meta::info member : members_of(^^::, meta::access_context::unchecked()))
        if (is_operator(member) && std::string_view(source_location_of(member).file_name()).starts_with(INCLUDE_DIR))
            append_name(names, member, "");
    return std::define_static_string(names);
}

} // namespace

int main() {
    std::fputs(list_public_names(), stdout);
}
