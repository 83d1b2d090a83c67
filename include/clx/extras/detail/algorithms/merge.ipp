// merge and merge_by_key: one kernel finds the ranges of each tile, and a second merges them.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/entry_points.hpp>
#include <clx/extras/detail/algorithms/merge_cpu.hpp>
#include <clx/extras/detail/algorithms/merge_inputs.hpp>
#include <clx/extras/detail/algorithms/merge_tile.hpp>

#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

inline constexpr std::string_view merge_code = R"CL(
INLINE void clx_merge_body(STORAGE_PARAMETER PARAMETERS) {
    for (ulong tile = GROUP_ID; tile < TILE_COUNT; tile += get_num_groups(0)) {
        clx_merge_tile(GET_RANGES(tile, false), tile * MERGE_TILE, STORAGE_ARGUMENT ARGUMENTS);
        if (sizeof(index_t) == 4) break; // each tile has a group; see tuning::max_32_bit_size
#if !CPU
        SYNC();
#endif
    }
}
)CL";

inline void write_merge(const algorithm_spec& spec, program_writer& writer) {
    add_merge_inputs(spec, writer, spec["values_out"].type.size(), false);
    if (spec["values_out"]) {
        writer.define("MERGE_VALUE", "values_out_type");
        writer.define("LOAD_VALUE(is_b, i)", spec["first_values"].is_stored() && spec["second_values"].is_stored()
                                                 ? "((is_b) ? second_values : first_values)[i]"
                                                 : "((is_b) ? second_values_load(i) : first_values_load(i))");
        writer.define("STORE_VALUE", "values_out_store");
    }
    if (writer.get_path() != path::cpu) writer.append(tile_load_code);
    writer.append(writer.get_path() == path::cpu ? cpu_merge_code : tile_merge_code);
    writer.append(tile_ranges_code);
    writer.append(merge_code);
    writer.add_kernel("clx_merge", "clx_merge_storage");
}

inline result<void> check_value_count(const char* input, const operand& keys, const operand& values,
                                      source_location location) {
    if (keys.size() == values.size()) return {};
    return error(CL_INVALID_VALUE,
                 std::string("the sizes differ: the ") + input + " input has " + std::to_string(keys.size()) +
                     " keys, but " + std::to_string(values.size()) + " values",
                 location);
}

CLX_DETAIL_ALGORITHM_ENTRY result<void> merge(call& current_call, const merge_operands& keys,
                                              const merge_operands& values, const key_order& order) {
    const source_location location = current_call.get_location();
    const cl_ulong first_size = keys.first.size();
    algorithm_spec spec("merge", write_merge, &tuning::merge);
    CLX_TRY(bind_merge_inputs(spec, keys, first_size, order, location));
    // Stored values are only moved, so the device need not have their type.
    const data_type& type = values.out.type;
    const data_type value_type =
        values.first.is_stored() && values.second.is_stored() ? make_opaque_type(type.size(), type.alignment) : type;
    spec.bind("first_values", "first input of values", values.first.reinterpret_as(value_type), use::unsized_input);
    spec.bind("second_values", "second input of values", values.second.reinterpret_as(value_type), use::unsized_input);
    spec.bind("values_out", "output of values", values.out.reinterpret_as(value_type), use::unsized_output);
    CLX_TRY(current_call.check(spec));
    if (values.out) CLX_TRY(check_value_count("first", keys.first, values.first, location));
    if (values.out) CLX_TRY(check_value_count("second", keys.second, values.second, location));
    for (const binding& entry : spec.bindings)
        if (entry.access.writes && entry.operand.count < spec.size)
            return make_capacity_error(entry.label, entry.operand.count, spec.size, " are in the inputs", location);

    CLX_TRY_ASSIGN(const kernel_launcher launcher, prepare_with_tile_ranges(current_call, spec));
    if (spec.size == 0) return current_call.end();
    const bool searches_path = has_few_tiles(current_call, launcher);
    if (!searches_path) CLX_TRY(launch_partition(launcher, {}));
    return launcher.launch_last("clx_merge", launcher.get_program().split_into_spans(spec.size).count,
                                {.span = cl_ulong{searches_path}});
}

} // namespace detail::algorithm
CLX_DETAIL_END
