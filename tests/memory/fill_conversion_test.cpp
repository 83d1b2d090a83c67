// A fill value converts to the element type only if it is in range.
#include "device.hpp"

namespace fill_conversion_test {

template <class Element, class Value>
concept is_fillable =
    requires(clx::buffer<Element> values, clx::queue queue, Value value) { values.fill(queue, value); };
static_assert(is_fillable<clx::half, float> && is_fillable<float, int> && is_fillable<cl_uchar, long>);
static_assert(!is_fillable<cl_half, float> && !is_fillable<cl_half, clx::half> && !is_fillable<int, double>);

TEST_CASE("fill: rejects an out-of-range value") {
    const clx::queue queue = test::create_queue();
    const auto bytes = test::require_ok(clx::buffer<cl_uchar>::filled(queue, 2, 255));
    test::expect_error(bytes.fill(queue, 256), CL_INVALID_VALUE, {"out of range for uchar"});
    test::expect_error(clx::buffer<cl_uint>::filled(queue, 2, -1), CL_INVALID_VALUE, {"range", "uint"});
    test::require_ok(bytes.fill(queue, {}, 1));
    CHECK(test::require_ok(bytes.read(queue)) == std::vector<cl_uchar>{255, 0});
    CHECK(test::require_ok(test::require_ok(clx::buffer<clx::half>::filled(queue, 1, 1.5)).read_one(queue, 0)) == 1.5F);
}

TEST_CASE("write_one: writes one element, converted as for fill") {
    const clx::queue queue = test::create_queue();
    const auto bytes = test::create_buffer(std::vector<cl_uchar>{1, 2, 3});
    test::require_ok(bytes.write_one(queue, 2, 255));
    test::expect_error(bytes.write_one(queue, 0, 256), CL_INVALID_VALUE, {"the value is out of range for uchar"});
    test::expect_error(bytes.write_one(queue, 3, 0), CL_INVALID_VALUE, {"offset 3", "has 3"});
    CHECK(test::require_ok(bytes.read(queue)) == std::vector<cl_uchar>{1, 2, 255});

    const auto points = clx::svm<cl_int2>::create(test::get_context(), 2);
    SKIP_IF_UNSUPPORTED(points);
    test::require_ok(points->write_one(queue, 1, {{7, 8}}));
    CHECK(test::require_ok(points->read_one(queue, 1)).s[1] == 8);
}

} // namespace fill_conversion_test
