// Writes a launch to a directory for clx-replay, whose manifest.hpp describes the records.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/build_options.hpp>
#include <clx/extras/detail/layer/capture/directory.hpp>
#include <clx/extras/detail/layer/capture/format.hpp>
#include <clx/extras/detail/layer/capture/memory_blocks.hpp>
#include <clx/extras/detail/layer/state/launch_limits.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer::capture {

/// Returns null for a program without source code, and for one that was linked from several.
inline const program_source* get_source(const program_state& program) noexcept {
    if (program.source) return &*program.source;
    return program.objects.size() == 1 ? &*program.objects[0] : nullptr;
}

/// Returns the range of `call` as one part. Its local size is 0 if the driver chooses it.
inline launch_part merge_parts(const launch_call& call, const launch_limits& limits) noexcept {
    launch_part merged = call.parts.front();
    const bool has_local_size = merged.local[0] != 0;
    for (unsigned d = 0; d < call.dimensions; ++d) {
        for (const launch_part& part : call.parts)
            merged.global[d] = (std::max)(merged.global[d], part.offset[d] + part.global[d] - merged.offset[d]);
        // A launch is split only if it has no local size, and its kernel cannot tell.
        if (call.parts.size() != 1)
            merged.local[d] = 0;
        else if (!has_local_size)
            merged.local[d] = limits.required[d];
    }
    return merged;
}

class writer {
public:
    /// Returns the first driver call that failed. `directory` has the first failure of a file.
    static internal_failure write(const checked_launch& launch, const program_source& program,
                                  const std::vector<memory_block>& blocks, temporary_directory& directory) {
        writer capture(launch, directory);
        capture.add_record(manifest_keyword, manifest_version);
        capture.add_program(program);
        capture.add_range();
        for (std::size_t i = 0; i < blocks.size(); ++i) capture.add_memory(blocks[i], i);
        for (const launch_argument& argument : launch.arguments) capture.add_argument(argument, blocks);
        capture.add_record("end", hash_bytes(capture.manifest_));
        directory.write_file(manifest_file_name, capture.manifest_);
        return capture.failed_;
    }

private:
    writer(const checked_launch& launch, temporary_directory& directory) noexcept
        : launch_(launch), directory_(directory) {}

    template <field... Fields>
    void add_record(std::string_view keyword, const Fields&... fields) {
        append_record(manifest_, keyword, fields...);
    }

    void add_program(const program_source& program) {
        const std::string_view code = program.code.view();
        directory_.write_file(source_file_name, code);
        add_record("kernel", launch_.kernel.name);
        add_record("source", code.size(), hash_bytes(code), program.lines.preamble);
        add_record("extensions", query_string_or_empty({query_kind::device, launch_.device}, CL_DEVICE_EXTENSIONS));
        std::string options;
        for (option_reader reader(program.options.view()); reader.next() != option_kind::end;) {
            if (reader.flag == 'I')
                add_include_directory(reader.value.view(), program.lines);
            else
                options.append(options.empty() ? "" : " ").append(reader.get_spelling());
        }
        // Drivers also search the working directory.
        if (program.analysis.has_construct(construct_kind::include)) add_include_directory(".", program.lines);
        add_record("options", options);
    }

    /// A replay has another working directory, and the build's temporary links no longer exist.
    void add_include_directory(std::string_view directory, const line_map& lines) {
        for (std::string_view aliases = lines.aliases.view(); !aliases.empty();) {
            const std::string_view link = consume_until(aliases, '\0');
            const std::string_view target = consume_until(aliases, '\0');
            if (link == std::string(directory) + "/") directory = target;
        }
        std::error_code error;
        const std::string path = std::filesystem::absolute(directory, error).string();
        if (!error) add_record("include_directory", path);
    }

    void add_range() {
        const launch_limits limits(launch_.call.kernel, launch_.device);
        const launch_part range = merge_parts(launch_.call, limits);
        for (unsigned d = 0; d < launch_.call.dimensions; ++d)
            add_record("dimension", range.offset[d], range.global[d], range.local[d], limits.max_sizes[d]);
        add_record("max_group_size", limits.kernel_group_size);
    }

    void add_memory(const memory_block& block, std::size_t index) {
        const byte_set uninitialized = get_uninitialized_ranges(block, launch_.memory);
        std::string bytes(block.get_byte_count(), '\0');
        if (!uninitialized.contains({0, block.range.size()})) read_block(block, launch_, bytes, failed_);
        directory_.write_file(get_memory_file_name(index), bytes);
        add_record("memory", bytes.size(), hash_bytes(bytes));
        if (const memory_region& region = *block.region; region.is_image()) {
            const auto format = failed_.query<cl_image_format>({query_kind::image, region.object}, CL_IMAGE_FORMAT);
            const auto extent = get_image_extent(region);
            add_record("image", failed_.query<cl_mem_object_type>({query_kind::memory, region.object}, CL_MEM_TYPE),
                       format.image_channel_order, format.image_channel_data_type, extent[0], extent[1], extent[2]);
        }
        uninitialized.for_each(byte_set::everything, [&](byte_range range) {
            add_record("uninitialized", range.begin * block.unit_size, range.end * block.unit_size);
        });
    }

    void add_argument(const launch_argument& argument, const std::vector<memory_block>& blocks) {
        const parameter& declared = *argument.declared;
        const memory_region& region = argument.region;
        if (region.object != nullptr) {
            std::size_t index = 0;
            while (!blocks[index].overlaps(region)) ++index;
            add_record("memory_argument", declared.name, index, region.range.begin - blocks[index].range.begin,
                       region.range.size() * blocks[index].unit_size);
        } else if (argument.kind == argument_kind::sampler) {
            cl_sampler sampler = nullptr;
            if (argument.value->bytes.size() == sizeof sampler)
                std::memcpy(static_cast<void*>(&sampler), argument.value->bytes.data(), sizeof sampler);
            const auto query = [&](cl_uint name) {
                return failed_.query<cl_uint>({query_kind::sampler, sampler}, name);
            };
            add_record("sampler_argument", declared.name, query(CL_SAMPLER_NORMALIZED_COORDS),
                       query(CL_SAMPLER_ADDRESSING_MODE), query(CL_SAMPLER_FILTER_MODE));
        } else if (argument.kind == argument_kind::local) {
            add_record("local_argument", declared.name, argument.value->size);
        } else if (argument.kind == argument_kind::value) {
            add_record("value_argument", declared.name, argument.value->bytes);
        } else {
            add_record("null_argument", declared.name);
        }

        if (argument.is_buffer() || argument.kind == argument_kind::local) {
            string_builder type_name;
            if (argument.element.scalar.is_known()) print_element(type_name, argument.element);
            add_record("element", type_name.view(), argument.get_element_size());
        }
        const bool is_element = declared.type.ends_with(std::string(declared.user_type) + "*");
        if (!declared.user_type.empty() && declared.size != 0 && (argument.kind == argument_kind::value || is_element))
            add_record("user_type", declared.user_type, declared.size);
    }

    const checked_launch& launch_;
    temporary_directory& directory_;
    std::string manifest_;
    internal_failure failed_;
};

} // namespace detail::layer::capture
CLX_DETAIL_END
