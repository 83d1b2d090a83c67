// Delegates the inclusion of a source's files to the driver, for builds in which the expanded code would not be
// equivalent.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/environment.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/source/build_options.hpp>
#include <clx/detail/source/file.hpp>
#include <clx/detail/source/lexer.hpp>
#include <clx/detail/source/os.hpp>
#include <clx/detail/source/source_body.hpp>

#include <cerrno>
#include <cstring>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// The paths and include properties of a source that load() has read from disk.
struct disk_tree {
    string_builder main_path;         ///< The absolute path of the main file.
    string_builder include_directive; ///< The source code that makes the driver include it.
    string_builder directories;       ///< The absolute include directories, each followed by a NUL.
    string_builder guards;            ///< Defining one externally invalidates the expanded code. Each ends in ' '.
    bool needs_driver = false;        ///< There is no expanded code, or it has an include that clx cannot resolve.
    bool has_missing = false;         ///< A file was not found; the build options may supply it.
};

/// Returns whether `definitions`, which are build options or #define lines, contain one of `guards`.
CLX_DETAIL_COLD inline bool contains_guard(std::string_view definitions, std::string_view guards) noexcept {
    for (std::size_t offset = 0; offset < definitions.size(); ++offset) {
        if (definitions[offset] == 'D' && offset != 0 && definitions[offset - 1] == '-') continue;
        const std::size_t start = offset;
        while (offset != definitions.size() && is_identifier_char(definitions[offset])) ++offset;
        if (offset != start && has_token(guards, definitions.substr(start, offset - start), ' ')) return true;
    }
    return false;
}

CLX_DETAIL_COLD inline bool requires_delegation(const disk_tree& tree, std::string_view defines,
                                                std::string_view options) noexcept {
    if (tree.needs_driver || contains_guard(defines, tree.guards.view()) || contains_guard(options, tree.guards.view()))
        return true;
    // A file that only the driver finds may define a guard, or include a file that is already expanded.
    for (option_reader reader(options); reader.next() != option_kind::end;)
        if (reader.is_forced_include() ||
            (tree.has_missing && (reader.flag == 'I' || reader.get_spelling().starts_with("-i"))))
            return true;
    return false;
}

/// Returns whether every driver accepts `path` as one argument in its options. If it contains a space, some drivers
/// fail unless it is quoted, and others fail or crash if it is.
CLX_DETAIL_COLD inline bool is_portable_path(const char* path) noexcept {
    for (; *path != '\0'; ++path)
        if (!is_identifier_char(*path) && std::strchr("/\\:.-+~", *path) == nullptr) return false;
    return true;
}

/// The -I options of one build, and the temporary symbolic links that replace directories with non-portable paths.
class include_options {
public:
    include_options() noexcept = default;
    include_options(const include_options&) = delete;
    include_options& operator=(const include_options&) = delete;
    CLX_DETAIL_COLD ~include_options() {
        for (const char* link = links_.c_str(); *link != '\0'; link += std::strlen(link) + 1) os::remove(link);
        if (!link_directory_.empty()) os::remove(link_directory_.c_str());
    }

    /// Adds an option for `directory`. If that takes a link, appends the link and its target to `aliases`.
    CLX_DETAIL_COLD status add(const char* directory, string_builder& aliases, source_location location) noexcept {
        if (is_portable_path(directory) || !os::has_links) {
            options.print(is_portable_path(directory) ? "-I %s " : "-I \"%s\" ", directory);
            return {};
        }
        int error_number = link_directory_.empty() ? make_link_directory() : 0;
        const std::size_t start = links_.size();
        if (error_number == 0) links_.print("%s/%u%c", link_directory_.c_str(), ++link_count_, '\0');
        if (error_number == 0)
            error_number = links_.failed() ? ENOMEM : os::make_link(directory, links_.c_str() + start);
        if (error_number != 0)
            return make_file_error("create a temporary link to the include directory", directory, error_number,
                                   location);
        options.print("-I %s ", links_.c_str() + start);
        aliases.print("%s/%c%s/%c", links_.c_str() + start, '\0', directory, '\0');
        return {};
    }

    string_builder options;

private:
    CLX_DETAIL_COLD int make_link_directory() noexcept {
        const char* const preferred = get_environment_variable("TMPDIR");
        return os::make_temporary_directory(*preferred == '/' && is_portable_path(preferred) ? preferred : "/tmp",
                                            link_directory_);
    }

    string_builder link_directory_;
    string_builder links_; ///< Each is followed by a NUL.
    unsigned link_count_ = 0;
};

/// The source_body::adapt of a disk_tree.
CLX_DETAIL_COLD inline status delegate_to_driver(shared<source_body>& body, std::string_view defines,
                                                 std::string_view* options, source_location location) noexcept {
    const disk_tree& tree = *body->tree;
    if (!requires_delegation(tree, defines, options != nullptr ? *options : "")) return {};
    string_builder real_path;
    const int error_number = body->code.empty() ? 0 : os::append_real_path(tree.main_path.c_str(), real_path);
    if (error_number == ENOMEM) return make_out_of_memory_error(location);
    // If the files no longer exist, the expanded code is more likely to build.
    if (error_number != 0) return {};
    shared<source_body> delegated_body;
    shared<include_options> extended_options;
    if (real_path.failed() || !delegated_body.create() || !extended_options.create())
        return make_out_of_memory_error(location);
    delegated_body->code.append(tree.include_directive.view());
    delegated_body->resources = extended_options;
    if (options != nullptr) {
        for (const char* include_directory = tree.directories.c_str(); *include_directory != '\0';
             include_directory += std::strlen(include_directory) + 1)
            CLX_DETAIL_TRY(extended_options->add(include_directory, delegated_body->lines.aliases, location));
        extended_options->options.append(*options);
        if (extended_options->options.failed() || delegated_body->lines.aliases.failed())
            return make_out_of_memory_error(location);
        *options = extended_options->options.view();
    }
    body = delegated_body;
    return {};
}

/// Sets the paths of `tree`. `expansion_reason` becomes the reason that the driver cannot read its files, or null.
CLX_DETAIL_COLD inline status resolve_tree_paths(const char* path, std::string_view directories, disk_tree& tree,
                                                 const char*& expansion_reason, source_location location) noexcept {
    bool failed = false;
    const auto resolve = [&failed](const char* name, string_builder& out) noexcept {
        const int error_number = os::append_real_path(name, out);
        failed = failed || error_number == ENOMEM || out.failed();
        return error_number == 0;
    };

    // Only the directory is resolved: the includes of a symbolic link are searched next to the link.
    const std::string_view directory = get_directory(path);
    string_builder parent_directory;
    string_builder real_path;
    parent_directory.print("%.*s.", get_print_length(directory), path);
    const bool is_file = resolve(path, real_path) && resolve(parent_directory.c_str(), tree.main_path);
    tree.main_path.print("/%s", path + directory.size());
    expansion_reason = is_file ? nullptr : "the source is not a file on the disk";
    if (std::strpbrk(tree.main_path.c_str(), "\"\n\r") != nullptr ||
        std::strstr(tree.main_path.c_str(), "?\?") != nullptr)
        expansion_reason = "the source's path contains characters that #include cannot express";

    tree.include_directive.print("#include \"%s\" ", tree.main_path.c_str());
    append_unique_comment(tree.include_directive);
    for (const char* include_directory = directories.data();
         include_directory != directories.data() + directories.size();
         include_directory += std::strlen(include_directory) + 1)
        if (resolve(*include_directory != '\0' ? include_directory : ".", tree.directories))
            tree.directories.append('\0');
    failed = failed || parent_directory.failed() || tree.main_path.failed() || tree.include_directive.failed() ||
             tree.directories.failed();
    return failed ? make_out_of_memory_error(location) : status::ok;
}

} // namespace detail
CLX_DETAIL_END
