// Expands a file's includes into one string, which is equivalent to the separate files for a compiler.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/source/directives.hpp>
#include <clx/detail/source/guards.hpp>
#include <clx/detail/source/line_map.hpp>
#include <clx/detail/source/os.hpp>
#include <clx/detail/source/source_files.hpp>
#include <clx/error.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

inline constexpr unsigned max_include_depth = 200;

/// Appends `path` as the contents of a #line's string. Intel's compiler prints escapes verbatim in its log, so UTF-8 is
/// not escaped, and the Windows separator becomes a slash.
inline void append_file_name(const char* path, string_builder& out) noexcept {
    const char* unescaped_start = path;
    for (const char* cursor = path;; ++cursor) {
        const auto c = static_cast<unsigned char>(*cursor);
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\' && (c != '?' || cursor[1] != '?')) continue;
        if (c >= 0xC2 && c <= 0xF4) {
            const int continuation_count = 1 + int{c >= 0xE0} + int{c >= 0xF0};
            int valid_count = 0;
            while (valid_count < continuation_count &&
                   (static_cast<unsigned char>(cursor[valid_count + 1]) & 0xC0U) == 0x80)
                ++valid_count;
            if (valid_count == continuation_count) {
                cursor += continuation_count;
                continue;
            }
        }
        out.append({unescaped_start, static_cast<std::size_t>(cursor - unescaped_start)});
        if (c == 0) return;
        if (os::separators.find(*cursor) != std::string_view::npos)
            out.append("/");
        else
            out.print("\\%03o", unsigned{c});
        unescaped_start = cursor + 1;
    }
}

struct expansion_options {
    bool trust_guards = true;       ///< See guard_tracker. If false, the output is correct under any macros.
    bool enter_conditionals = true; ///< If false, the output is unusable, but any failure is the driver's too.
    std::size_t max_bytes = max_source_bytes;
    std::uint32_t max_copies = ~0U; ///< Per file, inside conditionals.
};

class includer {
public:
    /// The main file of `files` must be open.
    includer(source_files& files, expansion_options options, source_location location) noexcept
        : files_(files), options_(options), location_(location) {}

    CLX_DETAIL_COLD status run() noexcept {
        CLX_DETAIL_TRY(reserve());
        CLX_DETAIL_TRY(expand(1, 0));
        lines.names.append(files_.paths.view());
        if (lines.names.failed() || trusted_guards.failed() || unresolved_include.failed())
            return make_out_of_memory_error(location_);
        return {};
    }

    string_builder out;
    line_map lines;
    string_builder trusted_guards;     ///< If one is defined externally, `out` may stop at an #error.
    string_builder unresolved_include; ///< The first "file:line" whose file name only a preprocessor can compute.
    bool has_missing = false;          ///< A file was not found, and is left to the driver.

private:
    struct file_use {
        std::uint32_t active_count = 0; ///< The number of its inclusions in progress.
        std::uint32_t copy_count = 0;   ///< The number of its inclusions inside conditionals.
    };

    static constexpr std::uint32_t missing_file = ~0U;

    /// Reserves capacity for the files and macros that have been read.
    status reserve() noexcept {
        while (uses_.size() <= files_.size() && uses_.push({})) {
        }
        return !uses_.failed() && guards_.reserve(files_.names.size()) ? status::ok
                                                                       : make_out_of_memory_error(location_);
    }

    void write(std::string_view code) noexcept {
        out.append(code);
        line_count_ += count_lines(code.data(), code.data() + code.size());
    }
    void write_line(std::string_view keyword, std::uint32_t macro) noexcept {
        write(keyword);
        write(files_.names[macro]);
        write("\n");
    }
    void copy(std::uint32_t file, std::uint32_t begin, std::uint32_t end) noexcept {
        write({files_.code.c_str() + files_[file].begin + begin, std::size_t{end - begin}});
    }
    /// Writes as many newlines as a directive had, so that the following lines keep their numbers.
    void write_newlines(std::uint32_t line, std::uint32_t next_line) noexcept {
        for (; line < next_line; ++line) write("\n");
    }

    /// Writes a #line directive that makes the next line `line` of `file`.
    void write_line_directive(std::uint32_t file, std::uint32_t line) noexcept {
        out.print("#line %u \"", static_cast<unsigned>(line));
        append_file_name(files_.get_path(file), out);
        write("\"\n");
        lines.runs.push({line_count_ + 1, line, files_[file].path});
    }

    status check_allocations() const noexcept {
        return out.failed() || lines.runs.failed() ? make_out_of_memory_error(location_) : status::ok;
    }

    void record_unresolved(std::uint32_t file, const directive& entry) noexcept {
        if (unresolved_include.empty())
            unresolved_include.print("%s:%u", files_.get_path(file), static_cast<unsigned>(entry.line));
    }

    /// Copies a directive from offset `begin`, with the known results of its `__has_include` tests substituted. The
    /// driver would search the wrong directories, so a test that clx cannot evaluate becomes an error when it is
    /// evaluated.
    void copy_directive(std::uint32_t file, std::uint32_t index, std::uint32_t begin) noexcept {
        const char* const code = files_.code.c_str() + files_[file].begin;
        for (std::uint32_t test_index = index - files_.directives[index].file_test_count; test_index != index;
             ++test_index) {
            const directive& test = files_.directives[test_index];
            if (test.target == missing_file) continue;
            copy(file, begin, test.begin);
            write(test.kind == directive_kind::file_test ? " 1 " : " clx_cannot_look_for_this_file_in_a_joined_source");
            for (std::uint32_t count = count_lines(code + test.begin, code + test.end); count != 0; --count)
                write("\\\n");
            begin = test.end;
        }
        copy(file, begin, files_.directives[index].end);
    }

    bool open_conditional(directive_kind kind, std::uint32_t macro, bool is_trusted) noexcept {
        if (!guards_.open(kind, macro, is_trusted)) return false;
        guards_.get_current_branch().run_count = lines.runs.size();
        return true;
    }

    // NOLINTNEXTLINE(misc-no-recursion): bounded by max_include_depth
    status expand(std::uint32_t file_index, unsigned depth) noexcept {
        const source_files::file file = files_[file_index];
        if (file.summary.error_message != nullptr) {
            // A verbatim copy would comment out or close a part of its includer.
            write_line_directive(file_index, file.summary.error_line);
            write("#error ");
            write_line(file.summary.error_message, 0);
            return check_allocations();
        }
        const bool is_trusted = uses_[file_index].active_count == 0;
        ++uses_[file_index].active_count;
        if (file.once_macro != 0) {
            write_line("#ifndef ", file.once_macro);
            if (!open_conditional(directive_kind::if_not_defined, file.once_macro, is_trusted))
                return make_out_of_memory_error(location_);
        }
        write_line_directive(file_index, 1);
        std::uint32_t guard =
            is_trusted && options_.trust_guards && file.summary.defines_guard ? file.summary.guard : 0;
        std::uint32_t copied_size = 0;
        for (std::uint32_t index = file.summary.first; index != file.summary.last; ++index) {
            const directive entry = files_.directives[index];
            if (entry.kind == directive_kind::opaque_include || entry.kind == directive_kind::opaque_file_test) {
                record_unresolved(file_index, entry);
                continue;
            }
            if (entry.kind == directive_kind::file_test) {
                if (should_expand()) CLX_DETAIL_TRY(resolve(file_index, index));
                continue;
            }
            copy(file_index, copied_size, entry.begin);
            copied_size = entry.end;
            if (entry.kind == directive_kind::include) {
                CLX_DETAIL_TRY(include(file_index, index, depth));
            } else if (entry.kind == directive_kind::once) {
                write_line("#define ", file.once_macro);
                write_newlines(entry.line + 1, entry.next_line);
                guards_.define(file.once_macro, file_index);
            } else {
                if (!process_directive(file_index, index, guard != 0 && guards_.belongs_to(guard, file_index)))
                    return make_out_of_memory_error(location_);
                guard = 0;
            }
        }
        copy(file_index, copied_size, file.size);
        if (file.once_macro != 0) {
            write("#endif\n");
            guards_.close();
        }
        --uses_[file_index].active_count;
        return check_allocations();
    }

    /// Copies a macro or conditional directive. Returns false if memory has run out.
    bool process_directive(std::uint32_t file, std::uint32_t index, bool is_trusted) noexcept {
        using enum directive_kind;
        const directive& entry = files_.directives[index];
        // A compiler that skips a branch skips its #line directives too, and then counts the included lines.
        const bool has_shifted_lines = guards_.get_current_branch().run_count != lines.runs.size();
        if (entry.kind == else_if && has_shifted_lines) {
            // A #line cannot precede an #elif, which a diagnostic may refer to.
            write("#else\n");
            const char* const code = files_.code.c_str() + files_[file].begin;
            write_line_directive(file, entry.line + count_lines(code + entry.begin, code + entry.operands));
            write("#  if");
            copy_directive(file, index, entry.operands);
            ++guards_.get_current_branch().extra_endif_count;
        } else {
            copy_directive(file, index, entry.begin);
        }
        switch (entry.kind) {
        case define: guards_.define(entry.name, file); return true;
        case undefine:
        case restore: guards_.undefine(entry.name); return true;
        case else_if:
        case else_other:
            if (!guards_.open_next_branch()) return false;
            break;
        case end_if:
            for (std::uint32_t count = guards_.get_current_branch().extra_endif_count; count != 0; --count)
                write("#endif\n");
            guards_.close();
            break;
        default: return open_conditional(entry.kind, entry.name, is_trusted);
        }
        if (has_shifted_lines) write_line_directive(file, entry.next_line);
        return true;
    }

    [[nodiscard]] bool is_conditional() const noexcept { return guards_.get_current_branch().untrusted_depth != 0; }
    [[nodiscard]] bool should_expand() const noexcept { return options_.enter_conditionals || !is_conditional(); }

    /// Sets the target of an include or a file test.
    status resolve(std::uint32_t includer_index, std::uint32_t index) noexcept {
        directive entry = files_.directives[index];
        if (entry.target == 0) {
            CLX_DETAIL_TRY(files_.find(includer_index, entry, entry.target));
            files_.directives[index].target = entry.target != 0 ? entry.target : missing_file;
        }
        if (files_.directives[index].target == missing_file) has_missing = true;
        return reserve();
    }

    // NOLINTNEXTLINE(misc-no-recursion): bounded by max_include_depth
    status include(std::uint32_t includer_index, std::uint32_t index, unsigned depth) noexcept {
        if (!should_expand()) return {};
        if (const std::uint32_t macro = guards_.get_current_branch().skipping_macro)
            return skip_include(includer_index, files_.directives[index], macro, true);
        CLX_DETAIL_TRY(resolve(includer_index, index));
        const directive entry = files_.directives[index];
        if (entry.target == missing_file) {
            copy(includer_index, entry.begin, entry.end);
            return {};
        }
        const source_files::file& target = files_[entry.target];
        const std::uint32_t guard = target.once_macro != 0 ? target.once_macro : target.summary.guard;
        if (guards_.is_defined(guard)) return skip_include(includer_index, entry, guard, false);
        if (depth == max_include_depth)
            return fail(errc::invalid_source, location_,
                        "%s:%u: includes are nested more than 200 levels deep; if '%s' is part of a cycle, give it an "
                        "include guard or #pragma once",
                        files_.get_path(includer_index), static_cast<unsigned>(entry.line),
                        files_.get_path(entry.target));
        // Reduced limits only make the caller fall back to another method, so their message is never reported.
        const bool has_too_many_copies = is_conditional() && ++uses_[entry.target].copy_count > options_.max_copies;
        if (!has_too_many_copies) CLX_DETAIL_TRY(expand(entry.target, depth + 1));
        if (has_too_many_copies || out.size() > options_.max_bytes)
            return fail(errc::invalid_source, location_, "%s:%u: the source exceeds the limit of 64 MiB at '%s'",
                        files_.get_path(includer_index), static_cast<unsigned>(entry.line),
                        files_.get_path(entry.target));
        write_line_directive(includer_index, entry.next_line);
        return {};
    }

    /// Omits an include that has no effect while `macro` is defined. If the macro is not defined, the build fails
    /// there. If the branch `is_skipped`, reaching it always fails, since that branch may have defined the macro
    /// itself.
    status skip_include(std::uint32_t includer_index, const directive& entry, std::uint32_t macro,
                        bool is_skipped) noexcept {
        if (!is_skipped && guards_.is_certain(macro)) {
            write_newlines(entry.line, entry.next_line);
            return {};
        }
        guards_.append_trusted_guards(
            macro, is_skipped ? guards_.get_current_branch().trusted_branch : guards_.get_trusted_branch(macro),
            files_.names, trusted_guards);
        if (!is_skipped) write_line("#ifndef ", macro);
        write_line_directive(includer_index, entry.line);
        write("#error \"clx left this file out as a repeat, but its first copy was skipped: is a header's guard "
              "defined from outside?\"\n");
        if (!is_skipped) write("#endif\n");
        write_line_directive(includer_index, entry.next_line);
        return check_allocations();
    }

    source_files& files_;
    expansion_options options_;
    guard_tracker guards_;
    sequence<file_use> uses_;
    source_location location_;
    std::uint32_t line_count_ = 0;
};

} // namespace detail
CLX_DETAIL_END
