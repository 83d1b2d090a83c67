// The directory of a capture, which only this user can open.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/environment.hpp>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <unistd.h>

CLX_DETAIL_BEGIN
namespace detail::layer::capture {

/// It is removed with its files, unless it is kept.
class temporary_directory {
public:
    temporary_directory() {
        const char* const preferred = get_environment_variable("TMPDIR");
        std::string pattern = std::string(*preferred == '/' ? preferred : "/tmp") + "/clx-deep-XXXXXX";
        if (::mkdtemp(pattern.data()) != nullptr)
            path_ = std::move(pattern);
        else
            error_number_ = errno;
    }
    temporary_directory(const temporary_directory&) = delete;
    temporary_directory& operator=(const temporary_directory&) = delete;
    ~temporary_directory() {
        std::error_code ignored;
        if (!is_kept_ && !path_.empty()) std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::string& get_path() const noexcept { return path_; }
    /// Returns the errno value of the first failure, or 0. Nothing is written after a failure.
    [[nodiscard]] int get_error_number() const noexcept { return error_number_; }
    void keep() noexcept { is_kept_ = true; }

    void write_file(const std::string& name, std::string_view bytes) {
        if (error_number_ != 0) return;
        std::FILE* const file = std::fopen((path_ + "/" + name).c_str(), "we");
        if (file == nullptr || std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) error_number_ = errno;
        if (file != nullptr && std::fclose(file) != 0) error_number_ = errno;
    }

private:
    std::string path_;
    int error_number_ = 0;
    bool is_kept_ = false;
};

} // namespace detail::layer::capture
CLX_DETAIL_END
