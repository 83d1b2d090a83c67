// The start of a program: the extensions that its types need, and the declarations of described structs.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/source/lexer.hpp>
#include <clx/extras/detail/algorithms/mapped_source.hpp>
#include <clx/extras/detail/algorithms/reserved_names.hpp>
#include <clx/extras/detail/algorithms/tokens.hpp>
#include <clx/extras/detail/algorithms/types.hpp>
#include <clx/extras/detail/support.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Returns a struct's name as an identifier: `inner` for `outer::inner`, and `pair_float` for `pair<float>`.
inline std::string make_struct_identifier(const struct_description& description) {
    std::string_view name = description.name;
    if (const std::size_t scope = name.rfind(':', name.find('<')); scope != name.npos) name.remove_prefix(scope + 1);
    std::string identifier;
    for (const char character : name)
        if (is_identifier_char(character) || (!identifier.empty() && identifier.back() != '_'))
            identifier += is_identifier_char(character) ? character : '_';
    if (!is_identifier_char(name.back())) identifier.pop_back();
    return identifier;
}

class prelude {
public:
    prelude() {
        code.append(disable_warnings_pragma);
        code.begin_file("clx/algorithms");
    }

    /// Returns the name under which the code so far declares the struct of `description`, or null.
    [[nodiscard]] const std::string* find_struct_name(const struct_description& description) const noexcept {
        for (const declared_struct& entry : structs_)
            if (entry.description == &description) return &entry.name;
        return nullptr;
    }

    /// Records that the user's source code has declared the struct of `description` as `name`.
    void adopt(const struct_description& description, std::string name) {
        structs_.push_back({&description, std::move(name)});
    }

    /// Appends the extensions and declarations that `type` needs, and returns its name.
    result<std::string> declare(const host_type& type, const context& target_context, source_location location) {
        if (type.describe == nullptr) {
            CLX_TRY(enable_extension(type.scalar, target_context, location));
            return get_numeric_type_name(type);
        }
        const struct_description& description = type.describe();
        if (const std::string* const known_name = find_struct_name(description)) return *known_name;
        CLX_TRY_ASSIGN(const std::string members, write_members(description, target_context, location));
        std::string name = make_struct_identifier(description);
        const auto has_same_name = [&](const declared_struct& entry) {
            return entry.name == name || entry.name == "struct " + name;
        };
        while (is_reserved_word(name) || std::any_of(structs_.begin(), structs_.end(), has_same_name)) name += '_';
        code.begin_file("CLX_STRUCT(" + name + ")");
        if (is_builtin_name(name)) {
            name.insert(0, "struct ");
            code.append(name + " {\n" + members + ";\n");
        } else {
            code.append("typedef struct " + name + " {\n" + members + " " + name + ";\n");
        }
        code.begin_file("clx/algorithms");
        adopt(description, name);
        return name;
    }

    /// Returns block-scope typedefs for the structs that `expression` names and that have only a tag, because a
    /// built-in function has their name. Such a typedef hides the function, so an expression that calls it gets none.
    [[nodiscard]] std::string write_local_typedefs(std::string_view expression,
                                                   std::span<const std::string_view> variables) const {
        const std::vector<source_token> tokens = tokenize(expression);
        std::string typedefs;
        for (const declared_struct& entry : structs_) {
            const std::string name = make_struct_identifier(*entry.description);
            if (entry.name != "struct " + name || !is_builtin_name(name)) continue;
            bool is_named = false;
            bool is_hidden = std::find(variables.begin(), variables.end(), name) != variables.end();
            for (std::size_t index = 0; index + 1 < tokens.size(); ++index) {
                if (tokens[index].spelling != name || tokens[index].is_member) continue;
                is_named = true;
                is_hidden |= tokens[index + 1].spelling == "(";
            }
            if (is_named && !is_hidden) typedefs += "typedef " + entry.name + " " + name + "; ";
        }
        return typedefs;
    }

    mapped_source code;
    /// Whether the user's sources name the attribute `overloadable`, with which they may define a built-in function.
    bool has_overloads = false;

private:
    struct declared_struct {
        const struct_description* description;
        std::string name;
    };

    result<void> enable_extension(scalar_descriptor scalar, const context& target_context, source_location location) {
        if (scalar.kind != 'f' || scalar.bytes == 4) return {};
        const std::string extension = scalar.bytes == 2 ? "cl_khr_fp16" : "cl_khr_fp64";
        if (enabled_.find(extension) != std::string::npos) return {};
        for (const device& target_device : target_context.devices()) {
            if (target_device.has_extension(extension)) continue;
            CLX_TRY_ASSIGN(const std::string name, target_device.info<CL_DEVICE_NAME>(location));
            return error(CL_INVALID_OPERATION,
                         "device '" + name + "' lacks " + get_numeric_type_name({scalar}) + " (" + extension + ")",
                         location);
        }
        enabled_ += extension;
        code.append("#pragma OPENCL EXTENSION " + extension + " : enable\n");
        return {};
    }

    static std::string write_alignment(std::size_t bytes) {
        return " __attribute__((aligned(" + std::to_string(bytes) + ")))";
    }

    /// Returns the members and the closing brace. Padding comes from an alignment attribute, since a padding member
    /// would shift initialisers.
    result<std::string> write_members(const struct_description& description, const context& target_context,
                                      source_location location) {
        const auto make_member_error = [&](const member_description& member, const std::string& reason) {
            return error(errc::layout_mismatch,
                         "OpenCL C cannot declare the struct '" + std::string(description.name) + "': its member '" +
                             std::string(member.name) + "' " + reason,
                         location);
        };
        std::string members;
        std::size_t end = 0;
        std::size_t max_alignment = 1;
        for (const member_description& member : description.members) {
            if (is_reserved_word(std::string(member.name))) return make_member_error(member, "has a reserved name");
            CLX_TRY_ASSIGN(const std::string type, declare(member.element, target_context, location));
            const std::size_t natural_alignment = get_device_alignment(member.element);
            const std::string requirement = "needs an alignment of " + std::to_string(natural_alignment);
            if (member.offset % natural_alignment != 0)
                return make_member_error(member, requirement + ", but is at offset " + std::to_string(member.offset));
            if (description.size % natural_alignment != 0)
                return make_member_error(member, requirement + ", but the struct has " +
                                                     std::to_string(description.size) + " bytes");
            std::size_t alignment = natural_alignment;
            while (round_up(end, alignment) < member.offset && alignment < description.alignment) alignment *= 2;
            if (round_up(end, alignment) != member.offset)
                return make_member_error(member, "follows padding that no alignment produces");
            members.append("    ").append(type).append(" ").append(member.name);
            for (const std::size_t extent : member.extents) members.append("[" + std::to_string(extent) + "]");
            members.append(alignment > natural_alignment ? write_alignment(alignment) : "").append(";\n");
            end = member.offset + member.size;
            max_alignment = (std::max)(max_alignment, alignment);
        }
        if (round_up(end, (std::max)(max_alignment, description.alignment)) != description.size)
            return make_member_error(description.members.back(), "is followed by padding that no alignment produces");
        return members + "}" + (description.alignment > max_alignment ? write_alignment(description.alignment) : "");
    }

    std::vector<declared_struct> structs_;
    std::string enabled_;
};

} // namespace detail::algorithm
CLX_DETAIL_END
