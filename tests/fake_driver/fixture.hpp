// A test's connection to the fake driver.
#pragma once

#include "control.hpp"

namespace fake {

/// Configures the driver with `platforms` (see control.hpp). The destructor checks that the test leaked no object and
/// caused no fault.
class fixture {
public:
    explicit fixture(const char* platforms = "gpu");
    fixture(const fixture&) = delete;
    fixture& operator=(const fixture&) = delete;
    ~fixture();

    const control* operator->() const { return control_; }

private:
    const control* control_;
};

/// Sets the environment variable `name` to `value`. The destructor sets it to the empty string.
class scoped_variable {
public:
    scoped_variable(const char* name, const char* value);
    scoped_variable(const scoped_variable&) = delete;
    scoped_variable& operator=(const scoped_variable&) = delete;
    ~scoped_variable();

private:
    const char* name_;
};

} // namespace fake
