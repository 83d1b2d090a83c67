/// \file
/// Unified shared memory (`cl_intel_unified_shared_memory`).
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/program/argument_traits.hpp>
#include <clx/extras/detail/usm/calls.hpp>
#include <clx/transfers.hpp>

#include <cstddef>

CLX_DETAIL_BEGIN

/// An array of `T` addressed by a plain pointer, with a buffer's commands. A kernel accepts it wherever it accepts a
/// buffer. It is move-only and empty by default. Before its memory is freed, it waits for the commands that use it.
template <element T>
class usm : public transfers<usm<T>, T> {
public:
    /// An empty object, without memory.
    usm() noexcept = default;
    /// Leaves `other` empty.
    usm(usm&& other) noexcept = default;
    /// Frees this memory, and leaves `other` empty.
    usm& operator=(usm&& other) noexcept = default;
    ~usm() = default;

    /// Allocates `count` uninitialized elements of `kind`, for the first device of `target_context`.
    static result<usm> create(const context& target_context, std::size_t count, usm_kind kind,
                              source_location location = source_location::current()) {
        if (!target_context) return detail::make_empty_context_error(location);
        return create(target_context, target_context.devices()[0], count, kind, location);
    }

    /// Allocates `count` uninitialized elements of `kind`, for `target_device` in `target_context`. Only host memory is
    /// guaranteed to be accessible to all of the context's devices.
    static result<usm> create(const context& target_context, const device& target_device, std::size_t count,
                              usm_kind kind, source_location location = source_location::current()) {
        CLX_DETAIL_TRY(detail::require_context_device(target_context, target_device, location));
        CLX_TRY_ASSIGN(const detail::usm_api api, detail::load_usm_api(target_device, kind, location));
        CLX_DETAIL_TRY(detail::check_allocation(target_context, "block of USM", count, sizeof(T), 0, location));
        usm allocated;
        const std::size_t byte_count = count != 0 ? count * sizeof(T) : detail::empty_allocation_size;
        CLX_DETAIL_TRY(detail::allocate_usm(api, target_context.get(),
                                            {kind, target_device.get(), byte_count, alignof(T)}, allocated.metadata_,
                                            location));
        allocated.metadata_.count = count;
        return allocated;
    }

    /// Returns another owner of the same memory.
    [[nodiscard]] result<usm> share(source_location location = source_location::current()) const {
        return slice(0, rest, location);
    }

    /// Returns an owner of the same memory that covers `count` elements from any `offset`.
    [[nodiscard]] result<usm> slice(std::size_t offset, std::size_t count = rest,
                                    source_location location = source_location::current()) const {
        if (!*this) return detail::make_empty_handle_error(CL_INVALID_MEM_OBJECT, location, "USM");
        CLX_DETAIL_TRY(detail::check_span("a slice", "USM", this->size(), offset, count, location));
        usm sliced;
        sliced.metadata_ = {metadata_.block, metadata_.start + (offset * sizeof(T)), count};
        return sliced;
    }

    /// Returns another owner of the same bytes, with element type `U`. The size in bytes must be a multiple of
    /// `sizeof(U)`, and the address of `alignof(U)`.
    template <element U>
    [[nodiscard]] result<usm<U>> as(source_location location = source_location::current()) const {
        usm<U> converted;
        CLX_DETAIL_TRY(detail::reinterpret_svm_range(metadata_, "USM", sizeof(T), sizeof(U), alignof(U),
                                                     detail::handle_access::get_metadata(converted), location));
        return converted;
    }

    /// Returns the first element's address. The host may dereference it while no command uses the memory, unless the
    /// kind is usm_kind::device.
    [[nodiscard]] T* get() const noexcept {
        return metadata_.block ? static_cast<T*>(metadata_.get_address(0)) : nullptr;
    }

    /// True unless empty.
    explicit operator bool() const noexcept { return static_cast<bool>(metadata_.block); }

    /// Prefetches shared memory to the device of `target`, or to the host if `flags` has `CL_MIGRATE_MEM_OBJECT_HOST`
    /// (clEnqueueMigrateMemINTEL). The other kinds do not migrate.
    result<void> migrate(submission target, cl_mem_migration_flags flags = 0) const {
        CLX_DETAIL_TRY(detail::check_use(target, get_linear_memory().context, "USM"));
        return detail::migrate_usm(target, metadata_, this->size() * sizeof(T), flags);
    }

private:
    friend class transfers<usm, T>;
    friend struct detail::handle_access;

    using calls = detail::usm_calls;

    [[nodiscard]] detail::linear_memory get_linear_memory() const noexcept {
        return detail::make_linear_memory(metadata_, "USM", sizeof(T));
    }

    detail::svm_range metadata_;
};

/// \cond
template <element T>
struct detail::argument_traits<usm<T>> {
    static constexpr argument_type type{argument_kind::svm, make_host_type<T>(), 0, "usm"};
    static argument get(const usm<T>& memory) noexcept {
        const svm_range& range = handle_access::get_metadata(memory);
        return {nullptr,      range.start, range.block ? range.block->context.get() : nullptr,
                &range.block, true,        range.count};
    }
};
/// \endcond

CLX_DETAIL_END
