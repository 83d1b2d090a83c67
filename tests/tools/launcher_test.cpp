#include "shell.hpp"

namespace tools_test {

TEST_CASE("launchers: command line") {
    for (const std::string tool : {"clx-check", "clx-trace"}) {
        expect_output(tool + " --help", 0, "Usage: " + tool);
        CHECK(run_script(tool + " --version") == tool + " " CLX_TOOLS_VERSION "\n");
        expect_output(tool, 125, "PROGRAM is missing");
        expect_output(tool + " --unknown true", 125, "--unknown");
        expect_output(tool + " intercept printf '[%s]' --help '' 'a  b' -- -o '*'", 0, "[--help][][a  b][--][-o][*]");
    }
    expect_output("clx-check --ignore '' true", 125, "empty value");
    expect_output("clx-trace -o", 125, "Usage:");
}

TEST_CASE("launchers: stdin, descriptors and exit status") {
    for (const std::string tool : {"clx-check", "clx-trace"}) {
        expect_output("echo input | " + tool + " intercept cat", 0, "input\n");
        run_script("ls /proc/self/fd >expected; " + tool + " intercept ls /proc/self/fd >actual; cmp expected actual");
        run_script(tool + " intercept sh -c 'exit 42'", 42);
        expect_output(tool + " no-such-program", 127, "cannot run 'no-such-program': No such file or directory");
        expect_output("touch data; " + tool + " ./data", 126, "Permission denied");
    }
}

TEST_CASE("launchers: no intercepted call") {
    for (const std::string tool : {"clx-check", "clx-trace"}) {
        expect_output(tool + " true", 1, "ocl-icd 2.3");
        expect_output(tool + " sh -c 'exit 42'", 42, "LD_LIBRARY_PATH");
    }
}

TEST_CASE("launchers: run directory") {
    CHECK(run_script(R"(clx-check intercept sh -c 'stat -c %a "$CLX_RUN_DIRECTORY"')") == "700\n");
    for (const std::string name : {"a b", "a:b", "%p"})
        expect_output("mkdir '" + name + "'; TMPDIR=\"$PWD/" + name + "\" clx-check intercept env", 0,
                      "CLX_RUN_DIRECTORY=/tmp/clx-run-");
    run_script("CLX_RUN_DIRECTORY=$PWD/removed clx-check intercept true");
}

TEST_CASE("launchers: LD_PRELOAD only for a loader without layers") {
    constexpr const char* print_variables =
        R"( intercept sh -c 'echo "${OPENCL_LAYERS##*/},${LD_PRELOAD##*/},$ASAN_OPTIONS"')";
    CHECK(run_script(std::string("clx-check") + print_variables) == "libclx_layer.so,,\n");
    CHECK(run_script(std::string("LD_LIBRARY_PATH=$LOADER_WITHOUT_LAYERS ASAN_OPTIONS=detect_leaks=0 clx-check") +
                     print_variables) == "libclx_layer.so,libclx_layer.so,detect_leaks=0:verify_asan_link_order=0\n");
    // The program's own loader has precedence over the default one, also through PATH and a symlink.
    expect_output(R"(clx-check "$MOCK_PROGRAM")", 1, "libclx_layer.so\n");
    expect_output(R"(ln -s "$MOCK_PROGRAM" bin/linked; clx-check linked)", 1, "libclx_layer.so\n");
    expect_output("OPENCL_LAYERS=other.so clx-check intercept env", 0, "OPENCL_LAYERS=other.so:/");
}

TEST_CASE("launchers: path of the layer") {
    const std::string copy_launcher = R"(mkdir 'a b'; cp "$TOOLS/clx-check" 'a b'; )";
    expect_output(copy_launcher + "'a b/clx-check' true", 125, "a b/libclx_layer.so");
    CHECK(run_script(copy_launcher + R"(cp "$TOOLS/libclx_layer.so" 'a b'; ln -s "$PWD/a b/clx-check" bin/linked
        LD_LIBRARY_PATH=$LOADER_WITHOUT_LAYERS linked linked intercept \
            sh -c 'grep -o -m 1 "a b/libclx_layer.so" /proc/$$/maps && test "$LD_PRELOAD" -ef "$OPENCL_LAYERS"')") ==
          "a b/libclx_layer.so\n");
}

TEST_CASE("launchers: nesting") {
    for (const std::string tools : {"clx-check clx-trace", "clx-trace clx-check"}) {
        run_script(tools + R"( intercept sh -c 'test "$CLX_CHECK" && test "$CLX_TRACE" && test -f "$OPENCL_LAYERS"')");
        run_script(tools + " report_error true", 1);
    }
    // An error fails the launchers that enclose it, and no other.
    CHECK(run_script("clx-check sh -c 'clx-check report_error true; echo $?; clx-check intercept true; echo $?'", 1) ==
          "1\n0\n");
}

TEST_CASE("clx-check: exit status after an error") {
    run_script("clx-check report_error true", 1);
    run_script("clx-check report_error sh -c 'exit 42'", 42);
    run_script("clx-check sh -c 'cd /; report_error true; exit 0'", 1);
}

TEST_CASE("clx-check: unfinished launches are printed once, after a failure") {
    const std::string write_list =
        R"( intercept sh -c 'printf "\0first\0\0second\0" >"$CLX_RUN_DIRECTORY/launches-1"; exit )";
    CHECK(run_script("clx-check clx-check" + write_list + "3'", 3) ==
          "clx-check: a process terminated before the completion of first\n"
          "clx-check: a process terminated before the completion of second\n"
          "clx-check: if a kernel crashed, --deep may find its out-of-bounds access\n");
    CHECK_FALSE(run_script("clx-check --deep" + write_list + "3'", 3).contains("--deep"));
    CHECK(run_script("clx-check" + write_list + "0'").empty());
}

TEST_CASE("clx-check: variables") {
    const std::string print_variables =
        R"( intercept sh -c 'echo "$CLX_CHECK;$CLX_CHECK_IGNORE;$CLX_CHECK_KEEP_GOING"')";
    CHECK(run_script("CLX_CHECK=0 clx-check" + print_variables) == "1;;\n");
    CHECK(run_script("CLX_CHECK_IGNORE=a clx-check --deep --ignore b:scale --ignore=c --keep-going" +
                     print_variables) == "deep;a,b:scale,c;1\n");
    CHECK(run_script("clx-check --deep --ignore a clx-check --ignore b" + print_variables) == "deep;a,b;\n");
    CHECK(run_script("clx-check intercept printenv PYOPENCL_NO_CACHE OPENCV_OPENCL_CACHE_ENABLE") == "1\n0\n");
    run_script("CLFFT_CACHE_PATH=cache clx-check intercept printenv CLFFT_CACHE_PATH", 1);
}

} // namespace tools_test
