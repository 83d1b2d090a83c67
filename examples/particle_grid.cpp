// Removes the dead particles, sorts the others into the cells of a grid, and counts the neighbours of each, using only
// clx::algorithms.
//   particle_grid [particles]
#include "support.hpp"

#include <clx/extras/algorithms.hpp>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace {

// Positions are integers, so that the host and the device agree on every distance.
struct particle {
    cl_int2 position;
    cl_int id;
    cl_int alive;
};
CLX_STRUCT(particle, position, id, alive)

struct box {
    cl_int2 low, high;
};
CLX_STRUCT(box, low, high)

// The neighbour radius, which is also the width of a cell.
constexpr int radius = 100;

constexpr const char* functions = R"(
int2 get_cell_coordinates(box grid, int2 position) { return (position - grid.low) / RADIUS; }
int get_column_count(box grid) { return get_cell_coordinates(grid, grid.high).x + 1; }

int get_cell_index(box grid, particle p) {
    const int2 cell = get_cell_coordinates(grid, p.position);
    return cell.y * get_column_count(grid) + cell.x;
}

int count_neighbours(particle self, box grid, global const particle* particles, global const int* starts) {
    const int2 first = max(get_cell_coordinates(grid, self.position) - 1, (int2)0);
    const int2 last = min(get_cell_coordinates(grid, self.position) + 1, get_cell_coordinates(grid, grid.high));
    int count = 0;
    for (int row = first.y; row <= last.y; ++row) {
        // The three cells of a row are contiguous.
        global const int* const cells = starts + row * get_column_count(grid);
        for (int i = cells[first.x]; i < cells[last.x + 1]; ++i) {
            const int2 delta = particles[i].position - self.position;
            count += particles[i].id != self.id && delta.x * delta.x + delta.y * delta.y <= RADIUS * RADIUS;
        }
    }
    return count;
})";

/// Returns `count` random particles, about four per cell. A fifth of them are dead, but never the first.
std::vector<particle> make_random_particles(std::size_t count) {
    const int half_side = radius * (1 + static_cast<int>(std::sqrt(static_cast<double>(count) / 20)));
    std::minstd_rand random(std::random_device{}());
    std::uniform_int_distribution<int> position(-half_side, half_side);
    std::vector<particle> particles;
    particles.reserve(count);
    for (int id = 0; particles.size() < count; ++id)
        particles.push_back({{{position(random), position(random)}}, id, id == 0 || random() % 5 != 0 ? 1 : 0});
    return particles;
}

/// Counts the neighbours in `particles` without a grid, by a sweep along x. The result is indexed by id, and is -1 for
/// dead particles.
std::vector<int> count_on_host(std::vector<particle> particles) {
    std::vector<int> counts(particles.size(), -1);
    const auto get_count = [&](const particle& p) -> int& { return counts[static_cast<std::size_t>(p.id)]; };
    std::erase_if(particles, [](const particle& p) { return p.alive == 0; });
    std::sort(particles.begin(), particles.end(),
              [](const auto& a, const auto& b) { return a.position.s[0] < b.position.s[0]; });
    for (const particle& p : particles) get_count(p) = 0;
    for (auto a = particles.begin(); a != particles.end(); ++a) {
        for (auto b = a + 1; b != particles.end() && b->position.s[0] - a->position.s[0] <= radius; ++b) {
            const long long dx = b->position.s[0] - a->position.s[0];
            const long long dy = b->position.s[1] - a->position.s[1];
            if ((dx * dx) + (dy * dy) > radius * radius) continue;
            ++get_count(*a);
            ++get_count(*b);
        }
    }
    return counts;
}

clx::result<int> run(int argc, char** argv) {
    CLX_TRY_ASSIGN(const std::size_t count, example::parse_size_argument(argc, argv, 1, 50021));
    if (count == 0 || count > 100000000) return clx::error(CL_INVALID_VALUE, "particles must be from 1 to 100000000");
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY(example::print_device(queue.device()));
    CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(context));
    CLX_TRY(algorithms.add_source<particle, box>(clx::source(functions).define("RADIUS", radius)));

    const std::vector<particle> host = make_random_particles(count);
    CLX_TRY_ASSIGN(const auto particles, clx::buffer<particle>::create(context, host));
    CLX_TRY_ASSIGN(const auto kept, clx::buffer<particle>::create(context, count));
    CLX_TRY_ASSIGN(const std::size_t alive, algorithms.copy_if(queue, particles, kept, "x.alive"));
    const clx::part living(kept, 0, alive);

    const clx::computed<box> points(alive, "(box){p[i].position, p[i].position}", clx::arg("p", living));
    CLX_TRY_ASSIGN(const box grid, algorithms.reduce(queue, points, {host[0].position, host[0].position},
                                                     "(box){min(a.low, b.low), max(a.high, b.high)}"));
    const auto get_cell_count = [&](int axis) {
        return static_cast<std::size_t>((grid.high.s[axis] - grid.low.s[axis]) / radius) + 1;
    };

    // The cell indices are never stored, so after the sort the same expression gives them in order.
    const clx::computed<int> cells(alive, "get_cell_index(grid, p[i])", clx::arg("grid", grid), clx::arg("p", living));
    CLX_TRY(algorithms.sort_by_key(queue, cells, living));
    CLX_TRY_ASSIGN(const auto starts, clx::buffer<int>::create(context, (get_cell_count(0) * get_cell_count(1)) + 1));
    CLX_TRY(algorithms.lower_bound(queue, cells, clx::computed<int>(starts.size(), "i"), starts));

    CLX_TRY_ASSIGN(const auto neighbours, clx::buffer<int>::create(context, count));
    CLX_TRY(neighbours.fill(queue, -1));
    CLX_TRY(algorithms.for_each(queue, alive, "out[p[i].id] = count_neighbours(p[i], grid, p, starts);",
                                clx::arg("out", neighbours), clx::arg("p", living), clx::arg("grid", grid),
                                clx::arg("starts", starts)));

    CLX_TRY_ASSIGN(const std::size_t max_index, algorithms.argmax(queue, neighbours));
    CLX_TRY_ASSIGN(const std::vector<int> actual, neighbours.read(queue));
    std::printf("%zu alive in %zu x %zu cells; particle %zu has the most neighbours, %d\n", alive, get_cell_count(0),
                get_cell_count(1), max_index, actual[max_index]);

    const std::vector<int> expected = count_on_host(host);
    std::size_t mismatch_count = 0;
    for (std::size_t i = 0; i < count; ++i)
        if (actual[i] != expected[i] || actual[i] > actual[max_index]) ++mismatch_count;
    return example::report_mismatches(mismatch_count, count);
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}
