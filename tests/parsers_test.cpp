// The fuzzers' checks of saved programs, signatures and device selectors, on seeded inputs.
#include "fuzz/saved_program.hpp"
#include "fuzz/selector.hpp"
#include "fuzz/signature.hpp"
#include "support.hpp"

#include <vector>

namespace parsers_test {

using namespace std::string_literals;

template <class Check>
void check_seeded_inputs(const std::string& prefix, const std::vector<std::string>& fragments, Check check) {
    std::mt19937 random(5);
    for (int round = 0; round < 3000; ++round) {
        std::string input = prefix;
        for (auto count = random() % 9; count != 0; --count) input += fragments[random() % fragments.size()];
        INFO(input);
        REQUIRE(check(input) == "");
    }
}

TEST_CASE("saved_program: round trip and corruption detection") {
    check_seeded_inputs("", {"CLXPROG\n", "\1\0\0\0"s, "\0\0\0\0"s, "\xFF\xFF\xFF\xFF", "a", "text"},
                        fuzz_saved_program::check);
}

TEST_CASE("signature: built-in types match whole names") {
    const std::vector<std::string> fragments{"global ", "local ", "pipe ", "unsigned ", "signed ", "float",
                                             "uint",    "char",   "4",     "16",        "5",       "*",
                                             "_t",      "\tx",    "\tx",   "\tx"};
    check_seeded_inputs("k\t", fragments, fuzz_signature::check);
}

TEST_CASE("selector: unambiguous and case-insensitive") {
    check_seeded_inputs("", {"gpu", "Cpu", "accelerator", ":", ":", "0", "12", "4294967296", " ", "-"},
                        fuzz_selector::check);
}

} // namespace parsers_test
