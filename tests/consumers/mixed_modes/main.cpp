#include "part.hpp"

#include <clx/clx.hpp>

#include <cstdio>

int main() {
    const std::string expected_error(clx::queue().flush().error().explanation());
    int failure_count = 0;
    for (const auto run_part : {run_header_only, run_compiled, run_loading, run_hidden, run_other_version}) {
        const part_result actual = run_part();
        std::printf("%d; %s\n", actual.sum, actual.flush_error.c_str());
        failure_count +=
            actual.sum != 42 || (actual.flush_error == expected_error) == (run_part == run_other_version) ? 1 : 0;
        failure_count += actual.flush_code.category() != clx::error_category() ? 1 : 0;
    }
    return failure_count;
}
