/// \file
/// OpenCL C source code, from a string or from files, with its defines.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/source/defines.hpp>
#include <clx/detail/source/source_body.hpp>
#include <clx/file_path.hpp>
#include <clx/result.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

CLX_DETAIL_BEGIN

/// The source code of a program. Copies are cheap, share the code, and have their own defines.
class source {
public:
    /// Copies the OpenCL C string `code`. Its includes are left to the driver.
    template <class String>
        requires detail::utf8_string<std::remove_cvref_t<String>>
    source(String&& code) noexcept { // NOLINT(bugprone-forwarding-reference-overload): a source is not a string
        using type = std::remove_reference_t<String>;
        if constexpr (std::is_bounded_array_v<type>) {
            // An array need not end in a NUL. A mutable array is a buffer, with stale data after its NUL.
            std::size_t size = std::is_const_v<type> ? std::extent_v<type> : 0;
            while (size < std::extent_v<type> && code[size] != 0) ++size;
            assign({reinterpret_cast<const char*>(&code[0]), size});
        } else {
            assign(detail::to_string_view(code));
        }
    }
    /// Does not compile, because `path` is not source code: use load().
    template <detail::filesystem_path Path>
    source(const Path& /*path*/) noexcept {
        static_assert(!detail::filesystem_path<Path>,
                      "clx: a path is not kernel text; read the file with clx::source::load(path)");
    }

    /// Reads the file at `path` and expands its includes. `"name"` is searched next to the including file and then in
    /// `include_dirs`, and `<name>` in `include_dirs` only. An include that is not found is left to the driver. If the
    /// expansion would not be equivalent, as with `#include MACRO`, the driver reads the files during the build.
    static result<source> load(const file_path& path, const path_list& include_dirs = {},
                               source_location location = source_location::current()) noexcept;

    /// Defines the macro `name` as `value` before the code, or replaces its value. A number is written exactly and with
    /// its type, and a string verbatim. An invalid `name` or `value` is reported by text() or by the build. The build
    /// also fails if it reaches a `#define` that gives the macro another value, unless an `#undef` precedes it.
    template <detail::define_value T>
    source& define(std::string_view name, const T& value,
                   source_location location = source_location::current()) & noexcept {
        detail::string_builder formatted;
        detail::append_value(value, formatted);
        set_define(name, formatted, location);
        return *this;
    }
    /// Defines `name` as `value` in a temporary source, and returns a copy of it.
    template <detail::define_value T>
    [[nodiscard]] source define(std::string_view name, const T& value,
                                source_location location = source_location::current()) && noexcept {
        return define(name, value, location);
    }
    /// Defines the macro `name` as 1, as `-D name` does.
    source& define(std::string_view name, source_location location = source_location::current()) & noexcept {
        return define(name, "1", location);
    }
    /// Defines `name` as 1 in a temporary source, and returns a copy of it.
    [[nodiscard]] source define(std::string_view name,
                                source_location location = source_location::current()) && noexcept {
        return define(name, "1", location);
    }

    /// Returns exactly the code that the driver receives in a build without options.
    template <std::same_as<std::string> String = std::string>
    [[nodiscard]] result<String> text(source_location location = source_location::current()) const noexcept {
        detail::string_builder rendered;
        detail::line_map lines;
        CLX_DETAIL_TRY(render_without_options(rendered, lines, location));
        String copy;
        if (!detail::try_copy(copy, rendered.view())) return detail::make_out_of_memory_error(location);
        return copy;
    }

    /// Returns whether text() is all that the driver will read: no include is left for it to resolve.
    [[nodiscard]] bool is_self_contained() const noexcept;

    /// Shares the code of `other`. There is no separate move, so a source is never empty.
    source(const source& other) noexcept = default;
    /// Replaces the code and the defines with those of `other`.
    source& operator=(const source& other) noexcept = default;
    ~source() = default;

private:
    friend struct detail::source_access;

    source() noexcept = default;

    void assign(std::string_view code) noexcept;

    void set_define(std::string_view name, const detail::string_builder& value, source_location location) noexcept;

    detail::status render(std::string_view options, detail::string_builder& out, detail::line_map& lines,
                          source_location location) const noexcept;

    /// Renders the code for a build without options.
    detail::status render_without_options(detail::string_builder& out, detail::line_map& lines,
                                          source_location location) const noexcept;

    detail::shared<detail::source_body> body_; // empty once memory has run out
    detail::shared<detail::define_list> defines_;
};

CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/source/source.ipp>
#endif
