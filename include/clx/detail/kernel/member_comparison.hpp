// Compares the members of a described struct with those that the type probe measured. It needs no driver call.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/detail/program/signature.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// Each compare function returns false at the first difference, after it has appended that to the message. A member
/// that the probe did not measure is skipped, and so is a reflected member whose name the device lacks.
class member_comparison {
public:
    CLX_DETAIL_COLD member_comparison(const type_table& types, const parameter& declared,
                                      string_builder& message) noexcept
        : types_(types), declared_(declared), message_(message) {
        key_.append(declared.type_key);
    }

    /// True if an allocation has failed.
    [[nodiscard]] CLX_DETAIL_HOT bool failed() const noexcept { return key_.failed(); }

    /// Compares the struct at the current key with `host`, which starts at `offset`.
    CLX_DETAIL_COLD bool compare_members(const struct_description& host, std::size_t offset) noexcept {
        const std::size_t key_length = key_.size();
        const bool is_complete = !host.is_reflected && has_members() && find_suffix(".") == 0;
        for (std::size_t i = 0; i < host.members.size(); ++i) {
            const member_description& member = host.members.data()[i];
            key_.print(".%.*s", get_print_length(member.name), member.name.data());
            const std::uint32_t index = types_.find(key_.view());
            if (index == 0 && is_complete) return report_difference("is missing on the device");
            if (index != 0 && types_[index].offset != offset + member.offset)
                return report_values("is at offset", types_[index].offset, offset + member.offset);
            if (index != 0 && !compare_contents(member, types_[index], member.size, 0)) return false;
            key_.truncate(key_length);
        }
        return compare_padding(host, offset);
    }

private:
    /// Compares the `size` bytes of `host` that remain after `depth` subscripts. Element 0 represents all.
    CLX_DETAIL_COLD bool compare_contents(const member_description& host, const resolved_type& device, std::size_t size,
                                          std::size_t depth) noexcept {
        const std::size_t rank = host.extents.size();
        const std::uint32_t element_index = find_suffix("[0]");
        // The components of a vector count as one more array bound, so that `float[4]` and `float4` agree.
        const bool is_host_array = depth < rank + (host.element.width > 1 ? 1 : 0);
        const bool is_host_struct = !is_host_array && host.element.describe != nullptr;
        const bool is_device_array = device.width > 1 || element_index != 0;
        const bool is_device_struct = has_members();
        const bool is_shape_known = device.scalar.is_known() || is_device_array || is_device_struct;
        // A vector, array or scalar has none of a reflected struct's member names.
        if (is_host_struct && !is_device_struct && host.element.describe().is_reflected)
            return device.size == size || report_values("has size", device.size, size);
        if (is_shape_known && (is_host_array != is_device_array || is_host_struct != is_device_struct)) {
            report_difference(is_host_array ? "is an array or vector" : is_host_struct ? "is a struct" : "is a scalar");
            message_.append(" on the host but not on the device");
            return false;
        }
        // A member is more useful to report than the size of its struct.
        if (is_device_struct && !compare_members(host.element.describe(), device.offset)) return false;
        if (is_device_array) {
            const resolved_type component{device.scalar.bytes, 0, device.scalar, 1, false, device.offset};
            const std::size_t key_length = key_.size();
            key_.append("[0]");
            if (!compare_contents(host, element_index != 0 ? types_[element_index] : component,
                                  size / (depth < rank ? host.extents.data()[depth] : host.element.width), depth + 1))
                return false;
            key_.truncate(key_length);
        }
        if (device.size != size) return report_values("has size", device.size, size);
        if (is_device_array || !device.scalar.is_known() || has_same_representation(device.scalar, host.element.scalar))
            return true;
        return report_difference(device.scalar.kind == 'f'
                                     ? "is floating-point on the device but an integer on the host"
                                     : "is an integer on the device but floating-point on the host");
    }

    /// Searches for a device member that the program accesses, and that starts in the padding of `host`.
    CLX_DETAIL_COLD bool compare_padding(const struct_description& host, std::size_t offset) noexcept {
        for (std::uint32_t index = 1; index <= types_.size(); ++index) {
            const std::string_view name = get_member_path(index);
            const resolved_type& device = types_[index];
            bool is_in_padding = !name.empty() && device.is_accessed && device.size != 0;
            for (std::size_t i = 0; i < host.members.size() && is_in_padding; ++i) {
                const member_description& member = host.members.data()[i];
                is_in_padding = device.offset - offset - member.offset >= member.size;
            }
            // A nested member belongs to the comparison of its own struct.
            if (!is_in_padding || std::memchr(name.data() + 1, '.', name.size() - 1) != nullptr) continue;
            key_.append(name);
            return report_difference("is missing on the host");
        }
        return true;
    }

    /// The part of entry `index` after the current key, if it is a member of the struct at that key. Otherwise empty.
    [[nodiscard]] CLX_DETAIL_COLD std::string_view get_member_path(std::uint32_t index) const noexcept {
        std::string_view name = types_.name(index);
        return consume_prefix(name, key_.c_str()) && !name.empty() && name[0] == '.' ? name : std::string_view();
    }

    [[nodiscard]] CLX_DETAIL_COLD bool has_members() const noexcept {
        for (std::uint32_t index = 1; index <= types_.size(); ++index)
            if (!get_member_path(index).empty()) return true;
        return false;
    }

    /// The index of the entry for the current key plus `suffix`, or 0.
    CLX_DETAIL_COLD std::uint32_t find_suffix(const char* suffix) noexcept {
        const std::size_t key_length = key_.size();
        key_.append(suffix);
        const std::uint32_t index = types_.find(key_.view());
        key_.truncate(key_length);
        return index;
    }

    CLX_DETAIL_COLD bool report_difference(const char* difference) noexcept {
        if (!failed()) message_.print("member '%s' %s", key_.c_str() + declared_.type_key.size() + 1, difference);
        return false;
    }

    CLX_DETAIL_COLD bool report_values(const char* quantity, std::size_t device_value,
                                       std::size_t host_value) noexcept {
        report_difference(quantity);
        message_.print(" %zu on the device but %zu on the host", device_value, host_value);
        return false;
    }

    const type_table& types_;
    const parameter& declared_;
    string_builder& message_;
    /// The key in `types_` of the struct or member that is being compared.
    string_builder key_;
};

} // namespace detail
CLX_DETAIL_END
