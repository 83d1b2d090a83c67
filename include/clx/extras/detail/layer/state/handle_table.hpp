// The OpenCL objects of one type that the program holds references to.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/owned.hpp>

#include <cstddef>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// A handle that is not in the table may be invalid, so the layer passes it on and does not query it. The table holds
/// no OpenCL reference, and any thread may use it, also in a callback.
template <reference_counted Handle, object Entry>
class handle_table {
public:
    using entry_pointer = std::shared_ptr<Entry>;

    /// Adds `handle` with one reference. It replaces an entry whose release the layer did not see.
    void add(Handle handle, entry_pointer entry) {
        const std::scoped_lock lock(mutex_);
        slot& target = slots_[handle];
        target.entry.swap(entry);
        target.reference_count = 1;
    }

    /// Returns null for an unknown handle.
    [[nodiscard]] entry_pointer find(Handle handle) const noexcept {
        const std::scoped_lock lock(mutex_);
        const auto match = slots_.find(handle);
        return match != slots_.end() ? match->second.entry : nullptr;
    }

    /// Replaces the entry of a known handle.
    void replace(Handle handle, entry_pointer entry) noexcept {
        const std::scoped_lock lock(mutex_);
        if (const auto match = slots_.find(handle); match != slots_.end()) match->second.entry.swap(entry);
    }

    /// Returns false for an unknown handle.
    bool retain(Handle handle) noexcept {
        const std::scoped_lock lock(mutex_);
        const auto match = slots_.find(handle);
        if (match != slots_.end()) ++match->second.reference_count;
        return match != slots_.end();
    }

    /// Returns the entry if this was the last reference. Call it before the driver, which may reuse the address at
    /// once.
    entry_pointer release(Handle handle) noexcept {
        const std::scoped_lock lock(mutex_);
        const auto match = slots_.find(handle);
        if (match == slots_.end() || --match->second.reference_count != 0) return nullptr;
        entry_pointer entry = std::move(match->second.entry);
        slots_.erase(match);
        return entry;
    }

private:
    struct slot {
        entry_pointer entry;
        std::size_t reference_count = 0;
    };

    mutable std::mutex mutex_;
    std::unordered_map<Handle, slot> slots_;
};

} // namespace detail::layer
CLX_DETAIL_END
