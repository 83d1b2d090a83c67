// One recorded command, with its own copy of everything that it refers to.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/submission_access.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/kernel.hpp>

#include <cstddef>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

struct recorded_step {
    /// A transfer's operation. The members below keep alive what it points to.
    operation op;
    source_location location;
    owned<cl_mem> from;
    owned<cl_mem> to;
    /// For `from` and `to`. They are on the heap, since `op` points to them.
    std::vector<memory_view> views;
    std::vector<unsigned char> pattern;
    /// A launch has these instead of `op`, because its limits and its parts depend on the device of each replay. The
    /// step owns the kernel, whose arguments are set.
    clx::kernel kernel;
    ndrange range = 0;
};

inline result<void> record_launch(const launch_operation& launch, recorded_step& step) {
    const kernel_state& state = *launch.metadata->state;
    program source_program;
    CLX_DETAIL_TRY(handle_access::get_reference(source_program).retain(state.raw_program, step.location));
    handle_access::get_metadata(source_program) = {launch.metadata->context, state.program};
    CLX_TRY_ASSIGN(step.kernel, kernel::create(source_program, state.get_name(), step.location));
    kernel_metadata& step_metadata = handle_access::get_metadata(step.kernel);
    if (launch.arguments.count == 0)
        CLX_DETAIL_TRY(copy_bindings(state, step.kernel.get(), step_metadata, step.location));
    for (std::size_t i = 0; i < launch.arguments.count; ++i)
        CLX_DETAIL_TRY(bind_argument(step.kernel.get(), step_metadata, i, launch.arguments.types[i],
                                     launch.arguments.values[i], step.location));
    if (launch.arguments.count != 0 && state.indirect.size() != 0)
        CLX_DETAIL_TRY(bind_indirect(step.kernel.get(), step_metadata, state.indirect, step.location));
    range_access::get_sizes(step.range) = *launch.range;
    return {};
}

inline result<recorded_step> record_step(const operation& op, source_location location) {
    recorded_step step;
    step.location = location;
    if (op.launch != nullptr) {
        CLX_TRY(record_launch(*op.launch, step));
        return step;
    }
    const auto* const pattern = static_cast<const unsigned char*>(op.pattern);
    step.pattern.assign(pattern, pattern + op.pattern_size);
    CLX_DETAIL_TRY(step.from.retain(op.from.object, location));
    CLX_DETAIL_TRY(step.to.retain(op.to.object, location));
    step.op = op;
    step.op.pattern = step.pattern.data();
    step.views.reserve(2);
    for (memory_box* const side : {&step.op.from, &step.op.to})
        if (side->view != nullptr) side->view = &step.views.emplace_back(*side->view);
    return step;
}

/// Returns the reason why the command cannot be recorded, or null.
inline const char* get_unrecordable_reason(const command& submitted, const operation& op) noexcept {
    if (submitted.is_awaited())
        return "it blocks or returns a clx::pending, but recorded commands run only in launch(); enqueue it after "
               "launch()";
    if (access<submission>::get_signal_event(submitted.get_submission()) != nullptr || submitted.get_wait_count() != 0)
        return "it waits for or signals events, but recorded commands run in recording order; pass after() and "
               "signal() to launch()";
    const bool has_object = op.from.object != nullptr || op.to.object != nullptr;
    const bool is_fence = op.kind == CL_COMMAND_MARKER || op.kind == CL_COMMAND_BARRIER;
    if (op.launch != nullptr || is_fence || (has_object && op.details == nullptr)) return nullptr;
    return "only launches, and the fills, copies and borrowed transfers of buffers and images, are recordable";
}

} // namespace detail
CLX_DETAIL_END
