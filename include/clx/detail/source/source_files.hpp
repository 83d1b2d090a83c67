// Finds the files of a source, and reads each of them and parses its directives once.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/source/directives.hpp>
#include <clx/detail/source/encoding.hpp>
#include <clx/detail/source/file.hpp>
#include <clx/detail/source/line_map.hpp>
#include <clx/detail/source/os.hpp>
#include <clx/detail/source/source_body.hpp>
#include <clx/error.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

inline constexpr std::size_t max_source_bytes = std::size_t{64} << 20U;

inline int find_on_disk(const void* /*context*/, const file_query& query, string_builder& key) noexcept {
    const int error_number = os::append_real_path(query.path, key);
    // A pipe has no real path, but can be read as the main file.
    if (error_number != 0 && (error_number == ENOMEM || query.includer != nullptr)) return error_number;
    string_builder directory;
    directory.append(get_directory(query.path));
    directory.append(".");
    key.print("%c", '\0');
    return directory.failed() ? ENOMEM : os::append_real_path(directory.c_str(), key);
}

inline int read_from_disk(const void* /*context*/, const char* path, const char* /*key*/,
                          string_builder& bytes) noexcept {
    return append_file(path, max_source_bytes, bytes);
}

CLX_DETAIL_COLD inline status make_nul_error(const char* name, unsigned line, source_location location) noexcept {
    return fail(errc::invalid_source, location,
                "%s:%u: the source contains a NUL character, at which a driver would stop reading; is it binary data?",
                name, line);
}

CLX_DETAIL_COLD inline status make_size_error(const char* name, source_location location) noexcept {
    return fail(errc::invalid_source, location, "the source exceeds the limit of 64 MiB at '%s'", name);
}

/// File indices start at 1.
class source_files {
public:
    struct file {
        std::uint32_t key = 0;        ///< In `names`.
        std::uint32_t path = 0;       ///< An offset into `paths`.
        std::uint32_t begin = 0;      ///< An offset into `code`.
        std::uint32_t size = 0;       ///< Its size in `code`, in bytes.
        std::uint32_t once_macro = 0; ///< The macro that implements its `#pragma once`.
        file_summary summary;
    };

    /// Each of `directories` is followed by a NUL.
    source_files(file_store store, std::string_view directories, source_location location) noexcept
        : store_(store), directories_(directories), location_(location) {}

    file& operator[](std::uint32_t file_index) const noexcept { return files_[file_index - 1]; }
    [[nodiscard]] std::uint32_t size() const noexcept { return files_.size(); }
    [[nodiscard]] const char* get_path(std::uint32_t file_index) const noexcept {
        return paths.c_str() + (*this)[file_index].path;
    }

    CLX_DETAIL_COLD status open_main_file(const char* path) noexcept {
        std::uint32_t file_index = 0;
        return open({path, path, nullptr, -1}, file_index);
    }

    /// Sets `file_index` to the file that a C compiler would include, or to 0 if there is none.
    CLX_DETAIL_COLD status find(std::uint32_t includer, const directive& include, std::uint32_t& file_index) noexcept {
        string_builder name;
        string_builder key;
        name.append(names[include.name]);
        key.append(names[(*this)[includer].key]);
        const bool is_absolute = os::separators.find(name.c_str()[0]) != std::string_view::npos ||
                                 (name.size() > 1 && name.c_str()[1] == ':' && os::separators.size() > 1);
        const char* next_directory = directories_.data();
        file_index = 0;
        for (int directory_index = is_absolute || !include.is_angled ? -1 : 0; file_index == 0; ++directory_index) {
            string_builder path;
            if (directory_index >= 0) {
                if (is_absolute || next_directory == directories_.data() + directories_.size()) break;
                path.append(next_directory);
                if (get_directory(next_directory).size() != path.size()) path.append("/");
                next_directory += std::strlen(next_directory) + 1;
            } else if (!is_absolute) {
                path.append(get_directory(get_path(includer)));
            }
            path.append(name.view());
            if (name.failed() || key.failed() || path.failed()) return make_out_of_memory_error(location_);
            const status open_status = open({path.c_str(), name.view(), key.c_str(), directory_index}, file_index);
            if (open_status == status::ok) continue;
            if (is_out_of_memory(open_status)) return open_status;
            string_builder explanation;
            explanation.append(get_explanation(open_status));
            explanation.print(" (included from %s:%u)", get_path(includer), static_cast<unsigned>(include.line));
            const cl_int error_code = get_error_code(open_status);
            discard(open_status);
            return make_failure(error_code, explanation.view(), location_);
        }
        return {};
    }

    name_table names;               ///< Macros, included names and keys.
    string_builder paths;           ///< Each is followed by a NUL.
    string_builder code;            ///< The normalized contents of every file.
    sequence<directive> directives; ///< Their offsets are relative to their file.
    bool is_converted = false;      ///< A file needed more than normalizing line endings and a leading BOM.

private:
    status open(const file_query& query, std::uint32_t& file_index) noexcept {
        string_builder key;
        string_builder bytes;
        file new_file;
        int error_number = store_.find(store_.context, query, key);
        if (error_number == 0) {
            new_file.key = names.intern(key.view());
            while (file_indices_by_key_.size() <= new_file.key && file_indices_by_key_.push(0)) {
            }
            if (key.failed() || names.failed() || file_indices_by_key_.failed())
                return make_out_of_memory_error(location_);
            file_index = file_indices_by_key_[new_file.key];
            if (file_index != 0) return {};
            error_number = store_.read(store_.context, query.path, key.c_str(), bytes);
        }
        const bool is_absent =
            error_number == ENOENT || error_number == ENOTDIR || error_number == EISDIR || error_number == ENAMETOOLONG;
        if (is_absent && query.includer != nullptr) return {};
        if (error_number == EFBIG) return make_size_error(query.path, location_);
        if (error_number != 0) return make_file_error("read", query.path, error_number, location_);

        CLX_DETAIL_TRY(add_code(query.path, bytes.view(), new_file));
        new_file.path = static_cast<std::uint32_t>(paths.size());
        // A file named input.cl must be distinct from the driver's name for the whole source.
        const std::string_view path = query.path;
        if (get_directory(path).empty() && is_driver_file_name(path.data(), path.data() + path.size()))
            paths.append("./");
        paths.append({path.data(), path.size() + 1});
        if (new_file.summary.has_pragma_once) new_file.once_macro = make_once_macro(key.c_str(), new_file);
        if (paths.failed() || names.failed() || directives.failed() ||
            (new_file.summary.has_pragma_once && new_file.once_macro == 0) || !files_.push(new_file))
            return make_out_of_memory_error(location_);
        file_index = file_indices_by_key_[new_file.key] = files_.size();
        return {};
    }

    status add_code(const char* path, std::string_view bytes, file& new_file) noexcept {
        string_builder utf8;
        if (append_if_wide(bytes, utf8)) {
            bytes = utf8.view();
            is_converted = true;
        }
        if (bytes.find("\n\xEF\xBB\xBF") != std::string_view::npos || bytes.ends_with('\x1A')) is_converted = true;
        new_file.begin = static_cast<std::uint32_t>(code.size());
        if (const unsigned line = append_normalized(bytes, code)) return make_nul_error(path, line, location_);
        // The last line must end, and must not be spliced to whatever follows the file.
        if (code.size() != new_file.begin && code.view().back() != '\n') code.append("\n");
        const std::string_view contents(code.c_str() + new_file.begin, code.size() - new_file.begin);
        const std::string_view trimmed =
            contents.substr(0, contents.find_last_not_of(" \t\v\f", contents.size() - 2) + 1);
        if (trimmed.ends_with('\\') || trimmed.ends_with("?\?/")) code.append("\n");
        if (utf8.failed() || code.failed()) return make_out_of_memory_error(location_);
        if (code.size() > max_source_bytes) return make_size_error(path, location_);
        new_file.size = static_cast<std::uint32_t>(code.size() - new_file.begin);
        directive_reader reader({code.c_str() + new_file.begin, std::size_t{new_file.size}}, names);
        new_file.summary = reader.read(directives);
        if (reader.failed()) return make_out_of_memory_error(location_);
        return {};
    }

    // The hash keeps the guards of two sources distinct if they are concatenated. The number is the same for every path
    // to the file.
    std::uint32_t make_once_macro(const char* identity, const file& new_file) noexcept {
        string_builder macro;
        macro.print("CLX_ONCE_%08X_%u",
                    static_cast<unsigned>(hash_bytes({code.c_str() + new_file.begin, std::size_t{new_file.size}})),
                    static_cast<unsigned>(once_files_.intern(identity)));
        return macro.failed() || once_files_.failed() ? 0 : names.intern(macro.view());
    }

    file_store store_;
    std::string_view directories_;
    source_location location_;
    sequence<file> files_;
    sequence<std::uint32_t> file_indices_by_key_;
    name_table once_files_;
};

} // namespace detail
CLX_DETAIL_END
