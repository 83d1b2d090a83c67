// The interface of unit.cpp, which is compiled once for each of these objects, each time with different settings.
#pragma once

struct unit {
    /// Calls error() on a successful result if `reads_error`, else value() on a failed one.
    void (*misuse_result)(bool reads_error);
    bool (*has_platform)();
    bool (*can_call_opencl_3)();
};

extern const unit default_settings, no_exceptions, dynamic, old_target;
