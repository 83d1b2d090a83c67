// The checker's state between commands, and the effect of each notification on it.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/checked_launch.hpp>
#include <clx/extras/detail/layer/checks/notifications.hpp>
#include <clx/extras/detail/layer/state/history.hpp>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct check_state {
    history commands;
    memory_states memory;
    std::map<std::pair<cl_context, cl_device_id>, shadow_context> shadow_contexts;
    /// Launches that may occupy a device while they wait for the host.
    std::map<cl_device_id, blocking_event_set> spinning;
    std::vector<launch_step> steps;
    /// False once commands may bypass interception, on new objects too.
    bool sees_all_commands = true;
    bool sees_all_arguments = true;
    /// A failure while notifications were applied.
    internal_failure failed;

    /// Marks all existing queues and memory objects as untracked.
    void stop_tracking() noexcept {
        commands.discard_tracking();
        for (auto& [root, state] : memory) state.mark_untracked();
    }

    void apply(const notifications::queue_created& created) {
        commands.add_queue(created.queue, created.entry, created.is_in_order, created.is_tracked && sees_all_commands);
    }

    /// Releasing a context's last queue drops all of the layer's references to that context.
    void apply(const notifications::queue_released& released) {
        const cl_context context = commands.remove_queue(released.queue);
        if (context == nullptr) return;
        std::erase_if(shadow_contexts, [&](const auto& entry) { return entry.first.first == context; });
        for (auto& [device, launches] : spinning) launches.remove_ended();
    }

    void apply(const notifications::queue_finished& finished) { commands.observe(finished.queue); }
    void apply(const notifications::event_ended& ended) { commands.observe(*ended.event); }

    void apply(const notifications::memory_created& created) {
        commands.remove_accesses(created.root);
        memory_state& state = memory[created.root] = {.uninitialized = byte_set(created.uninitialized)};
        if (!sees_all_commands) state.mark_untracked();
    }

    void apply(const notifications::memory_untracked& untracked) {
        commands.remove_accesses(untracked.root);
        memory[untracked.root].mark_untracked();
    }

    void apply(const notifications::memory_released& released) {
        commands.remove_accesses(released.root);
        memory.erase(released.root);
    }

    /// The command may have written its memory, and may order whatever it follows before whatever follows it.
    void apply(const notifications::command_unchecked& command) {
        for (auto& [root, state] : memory) {
            if (!command.may_use_all && std::ranges::find(command.roots, root) == command.roots.end()) continue;
            state.uninitialized = {};
            state.mappings.clear();
        }
        if (command.may_use_all) commands.observe_all();
        for (const auto& waited : command.waits)
            if (waited) commands.observe(*waited);
        commands.observe(command.queue);
        commands.add_unchecked(command.queue, command.event.get(), failed);
    }

    void apply(const notifications::interception_lost& lost) {
        sees_all_arguments &= !lost.includes_arguments;
        sees_all_commands = false;
        stop_tracking();
    }
};

} // namespace detail::layer
CLX_DETAIL_END
