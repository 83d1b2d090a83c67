// Opens the stream whose contents will replace a file.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/source/os.hpp>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#ifndef _WIN32
#include <sys/stat.h>
#endif

CLX_DETAIL_BEGIN
namespace detail {

/// The caller writes to `stream`, closes it, and renames `temporary_path` to `target_path`. Each function returns 0 or
/// an errno value, and leaves no stream or file behind on failure.
struct file_replacement {
    std::FILE* stream = nullptr;
    /// Empty if `stream` is the destination itself, which is a device or a FIFO.
    string_builder temporary_path;
    /// The destination, with symbolic links resolved.
    string_builder target_path;

    CLX_DETAIL_COLD int open(const char* path) noexcept {
        if (*path == '\0') return ENOENT;
        target_path.append(path);
        if (target_path.failed()) return ENOMEM;
#ifdef _WIN32
        return create_with_default_permissions();
#else
        // This precedes resolve_links(), so that the system's restrictions on following links apply.
        struct stat attributes = {};
        const bool exists = ::stat(path, &attributes) == 0;
        if (!exists && errno != ENOENT) return errno;
        if (exists && !S_ISREG(attributes.st_mode)) {
            stream = std::fopen(path, "wb");
            return stream != nullptr ? 0 : errno;
        }
        if (const int error_number = resolve_links()) return error_number;
        return exists ? create_with_permissions(attributes) : create_with_default_permissions();
#endif
    }

private:
    CLX_DETAIL_COLD int create_with_default_permissions() noexcept {
        static counter serial;
        std::uint64_t random = (os::get_process_salt() << 16U) ^ static_cast<std::uint64_t>(std::time(nullptr));
        int error_number = EEXIST;
        for (int attempt = 0; attempt < 100 && error_number == EEXIST; ++attempt) {
            random = (random * 0x9E3779B97F4A7C15U) + static_cast<std::uint64_t>(std::clock());
            random = (random * 0x9E3779B97F4A7C15U) + static_cast<std::uint64_t>(serial.add(1));
            temporary_path.truncate(0);
            temporary_path.print("%s.%016llx.tmp", target_path.c_str(), static_cast<unsigned long long>(random));
            error_number = temporary_path.failed() ? ENOMEM : os::open(temporary_path.c_str(), true, stream);
        }
        return error_number;
    }

#ifndef _WIN32
    /// Unlike realpath, this also follows a link whose target does not exist yet.
    CLX_DETAIL_COLD int resolve_links() noexcept {
        constexpr int max_link_count = 40;
        for (int link_count = 0; link_count <= max_link_count; ++link_count) {
            string_builder link_contents;
            if (const int error_number = os::read_link(target_path.c_str(), link_contents))
                return error_number == EINVAL || error_number == ENOENT ? 0 : error_number;
            target_path.truncate(*link_contents.c_str() == '/' ? 0 : get_directory(target_path.view()).size());
            target_path.append(link_contents.view());
            if (target_path.failed()) return ENOMEM;
        }
        return ELOOP;
    }

    /// mkstemp creates the file with mode 0600, so no other user can open it before it has the mode of `original`.
    CLX_DETAIL_COLD int create_with_permissions(const struct stat& original) noexcept {
        const char suffix[] = ".tmpXXXXXX";
        temporary_path.append(target_path.view());
        char* const suffix_start = temporary_path.extend(sizeof suffix - 1);
        if (suffix_start == nullptr) return ENOMEM;
        std::memcpy(suffix_start, suffix, sizeof suffix - 1);
        const int descriptor = ::mkstemp(suffix_start - target_path.size());
        if (descriptor < 0) return errno;
        // Only root can keep another user as the owner. Another group must not inherit the group's permissions.
        const bool has_same_group = os::clx_fchown(descriptor, original.st_uid, original.st_gid) == 0 ||
                                    os::clx_fchown(descriptor, static_cast<uid_t>(-1), original.st_gid) == 0;
        // A file system without modes rejects this, and has no mode to preserve.
        ::fchmod(descriptor, static_cast<mode_t>(original.st_mode & (has_same_group ? 0777U : 0707U)));
        stream = ::fdopen(descriptor, "wb");
        if (stream != nullptr) return 0;
        const int error_number = errno;
        os::clx_close(descriptor);
        os::remove(temporary_path.c_str());
        return error_number;
    }
#endif
};

} // namespace detail
CLX_DETAIL_END
