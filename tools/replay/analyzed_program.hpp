// What the classification of Oclgrind's messages needs from a capture's source code.
#pragma once

#include "oclgrind_program.hpp"
#include "source_index.hpp"

#include <clx/extras/detail/kernel_analysis.hpp>

#include <err.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <string>

namespace clx::tools::replay {

struct analyzed_program {
    /// As Oclgrind compiles it.
    const std::string code;
    const source_index index{code};
    const bool is_opencl_c_2_or_later;
    const detail::program_source source;
    const detail::kernel_analysis analysis;

    explicit analyzed_program(const capture& launch)
        : code(make_oclgrind_program(launch, {}).code),
          is_opencl_c_2_or_later(make_simulated_options(launch).is_opencl_c_2_or_later), source(analyze(launch)),
          analysis(&source, launch.kernel) {}
    analyzed_program(const analyzed_program&) = delete;
    analyzed_program& operator=(const analyzed_program&) = delete;

    /// Before OpenCL C 2.0 there are no program-scope variables, and Oclgrind rejects those that a driver accepts.
    [[nodiscard]] bool has_uncaptured_variables() const {
        return is_opencl_c_2_or_later && source.analysis.has_construct(detail::construct_kind::persistent_variable);
    }

    /// Returns the position of the kernel's first asynchronous copy, or an empty string.
    [[nodiscard]] std::string find_first_copy_position() const {
        for (const detail::reachable_construct& construct : analysis.get_constructs()) {
            if (!construct.name.starts_with("async_work_group_") ||
                construct.offset == detail::source_analysis::in_options)
                continue;
            // `code` has one line before the captured source code.
            return index.format_position(
                1 + static_cast<std::size_t>(std::ranges::count(source.code.view().substr(0, construct.offset), '\n')));
        }
        return {};
    }

private:
    static detail::program_source analyze(const capture& launch) {
        detail::program_source analyzed;
        analyzed.code.append(launch.source_code);
        if (analyzed.code.failed() || !detail::analyze_source(analyzed.analysis, analyzed.code.view(), launch.options))
            errx(EXIT_FAILURE, "out of memory in the source analysis");
        return analyzed;
    }
};

} // namespace clx::tools::replay
