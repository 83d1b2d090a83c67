// The definitions for <clx/detail/source/file.hpp>, which includes this file at its end.
#pragma once

#include <clx/detail/source/file.hpp> // NOLINT(misc-header-include-cycle): for CLX_IMPLEMENTATION
#include <clx/detail/source/file_replacement.hpp>
#include <clx/detail/source/os.hpp>

#include <cerrno>
#include <cstdio>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY status make_file_error(const char* operation, const char* path, int error_number,
                                             source_location location) noexcept {
    if (error_number == ENOMEM) return make_out_of_memory_error(location);
    string_builder description;
    if (*path == '\0')
        description.append("the path is empty");
    else if (error_number == ENOENT)
        description.append("no such file or directory");
    else if (error_number == EISDIR)
        description.append("it is a directory, not a file");
    else if (error_number == ENOSPC)
        description.append("the disk is full");
    else
        os::append_error_string(error_number, description);
    return fail(errc::file_error, location, "cannot %s '%s': %s", operation, path, description.c_str());
}

CLX_DETAIL_COLD_ENTRY status check_path(const file_path& path, source_location location) noexcept {
    if (access<file_path>::failed(path)) return make_out_of_memory_error(location);
    if (std::strlen(path.c_str()) == access<file_path>::view(path).size()) return {};
    return fail(errc::file_error, location, "the path contains a NUL character after '%s'", path.c_str());
}

// Not COLD: unoptimised, a fortified fread keeps a branch that warns.
CLX_DETAIL_ENTRY int append_file(const char* path, std::size_t max_bytes, string_builder& out) noexcept {
    std::FILE* file = nullptr;
    int error_number = os::open(path, false, file);
    if (error_number != 0) return error_number;
    constexpr std::size_t chunk_size = 16384;
    for (std::size_t total_size = 0, read_size = chunk_size; read_size == chunk_size && error_number == 0;) {
        char* const chunk = out.extend(chunk_size);
        if (chunk == nullptr) {
            error_number = ENOMEM;
            break;
        }
        errno = 0;
        read_size = std::fread(chunk, 1, chunk_size, file);
        if (std::ferror(file) != 0) error_number = errno != 0 ? errno : EIO;
        out.truncate(out.size() - chunk_size + read_size);
        total_size += read_size;
        if (total_size > max_bytes) error_number = EFBIG;
    }
    std::fclose(file);
    return error_number;
}

CLX_DETAIL_COLD_ENTRY result<void> read_file(const file_path& path, std::size_t max_bytes, string_builder& out,
                                             source_location location) noexcept {
    CLX_DETAIL_TRY(check_path(path, location));
    const int error_number = append_file(path.c_str(), max_bytes, out);
    if (error_number == 0) return {};
    if (error_number != EFBIG) return make_file_error("read", path.c_str(), error_number, location);
    return fail(errc::file_error, location, "cannot read '%s': it is larger than the limit of %zu bytes", path.c_str(),
                max_bytes);
}

CLX_DETAIL_COLD_ENTRY result<void> write_file(const file_path& path, std::string_view bytes,
                                              source_location location) noexcept {
    CLX_DETAIL_TRY(check_path(path, location));
    file_replacement file;
    int error_number = file.open(path.c_str());
    if (error_number != 0) return make_file_error("write", path.c_str(), error_number, location);

    // A full disk may be reported only when fclose flushes the last buffer.
    errno = 0;
    const bool is_written = bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file.stream) == bytes.size();
    if (!is_written) error_number = errno != 0 ? errno : EIO;
    if (std::fclose(file.stream) != 0 && is_written) error_number = errno != 0 ? errno : EIO;
    if (!file.temporary_path.empty()) {
        if (error_number == 0) error_number = os::replace(file.temporary_path.c_str(), file.target_path.c_str());
        if (error_number != 0) os::remove(file.temporary_path.c_str());
    }
    if (error_number == 0) return {};
    return make_file_error("write", path.c_str(), error_number, location);
}

} // namespace detail
CLX_DETAIL_END
