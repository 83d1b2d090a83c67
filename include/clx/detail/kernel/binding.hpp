// Sets a kernel's arguments, and keeps alive those that stay set.
#pragma once

#include <clx/argument.hpp>
#include <clx/config.hpp>
#include <clx/detail/kernel/kernel_state.hpp>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_HOT inline cl_int set_argument(cl_kernel kernel, std::size_t index, const argument& value) noexcept {
    const auto raw_index = static_cast<cl_uint>(index);
    if (value.svm == nullptr) return api::clSetKernelArg(kernel, raw_index, value.size, value.value);
    const svm_block& block = **value.svm;
    return block.functions->bind(kernel, raw_index, static_cast<const char*>(block.pointer) + value.size);
}

/// Calls the argument_type::resolve of argument `index`, which is a raw handle. The error names the argument.
CLX_DETAIL_NOINLINE inline status resolve_raw_argument(const kernel_state& state, std::size_t index,
                                                       argument_type& type, argument& value, memory_view& view,
                                                       source_location location) noexcept {
    const status resolve_status = type.resolve(type, value, view, location);
    if (resolve_status == status::ok || is_out_of_memory(resolve_status)) return resolve_status;
    const error failure(resolve_status);
    string_builder position;
    state.print_argument_position(position, index);
    return fail(failure.code(), location, "%s: %s", position.c_str(), get_explanation(resolve_status));
}

/// Resolves the raw handles among all `count` arguments. `values` then point into `views`.
CLX_DETAIL_NOINLINE inline status resolve_raw_arguments(const kernel_metadata& metadata, argument_type* types,
                                                        argument* values, memory_view* views, std::size_t count,
                                                        source_location location) noexcept {
    // The caller reports an empty kernel and a wrong count.
    if (!metadata.state || count != metadata.state->parameters.size()) return {};
    for (std::size_t i = 0; i < count; ++i)
        if (types[i].resolve != nullptr)
            CLX_DETAIL_TRY(resolve_raw_argument(*metadata.state, i, types[i], values[i], views[i], location));
    return {};
}

/// Checks and sets argument `index`, and stores it in kernel_state::bindings.
status bind_argument(cl_kernel kernel, kernel_metadata& metadata, std::size_t index, const argument_type& type,
                     const argument& value, source_location location) noexcept;

/// Binds all `count` arguments. If one is invalid, none is set.
status bind_arguments(cl_kernel kernel, kernel_metadata& metadata, const argument_type* types, const argument* values,
                      std::size_t count, source_location location) noexcept;

/// Converts `stored` back to an argument of `context`.
argument make_bound_argument(const binding& stored, cl_context context) noexcept;

/// Declares to the driver the SVM `blocks` that the kernel accesses through pointers, and keeps them alive.
status bind_indirect(cl_kernel kernel, kernel_metadata& metadata, const array<shared<svm_block>>& blocks,
                     source_location location) noexcept;

status copy_bindings(const kernel_state& source_state, cl_kernel kernel, kernel_metadata& metadata,
                     source_location location) noexcept;

/// The first of several arguments, with the caller's location. A parameter for the location could not follow the pack.
struct first_argument {
    template <class T>
    first_argument(const T& object, source_location caller = source_location::current()) noexcept : location(caller) {
        assert_kernel_argument<T>();
        if constexpr (kernel_argument<T>) {
            type = argument_traits<T>::type;
            value = argument_traits<T>::get(object);
        }
    }
    argument_type type;
    argument value;
    source_location location;
};

/// Any clx::svm, so that one braced list can name several element types.
struct any_svm {
    template <element T>
    any_svm(const svm<T>& memory) noexcept : block(&handle_access::get_metadata(memory).block) {}
    const shared<svm_block>* block;
};

} // namespace detail
CLX_DETAIL_END
