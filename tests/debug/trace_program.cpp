// A program for trace_termination.cmake. It makes some fills, and then ends, forks or starts itself as its first
// argument says.
#include <clx/clx.hpp>

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>

namespace {

struct fill_fixture {
    clx::context context = clx::context::create().value();
    clx::queue queue = clx::queue::create(context).value();
    clx::buffer<int> data = clx::buffer<int>::create(context, 16).value();

    void fill(int fill_count) const {
        for (int i = 0; i < fill_count; ++i) data.fill(queue, i).value();
    }
};

/// The child makes two fills in a context of its own, or runs `program`, which does the same.
void run_child(char* program) {
    if (fork() == 0) {
        if (program != nullptr) execl(program, program, "child", nullptr);
        fill_fixture().fill(2);
        std::exit(0);
    }
    wait(nullptr);
}

void use_plugin(const fill_fixture& fixture, const char* path) {
    void* const library = dlopen(path, RTLD_NOW);
    const clx::source_location location = *static_cast<const clx::source_location*>(dlsym(library, "plugin_location"));
    fixture.data.fill({fixture.queue, location}, 1).value();
    dlclose(library);
    std::printf("unloaded: %d\n", dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr ? 1 : 0);
    static_cast<void>(fixture.data.read(clx::queue::create(fixture.context).value()));
}

} // namespace

int main(int /*argc*/, char** argv) {
    const std::string_view mode = argv[1];
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    if (mode == "abort-at-start") std::abort();
    if (mode == "fork") run_child(nullptr);
    // Khronos's loader cuts this variable down to its first driver, in place, and a child needs all of it.
    const std::string drivers = clx::detail::get_environment_variable("OCL_ICD_FILENAMES");
    const fill_fixture fixture;
    if (!drivers.empty()) setenv("OCL_ICD_FILENAMES", drivers.c_str(), 1);
    fixture.fill(mode == "child" ? 2 : 5);
    if (mode == "signal") {
        // It never waits through clx, which would write the trace.
        fixture.queue.flush().value();
        std::this_thread::sleep_for(std::chrono::seconds(1));
        std::raise(SIGKILL);
    }
    if (mode == "abort-after-read") {
        fixture.data.read(fixture.queue).value();
        std::abort();
    }
    fixture.queue.finish().value();
    if (mode == "abort") std::abort();
    if (mode == "exec") run_child(argv[0]);
    if (mode == "plugin") use_plugin(fixture, argv[2]);
    if (mode == "full") {
        const rlimit few_bytes{2000, 2000};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &few_bytes);
        fixture.fill(100);
    }
}
