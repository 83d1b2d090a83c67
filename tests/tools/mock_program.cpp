// Links the mock loader without layers, and prints LD_PRELOAD. With an argument, it then prints the number of each
// SIGINT, SIGUSR1 and SIGTERM that it receives, and exits with status 3 on SIGTERM.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

const char* get_loader_variable();

int main(int argc, char** /*argv*/) {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal_number : {SIGINT, SIGUSR1, SIGTERM}) sigaddset(&signals, signal_number);
    sigprocmask(SIG_BLOCK, &signals, nullptr);

    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const char* const preload = std::getenv("LD_PRELOAD");
    std::printf("%s, preload=%s\n", get_loader_variable(), preload != nullptr ? preload : "");
    if (argc == 1) return 0;
    for (int signal_number = 0; signal_number != SIGTERM && sigwait(&signals, &signal_number) == 0;)
        std::printf("signal %d\n", signal_number);
    return 3;
}
