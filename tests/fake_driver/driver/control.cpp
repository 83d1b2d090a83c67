#include "scheduler.hpp"

namespace fake_driver {
namespace {

// An unknown `function` is a fault, so that a misspelt name cannot make a test pass.
std::size_t find_slot(std::string_view function) {
    for (std::size_t slot = 0; slot < slot_count; ++slot)
        if (get_function_name(slot) != nullptr && function == get_function_name(slot)) return slot;
    record_fault(string("unknown function: ").append(function));
    return slot_count - 1;
}

template <auto Function>
struct locked_call;

template <class R, class... Parameters, R (*Function)(Parameters...)>
struct locked_call<Function> {
    static R call(Parameters... arguments) {
        const lock guard("control");
        return Function(arguments...);
    }
};

template <auto Function>
constexpr auto with_lock = &locked_call<Function>::call;

namespace controls {

bool set_platforms(const char* platforms) {
    return configure_platforms(platforms);
}

void reset() {
    static_cast<resettable_state&>(get_state()) = {};
}

void run_pending_commands() {
    const list<internal_ref<_cl_event>> commands = get_state().in_flight;
    for (const internal_ref<_cl_event>& event : commands) event->status = CL_SUBMITTED;
    for (const internal_ref<_cl_event>& event : commands) poll(event);
}

std::size_t get_call_count(const char* function) {
    if (function != nullptr) return get_state().call_counts[find_slot(function)];
    std::size_t total = 0;
    for (const std::size_t count : get_state().call_counts) total += count;
    return total;
}

std::size_t get_launch_count() {
    return get_state().launch_count;
}

fake::launch get_launch(std::size_t index) {
    return index < get_state().launches.size() ? get_state().launches[index] : fake::launch{};
}

unsigned get_reference_count(const void* handle) {
    return get_state().objects.contains(handle) ? static_cast<const object*>(handle)->reference_count : 0;
}

std::size_t get_total_reference_count() {
    std::size_t total = get_state().svm.size();
    for (const void* const handle : get_state().objects)
        if (!static_cast<const object*>(handle)->is_permanent) total += get_reference_count(handle);
    return total;
}

std::size_t get_object_count() {
    std::size_t total = get_state().svm.size();
    for (const void* const handle : get_state().objects)
        if (!static_cast<const object*>(handle)->is_permanent) ++total;
    return total;
}

std::size_t get_in_flight_count() {
    return get_state().in_flight.size();
}

const char* get_faults() {
    return get_state().faults.c_str();
}

void fail_call(const char* function, std::size_t n, std::int32_t code) {
    get_state().failing_slot = function != nullptr ? find_slot(function) : slot_count;
    get_state().calls_until_failure = n;
    get_state().injected_code = code;
}

void fail_always(const char* function, std::int32_t code) {
    get_state().persistent_error_codes[find_slot(function)] = code;
}

const char* get_failed_function() {
    return get_state().failed_function;
}

void fail_next_command(std::int32_t status) {
    get_state().next_command_status = status;
}

void limit_memory(std::size_t bytes) {
    get_state().memory_limit = bytes;
}

void notify_context(const void* handle, const char* message) {
    if (!validate_handle(handle, CL_INVALID_CONTEXT)) return;
    const auto* const context = static_cast<const _cl_context*>(handle);
    if (context->on_error == nullptr) return;
    const auto invoke = [](const callback& self) {
        reinterpret_cast<decltype(_cl_context::on_error)>(self.function)(static_cast<const char*>(self.handle), nullptr,
                                                                         0, self.data);
    };
    get_state().pending_callbacks.push_back({reinterpret_cast<any_function>(context->on_error), context->on_error_data,
                                             invoke, const_cast<char*>(message), 0});
}

void interrupt_next_launch(void (*callback)(void*), void* data) {
    get_state().launch_callback = callback;
    get_state().launch_callback_data = data;
}

} // namespace controls
} // namespace
} // namespace fake_driver

extern "C" FAKE_EXPORT const fake::control* clx_fake_control() {
    using namespace fake_driver;
    static constexpr fake::control table{
        .set_platforms = with_lock<controls::set_platforms>,
        .reset = with_lock<controls::reset>,
        .run_pending_commands = with_lock<controls::run_pending_commands>,
        .get_call_count = with_lock<controls::get_call_count>,
        .get_launch_count = with_lock<controls::get_launch_count>,
        .get_launch = with_lock<controls::get_launch>,
        .get_reference_count = with_lock<controls::get_reference_count>,
        .get_total_reference_count = with_lock<controls::get_total_reference_count>,
        .get_object_count = with_lock<controls::get_object_count>,
        .get_in_flight_count = with_lock<controls::get_in_flight_count>,
        .get_faults = with_lock<controls::get_faults>,
        .fail_call = with_lock<controls::fail_call>,
        .fail_always = with_lock<controls::fail_always>,
        .get_failed_function = with_lock<controls::get_failed_function>,
        .fail_next_command = with_lock<controls::fail_next_command>,
        .limit_memory = with_lock<controls::limit_memory>,
        .report_host_free = with_lock<report_host_free>,
        .notify_context = with_lock<controls::notify_context>,
        .interrupt_next_launch = with_lock<controls::interrupt_next_launch>,
    };
    return &table;
}
