// The tilings of a matrix product, for kernels/matrix_multiply.cl. The benchmark uses them too.
#pragma once

#include <clx/clx.hpp>

#include <array>
#include <cstddef>

namespace example {

/// The kernel's defines: rows and columns per work-group, the depth of a step, and rows and columns per work-item.
struct tiling {
    unsigned tile_m, tile_n, tile_k, item_m, item_n;

    [[nodiscard]] clx::source apply(clx::source source) const {
        source.define("TILE_M", tile_m).define("TILE_N", tile_n).define("TILE_K", tile_k);
        return source.define("ITEM_M", item_m).define("ITEM_N", item_n);
    }

    /// Returns a range with one work-group for each tile of an `m` x `n` result.
    [[nodiscard]] clx::ndrange get_range(std::size_t m, std::size_t n) const {
        return clx::ndrange((n + item_n - 1) / item_n, (m + item_m - 1) / item_m)
            .local(tile_n / item_n, tile_m / item_m)
            .padded();
    }
};

/// The first suits most GPUs. The last ones fit any device.
inline constexpr std::array<tiling, 10> tilings = {{{128, 64, 16, 8, 8},
                                                    {128, 128, 16, 16, 8},
                                                    {128, 256, 8, 8, 16},
                                                    {256, 128, 8, 16, 8},
                                                    {128, 128, 8, 8, 8},
                                                    {64, 64, 16, 8, 8},
                                                    {64, 64, 16, 4, 4},
                                                    {32, 32, 8, 4, 4},
                                                    {16, 16, 4, 4, 4},
                                                    {4, 4, 4, 4, 4}}};

} // namespace example
