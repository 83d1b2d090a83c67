#include "device.hpp"

#include <clx/extras/trace.hpp>

#include <algorithm>
#include <map>
#include <sstream>

namespace trace_test {

clx::event enqueue_fill(const clx::queue& queue) {
    clx::event fill_event;
    test::require_ok(
        test::require_ok(clx::buffer<int>::create(test::get_context(), 4096)).fill(queue.signal(fill_event), 1));
    return fill_event;
}

std::string save_to_string(const clx::trace& trace) {
    const test::temporary_directory output_directory;
    test::require_ok(trace.save(output_directory / "trace.json"));
    return test::read_file(output_directory / "trace.json");
}

bool contains(const std::string& haystack, std::string_view needle) {
    return haystack.find(needle) != std::string::npos;
}

struct slice {
    long thread;
    long start_ns;
    long duration_ns;
};

std::vector<slice> parse_slices(const std::string& json) {
    std::vector<slice> slices;
    std::istringstream lines(json);
    for (std::string line; std::getline(lines, line);) {
        if (!contains(line, R"("ph":"X")")) continue;
        std::erase(line, '.');
        const auto parse_field = [&](const std::string& key) {
            return std::stol(line.substr(line.find(key) + key.size() + 2));
        };
        slices.push_back({parse_field("tid"), parse_field("ts"), parse_field("dur")});
    }
    return slices;
}

TEST_CASE("trace: named queue rows and event times") {
    SKIP_UNLESS(test::has_timer(), "the device has no timer");
    const auto first = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    clx::trace trace;
    test::require_ok(trace.name_queue(first, "uploads"));
    const clx::event early = enqueue_fill(first);
    test::require_ok(trace.record(first, "early", early));
    test::require_ok(early.wait());
    const auto second = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    const clx::event late = enqueue_fill(second);
    test::require_ok(trace.record(second, "late", late));

    const std::string json = save_to_string(trace);
    CHECK(contains(json, R"("name":"thread_name","args":{"name":"uploads"})"));
    CHECK(contains(json, R"("name":"thread_name","args":{"name":"queue 2"})"));
    CHECK(json.ends_with("}\n]}\n"));
    const std::vector<slice> slices = parse_slices(json);
    CHECK(slices.size() == 2);
    CHECK(slices.front().thread != slices.back().thread);
    CHECK(slices.front().start_ns == 0);
    CHECK(slices.front().duration_ns == static_cast<long>(test::require_ok(early.duration_ns())));
    CHECK(slices.back().start_ns ==
          static_cast<long>(test::require_ok(late.start_ns()) - test::require_ok(early.start_ns())));
}

TEST_CASE("trace: ordering of an untimed barrier") {
    SKIP_UNLESS(test::has_timer(), "the device has no timer");
    const auto queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    clx::trace trace;
    clx::event fence;
    {
        // NVIDIA reuses these events, and their times, for later commands.
        const clx::event completed_events[] = {enqueue_fill(queue), enqueue_fill(queue), enqueue_fill(queue)};
        for (const clx::event& event : completed_events) test::require_ok(event.duration_ns());
    }
    const clx::event early = enqueue_fill(queue);
    test::require_ok(clx::barrier(queue.signal(fence)));
    const clx::event late = enqueue_fill(queue);
    test::require_ok(trace.record(queue, "early", early));
    test::require_ok(trace.record(queue, "barrier", fence));
    test::require_ok(trace.record(queue, "late", late));
    const std::vector<slice> slices = parse_slices(save_to_string(trace));
    REQUIRE(slices.size() == 3);
    CHECK(slices[1].start_ns >= slices[0].duration_ns);
    CHECK(slices[2].start_ns ==
          static_cast<long>(test::require_ok(late.start_ns()) - test::require_ok(early.start_ns())));
}

TEST_CASE("trace: overlapping commands use separate rows") {
    SKIP_UNLESS(test::has_timer(), "the device has no timer");
    const auto queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    const clx::event fill_event = enqueue_fill(queue);
    SKIP_UNLESS(test::require_ok(fill_event.duration_ns()) != 0, "the device's clock is too coarse");
    clx::trace trace;
    test::require_ok(trace.record(queue, "one", fill_event));
    test::require_ok(trace.record(queue, "two", fill_event));
    const std::vector<slice> slices = parse_slices(save_to_string(trace));
    CHECK(slices.front().thread != slices.back().thread);
}

TEST_CASE("trace: one summary line per label") {
    SKIP_UNLESS(test::has_timer(), "the device has no timer");
    const auto queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    clx::trace trace;
    for (const char* label : {"thrice", "once", "thrice", "thrice"})
        test::require_ok(trace.record(queue, label, enqueue_fill(queue)));
    std::istringstream lines(test::require_ok(trace.summary()));
    std::string label;
    std::getline(lines, label);
    CHECK(contains(label, "total ms"));
    std::map<std::string, int> counts;
    int count = 0;
    for (double total = 0, mean = 0, min_ms = 0, max_ms = 0;
         lines >> count >> total >> mean >> min_ms >> max_ms >> label;) {
        counts[label] = count;
        CHECK((min_ms <= mean && mean <= max_ms && max_ms <= total));
    }
    CHECK((counts == std::map<std::string, int>{{"once", 1}, {"thrice", 3}}));
}

TEST_CASE("trace: label escaping") {
    SKIP_UNLESS(test::has_timer(), "the device has no timer");
    using namespace std::string_view_literals;
    const auto queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    const clx::event fill_event = enqueue_fill(queue);
    const std::pair<std::string_view, std::string_view> cases[] = {
        {R"("},{\ %s%n)", R"("\"},{\\ %s%n")"},
        {"a\nb\0c\x1b[2J\x7f\xc2\x9b"sv, R"("a\u000ab\u0000c\u001b[2J\u007f\u009b")"},
        {"\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80", "\"\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80\""},
        {"\xff \xc3( \xe2\x82", R"("\ufffd \ufffd( \ufffd\ufffd")"},
        {"\xed\xa0\x80\xe0\x80\x80", R"("\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd")"},
        {"", R"("")"}};
    for (const auto& [label, expected_json] : cases) {
        clx::trace trace;
        test::require_ok(trace.record(queue, label, fill_event));
        CHECK(contains(save_to_string(trace), "\"name\":" + std::string(expected_json) + "}\n"));
        const std::string table = test::require_ok(trace.summary());
        CHECK(std::count_if(table.begin(), table.end(), [](unsigned char c) { return c < ' '; }) == 2);
    }
}

TEST_CASE("trace: fails without a device timer") {
    SKIP_UNLESS(!test::has_timer(), "the device has a timer");
    const auto queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    clx::trace trace;
    test::require_ok(trace.record(queue, "fill", enqueue_fill(queue)));
    test::expect_error(trace.summary(), CL_PROFILING_INFO_NOT_AVAILABLE, {"fill", "timer"});
}

TEST_CASE("trace: invalid events, queues and paths") {
    clx::trace trace;
    const auto user_event = test::require_ok(clx::event::create_user(test::get_context()));
    test::require_ok(user_event.set_status(CL_COMPLETE));
    const auto unprofiled_queue = test::create_queue();
    test::expect_error(trace.record(unprofiled_queue, "x", clx::event()), CL_INVALID_EVENT);
    test::expect_error(trace.record(unprofiled_queue, "x", user_event), CL_INVALID_EVENT, {"user event"});
    test::expect_error(trace.record(unprofiled_queue, "x", enqueue_fill(unprofiled_queue)),
                       CL_PROFILING_INFO_NOT_AVAILABLE, {"CL_QUEUE_PROFILING_ENABLE"});
    test::expect_error(trace.name_queue(clx::queue(), "x"), CL_INVALID_COMMAND_QUEUE);
    const test::temporary_directory output_directory;
    test::expect_error(trace.save(output_directory / "missing/trace.json"), clx::errc::file_error, {"trace.json"});
    CHECK(contains(save_to_string(trace), "\"traceEvents\":[\n]}"));
    test::require_ok(unprofiled_queue.finish());
}

} // namespace trace_test
