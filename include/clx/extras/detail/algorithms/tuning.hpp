// Every size that was chosen by measurement, and the tiles that follow from them.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/types.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

enum class path : unsigned char {
    cpu,      ///< A work-item processes a span of the input sequentially.
    portable, ///< Work-groups share tiles in local memory, in plain OpenCL 1.2, and never wait for each other.
    nvidia    ///< Adds warp instructions in inline PTX, and single-pass scans that wait for earlier groups.
};

/// Up to `max_size` elements, a call is bound by the latency of a work-group, so its work-items have fewer elements.
struct short_input_policy {
    std::size_t max_size = 0;
    unsigned group_size = 0; ///< A larger group divides the same bytes of a tile among its work-items.
    unsigned max_items = ~0U;
};

/// How an algorithm partitions its input. A work-group processes a span, which is a whole number of tiles.
struct tile_policy {
    unsigned group_size;    ///< A power of two, or in a sort on NVIDIA any multiple of 32.
    unsigned item_bytes;    ///< A work-item's share of a tile: a multiple of 16, and for a transform on a GPU just 16.
    unsigned max_spans = 0; ///< 0 for as many as a launch allows. A look-back has one per tile.
    /// For a sort, the minimum bytes of elements in a span for each 1 KiB of its counts, which adds to the scratch.
    unsigned span_bytes = 12288;
    /// For a sort, the maximum number of spans for which each summing all the counts is faster than one more launch.
    unsigned max_unscanned_spans = 0;
    /// The maximum number of elements per work-item: each occupies a register, however narrow it is.
    unsigned max_items = ~0U;
    /// The minimum number of elements in a packet that has several. A scan's work is mostly for each packet.
    unsigned min_width = 2;
    short_input_policy short_input{};
};

// Mesa's llvmpipe silently ends a work-item's loops after 65,535 iterations in total. It gets the portable kernels, so
// their work per work-item must not grow with the input or with the size of an element.

/// The maximum number of tiles per span in the portable kernels. It takes precedence over tile_policy::max_spans.
inline constexpr std::size_t portable_span_tiles = 64;
/// The local memory for a portable group's accumulators. With more, too few groups fit on one of AMD's compute units.
inline constexpr std::size_t portable_accumulator_capacity = 16384;
/// The maximum number of work-groups that write the output of a sort of bytes.
inline constexpr std::size_t max_byte_sort_groups = 8192;
/// The number of work-items that search the sorted runs for one key in a small sort. It divides min_group_size.
inline constexpr std::size_t small_sort_searches_per_key = 16;
/// The number of work-groups of clx_sort_histogram for each compute unit.
inline constexpr std::size_t histogram_groups_per_unit = 8;
/// A sort has spare buffers only if its elements take at most the device's memory divided by this.
inline constexpr std::size_t spare_memory_divisor = 16;
/// In sort_prefix.hpp: the greatest mean number of a key's ties for which a prefix is long enough, the longest run of
/// ties that comparisons order, and the number of keys for each work-item that does so.
inline constexpr std::size_t max_mean_prefix_ties = 6;
inline constexpr std::size_t max_prefix_ties = 64;
inline constexpr std::size_t prefix_tie_items = 8;
/// The maximum number of bits that one step of a selection decides.
inline constexpr std::size_t max_selection_digit_bits = 11;

/// The number of bins that a histogram's group counts privately: on a CPU, and elsewhere for each of its work-items.
inline constexpr std::size_t cpu_local_bin_count = 8192;
inline constexpr std::size_t local_bins_per_item = 16;

/// The ranges of its span that a CPU's work-item reads at once in a fold. It is even, and divides BLOCK_SIZE / 16.
inline constexpr std::size_t cpu_stream_count = 4;
/// The same for an exact sum of computed terms or of products, which need more registers.
inline constexpr std::size_t cpu_computed_stream_count = 2;
/// The largest accumulator of which a CPU's registers hold one for each of those ranges.
inline constexpr std::size_t max_streamed_accumulator_bytes = 16;

/// The largest key and value that a merge sort moves in each pass. Larger ones are sorted by index, and moved once.
inline constexpr std::size_t max_merged_key_bytes = 64;
inline constexpr std::size_t max_merged_value_bytes = 8;
/// The binary searches that a CPU's work-item interleaves, and the largest key for which it does.
inline constexpr std::size_t cpu_search_count = 8;
inline constexpr std::size_t max_interleaved_key_bytes = 16;
/// The length of the runs with which a CPU starts a merge sort.
inline constexpr std::size_t cpu_sorting_network_size = 8;
/// The parts of its span that a CPU's work-item interleaves in a set operation.
inline constexpr std::size_t cpu_set_stream_count = 3;
/// The keys of each input that a GPU loads at once in a search of the merge path, whose time is that of its cache
/// misses.
inline constexpr std::size_t merge_path_probe_count = 3;
/// Up to this many tiles for each compute unit, a launch takes longer than a group's own search for its input.
inline constexpr std::size_t max_unpartitioned_tiles_per_unit = 4;
/// The number of tiles for which a work-group searches the merge path. It is below min_group_size.
inline constexpr std::size_t partition_group_tiles = 31;

/// The number of work-groups for each compute unit that count as one wave of a launch.
inline constexpr std::size_t wave_groups_per_unit = 8;
/// The indices of for_each that a GPU's work-item takes at a time, once there are enough for a wave of groups.
inline constexpr std::size_t for_each_batch_size = 4;

/// AMD's driver refuses a global size of 2^32 or more. This is a multiple of every group size that is a power of two.
inline constexpr std::size_t max_global_size = 0xFFFFFC00;
/// With spans of about this length at most, a kernel may count the elements of one in 32 bits.
inline constexpr std::size_t max_span_length = std::size_t{1} << 31U;

struct tuning {
    path kernels;
    tile_policy merge, merge_sort, set_operation;
    tile_policy segmented_reduce, segmented_sort;
    tile_policy transform, for_each, reduce, scan, select, by_key, histogram, sort, sort_by_key;
    tile_policy permutation, selection;
    /// Up to this many elements, kernels count in 32 bits, and each tile may have its own work-group.
    cl_ulong max_32_bit_size = max_global_size;
    /// Whether the value of a blocking call is in a host_buffer.
    bool has_host_values = false;
    /// A radix sort moves values up to this size in each pass, and in place of larger ones their indices.
    std::size_t max_sorted_value_bytes = kernels == path::cpu ? 16 : 8;
    /// A sort of fewer keys than this has the policy `short_sort`, whose tiles have a lower latency.
    std::size_t short_sort_size = 0;
    tile_policy short_sort{};
    /// See get_max_small_sort_size.
    std::size_t small_sort_size = kernels == path::nvidia ? 8192 : 1024;
    /// The most offsets that a work-group checks itself, times the number of waves of groups; see segment_offsets.hpp.
    std::size_t max_group_checked_offsets = kernels == path::cpu ? 512 : 16384;
    /// The minimum number of keys for sort_prefix.hpp, and for the spare buffers that save a sort's last copy.
    std::size_t min_prefix_sort_size = std::size_t{1} << 22U;
    std::size_t min_spare_sort_size = kernels == path::cpu ? ~std::size_t{0} : std::size_t{1} << 19U;

    /// Returns the type in which kernels count up to `max_index`.
    [[nodiscard]] constexpr data_type get_index_type(std::size_t max_index) const noexcept {
        return make_numeric_type('u', max_index <= max_32_bit_size ? 4 : 8);
    }
};

// The portable kernels need at most 32 KiB of local memory, which is the least that OpenCL 1.2 allows, and NVIDIA's 48.
// A sort gains most from a large tile, since the keys with one digit are then written in longer runs.
// After a change to the portable sizes, run ./dev check-spills.
// clang-format off
inline constexpr tuning tunings[] = {
    {.kernels     = path::cpu,
     .merge         = {1, 131072},
     .merge_sort    = {1, 131072},
     .set_operation = {1, 65536, 256},
     .segmented_reduce = {1, 65536, 256},
     .segmented_sort   = {1, 131072},
     .transform   = {.group_size = 1024, .item_bytes = 16, .max_items = 4},
     .for_each    = {1, 256, 256},
     .reduce      = {1, 65536, 256},
     .scan        = {1, 65536}, // the spans follow the processors
     .select      = {1, 65536, 256},
     .by_key      = {1, 65536}, // and so do these
     .histogram   = {1, 262144, 64},
     .sort        = {1, 65536, 64},
     .sort_by_key = {1, 65536, 64},
     .permutation = {1, 65536, 256},
     .selection   = {1, 262144, 64}},
    {.kernels     = path::portable,
     .merge         = {.group_size = 256, .item_bytes = 64, .max_items = 15},
     .merge_sort    = {.group_size = 256, .item_bytes = 64, .max_items = 11},
     .set_operation = {.group_size = 256, .item_bytes = 64, .max_spans = 4096, .max_items = 15},
     .segmented_reduce = {256, 48, 2048},
     .segmented_sort   = {.group_size = 256, .item_bytes = 64, .max_items = 15},
     .transform   = {256, 16},
     .for_each    = {256, 16},
     .reduce      = {.group_size = 256, .item_bytes = 48, .max_spans = 4096, .max_items = 16},
     .scan        = {.group_size = 256, .item_bytes = 64, .max_spans = 4096, .max_items = 16},
     .select      = {.group_size = 256, .item_bytes = 64, .max_spans = 4096, .max_items = 16},
     .by_key      = {256, 48, 4096},
     .histogram   = {.group_size = 256, .item_bytes = 64, .max_spans = 1024, .max_items = 16},
     .sort        = {.group_size = 256, .item_bytes = 80, .max_unscanned_spans = 32},
     .sort_by_key = {.group_size = 256, .item_bytes = 80, .max_unscanned_spans = 32},
     .permutation = {256, 32},
     .selection   = {256, 128, 1024}},
    {.kernels     = path::nvidia,
     .merge         = {.group_size = 256, .item_bytes = 104, .max_items = 23, .short_input = {6000000, 256, 11}},
     .merge_sort    = {.group_size = 256, .item_bytes = 104, .max_items = 23, .short_input = {2000000, 256, 17}},
     .set_operation = {.group_size = 128, .item_bytes = 128, .max_items = 31},
     .segmented_reduce = {.group_size = 128, .item_bytes = 64, .max_spans = 1056, .short_input = {300000, 512}},
     .segmented_sort   = {.group_size = 128, .item_bytes = 96, .max_items = 17},
     .transform   = {256, 16},
     .for_each    = {256, 16},
     .reduce      = {.group_size = 256, .item_bytes = 128, .max_spans = 528, .max_items = 32},
     .scan        = {.group_size = 256, .item_bytes = 128, .max_spans = 4096, .max_items = 32, .min_width = 4},
     .select      = {.group_size = 256, .item_bytes = 128, .max_spans = 4096, .max_items = 32, .min_width = 4},
     .by_key      = {.group_size = 256, .item_bytes = 128, .max_spans = 4096, .max_items = 16, .min_width = 4},
     .histogram   = {.group_size = 512, .item_bytes = 64, .max_spans = 264, .max_items = 32},
     .sort        = {256, 144},
     .sort_by_key = {.group_size = 256, .item_bytes = 144, .max_items = 32},
     .permutation = {256, 32},
     .selection   = {256, 128, 1024},
     .has_host_values = true,
     .short_sort_size = 500000,
     .short_sort  = {.group_size = 256, .item_bytes = 128, .span_bytes = 1, .max_items = 16}},
};
// clang-format on

constexpr const tuning& get_default_tuning(path kernels) noexcept {
    return tunings[static_cast<int>(kernels)];
}

/// The portable kernels need a group of at least this many work-items.
inline constexpr unsigned min_group_size = 32;

/// An algorithm's path and tile policy.
struct kernel_config {
    path kernels;
    tile_policy policy;
};

/// Returns the most keys that a GPU sorts with small_sort_code. Its time is quadratic in their number, and that of the
/// passes is linear in `key_bytes`.
constexpr std::size_t get_max_small_sort_size(const tuning& table, std::size_t key_bytes) noexcept {
    return table.small_sort_size * static_cast<std::size_t>(std::bit_width(key_bytes));
}

/// Returns the configuration of `table` for an algorithm, in groups of at most `group_size` work-items. Below
/// min_group_size it is the CPU's, which needs no local memory.
constexpr kernel_config fit_config(const tuning& table, tile_policy tuning::* policy_member,
                                   unsigned group_size) noexcept {
    kernel_config config{table.kernels, table.*policy_member};
    if (config.kernels != path::cpu && group_size < min_group_size)
        config = {path::cpu, get_default_tuning(path::cpu).*policy_member};
    config.policy.group_size = (std::min)(config.policy.group_size, group_size);
    config.policy.short_input.group_size = (std::min)(config.policy.short_input.group_size, group_size);
    return config;
}

/// Returns `policy` for an input of at most `policy.short_input.max_size` elements.
constexpr tile_policy get_short_input_policy(tile_policy policy) noexcept {
    policy.item_bytes = policy.item_bytes * policy.group_size / policy.short_input.group_size;
    policy.group_size = policy.short_input.group_size;
    policy.max_items = (std::min)(policy.max_items, policy.short_input.max_items);
    return policy;
}

/// Returns the number of a tile's sums between two padding elements in local memory.
constexpr std::size_t get_padding_interval(std::size_t accumulator_bytes) noexcept {
    return accumulator_bytes < 16 ? 32 : 8;
}

/// Halves the group size until local memory holds `packet_count` accumulators for each work-item, and those of a
/// group's scan.
constexpr kernel_config fit_accumulators(kernel_config config, std::size_t accumulator_bytes,
                                         std::size_t packet_count) noexcept {
    const bool is_nvidia = config.kernels == path::nvidia;
    const std::size_t capacity = is_nvidia ? 49152 : portable_accumulator_capacity;
    const auto get_required_bytes = [&](std::size_t group_size) {
        const std::size_t sums =
            (group_size * packet_count) + (group_size * packet_count / get_padding_interval(accumulator_bytes));
        return accumulator_bytes * (sums + (is_nvidia ? group_size / 32 : group_size * 18 / 16) + 2);
    };
    while (config.policy.group_size > (is_nvidia ? 32U : 16U) &&
           get_required_bytes(config.policy.group_size) > capacity)
        config.policy.group_size /= 2;
    return config;
}

/// Returns the number of elements by which a GPU's first tile is shorter, so that the other tiles of a part at `offset`
/// are aligned for wide accesses. The spans then cover as many indices before the first element.
constexpr cl_uint get_front_padding(const kernel_config& config, std::size_t tile_size, cl_ulong offset) noexcept {
    return static_cast<cl_uint>(config.kernels == path::cpu ? 0 : offset % tile_size);
}

/// The division of an input into spans, one for each work-group.
struct span_partition {
    std::size_t count; ///< At least 1.
    cl_ulong length;   ///< In elements. The last span may have fewer.
    /// The largest count for this input or a smaller one, which can have more spans. Scratch is sized by it.
    std::size_t max_count;
};

constexpr span_partition split_into_spans(std::size_t size, std::size_t tile_size, std::size_t max_spans) noexcept {
    const std::size_t tile_count = (std::max<std::size_t>)(divide_up(size, tile_size), 1);
    const std::size_t tiles_per_span = max_spans == 0 ? 1 : divide_up(tile_count, max_spans);
    return {divide_up(tile_count, tiles_per_span), cl_ulong{tiles_per_span} * tile_size,
            tiles_per_span == 1 ? tile_count : max_spans};
}

constexpr span_partition split_into_spans(std::size_t size, std::size_t tile_size,
                                          const kernel_config& config) noexcept {
    const std::size_t max_groups = max_global_size / config.policy.group_size;
    if (config.policy.max_spans == 0) return split_into_spans(size, tile_size, max_groups);
    const std::size_t max_length = config.kernels == path::portable ? tile_size * portable_span_tiles : max_span_length;
    const std::size_t max_spans = (std::max<std::size_t>)(config.policy.max_spans, divide_up(size, max_length));
    return split_into_spans(size, tile_size, (std::min)(max_spans, max_groups));
}

} // namespace detail::algorithm
CLX_DETAIL_END
