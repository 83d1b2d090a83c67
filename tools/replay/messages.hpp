// The message for each diagnostic of the simulation. `command` names the kernel: "kernel 'sum'".
#pragma once

#include "diagnostic.hpp"

#include <cstddef>
#include <string>

namespace clx::tools::replay {

/// "7", "(7, 2)".
inline std::string format_id(const real_id& id) {
    std::string joined;
    for (const std::size_t component : id) joined += (joined.empty() ? "" : ", ") + std::to_string(component);
    return id.size() > 1 ? "(" + joined + ")" : joined;
}

inline std::string format_position(const std::string& position) {
    return position.empty() ? position : " at " + position;
}

inline std::string format_accessor(const item_access& step) {
    return step.item.empty() ? "an asynchronous copy" : "work-item " + format_id(step.item);
}

/// "work-item 7 reads".
inline std::string format_access(const item_access& step) {
    constexpr const char* verbs[] = {" reads", " writes", " updates atomically", " accesses"};
    return format_accessor(step) + verbs[static_cast<std::size_t>(step.access)];
}

inline const char* get_address_space_name(address_space space) noexcept {
    constexpr const char* names[] = {"private", "global", "constant", "local"};
    return names[static_cast<std::size_t>(space)];
}

/// "element 5 of argument 1 'y'".
inline std::string format_element(const argument_element& element) {
    return element.element + " of " + element.argument;
}

inline std::string format_message(const item_race& record, const std::string& command) {
    const bool is_global = record.space == address_space::global;
    return command + (record.may_be_intentional ? " may have a data race in " : " has a data race in ") +
           get_address_space_name(record.space) + " memory" +
           (is_global && record.element ? ", on " + format_element(*record.element) : "") + ": " +
           format_access(record.first) + format_position(record.first.position) + " and " +
           format_access(record.second) + format_position(record.second.position);
}

inline std::string format_message(const out_of_bounds_access& record, const std::string& command) {
    const std::string clause = format_access(record.step);
    const std::string position = format_position(record.step.position);
    if (record.is_null) return command + " dereferences a null pointer: " + clause + position;
    if (record.element) {
        const char* const memory = record.is_image                        ? "an image"
                                   : record.space == address_space::local ? "local memory"
                                                                          : "a buffer";
        return command + " accesses " + memory + " out of bounds: " + clause + " " + format_element(*record.element) +
               " (" + record.element->extent + ")" + position;
    }
    const std::string name = record.array_name.empty() ? "" : " '" + record.array_name + "'";
    if (record.array_size == 0 && record.space == address_space::global)
        return command + " accesses an address outside its buffers and constants" +
               (name.empty() ? "" : " through" + name) + ": " + clause + position;
    const std::string start = command + (name.empty() ? " accesses a " : " accesses the ") +
                              get_address_space_name(record.space) + " array" + name + " out of bounds: " + clause;
    if (record.array_size == 0) return start + position;
    return start + " element " + std::to_string(record.index) + " of " + std::to_string(record.array_size) + position;
}

inline std::string format_message(const misaligned_access& record, const std::string& command) {
    return command + " dereferences a misaligned pointer: " + format_access(record.step) +
           format_position(record.step.position);
}

inline std::string format_message(const partial_barrier& record, const std::string& command) {
    return command + (record.is_copy ? " has an asynchronous copy" : " has a barrier") +
           format_position(record.position) + " that only " + std::to_string(record.arrived) + " of the " +
           std::to_string(record.group_size) + " work-items of group " + format_id(record.group) + " reach";
}

inline std::string format_message(const divergent_barrier& record, const std::string& command) {
    const std::string start = command + " has " + (record.is_copy ? "an asynchronous copy" : "a barrier") +
                              format_position(record.step.position) + " that " + format_accessor(record.step) +
                              " reaches";
    if (record.other_position == record.step.position) return start + " divergently from the rest of its work-group";
    return start + " while the rest of its work-group waits" + format_position(record.other_position);
}

inline std::string format_message(const unawaited_copy& record, const std::string& command) {
    return command + " ends without a wait_group_events for an asynchronous copy" +
           (record.position.empty() ? "" : "; its first copy is at " + record.position);
}

inline std::string format_message(const wait_without_copy& record, const std::string& command) {
    return command + " waits" + format_position(record.step.position) +
           " for an event that belongs to no pending asynchronous copy";
}

inline std::string format_message(const uninitialized_value& record, const std::string& command) {
    const char* const use = record.use == message_kind::uninitialized_store ? " stores an uninitialized value"
                            : record.use == message_kind::uninitialized_index
                                ? " uses an uninitialized value as an index"
                                : " uses an uninitialized value in a condition or a call";
    return command + " may use uninitialized local or private memory: " + format_accessor(record.step) + use +
           format_position(record.step.position);
}

} // namespace clx::tools::replay
