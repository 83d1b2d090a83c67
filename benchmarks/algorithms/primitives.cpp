// The tasks of the transforms, reductions, scans and filters.
#include "problem.hpp"

#include <cmath>

namespace bench {
namespace {

/// Small integers, so that every partial sum fits in the element type and is exact in any order.
template <class T>
constexpr const char* summands = std::is_unsigned_v<T> ? "random(i) % 16" : "(int)(random(i) % 3) - 1";
constexpr const char* any_values = "(long)random(i)";
/// For the predicate "x < limit", whose limit is the parameter.
constexpr const char* percentages = "random(i) % 100";
constexpr const char* runs = "run_index(i, parameter)";

/// Returns the set-up of `call(algorithms, queue, in)`, for an input whose elements are `expression`.
template <class T, class Call>
auto read_input(const char* expression, Call call) {
    return [=](problem& data) {
        const auto in = data.add_input<T>(expression);
        return make_clx_job([=](auto& algorithms, auto& queue) { return call(algorithms, queue, in); });
    };
}

/// Returns the set-up of `call(algorithms, queue, in, out)`, with an output of the input's size.
template <class T, class Out = T, class Call>
auto write_output(const char* expression, Call call) {
    return [=](problem& data) {
        const auto in = data.add_input<T>(expression);
        const auto out = data.add_output<Out>(data.size);
        return make_clx_job([=](auto& algorithms, auto& queue) { return call(algorithms, queue, in, out); });
    };
}

/// Returns the set-up of `call(algorithms, queue, a, b)`, for two inputs whose products are summands.
template <class T, class Call>
auto read_two_inputs(Call call) {
    return [=](problem& data) {
        const auto a = data.add_input<T>(summands<T>);
        const auto b = data.add_input<T>("random(size + i) % 2");
        return make_clx_job([=](auto& algorithms, auto& queue) { return call(algorithms, queue, a, b); });
    };
}

/// Adds the task "NAME_TYPE". For cl_uint it is named `name` alone, and has rows at `log2_large_size`.
template <class T>
void add_typed_task(const std::string& name, std::function<clx_job(problem&)> set_up, std::size_t parameter = 0,
                    unsigned log2_large_size = 0) {
    constexpr bool is_default = std::is_same_v<T, cl_uint>;
    add_task({is_default ? name : append_type<T>(name), append_type<T>(name), std::move(set_up), parameter,
              is_default ? log2_large_size : 0});
}

constexpr auto sum = [](auto& algorithms, auto& queue, auto& in) { return algorithms.sum(queue, in); };
constexpr auto argmin = [](auto& algorithms, auto& queue, auto& in) { return algorithms.argmin(queue, in); };
constexpr auto inclusive_scan = [](auto& algorithms, auto& queue, auto& in, auto& out) {
    return algorithms.inclusive_scan(queue, in, out);
};
constexpr auto unique = [](auto& algorithms, auto& queue, auto& in, auto& out) {
    return algorithms.unique(queue, in, out);
};

template <class T>
clx_job set_up_copy_if(problem& data) {
    return write_output<T>(
        percentages, [limit = static_cast<T>(data.parameter)](auto& algorithms, auto& queue, auto& in, auto& out) {
            return algorithms.copy_if(queue, in, out, "x < limit", clx::arg("limit", limit));
        })(data);
}

/// The parameter is the index of the first match, which may be past the end.
template <class T>
clx_job set_up_find_if(problem& data) {
    return read_input<T>("i < parameter ? 100 : random(i) % 100", [](auto& algorithms, auto& queue, auto& in) {
        return algorithms.find_if(queue, in, "x < 100");
    })(data);
}

template <class Key, class Value>
clx_job set_up_reduce_by_key(problem& data) {
    const auto keys = data.add_input<Key>(runs);
    const auto values = data.add_input<Value>(summands<Value>);
    const auto keys_out = data.add_output<Key>(data.size);
    const auto sums = data.add_output<Value>(data.size);
    return make_clx_job(
        [=](auto& algorithms, auto& queue) { return algorithms.reduce_by_key(queue, keys, values, keys_out, sums); });
}

template <class Key, class Value>
clx_job set_up_scan_by_key(problem& data) {
    const auto keys = data.add_input<Key>(runs);
    const auto values = data.add_input<Value>(summands<Value>);
    const auto sums = data.add_output<Value>(data.size);
    return make_clx_job(
        [=](auto& algorithms, auto& queue) { return algorithms.inclusive_scan_by_key(queue, keys, values, sums); });
}

/// The parameter is the bin count.
template <class T>
auto count_bins(const char* expression) {
    return [=](problem& data) {
        const auto bins = data.add_input<T>(expression);
        const auto counts = data.add_output<cl_uint>(data.parameter);
        return make_clx_job([=](auto& algorithms, auto& queue) { return algorithms.histogram(queue, bins, counts); });
    };
}

clx_job set_up_for_each(problem& data) {
    const auto x = data.add_input<float>(summands<float>);
    const auto y = data.add_in_place(data.generate<float>(data.size, percentages));
    return make_clx_job([=](auto& algorithms, auto& queue) {
        return algorithms.for_each(queue, x.size(), "y[i] += 2 * x[i];", clx::arg("x", x), clx::arg("y", y));
    });
}

template <class T>
void add_scalar_tasks() {
    add_typed_task<T>(
        "transform",
        write_output<T>(percentages, [](auto& algorithms, auto& queue, auto& in,
                                        auto& out) { return algorithms.transform(queue, in, out, "3 * x + 1"); }),
        0, 28);
    if constexpr (sizeof(T) > 1) add_typed_task<T>("sum", read_input<T>(summands<T>, sum), 0, 28);
    add_typed_task<T>("max", read_input<T>(any_values, [](auto& algorithms, auto& queue, auto& in) {
                          return algorithms.max(queue, in);
                      }));
    add_task({std::is_same_v<T, float> ? "argmin" : append_type<T>("argmin"), append_type<T>("argmin"),
              read_input<T>(any_values, argmin), 0, std::is_same_v<T, float> ? 27U : 0U});
    add_typed_task<T>("count_if", read_input<T>(percentages, [](auto& algorithms, auto& queue, auto& in) {
                          return algorithms.count_if(queue, in, "x < 50");
                      }));
    add_typed_task<T>("scan", write_output<T>(summands<T>, inclusive_scan), 0, 28);
    add_typed_task<T>("copy_if", set_up_copy_if<T>, 50, 28);
}

template <class T>
void add_filter_tasks() {
    add_typed_task<T>("find_if", set_up_find_if<T>, ~std::size_t{0});
    add_typed_task<T>(
        "partition",
        write_output<T>(percentages, [](auto& algorithms, auto& queue, auto& in,
                                        auto& out) { return algorithms.partition(queue, in, out, "x < 50"); }),
        0, 27);
    add_typed_task<T>("unique", write_output<T>(runs, unique), 4, 27);
}

void add_reduction_tasks() {
    add_task({"sum_bytes", "sum_bytes",
              read_input<cl_uchar>(any_values, [](auto& algorithms, auto& queue,
                                                  auto& in) { return algorithms.template sum<cl_ulong>(queue, in); }),
              0, 27});
    add_task({"sum_computed", "dot_u32", read_two_inputs<cl_uint>([](auto& algorithms, auto& queue, auto& a, auto& b) {
                  return algorithms.sum(
                      queue, clx::computed<cl_uint>(a.size(), "a[i] * b[i]", clx::arg("a", a), clx::arg("b", b)));
              }),
              0, 26});
    add_task({"sum_fabs", "sum_fabs",
              read_input<float>("random(i) % 8 == 0 ? -1 : 0", [](auto& algorithms, auto& queue, auto& in) {
                  return algorithms.sum(queue, clx::computed<float>(in.size(), "fabs(x[i])", clx::arg("x", in)));
              })});
    for_each_type<cl_uint, float>([]<class T>(T) {
        add_typed_task<T>("dot", read_two_inputs<T>([](auto& algorithms, auto& queue, auto& a, auto& b) {
                              return algorithms.dot(queue, a, b);
                          }));
    });
    add_task({"reduce_xor", "reduce_xor", read_input<cl_uint>(any_values, [](auto& algorithms, auto& queue, auto& in) {
                  return algorithms.reduce(queue, in, 0U, "a ^ b");
              })});
    add_task({"reduce_float4", "reduce_float4",
              read_input<cl_float4>("convert_float4(as_ushort4(random(i)))",
                                    [](auto& algorithms, auto& queue, auto& in) {
                                        const cl_float4 identity = {{INFINITY, INFINITY, INFINITY, INFINITY}};
                                        return algorithms.reduce(queue, in, identity, "fmin(a, b)");
                                    }),
              0, 25});
    add_task({"argmin_descending", "argmin_f32", read_input<float>("size - i", argmin)});
    add_task({"find_if_early", "find_if_u32", set_up_find_if<cl_uint>, 1000});

    add_task({"histogram", "histogram_u32", count_bins<cl_uint>("random(i) % parameter"), 256, 27});
    add_task({"histogram_one", "histogram_u32", count_bins<cl_uint>("parameter - 1"), 256, 27});
    add_task({"histogram_wide", "histogram_u32", count_bins<cl_uint>("random(i) % parameter"), 1U << 20U, 27});
    add_task(
        {"histogram_skewed", "histogram_u32", count_bins<cl_uint>("random(i) % parameter >> random(~i) % 12"), 4096});
    add_task({"histogram_u8", "histogram_u8", count_bins<cl_uchar>("random(i) % parameter"), 256});
}

void add_scan_tasks() {
    add_task({"scan_widening", "scan_widening", write_output<cl_uchar, cl_uint>(summands<cl_uchar>, inclusive_scan)});
    add_task({"scan_exclusive_max", "scan_exclusive_max",
              write_output<cl_uint>("i + random(i) % 16", [](auto& algorithms, auto& queue, auto& in, auto& out) {
                  return algorithms.exclusive_scan(queue, in, out, 0U, "max(a, b)");
              })});
    add_task({"scan_computed", "scan_f32",
              write_output<float>(summands<float>, [](auto& algorithms, auto& queue, auto& in, auto& out) {
                  return algorithms.inclusive_scan(queue, clx::computed<float>(in.size(), "x[i]", clx::arg("x", in)),
                                                   out);
              })});
    add_task({"copy_if_few", "copy_if_u32", set_up_copy_if<cl_uint>, 1});
    add_task({"copy_if_most", "copy_if_u32", set_up_copy_if<cl_uint>, 99});
    add_task({"copy_if_struct", "copy_if_struct",
              write_output<record>("((record){{random(i) % 100, i}})",
                                   [](auto& algorithms, auto& queue, auto& in, auto& out) {
                                       return algorithms.copy_if(queue, in, out, "x.words[0] < 50");
                                   }),
              0, 24});
    add_task({"unique_long", "unique_u32", write_output<cl_uint>(runs, unique), 4000});
    add_task({"reduce_by_key", "reduce_by_key_u32", set_up_reduce_by_key<cl_uint, cl_uint>, 4, 26});
    add_task({"reduce_by_key_long", "reduce_by_key_u32", set_up_reduce_by_key<cl_uint, cl_uint>, 4000, 26});
    add_task({"scan_by_key", "scan_by_key_u32", set_up_scan_by_key<cl_uint, cl_uint>, 4, 26});
    add_task({"scan_by_key_long", "scan_by_key_u32", set_up_scan_by_key<cl_uint, cl_uint>, 4000, 26});
    add_typed_task<double>("reduce_by_key", set_up_reduce_by_key<cl_uint, double>, 30);
    add_typed_task<double>("scan_by_key", set_up_scan_by_key<cl_uint, double>, 30);
}

const registration tasks([] {
    for_each_scalar([]<class T>(T) { add_scalar_tasks<T>(); });
    for_each_type<cl_uchar, cl_uint, cl_long>([]<class T>(T) { add_filter_tasks<T>(); });
    add_task({"for_each", "for_each", set_up_for_each});
    add_reduction_tasks();
    add_scan_tasks();
});

} // namespace
} // namespace bench
