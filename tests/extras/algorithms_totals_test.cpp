// Integer totals and initial values are exact, or the call fails.
#include "algorithms_support.hpp"

namespace algorithms_test {

/// Returns pairs of values whose sum is 0, far apart, so that partial sums overflow. For unsigned types they are zeros.
template <class T>
std::vector<T> make_cancelling_values(algorithm_fixture& fixture, std::size_t size) {
    std::vector<T> values(size);
    if constexpr (std::is_signed_v<T>) {
        for (std::size_t index = 0; index < size / 2; ++index) {
            values[index] = static_cast<T>(static_cast<T>(fixture.random()) & std::numeric_limits<T>::max());
            values[size - 1 - index] = static_cast<T>(-values[index]);
        }
    }
    return values;
}

template <class T>
void check_sum_limits(algorithm_fixture& fixture) {
    using limits = std::numeric_limits<T>;
    const auto compute_sum = [&](const std::vector<T>& values) {
        return fixture.with_input(fixture.make_guarded_part(values),
                                  [&](const auto& input) { return fixture.algorithms.sum(fixture.queue, input); });
    };
    CHECK(require_ok(compute_sum({})) == 0);
    for (const std::size_t size :
         {std::size_t{2}, std::size_t{2500}, fixture.make_sizes<T>(&internal::tuning::reduce)[8]}) {
        CAPTURE(size);
        std::vector<T> values = make_cancelling_values<T>(fixture, size);
        values.insert(values.begin(), limits::max());
        CHECK(require_ok(compute_sum(values)) == limits::max());
        values.push_back(1);
        test::expect_error(compute_sum(values), CL_INVALID_VALUE, {"does not fit"});
        if constexpr (std::is_signed_v<T>) {
            values.front() = limits::min();
            values.back() = 0;
            CHECK(require_ok(compute_sum(values)) == limits::min());
            values.back() = -1;
            test::expect_error(compute_sum(values), CL_INVALID_VALUE, {"does not fit"});
        }
    }
    // The wrapped total is 0.
    const auto top_bit = static_cast<T>(cl_ulong{1} << ((8 * sizeof(T)) - 1));
    const std::string total =
        sizeof(T) == 8 ? "over 64 bits"
                       : std::to_string(static_cast<cl_long>(cl_ulong{4096} * static_cast<cl_ulong>(top_bit)));
    test::expect_error(compute_sum(std::vector<T>(4096, top_bit)), CL_INVALID_VALUE,
                       {total, sizeof(T) == 8 ? "sum<cl_double>" : "sum<cl_long>"});
}

template <class T>
void check_dot_limits(algorithm_fixture& fixture) {
    using limits = std::numeric_limits<T>;
    const auto compute_dot = [&](const std::vector<T>& first, const std::vector<T>& second) {
        return fixture.with_input(fixture.make_guarded_part(first), [&](const auto& input) {
            return fixture.algorithms.dot(fixture.queue, input, fixture.make_guarded_part(second).get_part());
        });
    };
    for (const std::size_t size : {2U, 2500U}) {
        CAPTURE(size);
        std::vector<T> first = make_cancelling_values<T>(fixture, size);
        std::vector<T> second = fixture.make_values<T>(size);
        std::copy_n(second.begin(), size / 2, second.rbegin());
        first.push_back(limits::max());
        second.push_back(1);
        CHECK(require_ok(compute_dot(first, second)) == limits::max());
        first.push_back(1);
        second.push_back(1);
        test::expect_error(compute_dot(first, second), CL_INVALID_VALUE, {"does not fit", "dot<cl_"});
    }
    // For 64 bits, the total is a multiple of 2^128.
    const std::vector<T> top_bits(1024, static_cast<T>(cl_ulong{1} << ((8 * sizeof(T)) - 1)));
    test::expect_error(compute_dot(top_bits, top_bits), CL_INVALID_VALUE, {"does not fit"});
}

/// Calls `check(fixture, T())` on the paths of for_each_path, for `Defaults` or for every integer type.
template <class... Defaults, class Check>
void for_each_integer_type(Check check) {
    for_each_type<Defaults...>(path_set::device, [&]<class T>(algorithm_fixture& fixture, T tag) {
        if constexpr (std::is_integral_v<T>) check(fixture, tag);
    });
}

TEST_CASE("sum: exact integer totals") {
    for_each_integer_type<cl_uchar, cl_int, cl_long>(
        []<class T>(algorithm_fixture& fixture, T /*tag*/) { check_sum_limits<T>(fixture); });
}

TEST_CASE("sum: extreme integers in long spans") {
    SKIP_UNLESS(get_device_path() == path::cpu, "only the CPU's kernels add in chunks");
    algorithm_fixture fixture(internal::get_default_tuning(path::cpu));
    get_workspace(fixture.algorithms).programs.table.reduce.max_spans = 1;
    constexpr std::size_t size = 200'000;
    for (const cl_int value : {std::numeric_limits<cl_int>::min(), -1 - 0x10000, std::numeric_limits<cl_int>::max()}) {
        const std::string total = "is " + std::to_string(cl_long{value} * cl_long{size}) + ",";
        test::expect_error(fixture.algorithms.sum(fixture.queue, test::create_buffer(std::vector<cl_int>(size, value))),
                           CL_INVALID_VALUE, {total});
    }
}

TEST_CASE("dot: exact integer totals") {
    for_each_integer_type<cl_int, cl_long>(
        []<class T>(algorithm_fixture& fixture, T /*tag*/) { check_dot_limits<T>(fixture); });
}

template <class Vector>
void check_vector_sum(algorithm_fixture& fixture, const char* wider_call) {
    using lane_type = std::remove_reference_t<decltype(std::declval<Vector&>().s[0])>;
    std::vector<Vector> values(100);
    for (Vector& value : values) value.s[0] = 1;
    values[7].s[1] = std::numeric_limits<lane_type>::max();
    const Vector total = require_ok(fixture.algorithms.sum(fixture.queue, test::create_buffer(values)));
    CHECK(total.s[0] == 100);
    CHECK(total.s[1] == std::numeric_limits<lane_type>::max());
    values[90].s[1] = 1;
    test::expect_error(fixture.algorithms.sum(fixture.queue, test::create_buffer(values)), CL_INVALID_VALUE,
                       {"of lane 1", wider_call});
}

TEST_CASE("sum: per-lane overflow check") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        check_vector_sum<cl_uchar4>(fixture, "sum<cl_long4>");
#ifdef CLX_TEST_ALL_TYPES
        check_vector_sum<cl_int2>(fixture, "sum<cl_long2>");
        check_vector_sum<cl_long16>(fixture, "sum<cl_ulong16>");
#endif
    });
}

template <class T, class Initial>
using reduce_result = decltype(clx::algorithms().reduce(clx::queue(), clx::buffer<T>(), Initial(), "a"));
template <class T, class Initial>
concept can_reduce = requires { typename reduce_result<T, Initial>; };

static_assert(std::is_same_v<reduce_result<cl_uchar, int>, clx::result<cl_uchar>>);
static_assert(std::is_same_v<reduce_result<cl_uint, cl_ulong>, clx::result<cl_ulong>>);
static_assert(std::is_same_v<reduce_result<cl_int, cl_ulong>, clx::result<cl_long>>);
static_assert(std::is_same_v<reduce_result<cl_ulong, cl_long>, clx::result<cl_ulong>>);
static_assert(std::is_same_v<reduce_result<float, cl_long>, clx::result<float>>);
static_assert(can_reduce<float, double> && can_reduce<clx::half, int> && !can_reduce<cl_int, double>);

TEST_CASE("reduce: 64-bit initial value or output") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const auto values = test::create_buffer(std::vector<cl_int>(3000, -1'000'000));
        const auto total = test::create_buffer(std::vector<cl_long>(1));
        CHECK(require_ok(fixture.algorithms.reduce(fixture.queue, values, cl_long{-5'000'000'000}, "a + b")) ==
              -8'000'000'000);
        require_ok(fixture.algorithms.reduce(fixture.queue, values, total, 1, "a + b"));
        CHECK(require_ok(total.read(fixture.queue))[0] == -2'999'999'999);
    });
}

TEST_CASE("algorithms: unrepresentable initial value") {
    algorithm_fixture fixture(internal::get_default_tuning(get_device_path()));
    clx::algorithms& algorithms = fixture.algorithms;
    const clx::queue& queue = fixture.queue;
    const auto bytes = test::create_buffer(std::vector<cl_uchar>(3));
    const auto words = test::create_buffer(std::vector<cl_uint>(3));
    const auto floats = test::create_buffer(std::vector<float>(3));
    test::expect_error(algorithms.reduce(queue, bytes, 256, "a + b"), CL_INVALID_VALUE,
                       {"initial value 256", "'uchar'", "cl_long"});
    test::expect_error(algorithms.reduce(queue, words, -1, "a & b"), CL_INVALID_VALUE,
                       {"initial value -1", "cast it to cl_uint"});
    test::expect_error(algorithms.reduce(queue, floats, 0.1, "a + b"), CL_INVALID_VALUE, {"cast it to cl_float"});
    test::expect_error(algorithms.reduce(queue, bytes, bytes, 300L, "a + b"), CL_INVALID_VALUE, {"initial value 300"});
    test::expect_error(algorithms.inclusive_scan(queue, words, words, 1LL << 32U, "a + b"), CL_INVALID_VALUE,
                       {"4294967296"});
    test::expect_error(algorithms.exclusive_scan(queue, floats, floats, 16'777'217, "a + b"), CL_INVALID_VALUE,
                       {"16777217"});
    test::expect_error(algorithms.inclusive_scan_by_key(queue, words, bytes, bytes, -1, "a"), CL_INVALID_VALUE,
                       {"initial value"});
    test::expect_error(algorithms.exclusive_scan_by_key(queue, words, bytes, bytes, -1, "a"), CL_INVALID_VALUE,
                       {"initial value"});
    CHECK(get_workspace(algorithms).programs.size() == 0);
}

TEST_CASE("is_representable: limits of each numeric type") {
    using internal::is_representable;
    constexpr double infinity = std::numeric_limits<double>::infinity();
    CHECK(is_representable<cl_char>(-128));
    CHECK_FALSE(is_representable<cl_char>(128));
    CHECK_FALSE(is_representable<cl_ulong>(-1));
    CHECK_FALSE(is_representable<cl_long>(~cl_ulong{0}));
    CHECK(is_representable<float>(std::numeric_limits<cl_long>::min()));
    CHECK_FALSE(is_representable<double>(std::numeric_limits<cl_long>::max()));
    CHECK(is_representable<float>(-infinity));
    CHECK(is_representable<float>(std::numeric_limits<double>::quiet_NaN()));
    CHECK_FALSE(is_representable<float>(1e300));
    CHECK(is_representable<clx::half>(2048));
    CHECK_FALSE(is_representable<clx::half>(2049));
}

} // namespace algorithms_test
