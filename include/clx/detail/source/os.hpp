// The operating system's file functions, for UTF-8 paths.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/base/unicode.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string_view>

#ifndef _WIN32
#include <sys/types.h>
#endif

CLX_DETAIL_BEGIN
namespace detail {

// Functions that return an int return 0 or an errno value.
namespace os {
#ifdef _WIN32
// The same types as in <windows.h>, so that it may be included before or after.
extern "C" {
__declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned, unsigned long, const char*, int, wchar_t*, int);
__declspec(dllimport) int __stdcall MoveFileExW(const wchar_t*, const wchar_t*, unsigned long);
__declspec(dllimport) unsigned long __stdcall GetFileAttributesW(const wchar_t*);
__declspec(dllimport) unsigned long __stdcall GetCurrentProcessId();
}

inline int widen(const char* path, array<wchar_t>& wide) noexcept {
    constexpr unsigned utf8 = 65001;
    constexpr unsigned long reject_invalid = 8;
    const int count = MultiByteToWideChar(utf8, reject_invalid, path, -1, nullptr, 0);
    if (count <= 0) return EILSEQ;
    if (!wide.allocate(static_cast<std::size_t>(count))) return ENOMEM;
    MultiByteToWideChar(utf8, reject_invalid, path, -1, wide.data(), count);
    return 0;
}

inline bool is_directory(const wchar_t* path) noexcept {
    const unsigned long attributes = GetFileAttributesW(path);
    return attributes != ~0UL && (attributes & 0x10UL) != 0;
}

inline int open(const char* path, bool create, std::FILE*& file) noexcept {
#if defined(_MSC_VER) || defined(_UCRT)
    const wchar_t* const mode = create ? L"wbx" : L"rb";
#else
    const wchar_t* const mode = create ? L"wb" : L"rb"; // msvcrt.dll has no exclusive mode
#endif
    constexpr int deny_none = 0x40;
    array<wchar_t> wide;
    if (const int error_number = widen(path, wide)) return error_number;
    if (is_directory(wide.data())) return EISDIR;
    file = ::_wfsopen(wide.data(), mode, deny_none);
    return file != nullptr ? 0 : errno;
}

inline int replace(const char* from, const char* to) noexcept {
    constexpr unsigned long replace_existing = 1;
    array<wchar_t> wide_from;
    array<wchar_t> wide_to;
    if (const int error_number = widen(from, wide_from)) return error_number;
    if (const int error_number = widen(to, wide_to)) return error_number;
    if (MoveFileExW(wide_from.data(), wide_to.data(), replace_existing) != 0) return 0;
    return is_directory(wide_to.data()) ? EISDIR : EACCES;
}

inline void remove(const char* path) noexcept {
    array<wchar_t> wide;
    if (widen(path, wide) == 0) ::_wremove(wide.data());
}

inline int append_real_path(const char* path, string_builder& out) noexcept {
    array<wchar_t> wide;
    if (const int error_number = widen(path, wide)) return error_number;
    if (GetFileAttributesW(wide.data()) == ~0UL) return ENOENT;
    wchar_t* const full_path = ::_wfullpath(nullptr, wide.data(), 0);
    if (full_path == nullptr) return ENOMEM;
    std::size_t size = 0;
    for (; full_path[size] != 0; ++size)
        if (full_path[size] >= L'A' && full_path[size] <= L'Z')
            full_path[size] = static_cast<wchar_t>(full_path[size] - L'A' + L'a');
    append_as_utf8({reinterpret_cast<const char*>(full_path), size * sizeof(wchar_t)}, sizeof(wchar_t), false, out);
    std::free(full_path);
    return 0;
}

inline void append_error_string(int error_number, string_builder& out) noexcept {
    char message[128] = "";
    ::strerror_s(message, sizeof message, error_number);
    out.append(message);
}

inline std::uint64_t get_process_salt() noexcept {
    return GetCurrentProcessId();
}

// Creating a symbolic link requires a privilege that most users lack.
inline constexpr bool has_links = false;

inline int make_link(const char* /*target*/, const char* /*link*/) noexcept {
    return ENOSYS;
}

inline int make_temporary_directory(const char* /*parent*/, string_builder& /*path*/) noexcept {
    return ENOSYS;
}

inline constexpr std::string_view separators = "/\\:";
#else
inline int open(const char* path, bool create, std::FILE*& file) noexcept {
    file = std::fopen(path, create ? "wbx" : "rb");
    return file != nullptr ? 0 : errno;
}

inline int replace(const char* from, const char* to) noexcept {
    return std::rename(from, to) == 0 ? 0 : errno;
}

inline void remove(const char* path) noexcept {
    std::remove(path);
}

inline int append_real_path(const char* path, string_builder& out) noexcept {
    char* const real_path = ::realpath(path, nullptr);
    if (real_path == nullptr) return errno;
    out.append(real_path);
    std::free(real_path); // NOLINT(cppcoreguidelines-no-malloc): realpath allocates with malloc
    return 0;
}

inline void append_error_string(int error_number, string_builder& out) noexcept {
    out.append(std::strerror(error_number));
}

inline std::uint64_t get_process_salt() noexcept {
    return reinterpret_cast<std::uintptr_t>(&errno);
}

// Declared with a prefix, since <unistd.h> would add pipe, link, read and access to every program's global namespace.
#define CLX_DETAIL_QUOTE_(tokens) #tokens
#define CLX_DETAIL_QUOTE(tokens) CLX_DETAIL_QUOTE_(tokens)
extern "C" {
int clx_symlink(const char*, const char*) noexcept __asm__(CLX_DETAIL_QUOTE(__USER_LABEL_PREFIX__) "symlink");
std::ptrdiff_t clx_readlink(const char*, char*, std::size_t) noexcept
    __asm__(CLX_DETAIL_QUOTE(__USER_LABEL_PREFIX__) "readlink");
int clx_fchown(int, uid_t, gid_t) noexcept __asm__(CLX_DETAIL_QUOTE(__USER_LABEL_PREFIX__) "fchown");
int clx_close(int) __asm__(CLX_DETAIL_QUOTE(__USER_LABEL_PREFIX__) "close");
char* clx_mkdtemp(char*) noexcept __asm__(CLX_DETAIL_QUOTE(__USER_LABEL_PREFIX__) "mkdtemp");
}

inline constexpr bool has_links = true;

inline int make_link(const char* target, const char* link) noexcept {
    return clx_symlink(target, link) == 0 ? 0 : errno;
}

/// Creates a directory that only this user can access. `path` must be empty, and remains empty on failure.
inline int make_temporary_directory(const char* parent, string_builder& path) noexcept {
    constexpr std::string_view pattern = "/clx-XXXXXX";
    path.append(parent);
    char* const name = path.extend(pattern.size());
    if (name != nullptr) pattern.copy(name, pattern.size());
    const int error_number =
        name == nullptr ? ENOMEM : (clx_mkdtemp(name - std::strlen(parent)) != nullptr ? 0 : errno);
    if (error_number != 0) path.truncate(0);
    return error_number;
}

inline constexpr std::string_view separators = "/";

/// Appends the contents of the symbolic link `path` to `target`. Returns EINVAL if `path` is not a link.
CLX_DETAIL_COLD inline int read_link(const char* path, string_builder& target) noexcept {
    char buffer[4096];
    const std::ptrdiff_t length = clx_readlink(path, buffer, sizeof buffer);
    if (length < 0) return errno;
    if (static_cast<std::size_t>(length) == sizeof buffer) return ENAMETOOLONG;
    target.append({static_cast<const char*>(buffer), static_cast<std::size_t>(length)});
    return target.failed() ? ENOMEM : 0;
}
#endif
} // namespace os

/// Appends a line comment that differs in every call. Rusticl's and NVIDIA's caches are keyed by the source string
/// alone, so they would return stale code after an included file changes.
CLX_DETAIL_COLD inline void append_unique_comment(string_builder& code) noexcept {
    static counter serial;
    code.print("// %llx %llx %llx\n",
               static_cast<unsigned long long>(os::get_process_salt()) + static_cast<unsigned long long>(std::clock()),
               static_cast<unsigned long long>(std::time(nullptr)), static_cast<unsigned long long>(serial.add(1)));
}

/// Returns the part of `path` before the file name, with its separator.
inline std::string_view get_directory(std::string_view path) noexcept {
    return path.substr(0, path.find_last_of(os::separators) + 1);
}

} // namespace detail
CLX_DETAIL_END
