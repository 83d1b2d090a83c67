// A command buffer, compared with the launches that it records.
#include "harness.hpp"

#include <clx/extras/command_buffer.hpp>

namespace bench {
namespace {

void measure_replay(benchmark::State& state, const environment& env) {
    constexpr cl_uint items = 256;
    constexpr cl_uint repeat_count = 100;
    const auto program =
        clx::program::build(env.context, "kernel void add(global uint* a, uint n) { a[get_global_id(0)] += n; }")
            .value();
    auto add = clx::kernel::create(program, "add").value();
    const auto data = clx::buffer<cl_uint>::create(env.context, items).value();
    const auto launches = [&](const clx::submission& target) -> clx::result<void> {
        for (cl_uint i = 1; i <= repeat_count; ++i) CLX_TRY(add.launch(target.queue(), items, data, i));
        return {};
    };
    const auto commands = clx::command_buffer::record(env.queue, launches).value();

    comparison row{"100 of 256 work-items", 501};
    row.candidates.push_back(
        {"launches", make_timed_run(env.queue, [&] { launches(env.queue).value(); }), repeat_count});
    row.candidates.push_back(
        {"clx", make_timed_run(env.queue, [&] { commands.launch(env.queue).value(); }), repeat_count});
    row.poison_output = [&] { data.fill(env.queue, 0U).value(); };
    row.is_correct = [&](const candidate& /*entry*/) {
        return data.read(env.queue).value() == std::vector<cl_uint>(items, repeat_count * (repeat_count + 1) / 2);
    };
    run_comparison(state, row);
}

} // namespace

void add_replay_rows() {
    add_row("replay", measure_replay);
}

} // namespace bench
