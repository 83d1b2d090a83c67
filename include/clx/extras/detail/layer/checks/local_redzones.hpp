// The instrumented copy of a kernel with `local` arguments, which replaces that kernel in a launch's shadow executions.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/local_instrumentation.hpp>
#include <clx/extras/detail/layer/checks/program_variant.hpp>
#include <clx/extras/detail/layer/state/launch_limits.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

class local_redzones {
public:
    struct guarded_argument {
        const launch_argument* argument;
        /// The size of the redzone after it.
        std::size_t redzone_size = 0;
    };

    /// Has no arguments, so the launch's own kernel executes.
    local_redzones() = default;

    /// If the kernel cannot be instrumented, reports the skipped check and has no arguments.
    explicit local_redzones(checked_launch& launch) {
        for (const launch_argument& argument : launch.arguments)
            if (needs_redzones(argument, launch.record.traits)) arguments_.push_back({&argument});
        if (arguments_.empty()) return;
        if (std::string skip_reason = create_kernel(launch); !skip_reason.empty()) {
            launch.diagnostics.skip({"its local arguments were not checked", std::move(skip_reason)});
            *this = {};
        }
    }

    static bool needs_redzones(const launch_argument& argument, const kernel_check_traits& traits) {
        return argument.kind == argument_kind::local && !traits.is_internal &&
               !traits.unused_parameters.contains(argument.index);
    }

    /// Returns the instrumented kernel, which has the launch's arguments, or null.
    [[nodiscard]] cl_kernel get_kernel() const noexcept { return kernel_.get(); }
    [[nodiscard]] const std::vector<guarded_argument>& get_arguments() const noexcept { return arguments_; }

    /// Sets the poison around get_arguments()[`index`] for later executions.
    void set_poison(std::size_t index, poison_value value, shadow_context& context) const noexcept {
        const poison pattern =
            make_poison(poison_kind::redzone, value, arguments_[index].argument->declared->scalar, index);
        context.record_result(set_added_argument((3 * index) + 3, cl_ulong{pattern.bits}), "clSetKernelArg");
    }

    /// Waits for the executions so far, and reads their writes into the redzones.
    void collect(shadow_context& context) noexcept {
        if (!arguments_.empty())
            context.read({report_.get(), 0}, distances_.size() * sizeof(cl_uint), distances_.data());
    }

    [[nodiscard]] std::optional<diagnostic::overrun> find_write_outside() const noexcept {
        for (std::size_t i = 0; i < arguments_.size(); ++i) {
            const launch_argument* const argument = arguments_[i].argument;
            for (const bool is_past : {true, false}) {
                const std::size_t distance = distances_[(2 * i) + (is_past ? 1 : 0)];
                const std::size_t limit =
                    is_past ? arguments_[i].redzone_size : local_instrumentation::front_redzone_size;
                if (distance != 0)
                    return diagnostic::overrun{argument, distance, is_past,
                                               distance + argument->get_element_size() > limit};
            }
        }
        return std::nullopt;
    }

private:
    /// Returns a skip reason on failure.
    std::string create_kernel(checked_launch& launch) {
        if (!launch.kernel.program->source) return "its source is not available";
        const cl_program program = get_program(launch);
        if (program == nullptr) return "its definition could not be instrumented";
        internal_failure failed;
        cl_int code = CL_SUCCESS;
        kernel_.reset(api::clCreateKernel(program, std::string(launch.kernel.name).c_str(), &code));
        if (!failed.record_result(code, "clCreateKernel")) return failed.format_reason();

        const launch_part& part = launch.call.parts.front();
        const std::size_t limit = launch_limits(launch.call.kernel, launch.device).kernel_group_size;
        const std::size_t group_size = part.local[0] != 0 ? get_volume(part.local) : limit;
        // NVIDIA and Rusticl accept larger work-groups than the limit that they report.
        if (launch_limits(kernel_.get(), launch.device).kernel_group_size < (std::min)(group_size, limit))
            return "the instrumented kernel does not allow its work-group size";
        if (!size_redzones(launch, group_size, failed)) return "redzones would exceed the device's local memory";
        distances_.resize(2 * arguments_.size());
        report_.reset(api::clCreateBuffer(launch.context, cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR},
                                          distances_.size() * sizeof(cl_uint), distances_.data(), &code));
        if (failed.record_result(code, "clCreateBuffer")) set_arguments(launch, failed);
        return failed.has_error() ? failed.format_reason() : std::string();
    }

    /// Returns null if the kernel cannot be rewritten, or the result does not build.
    [[nodiscard]] cl_program get_program(const checked_launch& launch) const {
        const source_analysis& analysis = launch.kernel.program->source->analysis;
        std::vector<std::string_view> names;
        for (const guarded_argument& guarded : arguments_) {
            names.push_back(guarded.argument->declared->name);
            if (!analysis.is_partitioned || !analysis.has_parameter(launch.kernel.name, names.back())) return nullptr;
        }
        return get_program_variant(launch, launch.kernel.name, [&](std::string_view code) {
            return local_instrumentation::rewrite(code, launch.kernel.name, names);
        });
    }

    /// Returns false if the device has too little local memory. A redzone costs time in each work-group, so it
    /// covers only one element per work-item, and a size in elements that was given as one in bytes.
    bool size_redzones(const checked_launch& launch, std::size_t group_size, internal_failure& failed) {
        constexpr std::size_t max_padding = 128;
        constexpr std::size_t min_redzone_size = 512;
        const auto limit = failed.query<cl_ulong>({query_kind::device, launch.device}, CL_DEVICE_LOCAL_MEM_SIZE);
        // No argument of `kernel_` is set yet, so this counts only its variables.
        cl_ulong used =
            failed.query<cl_ulong>({query_kind::work_group, kernel_.get(), launch.device}, CL_KERNEL_LOCAL_MEM_SIZE) +
            max_padding;
        for (const launch_argument& argument : launch.arguments)
            if (argument.kind == argument_kind::local)
                used += argument.value->size + max_padding + local_instrumentation::front_redzone_size;
        const auto available = static_cast<std::size_t>((limit - (std::min)(limit, used)) / arguments_.size());
        for (guarded_argument& guarded : arguments_) {
            const std::size_t extent = saturating_multiply(group_size, guarded.argument->get_element_size());
            const std::size_t size =
                (std::min)((std::max)({3 * guarded.argument->value->size, extent, min_redzone_size}), available);
            guarded.redzone_size = size - (size % local_instrumentation::block_size);
        }
        return available >= local_instrumentation::block_size;
    }

    void set_arguments(const checked_launch& launch, internal_failure& failed) {
        const auto record = [&](cl_int code) { failed.record_result(code, "clSetKernelArg"); };
        for (const launch_argument& argument : launch.arguments) {
            const argument_value& value = *argument.value;
            record(api::clSetKernelArg(kernel_.get(), argument.index, value.size,
                                       value.origin == argument_value::source::bytes ? value.bytes.data() : nullptr));
        }
        original_argument_count_ = launch.arguments.size();
        record(set_added_argument(0, report_.get()));
        for (std::size_t i = 0; i < arguments_.size(); ++i) {
            const auto& [argument, redzone_size] = arguments_[i];
            const std::size_t size = argument->value->size;
            record(api::clSetKernelArg(kernel_.get(), argument->index,
                                       local_instrumentation::front_redzone_size + size + redzone_size, nullptr));
            record(set_added_argument((3 * i) + 1, static_cast<cl_uint>(size)));
            record(set_added_argument((3 * i) + 2, static_cast<cl_uint>(redzone_size)));
        }
    }

    template <object Value>
    [[nodiscard]] cl_int set_added_argument(std::size_t index, const Value value) const noexcept {
        return api::clSetKernelArg(kernel_.get(), static_cast<cl_uint>(original_argument_count_ + index), sizeof value,
                                   static_cast<const void*>(&value));
    }

    std::vector<guarded_argument> arguments_;
    std::size_t original_argument_count_ = 0;
    owned<cl_mem> report_;
    /// It is created for each launch, because a driver may retain a kernel's arguments.
    owned<cl_kernel> kernel_;
    /// The host's copy of `report_`.
    std::vector<cl_uint> distances_;
};

} // namespace detail::layer
CLX_DETAIL_END
