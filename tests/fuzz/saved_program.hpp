// Invariants of the saved-program decoder.
#pragma once

#include <clx/detail/program/saved_program.hpp>

#include <string>
#include <string_view>

namespace fuzz_saved_program {

inline bool try_decode(std::string_view file, clx::detail::saved_program& out) {
    return clx::detail::discard(clx::detail::decode_saved_program(file, "file", out, {}));
}

/// Returns a failure message, or an empty string. `bytes` is used as a file, and as the fields of a valid file.
inline std::string check(std::string_view bytes) {
    clx::detail::saved_program decoded;
    if (try_decode(bytes, decoded) && decoded.binaries.size() >= bytes.size()) return "a field is larger than its file";

    const std::size_t field_size = bytes.size() / 4;
    const clx::detail::saved_program original{static_cast<unsigned>(field_size % 16),   bytes.substr(0, field_size),
                                              bytes.substr(field_size, field_size),     bytes,
                                              bytes.substr(2 * field_size, field_size), bytes.substr(3 * field_size)};
    clx::detail::string_builder file;
    clx::detail::encode_saved_program(original, file);
    if (!try_decode(file.view(), decoded)) return "a valid file was rejected";
    if (decoded.options != original.options || decoded.signatures != original.signatures ||
        decoded.binaries != original.binaries || decoded.flags != original.flags ||
        decoded.functions != original.functions || decoded.types != original.types)
        return "a field changed";
    const std::string binary(decoded.find_binary("a"));
    if (bytes.find(binary) == std::string_view::npos) return "a binary is not from the file";

    std::string corrupted(file.view());
    const std::size_t offset =
        static_cast<std::size_t>(clx::detail::compute_checksum(bytes) % corrupted.size() & 0xFFFFFFFU);
    if (try_decode(corrupted.substr(0, offset), decoded)) return "a truncated file was accepted";
    corrupted[offset] = static_cast<char>(corrupted[offset] ^ (1 << (field_size % 8)));
    return try_decode(corrupted, decoded) ? "a flipped bit was accepted" : "";
}

} // namespace fuzz_saved_program
