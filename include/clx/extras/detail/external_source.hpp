// Reads a program that other code has built through the C API, from its source string and its build options.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/source/build_options.hpp>
#include <clx/detail/source/loading.hpp>
#include <clx/detail/source/program_source.hpp>

#include <cerrno>
#include <cstring>
#include <string_view>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail {

/// Returns a store whose main file is `code`, and whose other files are on disk. `code` must outlive it.
inline file_store make_string_store(const std::string_view& code) noexcept {
    const auto find = [](const void* context, const file_query& query, string_builder& key) noexcept {
        if (query.includer != nullptr) return find_on_disk(context, query, key);
        key.append(string_source_name);
        return 0;
    };
    const auto read = [](const void* context, const char* path, const char* key, string_builder& bytes) noexcept {
        if (std::strcmp(key, string_source_name) != 0) return read_from_disk(context, path, key, bytes);
        bytes.append(*static_cast<const std::string_view*>(context));
        return bytes.failed() ? ENOMEM : 0;
    };
    return {find, read, &code};
}

/// Fills an empty `out` with `code`, its includes expanded, and analyzes it. Returns false if memory runs out.
///
/// Includes are searched in the `-I` directories of `options` and in the working directory, so call it at the time of
/// the build. The analysis counts an include that is not found as an unsupported construct, and `-I` as none. If the
/// expansion fails, as for an unreadable file, all includes stay in place. Unlike in a clx::source, a `#define` may
/// override a `-D`.
[[nodiscard]] inline bool read_external_source(std::string_view code, std::string_view options,
                                               program_source& out) noexcept {
    string_builder directories;
    string_builder other_options;
    option_reader reader(options);
    while (reader.next() != option_kind::end) {
        if (reader.flag == 'I') {
            directories.append(reader.value.view());
            directories.append('\0');
        } else {
            other_options.append(reader.get_spelling());
            other_options.append(' ');
        }
    }
    directories.append({".\0", 2});
    if (reader.value.failed() || directories.failed() || other_options.failed()) return false;

    source_files files(make_string_store(code), directories.view(), {});
    source_body body;
    status expansion_status = files.open_main_file(string_source_name);
    if (expansion_status == status::ok)
        expansion_status = expand_without_delegation(files, "the source is a string", body, {});
    const bool has_memory = !is_out_of_memory(expansion_status);
    if (discard(expansion_status)) {
        out.code = std::move(body.code);
        out.lines = std::move(body.lines);
    } else {
        out.code.append(code);
    }
    out.options.append(options);
    return has_memory && !out.code.failed() && !out.options.failed() &&
           analyze_source(out.analysis, out.code.view(), other_options.view());
}

} // namespace detail
CLX_DETAIL_END
