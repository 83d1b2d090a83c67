#include "shell.hpp"

namespace tools_test {

constexpr const char* signal_receiver = R"(exec clx-check clx-trace intercept "$MOCK_PROGRAM" wait)";

std::string format_signal(int signal_number) {
    return "signal " + std::to_string(signal_number) + "\n";
}

TEST_CASE("launchers: termination by the program's signal") {
    for (const int signal_number : {SIGSEGV, SIGINT, SIGKILL, SIGPIPE}) {
        // Only the launcher's limit permits a core dump.
        shell process("ulimit -c \"$(ulimit -H -c)\"; exec clx-check report_error sh -c 'ulimit -c 0; kill -" +
                      std::to_string(signal_number) + " $$'");
        const script_result result = process.wait_for_exit();
        CHECK(result.signal_number == signal_number);
        CHECK(!result.has_core_dump);
        CHECK(!process.has_temporary_files());
    }
}

TEST_CASE("launchers: signal forwarding") {
    shell process(signal_receiver);
    process.wait_for_output("preload=");
    for (const int signal_number : {SIGINT, SIGUSR1, SIGTERM}) {
        kill(process.get_pid(), signal_number);
        process.wait_for_output(format_signal(signal_number));
    }
    CHECK(process.wait_for_exit().exit_code == 3);
    CHECK(!process.has_temporary_files());
}

TEST_CASE("launchers: SIGKILL terminates the program") {
    shell process(signal_receiver);
    process.wait_for_output("preload=");
    kill(process.get_pid(), SIGKILL);
    CHECK(process.wait_for_exit().signal_number == SIGKILL);
}

TEST_CASE("launchers: Ctrl-C is delivered once") {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
    shell process(signal_receiver, ptsname(terminal));
    process.wait_for_output("preload=");

    // The launcher is stopped until the program has consumed its SIGINT, so that a duplicate cannot merge with it.
    kill(process.get_pid(), SIGSTOP);
    waitpid(process.get_pid(), nullptr, WUNTRACED);
    REQUIRE(write(terminal, "\003", 1) == 1);
    process.wait_for_output(format_signal(SIGINT));
    kill(process.get_pid(), SIGCONT);
    kill(process.get_pid(), SIGTERM);

    const script_result result = process.wait_for_exit();
    CHECK(result.exit_code == 3);
    CHECK(result.output.find(format_signal(SIGINT)) == result.output.rfind(format_signal(SIGINT)));
    close(terminal);
}

TEST_CASE("launchers: inherited signal mask and dispositions") {
    run_script(R"(
        print_state() { env --ignore-signal=HUP,CHLD --block-signal=USR2 "$@" grep '^Sig[BI]' /proc/self/status; }
        print_state >expected; print_state clx-check >actual 2>/dev/null
        test $? = 1 && test -s expected && cmp expected actual)");
}

} // namespace tools_test
