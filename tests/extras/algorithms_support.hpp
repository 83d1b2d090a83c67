// The helpers of the algorithms' tests: every path on this device, boundary sizes, and seeded values. Compiling is
// slow, on the host and on the device, so each case uses a few types; -DCLX_TEST_ALL_TYPES selects all. CLX_TEST_WIDE=1
// in the environment adds larger sizes, every tuning that the device can run, and computed inputs.
#pragma once

#include "../device.hpp"

#include <clx/extras/algorithms.hpp>
#include <clx/extras/detail/algorithms/workspace.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace algorithms_test {

namespace internal = clx::detail::algorithm;
using internal::path;
using test::require_ok;

inline bool is_wide_test() {
    return std::getenv("CLX_TEST_WIDE") != nullptr;
}

inline internal::workspace& get_workspace(clx::algorithms& algorithms) {
    return clx::detail::access<clx::algorithms>::get_workspace(algorithms);
}

inline std::size_t get_scratch_bytes(clx::algorithms& algorithms) {
    std::size_t total = 0;
    for (const internal::scratch_set& set : get_workspace(algorithms).free_scratch)
        for (const internal::bytes& buffer : set.buffers) total += buffer.size();
    return total;
}

template <class T>
constexpr bool is_floating = std::is_floating_point_v<T>;

// The same kernels with small tiles and few spans, so that a simulator can reach every threshold. They count in 64
// bits, as those for over 2^32 elements do.
// clang-format off
inline constexpr internal::tuning small_cpu{
    .kernels = path::cpu,
    .merge = {1, 256}, .merge_sort = {1, 256}, .set_operation = {1, 256, 3},
    .segmented_reduce = {1, 256, 40}, .segmented_sort = {1, 256},
    .transform = {8, 16, 3}, .for_each = {1, 256, 3}, .reduce = {1, 1024, 3}, .scan = {1, 1024},
    .select = {1, 1024, 3}, .by_key = {1, 1024}, .histogram = {1, 1024, 3}, .sort = {1, 1024, 3, 1},
    .sort_by_key = {1, 1024, 3, 1}, .permutation = {1, 1024, 3}, .selection = {1, 1024, 3},
    .max_32_bit_size = 0, .max_group_checked_offsets = 20, .min_spare_sort_size = 600};
inline constexpr internal::tuning small_portable{
    .kernels = path::portable,
    .merge = {32, 32, 3, 0, 0, 3}, .merge_sort = {32, 32, 0, 0, 0, 3}, .set_operation = {32, 32, 3, 0, 0, 3},
    .segmented_reduce = {32, 16, 40}, .segmented_sort = {32, 20},
    .transform = {32, 16, 3}, .for_each = {32, 16, 3}, .reduce = {32, 32, 3},
    .scan = {32, 32, 3}, .select = {32, 32, 3}, .by_key = {32, 32, 3}, .histogram = {32, 32, 3},
    .sort = {64, 16, 0, 1, 8}, .sort_by_key = {32, 16, 0, 600, 8}, .permutation = {32, 32, 3}, .selection = {32, 16, 3},
    .max_32_bit_size = 0, .small_sort_size = 70, .max_group_checked_offsets = 50,
    .min_prefix_sort_size = 600, .min_spare_sort_size = 600};
// clang-format on

/// 48 bytes, of which the last 8 are padding.
struct particle {
    cl_float4 position, velocity;
    float mass;
    cl_int alive;
};
CLX_STRUCT(particle, position, velocity, mass, alive)

/// Eight maps x -> scale * x + shift, in 64 bytes. Composing them is associative but not commutative.
struct affine_maps {
    cl_uint4 scale[2], shift[2];
};
CLX_STRUCT(affine_maps, scale, shift)

inline constexpr const char* map_composition =
    "(affine_maps){{a.scale[0] * b.scale[0], a.scale[1] * b.scale[1]},"
    "       {a.shift[0] * b.scale[0] + b.shift[0], a.shift[1] * b.scale[1] + b.shift[1]}}";

inline affine_maps compose_maps(const affine_maps& a, const affine_maps& b) {
    affine_maps composed{};
    for (std::size_t i = 0; i < 8; ++i) {
        composed.scale[i / 4].s[i % 4] = a.scale[i / 4].s[i % 4] * b.scale[i / 4].s[i % 4];
        composed.shift[i / 4].s[i % 4] = (a.shift[i / 4].s[i % 4] * b.scale[i / 4].s[i % 4]) + b.shift[i / 4].s[i % 4];
    }
    return composed;
}

template <class T>
bool has_same_bits(const std::vector<T>& a, const std::vector<T>& b) {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

/// Values in a part of a buffer, between redzones that must not change.
template <class T>
class guarded_part {
public:
    guarded_part(const std::vector<T>& values, std::size_t offset) : offset_(offset), size_(values.size()) {
        std::vector<T> elements(offset + size_ + 3);
        std::memset(static_cast<void*>(elements.data()), redzone, elements.size() * sizeof(T));
        std::copy(values.begin(), values.end(), elements.begin() + static_cast<std::ptrdiff_t>(offset));
        buffer_ = test::create_buffer(elements);
    }

    [[nodiscard]] clx::part<T> get_part() const { return {buffer_, offset_, size_}; }

    [[nodiscard]] std::vector<T> read(const clx::queue& queue) const {
        const std::vector<T> elements = require_ok(buffer_.read(queue));
        const auto is_redzone = [](std::span<const T> range) {
            const auto bytes = std::as_bytes(range);
            return std::all_of(bytes.begin(), bytes.end(), [](std::byte value) { return value == std::byte{redzone}; });
        };
        CHECK(is_redzone(std::span(elements).first(offset_)));
        CHECK(is_redzone(std::span(elements).subspan(offset_ + size_)));
        const std::span<const T> contents = std::span(elements).subspan(offset_, size_);
        return {contents.begin(), contents.end()};
    }

private:
    static constexpr unsigned char redzone = 0x5A;
    clx::buffer<T> buffer_;
    std::size_t offset_;
    std::size_t size_;
};

struct algorithm_fixture {
    explicit algorithm_fixture(const internal::tuning& tuning) : table(tuning) {
        get_workspace(algorithms).programs.table = table;
    }

    std::size_t random_below(std::size_t limit) { return static_cast<std::size_t>(random() % limit); }

    /// Returns sizes around a packet, a tile, the maximum span count and the 32 tiles of a look-back, and a random one.
    template <class T>
    std::vector<std::size_t> make_sizes(internal::tile_policy internal::tuning::* policy_member) {
        const internal::tile_policy policy = table.*policy_member;
        const std::size_t tile = policy.group_size * std::max<std::size_t>(policy.item_bytes / sizeof(T), 1);
        const bool is_small = policy.group_size * policy.item_bytes <= 1024;
        std::vector<std::size_t> sizes = {0,    1,        2,        (16 / sizeof(T)) + 1, tile - 1,
                                          tile, tile + 1, 3 * tile, (3 * tile) + 1};
        sizes.push_back((4 * tile) + random_below(3 * tile));
        if (is_wide_test() || (!is_small && table.kernels != path::cpu))
            sizes.insert(sizes.end(), {32 * tile, (32 * tile) + 1, (33 * tile) + 1, (70 * tile) - 1});
        return sizes;
    }

    /// Returns random values. An integer has any bits. A floating-point number is -0.0 or a small integer, so that sums
    /// are exact.
    template <class T>
    std::vector<T> make_values(std::size_t count) {
        std::vector<T> elements(count);
        for (T& element : elements) {
            if constexpr (is_floating<T>) {
                element = static_cast<T>(-(static_cast<float>(random() % 7) - 3));
            } else if constexpr (std::is_integral_v<T>) {
                element = static_cast<T>(random());
            } else if constexpr (clx::detail::vector_type<T>) {
                for (auto& lane : element.s) lane = make_values<std::remove_reference_t<decltype(lane)>>(1)[0];
            } else {
                for (std::byte& element_byte : std::as_writable_bytes(std::span(&element, 1)))
                    element_byte = static_cast<std::byte>(random() | 1U); // odd factors are invertible
            }
        }
        return elements;
    }

    /// Half of all parts start where wide accesses are not aligned.
    template <class T>
    guarded_part<T> make_guarded_part(const std::vector<T>& values) {
        return {values, random_below(2) == 0 ? 0 : 1 + random_below(5)};
    }

    /// Calls `use` with `values` as an input: a part, or with `uses_computed_input` an expression that reads one.
    template <class T, class Use>
    auto with_input(const guarded_part<T>& values, Use use) {
        if constexpr (internal::describable<T>)
            if (uses_computed_input)
                return use(clx::computed<T>(values.get_part().size(), "from[i]", clx::arg("from", values.get_part())));
        return use(values.get_part());
    }

    bool uses_computed_input = false;
    internal::tuning table;
    clx::algorithms algorithms = require_ok(clx::algorithms::create(test::get_context()));
    clx::queue queue = test::create_queue();
    std::mt19937_64 random{13}; // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must be reproducible
};

inline path get_device_path() {
    return require_ok(internal::read_limits(test::get_context(), {})).best_path;
}

/// Builds are slow, so without CLX_TEST_WIDE most cases test only the path that the device selects.
enum class path_set : unsigned char { device, all };

/// Calls `check(fixture)` for each of `selected_paths` that this device can run.
template <class Check>
void for_each_path(path_set selected_paths, Check check) {
    const bool is_simulator = test::is_driver("Oclgrind");
    std::vector<internal::tuning> tables = {is_simulator ? small_portable
                                                         : internal::get_default_tuning(get_device_path())};
    if (is_wide_test() || selected_paths == path_set::all)
        tables.push_back(get_device_path() == path::cpu ? small_portable : small_cpu);
    if (is_wide_test() && !is_simulator) {
        tables.push_back(get_device_path() == path::cpu ? small_cpu : small_portable);
        if (get_device_path() != path::portable) tables.push_back(internal::get_default_tuning(path::portable));
    }
    for (const internal::tuning& table : tables) {
        const int kernels = static_cast<int>(table.kernels);
        INFO("path ", kernels, ", groups of ", table.reduce.group_size);
        algorithm_fixture fixture(table);
        check(fixture);
        if (!is_wide_test() || &table - tables.data() > 1) continue;
        INFO("with the other kind of input");
        // `check` may add sources, which one `algorithms` object cannot take twice.
        algorithm_fixture other_fixture(table);
        other_fixture.uses_computed_input = !fixture.uses_computed_input;
        other_fixture.random = fixture.random;
        check(other_fixture);
    }
}

template <class T>
bool has_type() {
    return !std::is_same_v<T, double> || test::get_device().supports_fp64();
}

/// Calls `check(fixture, T())` on `selected_paths`, for the `Defaults` types or for all.
template <class... Defaults, class Check>
void for_each_type(path_set selected_paths, Check check) {
    for_each_path(selected_paths, [&](algorithm_fixture& fixture) {
        const auto check_type = [&]<class T>(T tag) {
            const std::string type(internal::get_numeric_type_name(internal::type_of<T>.host));
            INFO(type);
            if (has_type<T>()) check(fixture, tag);
        };
#ifdef CLX_TEST_ALL_TYPES
        [&](auto... tags) { (check_type(tags), ...); }(cl_char{}, cl_uchar{}, cl_short{}, cl_ushort{}, cl_int{},
                                                       cl_uint{}, cl_long{}, cl_ulong{}, float{}, double{});
#else
        (check_type(Defaults{}), ...);
#endif
    });
}

/// Returns the sum as the device computes it, in which signed integers wrap around too.
template <class T>
T add(T a, T b) {
    if constexpr (clx::detail::vector_type<T>) {
        for (std::size_t i = 0; i < std::size(a.s); ++i) a.s[i] = add(a.s[i], b.s[i]);
        return a;
    } else if constexpr (is_floating<T>) {
        return a + b;
    } else {
        return static_cast<T>(static_cast<cl_ulong>(a) + static_cast<cl_ulong>(b));
    }
}

/// Returns the number of keys of `key_bytes` bytes up to which a sort takes the kernels for few keys.
inline std::size_t get_small_sort_size(const internal::tuning& table, std::size_t key_bytes) {
    if (table.kernels == path::cpu) return table.sort.item_bytes / std::max<std::size_t>(key_bytes, 4);
    return internal::get_max_small_sort_size(table, key_bytes);
}

/// Returns keys of any bits, half of which repeat an earlier key. Floating-point ones include both zeros and NaNs.
template <class T>
std::vector<T> make_keys(algorithm_fixture& fixture, std::size_t size) {
    std::vector<T> keys(size);
    for (std::size_t i = 0; i < size; ++i) {
        const cl_ulong bits = fixture.random();
        std::memcpy(&keys[i], &bits, sizeof(T));
        if constexpr (is_floating<T>) {
            using limits = std::numeric_limits<T>;
            const std::array<T, 4> special = {T{}, limits::quiet_NaN(), limits::infinity(), limits::denorm_min()};
            if (bits % 5 == 0)
                keys[i] = bits % 2 == 0 ? special[fixture.random_below(4)] : -special[fixture.random_below(4)];
        }
        if (i > 0 && fixture.random() % 2 == 0) keys[i] = keys[fixture.random_below(i)];
    }
    return keys;
}

/// Returns whether a sort puts `a` before `b`.
template <class T>
bool is_before(T a, T b, clx::sort_order direction = clx::ascending) {
    if constexpr (is_floating<T>)
        if (std::isnan(b)) return !std::isnan(a);
    return direction == clx::ascending ? a < b : b < a;
}

/// Returns the indices of `keys` in the order of a stable sort.
template <class T>
std::vector<cl_uint> get_sorted_order(const std::vector<T>& keys, clx::sort_order direction) {
    std::vector<cl_uint> order = test::iota<cl_uint>(keys.size());
    std::ranges::stable_sort(order, [&](cl_uint i, cl_uint j) { return is_before(keys[i], keys[j], direction); });
    return order;
}

template <class T>
std::vector<T> gather(const std::vector<T>& values, const std::vector<cl_uint>& order) {
    std::vector<T> gathered(order.size());
    // Not an assignment, which on i386 would quiet a signalling NaN.
    for (std::size_t i = 0; i < order.size(); ++i) std::memcpy(&gathered[i], &values[order[i]], sizeof(T));
    return gathered;
}

} // namespace algorithms_test
