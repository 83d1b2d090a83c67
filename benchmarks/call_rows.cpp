// The calls of events, queries, kernels and programs, each beside the same work in the C API.
#include "call_fixture.hpp"

#include <cstring>
#include <memory>

namespace bench {
namespace {

/// Stores in `f.value` the parameter count of `kernel`, and releases it.
void release_kernel(call_fixture& f, cl_kernel kernel) {
    cl_uint parameter_count = 0;
    check_status(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof parameter_count, &parameter_count, nullptr));
    f.value = parameter_count;
    check_status(clReleaseKernel(kernel));
}

void add_event_calls() {
    add_call(
        "wait",
        [](call_fixture& f) -> call_pair {
            return {[&f] {
                        cl_event filled = nullptr;
                        fill_with_c(f, f.queue.get(), nullptr, &filled);
                        check_status(clWaitForEvents(1, &filled));
                        check_status(clReleaseEvent(filled));
                    },
                    [&f] {
                        clx::event filled;
                        f.destination.fill(f.queue.signal(filled), fill_value).value();
                        filled.wait().value();
                    },
                    f.expect_contents(f.destination, elements(f.count, fill_value))};
        },
        20, 101);
    add_call(
        "two_queues",
        [](call_fixture& f) -> call_pair {
            const auto other = std::make_shared<clx::queue>(clx::queue::create(f.context).value());
            return {[&f, other] {
                        cl_event filled = nullptr;
                        fill_with_c(f, other->get(), nullptr, &filled);
                        check_status(clFlush(other->get()));
                        read_with_c(f, f.queue.get(), f.destination.get(), &filled);
                        check_status(clReleaseEvent(filled));
                    },
                    [&f, other] {
                        clx::event filled;
                        f.destination.fill(other->signal(filled), fill_value).value();
                        f.destination.read(f.queue.after(filled), f.output).value();
                    },
                    [&f] { return f.output == elements(f.count, fill_value); }};
        },
        20, 101);
    add_call(
        "user_event",
        [](call_fixture& f) -> call_pair {
            return {[&f] {
                        const cl_event ready = create_checked(clCreateUserEvent, f.context.get());
                        fill_with_c(f, f.queue.get(), &ready, nullptr);
                        check_status(clSetUserEventStatus(ready, CL_COMPLETE));
                        check_status(clReleaseEvent(ready));
                    },
                    [&f] {
                        const auto ready = clx::event::create_user(f.context).value();
                        f.destination.fill(f.queue.after(ready), fill_value).value();
                        ready.set_status(CL_COMPLETE).value();
                    },
                    f.expect_contents(f.destination, elements(f.count, fill_value))};
        },
        20, 101);
}

void add_queries() {
    add_call("query_number", [](call_fixture& f) -> call_pair {
        return {
            [&f] { check_status(clGetMemObjectInfo(f.source.get(), CL_MEM_SIZE, sizeof f.value, &f.value, nullptr)); },
            [&f] { f.value = f.source.info<CL_MEM_SIZE>().value(); }, f.expect_value(f.byte_count)};
    });
    add_call("query_string", [](call_fixture& f) -> call_pair {
        const clx::device device = f.queue.device();
        return {[&f, device] {
                    std::size_t size = 0;
                    check_status(clGetDeviceInfo(device.get(), CL_DEVICE_NAME, 0, nullptr, &size));
                    std::string name(size, '\0');
                    check_status(clGetDeviceInfo(device.get(), CL_DEVICE_NAME, size, name.data(), nullptr));
                    f.value = std::strlen(name.c_str());
                },
                [&f, device] { f.value = device.info<CL_DEVICE_NAME>().value().size(); },
                f.expect_value(device.info<CL_DEVICE_NAME>().value().size())};
    });
}

void add_kernel_calls(bool has_clone) {
    add_call(
        "kernel",
        [](call_fixture& f) -> call_pair {
            f.create_kernel();
            return {[&f] { release_kernel(f, create_checked(clCreateKernel, f.program.get(), "scale")); },
                    [&f] { f.value = clx::kernel::create(f.program, "scale").value().parameters().size(); },
                    f.expect_value(4)};
        },
        100);
    // Each call creates a kernel that the program has not had yet, whose signature clx must read.
    constexpr int first_round_count = 21;
    add_call(
        "kernel_first",
        [](call_fixture& f) -> call_pair {
            std::string code;
            for (int i = 0; i < 2 * (first_round_count + 1); ++i)
                code +=
                    std::string(scale_source).replace(std::strlen("kernel void "), 0, "k" + std::to_string(i) + "_");
            f.program = clx::program::build(f.context, code).value();
            const auto get_next_name = [index = std::make_shared<int>()] {
                return "k" + std::to_string((*index)++) + "_scale";
            };
            return {[&f, get_next_name] {
                        release_kernel(f, create_checked(clCreateKernel, f.program.get(), get_next_name().c_str()));
                    },
                    [&f, get_next_name] {
                        f.value = clx::kernel::create(f.program, get_next_name()).value().parameters().size();
                    },
                    f.expect_value(4)};
        },
        1, first_round_count);
    if (has_clone)
        add_call(
            "clone",
            [](call_fixture& f) -> call_pair {
                f.create_kernel();
                return {[&f] { release_kernel(f, create_checked(clCloneKernel, f.kernel.get())); },
                        [&f] { f.value = f.kernel.clone().value().parameters().size(); }, f.expect_value(4)};
            },
            100);
    // The verified runs fill the driver's cache.
    add_call(
        "build",
        [](call_fixture& f) -> call_pair {
            return {[&f] {
                        const char* code = scale_source;
                        const cl_program program =
                            create_checked(clCreateProgramWithSource, f.context.get(), 1U, &code, nullptr);
                        check_status(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
                        release_kernel(f, create_checked(clCreateKernel, program, "scale"));
                        check_status(clReleaseProgram(program));
                    },
                    [&f] {
                        const auto program = clx::program::build(f.context, scale_source).value();
                        f.value = clx::kernel::create(program, "scale").value().parameters().size();
                    },
                    f.expect_value(4)};
        },
        1, 7);
}

} // namespace

void add_call_rows(const environment& env) {
    add_memory_call_rows(env);
    add_event_calls();
    add_queries();
    add_kernel_calls(env.queue.device().info<CL_DEVICE_VERSION>().value() >= "OpenCL 2.1");
}

} // namespace bench
