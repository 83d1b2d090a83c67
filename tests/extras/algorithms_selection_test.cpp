// Compares top_k and nth_element with std::stable_sort.
#include "algorithms_radix_support.hpp"

namespace selection_test {

using namespace radix_test;

/// Returns sizes round a packet, a row and a span.
std::vector<std::size_t> make_selection_sizes(algorithm_fixture& fixture) {
    const internal::tile_policy policy = fixture.table.selection;
    const std::size_t tile = policy.group_size * std::max<std::size_t>(policy.item_bytes / 4, 32);
    std::vector<std::size_t> sizes = {tile + 1, tile, 9, tile - 1, 1, 33};
    if (tile <= 8192) sizes.push_back((3 * tile) + fixture.random_below(tile));
    if (test::is_driver("Oclgrind")) sizes = {tile + 1, 33};
    if (is_wide_test()) sizes.insert(sizes.end(), {7, 8, 32, (5 * tile) + 1});
    return sizes;
}

template <class Index, class T>
void check_top_k(algorithm_fixture& fixture, const guarded_part<T>& in, const clx::ordering& order,
                 const std::vector<T>& keys, std::vector<cl_uint> expected_indices, std::size_t k) {
    INFO("k ", k);
    expected_indices.resize(k);
    const guarded_part keys_out = fixture.make_guarded_part(std::vector<T>(k));
    // The last index must stay 0.
    const guarded_part indices_out = fixture.make_guarded_part(std::vector<Index>(k + 1));
    require_ok(fixture.with_input(in, [&](const auto& input) {
        return fixture.algorithms.top_k(fixture.queue, input, keys_out.get_part(), indices_out.get_part(), order);
    }));
    CHECK(has_same_scalars(keys_out.read(fixture.queue), gather(keys, expected_indices)));
    expected_indices.push_back(0);
    CHECK(has_same_bits(indices_out.read(fixture.queue),
                        std::vector<Index>(expected_indices.begin(), expected_indices.end())));
}

/// `sorted_indices` is the stable sort of `keys` in `order`.
template <class Index, class T>
void check_selection(algorithm_fixture& fixture, const std::vector<T>& keys, const clx::ordering& order,
                     const std::vector<cl_uint>& sorted_indices) {
    const std::size_t size = keys.size();
    const guarded_part in = fixture.make_guarded_part(keys);
    for (const std::size_t k : {1 + fixture.random_below(std::min<std::size_t>(size, 40)),
                                fixture.random_below(4) == 0 ? size : fixture.random_below(size + 1)})
        check_top_k<Index>(fixture, in, order, keys, sorted_indices, k);

    const std::size_t n = fixture.random_below(size);
    INFO("n ", n);
    const guarded_part last = fixture.make_guarded_part(std::vector<T>(2));
    std::vector<T> elements(1);
    fixture.with_input(in, [&](const auto& input) {
        require_ok(fixture.algorithms.nth_element(fixture.queue, input, size - 1, last.get_part(), order));
        const clx::result<T> element = fixture.algorithms.nth_element(fixture.queue, input, n, order);
        REQUIRE(element.has_value());
        std::memcpy(static_cast<void*>(elements.data()), &*element, sizeof(T));
    });
    CHECK(has_same_scalars(elements, gather(keys, {sorted_indices[n]})));
    std::vector<T> expected_last = gather(keys, {sorted_indices.back()});
    expected_last.emplace_back();
    CHECK(has_same_scalars(last.read(fixture.queue), expected_last));
    CHECK(has_same_bits(in.read(fixture.queue), keys));
}

template <class T, class Index = cl_uint>
void check_selections(algorithm_fixture& fixture) {
    INFO("keys of ", sizeof(T), " bytes");
    for_each_input<T>(fixture, make_selection_sizes(fixture),
                      [&](const std::vector<T>& keys, clx::sort_order direction) {
                          check_selection<Index>(fixture, keys, direction, get_member_order(keys, direction));
                      });
}

TEST_CASE("top_k and nth_element: keys of one word") {
    for_each_path(path_set::all, [](algorithm_fixture& fixture) {
        check_selections<cl_int>(fixture);
        if (!is_wide_test()) return;
        check_selections<float>(fixture);
        check_selections<cl_char, cl_long>(fixture);
        check_selections<channel, cl_int>(fixture);
        check_selections<cl_ulong>(fixture);
        check_selections<cell, cl_ulong>(fixture);
    });
}

TEST_CASE("top_k and nth_element: wide keys") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        fixture.uses_computed_input = !fixture.uses_computed_input;
        check_selections<sale>(fixture);
        if (!is_wide_test()) return;
        check_selections<itinerary, cl_ulong>(fixture);
        check_selections<text_key>(fixture);
        check_selections<cl_float4>(fixture);
    });
}

TEST_CASE("top_k and nth_element: comparator") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        for (const std::size_t size : {std::size_t{1}, std::size_t{777}}) {
            const std::vector<cl_int> keys = fixture.make_values<cl_int>(size);
            std::vector<cl_uint> order = test::iota<cl_uint>(size);
            std::ranges::stable_sort(order, [&](cl_uint i, cl_uint j) { return keys[i] % 9 > keys[j] % 9; });
            check_selection<cl_uint>(fixture, keys, clx::compare("a % m > b % m", clx::arg("m", 9)), order);
        }
    });
}

TEST_CASE("top_k and nth_element: invalid arguments") {
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    clx::algorithms& algorithms = fixture.algorithms;
    const clx::queue& queue = fixture.queue;
    const std::vector<cl_int> zeros(4);
    const auto in = test::create_buffer(std::vector<cl_int>{5, 3, 4});
    const auto out = test::create_buffer(zeros);
    const auto indices = test::create_buffer(zeros);
    const clx::part empty_in(in, 0, 0);
    const clx::part pair_out(out, 0, 2);

    require_ok(algorithms.top_k(queue, empty_in, clx::part(out, 0, 0), clx::part(indices, 0, 0)));
    test::expect_error(algorithms.top_k(queue, in, out, indices), CL_INVALID_VALUE, {"k, ", "is 4", "only 3"});
    test::expect_error(algorithms.top_k(queue, in, pair_out, clx::part(indices, 3)), CL_INVALID_VALUE,
                       {"output of indices", "capacity of 1", "2 keys"});
    test::expect_error(algorithms.top_k(queue, in, clx::part(in, 1), indices), CL_MEM_COPY_OVERLAP);
    test::expect_error(algorithms.top_k(queue, in, pair_out, out), CL_MEM_COPY_OVERLAP);
    test::expect_error(algorithms.top_k(queue, in, pair_out, indices, clx::compare("t[a] < t[b]", clx::arg("t", out))),
                       CL_MEM_COPY_OVERLAP, {"clx::arg 't'"});
    test::expect_error(algorithms.top_k(queue, clx::computed<cl_int>(0x80000001, "i"), pair_out, indices),
                       CL_INVALID_VALUE, {"2147483648", "64-bit"});
    test::expect_error(algorithms.nth_element(queue, in, 3), CL_INVALID_VALUE, {"n is 3", "size of 3"});
    test::expect_error(algorithms.nth_element(queue, empty_in, 0, out), CL_INVALID_VALUE, {"n is 0", "size of 0"});
    test::expect_error(algorithms.nth_element(queue, in, 0, clx::part(out, 4)), CL_INVALID_VALUE, {"size 0"});
    test::expect_error(algorithms.nth_element(queue, in, 0, in), CL_MEM_COPY_OVERLAP);
    CHECK(require_ok(out.read(queue)) == zeros);
    CHECK(require_ok(indices.read(queue)) == zeros);
}

} // namespace selection_test
