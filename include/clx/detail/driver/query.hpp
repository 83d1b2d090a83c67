// The implementation of all clGet*Info queries.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/base/string_builder.hpp>
#include <clx/detail/driver/api.hpp>
#include <clx/detail/driver/layer_interface.hpp>
#include <clx/detail/driver/owned.hpp>
#include <clx/detail/driver/query_table.hpp>
#include <clx/result.hpp>

#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail {

/// An object to query, with the other arguments of its C function.
struct info_target {
    query_kind kind = query_kind::none;
    void* object = nullptr;
    cl_device_id device = nullptr;
    cl_uint index = 0;
    /// Calls a clGet*Info function newer than 1.2, so that only programs that use it link against it.
    cl_int (*get_info_function)(const info_target&, cl_uint, std::size_t, void*, std::size_t*) = nullptr;
    const void* input = nullptr;
    std::size_t input_size = 0;
};

/// Calls the clGet*Info function for `target.kind`.
cl_int get_info(const info_target& target, cl_uint name, std::size_t size, void* out,
                std::size_t* actual_size) noexcept;

inline constexpr const char* profiling_required_message =
    "timing needs a completed command on a queue that was created with CL_QUEUE_PROFILING_ENABLE";

/// Reads a result of exactly `size` bytes into `out`. Drivers fill a larger buffer only in part, and report success.
status query_bytes(const info_target& target, cl_uint name, void* out, std::size_t size,
                   source_location location) noexcept;

/// Sets `count` to the number of items of `item_size` bytes in the result.
status query_count(const info_target& target, cl_uint name, std::size_t item_size, std::size_t& count,
                   source_location location) noexcept;

template <object T>
CLX_DETAIL_HOT inline status query_value(const info_target& target, cl_uint name, T& out,
                                         source_location location) noexcept {
    return query_bytes(target, name, static_cast<void*>(&out), sizeof(T), location);
}

/// Appends a string result to `out`, without its terminator.
status query_string(const info_target& target, cl_uint name, string_builder& out, source_location location) noexcept;

/// query_string() that makes only one call if the result has at most `expected_length` characters. It must rarely have
/// more, because a driver may report the failed first call to the context's error callback.
status query_short_string(const info_target& target, cl_uint name, string_builder& out, source_location location,
                          std::size_t expected_length = 127) noexcept;

template <object T>
CLX_DETAIL_COLD status query_array(const info_target& target, cl_uint name, array<T>& out,
                                   source_location location) noexcept {
    constexpr std::size_t item_size = sizeof(T);
    std::size_t count = 0;
    CLX_DETAIL_TRY(query_count(target, name, item_size, count, location));
    if (!out.allocate(count)) return make_out_of_memory_error(location);
    return query_bytes(target, name, static_cast<void*>(out.data()), count * item_size, location);
}

/// Fails if `name` is a core query of another object type, or if its result cannot be read as `requested`.
status check_query(const info_target& target, cl_uint name, const value_layout& requested,
                   source_location location) noexcept;

/// Returns the error for a query of an empty object.
status make_empty_target_error(query_kind kind, source_location location) noexcept;

template <class T>
    requires is_query_result<T>
result<T> read_query_result(const info_target& target, cl_uint name, source_location location) {
    if (target.object == nullptr) return make_empty_target_error(target.kind, location);
    constexpr value_layout layout = value_layout_v<T>;
    T value{};
    if constexpr (std::is_same_v<T, bool>) {
        cl_bool flag = CL_FALSE;
        CLX_DETAIL_TRY(query_value(target, name, flag, location));
        value = flag != CL_FALSE;
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        // The layer rejects a query for the timestamps of an event whose device has no timer.
        if constexpr (std::is_same_v<T, cl_ulong>)
            CLX_DETAIL_TRY(call_annotated(location, [&] { return query_value(target, name, value, location); }));
        else
            CLX_DETAIL_TRY(query_value(target, name, value, location));
    } else if constexpr (layout.form_kind == value_layout::form::string) {
        string_builder strings;
        CLX_DETAIL_TRY(query_string(target, name, strings, location));
        if (!try_copy(value, strings.view())) return make_out_of_memory_error(location);
    } else if constexpr (layout.form_kind == value_layout::form::strings) {
        array<const char*> strings;
        CLX_DETAIL_TRY(query_array(target, name, strings, location));
        if (!try_allocate(value, strings.size())) return make_out_of_memory_error(location);
        for (std::size_t i = 0; i < strings.size(); ++i)
            if (!try_copy(value[i], strings[i])) return make_out_of_memory_error(location);
    } else if constexpr (layout.form_kind == value_layout::form::binaries) {
        // Here the caller supplies the pointers, and the driver fills what they point to.
        array<std::size_t> sizes;
        array<void*> destinations;
        CLX_DETAIL_TRY(query_array(target, CL_PROGRAM_BINARY_SIZES, sizes, location));
        if (!try_allocate(value, sizes.size()) || !destinations.allocate(sizes.size()))
            return make_out_of_memory_error(location);
        for (std::size_t i = 0; i < sizes.size(); ++i) {
            if (!try_allocate(value[i], sizes[i])) return make_out_of_memory_error(location);
            destinations[i] = value[i].data();
        }
        CLX_DETAIL_TRY(query_bytes(target, name, static_cast<void*>(destinations.data()),
                                   destinations.size() * sizeof(void*), location));
    } else {
        std::size_t count = 0;
        CLX_DETAIL_TRY(query_count(target, name, layout.element_size, count, location));
        if (!try_allocate(value, count)) return make_out_of_memory_error(location);
        CLX_DETAIL_TRY(
            query_bytes(target, name, static_cast<void*>(value.data()), count * layout.element_size, location));
    }
    return value;
}

/// As read_query_result, with a check of the caller's type `T`.
template <class T>
    requires is_query_result<T>
result<T> read_query_result_as(const info_target& target, cl_uint name, source_location location) {
    CLX_DETAIL_TRY(check_query(target, name, value_layout_v<T>, location));
    return read_query_result<T>(target, name, location);
}

/// Returns the kind of the query `Name`. A static assertion fails unless it is a core query of one of `Kinds`.
template <cl_uint Name, query_kind... Kinds>
constexpr query_kind get_query_kind() noexcept {
    constexpr query_kind kind = find_query(Name).object;
    static_assert(kind != query_kind::none, "clx: this is not a core query; read a vendor's query with info<T>(param)");
    static_assert(kind == query_kind::none || ((kind == Kinds) || ...),
                  "clx: this query belongs to another kind of object, or needs a device or an argument index");
    return kind;
}

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/driver/query.ipp>
#endif
