#include "state.hpp"

#include <atomic>
#include <cstdint>

#ifdef _WIN32
extern "C" __declspec(dllimport) void __stdcall Sleep(unsigned long milliseconds);
#else
#include <sched.h>
#include <unistd.h>
#endif

namespace fake_driver {
namespace {

// Not std::mutex, which MinGW's win32 thread model lacks.
std::atomic_flag locked;
thread_local const callback* running_callback = nullptr;

void yield_thread(bool should_sleep) {
#ifdef _WIN32
    Sleep(should_sleep ? 1 : 0);
#else
    should_sleep ? usleep(1000) : sched_yield();
#endif
}

void acquire_lock(const char* function) {
    while (locked.test_and_set(std::memory_order_acquire)) yield_thread(false);
    get_state().current_function = function;
}

void release_lock() {
    vector<callback> pending_callbacks;
    pending_callbacks.swap(get_state().pending_callbacks);
    locked.clear(std::memory_order_release);
    const callback* const outer = running_callback;
    for (const callback& pending : pending_callbacks) (running_callback = &pending)->invoke(pending);
    running_callback = outer;
}

} // namespace

// Never destroyed, since a program may call the driver from its own static destructors.
driver_state& get_state() {
    static driver_state* const instance = new (allocate_zeroed(sizeof(driver_state))) driver_state();
    return *instance;
}

lock::lock(const char* function) {
    acquire_lock(function);
    static bool is_initialized = false;
    if (!std::exchange(is_initialized, true)) create_platforms();
}

lock::~lock() {
    release_lock();
}

void lock::pause() {
    const char* const function = get_state().current_function;
    release_lock();
    yield_thread(true);
    acquire_lock(function);
}

bool lock::is_inside_callback(const void* handle) {
    return running_callback != nullptr && (handle == nullptr || running_callback->handle == handle);
}

void record_fault(std::string_view description) {
    string& faults = get_state().faults;
    if (faults.size() < 4096) faults.append(get_state().current_function).append(": ").append(description).append("\n");
}

bool is_usable(const void* handle, cl_int kind) {
    if (!get_state().objects.contains(handle)) return false;
    const auto* const target = static_cast<const object*>(handle);
    return target->kind == kind && (target->reference_count != 0 || target->child_count != 0);
}

bool validate_handle(const void* handle, cl_int kind) {
    if (is_usable(handle, kind)) return true;
    if (handle != nullptr) record_fault("use after release of a handle");
    return false;
}

bool check_optional_feature(const object* target) {
    if (target->platform->minimal) record_fault("optional feature is not supported");
    return !target->platform->minimal;
}

void register_object(object* created, object* parent) {
    created->serial = ++get_state().last_serial;
    get_state().objects.insert(created);
    if (parent == nullptr) return;
    ++parent->child_count;
    created->parent = parent;
    created->platform = parent->platform;
    created->context = parent->context;
}

void destroy_if_unused(object* target) {
    if (target->reference_count != 0 || target->child_count != 0 || target->internal_reference_count != 0) return;
    driver_state& driver = get_state();
    object* const parent = target->parent;
    driver.objects.erase(target);
    target->destroy(target);
    driver.quarantine_index = (driver.quarantine_index + 1) % driver.quarantine.size();
    std::free(std::exchange(driver.quarantine[driver.quarantine_index], new (target) object()));
    if (parent != nullptr && --parent->child_count == 0) destroy_if_unused(parent);
}

cl_int retain(object* target) {
    if (!target->is_permanent) ++target->reference_count;
    return CL_SUCCESS;
}

cl_int release(object* target) {
    if (target->is_permanent) return CL_SUCCESS;
    if (lock::is_inside_callback()) record_fault("a release inside a callback can deadlock");
    if (target->reference_count == 0) {
        record_fault("double release of a handle");
        return target->kind;
    }
    --target->reference_count;
    destroy_if_unused(target);
    return CL_SUCCESS;
}

unsigned char* align_up(void* allocation) {
    const std::size_t excess = reinterpret_cast<std::uintptr_t>(allocation) % alignment;
    return static_cast<unsigned char*>(allocation) + (alignment - excess);
}

} // namespace fake_driver
