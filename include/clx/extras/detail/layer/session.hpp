// The layer's state in one process: its settings, its object tables, the check and the trace.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/checker.hpp>
#include <clx/extras/detail/layer/checks/deep/setup.hpp>
#include <clx/extras/detail/layer/checks/launch_steps.hpp>
#include <clx/extras/detail/layer/settings.hpp>
#include <clx/extras/detail/layer/trace/tracer.hpp>
#include <clx/extras/detail/support.hpp>

#include <atomic>
#include <concepts>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

class session;

/// The session that the interceptors use. While it is null they only forward.
inline std::atomic<session*> current_session = nullptr;

class session {
public:
    /// Starts the process's session, unless it has one. That is never destroyed, because the program's own static
    /// objects may still make calls.
    static session& start() {
        static session* const process_session = [] {
            auto* const started = new session(read_settings());
            started->is_process_session_ = true;
            current_session = started;
            os::call_in_forked_child([] { start().reset_after_fork(); });
            std::atexit([] { start().finish(); });
            return started;
        }();
        return *process_session;
    }

    explicit session(settings configuration) : settings_(std::move(configuration)), report_(settings_) {
        std::vector<launch_step> steps = make_launch_steps();
        if (settings_.check == "1" || settings_.check == "deep")
            settings_error_ = report_.get_ignored_kinds().get_error_message();
        else if (settings_.has_check())
            settings_error_ = "CLX_CHECK='" + settings_.check +
                              "' is invalid: expected 1 or deep to enable the check, or 0 or empty to disable it";
        if (settings_.check == "deep" && settings_error_.empty()) settings_error_ = deep::add_step(report_, steps);
        create_marker_file(settings_.run_directory, "intercepted");
        if (!settings_error_.empty()) {
            std::fprintf(settings_.out, "%s\n", settings_error_.c_str());
            create_marker_file(settings_.run_directory, "error");
        } else if (settings_.has_check()) {
            checker_.emplace(report_, objects_, std::move(steps), settings_.run_directory);
        }
        open_trace();
    }

    [[nodiscard]] object_tables& get_objects() noexcept { return objects_; }
    [[nodiscard]] report& get_report() noexcept { return report_; }
    /// Null without the check.
    [[nodiscard]] checker* get_checker() noexcept { return checker_ ? &*checker_ : nullptr; }
    /// Null without the trace.
    [[nodiscard]] tracer* get_tracer() const noexcept { return tracer_; }
    /// Why the variables cannot be used, or an empty string. No queue can be created then.
    [[nodiscard]] const std::string& get_settings_error() const noexcept { return settings_error_; }

    /// Runs the layer's own `body`, and returns false if host memory ran out in it. The check has then missed a part
    /// of what happened.
    template <std::invocable Body>
    bool run_guarded(Body body) noexcept {
        const bool has_returned = discard(catch_bad_alloc({}, [&] {
            body();
            return status::ok;
        }));
        if (!has_returned && checker_) checker_->discard_tracking({"allocation", CL_OUT_OF_HOST_MEMORY});
        return has_returned;
    }

    /// Call it before a queue is created. A forked child's first queue starts a trace and a summary of its own.
    void prepare_queue() {
        // The driver is loaded now, so this ends the trace before the driver ends.
        if (is_process_session_ && !has_seen_queue_.exchange(true)) std::atexit([] { start().end_trace(); });
        if (!is_new_child_.exchange(false)) return;
        report_.reset();
        open_trace();
    }

    /// Ends the trace, and prints the check's summary.
    void finish() noexcept {
        end_trace();
        if (!checker_ || is_new_child_) return;
        // Where both go to one file, the summary comes last.
        std::fflush(stdout);
        run_guarded([&] {
            checker_->finish();
            report_.print_summary();
        });
    }

private:
    void open_trace() {
        if (settings_.trace_path.empty()) return;
        own_tracer_ = std::make_unique<tracer>(settings_);
        if (own_tracer_->get_file().is_open()) tracer_ = own_tracer_.get();
    }

    void end_trace() noexcept {
        const layer_scope scope;
        if (tracer* const active_tracer = tracer_) run_guarded([&] { active_tracer->finish(); });
    }

    /// A forked child has none of its parent's threads, and their locks may be held, so the parent's tracer is not
    /// touched again.
    void reset_after_fork() noexcept {
        if (tracer* const inherited = tracer_.exchange(nullptr)) {
            inherited->get_file().abandon();
            parents_tracer_ = own_tracer_.release();
        }
        is_new_child_ = true;
    }

    settings settings_;
    report report_;
    object_tables objects_;
    std::optional<checker> checker_;
    std::string settings_error_;
    std::unique_ptr<tracer> own_tracer_;
    /// The same while its file is open, for any thread to read.
    std::atomic<tracer*> tracer_ = nullptr;
    /// Kept so that a leak checker does not report it.
    tracer* parents_tracer_ = nullptr;
    std::atomic<bool> is_new_child_ = false;
    std::atomic<bool> has_seen_queue_ = false;
    bool is_process_session_ = false;
};

} // namespace detail::layer
CLX_DETAIL_END
