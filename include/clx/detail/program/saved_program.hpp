// The serialization of a saved program. docs/saved-programs.md describes the format. A corrupt binary crashes CPU
// drivers, so the file has a checksum.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/driver/query.hpp>
#include <clx/detail/program/device_identity.hpp>

#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN

namespace detail {

inline constexpr unsigned saved_format_version = 3;
/// The bit of saved_program::flags for signatures without `const` qualifiers, as in formats 1 and 2.
inline constexpr unsigned saved_no_const_flag = 8;
inline constexpr const char* saved_magic = "CLXPROG\n";

/// CRC-64/XZ.
inline std::uint64_t compute_checksum(std::string_view bytes) noexcept {
    std::uint64_t table[256];
    for (unsigned i = 0; i < 256; ++i) {
        table[i] = i;
        for (int bit = 0; bit < 8; ++bit) table[i] = (table[i] >> 1U) ^ ((table[i] & 1U) * 0xC96C5795D7870F42U);
    }
    std::uint64_t crc = ~std::uint64_t{0};
    for (const char c : bytes) crc = table[(crc ^ static_cast<unsigned char>(c)) & 0xFFU] ^ (crc >> 8U);
    return ~crc;
}

inline void append_integer(string_builder& out, std::uint64_t value, unsigned byte_count) noexcept {
    char* const destination = out.extend(byte_count);
    for (unsigned i = 0; destination != nullptr && i < byte_count; ++i)
        destination[i] = static_cast<char>((value >> (8 * i)) & 0xFFU);
}

inline void append_field(string_builder& out, std::string_view field) noexcept {
    append_integer(out, field.size(), 8);
    out.append(field);
}

inline bool consume_integer(std::string_view& remaining, std::uint64_t& value, unsigned byte_count) noexcept {
    if (remaining.size() < byte_count) return false;
    value = 0;
    for (unsigned i = 0; i < byte_count; ++i)
        value |= std::uint64_t{static_cast<unsigned char>(remaining[i])} << (8 * i);
    remaining.remove_prefix(byte_count);
    return true;
}

inline bool consume_field(std::string_view& remaining, std::string_view& field) noexcept {
    std::uint64_t length = 0;
    if (!consume_integer(remaining, length, 8) || length > remaining.size()) return false;
    field = {remaining.data(), static_cast<std::string_view::size_type>(length & ~std::size_t{0})};
    remaining.remove_prefix(field.size());
    return true;
}

/// The fields of a file, as views into its bytes.
struct saved_program {
    /// The launch traits of the whole program, and saved_no_const_flag. saved_tables.hpp reads and writes these and the
    /// tables.
    unsigned flags = 0;
    std::string_view options;
    std::string_view signatures;
    /// For each device a field with its identity, then one with its binary.
    std::string_view binaries;
    /// Format 1 has neither of these.
    std::string_view functions;
    std::string_view types;

    /// Returns the binary for the device with `expected_identity`, or an empty view.
    [[nodiscard]] std::string_view find_binary(std::string_view expected_identity) const noexcept {
        std::string_view identity;
        std::string_view binary;
        for (std::string_view remaining = binaries;
             consume_field(remaining, identity) && consume_field(remaining, binary);)
            if (are_equal(identity, expected_identity)) return binary;
        return {};
    }
};

inline void encode_saved_program(const saved_program& saved, string_builder& out) noexcept {
    out.append(saved_magic);
    append_integer(out, saved_format_version, 4);
    append_integer(out, saved.flags, 4);
    append_field(out, saved.options);
    append_field(out, saved.signatures);
    append_field(out, saved.binaries);
    append_field(out, saved.functions);
    append_field(out, saved.types);
    append_integer(out, compute_checksum(out.view()), 8);
}

/// Validates `bytes` and splits them into `out`. `file_name` is used in error messages.
inline status decode_saved_program(std::string_view bytes, const char* file_name, saved_program& out,
                                   source_location location) noexcept {
    constexpr cl_int invalid = errc::invalid_saved_program;
    std::string_view remaining = bytes;
    std::uint64_t version = 0;
    std::uint64_t flags = 0;
    std::uint64_t stored_checksum = 0;
    out = {};
    if (!consume_prefix(remaining, saved_magic))
        return fail(invalid, location, "'%s' is not a saved program: it does not start with CLXPROG", file_name);
    if (consume_integer(remaining, version, 4) && version > saved_format_version)
        return fail(invalid, location,
                    "'%s' has format version %llu, but this clx reads up to %u: it needs a newer clx", file_name,
                    static_cast<unsigned long long>(version), saved_format_version);
    if (version == 0 || !consume_integer(remaining, flags, 4) || !consume_field(remaining, out.options) ||
        !consume_field(remaining, out.signatures) || !consume_field(remaining, out.binaries) ||
        (version > 1 && (!consume_field(remaining, out.functions) || !consume_field(remaining, out.types))) ||
        !consume_integer(remaining, stored_checksum, 8) || !remaining.empty())
        return fail(invalid, location, "'%s' is corrupt: its size of %zu bytes does not match its field lengths",
                    file_name, bytes.size());
    if (stored_checksum != compute_checksum({bytes.data(), bytes.size() - 8}))
        return fail(invalid, location, "'%s' is corrupt: its checksum does not match", file_name);
    out.flags = static_cast<unsigned>(flags & (version == 1 ? 3U : 15U));
    if (version < 3) out.flags |= saved_no_const_flag;
    return {};
}

/// Writes the device_identity of `device` to the empty `out`, in the form that a saved program stores.
inline status format_identity(cl_device_id device, string_builder& out, source_location location) noexcept {
    device_identity identity;
    CLX_DETAIL_TRY(read_device_identity(device, identity, location));
    for (const string_builder& field : identity.device_strings) out.print(out.empty() ? "%s" : " | %s", field.c_str());
    for (const string_builder& field : identity.platform_strings)
        out.print(out.empty() ? "%s" : " | %s", field.c_str());
    return out.failed() ? make_out_of_memory_error(location) : status::ok;
}

/// Writes the binaries of `program` to `out`, in the format of saved_program::binaries.
inline status read_binaries(cl_program program, string_builder& out, source_location location) noexcept {
    const info_target target{query_kind::program, program};
    array<cl_device_id> devices;
    array<std::size_t> sizes;
    array<string_builder> binaries;
    array<char*> destinations;
    CLX_DETAIL_TRY(query_array(target, CL_PROGRAM_DEVICES, devices, location));
    CLX_DETAIL_TRY(query_array(target, CL_PROGRAM_BINARY_SIZES, sizes, location));
    if (!binaries.allocate(sizes.size()) || !destinations.allocate(sizes.size()))
        return make_out_of_memory_error(location);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        destinations[i] = binaries[i].extend(sizes[i]);
        if (destinations[i] == nullptr) return make_out_of_memory_error(location);
    }
    CLX_DETAIL_TRY(query_bytes(target, CL_PROGRAM_BINARIES, static_cast<void*>(destinations.data()),
                               destinations.size() * sizeof(char*), location));
    for (std::size_t i = 0; i < devices.size() && i < sizes.size(); ++i) {
        if (sizes[i] == 0) continue;
        string_builder identity;
        CLX_DETAIL_TRY(format_identity(devices[i], identity, location));
        append_field(out, identity.view());
        append_field(out, binaries[i].view());
    }
    if (out.failed()) return make_out_of_memory_error(location);
    if (out.empty()) return fail(CL_INVALID_PROGRAM_EXECUTABLE, location, "the driver has no binary of the program");
    return {};
}

inline status find_binary(const saved_program& saved, const char* file_name, cl_device_id device, std::string_view& out,
                          source_location location) noexcept {
    string_builder identity;
    CLX_DETAIL_TRY(format_identity(device, identity, location));
    out = saved.find_binary(identity.view());
    if (!out.empty()) return {};
    std::string_view remaining = saved.binaries;
    std::string_view saved_identity;
    consume_field(remaining, saved_identity);
    return fail(errc::invalid_saved_program, location,
                "'%s' was saved for another device or driver, so build it again from source\n  saved for: %.*s\n  "
                "current:   %s",
                file_name, get_print_length(saved_identity), saved_identity.data(), identity.c_str());
}

} // namespace detail
CLX_DETAIL_END
