// Collects one command's diagnostics: an error that rejects it, warnings, and skipped checks.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/messages.hpp>
#include <clx/extras/detail/layer/checks/report.hpp>
#include <clx/extras/detail/layer/thread_state.hpp>

#include <concepts>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// A record of diagnostic.hpp, with a format_message overload in messages.hpp.
template <class Record>
concept diagnostic_record =
    is_diagnostic_kind(Record::kind) && requires(const Record& record, const std::string& command) {
        { format_message(record, command) } -> std::same_as<std::string>;
    };

/// Its lifetime is that of the intercepted call.
class diagnostic_sink {
public:
    /// `kernel` is empty for a command that is not a launch, which `display_name` then names.
    diagnostic_sink(report& out, std::string_view kernel, const char* display_name, std::string call_site)
        : report_(&out), kernel_(kernel),
          name_(kernel.empty() ? std::string(display_name) : "kernel '" + kernel_ + "'"),
          call_site_(std::move(call_site)) {}

    /// "kernel 'add'" or "fill".
    [[nodiscard]] const std::string& get_command_name() const noexcept { return name_; }
    /// "main.cpp:12".
    [[nodiscard]] const std::string& get_call_site() const noexcept { return call_site_; }
    [[nodiscard]] bool ignores(std::string_view kind) const noexcept {
        return report_->get_ignored_kinds().has(kind, kernel_);
    }
    /// Whether the remaining checks are skipped.
    [[nodiscard]] bool skips_remaining_checks() const noexcept { return !error_.empty() || failure_.has_error(); }
    /// Whether the command fails too.
    [[nodiscard]] bool rejects_command() const noexcept {
        return (!error_.empty() && !report_->keeps_going()) || failure_.has_error();
    }

    /// Reports the proved defect `record`. The command fails with its first error. Returns false if the kind is
    /// ignored.
    template <diagnostic_record Record>
    bool error(const Record& record) {
        if (ignores(Record::kind)) return false;
        if (error_.empty()) {
            error_ = format_with_kind(record);
            error_kind_ = Record::kind;
        }
        return true;
    }

    /// Reports `record`, which a valid program could also cause. It is printed once per call site, command and `topic`.
    template <diagnostic_record Record>
    void warning(const Record& record, std::string_view topic = {}) {
        if (!ignores(Record::kind))
            report_->add_warning(Record::kind, call_site_, name_ + std::string(topic), format_with_kind(record));
    }

    /// Sets a `line` to print below the command's diagnostics.
    void add_note(std::string line) { note_ = std::move(line); }

    /// Adds to the kernel's line in the summary.
    void skip(skipped_check skipped) { skipped_checks_.push_back(std::move(skipped)); }

    /// Records the internal failure `failed`, after which the command continues unchecked.
    void skip(const internal_failure& failed) { skip({skipped_check::everything, failed.format_reason()}); }

    /// Records the internal failure `failed`, after which the command fails with the driver's code.
    void fail(const internal_failure& failed) noexcept { failure_ = failed; }

    /// Reports the command, once, and returns the code for its caller.
    cl_int finalize(bool is_launch) {
        if (failure_.has_error()) skip(failure_);
        if (is_launch || !skipped_checks_.empty()) report_->add_command(name_, is_launch, call_site_, skipped_checks_);
        if (!error_.empty()) {
            report_->add_error(error_kind_, call_site_, name_, error_);
            std::snprintf(current_thread.last_message, sizeof current_thread.last_message, "%s", error_.c_str());
        }
        if (!note_.empty()) report_->add_line(note_);
        return !error_.empty() && !report_->keeps_going() ? errc::check_failed : failure_.code;
    }

private:
    template <diagnostic_record Record>
    [[nodiscard]] std::string format_with_kind(const Record& record) const {
        return format_message(record, name_) + " [" + std::string(Record::kind) + "]";
    }

    report* report_;
    std::string kernel_;
    std::string name_;
    std::string call_site_;
    std::string note_;
    std::string error_;
    std::string_view error_kind_;
    internal_failure failure_;
    std::vector<skipped_check> skipped_checks_;
};

} // namespace detail::layer
CLX_DETAIL_END
