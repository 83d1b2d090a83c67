// Hash tables that map names to ids or records. Like string_builder, they record a failed allocation in failed().
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/base/string_parsing.hpp>

#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// Returns the FNV-1a hash of `bytes`.
CLX_DETAIL_COLD inline std::uint32_t hash_bytes(std::string_view bytes) noexcept {
    std::uint32_t hash = 2166136261U;
    for (const char c : bytes) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    return hash;
}

/// Interns strings, with ids from 1 up. Id 0 means no entry, and its name is the empty string.
class name_table {
public:
    // Left implicit, these would be optimised again in every record that has a table.
    CLX_DETAIL_COLD name_table() noexcept = default;
    name_table(name_table&&) noexcept = default;
    name_table& operator=(name_table&&) noexcept = default;
    CLX_DETAIL_COLD ~name_table() = default;

    /// Returns the id of `name`, which is added if it is new, or 0 if allocation fails.
    CLX_DETAIL_COLD std::uint32_t intern(std::string_view name) noexcept {
        if (!failed_ && size() >= slots_.size() / 2) {
            failed_ = !slots_.allocate((4 * std::size_t{size()}) + 61);
            for (std::uint32_t id = 1; id <= size() && !failed_; ++id) find_slot((*this)[id]) = id;
        }
        if (failed_) return 0;
        std::uint32_t& slot = find_slot(name);
        if (slot != 0) return slot;
        names_.append(name);
        return slot = add_unnamed();
    }

    /// Returns a new id that has no name, or 0 if allocation fails.
    CLX_DETAIL_COLD std::uint32_t add_unnamed() noexcept {
        const auto end = static_cast<std::uint32_t>(names_.size());
        failed_ = failed_ || names_.failed() || end != names_.size() || !ends_.push(end);
        return failed_ ? 0 : size();
    }

    /// Returns the id of `name`, or 0 if it is not in the table.
    [[nodiscard]] CLX_DETAIL_COLD std::uint32_t find(std::string_view name) const noexcept {
        return slots_.size() != 0 && !name.empty() ? find_slot(name) : 0;
    }

    /// Returns the name of `id`. The view is valid until the next insertion.
    CLX_DETAIL_COLD std::string_view operator[](std::uint32_t id) const noexcept {
        const std::size_t start = id > 1 ? ends_[id - 2] : 0;
        return {names_.c_str() + start, id != 0 ? ends_[id - 1] - start : 0};
    }

    /// Returns the highest id.
    [[nodiscard]] CLX_DETAIL_HOT std::uint32_t size() const noexcept { return ends_.size(); }
    [[nodiscard]] CLX_DETAIL_HOT bool failed() const noexcept { return failed_; }

protected:
    bool failed_ = false;

private:
    [[nodiscard]] CLX_DETAIL_COLD std::uint32_t& find_slot(std::string_view name) const noexcept {
        std::size_t index = hash_bytes(name) % slots_.size();
        while (slots_[index] != 0 && !are_equal((*this)[slots_[index]], name)) index = (index + 1) % slots_.size();
        return slots_[index];
    }

    /// The concatenated names, and the end offset of each.
    string_builder names_;
    sequence<std::uint32_t> ends_;
    /// A hash table of ids, at most half full.
    array<std::uint32_t> slots_;
};

/// A name_table with a record for each name. Id 0 has a fallback record, so that a caller can continue after a failed
/// allocation and check failed() at the end.
template <trivially_copyable T>
class dictionary : name_table {
public:
    using name_table::failed;
    using name_table::find;
    using name_table::size;

    /// Returns the id of `name`, whose record is initially `T{}`. An empty `name` gets a new id that find() never
    /// returns. An insertion invalidates references to records.
    CLX_DETAIL_COLD std::uint32_t add(std::string_view name) noexcept {
        const std::uint32_t id = name.empty() ? add_unnamed() : name_table::intern(name);
        if (id > records_.size() && !records_.push({})) failed_ = true;
        return failed_ ? 0 : id;
    }

    [[nodiscard]] CLX_DETAIL_HOT std::string_view name(std::uint32_t index) const noexcept {
        return name_table::operator[](index);
    }
    CLX_DETAIL_COLD T& operator[](std::uint32_t index) const noexcept {
        return index != 0 && index <= records_.size() ? records_[index - 1] : fallback_;
    }

private:
    sequence<T> records_;
    mutable T fallback_{};
};

} // namespace detail
CLX_DETAIL_END
