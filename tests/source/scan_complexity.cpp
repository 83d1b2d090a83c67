// Bounds the time and stack that the source analysis uses, without a clock. This file is a program of its own: it is
// header-only and compiled with -fsanitize-coverage=trace-pc, so every basic block of the analysis calls the hook
// below.
#include "fuzz/source_analysis.hpp"
#include "support.hpp"

#include <cstdint>
#include <format>
#include <string>

namespace {

std::uint64_t executed_block_count = 0;
std::uintptr_t lowest_frame_address = 0;

} // namespace

extern "C" void __sanitizer_cov_trace_pc();

#ifdef __clang__
__attribute__((no_sanitize("coverage")))
#else
__attribute__((no_sanitize_coverage))
#endif
void __sanitizer_cov_trace_pc() {
    ++executed_block_count;
    const auto frame_address = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    if (frame_address < lowest_frame_address) lowest_frame_address = frame_address;
}

namespace {

struct analysis_cost {
    std::uint64_t block_count;
    std::uintptr_t stack_bytes;
};

enum class definition_order : unsigned char { caller_first, callee_first };

/// Analyses a kernel that reaches a barrier through `length` definitions. `definition_format` defines `link{0}` in
/// terms of `link{1}`.
analysis_cost measure_chain(std::format_string<const int&, const int&> definition_format, definition_order order,
                            int length) {
    std::string code;
    for (int i = 0; i < length; ++i) {
        const int caller_index = order == definition_order::caller_first ? i : length - 1 - i;
        const int callee_index = caller_index + 1;
        code += std::format(definition_format, caller_index, callee_index);
    }
    code += std::format("void link{}(void) {{ barrier(0); }}\nkernel void k(void) {{ link0(); }}\n", length);

    const auto frame_address = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    lowest_frame_address = frame_address;
    executed_block_count = 0;
    const bool is_splittable = fuzz_source_analysis::get_traits(code, "", "k").is_splittable;
    const analysis_cost cost{executed_block_count, frame_address - lowest_frame_address};
    CHECK_FALSE(is_splittable);
    REQUIRE_MESSAGE(cost.block_count > code.size(), "the analysis is not instrumented");
    return cost;
}

void expect_linear_cost(std::format_string<const int&, const int&> definition_format) {
    for (const definition_order order : {definition_order::caller_first, definition_order::callee_first}) {
        CAPTURE(order);
        const analysis_cost short_chain = measure_chain(definition_format, order, 250);
        const analysis_cost long_chain = measure_chain(definition_format, order, 16 * 250);
        // The tolerance covers longer names and the load factor of the hash table.
        CHECK(long_chain.block_count <= 20 * short_chain.block_count);
        CHECK(long_chain.stack_bytes <= 2 * short_chain.stack_bytes);
    }
}

TEST_CASE("source_analysis: a macro chain takes linear time and constant stack") {
    expect_linear_cost("#define link{0} link{1}\n");
}

TEST_CASE("source_analysis: a call chain takes linear time and constant stack") {
    expect_linear_cost("void link{0}(void) {{ link{1}(); }}\n");
}

} // namespace
