// The driver's global state, its lock, and the lifetime of its objects.
#pragma once

#include "extensions.hpp"
#include "function_table.hpp"
#include "objects.hpp"

#include <concepts>

namespace fake_driver {

// Each function is implemented under its own name in this namespace. It runs locked, with its handles checked and its
// errcode_ret already set to success: see dispatch.cpp.
template <class R, class... Parameters>
auto strip_calling_convention(R(CL_API_CALL*)(Parameters...)) -> R (&)(Parameters...);
#define FAKE_DECLARE(name, slot, min_version, arity)                                                                   \
    std::remove_reference_t<decltype(strip_calling_convention(&::name))> name;
FAKE_FUNCTIONS_1_2(FAKE_DECLARE)
FAKE_NEWER_FUNCTIONS(FAKE_DECLARE)
#undef FAKE_DECLARE
cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                            const size_t* offset, const size_t* global, size_t* local);

inline constexpr std::size_t slot_count = 160;
inline constexpr std::size_t max_platforms = 8;

/// Returns the name of the function in `slot` of the dispatch table, or null.
const char* get_function_name(std::size_t slot);

/// The state that control::reset() clears.
struct resettable_state {
    std::array<std::size_t, slot_count> call_counts{};
    std::size_t launch_count = 0;
    vector<fake::launch> launches;
    string faults;

    /// `slot_count` means any function.
    std::size_t failing_slot = slot_count;
    std::size_t calls_until_failure = 0;
    cl_int injected_code = CL_SUCCESS;
    std::array<cl_int, slot_count> persistent_error_codes{};
    const char* failed_function = nullptr;
    void (*launch_callback)(void*) = nullptr;
    void* launch_callback_data = nullptr;
    cl_int next_command_status = CL_COMPLETE;
    std::size_t memory_limit = ~std::size_t{0};
};

struct svm_allocation {
    void* allocation;
    unsigned char* start;
    std::size_t size;
};

struct driver_state : resettable_state {
    vector<cl_platform_id> platforms;
    set<const void*> objects;
    std::size_t last_serial = 0;
    /// Destroyed objects keep their dispatch pointer while quarantined, so that a use after free reaches the driver and
    /// is reported.
    std::array<void*, 256> quarantine{};
    std::size_t quarantine_index = 0;
    /// Commands that have not run, oldest first.
    list<internal_ref<_cl_event>> in_flight;
    vector<svm_allocation> svm;
    vector<callback> pending_callbacks;
    std::size_t memory_used = 0;
    cl_ulong clock = 1000;
    const char* current_function = "";
};

driver_state& get_state();

/// Holds the driver's lock, and calls the pending callbacks after releasing it.
class lock {
public:
    explicit lock(const char* function);
    lock(const lock&) = delete;
    lock& operator=(const lock&) = delete;
    ~lock();

    /// Releases the lock for a millisecond, so that other threads can enter the driver.
    static void pause();
    /// Returns whether this thread is inside a callback of `handle`, or of any object if it is null.
    static bool is_inside_callback(const void* handle = nullptr);
};

/// Records a use that would crash or hang a real driver, with `description`.
void record_fault(std::string_view description);

/// Returns whether the program may use `handle` as an object of `kind`.
bool is_usable(const void* handle, cl_int kind);

/// Like is_usable(), but records a fault if `handle` is neither usable nor null.
bool validate_handle(const void* handle, cl_int kind);

/// Returns false, and records a fault, if the platform of `target` has no optional features.
bool check_optional_feature(const object* target);

void register_object(object* created, object* parent);

template <std::derived_from<object> T>
T* create_object(object* parent) {
    T* const created = new (allocate_zeroed(sizeof(T))) T();
    created->kind = T::invalid;
    created->destroy = [](object* target) { static_cast<T*>(target)->~T(); };
    register_object(created, parent);
    return created;
}

cl_int retain(object* target);
cl_int release(object* target);

/// Stores `code` in `errcode_ret`, and returns null: the failure path of a function that returns a handle or pointer.
inline std::nullptr_t set_error(cl_int* errcode_ret, cl_int code) {
    if (errcode_ret != nullptr) *errcode_ret = code;
    return nullptr;
}

template <class Handle>
callback bind_callback(void(CL_CALLBACK* function)(Handle, void*), Handle handle, void* data) {
    const auto invoke = [](const callback& self) {
        reinterpret_cast<decltype(function)>(self.function)(static_cast<Handle>(self.handle), self.data);
    };
    return {reinterpret_cast<any_function>(function), data, invoke, handle, 0};
}

/// See control::set_platforms().
bool configure_platforms(std::string_view specification);
void create_platforms();

/// Returns the first address after `allocation` that has the alignment that devices report.
unsigned char* align_up(void* allocation);
inline constexpr std::size_t alignment = 128;

/// Returns the SVM allocation that contains `address`, or null.
const svm_allocation* find_svm(const void* address);
void free_svm(void* start);

/// Creates a buffer, image or pipe of `size` bytes.
cl_mem make_memory(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* code);

bool has_device(cl_context context, cl_device_id device);

/// Returns the total size in bytes of the local memory arguments of `kernel`.
std::size_t get_local_memory_size(cl_kernel kernel);

} // namespace fake_driver
