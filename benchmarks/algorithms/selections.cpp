// The tasks of top_k and nth_element. The array after the input is scratch for the peers.
#include "problem.hpp"

namespace bench {
namespace {

/// The parameter is k.
template <class T>
clx_job set_up_top_k(problem& data, std::string_view expression) {
    const auto in = data.add_input<T>(expression);
    data.add_input<T>("0");
    const auto keys = data.add_output<T>(std::min(data.parameter, data.size));
    const auto indices = data.add_output<cl_uint>(keys.size());
    return make_clx_job([=](auto& algorithms, auto& queue) { return algorithms.top_k(queue, in, keys, indices); });
}

template <class T>
clx_job set_up_median(problem& data, std::string_view expression) {
    const auto in = data.add_input<T>(expression);
    data.add_input<T>("0");
    return make_clx_job(
        [=](auto& algorithms, auto& queue) { return algorithms.nth_element(queue, in, in.size() / 2); });
}

template <class T>
void add_selection_tasks(const std::string& suffix, const char* expression, unsigned log2_large_size = 0) {
    add_task({"top_k" + suffix, append_type<T>("top_k"),
              [=](problem& data) { return set_up_top_k<T>(data, expression); }, 100, log2_large_size});
    add_task({"nth_element" + suffix, append_type<T>("nth_element"),
              [=](problem& data) { return set_up_median<T>(data, expression); }, 0, log2_large_size});
}

const registration tasks([] {
    add_selection_tasks<cl_uint>("", "random(i)", 26);
    add_selection_tasks<cl_uint>("_equal", "7");
    add_selection_tasks<cl_uint>("_skewed", "random(i) >> (32 + random(size + i) % 32)");
    add_selection_tasks<float>("_f32", "(random(i) >> 40) * 0x1p-24f");
});

} // namespace
} // namespace bench
