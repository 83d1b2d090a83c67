// The definitions for <clx/detail/memory/command.hpp>, which includes this file at its end.
// Also defines <clx/detail/memory/allocation_state.hpp>.
#pragma once

#include <clx/detail/memory/svm_block.hpp>

CLX_DETAIL_BEGIN
namespace detail {

#define CLX_DETAIL_HOST_MAPPINGS CLX_DETAIL_VERSIONED(clx_detail_host_mappings_)
#define CLX_DETAIL_ROOT_TREES CLX_DETAIL_VERSIONED(clx_detail_root_trees_)

inline constexpr unsigned root_hash_bits = 10;

extern "C" {
/// The tree of every live_mapping::host_range.
CLX_DETAIL_PER_PROCESS void* CLX_DETAIL_HOST_MAPPINGS = nullptr;
/// A hash table of every allocation_state::root_node. Its buckets are trees, so it never needs to grow.
CLX_DETAIL_PER_PROCESS void* CLX_DETAIL_ROOT_TREES[1U << root_hash_bits] = {};
/// Guards those trees, and each allocation's trees and keys. No driver call is made while it is held.
CLX_DETAIL_PER_PROCESS atomic_word clx_detail_mappings_lock = 0;
CLX_DETAIL_PER_PROCESS atomic_word clx_detail_mapping_count = 0;
}

CLX_DETAIL_ENTRY allocation_state::~allocation_state() {
    if (is_tracked.load() != 0) discard(users.wait(nullptr, {}));
    if (root_node.owner != nullptr) set_root(nullptr);
}

/// Returns the bucket of the memory object at `address`.
CLX_DETAIL_HOT inline void*& get_root_tree(std::uintptr_t address) noexcept {
    return CLX_DETAIL_ROOT_TREES[(std::uint64_t{address} * 0x9E3779B97F4A7C15U) >> (64 - root_hash_bits)];
}

CLX_DETAIL_ENTRY void allocation_state::set_root(cl_mem root) noexcept {
    const auto address = reinterpret_cast<std::uintptr_t>(root);
    const scoped_lock lock(clx_detail_mappings_lock);
    if (root_node.owner != nullptr) {
        void*& tree = get_root_tree(root_node.start);
        tree = erase_interval(static_cast<interval_node*>(tree), root_node);
    }
    root_node = {address, address + 1, root != nullptr ? this : nullptr};
    if (root == nullptr) return;
    void*& tree = get_root_tree(address);
    tree = insert_interval(static_cast<interval_node*>(tree), root_node);
}

CLX_DETAIL_ENTRY shared<allocation_state> find_allocation(cl_mem root) noexcept {
    const auto address = reinterpret_cast<std::uintptr_t>(root);
    shared<allocation_state> allocation;
    const scoped_lock lock(clx_detail_mappings_lock);
    if (void* const owner = find_interval(static_cast<const interval_node*>(get_root_tree(address)),
                                          {address + 1, address, nullptr, nullptr}))
        allocation.try_share(owner);
    return allocation;
}

CLX_DETAIL_COLD_ENTRY void allocation_state::set_fast_key(const void* key) noexcept {
    const scoped_lock lock(clx_detail_mappings_lock);
    unmapped_key = reinterpret_cast<atomic_word>(key);
    if (mapping_count.load() == 0) atomic_store(fast_key, unmapped_key);
}

CLX_DETAIL_COLD inline std::size_t get_row_start(const byte_region& region, std::size_t row_index) noexcept {
    return region.start + (row_index % region.size[1] * region.row_pitch) +
           (row_index / region.size[1] * region.slice_pitch);
}

/// Returns the offset after the last byte of `region`.
CLX_DETAIL_COLD inline std::size_t get_region_end(const byte_region& region) noexcept {
    const std::size_t row_count = region.size[1] * region.size[2];
    return row_count != 0 ? saturating_add(get_row_start(region, row_count - 1), region.size[0]) : region.start;
}

CLX_DETAIL_ENTRY void live_mapping::link(allocation_state& target_allocation, const void* host_address,
                                         std::size_t host_size) noexcept {
    const auto host_start = reinterpret_cast<std::uintptr_t>(host_address);
    allocation = &target_allocation;
    host_range = {host_start, host_start + host_size, this};
    device_range = {region.start, get_region_end(region), this};
    const scoped_lock lock(clx_detail_mappings_lock);
    CLX_DETAIL_HOST_MAPPINGS = insert_interval(static_cast<interval_node*>(CLX_DETAIL_HOST_MAPPINGS), host_range);
    atomic_add(clx_detail_mapping_count, 1);
    if (allocation->is_coherent) return;
    interval_node*& tree = allocation->mappings[is_writable ? 1 : 0];
    tree = insert_interval(tree, device_range);
    allocation->mapping_count.add(1);
    atomic_store(allocation->fast_key, 0);
}

CLX_DETAIL_ENTRY live_mapping::~live_mapping() {
    if (allocation == nullptr) return;
    const scoped_lock lock(clx_detail_mappings_lock);
    CLX_DETAIL_HOST_MAPPINGS = erase_interval(static_cast<interval_node*>(CLX_DETAIL_HOST_MAPPINGS), host_range);
    atomic_add(clx_detail_mapping_count, -1);
    if (allocation->is_coherent) return;
    interval_node*& tree = allocation->mappings[is_writable ? 1 : 0];
    tree = erase_interval(tree, device_range);
    if (allocation->mapping_count.add(-1) == 0) atomic_store(allocation->fast_key, allocation->unmapped_key);
}

/// Whether the region of the live_mapping `mapping` overlaps the byte_region `region`. It merges the rows of both,
/// which are in ascending order.
CLX_DETAIL_COLD inline bool overlaps_mapping(const void* mapping, const void* region) noexcept {
    const byte_region& a = static_cast<const live_mapping*>(mapping)->region;
    const byte_region& b = *static_cast<const byte_region*>(region);
    if (a.size[0] == 0 || b.size[0] == 0) return false;
    for (std::size_t i = 0, j = 0; i < a.size[1] * a.size[2] && j < b.size[1] * b.size[2];) {
        if (get_row_start(a, i) + a.size[0] <= get_row_start(b, j))
            ++i;
        else if (get_row_start(b, j) + b.size[0] <= get_row_start(a, i))
            ++j;
        else
            return true;
    }
    return false;
}

CLX_DETAIL_COLD_ENTRY status check_mappings(const allocation_state& allocation, const byte_region& region,
                                            bool is_write, const char* accessor_name,
                                            source_location location) noexcept {
    const interval_query query{get_region_end(region), region.start, &overlaps_mapping, &region};
    const scoped_lock lock(clx_detail_mappings_lock);
    const void* conflict = find_interval(allocation.mappings[1], query);
    if (conflict == nullptr && is_write) conflict = find_interval(allocation.mappings[0], query);
    if (conflict == nullptr) return {};
    const live_mapping& entry = *static_cast<const live_mapping*>(conflict);
    return fail(CL_INVALID_OPERATION, location,
                "%s %s memory that is mapped for %s (at %s:%u); destroy or unmap() the mapping first", accessor_name,
                is_write ? "writes" : "reads", entry.is_writable ? "writing" : "reading", entry.location.file_name(),
                static_cast<unsigned>(entry.location.line()));
}

/// Returns live_mapping::borrowers of a mapping that contains the `size` bytes at `host_address`, or null.
CLX_DETAIL_NOINLINE inline command_list* find_borrowers(const void* host_address, std::size_t size) noexcept {
    if (atomic_load(clx_detail_mapping_count) == 0) return nullptr;
    const auto start = reinterpret_cast<std::uintptr_t>(host_address);
    const scoped_lock lock(clx_detail_mappings_lock);
    void* const entry = find_interval(static_cast<const interval_node*>(CLX_DETAIL_HOST_MAPPINGS),
                                      {start + 1, size != 0 ? start + size - 1 : start, nullptr, nullptr});
    return entry != nullptr ? &static_cast<live_mapping*>(entry)->borrowers : nullptr;
}

inline void CL_CALLBACK delete_memory(cl_event /*event*/, cl_int /*status*/, void* memory) noexcept {
    ::operator delete(memory);
}

/// Whether `side` is device memory of 0 bytes.
CLX_DETAIL_NOINLINE inline bool is_empty_device_box(const memory_box& side) noexcept {
    const std::size_t (&size)[3] = side.box.size;
    return (side.object != nullptr || side.block != nullptr) && (size[0] == 0 || size[1] == 0 || size[2] == 0);
}

CLX_DETAIL_ENTRY status check_use(const submission& target, cl_context context, const char* object_name) noexcept {
    if (!target.queue()) return make_empty_handle_error(CL_INVALID_COMMAND_QUEUE, target.where(), "queue");
    if (context == nullptr) return make_empty_handle_error(CL_INVALID_MEM_OBJECT, target.where(), object_name);
    if (context == handle_access::get_metadata(target.queue()).context) return {};
    return fail(CL_INVALID_CONTEXT, target.where(), "the %s belongs to another context than the queue", object_name);
}

CLX_DETAIL_ENTRY allocation_state* get_allocation(const memory_box& side) noexcept {
    return side.view != nullptr ? &*side.view->allocation : side.block;
}

CLX_DETAIL_ENTRY byte_region get_region(const memory_box& side) noexcept {
    const byte_rect& box = side.box;
    if (side.view == nullptr) {
        const auto start = static_cast<const char*>(side.address) - static_cast<const char*>(side.block->pointer);
        return {static_cast<std::size_t>(start), {box.size[0], 1, 1}, 0, 0};
    }
    const memory_view& view = *side.view;
    const bool is_image = view.pixel_size != 0;
    const std::size_t element_size = is_image ? view.pixel_size : 1;
    const std::size_t row_pitch = is_image ? view.row_pitch : box.row_pitch;
    const std::size_t slice_pitch = is_image ? view.slice_pitch : box.slice_pitch;
    return {view.offset + (box.start[0] * element_size) + (box.start[1] * row_pitch) + (box.start[2] * slice_pitch),
            {box.size[0] * element_size, box.size[1], box.size[2]},
            row_pitch,
            slice_pitch};
}

CLX_DETAIL_ENTRY status check_side_mappings(const memory_box& side, bool is_write, source_location location) noexcept {
    const allocation_state* const allocation = get_allocation(side);
    if (allocation == nullptr || allocation->mapping_count.load() == 0) return {};
    return check_mappings(*allocation, get_region(side), is_write, "the command", location);
}

CLX_DETAIL_ENTRY status submit(const submission& target, const operation& op, completion_mode mode) {
    command submitted(target, mode);
    CLX_DETAIL_TRY(submitted.check_waits());
    return submitted.run(is_empty_device_box(op.from) || is_empty_device_box(op.to) ? marker_operation : op);
}

CLX_DETAIL_ENTRY status command::run(const operation& op, const launch_annotation* annotation) {
    operation_ = &op;
    queue_state& queue = *get_queue_metadata().state;
    const bool is_fence = op.kind == CL_COMMAND_MARKER || op.kind == CL_COMMAND_BARRIER;
    // A pool migrates each new buffer on its own queue, also inside a recording, and a mapping may end there.
    if (queue_state::recorded_queue == &queue && !is_fence && op.kind != CL_COMMAND_MIGRATE_MEM_OBJECTS &&
        op.kind != CL_COMMAND_UNMAP_MEM_OBJECT)
        return fail(CL_INVALID_OPERATION, where(),
                    "the queue is being recorded, so this command would run once and be missing from every replay; "
                    "pass forward() of the submission that record() provides, or enqueue it before record()");
    if (queue.hook != nullptr) CLX_DETAIL_TRY(queue.hook->before_enqueue(*queue.hook, *this, op));
    if (queue.is_recording()) return {};
    CLX_DETAIL_TRY(prepare_side(op.from, false));
    CLX_DETAIL_TRY(prepare_side(op.to, true));
    needs_event_ |= submission_->signal_ != nullptr || is_awaited() || must_hold_event();
    if (op.kind == CL_COMMAND_MARKER && !needs_event_ && wait_count_ == 0) return {};

    const bool is_in_order = !is_out_of_order(submission_->queue());
    const bool waits_for_all = is_in_order || (is_fence && wait_count_ == 0);
    if (!is_in_order && waits_for_all && !queue.dependencies->is_empty()) {
        CLX_DETAIL_TRY(queue.dependencies->join_entries(dependencies_, where()));
        needs_entry_ = static_cast<bool>(dependencies_);
    }
    if (needs_entry_ || (op.kind == CL_COMMAND_BARRIER && dependencies_)) {
        CLX_DETAIL_TRY(queue.dependencies->prepare_entry(dependencies_, entry_, where()));
        entry_->covers_older_entries = waits_for_all;
    }

    if (CLX_DETAIL_LIKELY(get_layer() == nullptr))
        CLX_DETAIL_TRY(enqueue_parts());
    else
        CLX_DETAIL_TRY(call_annotated([](void* self) { return static_cast<command*>(self)->enqueue_parts(); }, this,
                                      where(), op.launch != nullptr ? annotation : nullptr));
    return complete();
}

CLX_DETAIL_ENTRY status command::enqueue_parts() {
    if (operation_->kind != CL_COMMAND_MARKER) CLX_DETAIL_TRY(operation_->enqueue(*this, *operation_));
    if (has_started_ || (!needs_event_ && wait_count_ == 0)) return {};
    operation_ = &marker_operation;
    return finish_part(api::clEnqueueMarkerWithWaitList(get_raw_queue(), wait_count_, waits_, get_event_output()),
                       "clEnqueueMarkerWithWaitList");
}

CLX_DETAIL_ENTRY status command::check_waits() noexcept {
    if (!submission_->queue()) return make_empty_handle_error(CL_INVALID_COMMAND_QUEUE, where(), "queue");
    if ((submission_->flags_ & submission::is_incomplete) != 0) return make_out_of_memory_error(where());
    if ((submission_->flags_ & submission::has_two_signals) != 0)
        return fail(CL_INVALID_EVENT, where(),
                    "signal() was called with two events, but a command signals only one; share() the first");
    queue_dependencies& queue = *get_queue_metadata().state->dependencies;
    if (!queue.is_empty()) dependencies_ = inherited_ = queue.get_inherited();
    if (submission_->count_ == 0) return {};
    const bool is_spilled = submission_->count_ > submission::local_count;
    if (is_spilled && !spilled_waits_.allocate(submission_->count_)) return make_out_of_memory_error(where());
    cl_event* const raw_events = is_spilled ? spilled_waits_.data() : local_waits_;
    for (cl_uint i = 0; i < submission_->count_; ++i) {
        const wait_entry entry = submission_->get_waits()[i];
        const cl_event raw_event = entry.is_raw() ? entry.get_raw() : entry.get_event().get();
        if (raw_event == nullptr) continue;
        raw_events[wait_count_++] = raw_event;
        waits_ = raw_events;
        if (entry.is_raw()) {
            // Like an adopted event. check_wait() first verifies that it has the queue's context, and so its driver.
            event_metadata raw_metadata;
            raw_metadata.hides_failure = get_queue_metadata().state->device->quirks.hides_failure;
            CLX_DETAIL_TRY(check_wait(raw_event, raw_metadata, false));
            continue;
        }
        // Events of the same queue are polled only if the host is going to wait for the command.
        const event_metadata& wait_metadata = handle_access::get_metadata(entry.get_event());
        if (wait_metadata.trusted_queue != get_raw_queue() || wait_metadata.dependencies || is_awaited())
            CLX_DETAIL_TRY(check_wait(raw_event, wait_metadata,
                                      wait_metadata.is_command && wait_metadata.raw_queue == get_raw_queue()));
    }
    return {};
}

CLX_DETAIL_ENTRY status command::check_wait(cl_event wait_event, const event_metadata& wait_metadata,
                                            bool is_same_queue) noexcept {
    // Another platform's driver would treat the handle as its own, and crash.
    cl_context context = get_queue_metadata().context;
    if (!is_same_queue)
        CLX_DETAIL_TRY(query_value({query_kind::event, wait_event}, CL_EVENT_CONTEXT, context, where()));
    CLX_DETAIL_TRY(check_use(*submission_, context, "event to wait for"));
    cl_int event_status = CL_QUEUED;
    CLX_DETAIL_TRY(poll_event(wait_event, wait_metadata.hides_failure, event_status, get_raw_queue(), where()));
    if (event_status <= CL_COMPLETE || (wait_metadata.dependencies && wait_metadata.dependencies->failure.load() != 0))
        CLX_DETAIL_TRY(take_failure(wait_metadata.dependencies, event_status, where()));
    if (event_status < 0)
        return fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, where(),
                    "an event that the command waits for has already failed with %s (%d)", get_error_name(event_status),
                    event_status);
    if (event_status == CL_COMPLETE) return {};
    may_be_skipped_ |= wait_metadata.trusted_queue == nullptr;
    // A chain of commands in one queue shares a node, so that a loop allocates none.
    if (is_same_queue && !is_awaited()) {
        if (!is_out_of_order(submission_->queue()) || !wait_metadata.dependencies) return {};
        if (!dependencies_) dependencies_ = wait_metadata.dependencies;
        if (dependencies_.is_same(wait_metadata.dependencies)) return {};
    }
    CLX_DETAIL_TRY(push_dependency(dependencies_, wait_metadata.dependencies, where()));
    needs_entry_ = true;
    dependencies_->is_external = !wait_metadata.is_command;
    dependencies_->reaches_external |= !wait_metadata.is_command;
    dependencies_->hides_failure = wait_metadata.hides_failure;
    return dependencies_->event.retain(wait_event, where());
}

CLX_DETAIL_ENTRY status command::prepare_side(const memory_box& side, bool is_write) noexcept {
    allocation_state* const allocation = get_allocation(side);
    if (allocation == nullptr) {
        // The caller's memory may belong to a mapping, whose destructor waits for the transfers that have borrowed it.
        if (side.address != nullptr && !is_awaited()) borrowers_ = find_borrowers(side.address, side.box.size[0]);
        needs_event_ |= borrowers_ != nullptr;
        return {};
    }
    if (allocation->mapping_count.load() != 0 && operation_->kind != CL_COMMAND_UNMAP_MEM_OBJECT)
        CLX_DETAIL_TRY(check_side_mappings(side, is_write, where()));
    if (!allocation->tracks(get_raw_queue())) return {};
    tracks_sides_ = needs_event_ = true;
    // The blocking map has already waited for its prerequisites.
    return operation_->kind == CL_COMMAND_UNMAP_MEM_OBJECT ? status::ok : prepare_use(*allocation);
}

CLX_DETAIL_ENTRY status command::prepare_use(allocation_state& allocation) noexcept {
    if (!allocation.tracks(get_raw_queue())) return {};
    needs_event_ = true;
    return allocation.prepare_command != nullptr ? allocation.prepare_command(allocation, *this) : status::ok;
}

CLX_DETAIL_ENTRY status command::add_use(allocation_state& allocation) const noexcept {
    return allocation.tracks(get_raw_queue()) && last_event_.get() != nullptr ? add_to_list(allocation.users)
                                                                              : status::ok;
}

CLX_DETAIL_ENTRY cl_bool command::take_blocking_flag() noexcept {
    const queue_state& queue = *get_queue_metadata().state;
    if (!mode_.is_blocking || may_be_skipped_ || submission_->signal_ != nullptr ||
        !queue.device->quirks.prefers_blocking_flag || !queue.is_created || !queue.dependencies->is_empty() ||
        queue.dependencies->is_detached.load() != 0)
        return not_blocking;
    const memory_box& source = operation_->from;
    if (queue.device->quirks.defers_blocking_writes && source.address != nullptr && get_allocation(source) == nullptr)
        return not_blocking;
    mode_.is_blocking = needs_event_ = false;
    has_blocking_flag_ = true;
    entry_.reset(); // complete() reports a failed dependency, so the queue need not
    return CL_TRUE;
}

CLX_DETAIL_ENTRY status command::finish_part(cl_int code, const char* function) noexcept {
    if (code != CL_SUCCESS) return make_enqueue_error(code, function);
    if (!has_started_ && entry_) {
        const bool is_inherited = !is_out_of_order(submission_->queue()) || operation_->kind == CL_COMMAND_BARRIER;
        get_queue_metadata().state->dependencies->add_entry(entry_, is_inherited ? &inherited_ : nullptr);
        dependencies_ = entry_->first;
    }
    has_started_ = true;
    if (!needs_event_) return {};
    if (first_event_.get() == nullptr) first_event_.reset(last_event_.detach());
    last_event_.reset(next_event_);
    if (is_chained_) {
        waits_ = last_event_.get_address();
        wait_count_ = 1;
    }
    if (mode_.is_blocking) return {};
    if (borrowers_ != nullptr) CLX_DETAIL_TRY(add_to_list(*borrowers_));
    if (tracks_sides_)
        for (allocation_state* const allocation : {get_allocation(operation_->from), get_allocation(operation_->to)})
            if (allocation != nullptr) CLX_DETAIL_TRY(add_use(*allocation));
    // The command is already enqueued, so a failure to retain its event is not reported to the caller.
    if (must_hold_event())
        discard(get_queue_metadata().state->skippable_commands.retain_event(last_event_.get(), get_raw_queue(), false,
                                                                            where()));
    return {};
}

CLX_DETAIL_ENTRY status command::add_to_list(command_list& users) const noexcept {
    return users.add(last_event_.get(), get_raw_queue(), is_last_to_complete(submission_->queue(), submission_->count_),
                     where());
}

CLX_DETAIL_ENTRY status command::free_on_completion(void* memory) noexcept {
    const cl_int code = api::clSetEventCallback(last_event_.get(), CL_COMPLETE, &delete_memory, memory);
    if (code == CL_SUCCESS) return {};
    discard(wait_for_event(last_event_.get(), where()));
    ::operator delete(memory);
    return make_api_error(code, where(), "clSetEventCallback");
}

CLX_DETAIL_ENTRY status command::complete() noexcept {
    if (has_blocking_flag_) return add_dependency_failure(status::ok, dependencies_, where());
    if (mode_.pending != nullptr) CLX_DETAIL_TRY(assign_pending_event());
    const cl_event raw_event = last_event_.get();
    const cl_int code = submission_->signal_ != nullptr
                            ? assign_event(*submission_->signal_, submission_->queue(), last_event_.detach(),
                                           first_event_.detach(), dependencies_)
                            : CL_SUCCESS;
    if (mode_.is_blocking || (mode_.pending != nullptr && code != CL_SUCCESS)) {
        status wait_status = wait_for_event(raw_event, where());
        if (mode_.reports_failures || wait_status != status::ok)
            wait_status = add_dependency_failure(wait_status, dependencies_, where());
        queue_state& queue = *get_queue_metadata().state;
        if (mode_.reports_failures && wait_status == status::ok)
            wait_status = is_out_of_order(submission_->queue()) ? queue.report_unordered_failure(where())
                                                                : queue.report_failure(where());
        else if (mode_.reports_failures)
            discard(queue.report_failure(where()));
        if (wait_status != status::ok && dependencies_) queue.dependencies->restore_order(get_raw_queue());
        if (wait_status != status::ok) return wait_status;
    }
    return code == CL_SUCCESS ? status::ok : make_api_error(code, where(), "clRetainCommandQueue");
}

CLX_DETAIL_ENTRY status command::assign_pending_event() noexcept {
    const char* function = "clRetainEvent";
    cl_int code = api::clRetainEvent(last_event_.get());
    if (code == CL_SUCCESS) {
        function = "clRetainCommandQueue";
        code = assign_event(*mode_.pending, submission_->queue(), last_event_.get(), nullptr, dependencies_);
    }
    if (code == CL_SUCCESS) {
        function = "clFlush";
        code = api::clFlush(get_raw_queue());
    }
    if (code == CL_SUCCESS) return {};
    discard(wait_for_event(last_event_.get(), where()));
    return make_api_error(code, where(), function);
}

CLX_DETAIL_ENTRY cl_int command::assign_fast_path_event(event& signal_event, const clx::queue& target_queue,
                                                        cl_event raw_event) noexcept {
    queue_dependencies& queue = *handle_access::get_metadata(target_queue).state->dependencies;
    return assign_event(signal_event, target_queue, raw_event, nullptr,
                        queue.is_empty() ? shared<dependency>() : queue.get_inherited());
}

CLX_DETAIL_ENTRY cl_int command::assign_event(event& signal_event, const clx::queue& target_queue, cl_event raw_event,
                                              cl_event first_event, const shared<dependency>& dependencies) noexcept {
    const queue_metadata& queue = handle_access::get_metadata(target_queue);
    const device_metadata& device = *queue.state->device;
    const cl_command_queue raw_queue = target_queue.get();
    handle_access::get_reference(signal_event).reset(raw_event);
    if (signal_event.first_.get() != first_event) signal_event.first_.reset(first_event);
    event_metadata& signal_metadata = handle_access::get_metadata(signal_event);
    signal_metadata.trusted_queue = dependencies && dependencies->reaches_external ? nullptr : raw_queue;
    if (!signal_metadata.dependencies.is_same(dependencies)) {
        signal_metadata.dependencies = dependencies;
        signal_metadata.queue = queue.state->dependencies;
    }
    signal_metadata.is_command = true;
    signal_metadata.lacks_profiling = (queue.properties & CL_QUEUE_PROFILING_ENABLE) == 0;
    signal_metadata.lacks_timer = !device.has_timer;
    signal_metadata.hides_failure = device.quirks.hides_failure;
    signal_metadata.reports_stale_timestamps = device.quirks.reports_stale_timestamps;
    signal_metadata.is_orphan = false;
    if (signal_metadata.raw_queue == raw_queue) return CL_SUCCESS;
    const cl_int code = queue.state->reference->acquire(raw_queue);
    signal_metadata.queue_owner = queue.state->reference;
    signal_metadata.raw_queue = code == CL_SUCCESS ? raw_queue : nullptr;
    return code;
}

CLX_DETAIL_COLD_ENTRY status command::make_enqueue_error(cl_int code, const char* function) const noexcept {
    cl_int failure_status = CL_COMPLETE;
    if (has_blocking_flag_) discard(take_failure(dependencies_, failure_status, where()));
    if (failure_status != CL_COMPLETE) return make_dependency_error(failure_status, where());
    return fail(code, where(), "%s failed%s%s", function,
                code == CL_INVALID_OPERATION ? ": the memory's CL_MEM_HOST_* flags, or the device, do not allow it"
                                             : get_error_hint(code),
                has_started_ ? " (earlier parts of the command are enqueued)" : "");
}

} // namespace detail
CLX_DETAIL_END
