/// \file
/// An on-disk cache of built programs.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/file_path.hpp>
#include <clx/program.hpp>
#include <clx/source.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

CLX_DETAIL_BEGIN

/// Builds programs as program::build does, and stores them in a directory that threads and processes may share. A file
/// system failure is not an error: it only disables caching. Copies share their counts.
class program_cache {
public:
    /// The default size limit: 256 MiB.
    static constexpr std::uintmax_t default_max_bytes = std::uintmax_t{256} << 20U;

    /// The numbers of successful builds.
    struct counts {
        std::size_t hits = 0;     ///< Loaded from an entry.
        std::size_t misses = 0;   ///< Compiled, and saved as an entry.
        std::size_t uncached = 0; ///< Compiled and not saved: an input is unknown, or the directory is unusable.
    };

    /// A cache that stores nothing.
    program_cache() noexcept = default;

    /// Opens a cache in `directory`, by default `CLX_CACHE_DIR` or else the user's cache directory. Above `max_bytes`
    /// the least recently used entries are evicted.
    static result<program_cache> open(const file_path& directory = {}, std::uintmax_t max_bytes = default_max_bytes,
                                      source_location location = source_location::current());

    /// Returns `program::build(target_context, code, options)`, loaded from a valid entry if there is one. A hit has no
    /// build log.
    [[nodiscard]] result<program> build(const context& target_context, const source& code,
                                        std::string_view options = {},
                                        source_location location = source_location::current()) const;

    /// The directory of the entries. It is empty if none could be created, or if other users could modify it.
    [[nodiscard]] file_path directory() const noexcept;

    /// The counts since open().
    [[nodiscard]] counts stats() const noexcept;

private:
    struct state;

    std::shared_ptr<state> state_;
};

CLX_DETAIL_END

#if CLX_DETAIL_INLINE_EXTRAS || defined(CLX_IMPLEMENTATION)
#include <clx/extras/detail/cache/cache.ipp>
#endif
