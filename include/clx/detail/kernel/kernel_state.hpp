// The state of a kernel: its description, its bound arguments and its launch cache.
#pragma once

#include <clx/argument.hpp>
#include <clx/config.hpp>
#include <clx/detail/kernel/kernel_description.hpp>
#include <clx/detail/kernel/launch_plan.hpp>
#include <clx/detail/memory/scalar_conversion.hpp>
#include <clx/detail/program/program_state.hpp>
#include <clx/detail/program/signature.hpp>
#include <clx/views.hpp>

CLX_DETAIL_BEGIN
namespace detail {

/// An argument from set_arg(). It keeps its object alive, which among drivers only Rusticl does itself.
struct binding {
    CLX_DETAIL_HOT binding() noexcept = default;
    CLX_DETAIL_HOT binding(binding&&) noexcept = default;
    CLX_DETAIL_HOT binding& operator=(binding&&) noexcept = default;
    CLX_DETAIL_NOINLINE ~binding() = default;

    argument_type type;
    std::size_t size = 0;
    std::size_t count = 0;
    string_builder value;
    owned<cl_mem> memory;
    owned<cl_sampler> sampler;
    owned<cl_command_queue> queue;
    shared<svm_block> svm;
    memory_view view;
};

struct kernel_metadata;

struct kernel_state {
    shared<program_state> program;
    /// program_state::reference keeps it alive.
    cl_program raw_program = nullptr;
    shared<kernel_description> description;
    /// Those of `description`, which a launch reads without the indirection.
    list_view<parameter> parameters;
    launch_traits traits;
    /// For each parameter, the described struct whose members last compared equal to the device's. It is empty unless
    /// kernel_description::has_records.
    array<const struct_description*> matched_structs;
    /// Allocated by the first set_arg, and emptied by a launch with arguments.
    array<binding> bindings;
    array<shared<svm_block>> indirect;
    /// A nested_kernel, created by the first launch from a callback that runs during a launch of this kernel.
    untyped_shared nested;
    recursive_mutex nested_mutex;
    /// Copies `indirect`, and if `needs_arguments` also `bindings`, to a nested_kernel. It is null until one of them is
    /// set, so that only a program that sets them compiles that code.
    status (*copy_to_nested)(const kernel_state& self, bool needs_arguments, cl_kernel kernel,
                             kernel_metadata& metadata, source_location location) noexcept = nullptr;

    [[nodiscard]] CLX_DETAIL_HOT const char* get_name() const noexcept { return description->name.c_str(); }

    [[nodiscard]] CLX_DETAIL_HOT bool is_bound(std::size_t index) const noexcept {
        return index < bindings.size() && bindings[index].type.kind != argument_kind::unknown;
    }

    /// Returns the limits on `target_device`, or null if the program was not built for it. PoCL lists a sub-device's
    /// parent instead of the sub-device.
    [[nodiscard]] const kernel_limits* find_limits(const device_metadata& target_device) const noexcept;

    /// Appends the kernel's name, and the index and name of argument `index`.
    void print_argument_position(string_builder& out, std::size_t index) const noexcept;

    /// The error that lists the parameters, followed by `reason`, `value` and `hint`.
    status make_count_error(cl_int code, const char* reason, std::size_t value, source_location location,
                            const char* hint = "") const noexcept;

    /// The error for an argument that the check, or the driver, rejected.
    status make_argument_error(cl_int code, std::size_t index, const argument_type& type,
                               source_location location) const noexcept;

    /// Checks the type of one argument, the members of a described struct, and the range of a converted integer. If
    /// `value` is null, the range is not checked.
    status check_type(std::size_t index, const argument_type& type, const argument* value,
                      source_location location) const noexcept;

    status check_members(std::size_t index, const argument_type& type, source_location location) const noexcept;

    /// The error for an argument that `target_type` cannot represent. `value` is null if it is not known.
    status make_range_error(std::size_t index, const integer_value* value, const host_type& target_type,
                            source_location location) const noexcept;

    /// `values` may be null, as above.
    status check_types(const argument_type* types, const argument* values, std::size_t count,
                       source_location location) const noexcept;

    /// The error for an object that is empty or belongs to another context than the kernel.
    status make_object_error(std::size_t index, const argument_type& type, const argument& value,
                             source_location location) const noexcept;
};

/// The launch_cache::types_key for a type_list with a converted integer, whose range each launch must check. It points
/// into the list, so it is not the address of any list.
CLX_DETAIL_HOT constexpr const argument_type* get_range_checked_key(const argument_type* types) noexcept {
    return types + 1;
}

/// What the last validated launch has proved, for the fast path. Only fill() and invalidate() write it.
struct launch_cache {
    /// The type_list that may take the fast path, or its get_range_checked_key(). Null if there is none.
    const argument_type* types_key = nullptr;
    /// The same for a launch without a local size. It is null if the kernel requires one.
    const argument_type* types_key_without_local = nullptr;
    /// The queue_state::device_key of the launch, and the kernel's limits on that device.
    atomic_word device_key = 0;
    const kernel_limits* limits = nullptr;
    cl_ulong local_memory_capacity = 0;
    /// One less than the strictest alignment of a parameter.
    std::size_t alignment_mask = 0;
    /// The last global size on this device that was valid and needed no split.
    std::size_t unsplit_global[3] = {1, 1, 1};
    bool is_one_dimensional = false;
    /// The fast path converts integers only among this many leading arguments.
    static constexpr cl_uint max_converted_arguments = 32;
    /// For each integer argument, by index: the type in which it is passed to the driver.
    scalar_descriptor integer_types[max_converted_arguments];

    /// Records a successful launch with `arguments` on the device of `new_device_key`. `unsplit_part` is its only part
    /// if that was left to the driver's work-groups although a split was allowed, and otherwise null.
    void fill(const kernel_state& state, const argument_list& arguments, atomic_word new_device_key,
              const kernel_limits& new_limits, const launch_part* unsplit_part) noexcept;

    /// Sends the next launch to the slow path. It must follow every change of a kernel's bindings.
    CLX_DETAIL_HOT void invalidate() noexcept { types_key = types_key_without_local = nullptr; }
};

struct kernel_metadata {
    static constexpr const char* display_name = "kernel";
    cl_context context = nullptr;
    /// Held during a launch, which sets the arguments and changes `cache`.
    mutable recursive_mutex mutex;
    launch_cache cache;
    shared<kernel_state> state;

    static status read_from_handle(cl_kernel raw, kernel_metadata& out, source_location location) noexcept;
};

/// Creates all kernels of `program` except its type probes (clCreateKernelsInProgram).
status create_kernels(cl_program program, array<owned<cl_kernel>>& out, source_location location) noexcept;

/// Reads everything that a launch needs. `kernel` has no argument set yet, or those would count as its local memory. If
/// `name` is empty, it is queried.
status read_kernel_metadata(cl_kernel kernel, std::string_view name, cl_program program,
                            const program_metadata& parent_metadata, kernel_metadata& out,
                            source_location location) noexcept;

/// Creates in `raw` and `out` another kernel object for the function of `original`, with no argument set.
status duplicate_kernel(const kernel_metadata& original, owned<cl_kernel>& raw, kernel_metadata& out,
                        source_location location) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/kernel/kernel_state.ipp>
#endif
