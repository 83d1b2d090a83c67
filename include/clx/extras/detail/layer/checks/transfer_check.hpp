// Checks a command that is not a launch, and tracks its effect on memory.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/hazard_detector.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

class transfer_check {
public:
    /// Adds the accesses of `command` to `record`.
    transfer_check(const intercepted_command& command, command_record& record)
        : kind_(command.kind), from_box_(command.from.box), to_box_(command.to.box) {
        if (command.from.is_used) {
            from_ = command.from.entry->region;
            record.accesses.push_back({from_.root, from_.part(from_box_), false, {}, {}, from_.is_image()});
        }
        if (command.to.is_used) {
            to_ = command.to.entry->region;
            record.accesses.push_back({to_.root, to_.part(to_box_), true, {}, {}, to_.is_image()});
        }
    }

    void check(command_record& record, memory_states& memory, hazard_detector& hazards,
               diagnostic_sink& diagnostics) const {
        if (kind_ == CL_COMMAND_UNMAP_MEM_OBJECT) return;
        const memory_state* const source = find_tracked_state(memory, from_.root);
        if (source != nullptr && to_.object == nullptr && source->uninitialized.overlaps(from_.range)) {
            const diagnostic::partly_initialized_read part =
                find_uninitialized_elements(*source, record.accesses.front().certain);
            if (source->uninitialized.contains(from_.range) && !source->may_have_unused_capacity) {
                if (!record.blocking_events.has_pending_after_wait())
                    diagnostics.error(diagnostic::uninitialized_read{from_.is_image()});
            } else if (part.count != 0 && !record.blocking_events.has_pending_after_wait()) {
                diagnostics.warning(part);
            }
        }
        hazards.report_conflicts();
    }

    /// Updates `memory` after the command was enqueued.
    void update_state(command_record& record, memory_states& memory) const {
        if (record.accesses.empty()) return;
        const access_record& last = record.accesses.back();
        memory_state* const state = find_tracked_state(memory, last.root);
        if (state == nullptr) return;
        if (kind_ == CL_COMMAND_MAP_BUFFER) state->mappings.push_back({last, record.call_site});
        if (kind_ == CL_COMMAND_UNMAP_MEM_OBJECT) {
            const auto open =
                std::find_if(state->mappings.begin(), state->mappings.end(), [&](const open_mapping_record& mapping) {
                    return mapping.part.writes == last.writes && mapping.part.certain == last.certain;
                });
            if (open != state->mappings.end()) state->mappings.erase(open);
            // The host's reads are complete at the unmap.
            if (!last.writes) record.accesses.clear();
            return;
        }
        if (!last.writes) return;
        byte_set copied;
        const memory_state* const source = find_tracked_state(memory, from_.root);
        const bool is_linear_copy = kind_ == CL_COMMAND_COPY_BUFFER && !from_.is_image() && !to_.is_image() &&
                                    is_one_row(from_box_) && is_one_row(to_box_);
        if (source != nullptr && is_linear_copy && !record.blocking_events.has_pending()) {
            const std::size_t start = from_.range.begin + from_box_.start[0];
            copied = source->uninitialized.extract_shifted({start, start + from_box_.size[0]},
                                                           to_.range.begin + to_box_.start[0]);
            state->may_have_unused_capacity |= source->may_have_unused_capacity && !copied.empty();
            if (source->element.size != 0) state->element = source->element;
        }
        if (last.certain.is_full()) state->uninitialized.remove(to_.range);
        last.certain.for_each(byte_set::everything, [&](byte_range part) { state->uninitialized.remove(part); });
        copied.for_each(byte_set::everything, [&](byte_range part) { state->uninitialized.add(part); });
    }

private:
    static bool is_one_row(const byte_rect& box) noexcept {
        return box.size[1] == 1 && box.size[2] == 1 && box.start[1] == 0 && box.start[2] == 0;
    }

    /// An element counts only if none of its bytes is written, so that a struct's padding does not.
    [[nodiscard]] diagnostic::partly_initialized_read find_uninitialized_elements(const memory_state& source,
                                                                                  const byte_set& read_bytes) const {
        diagnostic::partly_initialized_read record{source.element, from_.is_image(), 0, 0,
                                                   source.uninitialized.is_full() || read_bytes.is_full()};
        const std::size_t size = (std::max)(source.element.size, std::size_t{1});
        read_bytes.for_each(byte_set::everything, [&](byte_range row) {
            source.uninitialized.for_each(row, [&](byte_range part) {
                const std::size_t first = (part.begin - from_.range.begin + size - 1) / size;
                const std::size_t end = (part.end - from_.range.begin) / size;
                if (end <= first) return;
                if (record.count == 0) record.first = first;
                record.is_scattered |= first != record.first + record.count;
                record.count += end - first;
            });
        });
        return record;
    }

    cl_command_type kind_;
    memory_region from_;
    memory_region to_;
    byte_rect from_box_;
    byte_rect to_box_;
};

} // namespace detail::layer
CLX_DETAIL_END
