// The kinds and the names in the simulator's messages.
#include "deep.hpp"

namespace deep::messages {

constexpr const char* kernels = R"(
void clear(local int* part, int index) { *(part + index) = 0; }
kernel void parts(local int* first, local int* second, int index) { clear(first, 0); clear(second, index); }
kernel void add(global int* sums, global const int* terms) {
    const int term = terms[get_global_id(0)];
    sums[get_global_id(0)] += term;
}
constant int primes[] = {2, 3, 5};
typedef struct { int cells[2][2]; } grid;
kernel void arrays(global int* out, int prime, int row) {
    grid own = {0};
    own.cells[row][out[0]] = primes[prime];
}
kernel void swap(global int* x, local int* copy, uint first_fence, uint second_fence) {
    const int i = get_local_id(0);
    copy[i] = x[i];
    barrier(first_fence);
    x[i] = copy[1 - i] + 1;
    barrier(second_fence);
    x[2 + i] = x[1 - i];
}
kernel void assign(global grid* source, local grid* destination, int index) {
    local grid first;
    first = source[0];
    destination[index] = source[0];
    source[0] = first;
})";

TEST_CASE("deep: messages name the array, the write and the missing fence") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) return child_run().expect_output("; 7 errors, 0 warnings");
    const auto queue = test::create_queue();
    const auto program = test::build_program(kernels);
    const auto create_kernel = [&](const char* name) { return require_ok(clx::kernel::create(program, name)); };
    const auto ints = test::create_buffer(std::vector<int>(4));
    expect_check_error(create_kernel("parts").launch(queue, 1, clx::local<int>(2), clx::local<int>(3), 5),
                       {"writes element 5 of argument 1 'second' (3 ints) at <string>:2 [write-outside]"});
    // CLX_CHECK=1 reports the same kind.
    expect_check_error(create_kernel("add").launch(queue, 5, ints, test::create_buffer(std::vector<int>(4))),
                       {"writes element 4 of argument 0 'sums' (4 ints) at <string>:6 [write-outside]"});
    expect_check_error(create_kernel("arrays").launch(queue, 1, ints, 3, 0),
                       {"the constant array 'primes' out of bounds: work-item 0 reads element 3 of 3"});
    expect_check_error(create_kernel("arrays").launch(queue, 1, ints, 0, 2),
                       {"the private array 'own.cells' out of bounds: work-item 0 writes element 2 of 2"});
    expect_check_error(create_kernel("assign").launch(queue, 1, ints, clx::local<int>(8), 3),
                       {"writes", "of argument 1 'destination'"});

    constexpr cl_uint local_fence = 1;
    constexpr cl_uint global_fence = 2;
    auto swap = create_kernel("swap");
    const auto range = clx::ndrange(2).local(2);
    expect_check_error(swap.launch(queue, range, ints, clx::local<int>(2), global_fence, global_fence),
                       {"race in local memory", "; the barrier between them lacks CLK_LOCAL_MEM_FENCE [item-race]"});
    expect_check_error(swap.launch(queue, range, ints, clx::local<int>(2), local_fence, local_fence),
                       {"race in global memory", "; the barrier between them lacks CLK_GLOBAL_MEM_FENCE [item-race]"});
}

} // namespace deep::messages
