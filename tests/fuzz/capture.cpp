// Invariants of the parser of a capture's manifest, and of the samples of a launch that it accepts.
#include "../../tools/replay/manifest.hpp"
#include "../../tools/replay/sample.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

namespace replay = clx::tools::replay;

void require(bool condition, const char* failure_message) {
    if (condition) return;
    std::fprintf(stderr, "%s\n", failure_message);
    std::abort();
}

void check_manifest(std::string_view contents) {
    const auto launch = replay::manifest_parser::parse(contents);
    if (!launch) return require(!launch.error().empty(), "an error has no message");
    for (const replay::captured_argument& argument : launch->arguments)
        if (argument.kind == replay::captured_argument::category::memory)
            require(argument.offset + argument.size <= launch->memory.at(argument.memory_index).file.size,
                    "an argument exceeds its memory");
    for (const replay::sample& axes : replay::make_samples(*launch))
        for (const replay::sampled_axis& axis : axes)
            for (std::size_t i = 0; i < axis.get_sampled_count(); ++i) {
                require(axis.get_real_group(i) < axis.get_group_count(), "a sampled group does not exist");
                require(i == 0 || axis.get_real_group(i - 1) < axis.get_real_group(i), "a group is sampled twice");
            }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    check_manifest(bytes);

    // With a valid hash, the records reach the parser.
    std::string manifest = "clx-capture\t1\nkernel\tk\n" + std::string(bytes) + "\n";
    replay::format::append_record(manifest, "end", replay::format::hash_bytes(manifest));
    check_manifest(manifest);

    std::string line;
    replay::format::append_record(line, "value", bytes);
    line.pop_back();
    replay::format::record_reader record(line);
    require(record.read_string() == bytes && record.is_complete(), "a field changed");
    return 0;
}
