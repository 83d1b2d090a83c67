// Executes a kernel on shadow buffers between redzones, and detects its writes.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/diagnostic_sink.hpp>
#include <clx/extras/detail/layer/checks/local_redzones.hpp>
#include <clx/extras/detail/layer/checks/shadow_buffer.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// The area in which an execution's poison differs from the baseline.
struct variation {
    enum class area : unsigned char { nothing, everything, before, after, body, local };
    area target_area = area::nothing;
    poison_value value = poison_value::second;
    /// For the last four areas: the index of the shadow buffer or in local_redzones::get_arguments() and, for a
    /// buffer's redzone, the starting distance from the body in bytes.
    std::size_t index = 0;
    std::size_t distance = 0;

    [[nodiscard]] poison_value get_value_in(area part, std::size_t other) const noexcept {
        return target_area == area::everything || (target_area == part && index == other) ? value
                                                                                          : poison_value::baseline;
    }
};

/// During its lifetime, the kernel's arguments are the shadow buffers.
class shadow_execution {
public:
    /// A hash of each shadow buffer's body.
    using hash_list = std::vector<std::uint64_t>;

    shadow_execution(shadow_context& shadow_state, const launch_call& launch, std::vector<shadow_buffer> buffers,
                     local_redzones locals = {})
        : context_(&shadow_state), locals_(std::move(locals)),
          kernel_(locals_.get_kernel() != nullptr ? locals_.get_kernel() : launch.kernel),
          parts_(launch.parts.begin(), launch.parts.end()), dimensions_(launch.dimensions),
          shadows_(std::move(buffers)), hashes_(shadows_.size()), clean_(shadows_.size()) {
        std::vector<slot_request> requests;
        requests.reserve(shadows_.size());
        for (const shadow_buffer& shadow : shadows_)
            requests.push_back({shadow.range.size(), shadow.image ? 0 : estimate_overrun_extent(shadow)});
        shadow_state.begin(requests);
        std::vector<std::pair<cl_uint, cl_mem>> copies;
        for (std::size_t i = 0; i < shadows_.size(); ++i) {
            const std::size_t base = shadows_[i].range.begin;
            for (const launch_argument* argument : shadows_[i].arguments)
                copies.emplace_back(argument->index, shadows_[i].image
                                                         ? shadow_state.get_image(i, *shadows_[i].image)
                                                         : shadow_state.part(i, {argument->region.range.begin - base,
                                                                                 argument->region.range.end - base}));
        }
        for (const auto& [index, memory] : copies)
            if (!failed()) shadow_state.record_result(set_argument(index, memory), "clSetKernelArg");
    }
    shadow_execution(const shadow_execution&) = delete;
    shadow_execution& operator=(const shadow_execution&) = delete;
    ~shadow_execution() {
        restore_arguments();
        context_->end();
    }

    /// If this fails, a launch would run on the shadow buffers.
    internal_failure restore_arguments() noexcept {
        internal_failure failed;
        if (std::exchange(is_restored_, true)) return failed;
        for (const shadow_buffer& shadow : shadows_)
            for (const launch_argument* argument : shadow.arguments)
                failed.record_result(set_argument(argument->index, argument->region.object), "clSetKernelArg");
        is_restored_ = !failed.has_error();
        return failed;
    }

    [[nodiscard]] bool failed() const noexcept { return context_->failed(); }
    [[nodiscard]] const std::vector<shadow_buffer>& get_shadows() const noexcept { return shadows_; }
    [[nodiscard]] const local_redzones& get_locals() const noexcept { return locals_; }
    [[nodiscard]] shadow_context& get_context() const noexcept { return *context_; }
    [[nodiscard]] const hash_list& get_hashes() const noexcept { return hashes_; }
    /// Whether a body is known to hold just what its original does.
    [[nodiscard]] bool is_unchanged(std::size_t index) const noexcept { return clean_[index].is_current; }

    [[nodiscard]] poison get_poison(std::size_t index, poison_kind kind, poison_value value) const noexcept {
        const scalar_descriptor scalar = shadows_[index].scalar;
        return value == poison_value::probe ? make_constant_poison(probe_value_, scalar)
                                            : make_poison(kind, value, scalar, index);
    }

    /// Sets the number that poison_value::probe stands for.
    void set_probe_value(int value) noexcept { probe_value_ = value; }

    void set_original(std::size_t index, buffer_position original) noexcept { shadows_[index].original = original; }

    /// Later runs have poison in these bytes of a body, in place of what it had before.
    void set_poison(std::size_t index, poison_kind kind, byte_set bytes) noexcept {
        if (!shadows_[index].poisoned.empty()) clean_[index] = {};
        shadows_[index].poisoned = std::move(bytes);
        shadows_[index].poisoned_as = kind;
    }

    /// Copies the buffers, and poisons their redzones and bodies according to `varied`.
    void prepare(variation varied) {
        fill_redzones(varied);
        for (std::size_t i = 0; i < shadows_.size(); ++i) {
            if (!clean_[i].is_current && !shadows_[i].is_all_poison()) copy_original(i);
            clean_[i].is_current = true;
            fill_body(i, get_poison(i, shadows_[i].poisoned_as, varied.get_value_in(variation::area::body, i)));
            if (shadows_[i].image) context_->copy_to_shadow_image(i);
        }
        for (std::size_t i = 0; i < locals_.get_arguments().size(); ++i)
            locals_.set_poison(i, varied.get_value_in(variation::area::local, i), *context_);
        // A failure before the kernel starts must not be attributed to it.
        if (!std::exchange(has_started_, true)) context_->finish();
    }

    /// Reads the reports of the latest execution, which may still be pending. With `compares`, they include the
    /// modified ranges.
    void inspect(variation varied, bool compares) {
        const poison_value redzone_value = varied.get_value_in(variation::area::everything, 0);
        std::vector<inspection> requests(shadows_.size());
        for (std::size_t i = 0; i < shadows_.size(); ++i) {
            if (shadows_[i].image && !shadows_[i].is_const)
                context_->copy_from_image(i, context_->get_image(i, *shadows_[i].image));
            requests[i] = {get_poison(i, poison_kind::redzone, redzone_value), !shadows_[i].is_const,
                           compares && is_comparable(i) ? shadows_[i].original : buffer_position{}};
        }
        context_->inspect(requests, reports_);
        locals_.collect(*context_);
        for (std::size_t i = 0; i < shadows_.size(); ++i) {
            bool differs = false;
            hashes_[i] = 0;
            for_each_chunk(i, [&](std::size_t /*start*/, const chunk_report& report) {
                hashes_[i] = (hashes_[i] + report.hash) * 0x9E3779B97F4A7C15U;
                differs |= report.end != 0;
            });
            if (compares && is_comparable(i) && !differs)
                clean_[i] = {true, true, hashes_[i]};
            else if (!shadows_[i].is_const)
                clean_[i].is_current = !compares && clean_[i].has_hash && clean_[i].hash == hashes_[i];
        }
    }

    /// Times one execution. A later one that takes far longer fails, and leaves the shadow context hung.
    void enable_timeout() {
        const auto start = std::chrono::steady_clock::now();
        run({});
        timeout_ = std::chrono::seconds(10) + (20 * (std::chrono::steady_clock::now() - start));
    }

    /// Performs one complete execution on the shadow context's queue.
    void run(variation varied, bool compares = false) {
        prepare(varied);
        for (const launch_part& part : parts_) context_->launch(kernel_, dimensions_, part);
        if (timeout_) context_->wait_with_timeout(*timeout_);
        inspect(varied, compares);
    }

    /// Reports the last run's first write into a redzone. Returns whether that is an error.
    bool report_write_outside(diagnostic_sink& diagnostics) const {
        if (const std::optional<diagnostic::overrun> outside = locals_.find_write_outside())
            return diagnostics.error(diagnostic::write_outside{*outside});
        const std::size_t redzone = context_->get_redzone_size();
        for (std::size_t i = 0; i < shadows_.size() && !failed(); ++i) {
            for (const bool is_past : {true, false}) {
                const chunk_report& report = reports_[context_->get_first_report(i) + (is_past ? 1 : 0)];
                if (report.end == 0) continue;
                const launch_argument& argument = shadows_[i].get_edge_argument(is_past);
                const std::size_t distance = is_past ? report.end : redzone - report.first;
                // An element's outer bytes may have been written with the values that they had.
                const bool is_at_limit = distance + argument.get_element_size() > redzone;
                return diagnostics.error(diagnostic::write_outside{{&argument, distance, is_past, is_at_limit}});
            }
        }
        return false;
    }

    /// Returns the bytes of shadow buffer `index` that the last comparing execution certainly wrote. Remaining poison
    /// counts too.
    [[nodiscard]] access_record get_writes(std::size_t index) const {
        const shadow_buffer& shadow = shadows_[index];
        const std::size_t unit = shadow.get_scalar_size();
        access_record access{shadow.first().region.root, {}, true, {}, {}};
        byte_range bounds{rest, 0};
        std::size_t word_count = 0;
        for_each_chunk(index, [&](std::size_t start, const chunk_report& report) {
            if (report.end == 0) return;
            const std::size_t first = shadow.range.begin + ((start + report.first) / unit * unit);
            const std::size_t end = shadow.range.begin + ((start + report.end + unit - 1) / unit * unit);
            if (unit >= 4 && std::size_t{report.word_count} * 4 == end - first) access.certain.add({first, end});
            access.certain.add({first, first + unit});
            access.certain.add({end - unit, end});
            bounds = {(std::min)(bounds.begin, first), end};
            word_count += report.word_count;
        });
        // The first element of a test pattern is often 0, and stays so.
        if (word_count * (std::max)(unit, std::size_t{4}) >= shadow.range.size() / 10 * 9 &&
            bounds.begin <= shadow.range.begin + unit && bounds.end >= shadow.range.end)
            access.mostly_written = shadow.range;
        return access;
    }

private:
    /// Avoids another copy of a buffer that the kernel only reads.
    struct clean_copy {
        bool is_current = false;
        bool has_hash = false;
        std::uint64_t hash = 0;
    };

    [[nodiscard]] bool is_comparable(std::size_t index) const noexcept {
        return !shadows_[index].image && (shadows_[index].first().region.flags & CL_MEM_WRITE_ONLY) == 0;
    }

    /// Covers one element per work-item, and a size in elements that was given as one in bytes.
    [[nodiscard]] std::size_t estimate_overrun_extent(const shadow_buffer& shadow) const noexcept {
        constexpr std::size_t min_factor = 4;
        std::size_t element_count = 0;
        for (const launch_part& part : parts_) element_count = saturating_add(element_count, get_volume(part.global));
        const std::size_t element_size = shadow.first().get_element_size();
        return (std::max)(saturating_multiply(element_count, element_size),
                          saturating_multiply(shadow.range.size(), (std::max)(element_size, min_factor)));
    }

    void copy_original(std::size_t index) noexcept {
        if (shadows_[index].image)
            context_->copy_from_image(index, shadows_[index].original.memory);
        else
            context_->copy_in(index, shadows_[index].original, is_comparable(index));
    }

    [[nodiscard]] cl_int set_argument(cl_uint index, cl_mem memory) const noexcept {
        return api::clSetKernelArg(kernel_, index, sizeof memory, static_cast<const void*>(&memory));
    }

    void fill_redzones(variation varied) {
        using enum variation::area;
        std::vector<poison> patterns(shadows_.size());
        for (std::size_t i = 0; i < shadows_.size(); ++i)
            patterns[i] = get_poison(i, poison_kind::redzone, varied.get_value_in(everything, i));
        context_->fill_redzones(patterns);
        if (varied.target_area != before && varied.target_area != after) return;
        const std::size_t index = varied.index;
        const std::size_t redzone = context_->get_redzone_size();
        const std::size_t end = redzone + shadows_[index].range.size();
        const poison outer_pattern = get_poison(index, poison_kind::redzone, varied.value);
        if (varied.target_area == before) context_->fill(index, {0, redzone - varied.distance}, outer_pattern);
        if (varied.target_area == after) context_->fill(index, {end + varied.distance, end + redzone}, outer_pattern);
    }

    void fill_body(std::size_t index, poison value) {
        constexpr std::size_t max_fill_count = 8;
        const byte_set& poisoned = shadows_[index].poisoned;
        if (poisoned.get_range_count() <= max_fill_count) {
            const std::size_t redzone = context_->get_redzone_size();
            poisoned.for_each(byte_set::everything, [&](byte_range part) {
                context_->fill(index, {redzone + part.begin, redzone + part.end}, value);
            });
            return;
        }
        std::vector<unsigned char> bytes = context_->read_body(index, {0, shadows_[index].range.size()});
        poisoned.for_each(byte_set::everything, [&](byte_range part) { value.fill(bytes.data(), part); });
        context_->write_body(index, bytes);
    }

    template <std::invocable<std::size_t, const chunk_report&> Visit>
    void for_each_chunk(std::size_t index, Visit visit) const {
        const shadow_buffer& shadow = shadows_[index];
        const std::size_t chunk = shadow_context::get_chunk_size(shadow.range.size());
        for (std::size_t i = 0; !shadow.is_const && !failed() && i * chunk < shadow.range.size(); ++i)
            visit(i * chunk, reports_[context_->get_first_report(index) + 2 + i]);
    }

    shadow_context* context_;
    local_redzones locals_;
    cl_kernel kernel_;
    std::vector<launch_part> parts_;
    cl_uint dimensions_;
    std::vector<shadow_buffer> shadows_;
    std::vector<chunk_report> reports_;
    hash_list hashes_;
    std::vector<clean_copy> clean_;
    std::optional<std::chrono::nanoseconds> timeout_;
    int probe_value_ = 0;
    bool has_started_ = false;
    bool is_restored_ = false;
};

/// Reports `changes` to a CL_MEM_READ_ONLY buffer. Returns whether that is an error.
inline bool report_write_to_read_only(const shadow_buffer& shadow, const access_record& changes,
                                      diagnostic_sink& diagnostics) {
    return shadow.has_flag(CL_MEM_READ_ONLY) && !changes.certain.empty() &&
           diagnostics.error(diagnostic::write_to_read_only{&shadow.first()});
}

} // namespace detail::layer
CLX_DETAIL_END
