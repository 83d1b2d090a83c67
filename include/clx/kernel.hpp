/// \file
/// Kernels and their launches.
#pragma once

#include <clx/argument.hpp>
#include <clx/config.hpp>
#include <clx/detail/kernel/fast_path.hpp>
#include <clx/detail/kernel/kernel_state.hpp>
#include <clx/detail/kernel/launch.hpp>
#include <clx/detail/kernel/optional_queries.hpp>
#include <clx/handle.hpp>
#include <clx/ndrange.hpp>
#include <clx/program.hpp>
#include <clx/queue.hpp>

#include <array>
#include <span>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN

/// One function of a program. Threads may share it for launch() with all arguments. For set_arg(), each needs its own:
/// see clone().
class kernel : public handle<kernel, cl_kernel, detail::kernel_metadata>,
               public queryable<kernel, detail::query_kind::kernel> {
public:
    /// An empty kernel.
    CLX_DETAIL_HOT kernel() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(kernel, clone())

    /// Creates the kernel called `name` of `parent_program` (clCreateKernel). It keeps the program alive.
    static result<kernel> create(const program& parent_program, std::string_view name,
                                 source_location location = source_location::current());

    /// Creates every kernel of `parent_program`, in the driver's order (clCreateKernelsInProgram).
    template <std::same_as<kernel> Kernel = kernel>
    static result<std::vector<Kernel>> create_all(const program& parent_program,
                                                  source_location location = source_location::current()) {
        if (!parent_program) return detail::make_empty_handle_error(CL_INVALID_PROGRAM, location, "program");
        detail::array<detail::owned<cl_kernel>> raw_kernels;
        std::vector<Kernel> kernels;
        CLX_DETAIL_TRY(detail::create_kernels(parent_program.get(), raw_kernels, location));
        if (!detail::try_allocate(kernels, raw_kernels.size())) return detail::make_out_of_memory_error(location);
        for (std::size_t i = 0; i < raw_kernels.size(); ++i) {
            kernels[i].raw_ = std::move(raw_kernels[i]);
            CLX_DETAIL_TRY(detail::read_kernel_metadata(kernels[i].raw_.get(), {}, parent_program.get(),
                                                        detail::handle_access::get_metadata(parent_program),
                                                        kernels[i].metadata_, location));
        }
        return kernels;
    }

    /// Creates an independent kernel that starts with this one's arguments from set_arg(). It works on OpenCL 1.2 too.
    [[nodiscard]] result<kernel> clone(source_location location = source_location::current()) const;

    /// The function's name, which is valid for the kernel's lifetime. An empty kernel has none.
    [[nodiscard]] std::string_view name() const noexcept {
        return *this ? metadata_.state->description->name.view() : "";
    }

    /// The parameters in order, which are valid for the kernel's lifetime. An empty kernel has none.
    template <std::same_as<parameter_info> Parameter = parameter_info>
    [[nodiscard]] std::span<const Parameter> parameters() const noexcept {
        if (!*this) return {};
        return {metadata_.state->description->public_parameters.data(), metadata_.state->parameters.size()};
    }

    /// True when every parameter's type is known: a built-in, a typedef or enum of one, or a struct of a known size. It
    /// is false with a `void*` or an opaque struct, and if the driver reports no signature.
    [[nodiscard]] bool is_checked() const noexcept;

    /// Enqueues the kernel over `range` on `target` (clEnqueueNDRangeKernel). `args` are all its arguments, or none to
    /// use those of set_arg(). They replace those of set_arg(), except where they are clx::already_set.
    /// An integer converts to its parameter's integer type if the value is in range. Nothing else converts.
    /// A raw `cl_mem` or `cl_sampler` is borrowed for the call. Its kind and context are checked, but no element type.
    template <kernel_argument... Args>
    CLX_DETAIL_HOT result<void> launch(submission target, const ndrange& range, const Args&... args) noexcept {
        const detail::range_sizes& sizes = detail::range_access::get_sizes(range);
        if (CLX_DETAIL_LIKELY(detail::command::has_trivial_wait_list(target)) &&
            CLX_DETAIL_LIKELY(metadata_.mutex.try_lock())) {
            const detail::adopted_lock lock(metadata_.mutex);
            detail::launch_part part{};
            if (detail::can_use_fast_path(metadata_, target.queue(), sizes, part, args...))
                return detail::launch_fast_path(raw_, metadata_, target, sizes, part, args...);
        }
        // The slow path gets copies. With references, the fast path too would have to store these values in memory.
        return detail::launch_slow_path(raw_.get(), metadata_, target.forward(), detail::copy_range(sizes), args...);
    }

    /// \cond
    CLX_DETAIL_BEGIN_DELETED
    void share() const = CLX_DETAIL_DELETE("clx: a kernel holds its arguments and cannot be shared; use clone()");
    template <class... Args>
    result<void> launch(submission, const ndrange&, const Args&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_CONST_KERNEL);
    template <class Range, class... Args>
        requires(!std::is_convertible_v<const Range&, ndrange>)
    result<void> launch(submission, const Range&, const Args&...) const = CLX_DETAIL_DELETE(CLX_DETAIL_INVALID_RANGE);
    CLX_DETAIL_END_DELETED
    template <class... Args>
        requires(!(kernel_argument<Args> && ...))
    result<void> launch(submission /*target*/, const ndrange& /*range*/, const Args&... /*args*/) noexcept {
        (detail::assert_kernel_argument<Args>(), ...);
        return {};
    }
    template <class Key, class T>
        requires(!kernel_argument<T>)
    result<void> set_arg(const Key& /*key*/, const T& /*value*/) noexcept {
        detail::assert_kernel_argument<T>();
        return {};
    }
    template <class... Args>
        requires(!(kernel_argument<Args> && ...))
    result<void> set_args(const detail::first_argument& /*first*/, const Args&... /*others*/) noexcept {
        (detail::assert_kernel_argument<Args>(), ...);
        return {};
    }
    /// \endcond

    /// Checks `value` and sets it as argument `index` (clSetKernelArg). It stays set, and alive, until a launch with
    /// arguments.
    template <kernel_argument T>
    result<void> set_arg(std::size_t index, const T& value, source_location location = source_location::current()) {
        CLX_DETAIL_TRY(check_argument_index(index, location));
        if constexpr (detail::raw_argument<T>) {
            detail::argument_type type = detail::argument_traits<T>::type;
            detail::argument raw_value = detail::argument_traits<T>::get(value);
            detail::memory_view view;
            CLX_DETAIL_TRY(detail::resolve_raw_argument(*metadata_.state, index, type, raw_value, view, location));
            return detail::bind_argument(raw_.get(), metadata_, index, type, raw_value, location);
        } else {
            return detail::bind_argument(raw_.get(), metadata_, index, detail::argument_traits<T>::type,
                                         detail::argument_traits<T>::get(value), location);
        }
    }

    /// Sets the argument called `parameter_name` to `value`. The error for an unknown name lists the valid ones.
    template <kernel_argument T>
    result<void> set_arg(std::string_view parameter_name, const T& value,
                         source_location location = source_location::current()) {
        std::size_t index = 0;
        CLX_DETAIL_TRY(find_parameter(parameter_name, index, location));
        return set_arg(index, value, location);
    }

    /// Calls set_arg() for `first` and `others`, one for each parameter: `set_args(a, b, n)`. If one is invalid, none
    /// is set. clx::already_set leaves an argument unchanged.
    template <kernel_argument... Args>
    result<void> set_args(const detail::first_argument& first, const Args&... others) noexcept {
        if (!*this) return make_empty_error(first.location);
        constexpr std::size_t count = 1 + sizeof...(Args);
        detail::argument_type types[] = {first.type, detail::argument_traits<Args>::type...};
        detail::argument values[] = {first.value, detail::argument_traits<Args>::get(others)...};
        detail::memory_view views[count];
        CLX_DETAIL_TRY(detail::resolve_raw_arguments(metadata_, types, values, views, count, first.location));
        return detail::bind_arguments(raw_.get(), metadata_, types, values, count, first.location);
    }

    /// Declares `memory`, the clx::svm objects that the kernel accesses through pointers instead of arguments:
    /// `set_indirect({a, b})` (clSetKernelExecInfo). They stay set, and alive, until the next call, whose list may be
    /// empty.
    result<void> set_indirect(list_view<detail::any_svm> memory, source_location location = source_location::current());

    /// Returns `range` with the local size that the driver would choose on `target_queue`, for the arguments of
    /// set_arg() (clGetKernelSuggestedLocalWorkSize of OpenCL 3.1, or the extension cl_khr_suggested_local_work_size).
    template <std::same_as<ndrange> Range = ndrange>
    [[nodiscard]] result<Range> suggest_local(const queue& target_queue, const ndrange& range,
                                              source_location location = source_location::current()) const {
        if (!*this) return make_empty_error(location);
        if (!target_queue) return detail::make_empty_handle_error(CL_INVALID_COMMAND_QUEUE, location, "queue");
        Range suggested = range;
        CLX_DETAIL_TRY(detail::suggest_local(raw_.get(), metadata_, target_queue,
                                             detail::range_access::get_sizes(suggested), location));
        return suggested;
    }

    using queryable::info;

    /// Reads the work-group query `Name` for `target_device` (clGetKernelWorkGroupInfo), or the sub-group query `Name`
    /// (clGetKernelSubGroupInfo, OpenCL 2.1 or cl_khr_subgroups), whose `input` is a local size or a number of
    /// sub-groups.
    template <cl_uint Name>
    [[nodiscard]] result<info_type<Name>> info(const device& target_device, list_view<std::size_t> input = {},
                                               source_location location = source_location::current()) const {
        constexpr detail::query_kind kind =
            detail::get_query_kind<Name, detail::query_kind::work_group, detail::query_kind::sub_group>();
        detail::info_target query{kind, raw_.get(), target_device.get()};
        CLX_DETAIL_TRY(check_device(target_device, location));
        if constexpr (kind == detail::query_kind::sub_group)
            CLX_DETAIL_TRY(prepare_sub_group_query(query, target_device, input, location));
        if constexpr (kind == detail::query_kind::sub_group &&
                      detail::find_query(Name).type == detail::query_result_type::sizes) {
            // Here the size of the result is itself an input: the number of dimensions.
            using size_array = std::array<typename info_type<Name>::value_type, 3>;
            CLX_TRY_ASSIGN(const size_array sizes, detail::read_query_result<size_array>(query, Name, location));
            info_type<Name> size_list;
            if (!detail::try_allocate(size_list, sizes.size())) return detail::make_out_of_memory_error(location);
            std::memcpy(size_list.data(), sizes.data(), sizeof sizes);
            return size_list;
        } else {
            return detail::read_query_result<info_type<Name>>(query, Name, location);
        }
    }
    /// Reads the work-group query `param` for `target_device` as a `T`.
    template <info_value T>
    [[nodiscard]] result<T> info(cl_uint param, const device& target_device,
                                 source_location location = source_location::current()) const {
        CLX_DETAIL_TRY(check_device(target_device, location));
        return detail::read_query_result_as<T>({detail::query_kind::work_group, raw_.get(), target_device.get()}, param,
                                               location);
    }
    /// Reads the sub-group query `param` for `target_device` and `input` as a `T`.
    template <info_value T>
    [[nodiscard]] result<T> info(cl_uint param, const device& target_device, list_view<std::size_t> input,
                                 source_location location = source_location::current()) const {
        detail::info_target query{detail::query_kind::sub_group, raw_.get(), target_device.get()};
        CLX_DETAIL_TRY(prepare_sub_group_query(query, target_device, input, location));
        return detail::read_query_result_as<T>(query, param, location);
    }
    /// Reads the `CL_KERNEL_ARG_*` query `Name` of argument `index` (clGetKernelArgInfo).
    template <cl_uint Name>
    [[nodiscard]] result<info_type<Name>> info(cl_uint index,
                                               source_location location = source_location::current()) const {
        constexpr detail::query_kind kind = detail::get_query_kind<Name, detail::query_kind::argument>();
        CLX_DETAIL_TRY(check_argument_index(index, location));
        return detail::read_query_result<info_type<Name>>({kind, raw_.get(), nullptr, index}, Name, location);
    }
    /// Reads the query `param` of argument `index` as a `T`.
    template <info_value T>
    [[nodiscard]] result<T> info(cl_uint param, cl_uint index,
                                 source_location location = source_location::current()) const {
        CLX_DETAIL_TRY(check_argument_index(index, location));
        return detail::read_query_result_as<T>({detail::query_kind::argument, raw_.get(), nullptr, index}, param,
                                               location);
    }

private:
    detail::status check_device(const device& target_device, source_location location) const noexcept;

    [[nodiscard]] detail::status check_argument_index(std::size_t index, source_location location) const noexcept;

    detail::status find_parameter(std::string_view parameter_name, std::size_t& index,
                                  source_location location) const noexcept;

    detail::status prepare_sub_group_query(detail::info_target& query, const device& target_device,
                                           list_view<std::size_t> input, source_location location) const noexcept {
        CLX_DETAIL_TRY(check_device(target_device, location));
        query.get_info_function =
            target_device.version() < version{2, 1} ? &detail::get_sub_group_info_khr : &detail::get_sub_group_info;
        query.input = input.begin();
        query.input_size = input.size() * sizeof(std::size_t);
        return detail::require_feature(detail::get_device_metadata(target_device), detail::features::sub_groups,
                                       location);
    }
};

CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/kernel/kernel.ipp>
#endif
