#include "shell.hpp"

namespace tools_test {

// `write_trace NAME [SUFFIX]` writes a trace with two events, as the layer does. SUFFIX replaces the closing brackets.
constexpr const char* define_write_trace = R"sh(
    cat >bin/write_trace <<'END'
#!/bin/sh
printf '{"displayTimeUnit":"ns","traceEvents":[\n{"args":{"name":"%s"}},\n{"name":"\\"}"}%b' "$1" "${2-\n]\}\n}" \
    >"$(echo "$CLX_TRACE" | sed "s/%p/$1/")"
exec intercept true
END
    chmod +x bin/write_trace
)sh";

/// Returns the merged trace of write_trace for each of `names`.
std::string format_trace(std::initializer_list<std::string> names) {
    std::string events;
    for (const std::string& name : names)
        events += (events.empty() ? "\n" : ",\n") + (R"({"args":{"name":")" + name +
                                                     "\"}},\n"
                                                     R"({"name":"\"}"})");
    return R"({"displayTimeUnit":"ns","traceEvents":[)" + events + "\n]}\n";
}

std::string run_trace_script(const char* script) {
    return run_script(std::string(define_write_trace) + script);
}

TEST_CASE("clx-trace: merges the traces of all processes") {
    CHECK(run_trace_script(
              "seq 1000 >clx-trace.json; clx-trace sh -c 'write_trace a; cd /; write_trace b'; cat clx-trace.json") ==
          "clx-trace: trace written to clx-trace.json\n" + format_trace({"a", "b"}));
    CHECK(run_trace_script("clx-trace -o out intercept true 2>log; cat out") == format_trace({}));
    CHECK(run_trace_script("clx-trace -o /dev/stdout write_trace a 2>log | cat") == format_trace({"a"}));
    CHECK(run_trace_script("clx-trace -o outer clx-trace -o inner write_trace a 2>log; cat outer inner") ==
          format_trace({"a"}) + format_trace({"a"}));
}

TEST_CASE("clx-trace: merges after a crash") {
    CHECK(run_trace_script(R"(exec 2>log
        clx-trace -o out sh -c 'write_trace a ",\n{\"args\":{}"; write_trace b ""; kill -KILL $$'
        echo $?; cat out)") == "137\n" + format_trace({"a", "b"}));
}

TEST_CASE("clx-trace: waits for a traced process that outlives the program") {
    CHECK(run_trace_script(R"(
        clx-trace -o out intercept sh -c 'exec 3>"$CLX_RUN_DIRECTORY/trace-a.json"; flock 3
            { until grep -q waiting log; do sleep 0.01; done; write_trace a; } &' 2>log
        cat out)") == format_trace({"a"}));
}

TEST_CASE("clx-trace: one file for each process with %p") {
    CHECK(run_trace_script(
              "mkdir out; clx-trace -o out/%p.json sh -c 'cd /; write_trace a; write_trace b' 2>log; ls out") ==
          "a.json\nb.json\n");
}

TEST_CASE("clx-trace: unwritable file") {
    CHECK(run_script("clx-trace -o missing/out echo started", 125) ==
          "clx-trace: cannot write 'missing/out': No such file or directory\n");
    expect_output("clx-trace -o missing/%p true", 125, "missing/%p");
    expect_output("clx-trace -o bin true", 125, "Is a directory");

    shell process(std::string(define_write_trace) + "clx-trace -o /dev/full write_trace a");
    const script_result result = process.wait_for_exit();
    CHECK(result.exit_code == 1);
    CHECK(result.output.contains("No space left on device"));
    CHECK(process.has_temporary_files());
}

TEST_CASE("clx-trace: a failed start leaves FILE unchanged") {
    CHECK(run_script("echo old >out; clx-trace -o out no-such-program 2>log; clx-trace true 2>log; cat out; ls") ==
          "old\nbin\nlog\nout\ntmp\n");
}

} // namespace tools_test
