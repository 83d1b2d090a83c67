// One staged transfer, and the loop of each worker thread.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/extras/detail/stager/stream_copy.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail {

// Smaller chunks have more driver overhead, and larger ones exceed the processor's cache.
inline constexpr std::size_t chunk_bytes = std::size_t{2} << 20U;

// Double buffering: a thread copies through one slot while the device transfers the other.
inline constexpr std::size_t thread_bytes = 2 * chunk_bytes;

/// The state that the threads of one transfer share. It is an upload if `Byte` is const.
template <class Byte>
struct staged_transfer {
    static constexpr bool is_upload = std::is_const_v<Byte>;

    const submission* target;
    const buffer<std::byte>* device;
    std::span<Byte> host;
    std::size_t offset;
    std::atomic<std::size_t> next_chunk = 0;
    std::atomic<bool> has_failed = false;
    result<void> first_error = {};

    struct slot {
        std::byte* memory;
        std::span<Byte> chunk = {};
        event transfer_event = {};
    };

    /// Transfers chunks until none remain. On return, with or without an error, the device has finished with `memory`.
    void run_worker(std::byte* memory) noexcept {
        std::array<slot, 2> thread_slots = {slot{memory}, slot{memory + chunk_bytes}};
        for (std::size_t slot_index = 0;; slot_index = 1 - slot_index) {
            record_error(finish_chunk(thread_slots[slot_index]));
            const std::size_t chunk_offset = next_chunk.fetch_add(1) * chunk_bytes;
            if (has_failed || chunk_offset >= host.size())
                return record_error(finish_chunk(thread_slots[1 - slot_index]));
            record_error(start_chunk(thread_slots[slot_index], chunk_offset));
        }
    }

    result<void> start_chunk(slot& current_slot, std::size_t chunk_offset) const {
        current_slot.chunk = host.subspan(chunk_offset, (std::min)(chunk_bytes, host.size() - chunk_offset));
        const std::span<std::byte> staged(current_slot.memory, current_slot.chunk.size());
        if constexpr (is_upload) {
            std::memcpy(staged.data(), current_slot.chunk.data(), staged.size());
            CLX_TRY(device->write_borrowed(target->waits_only().signal(current_slot.transfer_event), staged,
                                           offset + chunk_offset));
        } else {
            CLX_TRY(device->read_borrowed(target->waits_only().signal(current_slot.transfer_event), staged,
                                          offset + chunk_offset));
        }
        return target->queue().flush(target->where());
    }

    result<void> finish_chunk(slot& current_slot) const {
        if (!current_slot.transfer_event) return {};
        CLX_TRY(std::exchange(current_slot.transfer_event, {}).wait(target->where()));
        if constexpr (!is_upload)
            stream_copy(current_slot.chunk.data(), current_slot.memory, current_slot.chunk.size());
        return {};
    }

    void record_error(result<void> step_result) noexcept {
        if (!step_result && !has_failed.exchange(true)) first_error = std::move(step_result);
    }
};

} // namespace detail
CLX_DETAIL_END
