// Compares the radix sort of vectors, enums and structs, and of wide values, with std::stable_sort.
#include "algorithms_radix_support.hpp"

namespace radix_sort_test {

using namespace radix_test;

/// Returns sizes round the limit of a small sort and a tile, for elements of 8 bytes.
std::vector<std::size_t> make_sort_sizes(algorithm_fixture& fixture) {
    const internal::tile_policy policy = fixture.table.sort_by_key;
    const std::size_t tile = policy.group_size * policy.item_bytes / 8;
    const std::size_t small_size = get_small_sort_size(fixture.table, 8);
    std::vector<std::size_t> sizes = {0, 33, tile, tile + 1, (3 * tile) + 7, (2 * tile) - 1, 1, small_size + 1};
    if (test::is_driver("Oclgrind")) sizes = {0, 33, tile + 1, 1, small_size + 1};
    if (is_wide_test()) sizes.insert(sizes.end(), {2, small_size, (40 * tile) + fixture.random_below(tile)});
    return sizes;
}

template <class T>
void check_sort(algorithm_fixture& fixture, const std::vector<T>& keys, clx::sort_order direction) {
    const guarded_part stored_keys = fixture.make_guarded_part(keys);
    require_ok(fixture.algorithms.sort(fixture.queue, stored_keys.get_part(), direction));
    CHECK(has_same_bits(stored_keys.read(fixture.queue), gather(keys, get_member_order(keys, direction))));
}

template <class Value, class T>
void check_sort_by_key(algorithm_fixture& fixture, const std::vector<T>& keys, clx::sort_order direction) {
    std::vector<Value> values(keys.size());
    for (std::byte& byte : std::as_writable_bytes(std::span(values))) byte = static_cast<std::byte>(fixture.random());
    const guarded_part stored_keys = fixture.make_guarded_part(keys);
    const guarded_part stored_values = fixture.make_guarded_part(values);
    require_ok(fixture.with_input(stored_keys, [&](const auto& in) {
        return fixture.algorithms.sort_by_key(fixture.queue, in, stored_values.get_part(), direction);
    }));
    const std::vector<cl_uint> order = get_member_order(keys, direction);
    CHECK(has_same_bits(stored_keys.read(fixture.queue), fixture.uses_computed_input ? keys : gather(keys, order)));
    CHECK(has_same_bits(stored_values.read(fixture.queue), gather(values, order)));
}

/// With a `Value` of void, it checks sort(), and otherwise sort_by_key().
template <class T, class Value = void>
void check_sorts(algorithm_fixture& fixture) {
    INFO("keys of ", sizeof(T), " bytes");
    for_each_input<T>(fixture, make_sort_sizes(fixture), [&](const std::vector<T>& keys, clx::sort_order direction) {
        if constexpr (std::is_void_v<Value>)
            check_sort(fixture, keys, direction);
        else
            check_sort_by_key<Value>(fixture, keys, direction);
    });
}

TEST_CASE("sort: keys of one word") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        check_sorts<cell>(fixture);
        if (!is_wide_test()) return;
        check_sorts<cl_int2>(fixture);
        check_sorts<cl_char2, cl_uint4>(fixture);
        check_sorts<cl_short2, cl_ulong>(fixture);
        check_sorts<channel, cl_uchar>(fixture);
    });
}

TEST_CASE("sort: one inversion in sorted keys") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const std::size_t tile = fixture.table.sort.group_size * fixture.table.sort.item_bytes / sizeof(cell);
        for (const std::size_t size : {tile, 2 * tile}) {
            std::vector<cell> sorted_keys = make_distributed_keys<cell>(fixture, size, distribution::uniform);
            sorted_keys = gather(sorted_keys, get_member_order(sorted_keys, clx::ascending));
            check_sort(fixture, sorted_keys, clx::descending);
            for (const std::size_t index : {std::size_t{0}, size / 2, size - 1}) {
                std::vector<cell> keys = sorted_keys;
                if (index != 0) std::swap(keys[index - 1], keys[index]);
                check_sort(fixture, keys, clx::ascending);
            }
        }
    });
}

TEST_CASE("sort: single bytes") {
    // A CPU has no kernel of its own for them.
    algorithm_fixture fixture(get_device_path() == path::cpu || test::is_driver("Oclgrind")
                                  ? small_portable
                                  : internal::get_default_tuning(get_device_path()));
    check_sorts<cl_char>(fixture);
    for_each_input<cl_char>(fixture, {99, 20 * get_small_sort_size(fixture.table, 4)},
                            [&](const auto& keys, clx::sort_order direction) { check_sort(fixture, keys, direction); });
}

TEST_CASE("sort: wide keys and values") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        check_sorts<itinerary>(fixture);
        fixture.uses_computed_input = !fixture.uses_computed_input;
        check_sorts<sale, std::array<cl_uchar, 3>>(fixture);
        if (!is_wide_test()) return;
        check_sorts<text_key>(fixture);
        check_sorts<cl_float4, affine_maps>(fixture);
        check_sorts<cl_double2>(fixture);
        check_sorts<cell, particle>(fixture);
    });
}

TEST_CASE("sort: ties in the prefix of 8-byte keys") {
    algorithm_fixture fixture(small_portable);
    struct tie_case {
        /// A sample finds no run of this length.
        std::size_t run_length;
        /// The bits that vary among all keys, and within the run.
        cl_ulong key_bits, run_bits;
    };
    constexpr cl_ulong all_bits = ~cl_ulong{0};
    constexpr std::size_t longest_run = internal::max_prefix_ties;
    // Only a longer run that is not in order needs the second round. The keys' bits decide the number of passes.
    std::vector<tie_case> cases{{longest_run + 1, all_bits, 0xF0F}};
    if (!test::is_driver("Oclgrind"))
        cases.insert(cases.end(), {{longest_run, all_bits, 0xF0F},
                                   {longest_run + 1, all_bits, 0},
                                   {longest_run, 0xFF0F0F00FFFFFF, 0xF0F},
                                   {longest_run + 1, 0x0F0F0F0FFFFFFF, 0xF0F},
                                   {longest_run + 1, 0x3F3F3F00FFFFFF, 0xF0F}});
    for (const tie_case& ties : cases) {
        INFO("run length ", ties.run_length, ", key bits ", ties.key_bits, ", run bits ", ties.run_bits);
        std::vector<cl_ulong> keys = fixture.make_values<cl_ulong>(test::is_driver("Oclgrind") ? 1500 : 9001);
        for (cl_ulong& key : keys) key &= ties.key_bits;
        for (std::size_t i = 1; i < ties.run_length; ++i) keys[9 * i] = keys[0] ^ (fixture.random() & ties.run_bits);
        check_sort_by_key<cl_uint>(fixture, keys, ties.run_length % 2 == 0 ? clx::descending : clx::ascending);
    }
    if (is_wide_test()) check_sorts<itinerary>(fixture);
}

struct grid_point {
    cl_short3 position;
};
CLX_STRUCT(grid_point, position)

TEST_CASE("sort: the fourth lane of a 3-component member is padding") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        require_ok(fixture.algorithms.add_source("typedef struct { short3 position; } grid_point;"));
        const std::vector<grid_point> keys{{{{1, 2, 3, 9}}}, {{{1, 2, 3, 1}}}, {{{1, 2, -3, 5}}}, {{{1, 2, 3, 4}}}};
        const auto buffer = test::create_buffer(keys);
        require_ok(fixture.algorithms.sort(fixture.queue, buffer));
        CHECK(has_same_bits(require_ok(buffer.read(fixture.queue)), gather(keys, {2, 0, 1, 3})));
    });
}

} // namespace radix_sort_test
