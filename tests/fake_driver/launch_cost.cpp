// launch_cost VARIANT COUNT launches a kernel of four arguments COUNT times, for launch_cost.cmake to count the
// instructions. Both versions access their objects through a pointer, and check every status.
#include <clx/clx.hpp>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

struct launch_fixture {
    clx::context context = clx::context::create().value();
    clx::queue queue = clx::queue::create(context).value();
    clx::queue other_queue = clx::queue::create(context).value();
    clx::program program =
        clx::program::build(context, "kernel void add(global const float* a, global const float* b, global float* c,"
                                     "                uint n) {"
                                     "    size_t i = get_global_id(0);"
                                     "    if (i < n) c[i] = a[i] + b[i];"
                                     "}")
            .value();
    clx::kernel add = clx::kernel::create(program, "add").value();
    clx::buffer<float> a = clx::buffer<float>::create(context, 1024).value();
    clx::buffer<float> b = clx::buffer<float>::create(context, 1024).value();
    clx::buffer<float> c = clx::buffer<float>::create(context, 1024).value();
    clx::event ready;
    clx::svm<float> svm = clx::svm<float>::create(context, 1024).value();
};

struct raw_handles {
    cl_command_queue queue;
    cl_kernel add;
    cl_mem a, b, c;
    cl_event ready;
    void* svm;
};

enum class launch_option : unsigned char { none, wait, local, offset, svm };

template <launch_option Option>
[[gnu::noinline]] bool launch_with_c(const raw_handles& raw, std::size_t n) {
    const std::size_t local_size = 64;
    constexpr bool has_wait = Option == launch_option::wait;
    const auto count = static_cast<cl_uint>(n);
    return (Option == launch_option::svm ? clSetKernelArgSVMPointer(raw.add, 0, raw.svm)
                                         : clSetKernelArg(raw.add, 0, sizeof(cl_mem), &raw.a)) == CL_SUCCESS &&
           clSetKernelArg(raw.add, 1, sizeof(cl_mem), &raw.b) == CL_SUCCESS &&
           clSetKernelArg(raw.add, 2, sizeof(cl_mem), &raw.c) == CL_SUCCESS &&
           clSetKernelArg(raw.add, 3, sizeof count, &count) == CL_SUCCESS &&
           clEnqueueNDRangeKernel(raw.queue, raw.add, 1, Option == launch_option::offset ? &n : nullptr, &n,
                                  Option == launch_option::local ? &local_size : nullptr, has_wait ? 1 : 0,
                                  has_wait ? &raw.ready : nullptr, nullptr) == CL_SUCCESS;
}

template <launch_option Option>
[[gnu::noinline]] bool launch_with_clx(launch_fixture& fixture, std::size_t n) {
    const auto count = static_cast<cl_uint>(n);
    if constexpr (Option == launch_option::wait)
        return fixture.add.launch(fixture.queue.after(fixture.ready), n, fixture.a, fixture.b, fixture.c, count)
            .has_value();
    else if constexpr (Option == launch_option::local)
        return fixture.add
            .launch(fixture.queue, clx::ndrange(n).local(64).padded(), fixture.a, fixture.b, fixture.c, count)
            .has_value();
    else if constexpr (Option == launch_option::offset)
        return fixture.add.launch(fixture.queue, clx::ndrange(n).offset(n), fixture.a, fixture.b, fixture.c, count)
            .has_value();
    else if constexpr (Option == launch_option::svm)
        return fixture.add.launch(fixture.queue, n, fixture.svm, fixture.b, fixture.c, count).has_value();
    else
        return fixture.add.launch(fixture.queue, n, fixture.a, fixture.b, fixture.c, count).has_value();
}

/// Commands that do not take the fast path.
[[gnu::noinline]] bool run_other_commands(launch_fixture& fixture, std::size_t n) {
    float host[4] = {};
    const auto count = static_cast<cl_uint>(n);
    return fixture.a.write(fixture.queue, host) && fixture.a.fill(fixture.queue.signal(fixture.ready), 1.0F) &&
           fixture.a.copy_to(fixture.queue, fixture.b) &&
           fixture.add.launch(fixture.other_queue.after(fixture.ready), n + 1, fixture.a, fixture.b, fixture.c,
                              count) &&
           fixture.add.set_arg(3, count) && fixture.a.migrate(fixture.queue) && fixture.a.read(fixture.queue, host) &&
           fixture.ready.wait() && fixture.queue.finish();
}

template <auto Launch, class Objects>
int repeat_launch(Objects& objects, long count) {
    const volatile std::size_t size = std::size_t{1} << 20U;
    for (long i = 0; i < count; ++i)
        if (!Launch(objects, size)) return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view variant = argc == 3 ? argv[1] : "";
    const long count = argc == 3 ? std::strtol(argv[2], nullptr, 10) : 0;
    launch_fixture fixture;
    clx::marker(fixture.queue.signal(fixture.ready)).value();
    if (!fixture.add.is_checked()) return EXIT_FAILURE;
    const raw_handles raw{fixture.queue.get(), fixture.add.get(),   fixture.a.get(),  fixture.b.get(),
                          fixture.c.get(),     fixture.ready.get(), fixture.svm.get()};
    if (variant == "c") return repeat_launch<launch_with_c<launch_option::none>>(raw, count);
    if (variant == "c-wait") return repeat_launch<launch_with_c<launch_option::wait>>(raw, count);
    if (variant == "c-local") return repeat_launch<launch_with_c<launch_option::local>>(raw, count);
    if (variant == "c-offset") return repeat_launch<launch_with_c<launch_option::offset>>(raw, count);
    if (variant == "c-svm") return repeat_launch<launch_with_c<launch_option::svm>>(raw, count);
    if (variant == "clx") return repeat_launch<launch_with_clx<launch_option::none>>(fixture, count);
    if (variant == "clx-wait") return repeat_launch<launch_with_clx<launch_option::wait>>(fixture, count);
    if (variant == "clx-local") return repeat_launch<launch_with_clx<launch_option::local>>(fixture, count);
    if (variant == "clx-offset") return repeat_launch<launch_with_clx<launch_option::offset>>(fixture, count);
    if (variant == "clx-svm") return repeat_launch<launch_with_clx<launch_option::svm>>(fixture, count);
    if (variant == "commands") return repeat_launch<run_other_commands>(fixture, count);
    std::fputs("usage: launch_cost {c|clx}[-wait|-local|-offset|-svm]|commands COUNT\n", stderr);
    return EXIT_FAILURE;
}
