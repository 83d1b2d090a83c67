// Parses and validates launch.tsv, the manifest of a capture. Version 1 has these records:
//
//     clx-capture        VERSION                                 first
//     kernel             NAME
//     source             SIZE HASH DEFINE_LINE_COUNT             of program.cl
//     options            OPTIONS                                 without -I
//     include_directory  PATH                                    for each -I
//     extensions         NAMES                                   of the original device
//     dimension          OFFSET GLOBAL LOCAL MAX_LOCAL           one to three; LOCAL is 0 if the driver chose it
//     max_group_size     SIZE
//     memory             SIZE HASH                               of memory-N.bin, where N counts these records from 0
//     image              TYPE ORDER DATA_TYPE X Y Z              the preceding memory is an image with this extent
//     uninitialized      BEGIN END                               bytes of the preceding memory, in ascending order
//     memory_argument    NAME N OFFSET SIZE                      arguments that alias have the same N
//     sampler_argument   NAME NORMALIZED ADDRESSING FILTER
//     local_argument     NAME SIZE
//     value_argument     NAME BYTES
//     null_argument      NAME
//     element            TYPE_NAME SIZE                          of the preceding argument, for messages
//     user_type          TYPE_NAME SIZE                          of the preceding argument, on the original device
//     end                HASH                                    last; of all that precedes it
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/image_format.hpp>
#include <clx/extras/detail/layer/capture/format.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clx::tools::replay {

namespace format = detail::layer::capture;
using detail::consume_until;
using detail::trim;
using triple = std::array<std::size_t, 3>;

struct file_digest {
    std::size_t size = 0;
    std::uint64_t hash = 0;
};

struct captured_dimension {
    std::size_t offset = 0;
    std::size_t global = 1;
    std::size_t local = 0;
    std::size_t max_local = 1;
};

struct captured_image {
    cl_mem_object_type type = 0;
    cl_image_format pixel_format{};
    /// As the region of a transfer: an array's size follows its last dimension.
    triple extent{};

    [[nodiscard]] std::size_t get_pixel_count() const noexcept { return extent[0] * extent[1] * extent[2]; }
};

struct captured_memory {
    file_digest file;
    std::optional<captured_image> image{};
    /// Pairs of a begin and an end.
    std::vector<std::pair<std::size_t, std::size_t>> uninitialized{};
};

struct named_type {
    std::string name{};
    std::size_t size = 1;
};

struct captured_argument {
    enum class category : unsigned char { memory, sampler, local, value, null };
    category kind = category::null;
    std::size_t index = 0;
    std::string name{};
    std::size_t memory_index = 0;
    std::size_t offset = 0;
    /// The bytes of a memory or `local` argument.
    std::size_t size = 0;
    std::string value{};
    /// The last three parameters of clCreateSampler.
    std::array<cl_uint, 3> sampler{};
    named_type element{};
    named_type user_type{};

    /// "argument 3 'y'".
    [[nodiscard]] std::string format_name() const {
        return "argument " + std::to_string(index) + (name.empty() ? "" : " '" + name + "'");
    }
};

struct manifest {
    std::string kernel;
    file_digest source_file;
    /// The lines of defines that clx put before the user's source code.
    std::size_t define_line_count = 0;
    std::string options;
    std::vector<std::string> include_directories;
    std::string extensions;
    std::vector<captured_dimension> dimensions;
    std::size_t max_group_size = 1;
    std::vector<captured_memory> memory;
    std::vector<captured_argument> arguments;

    [[nodiscard]] bool has_images() const noexcept {
        return std::ranges::any_of(memory, [](const captured_memory& object) { return object.image.has_value(); });
    }
};

class manifest_parser {
public:
    /// The error is a clause that follows the file's name.
    static std::expected<manifest, std::string> parse(std::string_view contents) {
        std::string_view lines = contents;
        format::record_reader header(consume_until(lines, '\n'));
        const auto version = header.read_number<unsigned>();
        if (header.get_keyword() != format::manifest_keyword || !header.is_complete())
            return std::unexpected("is not a capture manifest: it does not start with 'clx-capture' and a version");
        if (version != format::manifest_version)
            return std::unexpected("has format version " + std::to_string(version) +
                                   ", but this clx-replay reads version " + std::to_string(format::manifest_version));

        const std::size_t body_size = contents.rfind("\nend\t") + 1;
        if (body_size == 0 || !contents.ends_with('\n')) return std::unexpected("is truncated: it has no 'end' record");
        format::record_reader footer(contents.substr(body_size, contents.size() - body_size - 1));
        if (footer.read_number<std::uint64_t>() != format::hash_bytes(contents.substr(0, body_size)) ||
            !footer.is_complete())
            return std::unexpected("is corrupt: its hash does not match");

        manifest_parser parser;
        lines.remove_suffix(contents.size() - body_size);
        for (std::size_t line_number = 2; !lines.empty(); ++line_number) {
            format::record_reader record(consume_until(lines, '\n'));
            if (!parser.read_record(record) || !record.is_complete())
                return std::unexpected("has an invalid '" + std::string(record.get_keyword().substr(0, 32)) +
                                       "' record at line " + std::to_string(line_number));
        }
        if (parser.out_.kernel.empty()) return std::unexpected("has no 'kernel' record");
        if (parser.out_.dimensions.empty()) return std::unexpected("has no 'dimension' record");
        return std::move(parser.out_);
    }

private:
    using category = captured_argument::category;

    bool read_record(format::record_reader& record) {
        const std::string_view keyword = record.get_keyword();
        if (keyword == "kernel") {
            out_.kernel = record.read_string();
        } else if (keyword == "source") {
            out_.source_file = {record.read_number(), record.read_number<std::uint64_t>()};
            out_.define_line_count = record.read_number();
        } else if (keyword == "options") {
            out_.options = record.read_string();
        } else if (keyword == "include_directory") {
            out_.include_directories.push_back(record.read_string());
        } else if (keyword == "extensions") {
            out_.extensions = record.read_string();
        } else if (keyword == "max_group_size") {
            out_.max_group_size = record.read_number();
        } else if (keyword == "dimension") {
            return read_dimension(record);
        } else if (keyword == "memory") {
            out_.memory.push_back({{record.read_number(), record.read_number<std::uint64_t>()}});
            return out_.memory.back().file.size != 0;
        } else if (keyword == "image") {
            return !out_.memory.empty() && out_.arguments.empty() && read_image(record, out_.memory.back());
        } else if (keyword == "uninitialized") {
            return !out_.memory.empty() && read_uninitialized(record, out_.memory.back());
        } else if (keyword == "element" || keyword == "user_type") {
            if (out_.arguments.empty()) return false;
            named_type& type = keyword == "element" ? out_.arguments.back().element : out_.arguments.back().user_type;
            type = {record.read_string(), record.read_number<std::uint32_t>()};
            return type.size != 0;
        } else {
            return read_argument(record);
        }
        return true;
    }

    bool read_dimension(format::record_reader& record) {
        const captured_dimension dimension{record.read_number(), record.read_number(),
                                           record.read_number<std::uint32_t>(), record.read_number()};
        out_.dimensions.push_back(dimension);
        return out_.dimensions.size() <= 3 && dimension.global != 0 &&
               dimension.offset <= std::numeric_limits<std::size_t>::max() - dimension.global &&
               (dimension.local == 0) == (out_.dimensions[0].local == 0);
    }

    static bool read_image(format::record_reader& record, captured_memory& memory) {
        const captured_image image{record.read_number<cl_uint>(),
                                   {record.read_number<cl_uint>(), record.read_number<cl_uint>()},
                                   {record.read_number(), record.read_number(), record.read_number()}};
        memory.image = image;
        if (image.type < CL_MEM_OBJECT_IMAGE2D || image.type > CL_MEM_OBJECT_IMAGE1D_BUFFER) return false;
        std::size_t pixel_size = memory.file.size;
        for (unsigned d = 0; d < 3; ++d) {
            if (image.extent[d] == 0 || pixel_size % image.extent[d] != 0) return false;
            if (d >= detail::get_image_dimension_count(image.type) && image.extent[d] != 1) return false;
            pixel_size /= image.extent[d];
        }
        const std::size_t expected_size = detail::get_pixel_size(image.pixel_format);
        return expected_size == 0 || pixel_size == expected_size;
    }

    static bool read_uninitialized(format::record_reader& record, captured_memory& memory) {
        const std::size_t previous_end = memory.uninitialized.empty() ? 0 : memory.uninitialized.back().second;
        const std::size_t begin = record.read_number();
        const std::size_t end = record.read_number();
        memory.uninitialized.emplace_back(begin, end);
        return previous_end <= begin && begin < end && end <= memory.file.size;
    }

    bool read_argument(format::record_reader& record) {
        const std::string_view keyword = record.get_keyword();
        out_.arguments.push_back({.index = out_.arguments.size(), .name = record.read_string()});
        captured_argument& argument = out_.arguments.back();
        if (keyword == "memory_argument") {
            argument.kind = category::memory;
            argument.memory_index = record.read_number();
            argument.offset = record.read_number();
            argument.size = record.read_number();
            if (argument.memory_index >= out_.memory.size() || argument.size == 0) return false;
            const captured_memory& memory = out_.memory[argument.memory_index];
            return argument.size <= memory.file.size && argument.offset <= memory.file.size - argument.size &&
                   (!memory.image || argument.size == memory.file.size);
        }
        if (keyword == "sampler_argument") {
            argument.kind = category::sampler;
            for (cl_uint& property : argument.sampler) property = record.read_number<cl_uint>();
        } else if (keyword == "local_argument") {
            argument.kind = category::local;
            argument.size = record.read_number<std::uint32_t>();
        } else if (keyword == "value_argument") {
            argument.kind = category::value;
            argument.value = record.read_string();
        }
        return argument.kind != category::null || keyword == "null_argument";
    }

    manifest out_;
};

} // namespace clx::tools::replay
