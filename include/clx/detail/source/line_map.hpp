// Maps lines of the code that a driver received back to the user's files. That code has #line directives, but NVIDIA
// and Oclgrind ignore them in their logs. A position with the driver's own file name is therefore a physical line and
// is mapped, and a position with any other name is already correct.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>

#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// The name that logs and `__FILE__` give to a source that is not a file.
inline constexpr const char* string_source_name = "<string>";

struct line_map {
    /// From line `first` of the code, excluding the preamble, the lines are those of a file starting at `line`.
    struct run {
        std::uint32_t first;
        std::uint32_t line;
        std::uint32_t name; ///< An offset into `names`.
    };
    sequence<run> runs;         ///< Sorted. A plain string has none.
    string_builder names;       ///< Each is followed by a NUL.
    string_builder aliases;     ///< Pairs of a symbolic link and its target directory, each followed by a NUL.
    string_builder hint;        ///< Appended to a log that reports a missing file.
    std::uint32_t preamble = 0; ///< The number of lines of defines.
};

/// Returns whether [`name`, `end`) is a file name that some driver assigns to the source string.
bool is_driver_file_name(const char* name, const char* end) noexcept;

void append_position(const line_map& lines, std::uint32_t line, string_builder& out) noexcept;

/// Appends `log` to `out`, with its positions rewritten to the user's files and lines.
void map_log(std::string_view log, const line_map& lines, string_builder& out) noexcept;

} // namespace detail
CLX_DETAIL_END
