/// \file
/// Large transfers from and to ordinary memory, at nearly the speed of pinned memory.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/extras/detail/stager/transfer.hpp>
#include <clx/extras/detail/support.hpp>
#include <clx/extras/pinned.hpp>
#include <clx/queue.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <optional>
#include <span>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN

/// The settings of a clx::stager.
struct stager_options {
    /// The number of copying threads, including the caller's, up to 256. Each has 4 MiB of pinned memory. 0 selects one
    /// for each processor, up to 12.
    unsigned threads = 0;
    /// Smaller transfers go directly to the driver. The default is 16 MiB, and no transfer is staged where staging
    /// cannot be faster: with one thread, or on a device that shares the host's memory.
    std::optional<std::size_t> min_bytes = std::nullopt;
};

/// Splits a transfer into chunks, which several threads copy through pinned memory while the device transfers other
/// chunks. The threads exist for one transfer. It is move-only. Threads may share it: while it stages one transfer,
/// others go directly to the driver.
class stager {
public:
    /// A stager that passes every transfer directly to the driver.
    stager() noexcept = default;

    /// Creates a stager with `options` for `target_queue`, and for the other queues of its context.
    static result<stager> create(const queue& target_queue, const stager_options& options = {},
                                 source_location location = source_location::current()) {
        constexpr unsigned max_thread_count = 256;
        constexpr unsigned max_default_thread_count = 12;
        if (!target_queue) return detail::make_empty_handle_error(CL_INVALID_COMMAND_QUEUE, location, "queue");
        if (options.threads > max_thread_count)
            return detail::fail(CL_INVALID_VALUE, location, "stager_options::threads must be at most %u, but is %u",
                                max_thread_count, options.threads);
        const unsigned thread_count =
            options.threads != 0 ? options.threads
                                 : std::clamp(std::thread::hardware_concurrency(), 1U, max_default_thread_count);
        stager new_stager;
        if (!options.min_bytes && (thread_count == 1 || shares_host_memory(target_queue.device()))) return new_stager;
        new_stager.min_bytes_ = std::max<std::size_t>(options.min_bytes.value_or(8 * detail::chunk_bytes), 1);
        CLX_TRY_ASSIGN(new_stager.slots_,
                       pinned<std::byte>::create(target_queue, thread_count * detail::thread_bytes, location));
        return new_stager;
    }

    /// As `destination.write(target, values, offset)`: it blocks. A signalled event's times cover only the last chunk.
    template <element T>
    result<void> write(submission target, const buffer<T>& destination, std::span<const std::type_identity_t<T>> values,
                       std::size_t offset = 0) {
        if (!is_staged(destination.size(), offset, values.size(), sizeof(T)))
            return destination.write(target.forward(), values, offset);
        CLX_TRY_ASSIGN(const buffer<std::byte> byte_view, destination.template as<std::byte>(target.where()));
        return stage_transfer(target, byte_view, std::as_bytes(values), offset * sizeof(T));
    }

    /// As `source_buffer.read(target, out, offset)`: it blocks. A signalled event's times cover only the last chunk.
    template <element T>
    result<void> read(submission target, const buffer<T>& source_buffer, std::span<std::type_identity_t<T>> out,
                      std::size_t offset = 0) {
        if (!is_staged(source_buffer.size(), offset, out.size(), sizeof(T)))
            return source_buffer.read(target.forward(), out, offset);
        CLX_TRY_ASSIGN(const buffer<std::byte> byte_view, source_buffer.template as<std::byte>(target.where()));
        return stage_transfer(target, byte_view, std::as_writable_bytes(out), offset * sizeof(T));
    }

private:
    static bool shares_host_memory(const device& target_device) {
        return (target_device.info<CL_DEVICE_TYPE>().value_or(0U) & CL_DEVICE_TYPE_CPU) != 0 ||
               target_device.info<CL_DEVICE_HOST_UNIFIED_MEMORY>().value_or(0U) != 0;
    }

    /// An out-of-bounds transfer is not staged, so that the buffer reports the error before any data is transferred.
    [[nodiscard]] bool is_staged(std::size_t size, std::size_t offset, std::size_t count,
                                 std::size_t element_size) const noexcept {
        return slots_.size() != 0 && offset <= size && count <= size - offset && count * element_size >= min_bytes_;
    }

    template <class Byte>
    result<void> stage_transfer(const submission& target, const buffer<std::byte>& device, std::span<Byte> host,
                                std::size_t offset) {
        if (is_busy_.exchange(1) != 0) return transfer_directly(target, device, host, offset);
        // The last byte is transferred separately, after all others, so that its command can signal the caller's event.
        const std::size_t last_index = host.size() - 1;
        detail::staged_transfer<Byte> transfer{&target, &device, host.first(last_index), offset};
        const std::size_t thread_count =
            (std::min)(slots_.size() / detail::thread_bytes, (last_index / detail::chunk_bytes) + 1);
        std::vector<std::thread> workers;
#if CLX_DETAIL_EXCEPTIONS
        try
#endif
        {
            for (std::size_t i = 1; i < thread_count; ++i)
                workers.emplace_back(
                    [&transfer, memory = &slots_[i * detail::thread_bytes]] { transfer.run_worker(memory); });
        }
#if CLX_DETAIL_EXCEPTIONS
        catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the threads that did start share the chunks
        }
#endif
        transfer.run_worker(slots_.data());
        for (std::thread& worker : workers) worker.join();
        is_busy_.exchange(0);
        CLX_TRY(std::move(transfer.first_error));
        return transfer_directly(target, device, host.subspan(last_index), offset + last_index);
    }

    template <class Byte>
    static result<void> transfer_directly(const submission& target, const buffer<std::byte>& device,
                                          std::span<Byte> host, std::size_t offset) {
        if constexpr (detail::staged_transfer<Byte>::is_upload)
            return device.write(target.forward(), host, offset);
        else
            return device.read(target.forward(), host, offset);
    }

    pinned<std::byte> slots_;
    std::size_t min_bytes_ = 0;
    /// 1 while a transfer uses `slots_`.
    detail::counter is_busy_;
};

CLX_DETAIL_END
