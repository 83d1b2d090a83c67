// The slow path of a launch, with every check: the first with a list of types, and any that fast_path.hpp excludes.
#pragma once

#include <clx/argument.hpp>
#include <clx/config.hpp>
#include <clx/detail/kernel/binding.hpp>
#include <clx/detail/kernel/kernel_state.hpp>
#include <clx/detail/kernel/launch_plan.hpp>
#include <clx/ndrange.hpp>

CLX_DETAIL_BEGIN
namespace detail {

#define CLX_DETAIL_INVALID_RANGE                                                                                       \
    "clx: the call is launch(queue, range, arguments...), where range is an integer, {width, height} or a "            \
    "clx::ndrange"
#define CLX_DETAIL_CONST_KERNEL                                                                                        \
    "clx: launch() sets the kernel's arguments, so the kernel cannot be const; remove const, or declare the member "   \
    "mutable"

/// One array for each list of types, so comparing addresses compares lists. The extra entry allows an empty list.
template <kernel_argument... Args>
inline constexpr argument_type type_list[] = {argument_traits<Args>::type..., argument_type{}};

/// The data of a launch's operation. The kernel's arguments are already set.
struct launch_operation {
    cl_kernel kernel;
    const kernel_metadata* metadata;
    /// Empty if the launch uses the arguments of set_arg(). Integers have the caller's types; see convert_argument.
    argument_list arguments;
    const range_sizes* range;
    /// The arguments of each clEnqueueNDRangeKernel call.
    const launch_part* parts;
    unsigned part_count;
    /// The kernel's limits on the queue's device.
    const kernel_limits* limits;
    /// The launch must be added to the users of some allocation.
    bool has_tracked_memory = false;
};

/// Returns the work-group size for splitting a launch, or 0 if one command in the driver's own work-groups is as fast.
/// Drivers form those from a divisor of `width`, up to `max_group_size`. is_never_split() must be false.
std::size_t choose_split_group_size(std::size_t width, std::size_t item_count, std::size_t max_group_size,
                                    bool is_cpu) noexcept;

/// Splits `remaining` into at most four `parts`, and returns their count. The first has all the whole work-groups of
/// the first dimension. The remainder is split the same way along the next dimension, and so on. With
/// `avoids_narrow_groups`, a part's local size in dimension 0 is 1 only if the width or a small limit requires it.
unsigned split_launch(launch_part remaining, std::size_t group_size, const std::size_t (&max_item_sizes)[3],
                      bool avoids_narrow_groups, launch_plan& parts) noexcept;

/// Checks `range`, and sets `out` to the arguments of one unsplit launch.
status resolve_range(const kernel_state& state, const kernel_limits& limits, const range_sizes& range, launch_part& out,
                     source_location location) noexcept;

/// Explains why clEnqueueNDRangeKernel returned `code` for `global` and `local`, which may be null. `launch` is null
/// on the fast path, which does not keep its arguments.
status make_enqueue_error(cl_int code, const kernel_metadata& metadata, const std::size_t* global,
                          const std::size_t* local, unsigned dimensions, source_location location,
                          const launch_operation* launch = nullptr) noexcept;

/// Checks `arguments`, or the bound ones if it is empty, and adds their local memory to `local_memory_size`.
status check_arguments(const kernel_metadata& metadata, const argument_list& arguments, std::size_t& local_memory_size,
                       source_location location) noexcept;

/// Launches with `arguments`, or with those of set_arg() if there are none. If `arguments.passed_types` is set, the
/// entries for each clx::already_set in `types` and `values` are filled in: these are the arrays that `arguments`
/// points to.
status launch(cl_kernel kernel, kernel_metadata& metadata, const submission& target, const range_sizes& range,
              const argument_list& arguments, argument_type* types = nullptr, argument* values = nullptr) noexcept;

/// Whether the memory that set_arg() has set allows the fast path on `queue`. See allocation_state::fast_key.
bool can_bindings_use_fast_path(const kernel_metadata& metadata, cl_command_queue queue) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/kernel/launch.ipp>
#endif
