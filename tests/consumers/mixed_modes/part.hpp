// The interface of part.cpp, which is compiled once for each of these functions, each time in a different mode.
#pragma once

#include <string>
#include <system_error>

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

struct part_result {
    int sum;                    ///< 40 + 2, computed by a kernel.
    std::string flush_error;    ///< The explanation for a flush of an empty queue.
    std::error_code flush_code; ///< Its code, whose category is the same in every mode.
};

part_result run_header_only();
part_result run_compiled();
part_result run_loading();
part_result run_hidden();
part_result run_other_version();

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
