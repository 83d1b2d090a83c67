#include "fixture.hpp"

#include "host_memory.hpp"

#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace fake {
namespace {

// Opening the file that the loader opens returns the same instance of the driver. Linking it would shadow the loader.
const control* find_control() {
    const char* const file = std::getenv("CLX_FAKE_DRIVER");
    void (*symbol)() = nullptr;
#ifdef _WIN32
    if (const HMODULE library = file != nullptr ? LoadLibraryA(file) : nullptr)
        symbol = reinterpret_cast<void (*)()>(GetProcAddress(library, control_symbol));
#else
    if (void* const library = file != nullptr ? dlopen(file, RTLD_NOW | RTLD_LOCAL) : nullptr)
        symbol = reinterpret_cast<void (*)()>(dlsym(library, control_symbol));
#endif
    if (symbol != nullptr) return reinterpret_cast<const control* (*)()>(symbol)();
    std::fputs("CLX_FAKE_DRIVER does not name the fake driver. Run this program through ctest.\n", stderr);
    std::abort();
}

void set_variable(const char* name, const char* value) {
#ifdef _WIN32
    _putenv_s(name, value);
#else
    setenv(name, value, 1);
#endif
}

} // namespace

fixture::fixture(const char* platforms) : control_(find_control()) {
    REQUIRE(control_->set_platforms(platforms));
    control_->reset();
    host_memory::set_free_observer(control_->report_host_free);
}

fixture::~fixture() {
    control_->run_pending_commands();
    host_memory::set_free_observer(nullptr);
    CHECK(std::string(control_->get_faults()) == "");
    CHECK(control_->get_total_reference_count() == 0);
    CHECK(control_->get_object_count() == 0);
}

scoped_variable::scoped_variable(const char* name, const char* value) : name_(name) {
    set_variable(name, value);
}

scoped_variable::~scoped_variable() {
    set_variable(name_, "");
}

} // namespace fake
