#include "unit.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

namespace {

void expect_true(bool condition, const char* expectation) {
    if (condition) return;
    std::fprintf(stderr, "expectation failed: %s\n", expectation);
    std::_Exit(1);
}

bool reads_error = false;

bool throws_on_misuse(const unit& tested_unit) {
    try {
        tested_unit.misuse_result(reads_error);
    } catch (const std::exception&) {
        return true;
    }
    return false;
}

} // namespace

int main(int argc, char** /*argv*/) {
    reads_error = argc > 1;
    expect_true(throws_on_misuse(default_settings) && throws_on_misuse(dynamic) && throws_on_misuse(old_target),
                "the units with exceptions throw");

    expect_true(default_settings.has_platform() && no_exceptions.has_platform() && old_target.has_platform(),
                "the linked units use the linked library");
    expect_true(!dynamic.has_platform(), "the dynamic unit uses CLX_OPENCL_LIBRARY, which names no file");

    expect_true(!old_target.can_call_opencl_3(), "the unit built for OpenCL 1.2 calls nothing newer");
    expect_true(default_settings.can_call_opencl_3() == no_exceptions.can_call_opencl_3(),
                "the units built for OpenCL 3.0 agree");

    std::signal(SIGABRT, [](int /*signal*/) { std::_Exit(0); });
    throws_on_misuse(no_exceptions);
    expect_true(false, "the unit without exceptions aborts");
}
