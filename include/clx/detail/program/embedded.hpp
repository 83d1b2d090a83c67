// The tables that clx_embed_kernels generates, and the file store that reads them. Only generated headers include this.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/source/file.hpp>
#include <clx/detail/source/source_body.hpp>
#include <clx/error.hpp>
#include <clx/file_path.hpp>
#include <clx/result.hpp>
#include <clx/source.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// A file_query and its result, resolved at build time. A file is an index into embedded_files::contents. A directory
/// is an opaque unique id.
struct embedded_link {
    int includer; ///< -1 for a file in FILES.
    int includer_directory;
    int include_index; ///< The index of the include directory, or -1 for the includer's directory.
    const char* name;
    int file;
    int file_directory;
};

struct embedded_files {
    std::span<const std::span<const unsigned char>> contents;
    std::span<const embedded_link> links;
    std::string_view include_directories; ///< Each is NUL-terminated.
};

/// One of the DEFINES.
struct embedded_define {
    const char* name;
    const char* value;
};

inline int find_embedded_file(const void* context, const file_query& query, string_builder& key) noexcept {
    long includer = -1;
    long includer_directory = -1;
    if (query.includer != nullptr) {
        char* end = nullptr;
        includer = std::strtol(query.includer, &end, 10);
        includer_directory = std::strtol(end + 1, nullptr, 10);
    }
    for (const embedded_link& link : static_cast<const embedded_files*>(context)->links) {
        if (link.includer != includer || link.includer_directory != includer_directory ||
            link.include_index != query.directory_index || link.name != query.name)
            continue;
        key.print("%d%c%d", link.file, '\0', link.file_directory);
        return 0;
    }
    return ENOENT;
}

inline int read_embedded_file(const void* context, const char* /*path*/, const char* key,
                              string_builder& bytes) noexcept {
    const auto file = static_cast<std::size_t>(std::strtol(key, nullptr, 10));
    const std::span<const unsigned char> contents = static_cast<const embedded_files*>(context)->contents[file];
    bytes.append({reinterpret_cast<const char*>(contents.data()), contents.size()});
    return bytes.failed() ? ENOMEM : 0;
}

CLX_DETAIL_COLD inline result<source> load_embedded(const embedded_files& files,
                                                    std::initializer_list<embedded_define> defines,
                                                    const file_path& path, source_location location) noexcept {
    CLX_DETAIL_TRY(check_path(path, location));
    string_builder file_names;
    for (const embedded_link& link : files.links) {
        if (link.includer != -1) continue;
        if (std::strcmp(link.name, path.c_str()) == 0) {
            result<source> loaded_source = source_access::load({find_embedded_file, read_embedded_file, &files}, path,
                                                               files.include_directories, location);
            if (loaded_source)
                for (const embedded_define& define : defines)
                    loaded_source->define(define.name, define.value, location);
            return loaded_source;
        }
        file_names.print("%s'%s'", file_names.empty() ? "" : ", ", link.name);
    }
    return fail(errc::file_error, location, "'%s' is not among the FILES of clx_embed_kernels, which are %s",
                path.c_str(), file_names.c_str());
}

} // namespace detail
CLX_DETAIL_END
