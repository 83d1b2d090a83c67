// Loads the files of a capture. A missing or damaged file ends the process with a message that names it.
#pragma once

#include "manifest.hpp"

#include <err.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>

namespace clx::tools::replay {

struct capture : manifest {
    std::filesystem::path directory;
    std::string source_code;
};

inline std::string read_file(const std::filesystem::path& path) {
    std::error_code error;
    const auto size = static_cast<std::size_t>(std::filesystem::file_size(path, error));
    if (error) errx(EXIT_FAILURE, "cannot read '%s': %s", path.c_str(), error.message().c_str());
    std::string contents(size, '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file.read(contents.data(), static_cast<std::streamsize>(size)))
        err(EXIT_FAILURE, "cannot read '%s'", path.c_str());
    return contents;
}

inline std::string read_verified_file(const std::filesystem::path& path, const file_digest& expected) {
    std::string contents = read_file(path);
    if (contents.size() != expected.size)
        errx(EXIT_FAILURE, "'%s' is corrupt: it has %zu bytes, but %s expects %zu", path.c_str(), contents.size(),
             format::manifest_file_name, expected.size);
    if (format::hash_bytes(contents) != expected.hash)
        errx(EXIT_FAILURE, "'%s' is corrupt: its hash does not match %s", path.c_str(), format::manifest_file_name);
    return contents;
}

inline capture load_capture(const std::filesystem::path& directory) {
    const std::filesystem::path manifest_path = directory / format::manifest_file_name;
    auto parsed = manifest_parser::parse(read_file(manifest_path));
    if (!parsed) errx(EXIT_FAILURE, "'%s' %s", manifest_path.c_str(), parsed.error().c_str());
    std::string source_code = read_verified_file(directory / format::source_file_name, parsed->source_file);
    return {std::move(*parsed), directory, std::move(source_code)};
}

inline std::string load_memory(const capture& launch, std::size_t memory_index) {
    return read_verified_file(launch.directory / format::get_memory_file_name(memory_index),
                              launch.memory[memory_index].file);
}

} // namespace clx::tools::replay
