// The fast path of a launch, which is inlined into the caller. It has no rules or errors of its own: it compares the
// launch with the launch_cache, applies range_rules.hpp, and leaves any other launch to detail::launch.
#pragma once

#include <clx/argument.hpp>
#include <clx/config.hpp>
#include <clx/detail/kernel/launch.hpp>
#include <clx/detail/kernel/range_rules.hpp>
#include <clx/detail/memory/command.hpp>

CLX_DETAIL_BEGIN
namespace detail {

template <class T>
inline constexpr bool may_be_svm = argument_traits<T>::type.kind == argument_kind::svm;

/// Whether `range` is valid, not empty, and known to need no split. Sets `part` to its sizes.
CLX_DETAIL_HOT inline bool is_fast_range(const launch_cache& cache, const range_sizes& range,
                                         launch_part& part) noexcept {
    if (resolve_dimensions(range, {0, 0, 0}, part) != range_error::none) return false;
    const std::size_t (&global)[3] = part.global;
    if (range.local.count != 0 || range.exact)
        return check_work_items(range, part, cache.is_one_dimensional) == range_error::none;
    if (range.global.count == 1 && is_never_split(global[0], global[0])) return CLX_DETAIL_LIKELY(global[0] != 0);
    const std::size_t (&cached)[3] = cache.unsplit_global;
    return global[0] == cached[0] && global[1] == cached[1] && global[2] == cached[2];
}

/// Whether `value` needs no check. Local memory is subtracted from `local_memory_capacity`.
template <kernel_argument T>
CLX_DETAIL_HOT inline bool is_fast_argument(const T& value, const launch_cache& cache, cl_context context,
                                            const queue& target_queue, cl_ulong& local_memory_capacity) noexcept {
    const argument actual = argument_traits<T>::get(value);
    if constexpr (argument_traits<T>::type.kind == argument_kind::local) {
        if (actual.size > local_memory_capacity) return false;
        local_memory_capacity -= actual.size;
    }
    if (actual.view != nullptr)
        return actual.view->allows_fast_path(context, *handle_access::get_reference(target_queue).get_address());
    if (may_be_svm<T> && actual.svm != nullptr)
        return CLX_DETAIL_LIKELY(static_cast<bool>(*actual.svm)) &&
               CLX_DETAIL_LIKELY(atomic_load_relaxed((*actual.svm)->fast_key) ==
                                 reinterpret_cast<atomic_word>(context)) &&
               CLX_DETAIL_LIKELY((actual.size & cache.alignment_mask) == 0);
    return CLX_DETAIL_LIKELY(actual.is_valid_in(context));
}

/// Whether `key`, one of the keys of `cache`, matches `args`. Their values count only if one is converted.
template <kernel_argument... Args>
CLX_DETAIL_HOT inline bool matches_key(const argument_type* const& key, const launch_cache& cache,
                                       const Args&... args) noexcept {
    if (CLX_DETAIL_LIKELY(key == type_list<Args...>)) return true;
    if constexpr ((integer_or_enum<Args> || ...)) {
        const auto is_in_range = [&cache]<class T>(cl_uint i, const T& value) CLX_DETAIL_HOT {
            if constexpr (integer_or_enum<T>)
                return i >= launch_cache::max_converted_arguments ||
                       get_integer_value(value).fits_in(cache.integer_types[i]);
            else
                return true;
        };
        cl_uint index = 0;
        // A second load, because keeping `key` in a register would add an instruction to the comparison above.
        const argument_type* const reloaded_key = static_cast<const argument_type* const volatile&>(key);
        return reloaded_key == get_range_checked_key(type_list<Args...>) && (is_in_range(index++, args) && ...);
    } else {
        return false;
    }
}

/// Whether one image is passed twice, so that the slow path must check for an alias.
template <kernel_argument... Args>
CLX_DETAIL_HOT inline bool has_repeated_image([[maybe_unused]] const Args&... args) noexcept {
    if constexpr ((0 + ... + (argument_traits<Args>::type.kind == argument_kind::image ? 1 : 0)) > 1) {
        const cl_mem images[] = {(argument_traits<Args>::type.kind == argument_kind::image
                                      ? *static_cast<const cl_mem*>(argument_traits<Args>::get(args).value)
                                      : nullptr)...};
        for (std::size_t i = 1; i < sizeof...(Args); ++i)
            for (std::size_t j = 0; j < i && images[i] != nullptr; ++j)
                if (images[i] == images[j]) return true;
    }
    return false;
}

/// If the result is true, `part` has the sizes for launch_fast_path().
template <kernel_argument... Args>
CLX_DETAIL_HOT inline bool can_use_fast_path(const kernel_metadata& metadata, const queue& target_queue,
                                             const range_sizes& range, launch_part& part,
                                             const Args&... args) noexcept {
    constexpr bool uses_bindings =
        sizeof...(Args) == 0 || ((argument_traits<Args>::type.kind == argument_kind::already_set) || ...);
    const launch_cache& cache = metadata.cache;
    [[maybe_unused]] const cl_context context = metadata.context;
    [[maybe_unused]] cl_ulong local_memory_capacity = cache.local_memory_capacity;
    return !(raw_argument<Args> || ...) &&
           matches_key(range.local.count != 0 ? cache.types_key : cache.types_key_without_local, cache, args...) &&
           CLX_DETAIL_LIKELY(cache.device_key ==
                             atomic_load_relaxed(*handle_access::get_metadata(target_queue).fast_key)) &&
           CLX_DETAIL_LIKELY(is_fast_range(cache, range, part)) &&
           (is_fast_argument(args, cache, context, target_queue, local_memory_capacity) && ...) &&
           !has_repeated_image(args...) && (!uses_bindings || can_bindings_use_fast_path(metadata, target_queue.get()));
}

/// Sets argument `index` to `value`, and increments `index`. Returns whether the driver's `code` is CL_SUCCESS.
template <kernel_argument T>
CLX_DETAIL_HOT inline bool set_next_argument(cl_kernel kernel, const launch_cache& cache, cl_uint& index,
                                             const T& value, cl_int& code) noexcept {
    if constexpr (argument_traits<T>::type.kind == argument_kind::already_set) return ++index != 0;
    argument actual = argument_traits<T>::get(value);
    if (integer_or_enum<T> && index < launch_cache::max_converted_arguments)
        actual.size = cache.integer_types[index].bytes;
    code = set_argument(kernel, index++, actual);
    return CLX_DETAIL_LIKELY(code == CL_SUCCESS);
}

/// Adds the launch's `event` to the users of each SVM argument. `is_last` is `ends_last` of command_list::add. If
/// `owned_event` is not null, it is the caller's reference to `event`. The last list may swap it for the event that it
/// replaces, which saves a retain; the caller releases `owned_event` either way.
template <kernel_argument... Args>
CLX_DETAIL_HOT inline status add_svm_uses(cl_event event, cl_event& owned_event, const submission& target, bool is_last,
                                          const Args&... args) noexcept {
    status add_status{};
    int remaining_count = (0 + ... + (argument_traits<Args>::get(args).svm != nullptr ? 1 : 0));
    // If adding fails, add() has waited for the launch to end, so the other lists do not need it.
    const auto add_use = [&](const shared<svm_block>* block) CLX_DETAIL_HOT {
        if (block == nullptr || add_status != status::ok) return;
        command_list& users = (*block)->users;
        if (--remaining_count == 0 && is_last && owned_event != nullptr &&
            users.exchange_latest(owned_event, target.queue().get()))
            return;
        add_status = users.add(event, target.queue().get(), is_last, target.where());
    };
    (add_use(argument_traits<Args>::get(args).svm), ...);
    return add_status;
}

template <kernel_argument... Args>
CLX_DETAIL_HOT inline result<void> launch_fast_path(const owned<cl_kernel>& kernel, const kernel_metadata& metadata,
                                                    const submission& target, const range_sizes& range,
                                                    const launch_part& part, const Args&... args) noexcept {
    const cl_uint dimensions = range.global.count;
    // Only the sizes that the driver reads are stored, so `range` and `part` need not be in memory.
    std::size_t storage[3][3];
    const auto store_sizes = [dimensions](std::size_t* out, const std::size_t* values) CLX_DETAIL_HOT {
        out[0] = values[0];
        if (dimensions > 1) out[1] = values[1];
        if (dimensions > 2) out[2] = values[2];
        return out;
    };
    const std::size_t* const global = store_sizes(storage[0], part.global);
    const std::size_t* const local = range.local.count != 0 ? store_sizes(storage[1], part.local) : nullptr;
    const std::size_t* const offset = range.offset.count != 0 ? store_sizes(storage[2], part.offset) : nullptr;

    cl_int code = CL_SUCCESS;
    cl_uint index = 0;
    if (!(set_next_argument(kernel.get(), metadata.cache, index, args, code) && ...))
        return metadata.state->make_argument_error(code, index - 1, type_list<Args...>[index - 1], target.where());
    const auto enqueue = [&](auto raw_queue, cl_uint wait_count, auto waits, cl_event* event) CLX_DETAIL_HOT {
        return api::clEnqueueNDRangeKernel(raw_queue, kernel.get(), dimensions, offset, global, local, wait_count,
                                           waits, event);
    };
    if constexpr ((may_be_svm<Args> || ...)) {
        status svm_status{};
        const auto enqueue_tracked = [&](auto raw_queue, cl_uint wait_count, auto waits,
                                         cl_event* event) CLX_DETAIL_HOT {
            if (((argument_traits<Args>::get(args).svm == nullptr) && ...))
                return enqueue(raw_queue, wait_count, waits, event);
            cl_event owned_event = nullptr;
            const cl_int enqueue_code = enqueue(raw_queue, wait_count, waits, event != nullptr ? event : &owned_event);
            if (enqueue_code != CL_SUCCESS) return enqueue_code;
            const bool is_last = is_last_to_complete(target.queue(), wait_count);
            svm_status = add_svm_uses(event != nullptr ? *event : owned_event, owned_event, target, is_last, args...);
            if (owned_event != nullptr) api::clReleaseEvent(owned_event);
            return enqueue_code;
        };
        code = command::enqueue_fast_path(target, enqueue_tracked);
        CLX_DETAIL_TRY(svm_status);
    } else {
        code = command::enqueue_fast_path(target, enqueue);
    }
    if (CLX_DETAIL_LIKELY(code == CL_SUCCESS)) return {};
    return make_enqueue_error(code, metadata, global, local, dimensions, target.where());
}

/// Copies `range` by member. For a copy of the whole struct, GCC would build it in memory on the fast path too.
CLX_DETAIL_HOT inline range_sizes copy_range(const range_sizes& range) noexcept {
    const auto copy = [](const size_tuple& tuple) CLX_DETAIL_HOT {
        return size_tuple{{tuple.values[0], tuple.values[1], tuple.values[2]}, tuple.count, tuple.is_invalid};
    };
    return {copy(range.global), copy(range.local), copy(range.offset), range.padded, range.exact};
}

/// Out of line, or its set-up would take registers and instructions from the fast path.
template <kernel_argument... Args>
CLX_DETAIL_NOINLINE status launch_slow_path(cl_kernel kernel, kernel_metadata& metadata, const submission& target,
                                            const range_sizes& range, const Args&... args) noexcept {
    argument values[] = {argument_traits<Args>::get(args)..., {}};
    constexpr std::size_t count = sizeof...(Args);
    constexpr bool has_raw_handle = (raw_argument<Args> || ...);
    if constexpr (has_raw_handle || ((argument_traits<Args>::type.kind == argument_kind::already_set) || ...)) {
        argument_type types[] = {argument_traits<Args>::type...};
        [[maybe_unused]] std::conditional_t<has_raw_handle, memory_view, char> views[count];
        if constexpr (has_raw_handle)
            CLX_DETAIL_TRY(resolve_raw_arguments(metadata, types, values, views, count, target.where()));
        return launch(kernel, metadata, target, range, {types, values, count, type_list<Args...>}, types, values);
    } else {
        return launch(kernel, metadata, target, range, {type_list<Args...>, values, count});
    }
}

} // namespace detail
CLX_DETAIL_END
