#include "operations.hpp"

#include <clx/extras/cache.hpp>
#include <clx/extras/command_buffer.hpp>
#include <clx/extras/pinned.hpp>
#include <clx/extras/pool.hpp>
#include <clx/extras/stager.hpp>
#include <clx/extras/trace.hpp>
#include <clx/extras/tune.hpp>

namespace sweep::extra {

// One thread, so that the order of calls is deterministic.
constexpr clx::stager_options always_staged{.threads = 1, .min_bytes = 0};

constexpr tolerance caching{
    "new clGetPlatformInfo clGetDeviceInfo clGetContextInfo clGetProgramInfo clGetProgramBuildInfo "
    "clCreateProgramWithBinary clBuildProgram clCreateKernel clGetKernelInfo clGetKernelArgInfo",
    "failing to key, store or load an entry only loses the speed-up"};

clx::tune_launcher make_add_launcher(operation_fixture& f) {
    return [&f](const clx::submission& target, clx::kernel& add, const clx::ndrange& range) {
        return add.launch(target.forward(), range, f.a, f.b, f.c, 64U);
    };
}

/// Returns the error of `result` or of its first failed trial: tune() stores a trial's error in its table.
clx::result<void> check_trials(const clx::result<clx::tuning>& result) {
    if (!result) return result.error();
    for (const clx::tune_trial& trial : result->trials)
        if (!trial.time_ns) return trial.time_ns.error();
    return {};
}

// clang-format off
constexpr operation table[] = {
    {"pinned", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto memory, clx::pinned<float>::create(f.queue, f.count));
        return f.finish(f.a.read_borrowed(f.queue, memory));
    }},
    {"pool", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto pool, clx::pool::create(f.queue));
        CLX_TRY(pool.take<float>(8));
        return f.finish(pool.take<int>(8));
    }, {"new", "a pool that is out of memory retries once"}},
    {"stager", SWEEP_STEPS {
        CLX_TRY_ASSIGN(auto stager, clx::stager::create(f.queue, always_staged));
        CLX_TRY(stager.write(f.queue.after(f.events[0]), f.a, f.spare_host));
        return f.finish(stager.read(f.out_of_order_queue.signal(f.event), f.a, f.spare_host));
    }},
    {"cache hit", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto cache, clx::program_cache::open(f.paths->warm_cache));
        return f.finish(cache.build(f.context, fake::kernels));
    }, caching},
    {"cache miss", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto cache, clx::program_cache::open(f.paths->cache));
        return f.finish(cache.build(f.context, fake::kernels));
    }, caching, CL_SUCCESS, "libstdc++'s directory_iterator allocates inside noexcept functions"},
    {"tune",
     SWEEP(check_trials(clx::tune(f.queue, f.add, 64, make_add_launcher(f), {.repeats = 1, .max_local_sizes = 2})))},
    {"tune variants", SWEEP_STEPS {
        const clx::tune_variant variants[] = {{fake::kernels, clx::ndrange(64).local(8)}};
        return f.finish(check_trials(clx::tune(f.queue, variants, "add", make_add_launcher(f), {.repeats = 1})));
    }},
    {"command buffer", SWEEP_STEPS {
        CLX_TRY_ASSIGN(const auto commands, clx::command_buffer::record(f.queue, [&](clx::submission target) {
            return f.a.fill(target.forward(), 1.0F).and_then([&] {
                return f.add.launch(target.forward(), 64, f.a, f.b, f.c, 64U);
            });
        }));
        CLX_TRY(commands.launch(f.queue));
        return f.finish(commands.launch(f.out_of_order_queue.after(f.events[0]).signal(f.event)));
    }},
    {"trace", SWEEP_STEPS {
        clx::trace trace;
        CLX_TRY(trace.name_queue(f.queue, "a queue with a long name"));
        CLX_TRY(trace.record(f.queue, "a command with a long label", f.events[0]));
        CLX_TRY(trace.summary());
        return f.finish(trace.save(f.paths->output));
    }},
};
// clang-format on

} // namespace sweep::extra

std::span<const sweep::operation> sweep::get_extra_operations() {
    return extra::table;
}
