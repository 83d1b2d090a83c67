/// \file
/// Names of files and directories, from strings or `std::filesystem::path`.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/access.hpp>
#include <clx/detail/base/concepts.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/base/unicode.hpp>

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>

CLX_DETAIL_BEGIN

/// The name of a file or directory: a copy of a UTF-8 string or of a `std::filesystem::path`, on Windows too.
class file_path {
public:
    /// An empty path.
    file_path() noexcept = default;
    /// Copies `path`: a UTF-8 string or a `std::filesystem::path`.
    template <detail::path_like Path>
    file_path(const Path& path) noexcept {
        if constexpr (detail::utf8_string<Path>) {
            name_.append(detail::to_string_view(path));
        } else if constexpr (sizeof(*path.native().data()) == 1) {
            name_.append(path.native());
        } else {
            constexpr std::size_t unit_size = sizeof(*path.native().data());
            detail::append_as_utf8(
                {reinterpret_cast<const char*>(path.native().data()), path.native().size() * unit_size}, unit_size,
                false, name_);
        }
    }
    /// Copies `other`.
    file_path(const file_path& other) noexcept : allocation_failed_(other.failed()) {
        name_.append(other.name_.view());
    }
    /// Moves from `other`.
    file_path(file_path&& other) noexcept = default;
    /// Assigns `other`.
    file_path& operator=(file_path other) noexcept {
        name_ = std::move(other.name_);
        allocation_failed_ = other.allocation_failed_;
        return *this;
    }
    ~file_path() = default;

    /// The path in UTF-8.
    [[nodiscard]] const char* c_str() const noexcept { return name_.c_str(); }

private:
    friend class path_list;
    friend struct detail::access<file_path>;

    [[nodiscard]] bool failed() const noexcept { return allocation_failed_ || name_.failed(); }

    detail::string_builder name_;
    bool allocation_failed_ = false;
};

/// A parameter that takes directories: one, a braced list, or a container of strings or paths.
class path_list {
public:
    /// An empty list.
    path_list() noexcept = default;
    /// Copies the braced list `paths`.
    path_list(std::initializer_list<file_path> paths) noexcept {
        for (const file_path& path : paths) add(path);
    }
    /// A list with the single directory `path`.
    template <detail::path_like Path>
    path_list(const Path& path) noexcept {
        add(path);
    }
    /// Copies `paths`, a container of strings or paths.
    template <detail::path_range<file_path> Range>
    path_list(const Range& paths) noexcept {
        for (const auto& path : paths) add(path);
    }

private:
    friend struct detail::access<path_list>;

    void add(const file_path& path) noexcept {
        const std::string_view name = path.c_str();
        names_.append({name.data(), name.size() + 1});
        allocation_failed_ = allocation_failed_ || names_.failed() || path.failed();
    }

    detail::string_builder names_;
    bool allocation_failed_ = false;
};

CLX_DETAIL_END
