// The entry point of every doctest program. It exits with 77, which CTest reports as "skipped", if exactly one test
// case was selected and that case was skipped.
#define DOCTEST_CONFIG_IMPLEMENT
#include "support.hpp"

#include <cstdio>

namespace {

unsigned skipped_case_count = 0;
unsigned selected_case_count = 0;

struct case_counter : doctest::IReporter {
    explicit case_counter(const doctest::ContextOptions& /*options*/) {}
    void report_query(const doctest::QueryData& /*data*/) override {}
    void test_run_start() override {}
    void test_run_end(const doctest::TestRunStats& stats) override {
        selected_case_count = stats.numTestCasesPassingFilters;
    }
    void test_case_start(const doctest::TestCaseData& /*data*/) override {}
    void test_case_reenter(const doctest::TestCaseData& /*data*/) override {}
    void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {}
    void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
    void subcase_start(const doctest::SubcaseSignature& /*signature*/) override {}
    void subcase_end() override {}
    void log_assert(const doctest::AssertData& /*data*/) override {}
    void log_message(const doctest::MessageData& /*data*/) override {}
    void test_case_skipped(const doctest::TestCaseData& /*data*/) override {}
};

} // namespace

REGISTER_LISTENER("case_counter", 1, case_counter);

void test::record_skip(std::string_view reason) {
    ++skipped_case_count;
    std::printf("SKIPPED \"%s\": %.*s\n", doctest::getContextOptions()->currentTest->m_name,
                static_cast<int>(reason.size()), reason.data());
}

int main(int argc, char** argv) {
    const int status = doctest::Context(argc, argv).run();
    if (skipped_case_count != 0) std::printf("%u of the test cases that passed were skipped\n", skipped_case_count);
    return status == 0 && selected_case_count == 1 && skipped_case_count == 1 ? 77 : status;
}
