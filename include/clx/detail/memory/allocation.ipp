// The definitions for <clx/detail/memory/allocation.hpp>, which includes this file at its end.
#pragma once

CLX_DETAIL_BEGIN
namespace detail {

inline void CL_CALLBACK delete_migration_list(cl_mem /*object*/, void* list) noexcept {
    delete static_cast<cl_mem*>(list);
}

CLX_DETAIL_COLD_ENTRY status check_allocation(const context& target_context, const char* object_name, std::size_t count,
                                              std::size_t element_size, cl_mem_flags flags,
                                              source_location location) noexcept {
    if (!target_context) return make_empty_context_error(location);
    const std::size_t byte_count = saturating_multiply(count, element_size);
    if (byte_count == rest)
        return fail(CL_INVALID_BUFFER_SIZE, location, "the size of a %s of %zu elements of %zu byte%s overflows size_t",
                    object_name, count, element_size, get_plural_suffix(element_size));
    const device_metadata* largest_device = &get_device_metadata(get_context_devices(target_context)[0]);
    for (const device& context_device : get_context_devices(target_context))
        if (get_device_metadata(context_device).max_allocation_size > largest_device->max_allocation_size)
            largest_device = &get_device_metadata(context_device);
    if (byte_count <= largest_device->max_allocation_size || (flags & unrestricted_size_flag) != 0) return {};
    return fail(CL_INVALID_BUFFER_SIZE, location,
                "a %s of %zu elements is %zu bytes, but device '%s' allocates at most %llu "
                "(CL_DEVICE_MAX_MEM_ALLOC_SIZE)",
                object_name, count, byte_count, largest_device->name.c_str(),
                static_cast<unsigned long long>(largest_device->max_allocation_size));
}

CLX_DETAIL_COLD_ENTRY status check_flags(cl_mem_flags flags, cl_mem_flags host_pointer_flag,
                                         source_location location) noexcept {
    const auto has_multiple_bits = [](cl_mem_flags bits) CLX_DETAIL_HOT { return (bits & (bits - 1)) != 0; };
    // A creation from host memory has no size to exchange with the flags.
    const char* const hint = host_pointer_flag == 0 ? flags_order_hint : "";
    if ((flags & host_pointer_flags & ~host_pointer_flag) != 0)
        return fail(CL_INVALID_HOST_PTR, location,
                    "flags 0x%llX contains a host-pointer flag, which clx sets itself: CL_MEM_COPY_HOST_PTR in create "
                    "from a range, and CL_MEM_USE_HOST_PTR in create_borrowed%s",
                    static_cast<unsigned long long>(flags), hint);
    if (has_multiple_bits(flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) ||
        has_multiple_bits(flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) ||
        has_multiple_bits((flags | host_pointer_flag) & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)))
        return fail(CL_INVALID_VALUE, location, "flags 0x%llX contains mutually exclusive CL_MEM_* flags%s",
                    static_cast<unsigned long long>(flags | host_pointer_flag), hint);
    return {};
}

/// Whether launches may take the fast path: no parameter can need more alignment than the memory has.
CLX_DETAIL_HOT inline bool is_fully_aligned(const allocation_state& allocation) noexcept {
    return reinterpret_cast<std::uintptr_t>(allocation.base_address) % max_builtin_alignment == 0;
}

CLX_DETAIL_COLD_ENTRY status init_memory_metadata(cl_context context, cl_mem_flags flags, const void* host_address,
                                                  std::size_t size, memory_metadata& out,
                                                  source_location location) noexcept {
    if (!out.view.allocation.create()) return make_out_of_memory_error(location);
    out.context = context;
    out.view.fast_key = &out.view.allocation->fast_key;
    out.view.size = size;
    out.view.is_read_only = (flags & CL_MEM_READ_ONLY) != 0;
    allocation_state& allocation = *out.view.allocation;
    if ((flags & CL_MEM_USE_HOST_PTR) != 0) allocation.base_address = host_address;
    // No other thread has the allocation yet, so this needs no set_fast_key().
    if (is_fully_aligned(allocation))
        allocation.fast_key = allocation.unmapped_key = reinterpret_cast<atomic_word>(context);
    return {};
}

struct borrow_guard {
    CLX_DETAIL_HOT borrow_guard() noexcept = default;
    borrow_guard(const borrow_guard&) = delete;
    borrow_guard& operator=(const borrow_guard&) = delete;
    CLX_DETAIL_COLD ~borrow_guard() {
        if (allocation->is_tracked.load() != 0) discard(allocation->users.wait(nullptr, {}));
    }

    shared<allocation_state> allocation;
};

CLX_DETAIL_COLD_ENTRY status track_borrowed_memory(memory_metadata& memory, source_location location) noexcept {
    shared<borrow_guard> guard;
    if (!guard.create()) return make_out_of_memory_error(location);
    guard->allocation = memory.view.allocation;
    guard->allocation->is_tracked.exchange(1);
    guard->allocation->set_fast_key(nullptr);
    memory.borrow_guard = guard;
    return {};
}

CLX_DETAIL_COLD_ENTRY void stop_tracking(cl_mem raw, const memory_metadata& memory) noexcept {
    cl_mem parent = nullptr;
    if (!memory.borrow_guard ||
        !discard(query_value({query_kind::memory, raw}, CL_MEM_ASSOCIATED_MEMOBJECT, parent, {})) || parent != nullptr)
        return;
    memory.view.allocation->is_tracked.exchange(0);
    if (is_fully_aligned(*memory.view.allocation)) memory.view.allocation->set_fast_key(memory.context);
}

CLX_DETAIL_ENTRY void init_view_metadata(const memory_metadata& parent, std::size_t offset, std::size_t size,
                                         cl_mem_flags flags, memory_metadata& out) noexcept {
    out.context = parent.context;
    out.borrow_guard = parent.borrow_guard;
    out.view = parent.view;
    out.view.offset += offset;
    out.view.size = size;
    out.view.is_read_only |= (flags & CL_MEM_READ_ONLY) != 0;
}

CLX_DETAIL_COLD_ENTRY status describe_memory(cl_mem raw, cl_mem_object_type type, const char* object_name,
                                             memory_metadata& out, source_location location) noexcept {
    cl_mem_object_type actual_type = 0;
    CLX_DETAIL_TRY(query_value({query_kind::memory, raw}, CL_MEM_TYPE, actual_type, location));
    if (actual_type != type)
        return fail(CL_INVALID_MEM_OBJECT, location,
                    "the raw handle has the wrong type for this %s: CL_MEM_TYPE is 0x%X, expected 0x%X", object_name,
                    actual_type, type);
    cl_context context = nullptr;
    cl_mem_flags flags = 0;
    void* host_address = nullptr;
    std::size_t size = 0;
    CLX_DETAIL_TRY(query_value({query_kind::memory, raw}, CL_MEM_CONTEXT, context, location));
    CLX_DETAIL_TRY(query_value({query_kind::memory, raw}, CL_MEM_FLAGS, flags, location));
    CLX_DETAIL_TRY(query_value({query_kind::memory, raw}, CL_MEM_SIZE, size, location));
    if ((flags & CL_MEM_USE_HOST_PTR) != 0)
        CLX_DETAIL_TRY(query_value({query_kind::memory, raw}, CL_MEM_HOST_PTR, host_address, location));
    return init_memory_metadata(context, flags, host_address, size, out, location);
}

CLX_DETAIL_ENTRY status migrate(const submission& target, cl_mem object, const memory_metadata& metadata,
                                const char* object_name, cl_mem_migration_flags flags) noexcept {
    const cl_mem* list = nullptr;
    CLX_DETAIL_TRY(check_use(target, metadata.context, object_name));
    CLX_DETAIL_TRY(metadata.migration.get_or_create(object, list, target.where()));
    allocation_state& allocation = *metadata.view.allocation;
    if (allocation.mapping_count.load() != 0)
        CLX_DETAIL_TRY(check_mappings(allocation, metadata.view.get_region(),
                                      (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0, "the migration",
                                      target.where()));
    return submit(target, {CL_COMMAND_MIGRATE_MEM_OBJECTS}, {}, [&](command& cmd) -> status {
        CLX_DETAIL_TRY(cmd.prepare_use(allocation));
        CLX_DETAIL_TRY(CLX_DETAIL_ENQUEUE(cmd, clEnqueueMigrateMemObjects, 1U, list, flags));
        return cmd.add_use(allocation);
    });
}

CLX_DETAIL_ENTRY status migration_list::get_or_create(cl_mem object, const cl_mem*& out,
                                                      source_location location) const noexcept {
    auto* list = reinterpret_cast<cl_mem*>(address_.load()); // NOLINT(performance-no-int-to-ptr)
    if (list == nullptr) {
        list = new (std::nothrow) cl_mem(object);
        if (list == nullptr) return make_out_of_memory_error(location);
        const cl_int code =
            api::clSetMemObjectDestructorCallback(object, &delete_migration_list, static_cast<void*>(list));
        if (code != CL_SUCCESS) {
            delete list;
            return make_api_error(code, location, "clSetMemObjectDestructorCallback");
        }
        address_.exchange(reinterpret_cast<std::intptr_t>(list));
    }
    out = list;
    return {};
}

} // namespace detail
CLX_DETAIL_END
