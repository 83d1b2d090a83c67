// The simulator's limits, false positives and process handling.
#include "deep.hpp"

namespace deep::limits {

constexpr const char* race_source = "kernel void race(global int* x) {\n    x[0] = get_global_id(0);\n}\n"
                                    "kernel void past(global int* x) { int own[2] = {0}; x[0] = own[x[0] + 2]; }";

TEST_CASE("deep: no false positives") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) {
        const child_run run;
        run.expect_output("kernel 'add' may have a data race in global memory");
        run.expect_output("kernel 'lanes' may have a data race in global memory");
        run.expect_output("; 0 errors, 2 warnings\n  7 simulated");
        return;
    }
    const auto program = test::build_program(R"(
        kernel void flag(global float* x) { x[0] = 1; }
        kernel void add(global float* x) {
            int old;
            do old = as_int(x[0]); while (atomic_cmpxchg((global int*)x, old, as_int(as_float(old) + 1)) != old);
        }
        kernel void lanes(global float* x) {
            global float4* points = (global float4*)x;
            points[get_global_id(0)].w = points[7 - get_global_id(0)].x;
        }
        kernel void threes(global float* x) { float3 v = 1; v.x = 2; ((global float3*)x)[get_global_id(0)] = v; }
        typedef struct { float a, b; } pair;
        inline __attribute__((always_inline)) pair both(global float* restrict x) { pair p = {*x, 2}; return p; }
        kernel void inlined(global float* x) { x[get_global_id(0)] = both(x + 8).b; }
        typedef struct { uchar a; short b __attribute__((aligned(8))); } spaced;
        kernel void gaps(global float* x) { spaced s; s.a = s.b = 1; ((global spaced*)x)[get_global_id(0)] = s; }
        kernel void copies(global float* x) {
            local float t[8];
            event_t copied = async_work_group_copy(t, x, 8, 0);
            wait_group_events(1, &copied);
            x[8 + get_local_id(0)] = t[7 - get_local_id(0)];
        })");
    const auto queue = test::create_queue();
    // As a driver, Oclgrind treats a filled buffer as uninitialized.
    const auto x = require_ok(clx::buffer<float>::create(test::get_context(), 32));
    require_ok(x.fill(queue, 0));
    for (const char* const name : {"gaps", "inlined", "flag", "add", "lanes", "threes", "copies"})
        require_ok(require_ok(clx::kernel::create(program, name)).launch(queue, clx::ndrange(8).local(8), x));
}

TEST_CASE("deep: unsupported launches run and report a skip reason") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) {
        const child_run run({"CLX_CHECK_SECONDS=2"});
        run.expect_output("; 0 errors, 0 warnings, but no launch was simulated\n");
        run.expect_output(
            "kernel 'other': it was not simulated, because Oclgrind cannot build it (not here) at <string>:3");
        run.expect_output("kernel 'sized': it was not simulated, because Oclgrind cannot build it");
        run.expect_output("the type of argument 0 'x' has another size than on the device");
        run.expect_output("it was not simulated, because its source is not available");
        run.expect_output("its simulation is incomplete, because the timeout of 2 s (CLX_CHECK_SECONDS) expired");
        run.expect_output("CLX_CHECK: simulating kernel 'relay' at limits_test.cpp:");
        CHECK(run.list_kept_directories().empty());
        return;
    }
    const auto queue = test::create_queue();
    const auto x = test::create_buffer(std::vector<int>(8));
    // Only the simulator has this macro.
    auto other = test::create_kernel(
        "kernel void other(global int* x) { x[7] = 1; }\n#ifdef get_group_id\n#error not here\n#endif", "other");
    require_ok(other.launch(queue, 1, x));
    const auto program = test::build_program(R"(
        #ifdef get_group_id
        typedef long number;
        #else
        typedef int number;
        #endif
        kernel void sized(global number* x) { x[7] += 1; }
        kernel void saved(global int* x) { x[7] += 1; }
        kernel void relay(volatile global int* x) {
        #ifdef get_group_id
            while (x[0] != get_group_id(0)) {}
        #endif
            atomic_inc(x);
        })");
    require_ok(require_ok(clx::kernel::create(program, "sized")).launch(queue, 1, x));
    const test::temporary_directory directory;
    require_ok(program.save(directory / "saved.clxp"));
    require_ok(require_ok(clx::kernel::create(
                              require_ok(clx::program::load(test::get_context(), directory / "saved.clxp")), "saved"))
                   .launch(queue, 1, x));
    // Each group waits for the one before it, and the simulation leaves some out. That time is not spent twice.
    auto relay = require_ok(clx::kernel::create(program, "relay"));
    for (int i = 0; i < 2; ++i) require_ok(relay.launch(queue, clx::ndrange(6).local(1), x));
    CHECK(require_ok(x.read(queue)) == std::vector<int>{12, 0, 0, 0, 0, 0, 0, 3});
}

TEST_CASE("deep: buffer size limits") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) {
        const child_run run;
        run.expect_output("data races between work-items were not checked, because its buffers exceed 64 MiB");
        run.expect_output("it was not simulated, because its buffers exceed 256 MiB");
        return;
    }
    const auto queue = test::create_queue();
    const auto program = test::build_program(race_source);
    const auto large = require_ok(clx::buffer<int>::create(test::get_context(), (std::size_t{16} << 20U) + 2));
    expect_check_error(require_ok(clx::kernel::create(program, "past")).launch(queue, 1, large),
                       {"private array 'own'", "[read-outside]"});
    const auto larger = require_ok(clx::buffer<int>::create(test::get_context(), (std::size_t{64} << 20U) + 2));
    require_ok(require_ok(clx::kernel::create(program, "race")).launch(queue, 1, larger));
}

TEST_CASE("deep: debugger command for a diagnostic") {
    SKIP_WITHOUT_OCLGRIND();
    if (is_child()) {
        const auto queue = test::create_queue();
        const auto x = test::create_buffer(std::vector<int>(2));
        auto race = test::create_kernel(clx::source(race_source).define("UNUSED", 1), "race");
        require_ok(race.launch(queue, 1, x));
        return expect_check_error(race.launch(queue, 2, x), {"[item-race]"});
    }
    // The check's own use of Oclgrind does not go by the user's settings for it, and does not disturb a trace.
    const test::temporary_directory traces;
    const child_run run(
        {"OCLGRIND_INTERACTIVE=1", "OCLGRIND_LOG=elsewhere", "CLX_TRACE=" + (traces / "run.json").string()});
    run.expect_output("1 command written");
    REQUIRE(run.list_kept_directories().size() == 1);
    using std::filesystem::perms;
    CHECK(std::filesystem::status(run.list_kept_directories()[0]).permissions() == perms::owner_all);

    const std::string prefix = "[item-race]\n  to step through it: ";
    REQUIRE(run.count_occurrences(prefix) == 1);
    const std::string rest = run.output.substr(run.output.find(prefix) + prefix.size());
    const std::string command = rest.substr(0, rest.find('\n'));
    const std::string input =
        quote_for_shell(run.directory.write("input", "break 2\ncontinue\ncontinue\ncontinue\nquit\n"));
    CHECK(std::system(
              ("(" + command + ") <" + input + " >" + quote_for_shell(run.directory / "session") + " 2>&1").c_str()) ==
          0);
    const std::string session = test::read_file(run.directory / "session");
    INFO(session);
    CHECK(session.find("2\t    x[0] = get_global_id(0);") != std::string::npos);
    CHECK(session.find("Write-write data race") != std::string::npos);
}

TEST_CASE("deep: debugger command for several warnings") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child()) return child_run().expect_output("to step through it: oclgrind -i --data-races --uninitialized ");
    constexpr const char* source_code = R"(kernel void k(global float4* points, global int* out, int index) {
        int own[2];
        points[get_global_id(0)].w = points[1 - get_global_id(0)].x;
        out[get_global_id(0)] = own[index];
    })";
    require_ok(test::create_kernel(source_code, "k")
                   .launch(test::create_queue(), 2, test::create_buffer(std::vector<cl_float4>(2)),
                           test::create_buffer(std::vector<int>(2)), 1));
}

TEST_CASE("deep: an ignored kind does not suppress others") {
    SKIP_WITHOUT_OCLGRIND();
    if (!is_child())
        return child_run({"CLX_CHECK_IGNORE=item-race:race,item-race:past"}).expect_output("; 1 error, 0 warnings");
    const auto queue = test::create_queue();
    const auto program = test::build_program(race_source);
    const auto x = test::create_buffer(std::vector<int>(2));
    expect_check_error(require_ok(clx::kernel::create(program, "past")).launch(queue, 2, x), {"[read-outside]"});
    require_ok(require_ok(clx::kernel::create(program, "race")).launch(queue, 2, x));
}

TEST_CASE("deep: simulator failures produce no diagnostic") {
    if (is_child())
        return require_ok(test::create_kernel(race_source, "race")
                              .launch(test::create_queue(), 1, test::create_buffer(std::vector<int>(2))));
    const test::temporary_directory tools;
    std::filesystem::permissions(tools.write("oclgrind", "#!/bin/sh\nkill -SEGV $$\n"),
                                 std::filesystem::perms::owner_all);
    const std::string path = make_path_variable(tools.path().string());
    const child_run crashed({path});
    crashed.expect_output("it was not simulated, because Oclgrind cannot run it (it crashed with signal 11)");
    CHECK(crashed.list_kept_directories().empty());
    child_run({path, "TMPDIR=" + (tools / "missing").string()})
        .expect_output("because its temporary files cannot be written");
    std::filesystem::permissions(tools.write("clx-replay", "#!/bin/sh\nprintf 'clx-report\\t2\\nend\\n'\n"),
                                 std::filesystem::perms::owner_all);
    child_run({path}).expect_output("because clx-replay writes reports of version 2, not 1");
}

TEST_CASE("deep: missing programs or an invalid timeout fail queue creation") {
    if (is_child()) return test::expect_error(clx::queue::create(test::get_context()), CL_INVALID_VALUE, {"CLX_CHECK"});
    const test::temporary_directory tools;
    child_run({"PATH=" + tools.path().string()}).expect_output("install the package oclgrind");
    std::filesystem::permissions(tools.write("oclgrind", ""), std::filesystem::perms::owner_all);
    child_run({"PATH=" + tools.path().string()}).expect_output("needs the program clx-replay");
    child_run({make_path_variable(tools.path().string()), "CLX_CHECK_SECONDS=2s"})
        .expect_output("CLX_CHECK_SECONDS='2s' is not an integer");
}

} // namespace deep::limits
