// The driver's single entry path. It locks, counts and validates every call, and injects the requested failures.
#include "state.hpp"

#include <type_traits>

namespace fake_driver {
namespace {

class call_guard {
public:
    call_guard(std::size_t slot, int min_version)
        : lock_(get_function_name(slot)), slot_(slot), min_version_(min_version) {}

    template <class T>
    void validate_argument(T argument) {
        errcode_ret_ = nullptr;
        if constexpr (std::is_same_v<T, cl_int*>) {
            errcode_ret_ = argument;
        } else if constexpr (requires { std::remove_pointer_t<T>::invalid; }) {
            validate_handle_argument(argument, std::remove_pointer_t<T>::invalid);
        }
    }

    /// Counts the call, and returns whether to run the implementation. If not, get_code() returns the error code.
    bool begin_call(bool can_fail) {
        driver_state& driver = get_state();
        ++driver.call_counts[slot_];
        const bool is_valid = code_ == CL_SUCCESS;
        cl_int injected_code = driver.persistent_error_codes[slot_];
        const bool is_targeted = driver.failing_slot == slot_count || driver.failing_slot == slot_;
        if (can_fail && is_targeted && driver.calls_until_failure != 0) {
            --driver.calls_until_failure;
            if (driver.calls_until_failure == 0) injected_code = driver.injected_code;
        }
        if (!is_valid || !can_fail || injected_code == CL_SUCCESS) return is_valid;
        driver.failed_function = get_function_name(slot_);
        code_ = injected_code;
        // A caller cannot recover from a failed release, so the release still runs and is not reported as a leak.
        return std::string_view(get_function_name(slot_)).starts_with("clRelease") ||
               std::string_view(get_function_name(slot_)) == "clMemFreeINTEL";
    }

    [[nodiscard]] cl_int get_code() const { return code_; }
    void write_errcode() const { set_error(errcode_ret_, code_); }

private:
    void validate_handle_argument(const object* handle, cl_int kind) {
        const bool is_first = std::exchange(is_first_handle_, false);
        // Only a function's first handle is its target object; a later device parameter may be null.
        if (code_ != CL_SUCCESS || (handle == nullptr && !is_first && kind == CL_INVALID_DEVICE)) return;
        if (!validate_handle(handle, kind)) {
            code_ = kind;
        } else if (min_version_ > 120 && handle->platform->opencl_1_2) {
            record_fault("function is newer than the platform's OpenCL 1.2");
            code_ = CL_INVALID_OPERATION;
        }
    }

    lock lock_;
    std::size_t slot_;
    int min_version_;
    bool is_first_handle_ = true;
    cl_int code_ = CL_SUCCESS;
    cl_int* errcode_ret_ = nullptr;
};

void run_launch_callback() {
    void (*callback)(void*) = nullptr;
    {
        const lock guard("clEnqueueNDRangeKernel");
        callback = std::exchange(get_state().launch_callback, nullptr);
    }
    if (callback != nullptr) callback(get_state().launch_callback_data);
}

template <std::size_t Slot, int MinVersion, auto Implementation>
struct entry;

template <std::size_t Slot, int MinVersion, class R, class... Parameters, R (*Implementation)(Parameters...)>
struct entry<Slot, MinVersion, Implementation> {
    static R CL_API_CALL call(Parameters... arguments) {
        if constexpr (std::is_same_v<decltype(Implementation), decltype(&clEnqueueNDRangeKernel)>)
            run_launch_callback();
        call_guard validator(Slot, MinVersion);
        (validator.validate_argument(arguments), ...);
        const bool should_run = validator.begin_call(!std::is_void_v<R>);
        if constexpr (std::is_void_v<R>) {
            if (should_run) Implementation(arguments...);
        } else if constexpr (std::is_pointer_v<R>) {
            validator.write_errcode();
            return should_run ? Implementation(arguments...) : nullptr;
        } else {
            const cl_int code = should_run ? Implementation(arguments...) : CL_SUCCESS;
            return validator.get_code() != CL_SUCCESS ? validator.get_code() : code;
        }
    }
};

} // namespace

const char* get_function_name(std::size_t slot) {
    switch (slot) {
#define FAKE_NAME(name, slot_index, min_version, arity)                                                                \
    case slot_index: return #name;
        FAKE_FUNCTIONS(FAKE_NAME)
#undef FAKE_NAME
    default: return nullptr;
    }
}

any_function* get_dispatch_table() {
    static std::array<any_function, slot_count> table = [] {
        std::array<any_function, slot_count> slots{};
#define FAKE_ENTRY(name, slot, min_version, arity)                                                                     \
    slots[slot] = reinterpret_cast<any_function>(&entry<slot, min_version, &fake_driver::name>::call);
        FAKE_FUNCTIONS(FAKE_ENTRY)
#undef FAKE_ENTRY
        slots[136] = slots[142]; // ocl-icd sends clGetKernelSubGroupInfoKHR here
        return slots;
    }();
    return table.data();
}

} // namespace fake_driver
