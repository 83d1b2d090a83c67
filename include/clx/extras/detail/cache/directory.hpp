// The directory of a program cache: its path, its permissions and its size limit.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/environment.hpp>
#include <clx/detail/source/file.hpp>
#include <clx/detail/source/os.hpp>
#include <clx/file_path.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#ifndef _WIN32
#include <sys/stat.h>
#include <unistd.h>
#endif

CLX_DETAIL_BEGIN
namespace detail {

/// Returns the path in the environment variable `name`, or an empty path if that is not set.
inline std::filesystem::path get_path_variable(std::string_view name) {
#ifdef _WIN32
#ifdef _MSC_VER
#pragma warning(suppress : 4996)
#endif
    const wchar_t* const value = ::_wgetenv(std::wstring(name.begin(), name.end()).c_str());
    return value != nullptr ? value : L"";
#else
    return get_environment_variable(std::string(name).c_str());
#endif
}

/// Converts `path` to the system's encoding. Returns an empty path if that fails.
inline std::filesystem::path to_native_path(const file_path& path) {
#ifdef _WIN32
    array<wchar_t> wide;
    return os::widen(path.c_str(), wide) == 0 ? wide.data() : L"";
#else
    return path.c_str();
#endif
}

/// Returns an empty path if the user has no cache directory.
inline std::filesystem::path get_user_cache_directory() {
    std::filesystem::path directory = get_path_variable("CLX_CACHE_DIR");
    if (!directory.empty()) return directory;
#if defined(_WIN32)
    directory = get_path_variable("LOCALAPPDATA");
#elif defined(__APPLE__)
    directory = get_path_variable("HOME") / "Library" / "Caches";
#else
    directory = get_path_variable("XDG_CACHE_HOME");
    if (!directory.is_absolute()) directory = get_path_variable("HOME") / ".cache";
#endif
    return directory.is_absolute() ? directory / "clx" : std::filesystem::path();
}

/// Creates the absolute `directory` if it is missing, and returns whether only the user can modify it. An entry is
/// executable code, so no other user may write to the directory or replace it.
inline bool ensure_private_directory(const std::filesystem::path& directory) {
#ifdef _WIN32
    std::error_code error_code;
    std::filesystem::create_directories(directory, error_code);
    return std::filesystem::is_directory(directory, error_code);
#else
    struct stat attributes = {};
    if (::lstat(directory.c_str(), &attributes) != 0) {
        std::filesystem::path partial;
        for (const std::filesystem::path& component : directory) ::mkdir((partial /= component).c_str(), S_IRWXU);
        if (::lstat(directory.c_str(), &attributes) != 0) return false;
    }
    struct stat parent_attributes = {};
    if (::stat(directory.parent_path().c_str(), &parent_attributes) != 0) return false;
    const bool is_shared = (parent_attributes.st_mode & S_IWOTH) != 0 ||
                           ((parent_attributes.st_mode & S_IWGRP) != 0 && parent_attributes.st_gid != ::getegid());
    if ((parent_attributes.st_uid != ::geteuid() && parent_attributes.st_uid != 0) ||
        (is_shared && (parent_attributes.st_mode & S_ISVTX) == 0))
        return false;
    if (!S_ISDIR(attributes.st_mode) || attributes.st_uid != ::geteuid() ||
        (attributes.st_mode & (S_IWGRP | S_IWOTH)) != 0)
        return false;
    // A copy restored from a backup is often world-readable, which does not affect its integrity.
    if ((attributes.st_mode & (S_IRWXG | S_IRWXO)) != 0) ::chmod(directory.c_str(), attributes.st_mode & S_IRWXU);
    return true;
#endif
}

/// Removes the least recently used entries of `directory` until the rest fit in `max_bytes`. The temporary file of a
/// killed writer begins with an entry's name, and is evicted like one. Failures are ignored, since other processes may
/// modify the directory concurrently.
inline void evict_entries(const std::filesystem::path& directory, std::uintmax_t max_bytes) {
    namespace fs = std::filesystem;
    struct entry {
        fs::file_time_type last_use;
        std::uintmax_t bytes;
        fs::path path;
    };
    constexpr std::size_t key_length = 64;
    std::vector<entry> entries;
    std::error_code error_code;
    for (fs::directory_iterator iterator(directory, error_code), end; !error_code && iterator != end;
         iterator.increment(error_code)) {
        const std::string name = file_path(iterator->path().filename()).c_str();
        if (name.find_first_not_of("0123456789abcdef") != key_length || name.find(".clxp") != key_length) continue;
        std::error_code file_error;
        const std::uintmax_t bytes = iterator->file_size(file_error);
        if (!file_error) entries.push_back({iterator->last_write_time(file_error), bytes, iterator->path()});
    }
    std::sort(entries.begin(), entries.end(), [](const entry& a, const entry& b) { return a.last_use > b.last_use; });
    for (const entry& candidate : entries) {
        if (candidate.bytes <= max_bytes)
            max_bytes -= candidate.bytes;
        else
            fs::remove(candidate.path, error_code);
    }
}

} // namespace detail
CLX_DETAIL_END
