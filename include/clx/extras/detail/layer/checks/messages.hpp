// The message for each diagnostic. `command` names the command: "kernel 'add'" or "read".
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/matching.hpp>
#include <clx/detail/memory/image_format.hpp>
#include <clx/extras/detail/layer/checks/diagnostic.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail::layer::diagnostic {

/// "3 elements", "200 floats".
inline std::string format_count(std::size_t count, const char* display_name, const host_type& element = {}) {
    string_builder name;
    if (element.scalar.is_known()) print_element(name, element);
    return std::to_string(count) + " " + (name.empty() ? display_name : name.c_str()) + get_plural_suffix(count);
}

/// "argument 3 'y' (200 floats)".
inline std::string format_argument(const launch_argument& argument) {
    const bool is_record =
        argument.declared->form == type_form::record && argument.declared->size == argument.element.size;
    if (argument.region.is_image())
        return argument.name() + " (" + format_count(argument.region.range.size(), "pixel") + ")";
    const bool is_local = argument.kind == argument_kind::local;
    const std::size_t size = is_local ? argument.value->size : argument.region.range.size();
    const char* const unit = argument.element.size != 0 ? "element" : "byte";
    return (is_local ? "local " : "") + argument.name() + " (" +
           format_count(size / argument.get_element_size(), unit, argument.element) +
           (is_record ? " of " + std::string(argument.declared->user_type) : "") + ")";
}

/// "56 elements past the end of argument 3 'y' (200 floats)".
inline std::string format_distance(const overrun& record) {
    const std::size_t size = record.argument->get_element_size();
    return (record.is_at_limit ? "at least " : "") +
           format_count((record.bytes + size - 1) / size, record.argument->element.size != 0 ? "element" : "byte") +
           (record.is_past_end ? " past the end of " : " before the start of ") + format_argument(*record.argument);
}

/// " writes argument 0 'y'".
inline std::string format_use(const memory_use& use) {
    const char* const verb = use.writes ? " writes " : use.is_certain ? " accesses " : " may access ";
    return verb + (use.argument != nullptr ? use.argument->name() : use.is_image ? "an image" : "a buffer");
}

/// "fill (main.cpp:12)", "write to argument 0 'y' by kernel 'add' (main.cpp:12)". `argument` may be null.
inline std::string format_race_access(std::string_view command, const launch_argument* argument, bool writes,
                                      std::string_view call_site) {
    std::string description;
    if (command.starts_with("kernel "))
        description = (writes ? "write" : "access") + (argument != nullptr ? " to " + argument->name() : "") + " by ";
    return description.append(command).append(" (").append(call_site).append(")");
}

inline std::string format_message(const write_outside& record, const std::string& command) {
    return command + " wrote " + format_distance(record) +
           (record.is_at_limit ? "; the write reaches the end of the redzone and may extend further" : "");
}

inline std::string format_message(const read_outside& record, const std::string& command) {
    return command + " depends on an out-of-bounds read " + format_distance(record);
}

inline std::string format_message(const read_outside_local& record, const std::string& command) {
    return command + " depends on an out-of-bounds read of " + format_argument(*record.argument);
}

inline std::string format_message(const nondeterministic_result& record, const std::string& command) {
    return command + " has no atomics, but its result in " + format_argument(*record.argument) +
           " varies between executions with identical inputs; possible causes are a race between work-items and "
           "uninitialized local or private memory, which CLX_CHECK=deep or clx-check --deep can locate";
}

inline std::string format_message(const poison_dependence& /*record*/, const std::string& command) {
    return command + " depends on out-of-bounds or uninitialized memory";
}

inline std::string format_message(const uninitialized_input& record, const std::string& command) {
    return command +
           (record.is_whole ? " depends on uninitialized memory in " : " depends on an uninitialized range of ") +
           format_argument(*record.argument);
}

inline std::string format_message(const execution_timeout& record, const std::string& command) {
    std::string message = command + " times out when poison fills the uninitialized ranges of";
    const char* separator = " ";
    for (const launch_argument* const argument : record.arguments)
        message += std::exchange(separator, " or ") + argument->name();
    return message + "; its shadow execution is still running on the device, so later commands may hang";
}

inline std::string format_message(const uninitialized_read& record, const std::string& command) {
    return command + " of an uninitialized " + (record.is_image ? "image" : "buffer");
}

inline std::string format_message(const partly_initialized_read& record, const std::string& command) {
    const char* const unit = record.is_image ? "pixel" : record.element.size != 0 ? "element" : "byte";
    return command + " includes uninitialized memory: " + (record.may_be_more ? "at least " : "") +
           format_count(record.count, unit, record.element) + ", starting at " + unit + " " +
           std::to_string(record.first) + (record.is_scattered ? ", not contiguous" : "");
}

inline std::string format_message(const write_to_read_only& record, const std::string& command) {
    return command + " wrote " + format_argument(*record.argument) + ", which is CL_MEM_READ_ONLY";
}

inline std::string format_message(const read_of_write_only& record, const std::string& command) {
    return command + " depends on a read of " + format_argument(*record.argument) + ", which is CL_MEM_WRITE_ONLY";
}

inline std::string format_message(const data_race& record, const std::string& command) {
    return (record.use.is_certain ? "data race: " : "possible data race: ") +
           format_race_access(command, record.use.argument, record.use.writes, record.call_site) + " and " +
           format_race_access(record.other_command, nullptr, record.other_writes, record.other_call_site) +
           (record.is_on_one_queue ? " are on an out-of-order queue" : " are on different queues") +
           " with no event dependency";
}

inline std::string format_message(const use_of_mapped& record, const std::string& command) {
    return command + format_use(record.use) + ", which is mapped for " +
           (record.is_mapped_for_writing ? "writing" : "reading") + " at " + std::string(record.map_call_site) +
           "; unmap it first";
}

inline std::string format_message(const device_fault& record, const std::string& command) {
    return command + " failed on the device with " + get_error_name(record.code) + " (" + std::to_string(record.code) +
           "); possible causes are an out-of-bounds access to local or private memory, or one beyond a buffer's "
           "redzone; "
           "later commands in the context may also fail";
}

inline std::string format_message(const wrong_image_function& record, const std::string& command) {
    // From CL_SNORM_INT8 on.
    constexpr const char* names[] = {
        "SNORM_INT8",       "SNORM_INT16", "UNORM_INT8",   "UNORM_INT16",  "UNORM_SHORT_565",   "UNORM_SHORT_555",
        "UNORM_INT_101010", "SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8",     "UNSIGNED_INT16",
        "UNSIGNED_INT32",   "HALF_FLOAT",  "FLOAT",        "UNORM_INT24",  "UNORM_INT_101010_2"};
    const char color = get_channel_traits(record.format).color;
    const std::string function(record.function);
    return command + " calls " + function + std::string(record.suffix) + " on " + record.argument->name() +
           ", whose format is CL_" + names[record.format - CL_SNORM_INT8] + "; that format requires " + function +
           (color == 'u' ? "ui" : std::string(1, color));
}

inline std::string format_message(const wrong_sampler& record, const std::string& command) {
    const auto [is_normalized, is_linear] = record.properties;
    return command + " calls " + std::string(record.function) + " with integer coordinates and the sampler " +
           record.sampler + ", which has " + (is_normalized ? "normalized coordinates" : "") +
           (is_normalized && is_linear ? " and " : "") + (is_linear ? "linear filtering" : "") +
           "; integer coordinates require an unnormalized sampler with nearest filtering";
}

inline std::string format_message(const missing_dimension& record, const std::string& command) {
    return command + " queries an id in dimension 1 at " + std::string(record.position) +
           ", which is always 0 in a one-dimensional launch; use the global size {width, height}";
}

inline std::string format_message(const compiler_warning& record, const std::string& command) {
    const std::string location = record.is_in_kernel ? command
                                 : record.function.empty()
                                     ? "the program of " + command
                                     : "function '" + std::string(record.function) + "' of " + command;
    return "OpenCL compiler warning in " + location + " at " + std::string(record.position) + ": " +
           std::string(record.message);
}

inline std::string format_message(const concurrent_kernel_use& /*record*/, const std::string& command) {
    return command + " is used concurrently by another thread; a kernel object stores its arguments, so create one per "
                     "thread";
}

inline std::string format_message(const missing_timer& record, const std::string& /*command*/) {
    return "the timer of device '" + record.device +
           "' has a resolution of 0 (CL_DEVICE_PROFILING_TIMER_RESOLUTION), so event timestamps are invalid; use a "
           "host clock";
}

} // namespace detail::layer::diagnostic
CLX_DETAIL_END
