// Run in the source directory: checks that embedded sources equal loaded ones, and prints the first.
#include <compare_kernels.hpp>
#include <literal.hpp>
#include <other.hpp>

#include <cstdio>
#include <string>

int main() {
    for (const char* const name : {"kernels/main.cl", "kernels/gr\xC3\xBCn 1.cl"}) {
        const std::string embedded = compare_kernels::load(name).value().text().value();
        const std::string loaded = clx::source::load(name, {"first", "second dir"}).value().text().value();
        std::puts(embedded.c_str());
        if (embedded != loaded) {
            std::printf("differs from the result of source::load:\n%s\n", loaded.c_str());
            return 1;
        }
    }
    for (const char* const name : {"kernels/open[;%5B.cl", "kernels/close].cl"}) {
        clx::source expected = clx::source::load(name, {"odd];dir", "first"}).value();
        expected.define("DELIMITER", "']'").define("REAL", "double").define("OPEN", "'['").define("STATEMENTS", "a; b");
        expected.define("ESCAPES", R"("\\;\;%3B@name@${x}")").define("END", "]==]]========]").define("LAST");
        const std::string embedded = literal::load(name).value().text().value();
        std::puts(embedded.c_str());
        if (embedded != expected.text().value()) return 4;
    }
    if (other::load("kernels/empty.cl").value().text() != clx::source::load("kernels/empty.cl").value().text())
        return 2;
    const auto unknown = other::load("kernels/main.cl");
    return !unknown && unknown.error().message().find("'kernels/empty.cl'") != std::string::npos ? 0 : 3;
}
