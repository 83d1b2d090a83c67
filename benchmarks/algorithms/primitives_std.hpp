// The standard library's transforms, reductions, scans and filters.
#pragma once

#include "std_peer.hpp"

#include <array>
#include <cmath>

namespace bench {

/// Registers `function(first, last, out)` over the first array, where `out` starts the second array if there is one.
template <class T, class Out = T, class Function>
void add_range_peer(std::string key, Function function) {
    add_std_peer(std::move(key), [function](const operands& data) {
        return function(data.begin<const T>(0), data.end<const T>(0),
                        data.arrays.size() > 1 ? data.begin<Out>(1) : nullptr);
    });
}

template <class T>
void add_std_scalar_peers() {
    add_range_peer<T>(append_type<T>("transform"), [](auto first, auto last, auto out) {
        std::transform(par_unseq, first, last, out, [](T x) { return static_cast<T>((3 * x) + 1); });
    });
    add_range_peer<T>(append_type<T>("sum"), [](auto first, auto last, auto) {
        return std::reduce(par_unseq, first, last, T{0}, std::plus<T>());
    });
    add_range_peer<T>(append_type<T>("max"), [](auto first, auto last, auto) {
        return std::reduce(par_unseq, first, last, *first, [](T a, T b) { return std::max(a, b); });
    });
    add_range_peer<T>(append_type<T>("argmin"),
                      [](auto first, auto last, auto) { return std::min_element(par_unseq, first, last) - first; });
    add_range_peer<T>(append_type<T>("count_if"), [](auto first, auto last, auto) {
        return std::count_if(par_unseq, first, last, [](T x) { return x < 50; });
    });
    add_range_peer<T>(append_type<T>("scan"), [](auto first, auto last, auto out) {
        std::inclusive_scan(par_unseq, first, last, out, std::plus<T>(), T{0});
    });
    add_std_peer(append_type<T>("copy_if"), [](const operands& data) {
        return std::copy_if(par_unseq, data.begin<T>(0), data.end<T>(0), data.begin<T>(1),
                            [limit = static_cast<T>(data.parameter)](T x) { return x < limit; }) -
               data.begin<T>(1);
    });
}

template <class T>
void add_std_filter_peers() {
    add_range_peer<T>(append_type<T>("find_if"), [](auto first, auto last, auto) {
        return std::find_if(par_unseq, first, last, [](T x) { return x < 100; }) - first;
    });
    add_range_peer<T>(append_type<T>("partition"), [](auto first, auto last, auto out) {
        const auto is_kept = [](T x) { return x < 50; };
        const auto kept_count = std::count_if(par_unseq, first, last, is_kept);
        std::partition_copy(par_unseq, first, last, out, out + kept_count, is_kept);
        return kept_count;
    });
    add_range_peer<T>(append_type<T>("unique"), [](auto first, auto last, auto out) {
        return std::unique_copy(par_unseq, first, last, out) - out;
    });
}

template <class Value>
void add_by_key_references() {
    static constexpr auto is_head = [](const std::uint32_t* keys, std::size_t i) {
        return i == 0 || keys[i] != keys[i - 1];
    };
    add_reference(append_type<Value>("reduce_by_key"), [](const operands& data) {
        auto* const sums = data.begin<Value>(3);
        std::size_t run_count = 0;
        for (std::size_t i = 0; i < data.size; ++i) {
            if (is_head(data.begin<std::uint32_t>(0), i)) {
                data.begin<std::uint32_t>(2)[run_count] = data.begin<std::uint32_t>(0)[i];
                sums[run_count++] = 0;
            }
            sums[run_count - 1] += data.begin<Value>(1)[i];
        }
        return run_count;
    });
    add_reference(append_type<Value>("scan_by_key"), [](const operands& data) {
        auto* const sums = data.begin<Value>(2);
        for (std::size_t i = 0; i < data.size; ++i)
            sums[i] = (is_head(data.begin<std::uint32_t>(0), i) ? 0 : sums[i - 1]) + data.begin<Value>(1)[i];
    });
}

inline const registration std_primitives([] {
    using word = std::uint32_t;
    using lanes = std::array<float, 4>;
    for_each_scalar([]<class T>(T) { add_std_scalar_peers<T>(); });
    for_each_type<std::uint8_t, word, std::int64_t>([]<class T>(T) { add_std_filter_peers<T>(); });
    for_each_type<word, double>([]<class T>(T) { add_by_key_references<T>(); });
    add_std_peer("for_each", [](const operands& data) {
        std::transform(par_unseq, data.begin<float>(0), data.end<float>(0), data.begin<float>(2), data.begin<float>(2),
                       [](float x, float y) { return y + (2 * x); });
    });
    add_range_peer<std::uint8_t>("sum_bytes", [](auto first, auto last, auto) {
        return std::reduce(par_unseq, first, last, std::uint64_t{0}, std::plus<std::uint64_t>());
    });
    add_range_peer<float>("sum_fabs", [](auto first, auto last, auto) {
        return std::transform_reduce(par_unseq, first, last, 0.0F, std::plus<float>(),
                                     [](float x) { return std::fabs(x); });
    });
    for_each_type<word, float>([]<class T>(T) {
        add_range_peer<T>(append_type<T>("dot"), [](auto first, auto last, auto second) {
            return std::transform_reduce(par_unseq, first, last, second, T{0});
        });
    });
    add_range_peer<word>("reduce_xor", [](auto first, auto last, auto) {
        return std::reduce(par_unseq, first, last, word{0}, std::bit_xor<word>());
    });
    add_range_peer<lanes>("reduce_float4", [](auto first, auto last, auto) {
        return std::reduce(par_unseq, first, last, *first, [](lanes a, const lanes& b) {
            for (std::size_t i = 0; i < a.size(); ++i) a[i] = std::min(a[i], b[i]);
            return a;
        });
    });
    for_each_type<std::uint8_t, word>([]<class T>(T) {
        add_reference(append_type<T>("histogram"), [](const operands& data) {
            std::fill(data.begin<word>(1), data.end<word>(1), 0U);
            std::for_each(data.begin<T>(0), data.end<T>(0), [&](T bin) { ++data.begin<word>(1)[bin]; });
        });
    });
    add_range_peer<std::uint8_t, word>("scan_widening", [](auto first, auto last, auto out) {
        std::inclusive_scan(par_unseq, first, last, out, std::plus<word>(), word{0});
    });
    add_range_peer<word>("scan_exclusive_max", [](auto first, auto last, auto out) {
        std::exclusive_scan(par_unseq, first, last, out, word{0}, [](word a, word b) { return std::max(a, b); });
    });
    add_range_peer<record>("copy_if_struct", [](auto first, auto last, auto out) {
        return std::copy_if(par_unseq, first, last, out, [](const record& x) { return x.words[0] < 50; }) - out;
    });
});

} // namespace bench
