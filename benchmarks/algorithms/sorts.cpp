// The tasks of the sorts and the bounds.
#include "problem.hpp"

namespace bench {

CLX_STRUCT(int_pair, first, second)

namespace {

/// Returns the set-up of a sort of keys from `expression`.
template <class T>
auto make_sort(const char* expression = "(long)random(i)") {
    return [expression](problem& data) {
        const auto keys = data.add_in_place(data.generate<T>(data.size, expression));
        return make_clx_job([=](auto& algorithms, auto& queue) { return algorithms.sort(queue, keys); });
    };
}

/// The parameter is the number of bits in a key.
template <class Value = cl_uint>
clx_job set_up_sort_by_key(problem& data) {
    const char* const expression = std::is_same_v<Value, record> ? "(record){{i, 1, 2, 3, 4, 5, 6, ~i}}" : "i";
    const auto keys = data.add_in_place(data.generate<cl_uint>(data.size, "random(i) >> (64 - parameter)"));
    const auto values = data.add_in_place(data.generate<Value>(data.size, expression));
    return make_clx_job([=](auto& algorithms, auto& queue) { return algorithms.sort_by_key(queue, keys, values); });
}

template <class T>
clx_job set_up_lower_bound(problem& data) {
    const auto keys = data.generate<T>(data.size, "(long)random(i)");
    data.generator->sort(*data.queue, keys).value();
    const auto sorted_keys = data.add_input(keys);
    const auto search_keys = data.add_input<T>("(long)random(size + i)");
    const auto indices = data.add_output<cl_uint>(data.size);
    return make_clx_job([=](auto& algorithms, auto& queue) {
        return algorithms.lower_bound(queue, sorted_keys, search_keys, indices);
    });
}

const registration tasks([] {
    add_task({"sort", "sort_u32", make_sort<cl_uint>(), 0, 28});
    add_task({"sort_float", "sort_f32", make_sort<float>(), 0, 28});
    add_task({"sort_64", "sort_i64", make_sort<cl_long>(), 0, 27});
    for_each_type<cl_uchar, cl_short, double>(
        []<class T>(T) { add_task({append_type<T>("sort"), append_type<T>("sort"), make_sort<T>()}); });
    add_task({"sort_equal", "sort_u32", make_sort<cl_uint>("7")});
    add_task({"sort_sorted", "sort_u32", make_sort<cl_uint>("i")});
    add_task({"sort_reversed", "sort_u32", make_sort<cl_uint>("size - i")});
    add_task({"sort_skewed", "sort_u32", make_sort<cl_uint>("random(i) >> (32 + random(size + i) % 32)")});
    add_task({"sort_skewed_64", "sort_i64", make_sort<cl_long>("random(i) >> random(size + i) % 64")});
    add_task({"sort_struct", "sort_struct", make_sort<int_pair>("(int_pair){random(i), random(i) >> 32}"), 0, 25});
    add_task({"sort_struct_groups", "sort_struct", make_sort<int_pair>("(int_pair){random(i) % 1000, random(~i)}")});
    add_task({"sort_by_key", "sort_by_key", set_up_sort_by_key<>, 32, 28});
    add_task({"sort_18_bits", "sort_by_key", set_up_sort_by_key<>, 18, 27});
    add_task({"sort_wide_values", "sort_wide_values", set_up_sort_by_key<record>, 32, 23});

    add_task({"lower_bound", "lower_bound_u32", set_up_lower_bound<cl_uint>, 0, 24});
    for_each_type<cl_short, float, double>([]<class T>(T) {
        add_task({append_type<T>("lower_bound"), append_type<T>("lower_bound"), set_up_lower_bound<T>});
    });
});

} // namespace
} // namespace bench
