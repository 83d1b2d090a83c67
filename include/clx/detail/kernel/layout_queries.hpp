// The layout queries for a type, the kernel that evaluates them on the device, and the errors for mismatches.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/status.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/error.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// One value that is known on the host, and that one statement of the kernel computes on the device.
struct layout_query {
    enum property_kind : unsigned char { exists, offset, size, is_floating };
    property_kind property = offset;
    /// The queried subobject: `.charge.id`, `.weights[0]`, or empty for the whole type. It is an offset into
    /// layout_queries::paths_.
    std::size_t path_offset = 0;
    /// The host's offset or size.
    std::size_t bytes = 0;
    /// For `is_floating`: the host's scalar type, and whether the subobject is a vector, whose component 0 is queried.
    scalar_descriptor scalar;
    bool is_vector = false;
    /// For the `exists` and `offset` of a reflected member, which the device need not have.
    bool is_optional = false;
    bool is_skipped = false;
};

/// The queries for one type, in the order in which differences are reported.
class layout_queries {
public:
    explicit layout_queries(std::string_view type_name) noexcept { type_.append(type_name); }

    [[nodiscard]] std::uint32_t size() const noexcept { return queries_.size(); }
    [[nodiscard]] const char* type_name() const noexcept { return type_.c_str(); }
    /// True if an allocation has failed.
    [[nodiscard]] bool failed() const noexcept {
        return queries_.failed() || type_.failed() || path_.failed() || paths_.failed();
    }

    /// Adds the queries for the member `name` from CLX_MEMBER, or for the whole type if `name` is empty. It does not
    /// recurse into `type`.
    CLX_DETAIL_COLD void add_listed_member(std::string_view name, std::size_t offset, const host_type& type) noexcept {
        if (!name.empty()) enter_member(name, offset, false);
        add_query(layout_query::size, type.size);
        if (type.scalar.is_known()) add_query(layout_query::is_floating, 0, type.scalar, type.width > 1);
        path_.truncate(0);
    }

    /// Adds the queries for every member of `description`, which starts at `offset`, but none for its size.
    CLX_DETAIL_COLD void add_members(const struct_description& description, std::size_t offset) noexcept {
        const std::size_t length = path_.size();
        // NOLINTNEXTLINE(modernize-loop-convert): a span's iterators are slow to compile
        for (std::size_t i = 0; i < description.members.size(); ++i) {
            const member_description& member = description.members[i];
            enter_member(member.name, offset + member.offset, description.is_reflected);
            add_contents(member, offset + member.offset, member.size, 0);
            path_.truncate(length);
        }
    }

    /// If query `index` is optional, skips it and the later queries for its member, and returns true.
    CLX_DETAIL_COLD bool skip_optional_member(std::uint32_t index) noexcept {
        if (index == size() || !queries_[index].is_optional) return false;
        const char* const member_path = paths_.c_str() + queries_[index].path_offset;
        for (; index < size(); ++index) {
            std::string_view path = paths_.c_str() + queries_[index].path_offset;
            if (!consume_prefix(path, member_path) || !(path.empty() || path[0] == '.' || path[0] == '[')) break;
            queries_[index].is_skipped = true;
        }
        return true;
    }

    /// Appends the kernel `clx_layout`, which writes the results of the first `count` queries.
    CLX_DETAIL_COLD void print_kernel(string_builder& out, std::uint32_t count) const noexcept {
        // The pointer is never dereferenced. A variable could be too large for private memory.
        out.print("\n\n__kernel void clx_layout(__global unsigned* clx_out) {\n"
                  "typedef %s clx_type;\n"
                  "__global clx_type* clx_value = (__global clx_type*)(__global void*)clx_out;\n"
                  "(void)sizeof(*clx_value);\n",
                  type_.c_str());
        for (std::uint32_t i = 0; i < count; ++i) {
            if (queries_[i].is_skipped) continue;
            out.print("clx_out[%u] = (unsigned)(", i);
            print_expression(out, queries_[i]);
            out.append(");\n");
        }
        out.append("}\n");
    }

    /// Returns an error unless `device_value`, the result of query `index`, equals the host's value.
    CLX_DETAIL_COLD status compare_result(std::uint32_t index, cl_uint device_value,
                                          source_location location) const noexcept {
        const layout_query& query = queries_[index];
        const bool is_match =
            query.property == layout_query::is_floating
                ? has_same_representation({device_value != 0 ? 'f' : 'i', query.scalar.bytes}, query.scalar)
                : device_value == query.bytes;
        if (is_match || query.is_skipped) return {};
        const string_builder subobject = format_subobject_name(paths_.c_str() + query.path_offset);
        if (query.property == layout_query::offset)
            return fail(errc::layout_mismatch, location, "%s is at offset %u on the device but %zu on the host",
                        subobject.c_str(), device_value, query.bytes);
        if (query.property == layout_query::size)
            return fail(errc::layout_mismatch, location, "%s is %u byte%s on the device but %zu on the host",
                        subobject.c_str(), device_value, device_value == 1 ? "" : "s", query.bytes);
        return fail(errc::layout_mismatch, location, "%s is %s on the device but %s on the host", subobject.c_str(),
                    device_value != 0 ? "floating-point" : "an integer",
                    device_value != 0 ? "an integer" : "floating-point");
    }

    /// The error for query `index`, the first that does not compile on the device.
    CLX_DETAIL_COLD status make_compile_error(std::uint32_t index, source_location location) const noexcept {
        const layout_query& query = queries_[index];
        std::string_view path = paths_.c_str() + query.path_offset;
        if (query.property == layout_query::exists)
            return fail(errc::layout_mismatch, location, "the device's '%s' has no member '%s'", type_.c_str(),
                        path.data() + 1);
        // It exists, but has no address.
        if (query.property == layout_query::offset)
            return fail(errc::layout_mismatch, location,
                        "%s is part of a vector on the device but of a struct on the host; use a type like cl_float4",
                        format_subobject_name(path).c_str());
        const char* shape = query.is_vector ? "a vector" : "a scalar";
        if (query.property == layout_query::size && path.ends_with("[0]")) {
            shape = "an array or vector";
            path.remove_suffix(3);
        }
        return fail(errc::layout_mismatch, location, "%s is %s on the host but not on the device",
                    format_subobject_name(path).c_str(), shape);
    }

private:
    /// Appends an expression that evaluates `query`.
    CLX_DETAIL_COLD void print_expression(string_builder& out, const layout_query& query) const noexcept {
        const char* const path = paths_.c_str() + query.path_offset;
        const char* const component = query.is_vector ? ".s0" : "";
        if (query.property == layout_query::exists)
            out.print("0 * sizeof((*clx_value)%s)", path);
        else if (query.property == layout_query::offset)
            out.print("(__global char*)&(*clx_value)%s - (__global char*)clx_value", path);
        else if (query.property == layout_query::size)
            out.print("sizeof((*clx_value)%s)", path);
        else if (query.scalar.bytes == 2) // A device may store a half that it cannot compute with.
            out.print("__builtin_types_compatible_p(__typeof__((*clx_value)%s%s), half)", path, component);
        else // 1 / 2 in the subobject's own type is 0 for an integer. Only a scalar compiles here.
            out.print("(0 ? (*clx_value)%s%s : 1) / 2 != 0", path, component);
    }

    CLX_DETAIL_COLD void enter_member(std::string_view name, std::size_t offset, bool is_optional) noexcept {
        path_.print(".%.*s", get_print_length(name), name.data());
        add_query(layout_query::exists, 0, {}, false, is_optional);
        add_query(layout_query::offset, offset, {}, false, is_optional);
    }

    /// Adds the queries for the `bytes` of `member` that remain after `depth` subscripts. Element 0 represents all.
    CLX_DETAIL_COLD void add_contents(const member_description& member, std::size_t offset, std::size_t bytes,
                                      std::size_t depth) noexcept {
        const std::size_t rank = member.extents.size();
        const bool has_members = member.element.describe != nullptr;
        if (!has_members) add_query(layout_query::size, bytes);
        // The components of a vector count as one more array bound, so that `float[4]` and `float4` agree.
        if (depth < rank + (member.element.width > 1 ? 1 : 0)) {
            const std::size_t length = path_.size();
            path_.append("[0]");
            add_contents(member, offset, bytes / (depth < rank ? member.extents[depth] : member.element.width),
                         depth + 1);
            path_.truncate(length);
        } else if (has_members) {
            add_members(member.element.describe(), offset);
        } else {
            add_query(layout_query::is_floating, 0, member.element.scalar);
        }
        // A struct's size comes after its members, because a member is more useful to report.
        if (has_members) add_query(layout_query::size, bytes);
    }

    CLX_DETAIL_COLD void add_query(layout_query::property_kind property, std::size_t bytes,
                                   scalar_descriptor scalar = {}, bool is_vector = false,
                                   bool is_optional = false) noexcept {
        queries_.push({property, paths_.size(), bytes, scalar, is_vector, is_optional});
        paths_.print("%s%c", path_.c_str(), '\0');
    }

    [[nodiscard]] CLX_DETAIL_COLD string_builder format_subobject_name(std::string_view path) const noexcept {
        string_builder name;
        if (!path.empty()) name.print("member '%.*s' of ", get_print_length(path) - 1, path.data() + 1);
        name.print("'%s'", type_.c_str());
        return name;
    }

    string_builder type_;
    /// The path of the current subobject.
    string_builder path_;
    /// The paths of the queries, each followed by a NUL.
    string_builder paths_;
    sequence<layout_query> queries_;
};

} // namespace detail
CLX_DETAIL_END
