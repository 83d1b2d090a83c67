// A small program for the scripts in this directory. With `overrun-global` it writes out of bounds three
// times, and discards the results.
#include <clx/clx.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace {

clx::result<void> run(bool has_overrun) {
    constexpr std::size_t count = 4099; // a launch that may be split
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY_ASSIGN(const auto other, clx::queue::create(context));
    CLX_TRY_ASSIGN(const auto program,
                   clx::program::build(context, "kernel void increment(global int* a) { a[get_global_id(0)] += 1; }"));
    CLX_TRY_ASSIGN(auto increment, clx::kernel::create(program, "increment"));
    CLX_TRY_ASSIGN(const auto data, clx::buffer<int>::create(context, count));
    std::printf("timer: %d\n", queue.device().info<CL_DEVICE_PROFILING_TIMER_RESOLUTION>() == 0U ? 0 : 1);
    clx::event filled;
    CLX_TRY(data.fill(other.signal(filled), 0));
    for (int i = 0; i < 3; ++i)
        static_cast<void>(increment.launch(queue.after(filled), count + (has_overrun ? 5 : 0), data));
    // More than the trace writes at a time.
    for (int i = 0; i < 300; ++i) CLX_TRY(clx::barrier(queue));
    CLX_TRY_ASSIGN(const std::vector<int> values, data.read(queue));
    // NVIDIA times none of these, and reuses the events of those above.
    CLX_TRY(data.migrate(queue));
    CLX_TRY(clx::marker(queue.after(filled)));
    CLX_TRY(data.map(queue.after(filled), CL_MAP_READ)); // clx's own marker for `filled` is not traced
    CLX_TRY(data.map(queue, CL_MAP_WRITE_INVALIDATE_REGION));
    std::printf("result: %d %d\n", values.front(), values.back());
    return {};
}

clx::result<void> acquire_uninitialized_lock() {
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY_ASSIGN(const auto program,
                   clx::program::build(context,
                                       "// It waits while the lock has the check's poison, whatever new memory holds.\n"
                                       "kernel void take(global int* lock) { while (atomic_or(lock, 0) == 37) {} }"));
    CLX_TRY_ASSIGN(auto take, clx::kernel::create(program, "take"));
    CLX_TRY_ASSIGN(const auto lock, clx::buffer<int>::create(context, 1));
    return take.launch(queue, 1, lock);
}

/// On a CPU device a write past local memory lands in this process's memory. NVIDIA traps it, and ends only this
/// process's use of the device.
bool traps_overruns(const clx::device& device) {
    const clx::result<std::string> platform = device.platform().info<CL_PLATFORM_NAME>();
    const bool traps = platform && platform->find("NVIDIA") != std::string::npos;
    if (!traps) std::puts("no trap");
    return traps;
}

clx::result<void> overrun_local_memory(bool runs_once) {
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    if (!traps_overruns(queue.device())) return {};
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, R"(
        kernel void overrun(global int* a, local int* tile, int start) {
            tile[start + get_local_id(0)] = a[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (start < 0) REPORT("%d", start);
            a[get_global_id(0)] = tile[start + 31 - get_local_id(0)];
        }
        kernel void valid_kernel(global int* a) { a[get_global_id(0)] += 1; })",
                                                           runs_once ? "-DREPORT=printf" : "-DREPORT(format,value)="));
    CLX_TRY_ASSIGN(auto overrun_kernel, clx::kernel::create(program, "overrun"));
    CLX_TRY_ASSIGN(auto valid_kernel, clx::kernel::create(program, "valid_kernel"));
    CLX_TRY_ASSIGN(const auto data, clx::buffer<int>::create(context, std::vector<int>(32)));
    const auto range = clx::ndrange(32).local(32);
    CLX_TRY(overrun_kernel.launch(queue, range, data, clx::local<int>(32), 0));
    const clx::result<void> result = overrun_kernel.launch(queue, range, data, clx::local<int>(32), 1 << 18);
    static_cast<void>(valid_kernel.launch(queue, range, data));
    return result;
}

/// Exits without its exit handlers, as after a crash. With `is_blocked`, its second launch has not completed by then.
clx::result<void> terminate_after_launch(bool is_blocked) {
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, "kernel void clear(global int* a) { *a = 0; }"));
    CLX_TRY_ASSIGN(auto clear, clx::kernel::create(program, "clear"));
    CLX_TRY_ASSIGN(const auto data, clx::buffer<int>::create(context, 1));
    CLX_TRY_ASSIGN(const auto user_event, clx::event::create_user(context));
    CLX_TRY(clear.launch(queue, 1, data));
    CLX_TRY(data.read(queue));
    if (is_blocked) CLX_TRY(clear.launch(queue.after(user_event), {1, 1}, data));
    std::_Exit(3);
}

clx::result<void> run_mode(std::string_view mode) {
    if (mode.starts_with("terminate")) return terminate_after_launch(mode == "terminate-in-launch");
    if (mode == "lock") return acquire_uninitialized_lock();
    if (mode.starts_with("overrun-local")) return overrun_local_memory(mode == "overrun-local-once");
    return run(mode == "overrun-global");
}

} // namespace

int main(int argc, char** argv) {
    const clx::result<void> result = run_mode(argc > 1 ? argv[1] : "");
    if (!result) std::printf("error: %s\n", result.error().message().c_str());
    return result ? 0 : 1;
}
