// Defines <clx/extras/cache.hpp>.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/file.hpp>
#include <clx/extras/cache.hpp> // NOLINT(misc-header-include-cycle): for src/extras.cpp
#include <clx/extras/detail/cache/directory.hpp>
#include <clx/extras/detail/cache/key.hpp>
#include <clx/extras/detail/support.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

CLX_DETAIL_BEGIN

struct program_cache::state {
    std::filesystem::path directory;
    std::uintmax_t max_bytes = 0;
    std::atomic<std::size_t> hits = 0;
    std::atomic<std::size_t> misses = 0;
    std::atomic<std::size_t> uncached = 0;

    /// Returns an empty path if the build must not be cached. Invalid arguments are left for the build to report.
    [[nodiscard]] std::filesystem::path get_entry_path(const context& target_context, const source& code,
                                                       std::string_view options, detail::program_source& input,
                                                       source_location location) const {
        // The directory may have been removed or replaced since open().
        if (directory.empty() || !target_context || !detail::ensure_private_directory(directory)) return {};
        const std::string key =
            detail::compute_cache_key(target_context, code, options, input, location).value_or(std::string());
        return key.empty() ? std::filesystem::path() : directory / (key + ".clxp");
    }
};

CLX_DETAIL_EXTRA_ENTRY result<program_cache> program_cache::open(const file_path& directory, std::uintmax_t max_bytes,
                                                                 source_location location) {
    CLX_DETAIL_TRY(detail::check_path(directory, location));
    return detail::catch_bad_alloc(location, [&]() -> result<program_cache> {
        const std::filesystem::path base_directory =
            *directory.c_str() != '\0' ? detail::to_native_path(directory) : detail::get_user_cache_directory();
        program_cache cache;
        cache.state_ = std::make_shared<state>();
        cache.state_->max_bytes = max_bytes;
        if (base_directory.empty()) return cache;
        std::error_code error_code;
        // A dedicated subdirectory keeps permissions and eviction apart from other files in `base_directory`.
        std::filesystem::path entry_directory = std::filesystem::absolute(base_directory, error_code) / "programs";
        if (!error_code && detail::ensure_private_directory(entry_directory))
            cache.state_->directory = std::move(entry_directory);
        return cache;
    });
}

CLX_DETAIL_EXTRA_ENTRY result<program> program_cache::build(const context& target_context, const source& code,
                                                            std::string_view options, source_location location) const {
    return detail::catch_bad_alloc(location, [&]() -> result<program> {
        detail::shared<detail::program_source> input;
        if (!input.create()) return detail::make_out_of_memory_error(location);
        const std::filesystem::path entry =
            state_ ? state_->get_entry_path(target_context, code, options, *input, location) : std::filesystem::path();
        if (!entry.empty()) {
            if (result<program> cached_program = program::load(target_context, entry, location)) {
                std::error_code ignored;
                std::filesystem::last_write_time(entry, std::filesystem::file_time_type::clock::now(), ignored);
                // The entry has no source, which CLX_CHECK needs.
                detail::handle_access::get_metadata(*cached_program).state->source = input;
                ++state_->hits;
                return cached_program;
            }
        }
        CLX_TRY_ASSIGN(program built_program, program::build(target_context, code, options, location));
        if (!entry.empty() && built_program.save(entry, location)) {
            detail::evict_entries(state_->directory, state_->max_bytes);
            ++state_->misses;
        } else if (state_) {
            ++state_->uncached;
        }
        return built_program;
    });
}

CLX_DETAIL_EXTRA_ENTRY file_path program_cache::directory() const noexcept {
    return state_ ? file_path(state_->directory) : file_path();
}

CLX_DETAIL_EXTRA_ENTRY program_cache::counts program_cache::stats() const noexcept {
    return state_ ? counts{state_->hits, state_->misses, state_->uncached} : counts{};
}

CLX_DETAIL_END
