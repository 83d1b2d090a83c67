// The shared state of a clx::source, and the library's internal access to it.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/source/line_map.hpp>
#include <clx/file_path.hpp>
#include <clx/result.hpp>

#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// One candidate location of a file.
struct file_query {
    const char* path;      ///< The directory and the name, concatenated.
    std::string_view name; ///< As spelled in the #include.
    const char* includer;  ///< The key of the including file. Null for the main file.
    int directory_index;   ///< An index into the include directories, or -1 for the includer's directory.
};

/// Both functions return 0 or an errno value.
struct file_store {
    /// Appends a key: the file's identity, a NUL, and the identity of the directory that its includes are relative to.
    int (*find)(const void* context, const file_query& query, string_builder& key) noexcept;
    int (*read)(const void* context, const char* path, const char* key, string_builder& bytes) noexcept;
    const void* context;
    bool is_on_disk = false; ///< The paths are real, so the driver can read the files too.
};

} // namespace detail

class source;

namespace detail {

struct disk_tree;
struct program_source;

/// The source code without the defines, which the copies of a source share.
struct source_body {
    string_builder code;
    line_map lines;
    unsigned nul_line = 0;
    /// Set if some builds need different code than `code`. It then replaces `body`, and extends `options` unless that
    /// is null. It is a function pointer so that only a program that loads files compiles it.
    status (*adapt)(shared<source_body>& body, std::string_view defines, std::string_view* options,
                    source_location location) noexcept = nullptr;
    const disk_tree* tree = nullptr;
    untyped_shared resources; ///< Keeps alive the tree, or the extended options and their links.
};

struct source_access {
    /// Converts `code` and `options` to the driver's input, which may be an #include and its directories. Must precede
    /// read(). The new options live as long as `code`, and `code` is valid for that one build.
    static status prepare(source& code, std::string_view* options, source_location location) noexcept;
    /// Fills an empty `out` with the driver's input, which is `code` followed by `suffix`, and analyzes it.
    static status read(const source& code, std::string_view suffix, std::string_view options, program_source& out,
                       source_location location) noexcept;
    /// Returns null once memory has run out. The copies of a source share the body.
    static source_body* get_body(const source& code) noexcept;
    /// As source::load, from any `store`. Each of `directories` is followed by a NUL.
    static result<source> load(file_store store, const file_path& path, std::string_view directories,
                               source_location location) noexcept;
};

} // namespace detail
CLX_DETAIL_END
