// Valid programs that resemble defects. CLX_CHECK must report no error, and change no result.
#include "solver_fixture.hpp"

#include <algorithm>
#include <atomic>

namespace checked::valid {

TEST_CASE("valid: kernels take effect once and buffer properties are unchanged") {
    const solver_fixture fixture;
    auto axpby = fixture.create_kernel("axpby");
    require_ok(fixture.spmv(fixture.queue));
    CHECK(require_ok(fixture.y.read(fixture.queue)) == test::iota<float>(n, 2));
    require_ok(axpby.launch(fixture.queue, n, factors{1, 1}, fixture.y, fixture.y));
    require_ok(axpby.launch(fixture.queue, n, factors{-1, 1}, fixture.x, fixture.y));
    CHECK(require_ok(fixture.y.read(fixture.queue)) == test::iota<float>(n, 3));

    const auto counts = test::create_buffer(std::vector<cl_uint>(3));
    for (int i = 0; i < 2; ++i)
        require_ok(fixture.create_kernel("count").launch(fixture.queue, 4, test::create_buffer<cl_uint>({2, 0, 2, 2}),
                                                         counts));
    CHECK(require_ok(counts.read(fixture.queue)) == std::vector<cl_uint>{2, 0, 6});
    CHECK(require_ok(fixture.y.info<CL_MEM_SIZE>()) == n * sizeof(float));
    CHECK(require_ok(fixture.y.info<CL_MEM_ASSOCIATED_MEMOBJECT>()) == nullptr);
}

TEST_CASE("valid: partly initialized buffers and copied padding") {
    const solver_fixture fixture;
    const auto part = fixture.create_uninitialized();
    const auto write_only = fixture.create_uninitialized(n, CL_MEM_WRITE_ONLY);
    require_ok(part.fill(fixture.queue, 2.0F, 0, 50));
    for (int i = 0; i < 20; ++i)
        require_ok(fixture.create_kernel("axpby").launch(fixture.queue, 50, factors{0, 1}, fixture.x, part));
    require_ok(fixture.create_kernel("copy").launch(fixture.queue, 50, part, write_only));
    CHECK(require_ok(write_only.read(fixture.queue))[49] == 2.0F);

    struct entry {
        cl_char tag;
        float value;
    };
    const auto entries = fixture.create_uninitialized<entry>();
    const auto moved = fixture.create_uninitialized<entry>();
    require_ok(fixture.create_kernel("tag").launch(fixture.queue, n, entries));
    require_ok(fixture.create_kernel("move").launch(fixture.queue, n, entries, moved));
    require_ok(fixture.create_kernel("total").launch(fixture.queue, n, moved, fixture.y));
    CHECK(require_ok(fixture.y.read(fixture.queue)) == std::vector<float>(n, 3));
}

TEST_CASE("valid: the fourth lane of a float3, also in a struct") {
    struct body {
        cl_float3 at;
    };
    const clx::queue queue = test::create_queue();
    const clx::program program = test::build_program(R"(
        typedef struct { float3 at; } body;
        kernel void set(global float3* a, global body* b) { a->x = a->y = a->z = b->at.x = b->at.y = b->at.z = 1; }
        kernel void scale(global float3* a, global body* b) { *a *= 2; b->at *= 3; })");
    const auto vectors = solver_fixture::create_uninitialized<cl_float3>(1);
    const auto bodies = solver_fixture::create_uninitialized<body>(1);
    for (const char* const name : {"set", "scale", "scale"})
        require_ok(require_ok(clx::kernel::create(program, name)).launch(queue, 1, vectors, bodies));
    CHECK(require_ok(vectors.read_one(queue, 0)).s[2] == 4.0F);
    CHECK(require_ok(bodies.read_one(queue, 0)).at.s[2] == 9.0F);
}

TEST_CASE("valid: interior and boundary writes on two queues") {
    const solver_fixture fixture;
    const clx::queue other = test::create_queue();
    auto assign = fixture.create_kernel("assign");
    require_ok(assign.launch(fixture.queue, n - 1, fixture.y, 1, 1U, 2.0F));
    require_ok(assign.launch(other, 1, fixture.y, 0, 1U, 7.0F));
    require_ok(assign.launch(fixture.queue, n - 1, fixture.y, 1, 1U, 3.0F));
    require_ok(other.finish());
    CHECK(require_ok(fixture.y.read_one(fixture.queue, 0)) == 7.0F);
    CHECK(require_ok(fixture.y.read_one(fixture.queue, 1)) == 3.0F);
}

TEST_CASE("valid: shared readers, disjoint slices and disjoint parts on two queues") {
    const solver_fixture fixture;
    const clx::queue other = test::create_queue();
    const auto whole = fixture.create_uninitialized(4096);
    auto copy = fixture.create_kernel("copy");
    auto assign = fixture.create_kernel("assign");
    require_ok(copy.launch(fixture.queue, n, fixture.x, require_ok(whole.slice(0, n))));
    require_ok(copy.launch(other, n, fixture.x, require_ok(whole.slice(2048, n))));
    CHECK(require_ok(fixture.x.read(other)).back() == 200.0F);
    require_ok(assign.launch(fixture.queue, 50, fixture.y, 0, 2U, 5.0F));
    require_ok(assign.launch(other, 50, fixture.y, 1, 2U, 6.0F));
    require_ok(fixture.y.fill(other, 7.0F, 150));
    const auto view = require_ok(fixture.y.map(test::create_queue(), CL_MAP_WRITE, 120, 10));
    require_ok(fixture.y.fill(fixture.queue, 8.0F, 100, 10));
    require_ok(other.finish());
    CHECK(require_ok(whole.read(fixture.queue))[2048 + n - 1] == 200.0F);
}

TEST_CASE("valid: host synchronization orders commands") {
    const solver_fixture fixture;
    const clx::queue other = test::create_queue();
    const clx::queue third = test::create_queue();
    clx::event done;
    std::atomic<bool> called = false;
    float value = 0;
    const auto expect_ordered_by = [&](const auto& wait) {
        require_ok(fixture.y.fill(fixture.queue.signal(done), ++value));
        wait();
        CHECK(require_ok(fixture.y.read(other)).back() == value);
    };
    expect_ordered_by([&] { require_ok(done.wait()); });
    expect_ordered_by([&] { require_ok(fixture.queue.finish()); });
    expect_ordered_by([&] { require_ok(fixture.x.read(fixture.queue)); });
    expect_ordered_by([&] { require_ok(fixture.x.read_async(third.after(done))); });
    expect_ordered_by([&] { require_ok(clx::marker(other.after(done))); });
    expect_ordered_by([&] { CHECK(test::wait_until([&] { return done.status() == CL_COMPLETE; })); });
    expect_ordered_by([&] {
        require_ok(fixture.queue.flush());
        CHECK(test::wait_until([&] { return done.info<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE; }));
    });
    expect_ordered_by([&] { require_ok(clx::marker(test::create_queue().after(done))); });
    if (!test::is_driver("Oclgrind")) {
        expect_ordered_by([&] {
            require_ok(done.on_complete([&](cl_int) { called = true; }));
            CHECK(test::wait_until([&] { return called.load(); }));
        });
    }
    expect_ordered_by([&] {
        const cl_event raw = done.get();
        CHECK(clx::detail::api::clWaitForEvents(1U, &raw) == CL_SUCCESS);
    });
    expect_ordered_by([&] { CHECK(clx::detail::api::clFinish(fixture.queue.get()) == CL_SUCCESS); });
}

TEST_CASE("valid: buffer initialized through its raw handle") {
    const solver_fixture fixture;
    const auto data = fixture.create_uninitialized();
    const float two = 2;
    require_ok(clx::enqueue(
        fixture.queue, [&](cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* signal) {
            return clx::detail::api::clEnqueueFillBuffer(queue, data.get(), &two, sizeof two, std::size_t{0},
                                                         n * sizeof two, count, waits, signal);
        }));
    require_ok(fixture.create_kernel("axpby").launch(fixture.queue, n, factors{0, 3}, fixture.x, data));
    CHECK(require_ok(data.read(fixture.queue)) == std::vector<float>(n, 6));
    // Its bounds are still known.
    expect_check_error(fixture.create_kernel("assign").launch(fixture.queue, n + 1, data, 0, 1U, 0.0F),
                       {"1 element past"});
}

TEST_CASE("valid: commands blocked by a user event") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind hangs on a command behind a user event");
    const solver_fixture fixture;
    const clx::queue other = test::create_queue();
    const auto user_event = require_ok(clx::event::create_user(test::get_context()));
    const auto late = fixture.create_uninitialized();
    auto axpby = fixture.create_kernel("axpby");
    require_ok(axpby.launch(fixture.queue.after(user_event), n, factors{1, 1}, late, fixture.y));
    require_ok(axpby.launch(fixture.queue, n, factors{1, 1}, late, fixture.y));
    require_ok(late.write(other, std::vector<float>(n, 2)));
    require_ok(fixture.create_kernel("copy").launch(other, n, late, fixture.x));
    require_ok(other.finish());
    require_ok(user_event.set_status(CL_COMPLETE));
    CHECK(require_ok(fixture.y.read(fixture.queue)) == std::vector<float>(n, 5));
    // From here on the queue is checked again.
    expect_check_error(axpby.launch(fixture.queue, n + 1, factors{1, 1}, late, fixture.y), {"past the end"});
}

TEST_CASE("valid: nondeterministic kernels") {
    const clx::program program = test::build_program(R"(
        kernel void gather(global uint* next, global uint* out) { out[atomic_inc(next)] = get_global_id(0); }
        kernel void last_wins(global uint* out) { out[get_global_id(0) % 4] = get_global_id(0); })");
    const clx::queue queue = test::create_queue();
    const std::size_t count = test::is_driver("Oclgrind") ? 64 : 8192;
    auto gather = require_ok(clx::kernel::create(program, "gather"));
    auto last_wins = require_ok(clx::kernel::create(program, "last_wins"));
    for (int i = 0; i < 20; ++i) {
        const auto out = solver_fixture::create_uninitialized<cl_uint>(count);
        require_ok(gather.launch(queue, count, test::create_buffer<cl_uint>({0}), out));
        std::vector<cl_uint> order = require_ok(out.read(queue));
        std::sort(order.begin(), order.end());
        CHECK(order == test::iota<cl_uint>(count));
        require_ok(last_wins.launch(queue, clx::ndrange(count).local(4), out));
        CHECK(require_ok(out.read(queue))[1] % 4 == 1);
    }
}

TEST_CASE("valid: more commands than the history window") {
    const solver_fixture fixture;
    const clx::queue other = test::create_queue();
    clx::event first;
    require_ok(fixture.y.fill(fixture.queue.signal(first), 4.0F));
    for (int i = 0; i < 3000; ++i) require_ok(fixture.x.fill(fixture.queue, 1.0F, 0, 1));
    CHECK(require_ok(fixture.y.read(other.after(first))).back() == 4.0F);
    expect_check_error(fixture.x.read(other), {"[unordered]"});
}

} // namespace checked::valid
