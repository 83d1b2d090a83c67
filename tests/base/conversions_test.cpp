// Valid calls that resemble the mistakes which deleted overloads explain.
#include "device.hpp"

#include <array>
#include <functional>
#include <span>

namespace conversions_test {

using test::require_ok;

/// Has data() of another type, as an untyped matrix class does.
struct byte_storage {
    std::array<int, 2> values;

    [[nodiscard]] const char* data() const { return reinterpret_cast<const char*>(values.data()); }
    operator std::span<int>() { return values; }
    operator std::span<const int>() const { return values; }
};

TEST_CASE("conversions: a class that converts to a span is host memory") {
    const clx::queue queue = test::create_queue();
    const auto buffer = test::create_buffer<int>({0, 0});
    const byte_storage input{{1, 2}};
    byte_storage output{};
    require_ok(buffer.write(queue, input));
    require_ok(buffer.read(queue, output));
    CHECK(output.values == input.values);
}

struct event_factory {
    operator clx::event() const { return {}; }
};

template <class Event>
concept is_awaitable =
    requires(clx::queue queue, clx::event done, Event dependency) { queue.signal(done).after(dependency); };
static_assert(is_awaitable<clx::event> && !is_awaitable<event_factory>);

TEST_CASE("conversions: after takes a reference_wrapper") {
    const clx::queue queue = test::create_queue();
    const auto buffer = test::create_buffer<int>({0});
    const auto failed = require_ok(clx::event::create_user(test::get_context()));
    require_ok(failed.set_status(CL_OUT_OF_RESOURCES));
    clx::event done;
    test::expect_error(buffer.fill(queue.signal(done).after(std::cref(failed)), 1),
                       CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, {"already failed"});
}

struct mirrored_buffer : clx::buffer<int> {
    [[nodiscard]] const int* data() const;
};
static_assert(requires(clx::typed_kernel<void(int*)> kernel, clx::queue queue, mirrored_buffer buffer) {
    kernel.launch(queue, 1, buffer);
});

struct application_error {
    application_error(const clx::error& failure);
};
void report_failure(const application_error& failure);
void report_failure(int exit_code);
static_assert(requires(clx::error failure) { report_failure(failure); });

} // namespace conversions_test
