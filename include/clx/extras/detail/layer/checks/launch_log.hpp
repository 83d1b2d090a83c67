// Lists the unfinished launches in a mapped file of CLX_RUN_DIRECTORY. The file outlasts a crash, after which clx-check
// prints its NUL-terminated entries.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/process.hpp>
#include <clx/extras/detail/layer/state/history.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#ifndef _WIN32
#include <sys/mman.h>
#endif

CLX_DETAIL_BEGIN
namespace detail::layer {

/// It has no effect without a run directory. The checker's mutex guards it.
class launch_log {
public:
    launch_log(std::string run_directory, const history& commands)
        : run_directory_(std::move(run_directory)), commands_(&commands) {}

    [[nodiscard]] bool is_enabled() const noexcept { return !run_directory_.empty(); }

    /// Adds the launch `call`, whose check is about to start. end_launch() must follow.
    void begin_launch(const launch_call& call, const std::string& name, const std::string& call_site) {
        if (!is_enabled()) return;
        // A forked child must not write its parent's file.
        if (process_id_ != os::get_process_id()) open_file();
        remove_ended();
        // If all are in use, the last one is replaced, because the earliest launches execute first.
        current_ = 0;
        while (current_ + 1 < entry_count && !records_[current_].expired()) ++current_;
        description_ = name + " at " + call_site + ", global size ";
        for (cl_uint d = 0; d < call.dimensions; ++d) {
            std::size_t end = 0;
            for (const launch_part& part : call.parts) end = (std::max)(end, part.offset[d] + part.global[d]);
            description_ += (d != 0 ? " x " : "") + std::to_string(end - call.parts.front().offset[d]);
        }
        records_[current_].reset();
        write_entry(current_, description_ + ", during its check");
    }

    /// The check has accepted the launch, and the driver gets it next.
    void mark_enqueued() noexcept { write_entry(current_, description_); }

    /// The entry stays until the command of `enqueued` ends. That is null for a launch that was rejected.
    void end_launch(const history::record& enqueued) noexcept {
        records_[current_] = enqueued;
        if (!enqueued) write_entry(current_, {});
    }

    void remove_ended() noexcept {
        if (!is_enabled() || process_id_ != os::get_process_id()) return;
        for (std::size_t i = 0; i < entry_count; ++i) {
            const history::record record = records_[i].lock();
            if (record && !commands_->has_command_ended(*record)) continue;
            records_[i].reset();
            write_entry(i, {});
        }
    }

    /// Removes the file at a normal exit. It does not need the checker's mutex.
    void remove_file() const noexcept {
        if (process_id_ == os::get_process_id()) std::remove(path_.c_str());
    }

private:
    static constexpr std::size_t entry_count = 8;
    static constexpr std::size_t entry_size = 512;

    /// The mapping is never removed. `entries_` is null after a failure.
    void open_file() {
        entries_ = nullptr;
        records_ = {};
        path_ = run_directory_ + "/launches-XXXXXX";
#ifndef _WIN32
        if (const int descriptor = ::mkstemp(path_.data()); descriptor >= 0) {
            // On a full disk, a store into a sparse file would raise SIGBUS.
            const std::string zeros(entry_count * entry_size, '\0');
            void* const address = ::write(descriptor, zeros.data(), zeros.size()) == std::ssize(zeros)
                                      ? ::mmap(nullptr, zeros.size(), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                                      : MAP_FAILED;
            if (address != MAP_FAILED) entries_ = static_cast<char*>(address);
            ::close(descriptor);
        }
#endif
        process_id_ = os::get_process_id();
    }

    void write_entry(std::size_t index, std::string_view description) noexcept {
        if (entries_ == nullptr) return;
        char* const entry = entries_ + (index * entry_size);
        std::fill(entry + description.copy(entry, entry_size - 1), entry + entry_size, '\0');
    }

    std::string run_directory_;
    const history* commands_;
    std::string path_;
    /// The process that has created the file at `path_`.
    std::atomic<unsigned long> process_id_ = 0;
    char* entries_ = nullptr;
    std::array<std::weak_ptr<command_record>, entry_count> records_;
    /// The entry and the description of the launch between begin_launch() and end_launch().
    std::size_t current_ = 0;
    std::string description_;
};

} // namespace detail::layer
CLX_DETAIL_END
