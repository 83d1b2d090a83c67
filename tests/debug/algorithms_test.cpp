// CLX_CHECK names the clx::arg that an expression accesses out of bounds.
#include "solver_fixture.hpp"

#include <clx/extras/algorithms.hpp>

namespace checked::expressions {

TEST_CASE("check: out-of-bounds access to a clx::arg") {
    const clx::queue queue = test::create_queue();
    auto run = require_ok(clx::algorithms::create(test::get_context()));
    const auto in = test::create_buffer(test::iota<int>(100));
    const auto out = test::create_buffer(std::vector<int>(100));
    const auto shorter = test::create_buffer(test::iota<int>(99));
    const auto table = clx::arg("table", shorter);
    expect_check_error(run.transform(queue, in, out, "table[x]", table), {"past the end of", "'table' (99 ints)"});
    expect_check_error(run.sum(queue, clx::computed<int>(100, "table[i]", table)), {"past the end of", "'table'"});
    expect_check_error(run.copy_if(queue, in, out, "table[i] > 0", table), {"past the end of", "'table'"});
    expect_check_error(run.for_each(queue, 100, "table[i] = 1;", table),
                       {"wrote 1 element past the end of", "'table'"});
    CHECK(require_ok(out.read(queue)) == std::vector<int>(100));
    CHECK(require_ok(run.sum(queue, clx::computed<int>(99, "table[i]", table))) == 99 * 98 / 2);
}

} // namespace checked::expressions
