// The tasks of the merges, the set operations and the sort with a comparator. `size` counts the keys of both inputs.
#include "problem.hpp"

namespace bench {
namespace {

/// Adds two sorted inputs, whose keys are `expression`.
template <class T>
std::pair<clx::part<T>, clx::part<T>> add_sorted_inputs(problem& data, std::string_view expression) {
    const auto keys = data.generate<T>(data.size, expression);
    const auto add_sorted = [&](const clx::part<T>& range) {
        const auto copy = clx::buffer<T>::create(data.queue->context().value(), range.size()).value();
        data.generator->transform(*data.queue, range, copy, "x").value();
        data.generator->sort(*data.queue, copy).value();
        return data.add_input(copy);
    };
    return {add_sorted({keys, 0, data.size / 2}), add_sorted({keys, data.size / 2})};
}

template <class T>
clx_job set_up_merge(problem& data) {
    const auto [a, b] = add_sorted_inputs<T>(data, "(long)random(i)");
    const auto out = data.add_output<T>(data.size);
    return make_clx_job([=](auto& algorithms, auto& queue) { return algorithms.merge(queue, a, b, out); });
}

clx_job set_up_merge_by_key(problem& data) {
    const auto [a_keys, b_keys] = add_sorted_inputs<cl_uint>(data, "random(i)");
    const auto keys_out = data.add_output<cl_uint>(data.size);
    const auto a_values = data.add_input(data.generate<cl_uint>(a_keys.size(), "i"));
    const auto b_values = data.add_input(data.generate<cl_uint>(b_keys.size(), "size + i"));
    const auto values_out = data.add_output<cl_uint>(data.size);
    return make_clx_job([=](auto& algorithms, auto& queue) {
        return algorithms.merge_by_key(queue, a_keys, b_keys, a_values, b_values, keys_out, values_out);
    });
}

/// `call(algorithms, queue, a, b, out)` is the operation. The parameter is the mean number of keys with each value.
template <class Call>
void add_set_task(const std::string& name, Call call) {
    const auto set_up = [call](problem& data) {
        const auto [a, b] = add_sorted_inputs<cl_uint>(data, "random(i) % (size / parameter + 1)");
        const auto out = data.add_output<cl_uint>(data.size);
        return make_clx_job([=](auto& algorithms, auto& queue) { return call(algorithms, queue, a, b, out); });
    };
    add_task({name, name, set_up, 1, 26});
    add_task({name + "_repeated", name, set_up, 100});
}

template <class T>
clx_job set_up_comparator_sort(problem& data) {
    const auto keys = data.add_in_place(data.generate<T>(data.size, "(long)random(i)"));
    const clx::ordering order = clx::compare("a < b");
    return make_clx_job([=](auto& algorithms, auto& queue) { return algorithms.sort(queue, keys, order); });
}

/// Sorts records by one word.
clx_job set_up_record_sort(problem& data) {
    const auto keys = data.add_in_place(data.generate<record>(data.size, "(record){{(uint)i, (uint)random(i)}}"));
    const clx::ordering order = clx::compare("a.words[1] < b.words[1]");
    return make_clx_job([=](auto& algorithms, auto& queue) { return algorithms.sort(queue, keys, order); });
}

clx_job set_up_comparator_sort_by_key(problem& data) {
    const auto keys = data.add_in_place(data.generate<cl_uint>(data.size, "random(i)"));
    const auto values = data.add_in_place(data.generate<cl_uint>(data.size, "i"));
    const clx::ordering order = clx::compare("a < b");
    return make_clx_job(
        [=](auto& algorithms, auto& queue) { return algorithms.sort_by_key(queue, keys, values, order); });
}

const registration tasks([] {
    add_task({"merge", "merge_u32", set_up_merge<cl_uint>, 0, 26});
    add_task({"merge_by_key", "merge_by_key", set_up_merge_by_key, 0, 25});
    add_task({"comparator_sort", "comparator_sort_u32", set_up_comparator_sort<cl_uint>, 0, 26});
    add_task({"comparator_sort_by_key", "comparator_sort_by_key", set_up_comparator_sort_by_key, 0, 25});
    add_task({"comparator_sort_struct", "comparator_sort_struct", set_up_record_sort, 0, 23});
    for_each_type<float, cl_long>([]<class T>(T) {
        add_task({append_type<T>("merge"), append_type<T>("merge"), set_up_merge<T>});
        add_task({append_type<T>("comparator_sort"), append_type<T>("comparator_sort"), set_up_comparator_sort<T>});
    });
    add_set_task("set_union", [](auto& algorithms, auto&... rest) { return algorithms.set_union(rest...); });
    add_set_task("set_intersection",
                 [](auto& algorithms, auto&... rest) { return algorithms.set_intersection(rest...); });
    add_set_task("set_difference", [](auto& algorithms, auto&... rest) { return algorithms.set_difference(rest...); });
    add_set_task("set_symmetric_difference",
                 [](auto& algorithms, auto&... rest) { return algorithms.set_symmetric_difference(rest...); });
});

} // namespace
} // namespace bench
