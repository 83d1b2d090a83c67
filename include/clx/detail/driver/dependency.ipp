// The definitions for <clx/detail/driver/dependency.hpp>, which includes this file at its end.
#pragma once

#include <clx/detail/driver/event_callback.hpp>
#include <clx/detail/driver/waiting.hpp>

CLX_DETAIL_BEGIN
namespace detail {

extern "C" {
CLX_DETAIL_PER_PROCESS atomic_word clx_detail_resolver_count = 0;
}

CLX_DETAIL_ENTRY dependency::~dependency() {
    shared<dependency> node;
    for (shared<dependency>* const child : {&first, &second}) {
        // Rotates each `first` that only this graph owns into the chain of `second`, and frees that chain in a loop.
        for (node.swap(*child); node && node.unique();) {
            shared<dependency> next;
            next.swap(node->first);
            if (next && next.unique()) {
                node->first.swap(next->second);
                next->second.swap(node);
            } else {
                next.reset();
                next.swap(node->second);
            }
            node.swap(next);
        }
        node.reset();
    }
}

CLX_DETAIL_ENTRY status push_dependency(shared<dependency>& root, const shared<dependency>& child,
                                        source_location location) noexcept {
    shared<dependency> node;
    if (!node.create()) return make_out_of_memory_error(location);
    node->reaches_external = (child && child->reaches_external) || (root && root->reaches_external);
    node->first = child;
    node->second.swap(root);
    root.swap(node);
    return {};
}

CLX_DETAIL_ENTRY status dependency_resolver::evaluate(const shared<dependency>& shared_node,
                                                      const shared<dependency> (&children)[2],
                                                      source_location location) noexcept {
    dependency& node = *shared_node;
    cl_int event_status = CL_COMPLETE;
    if (node.event.get() != nullptr)
        CLX_DETAIL_TRY(poll_event(node.event.get(), node.hides_failure, event_status, nullptr, location));
    if (event_status < 0) node.failure.exchange(event_status);
    bool has_ended = event_status <= CL_COMPLETE;
    if (node.is_external && !has_ended) CLX_DETAIL_TRY(push_dependency(blockers, shared_node, location));
    for (const shared<dependency>& child : children) {
        if (!child) continue;
        has_ended = has_ended && child->has_ended.load() != 0;
        if (child->failure.load() != 0) node.failure.exchange(child->failure.load());
    }
    if (!has_ended) {
        ++pending_count;
        return {};
    }
    // The caller owns the children, so none is destroyed under the lock.
    const scoped_lock lock(node.mutex);
    node.has_ended.exchange(1);
    node.first.reset();
    node.second.reset();
    return {};
}

CLX_DETAIL_ENTRY status dependency_resolver::resolve(const shared<dependency>& root,
                                                     source_location location) noexcept {
    if (!root || root->has_ended.load() != 0) return {};
    if (id_ == 0) id_ = atomic_add(clx_detail_resolver_count, 1);
    shared<dependency> stack;
    CLX_DETAIL_TRY(push_dependency(stack, root, location));
    while (stack) {
        dependency& node = *stack->first;
        shared<dependency> children[2];
        bool has_ended = false;
        {
            const scoped_lock lock(node.mutex);
            children[0] = node.first;
            children[1] = node.second;
            has_ended = node.has_ended.load() != 0;
        }
        // A cell of the stack has a visitor once the children of its node are above it.
        const bool is_expanded = stack->visitor.exchange(id_) != 0;
        if (!has_ended && !is_expanded && node.visitor.exchange(id_) != id_) {
            for (const shared<dependency>& child : children)
                if (child) CLX_DETAIL_TRY(push_dependency(stack, child, location));
            continue;
        }
        if (!has_ended && is_expanded) CLX_DETAIL_TRY(evaluate(stack->first, children, location));
        stack = stack->second;
    }
    return {};
}

CLX_DETAIL_ENTRY status take_failure(const shared<dependency>& root, cl_int& failure,
                                     source_location location) noexcept {
    if (!root) return {};
    CLX_DETAIL_TRY(dependency_resolver().resolve(root, location));
    if (root->failure.load() == 0) return {};
    failure = static_cast<cl_int>(root->failure.load());
    root->is_reported.exchange(1);
    return {};
}

CLX_DETAIL_ENTRY status add_dependency_failure(status wait_result, const shared<dependency>& root,
                                               source_location location) noexcept {
    if (!root) return wait_result;
    cl_int failure_status = CL_COMPLETE;
    const status lookup_result = take_failure(root, failure_status, location);
    if (wait_result == status::ok)
        return failure_status == CL_COMPLETE ? lookup_result : make_dependency_error(failure_status, location);
    discard(lookup_result);
    return wait_result;
}

CLX_DETAIL_COLD_ENTRY status make_dependency_error(cl_int failure, source_location location) noexcept {
    return fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, location,
                "a command of the queue did not complete: an event that it waited for ended with %s (%d)",
                get_error_name(failure), failure);
}

CLX_DETAIL_ENTRY shared<dependency> queue_dependencies::get_list(const shared<dependency>& member) noexcept {
    const scoped_lock lock(mutex_);
    return member;
}

CLX_DETAIL_ENTRY shared<dependency> queue_dependencies::get_inherited() noexcept {
    const scoped_lock lock(mutex_);
    if (!inherited_ || inherited_->is_reported.load() != 0) return {};
    if (inherited_->has_ended.load() != 0 && inherited_->failure.load() == 0) return {};
    return inherited_;
}

CLX_DETAIL_ENTRY status queue_dependencies::join_entries(shared<dependency>& root, source_location location) noexcept {
    for (shared<dependency> entry = get_list(entries_); entry; entry = entry->second) {
        if (entry->first->is_reported.load() == 0) CLX_DETAIL_TRY(push_dependency(root, entry->first, location));
        if (entry->covers_older_entries) break;
    }
    return {};
}

CLX_DETAIL_ENTRY status queue_dependencies::prepare_entry(const shared<dependency>& root, shared<dependency>& entry,
                                                          source_location location) noexcept {
    if (update_countdown_.add(-1) < 0) {
        dependency_resolver resolver;
        CLX_DETAIL_TRY(update(resolver, nullptr, location));
    }
    return push_dependency(entry, root, location);
}

CLX_DETAIL_ENTRY void queue_dependencies::add_entry(const shared<dependency>& entry,
                                                    const shared<dependency>* inherited) noexcept {
    shared<dependency> current;
    const scoped_lock lock(mutex_);
    if (inherited != nullptr) {
        current = get_inherited();
        // Without memory for the union, the older entries stay responsible for their own failures.
        if (current && !current.is_same(*inherited) && !discard(push_dependency(entry->first, current, {})))
            entry->covers_older_entries = false;
        current = entry->first;
        inherited_.swap(current);
    }
    entry->second = entries_;
    entries_ = entry;
    has_new_blockers_ = has_new_blockers_ || entry->first->reaches_external;
    has_entries_.exchange(1);
}

CLX_DETAIL_ENTRY bool queue_dependencies::is_update_due() noexcept {
    constexpr atomic_word steps_per_call = 128;
    return update_countdown_.add(-steps_per_call) < 0 ||
           reported_event_count_.load() != atomic_load(clx_detail_failed_event_count);
}

CLX_DETAIL_ENTRY bool queue_dependencies::is_blocked() noexcept {
    if (is_detached.load() != 0) return true;
    // The graph is polled only if no known blocker is left, so that repeated calls take a constant amortized time.
    for (shared<dependency> blocker; !is_empty();) {
        {
            const scoped_lock lock(mutex_);
            // `blocker` still owns the cell, so no event is released under the lock.
            if (blocker && blockers_.is_same(blocker)) blockers_ = blocker->second;
            if (!blockers_ && !has_new_blockers_) return false;
        }
        blocker = get_list(blockers_);
        if (!blocker) {
            dependency_resolver resolver;
            return !discard(update(resolver, nullptr, {})) || resolver.blockers;
        }
        cl_int event_status = CL_QUEUED;
        if (!discard(poll_event(blocker->first->event.get(), false, event_status, nullptr, {})) ||
            event_status > CL_COMPLETE)
            return true;
    }
    return false;
}

CLX_DETAIL_COLD_ENTRY void queue_dependencies::restore_order(cl_command_queue queue) noexcept {
    if (!event_callback::is_running() && !is_blocked()) discard(finish_queue(queue, false, {}));
}

CLX_DETAIL_ENTRY status queue_dependencies::update(dependency_resolver& resolver, cl_int* failure,
                                                   source_location location) noexcept {
    const atomic_word failed_event_count = atomic_load(clx_detail_failed_event_count);
    const shared<dependency> old_entries = get_list(entries_);
    shared<dependency> new_entries;
    shared<dependency>* tail = &new_entries;
    atomic_word entry_count = 0;
    // True past a reported entry that includes the failures of all older ones.
    bool is_covered = false;
    for (shared<dependency> entry = old_entries; entry; entry = entry->second) {
        dependency& node = *entry->first;
        CLX_DETAIL_TRY(resolver.resolve(entry->first, location));
        const bool has_ended = node.has_ended.load() != 0;
        const auto status_code = static_cast<cl_int>(node.failure.load());
        if (status_code != 0 && (is_covered || failure != nullptr) && node.is_reported.exchange(1) == 0 && !is_covered)
            *failure = status_code;
        const bool is_reported = node.is_reported.load() != 0;
        is_covered = is_covered || (entry->covers_older_entries && is_reported);
        if (has_ended && (status_code == 0 || is_reported)) continue;
        CLX_DETAIL_TRY(push_dependency(*tail, entry->first, location));
        (*tail)->covers_older_entries = entry->covers_older_entries;
        tail = &(*tail)->second;
        ++entry_count;
    }
    update_countdown_.exchange(16 + entry_count + static_cast<atomic_word>(resolver.pending_count));
    if (failure != nullptr) reported_event_count_.exchange(failed_event_count);
    shared<dependency> inherited;
    shared<dependency> blockers = resolver.blockers;
    const scoped_lock lock(mutex_);
    // If another thread has changed the list, the next update drops these entries.
    if (!entries_.is_same(old_entries)) return {};
    entries_.swap(new_entries);
    blockers_.swap(blockers);
    has_new_blockers_ = false;
    has_entries_.exchange(entry_count);
    if (entry_count == 0) inherited_.swap(inherited);
    return {};
}

} // namespace detail
CLX_DETAIL_END
