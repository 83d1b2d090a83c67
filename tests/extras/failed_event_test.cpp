// A call that consists of several commands must fail as a unit when an event in its wait list fails.
#include "device.hpp"

#include <clx/extras/algorithms.hpp>
#include <clx/extras/command_buffer.hpp>
#include <clx/extras/detail/algorithms/workspace.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <string>

namespace failed_event_test {

using test::require_ok;
using int_buffer = clx::buffer<int>;
using void_result = clx::result<void>;

constexpr std::size_t count = std::size_t{3} * 16411; // a launch of this size is split

std::vector<int> make_shuffled_values() {
    std::vector<int> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<int>(i * 7919 % 1000) + 1;
    return values;
}

struct named_call {
    std::string name;
    std::function<void_result(const clx::submission&, const int_buffer&)> start;
};

struct started_call {
    std::string name;
    clx::queue queue;
    int_buffer data;
    clx::event completion_event;
};

TEST_CASE("failed_event: skips every command of a multi-command call") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind cannot wait for a user event");
    // A driver may invalidate the whole context after a failed command.
    const clx::context context = require_ok(clx::context::create(test::get_device()));
    const clx::queue read_queue = require_ok(clx::queue::create(context));
    const auto program =
        require_ok(clx::program::build(context, "kernel void add(global int* a) { ++a[get_global_id(0)]; }"));
    clx::kernel add = require_ok(clx::kernel::create(program, "add"));
    clx::algorithms algorithms = require_ok(clx::algorithms::create(context));

    const auto replay = [&](const clx::submission& target, const int_buffer& data) -> void_result {
        const auto steps = [&](clx::submission step_target) -> void_result {
            CLX_TRY(add.launch(step_target.forward(), 256, data));
            CLX_TRY(add.launch(step_target.forward(), count, data));
            CLX_TRY(data.fill(step_target.forward(), 7, 0, 3));
            return data.copy_to(step_target.forward(), data, 0, 3, 3);
        };
        return require_ok(clx::command_buffer::record(target.queue(), steps)).launch(target.forward());
    };
    using triple = std::array<int, 3>;
    const std::vector<named_call> calls{
        {"fill",
         [](const clx::submission& target, const int_buffer& data) {
             return require_ok(data.as<triple>()).fill(target.forward(), {1, 2, 3});
         }},
        {"launch", [&](const clx::submission& target,
                       const int_buffer& data) { return add.launch(target.forward(), count, data); }},
        {"replay", replay},
        {"sort", [&](const clx::submission& target,
                     const int_buffer& data) { return algorithms.sort(target.forward(), data); }},
        {"sort by computed keys",
         [&](const clx::submission& target, const int_buffer& data) {
             return algorithms.sort_by_key(target.forward(),
                                           clx::computed<cl_uchar>(count, "d[i]", clx::arg("d", data)), data);
         }},
        {"top_k",
         [&](const clx::submission& target, const int_buffer& data) {
             return algorithms.top_k(target.forward(), clx::part(data, 8), clx::part(data, 0, 4),
                                     clx::part(data, 4, 4));
         }},
        {"sort with a comparator",
         [&](const clx::submission& target, const int_buffer& data) {
             return algorithms.sort(target.forward(), data, clx::compare("a > b"));
         }},
        {"merge",
         [&](const clx::submission& target, const int_buffer& data) {
             const clx::computed<int> keys(count / 2, "i");
             return algorithms.merge(target.forward(), keys, keys, data);
         }},
        {"histogram",
         [&](const clx::submission& target, const int_buffer& data) {
             return algorithms.histogram(target.forward(), clx::computed<int>(count, "i"), data);
         }},
        {"scan", [&](const clx::submission& target, const int_buffer& data) {
             return algorithms.inclusive_scan(target.forward(), data, data);
         }}};

    const std::vector<int> initial_values = make_shuffled_values();
    const clx::event blocking_event = require_ok(clx::event::create_user(context));
    const clx::queue other_queue = require_ok(clx::queue::create(context));
    const int_buffer other_buffer = require_ok(int_buffer::create(context, initial_values));
    clx::event dependent_event;
    require_ok(other_buffer.fill(other_queue.after(blocking_event).signal(dependent_event), 0));

    std::vector<started_call> started;
    for (const named_call& call : calls) {
        for (const cl_command_queue_properties order :
             std::array<cl_command_queue_properties, 2>{0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
            // Any failed command corrupts an out-of-order queue of Intel's runtime, from C too.
            if (!test::supports_queue_properties(order) || (order != 0 && test::is_driver("Intel"))) continue;
            // An indirect call depends on the blocking event only through another command.
            for (const bool is_indirect : {false, true}) {
                started_call started_entry{call.name + (order != 0 ? ", out of order" : "") +
                                               (is_indirect ? ", indirect" : ""),
                                           require_ok(clx::queue::create(context, order)),
                                           require_ok(int_buffer::create(context, initial_values)),
                                           {}};
                require_ok(call.start(started_entry.queue.after(is_indirect ? dependent_event : blocking_event)
                                          .signal(started_entry.completion_event),
                                      started_entry.data));
                // The next call must not wait for this one, or it would fail for that reason alone.
                algorithms.release_scratch();
                clx::detail::access<clx::algorithms>::get_workspace(algorithms).last_use = {};
                started.push_back(std::move(started_entry));
            }
        }
    }

    // The second sort waits for the scratch memory of the first.
    started_call second{"sort after another",
                        require_ok(clx::queue::create(context)),
                        require_ok(int_buffer::create(context, initial_values)),
                        {}};
    require_ok(algorithms.sort(other_queue.after(blocking_event), other_buffer));
    require_ok(algorithms.sort(second.queue.signal(second.completion_event), second.data));
    started.push_back(std::move(second));

    require_ok(blocking_event.set_status(-5));
    for (const started_call& started_entry : started) {
        INFO(started_entry.name);
        test::expect_error(started_entry.completion_event.wait(), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        static_cast<void>(started_entry.queue.finish());
        CHECK((require_ok(started_entry.data.read(read_queue)) == initial_values));
    }

    const int_buffer fresh_buffer = require_ok(int_buffer::create(context, initial_values));
    require_ok(algorithms.sort(read_queue, fresh_buffer));
    std::vector<int> sorted = initial_values;
    std::sort(sorted.begin(), sorted.end());
    CHECK((require_ok(fresh_buffer.read(read_queue)) == sorted));
}

} // namespace failed_event_test
