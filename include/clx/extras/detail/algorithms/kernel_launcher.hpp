// Launches the kernels of a checked algorithm_spec, and delivers the call's value.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/launch.hpp>
#include <clx/extras/detail/algorithms/call.hpp>
#include <clx/extras/detail/algorithms/operand_checks.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The arguments of each kernel other than the operands and `size`.
struct launch_arguments {
    any_buffer scratch{};
    /// The number of elements that a work-group processes.
    cl_ulong span = 0;
    /// The number of partial results, or of tile states, in the scratch.
    cl_uint entry_count = 0;
    /// For a kernel that is launched twice.
    cl_uint pass = 0;
};

class kernel_launcher {
public:
    /// `spec` must have passed call::check, and must outlive the launcher.
    static result<kernel_launcher> prepare(call& current_call, algorithm_spec& spec) {
        kernel_launcher launcher(current_call, spec);
        for (binding& entry : spec.bindings) {
            if (entry.operand.kind != operand::form::returned) continue;
            launcher.returned_ = {static_cast<std::byte*>(entry.operand.destination), entry.operand.type.size()};
            CLX_TRY_ASSIGN(const bytes* const value, current_call.reserve(scratch::value, entry.operand.type.size()));
            entry.operand = make_stored_operand(entry.operand.type, any_buffer(*value), 0, 1);
        }
        CLX_TRY_ASSIGN(launcher.program_, current_call.get_program(spec));
        return launcher;
    }

    [[nodiscard]] const built_program& get_program() const noexcept { return *program_; }
    [[nodiscard]] std::size_t size() const noexcept { return spec_->size; }

    /// Launches the kernel `name` on `target`, in `group_count` work-groups.
    result<void> launch(const submission& target, std::string_view name, std::size_t group_count,
                        const launch_arguments& arguments) const {
        const cl_ulong4 packed_arguments{{spec_->size, arguments.span, arguments.entry_count, arguments.pass}};
        const bool has_types = !program_->types.empty();
        std::vector<argument_type> types;
        // Moved out and back, because a callback that runs inside the launch may use the same program.
        std::vector<argument> values = std::move(program_->values);
        std::vector<cl_ulong4> offsets = std::move(program_->offsets);
        values.clear();
        offsets.resize(divide_up(spec_->bindings.size(), 4));
        std::size_t buffer_count = 0;
        const auto add = [&](const argument_type& type, const argument& value) {
            if (!has_types) types.push_back(type);
            values.push_back(value);
        };
        using ulong4_traits = argument_traits<cl_ulong4>;
        add(argument_traits<any_buffer>::type, arguments.scratch.as_bytes());
        add(ulong4_traits::type, ulong4_traits::get(packed_arguments));
        for (const binding& entry : spec_->bindings) {
            const operand& input = entry.operand;
            if (input.kind == operand::form::value)
                add({argument_kind::value, input.type.host}, {input.bytes, input.type.size()});
            if (!input.is_stored()) continue;
            argument memory = input.memory.as_bytes();
            memory.count /= input.type.size();
            add({argument_kind::pointer, input.type.host}, memory);
            cl_ulong4& packed_offsets = offsets[buffer_count / 4];
            if (buffer_count % 4 == 0) add(ulong4_traits::type, ulong4_traits::get(packed_offsets));
            packed_offsets.s[buffer_count++ % 4] = input.offset;
        }
        if (!has_types) program_->types = std::move(types);

        kernel& selected_kernel = program_->kernels.at(name);
        const ndrange range = program_->make_range(group_count);
        CLX_DETAIL_TRY(detail::launch(selected_kernel.get(), handle_access::get_metadata(selected_kernel), target,
                                      range_access::get_sizes(range),
                                      {program_->types.data(), values.data(), values.size()}));
        program_->values = std::move(values);
        program_->offsets = std::move(offsets);
        return {};
    }

    /// Launches a kernel that is not the call's last.
    result<void> launch_step(std::string_view name, std::size_t group_count, const launch_arguments& arguments) const {
        return launch(call_->get_next_submission(), name, group_count, arguments);
    }

    /// Launches the call's last kernel, and closes the call.
    result<void> launch_last(std::string_view name, std::size_t group_count, const launch_arguments& arguments) const {
        CLX_TRY(launch(returned_.empty() ? call_->get_last_submission() : call_->get_next_submission(), name,
                       group_count, arguments));
        return returned_.empty() ? call_->end() : call_->read(returned_);
    }

    /// Calls launch_last if `is_last`, and otherwise launch_step.
    result<void> launch_in_series(bool is_last, std::string_view name, std::size_t group_count,
                                  const launch_arguments& arguments) const {
        return is_last ? launch_last(name, group_count, arguments) : launch_step(name, group_count, arguments);
    }

    /// Runs a call that consists of one kernel over all spans, and needs no scratch.
    result<void> run_single_kernel(std::string_view name) const {
        if (size() == 0) return call_->end();
        const span_partition spans = program_->split_into_spans(size());
        return launch(call_->get_submission(), name, spans.count, {.span = spans.length});
    }

    /// Reserves scratch for one partial result per span.
    result<launch_arguments> reserve_partials(const span_partition& spans) const {
        CLX_TRY_ASSIGN(const bytes* const partials,
                       call_->reserve(scratch::partials, spans.max_count * program_->partial_bytes));
        return launch_arguments{any_buffer(*partials), spans.length,
                                static_cast<cl_uint>(size() == 0 ? 0 : spans.count)};
    }

private:
    kernel_launcher(call& current_call, const algorithm_spec& spec) noexcept : call_(&current_call), spec_(&spec) {}

    call* call_;
    const algorithm_spec* spec_;
    built_program* program_ = nullptr;
    /// The destination of a blocking call's value, or empty.
    std::span<std::byte> returned_;
};

/// Checks `spec`, and prepares its launcher.
inline result<kernel_launcher> check_and_prepare(call& current_call, algorithm_spec& spec) {
    CLX_TRY(current_call.check(spec));
    return kernel_launcher::prepare(current_call, spec);
}

} // namespace detail::algorithm
CLX_DETAIL_END
