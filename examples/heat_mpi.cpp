// Simulates heat diffusion on a plate whose rows are distributed over MPI ranks, each with a device of its own node.
//
//     mpirun -n RANKS heat_mpi [WIDTH [HEIGHT [STEPS]]]
//
// In each step a rank exchanges its boundary rows with its neighbours, while its device computes the interior rows.
#include "support.hpp"

#include <clx/clx.hpp>
#include <clx/extras/cache.hpp>
#include <clx/extras/pinned.hpp>

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace {

// `above` and `below` are the neighbours' boundary rows. Outside the plate the temperature is 0.
constexpr const char* kernel_source = R"(
kernel void heat(global const float* current, global const float* above, global const float* below, global float* next,
                 ulong width, ulong rows) {
    const size_t x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    const float north = y > 0 ? current[i - width] : above[x], south = y + 1 < rows ? current[i + width] : below[x];
    const float west = x > 0 ? current[i - 1] : 0, east = x + 1 < width ? current[i + 1] : 0;
    next[i] = 0.5f * current[i] + 0.125f * (north + south + west + east);
})";

struct plate {
    std::size_t width = 0;
    std::size_t height = 0;
    std::size_t steps = 0;

    /// Returns the first row of `rank`. The ranks' row counts differ by at most one.
    [[nodiscard]] std::size_t get_first_row(int rank, int rank_count) const {
        return static_cast<std::size_t>(cl_ulong{height} * static_cast<cl_ulong>(rank) /
                                        static_cast<cl_ulong>(rank_count));
    }
};

std::vector<float> make_initial_rows(const plate& grid, std::size_t first, std::size_t count) {
    std::vector<float> cells(count * grid.width);
    for (std::size_t i = 0; i < cells.size(); ++i)
        cells[i] = static_cast<float>(((first * grid.width) + i) * 37 % 101) / 100;
    return cells;
}

std::vector<float> simulate_on_host(const plate& grid) {
    std::vector<float> current = make_initial_rows(grid, 0, grid.height);
    std::vector<float> next(current.size());
    const auto get_cell = [&](std::size_t x, std::size_t y) {
        return x < grid.width && y < grid.height ? current[(y * grid.width) + x] : 0.0F; // 0 - 1 is past the end too
    };
    for (std::size_t step = 0; step < grid.steps; ++step) {
        for (std::size_t y = 0; y < grid.height; ++y)
            for (std::size_t x = 0; x < grid.width; ++x)
                next[(y * grid.width) + x] =
                    (0.5F * get_cell(x, y)) +
                    (0.125F * (get_cell(x, y - 1) + get_cell(x, y + 1) + get_cell(x - 1, y) + get_cell(x + 1, y)));
        current.swap(next);
    }
    return current;
}

/// Assigns the devices with the default device's platform and type to a node's ranks, round-robin by `local_rank`.
clx::result<clx::device> choose_device(int local_rank) {
    CLX_TRY_ASSIGN(const clx::device preferred, clx::default_device());
    CLX_TRY_ASSIGN(const cl_device_type type, preferred.info<CL_DEVICE_TYPE>());
    CLX_TRY_ASSIGN(const auto candidates, preferred.platform().devices(type & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT}));
    const auto first = std::find(candidates.begin(), candidates.end(), preferred) - candidates.begin();
    return candidates[static_cast<std::size_t>(first + local_rank) % candidates.size()];
}

/// One rank of each node compiles the program, and the others then load its binary from the cache.
clx::result<clx::kernel> build_once(const clx::context& context, MPI_Comm node, int local_rank, int rank) {
    CLX_TRY_ASSIGN(const auto cache, clx::program_cache::open());
    if (local_rank != 0) MPI_Barrier(node);
    CLX_TRY_ASSIGN(const auto program, cache.build(context, kernel_source));
    if (local_rank == 0) MPI_Barrier(node);
    CLX_TRY_ASSIGN(const std::string name, context.devices()[0].info<CL_DEVICE_NAME>());
    std::printf("rank %d: %s, %s\n", rank, name.c_str(), cache.stats().hits != 0 ? "cached program" : "compiled");
    return clx::kernel::create(program, "heat");
}

/// The boundary with one neighbour. At the plate's edge the neighbour is MPI_PROC_NULL, and `incoming` stays zero.
struct border {
    int neighbour = MPI_PROC_NULL;
    clx::pinned<float> outgoing; // a GPU overlaps transfers with kernels only for pinned memory
    clx::pinned<float> incoming;
    clx::buffer<float> halo;
};

clx::result<border> make_border(const clx::context& context, const clx::queue& queue, std::size_t width,
                                int neighbour) {
    border result;
    result.neighbour = neighbour;
    CLX_TRY_ASSIGN(result.outgoing, clx::pinned<float>::create(queue, width));
    CLX_TRY_ASSIGN(result.incoming, clx::pinned<float>::create(queue, width));
    CLX_TRY_ASSIGN(result.halo, clx::buffer<float>::create(context, width));
    std::fill(result.incoming.begin(), result.incoming.end(), 0.0F);
    return result;
}

void exchange_row(const border& destination, border& source) {
    const auto count = static_cast<int>(destination.outgoing.size());
    MPI_Sendrecv(destination.outgoing.data(), count, MPI_FLOAT, destination.neighbour, 0, source.incoming.data(), count,
                 MPI_FLOAT, source.neighbour, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/// Returns the rows of `rank` after the last step.
clx::result<std::vector<float>> simulate(const plate& grid, const clx::context& context, clx::kernel& heat, int rank,
                                         int rank_count) {
    const std::size_t width = grid.width;
    const std::size_t first = grid.get_first_row(rank, rank_count);
    const std::size_t rows = grid.get_first_row(rank + 1, rank_count) - first;
    CLX_TRY_ASSIGN(const auto compute, clx::queue::create(context));
    CLX_TRY_ASSIGN(const auto transfer, clx::queue::create(context));
    CLX_TRY_ASSIGN(auto current, clx::buffer<float>::create(context, make_initial_rows(grid, first, rows)));
    CLX_TRY_ASSIGN(auto next, clx::buffer<float>::create(context, rows * width));
    CLX_TRY_ASSIGN(border top, make_border(context, transfer, width, rank > 0 ? rank - 1 : MPI_PROC_NULL));
    CLX_TRY_ASSIGN(border bottom,
                   make_border(context, transfer, width, rank + 1 < rank_count ? rank + 1 : MPI_PROC_NULL));

    clx::event stepped;
    for (std::size_t step = 0; step < grid.steps; ++step) {
        const clx::ndrange interior = clx::ndrange(width, rows > 2 ? rows - 2 : 0).offset(0, 1);
        CLX_TRY(heat.launch(compute, interior, current, nullptr, nullptr, next, cl_ulong{width}, cl_ulong{rows}));
        CLX_TRY(compute.flush());

        CLX_TRY(current.read(transfer.after(stepped), top.outgoing));
        CLX_TRY(current.read(transfer, bottom.outgoing, (rows - 1) * width));
        exchange_row(top, bottom);
        exchange_row(bottom, top);
        CLX_TRY(top.halo.write(transfer, top.incoming));
        CLX_TRY(bottom.halo.write(transfer, bottom.incoming));

        for (const std::size_t row : {std::size_t{0}, rows - 1})
            CLX_TRY(heat.launch(compute.signal(stepped), clx::ndrange(width, 1).offset(0, row), current, top.halo,
                                bottom.halo, next, cl_ulong{width}, cl_ulong{rows}));
        std::swap(current, next);
    }
    return current.read(compute);
}

/// Gathers the plate on rank 0, compares it with a simulation on the host, and returns the exit status.
int verify_result(const plate& grid, const std::vector<float>& local_rows, int rank, int rank_count) {
    std::vector<int> starts;
    std::vector<int> counts;
    for (int other = 0; other < rank_count; ++other) {
        starts.push_back(static_cast<int>(grid.get_first_row(other, rank_count) * grid.width));
        counts.push_back(static_cast<int>(grid.get_first_row(other + 1, rank_count) * grid.width) - starts.back());
    }
    std::vector<float> all_rows(rank == 0 ? grid.width * grid.height : 0);
    MPI_Gatherv(local_rows.data(), static_cast<int>(local_rows.size()), MPI_FLOAT, all_rows.data(), counts.data(),
                starts.data(), MPI_FLOAT, 0, MPI_COMM_WORLD);
    if (rank != 0) return 0;
    const std::vector<float> expected = simulate_on_host(grid);
    std::size_t mismatch_count = 0;
    for (std::size_t i = 0; i < all_rows.size(); ++i)
        if (!(std::abs(all_rows[i] - expected[i]) <= 1e-5F)) ++mismatch_count;
    return example::report_mismatches(mismatch_count, all_rows.size());
}

clx::result<int> run(int argc, char** argv, int rank, int rank_count) {
    if (argc > 4) return clx::error(CL_INVALID_VALUE, "usage: mpirun -n RANKS heat_mpi [WIDTH [HEIGHT [STEPS]]]");
    plate grid;
    CLX_TRY_ASSIGN(grid.width, example::parse_size_argument(argc, argv, 1, 257));
    CLX_TRY_ASSIGN(grid.height, example::parse_size_argument(argc, argv, 2, 203));
    CLX_TRY_ASSIGN(grid.steps, example::parse_size_argument(argc, argv, 3, 20));
    if (grid.width == 0 || std::cmp_less(grid.height, rank_count))
        return clx::error(CL_INVALID_VALUE, "WIDTH must be at least 1, and HEIGHT at least the number of ranks");
    if (grid.height > std::size_t{std::numeric_limits<int>::max()} / grid.width)
        return clx::error(CL_INVALID_VALUE, "WIDTH * HEIGHT exceeds INT_MAX, the limit of MPI's counts");

    MPI_Comm node = MPI_COMM_NULL;
    int local_rank = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    CLX_TRY_ASSIGN(const clx::device device, choose_device(local_rank));
    CLX_TRY_ASSIGN(const auto context, clx::context::create(device));
    CLX_TRY_ASSIGN(auto heat, build_once(context, node, local_rank, rank));
    MPI_Comm_free(&node);

    CLX_TRY_ASSIGN(const std::vector<float> local_rows, simulate(grid, context, heat, rank, rank_count));
    return verify_result(grid, local_rows, rank, rank_count);
}

} // namespace

int main(int argc, char** argv) {
    // The driver has threads of its own, but only this one calls MPI.
    int provided = 0;
    int rank = 0;
    int rank_count = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    const clx::result<int> result = run(argc, argv, rank, rank_count);
    if (!result) {
        // Abort, or the other ranks would wait for this one forever.
        std::fprintf(stderr, "rank %d: %s\n", rank, result.error().message().c_str());
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
    return *result;
}
