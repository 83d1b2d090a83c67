// Generates the program of an algorithm_spec in three parts, so that the user's names and clx's never collide:
//
//   the prelude  extensions, structs, the user's sources and expressions, and any code that names a struct's members
//   the body     the algorithm's macros and functions. Every name that is not a macro starts with clx_.
//   the kernels  each forwards its parameters to a function of the body. A buffer in a clx::arg has the arg's name
//                here, which CLX_CHECK reports.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/accessors.hpp>
#include <clx/extras/detail/algorithms/algorithm_spec.hpp>
#include <clx/extras/detail/algorithms/cpu_builtins.hpp>
#include <clx/extras/detail/algorithms/device_limits.hpp>
#include <clx/extras/detail/algorithms/prelude_writer.hpp>
#include <clx/extras/detail/algorithms/work_group.hpp>

#include <algorithm>
#include <bit>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The requirements that determine the size of a tile.
struct tile_requirements {
    /// The size of the largest element that a work-item holds.
    std::size_t max_element_bytes;
    /// The size of A, if the group combines values.
    std::size_t accumulator_bytes = 0;
    /// Whether local memory has an A for each packet, and not only for each work-item.
    bool scans_packets = false;
    /// The minimum number of elements in a tile.
    std::size_t min_tile_size = 1;
};

/// The values of algorithm_spec::size from `first` to `last`, inclusive.
struct size_range {
    std::size_t first = 0;
    std::size_t last = ~std::size_t{0};

    [[nodiscard]] bool contains(std::size_t size) const noexcept { return first <= size && size <= last; }
};

class program_writer {
public:
    program_writer(const algorithm_spec& spec, prelude_writer& written_prelude, const tuning& table,
                   const kernel_config& config, const device_limits& limits, const data_type& index_type)
        : spec_(&spec), prelude_(&written_prelude), table_(&table), config_(config), limits_(limits),
          index_type_(index_type) {}

    // For an algorithm's `write`.

    [[nodiscard]] path get_path() const noexcept { return config_.kernels; }
    [[nodiscard]] const tuning& get_tuning() const noexcept { return *table_; }
    [[nodiscard]] const tile_policy& get_policy() const noexcept { return config_.policy; }
    /// Returns an unsigned type that holds any index or count of this call, plus 1. Kernels call it index_t.
    [[nodiscard]] const data_type& get_index_type() const noexcept { return index_type_; }

    /// Returns whether the call's size is over `threshold`, and restricts the program to sizes with the same result.
    /// Use it to add only the kernels that the call launches, and select the launches with built_program::has_kernel.
    /// A call on the other side of `threshold` takes another build, so the omitted kernels should be expensive ones.
    [[nodiscard]] bool is_size_over(std::size_t threshold) noexcept {
        const bool is_over = spec_->size > threshold;
        if (is_over) sizes.first = (std::max)(sizes.first, threshold + 1);
        if (!is_over) sizes.last = (std::min)(sizes.last, threshold);
        return is_over;
    }

    /// Returns whether configure_tile applies tile_policy::short_input.
    [[nodiscard]] bool is_input_short() noexcept {
        return get_policy().short_input.max_size != 0 && !is_size_over(get_policy().short_input.max_size);
    }

    [[nodiscard]] std::string get_type_name(const data_type& type) const { return prelude_->get_type_name(type); }

    void append(std::string_view code) { body_.append(code); }
    /// Appends `code`, with `name` in place of each `$`.
    void append_for_operand(std::string_view name, std::string_view code) {
        for (const char character : code) body_.append(character == '$' ? name : std::string_view(&character, 1));
    }
    /// For code that names a struct's members. It cannot use the body's macros.
    void append_to_prelude(std::string_view code) { prelude_->append(code); }
    void define(std::string_view name, std::string_view value) {
        body_.append("#define ").append(name).append(" ").append(value).append("\n");
    }
    void define(std::string_view name, const data_type& type) { define(name, get_type_name(type)); }
    void define(std::string_view name, std::size_t value) { define(name, std::to_string(value)); }

    /// Before configure_tile, gives all the bytes of the policy's tile to a group of one work-item.
    void use_single_work_item() noexcept {
        config_.policy = {1, get_policy().group_size * get_policy().item_bytes, get_policy().max_spans};
    }

    /// Chooses the tile size for `requirements`, and appends basics_code and the macros that it needs.
    void configure_tile(const tile_requirements& requirements) {
        if (is_input_short()) config_.policy = get_short_input_policy(config_.policy);
        const bool is_cpu = get_path() == path::cpu;
        width = is_cpu ? 1 : std::bit_floor((std::max<std::size_t>)(16 / requirements.max_element_bytes, 1));
        if (width > 1) width = (std::max<std::size_t>)(width, get_policy().min_width);
        const std::size_t item_count =
            (std::min<std::size_t>)(get_policy().item_bytes / requirements.max_element_bytes, get_policy().max_items);
        const std::size_t packet_count =
            (std::max)(item_count / width, divide_up(requirements.min_tile_size, get_policy().group_size * width));
        config_ =
            fit_accumulators(config_, requirements.accumulator_bytes, requirements.scans_packets ? packet_count : 0);
        tile_size = get_policy().group_size * packet_count * width;
        define("CPU", std::size_t{is_cpu});
        define("NVIDIA", std::size_t{get_path() == path::nvidia});
        define("GROUP_SIZE", get_policy().group_size);
        define("WIDTH", width);
        define("PACKETS", is_cpu ? 1 : packet_count);
        if (is_cpu) define("CPU_TILE_SIZE", tile_size);
        define("index_t", index_type_);
        append(basics_code);
        if (is_cpu && limits_.defines_builtins && !prelude_->has_overloads()) append(inline_builtins_code);
    }

    /// After configure_tile, defines PARAMETERS as the fields of launch_arguments and the operands, and appends their
    /// accessors. IS_ALIGNED_AT(i) is whether all elementwise operands are aligned at index `i`.
    void add_operands() {
        std::string parameters = "global void* scratch, ulong size, ulong span, uint entry_count, uint pass";
        std::string arguments = "scratch, size, span, entry_count, pass";
        for (const binding& entry : spec_->bindings) {
            if (entry.operand.kind == operand::form::computed) continue;
            parameters += ", " + prelude_->write_parameter_type(entry) + " " + prelude_->get_body_name(entry);
            arguments += ", " + prelude_->get_body_name(entry);
        }
        define("PARAMETERS", parameters);
        define("ARGUMENTS", arguments);
        for (const user_function& function : spec_->functions)
            if (!function.name.empty()) define_call(function);
        std::string alignment_condition = "true";
        for (const binding& entry : spec_->bindings) {
            if (entry.is_argument() || entry.operand.kind == operand::form::value) continue;
            add_accessors(entry);
            if (entry.access.is_elementwise)
                alignment_condition.append(" && ").append(entry.name).append("_is_aligned_at(i)");
        }
        define("IS_ALIGNED_AT(i)", "(" + alignment_condition + ")");
    }

    /// Adds a kernel `name` that calls the body's `NAME_body(PARAMETERS)`. If `storage_type` is not empty and the path
    /// has work-groups, the function first takes a pointer to an object of that type in local memory.
    void add_kernel(std::string_view name, std::string_view storage_type = {}) {
        kernel_names.push_back(name);
        wrappers_.push_back({name, get_path() == path::cpu ? "" : storage_type});
    }

    // For program_store.

    [[nodiscard]] const kernel_config& get_config() const noexcept { return config_; }

    /// Returns the complete program, with `prelude_suffix` between the prelude and the body.
    [[nodiscard]] source finish(std::string_view prelude_suffix) const {
        return prelude_->get_code().as_source(std::string(prelude_suffix) + body_ + write_kernels());
    }

    /// The names of the kernels to create.
    std::vector<std::string_view> kernel_names;
    /// The sizes of the calls that may use the program.
    size_range sizes;
    /// The number of elements in a tile and in a packet.
    std::size_t tile_size = 0;
    std::size_t width = 0;
    /// The size of each span's partial result in the scratch.
    std::size_t partial_bytes = 0;

private:
    struct kernel_wrapper {
        std::string_view name;
        std::string_view storage_type;
    };

    void define_call(const user_function& function) {
        std::string macro_parameters;
        for (const user_function::variable& variable : function.variables)
            if (!variable.name.empty()) macro_parameters.append(variable.name).append(", ");
        if (function.has_index()) macro_parameters += "i, ";
        macro_parameters.resize(macro_parameters.size() - 2);
        const char* const suffix = function.kind == user_function::form::computed ? "_load(" : "(";
        define(std::string(function.name) + suffix + macro_parameters + ")",
               prelude_->write_call(function, macro_parameters));
    }

    void add_accessors(const binding& entry) {
        const std::string name(entry.name);
        const data_type& type = entry.operand.type;
        define(name + "_type", type);
        if (name == "result") return;
        constexpr std::size_t max_chunked_element_bytes = 128;
        const data_type chunk = get_chunk_type(width * type.size());
        const bool has_chunks = entry.operand.is_stored() && get_path() != path::cpu && chunk.size() > type.alignment &&
                                type.size() <= max_chunked_element_bytes &&
                                (type.is_numeric() || limits_.moves_structs_in_chunks);
        if (has_chunks) define(name + "_chunk", chunk);
        if (has_chunks) define(name + "_lane", get_numeric_type_name({chunk.host.scalar}));
        define(name + "_may_be_output", std::size_t{entry.access.aliasing != usage::alias_mode::none});
        append_for_operand(name, has_chunks ? chunk_access_code : plain_access_code);
        if (entry.operand.is_stored()) define(name + "_load(i)", name + "[i]");
        append_for_operand(name, entry.access.writes ? store_code : load_code);
    }

    /// The parameters are in the order of kernel_launcher::launch. Integers are packed into ulong4s, since each
    /// argument takes time to set.
    [[nodiscard]] std::string write_kernels() const {
        std::string code;
        std::string parameters = "global void* clx_scratch, ulong4 clx_launch";
        std::string arguments = "clx_scratch, clx_launch.s0, clx_launch.s1, (uint)clx_launch.s2, (uint)clx_launch.s3";
        std::size_t buffer_count = 0;
        std::set<std::string> used_names;
        for (const binding& entry : spec_->bindings) {
            if (entry.operand.kind == operand::form::computed || wrappers_.empty()) continue;
            const std::string parameter_name = "clx_" + prelude_->get_body_name(entry);
            if (!entry.operand.is_stored()) {
                parameters += ", " + prelude_->write_parameter_type(entry) + " " + parameter_name;
                arguments += ", " + parameter_name;
                continue;
            }
            std::string name = entry.is_argument() ? std::string(entry.name) : parameter_name;
            while (!used_names.insert(name).second) name += '_';
            if (body_.find("#define " + name) != std::string::npos) code += "#undef " + name + "\n";
            parameters += ", " + prelude_->write_parameter_type(entry) +
                          (entry.access.aliasing == usage::alias_mode::none ? " restrict " : " ");
            const std::string offsets = "clx_offsets_" + std::to_string(buffer_count / 4);
            parameters += buffer_count % 4 == 0 ? name + ", ulong4 " + offsets : name;
            arguments += ", " + name + " + " + offsets + ".s" + std::to_string(buffer_count++ % 4);
        }
        for (const kernel_wrapper& wrapper : wrappers_) {
            const std::string name(wrapper.name);
            code +=
                "kernel __attribute__((reqd_work_group_size(" + std::to_string(get_policy().group_size) + ", 1, 1)))\n";
            // Intel's runtime would otherwise spend most of the build on a variant for several work-items.
            if (get_policy().group_size == 1) code += "__attribute__((vec_type_hint(float8)))\n";
            code += "void " + name + "(" + parameters + ") {\n";
            if (!wrapper.storage_type.empty())
                code += "    local " + std::string(wrapper.storage_type) + " clx_storage;\n";
            // This condition is always true, but not uniform, so PoCL adds no barriers to the loops inside it. See
            // driver_quirks::repeats_code_in_narrow_groups.
            if (get_path() == path::cpu) code += "    if (get_global_id(0) < get_global_size(0))\n";
            code += "    " + name + (wrapper.storage_type.empty() ? "_body(" : "_body(&clx_storage, ") + arguments +
                    ");\n}\n";
        }
        return code;
    }

    const algorithm_spec* spec_;
    prelude_writer* prelude_;
    std::string body_;
    const tuning* table_;
    kernel_config config_;
    device_limits limits_;
    data_type index_type_;
    std::vector<kernel_wrapper> wrappers_;
};

} // namespace detail::algorithm
CLX_DETAIL_END
