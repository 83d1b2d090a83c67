// The object types that the handles point to.
#pragma once

#include "../control.hpp"
#include "containers.hpp"
#include "opencl.hpp"
#include "signatures.hpp"

#include <array>
#include <new>
#include <utility>

namespace fake_driver {

using size3 = std::array<std::size_t, 3>;

struct object {
    /// Must be the first member: loaders read it.
    any_function* dispatch = get_dispatch_table();
    /// The error code for an invalid handle of this kind, which also serves as the type tag.
    cl_int kind = 0;
    /// Distinguishes an object from a later one at the same address.
    std::size_t serial = 0;
    /// References held by the program.
    unsigned reference_count = 1;
    /// Child objects. They keep this handle valid, because a query on them can return it.
    unsigned child_count = 0;
    /// References held by the driver. They delay destruction, but do not keep the handle valid for the program.
    unsigned internal_reference_count = 0;
    /// True for platforms and root devices.
    bool is_permanent = false;
    object* parent = nullptr;
    cl_platform_id platform = nullptr;
    cl_context context = nullptr;
    void (*destroy)(object*) = nullptr;
};

/// Destroys `target` if it has no references and no children.
void destroy_if_unused(object* target);

template <class T>
class internal_ref {
public:
    internal_ref(T* target = nullptr) : target_(target) {
        if (target_ != nullptr) ++target_->internal_reference_count;
    }
    internal_ref(const internal_ref& other) : internal_ref(other.target_) {}
    internal_ref& operator=(internal_ref other) {
        std::swap(target_, other.target_);
        return *this;
    }
    ~internal_ref() {
        if (target_ != nullptr && --target_->internal_reference_count == 0) destroy_if_unused(target_);
    }
    operator T*() const { return target_; }
    T* operator->() const { return target_; }

private:
    T* target_;
};

/// A callback of the program, to be called once the driver is unlocked.
struct callback {
    any_function function;
    void* data;
    void (*invoke)(const callback&);
    void* handle;
    cl_int status;
};

struct platform_traits {
    cl_device_type type = 0;
    bool broken = false;
    bool two_devices = false;
    bool opencl_1_2 = false;
    bool minimal = false;
    bool zero_sizes = false;
    bool no_signatures = false;
    bool embedded = false;
    bool rusticl = false;
    bool nvidia = false;
    bool intel = false;
    bool amd = false;
    bool clvk = false;
    bool apple = false;
    bool runs_failed = false;
    bool no_timer = false;
    bool gl = false;
    bool usm = false;
};

enum class program_origin : unsigned char { source, binary, il, built_in, link };

struct memory_range {
    const void* start;
    std::size_t size;
};

/// The start and the pitches of a 3-D region of memory.
struct layout {
    unsigned char* start = nullptr;
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;
};

/// The effect of a command: a copy of a region, a fill of a region with a pattern, or none.
struct command_payload {
    layout source{};
    layout destination{};
    size3 region{};
    vector<unsigned char> pattern{};
    vector<internal_ref<object>> objects{};
    vector<memory_range> accessed_ranges{};
    vector<void*> svm_to_free{};
    /// The list arguments of the call, each with a copy of its contents at the time of the enqueue.
    vector<std::pair<memory_range, string>> lists{};
};

struct mapping {
    void* start;
    /// On `+nvidia`, the command of a writable map.
    internal_ref<_cl_event> writable_map;
};

struct bound_argument {
    bool is_set = false;
    fake::argument value{};
    /// Not retained, as on most real drivers.
    object* handle = nullptr;
    std::size_t serial = 0;
    const void* svm = nullptr;
};

} // namespace fake_driver

struct _cl_platform_id : fake_driver::object, fake_driver::platform_traits {
    static constexpr cl_int invalid = CL_INVALID_PLATFORM;
    unsigned index = 0;
    std::array<cl_device_id, 2> devices{};

    [[nodiscard]] bool is_full() const { return !opencl_1_2 && !minimal; }
};

struct _cl_device_id : fake_driver::object {
    static constexpr cl_int invalid = CL_INVALID_DEVICE;
    unsigned index = 0;
    cl_uint compute_units = 8;
    fake_driver::vector<cl_device_partition_property> partition;
};

struct _cl_context : fake_driver::object {
    static constexpr cl_int invalid = CL_INVALID_CONTEXT;
    fake_driver::vector<cl_device_id> devices;
    fake_driver::vector<cl_context_properties> properties;
    void(CL_CALLBACK* on_error)(const char*, const void*, std::size_t, void*) = nullptr;
    void* on_error_data = nullptr;
    fake_driver::vector<fake_driver::callback> destructor_callbacks;
    cl_command_queue default_device_queue = nullptr;
    ~_cl_context();
};

struct _cl_command_queue : fake_driver::object {
    static constexpr cl_int invalid = CL_INVALID_COMMAND_QUEUE;
    cl_device_id device = nullptr;
    cl_command_queue_properties flags = 0;
    fake_driver::vector<cl_queue_properties> properties;
    ~_cl_command_queue();
};

/// A user event, or a command, whether or not the program requested its event.
struct _cl_event : fake_driver::object {
    static constexpr cl_int invalid = CL_INVALID_EVENT;
    fake_driver::internal_ref<_cl_command_queue> queue;
    cl_command_type type = CL_COMMAND_USER;
    cl_int status = CL_SUBMITTED;
    cl_int final_status = CL_COMPLETE;
    cl_ulong queued = 0;
    cl_ulong started = 0;
    fake_driver::vector<fake_driver::internal_ref<_cl_event>> dependencies;
    fake_driver::command_payload payload;
    fake_driver::vector<fake_driver::callback> callbacks;
};

struct _cl_mem : fake_driver::object {
    static constexpr cl_int invalid = CL_INVALID_MEM_OBJECT;
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_mem_flags flags = 0;
    std::size_t size = 0;
    unsigned char* data = nullptr;
    /// Null where the bytes belong to the program or to another object.
    void* allocation = nullptr;
    cl_mem parent_memory = nullptr;
    fake_driver::vector<cl_mem_properties> properties;
    fake_driver::vector<fake_driver::mapping> mappings;
    fake_driver::vector<fake_driver::callback> destructor_callbacks;
    cl_image_format format{};
    cl_image_desc description{};
    /// The size of an image's pixel or a pipe's packet.
    std::size_t element_size = 1;
    /// In pixels; the layers of an array are its last dimension.
    fake_driver::size3 extent{};
    fake_driver::layout pixels;
    bool is_from_gl = false;
    /// Not acquired.
    bool is_owned_by_gl = false;
    ~_cl_mem();
};

struct _cl_sampler : fake_driver::object {
    static constexpr cl_int invalid = CL_INVALID_SAMPLER;
    cl_bool normalized = CL_TRUE;
    cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
    cl_filter_mode filter = CL_FILTER_NEAREST;
    fake_driver::vector<cl_sampler_properties> properties;
};

struct _cl_program : fake_driver::object {
    static constexpr cl_int invalid = CL_INVALID_PROGRAM;
    fake_driver::program_origin origin = fake_driver::program_origin::source;
    fake_driver::vector<cl_device_id> devices;
    fake_driver::string source;
    fake_driver::string options;
    fake_driver::string log;
    cl_build_status status = CL_BUILD_NONE;
    cl_program_binary_type binary_type = CL_PROGRAM_BINARY_TYPE_NONE;
    bool has_signatures = false;
    fake_driver::vector<fake_driver::signature> kernels;
};

struct _cl_kernel : fake_driver::object {
    static constexpr cl_int invalid = CL_INVALID_KERNEL;
    cl_program program = nullptr;
    fake_driver::signature signature;
    fake_driver::vector<fake_driver::bound_argument> arguments;
    fake_driver::vector<const void*> indirect;
};
