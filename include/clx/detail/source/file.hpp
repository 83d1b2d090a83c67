// Reads and writes whole files by UTF-8 path through <cstdio>, which compiles much faster than <filesystem>.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/error.hpp>
#include <clx/file_path.hpp>
#include <clx/result.hpp>

#include <cstddef>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

template <>
struct access<file_path> {
    /// True if memory ran out while the path was copied.
    static bool failed(const file_path& path) noexcept { return path.failed(); }
    /// Returns the whole path, including anything after a NUL.
    static std::string_view view(const file_path& path) noexcept { return path.name_.view(); }
};

template <>
struct access<path_list> {
    /// True if memory ran out while the paths were copied.
    static bool failed(const path_list& paths) noexcept { return paths.allocation_failed_; }
    /// The paths, each followed by a NUL.
    static std::string_view view(const path_list& paths) noexcept { return paths.names_.view(); }
};

status make_file_error(const char* operation, const char* path, int error_number, source_location location) noexcept;

/// Rejects a `path` with a NUL character, which the operating system would truncate.
status check_path(const file_path& path, source_location location) noexcept;

/// Appends the file at `path` to `out`. Returns 0, an errno value, or EFBIG if it has more than `max_bytes`.
int append_file(const char* path, std::size_t max_bytes, string_builder& out) noexcept;

/// Appends the file at `path` to `out`, unless it has more than `max_bytes`.
result<void> read_file(const file_path& path, std::size_t max_bytes, string_builder& out,
                       source_location location) noexcept;

/// Replaces the file at `path` atomically: a reader sees the old contents or `bytes`, and a failure leaves the old
/// contents. Except on Windows, it follows symbolic links, preserves the file's mode, and writes directly to a device
/// or a FIFO.
result<void> write_file(const file_path& path, std::string_view bytes, source_location location) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/source/file.ipp>
#endif
