// Merges the trace files of several processes.
#pragma once

#include <filesystem>
#include <span>
#include <system_error>

namespace clx::tools {

/// Writes the events of all `inputs` to `output` as one trace. An input has the format of the layer's trace files, with
/// one event on each line. An incomplete event, which a crash can leave at the end, is skipped.
std::error_code merge_traces(std::span<const std::filesystem::path> inputs, const std::filesystem::path& output);

} // namespace clx::tools
