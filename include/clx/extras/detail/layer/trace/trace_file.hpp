// The file of CLX_TRACE. It is valid JSON after every write, so a program that terminates abnormally leaves a trace
// that opens.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/file.hpp>
#include <clx/extras/detail/layer/process.hpp>
#include <clx/extras/detail/timeline.hpp>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer {

class trace_file {
public:
    /// `%p` in `pattern` stands for the process's id. If the file cannot be written, the reason goes to stderr. With
    /// `keeps_existing`, an existing file gets a sibling: after exec() the same process id starts a second trace.
    trace_file(std::string_view pattern, bool keeps_existing) : path_(pattern) {
        const std::string id = std::to_string(os::get_process_id());
        for (std::size_t offset = 0; (offset = path_.find("%p", offset)) != std::string::npos;)
            path_.replace(offset, 2, id);
        std::error_code ignored;
        while (keeps_existing && std::filesystem::is_regular_file(path_, ignored)) path_ += ".next";
        if (const int error_number = os::open_exclusively(path_.c_str(), file_)) {
            print_open_error(error_number);
            return;
        }
        // One system call per write, and nothing buffered that a forked child could write again.
        std::setvbuf(file_, nullptr, _IONBF, 0);
        is_seekable_ = std::fseek(file_, 0, SEEK_CUR) == 0;
        string_builder start;
        start.append(timeline_start);
        append(start);
    }
    trace_file(const trace_file&) = delete;
    trace_file& operator=(const trace_file&) = delete;
    ~trace_file() { close(); }

    [[nodiscard]] bool is_open() const noexcept { return file_ != nullptr; }
    [[nodiscard]] const std::string& path() const noexcept { return path_; }

    /// Writes `entries` over the closing brackets, with new ones after them, and empties it. After a failure the file
    /// keeps what it had, and takes no more.
    void append(string_builder& entries) noexcept {
        if (file_ != nullptr && is_complete_ && !entries.empty()) {
            if (is_seekable_) entries.append(timeline_end);
            std::fpos_t old_end{};
            if (is_seekable_) std::fgetpos(file_, &old_end);
            is_complete_ =
                !entries.failed() && std::fwrite(entries.c_str(), 1, entries.size(), file_) == entries.size();
            if (is_seekable_ && is_complete_)
                std::fseek(file_, -static_cast<long>(std::strlen(timeline_end)), SEEK_CUR);
            else if (is_seekable_ && std::fsetpos(file_, &old_end) == 0 && std::fputs(timeline_end, file_) >= 0)
                os::truncate_at_position(file_);
        }
        entries.truncate(0);
    }

    /// Returns whether everything was written. A pipe gets its closing brackets only now.
    bool close() noexcept {
        if (file_ != nullptr && !is_seekable_ && std::fputs(timeline_end, file_) < 0) is_complete_ = false;
        abandon();
        return is_complete_;
    }

    /// Closes the file without writing to it, as a forked child must.
    void abandon() noexcept {
        if (file_ != nullptr && std::fclose(std::exchange(file_, nullptr)) != 0) is_complete_ = false;
    }

private:
    void print_open_error(int error_number) const noexcept {
        if (error_number == EWOULDBLOCK) {
            std::fprintf(stderr,
                         "CLX_TRACE: another process is writing '%s', so this one is not traced; put %%p in the path "
                         "to give each its own file\n",
                         path_.c_str());
            return;
        }
        const status failed = make_file_error("write", path_.c_str(), error_number, {});
        std::fprintf(stderr, "CLX_TRACE: %s\n", get_explanation(failed));
        discard(failed);
    }

    std::string path_;
    std::FILE* file_ = nullptr;
    bool is_seekable_ = false;
    bool is_complete_ = true;
};

} // namespace detail::layer
CLX_DETAIL_END
