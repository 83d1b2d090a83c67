// The operands of the algorithms: structs, buffers in a clx::arg, computed inputs, parts and the user's sources.
#include "algorithms_support.hpp"

#include <filesystem>

namespace algorithms_test {

struct operands_fixture : algorithm_fixture {
    operands_fixture()
        : algorithm_fixture(test::is_driver("Oclgrind") ? small_portable
                                                        : internal::get_default_tuning(get_device_path())) {}
    clx::buffer<cl_int> numbers = test::create_buffer(test::iota<cl_int>(1000));
    clx::buffer<cl_int> output = test::create_buffer(std::vector<cl_int>(1000));

    std::vector<particle> make_particles(std::size_t count) {
        std::vector<particle> elements(count);
        for (particle& element : elements)
            element = {make_values<cl_float4>(1)[0], make_values<cl_float4>(1)[0],
                       static_cast<float>(2 * random_below(9)), random_below(3) != 0};
        return elements;
    }
};

enum class phase : cl_uchar { solid, liquid };

namespace shapes {
template <class T>
struct range {
    T low, high;
};
CLX_STRUCT(range<float>, low, high)
} // namespace shapes

struct alignas(32) padded_struct {
    phase state;
    alignas(8) cl_short count;
    shapes::range<float> sides[2];
};
CLX_STRUCT(padded_struct, state, count, sides)

#pragma pack(push, 1)
struct packed_struct {
    cl_char tag;
    float value;
};
#pragma pack(pop)
CLX_STRUCT(packed_struct, tag, value)

struct with_keyword {
    cl_int global;
};
CLX_STRUCT(with_keyword, global)

struct with_macro_name {
    cl_float M_PI_F;
};
CLX_STRUCT(with_macro_name, M_PI_F)

namespace route {
struct distance {
    cl_int length;
};
CLX_STRUCT(distance, length)

struct step {
    distance length;
};
CLX_STRUCT(step, length)
} // namespace route

struct undescribed {
    float x, y, z;
};

template <class In>
concept can_sum = requires(clx::algorithms algorithms, clx::queue queue, In in) { algorithms.sum(queue, in); };
template <class In>
concept can_sort = requires(clx::algorithms algorithms, clx::queue queue, In in) { algorithms.sort(queue, in); };
template <class In, class Out>
concept can_unique =
    requires(clx::algorithms algorithms, clx::queue queue, In in, Out out) { algorithms.unique(queue, in, out); };
template <class Memory>
concept can_name = requires { clx::arg("name", std::declval<Memory>()); };

static_assert(can_sum<clx::computed<cl_float4>> && !can_sum<clx::buffer<particle>> && !can_sum<std::vector<int>>);
static_assert(can_sort<clx::part<float>> && !can_sort<clx::computed<float>> && can_sort<clx::buffer<cl_int2>> &&
              !can_sort<clx::buffer<undescribed>>);
static_assert(can_unique<clx::computed<particle>, clx::buffer<particle>> &&
              !can_unique<clx::buffer<undescribed>, clx::buffer<undescribed>> &&
              !can_unique<clx::buffer<int>, clx::buffer<float>> && !can_unique<clx::buffer<int>, clx::computed<int>>);
static_assert(can_name<clx::buffer<int>> && can_name<clx::part<int>> && !can_name<undescribed>);
static_assert(std::is_nothrow_copy_constructible_v<clx::part<int>>);
static_assert(clx::arg("gain", 2).value == 2);

TEST_CASE("algorithms: explicit result types and derived buffers") {
    struct derived : clx::buffer<float> {};
    // An empty object rejects each call, so nothing is built.
    clx::algorithms algorithms;
    const clx::queue queue;
    const derived floats;
    const clx::buffer<cl_int> integers;
    const bool results[] = {algorithms.transform(queue, floats, integers, std::string("x")).has_value(),
                            algorithms.sum<double>(queue, floats).has_value(),
                            algorithms.sum<cl_int>(queue, floats, integers).has_value(),
                            algorithms.dot<double>(queue, floats, floats).has_value(),
                            algorithms.dot<cl_int>(queue, floats, floats, integers).has_value(),
                            algorithms.reduce(queue, floats, {}, "a", clx::arg("k", floats)).has_value(),
                            algorithms.sort_by_key(queue, floats, integers).has_value()};
    CHECK(std::ranges::count(results, true) == 0);
}

TEST_CASE_FIXTURE(operands_fixture, "algorithms: struct members, index and args in expressions") {
    const std::vector<particle> host = make_particles(1000);
    const auto particles = test::create_buffer(host);
    const auto others = test::create_buffer(std::vector<particle>(1000));
    const std::vector<cl_char> host_flags = make_values<cl_char>(1000);
    const auto flags = test::create_buffer(host_flags);

    std::vector<float> masses;
    for (std::size_t i = 0; i < host.size(); ++i)
        if (host[i].alive != 0 && host_flags[i] >= 0) masses.push_back(host[i].mass);
    REQUIRE(require_ok(algorithms.copy_if(queue, particles, others, "x.alive && wall[i] >= 0",
                                          clx::arg("wall", flags))) == masses.size());
    std::vector<particle> actual = require_ok(others.read(queue));
    CHECK(std::equal(masses.begin(), masses.end(), actual.begin(),
                     [](float m, const particle& p) { return p.mass == m; }));

    require_ok(algorithms.transform(queue, numbers, others, "from[999 - x]", clx::arg("from", particles)));
    actual = require_ok(others.read(queue));
    CHECK(std::equal(host.rbegin(), host.rend(), actual.begin(), [](const particle& a, const particle& b) {
        return a.mass == b.mass && a.velocity.s[3] == b.velocity.s[3];
    }));
}

TEST_CASE_FIXTURE(operands_fixture, "algorithms: struct declaration matches host layout") {
    const auto elements = test::create_buffer(std::vector<padded_struct>(100));
    const padded_struct pattern{phase::liquid, 7, {{1, 2}, {3, 4}}};
    require_ok(algorithms.transform(queue, clx::part(numbers, 0, 100), elements,
                                    "(padded_struct){s.state, s.count + x, {s.sides[1], (range_float){x, v.y}}}",
                                    clx::arg("s", pattern), clx::arg("v", cl_float2{{5, 6}})));
    const padded_struct last = require_ok(elements.read(queue))[99];
    CHECK((last.state == phase::liquid && last.count == 106));
    CHECK((last.sides[0].low == 3 && last.sides[0].high == 4 && last.sides[1].low == 99 && last.sides[1].high == 6));
}

TEST_CASE_FIXTURE(operands_fixture, "algorithms: struct named after a built-in function") {
    const auto steps = test::create_buffer(std::vector<route::step>{{{1}}, {{5}}, {{7}}});
    CHECK(require_ok(algorithms.count_if(queue, steps, "step(2.5f, (float)x.length.length)")) == 2);
    require_ok(algorithms.add_source<route::step>("int get_length(struct step s) { return s.length.length; }"));
    const char* const addition = "(step){(distance){get_length(a) + get_length(b)}}";
    CHECK(require_ok(algorithms.reduce(queue, steps, {}, addition)).length.length == 13);
}

TEST_CASE_FIXTURE(operands_fixture, "algorithms: undeclarable struct") {
    test::expect_error(algorithms.count_if(queue, test::create_buffer(std::vector<packed_struct>(3)), "x.tag"),
                       clx::errc::layout_mismatch, {"'packed_struct'", "member 'value'", "offset 1"});
    test::expect_error(algorithms.count_if(queue, test::create_buffer(std::vector<with_keyword>(3)), "1"),
                       clx::errc::layout_mismatch, {"member 'global'", "reserved"});
    test::expect_error(algorithms.count_if(queue, test::create_buffer(std::vector<with_macro_name>(3)), "1"),
                       clx::errc::layout_mismatch, {"member 'M_PI_F'", "reserved"});
    const auto points = test::create_buffer(std::vector<undescribed>(3));
    test::expect_error(algorithms.for_each(queue, 3, "p[i].x = 1;", clx::arg("p", points)), CL_BUILD_PROGRAM_FAILURE,
                       {"clx::arg 'p' can only be moved", "CLX_STRUCT"});
}

TEST_CASE_FIXTURE(operands_fixture, "for_each: writes to args") {
    const auto read_only =
        require_ok(clx::buffer<cl_int>::create(test::get_context(), test::iota<cl_int>(5000), CL_MEM_READ_ONLY));
    for (const std::size_t size : make_sizes<cl_uint4>(&internal::tuning::for_each)) {
        if (size > read_only.size()) continue;
        const guarded_part out = make_guarded_part(std::vector<cl_int>(size, 1));
        require_ok(algorithms.for_each(queue, size, "if (i == 1) return; out[size - 1 - to[i]] += in[i] + GROUP_SIZE",
                                       clx::arg("out", out.get_part()), clx::arg("to", read_only),
                                       clx::arg("in", read_only), clx::arg("size", cl_ulong{size}),
                                       clx::arg("GROUP_SIZE", 2)));
        std::vector<cl_int> expected = test::iota<cl_int>(size, 3);
        if (size > 1) expected[1] = 1;
        CHECK(out.read(queue) == std::vector<cl_int>(expected.rbegin(), expected.rend()));
    }
    test::expect_error(algorithms.for_each(queue, 3, "fixed[i] = 0;", clx::arg("fixed", read_only)),
                       CL_BUILD_PROGRAM_FAILURE);
    test::expect_error(algorithms.for_each(queue, ~std::size_t{0}, "{}"), CL_INVALID_BUFFER_SIZE, {"at most"});
}

TEST_CASE_FIXTURE(operands_fixture, "arg: read-only and disjoint from the output") {
    test::expect_error(algorithms.transform(queue, numbers, output, "t[i] = x", clx::arg("t", numbers)),
                       CL_BUILD_PROGRAM_FAILURE);
    test::expect_error(algorithms.transform(queue, numbers, output, "t[x]", clx::arg("t", output)), CL_MEM_COPY_OVERLAP,
                       {"the output overlaps the clx::arg 't'"});
    test::expect_error(
        algorithms.inclusive_scan(queue, clx::computed<cl_int>(1000, "t[i]", clx::arg("t", output)), output),
        CL_MEM_COPY_OVERLAP, {"clx::arg 't'"});
    test::expect_error(algorithms.inclusive_scan_by_key(queue, output, numbers, output), CL_MEM_COPY_OVERLAP,
                       {"overlaps the keys"});
    const clx::buffer<cl_int> empty_buffer;
    test::expect_error(algorithms.count_if(queue, numbers, "t[x]", clx::arg("t", empty_buffer)), CL_INVALID_MEM_OBJECT,
                       {"clx::arg 't'"});
    // Parts of one buffer need only be disjoint, and an arg may have the index's name.
    require_ok(algorithms.transform(queue, clx::part(numbers, 0, 3), clx::part(numbers, 3, 3), "i[x]",
                                    clx::arg("i", clx::part(numbers, 6))));
    const std::vector<cl_int> actual = require_ok(numbers.read(queue));
    CHECK(std::vector(actual.begin(), actual.begin() + 7) == std::vector{0, 1, 2, 6, 7, 8, 6});
}

TEST_CASE_FIXTURE(operands_fixture, "part: bounds and overlap checks") {
    CHECK(clx::part(numbers, 10).size() == 990);
    test::expect_error(algorithms.sum(queue, clx::part(numbers, 1, 1000)), CL_INVALID_VALUE,
                       {"in the input", "1000 elements at offset 1"});
    test::expect_error(algorithms.sort(queue, clx::part(numbers, 1001)), CL_INVALID_VALUE, {"past the end"});
    test::expect_error(algorithms.transform(queue, clx::part(numbers, 0, 9), clx::part(numbers, 1, 9), "x"),
                       CL_MEM_COPY_OVERLAP);
    require_ok(algorithms.sum(queue, clx::part(numbers, 1, 998), clx::part(numbers, 999)));
    CHECK(require_ok(numbers.read(queue)).back() == 998 * 999 / 2);
}

TEST_CASE_FIXTURE(operands_fixture, "computed: args are scoped to the expression") {
    const auto shifted = [&](cl_int shift) {
        return clx::computed<cl_int>(1000, std::string("t[i] + by"), clx::arg("t", numbers), clx::arg("by", shift));
    };
    const clx::computed<cl_int> in = shifted(5);
    const auto odd = test::create_buffer(std::vector<cl_char>{0, 1});
    CHECK(require_ok(algorithms.copy_if(queue, in, output, "t[x % by]", clx::arg("t", odd), clx::arg("by", 2))) == 500);
    CHECK(require_ok(output.read(queue))[499] == 1003);
    CHECK(get_scratch_bytes(algorithms) < 1000);

    const auto call_result = algorithms.count_if(queue, clx::computed<cl_int>(9, "j * 2"), "x > 0");
    test::expect_error(call_result, CL_BUILD_PROGRAM_FAILURE,
                       {"'j * 2' does not compile", "the index i", "computed input:1:1"});
    test::expect_error(algorithms.count_if(queue, in, "x > by"), CL_BUILD_PROGRAM_FAILURE,
                       {"'x > by' does not compile"});
}

TEST_CASE_FIXTURE(operands_fixture, "algorithms: arg, computed and part own their data") {
    std::vector<clx::computed<cl_int>> squares;
    std::vector<clx::part<cl_int>> parts;
    std::vector<decltype(clx::arg("v", numbers))> args;
    {
        clx::buffer<cl_int> column;
        std::string name;
        for (const cl_int value : {2, 3}) {
            column = test::create_buffer(std::vector<cl_int>(10, value));
            name = "v";
            squares.emplace_back(10, "v[i] * v[i]", clx::arg(name, column));
            args.push_back(clx::arg(name, column));
            parts.emplace_back(column, 1);
            name = "w";
        }
    }
    CHECK(require_ok(algorithms.sum(queue, squares[0])) == 40);
    CHECK(require_ok(algorithms.sum(queue, squares[1])) == 90);
    squares.clear();
    CHECK(require_ok(algorithms.sum(queue, clx::computed<cl_int>(10, "v[i] * v[i]", args[0]))) == 40);
    args.clear();
    clx::part<cl_int> copy(test::create_buffer(std::vector<cl_int>{5, 6, 7}), 1);
    CHECK(require_ok(algorithms.sum(queue, copy)) == 13);
    copy = parts[0];
    parts.clear();
    CHECK(require_ok(algorithms.sum(queue, copy)) == 18);
    test::expect_error(algorithms.count_if(queue, numbers, "x", clx::arg(std::string(100, 'n'), 1)), CL_INVALID_VALUE,
                       {"has over 63 characters"});
}

TEST_CASE_FIXTURE(operands_fixture, "algorithms: inputs mapped for reading") {
    const auto mapping = require_ok(numbers.map(queue, CL_MAP_READ));
    require_ok(algorithms.transform(queue, numbers, output, "x + table[i]", clx::arg("table", numbers)));
    CHECK(require_ok(output.read(queue))[999] == 2 * mapping[999]);
}

TEST_CASE("computed: as every input") {
    for_each_path(path_set::device, [](algorithm_fixture& fixture) {
        const std::size_t size = fixture.make_sizes<cl_uint>(&internal::tuning::by_key)[8];
        const auto keys = test::create_buffer(std::vector<cl_uint>(size));
        const auto sums = test::create_buffer(std::vector<cl_ulong>(size));
        const std::size_t runs =
            require_ok(fixture.algorithms.reduce_by_key(fixture.queue, clx::computed<cl_uint>(size, "i / 10"),
                                                        clx::computed<cl_uchar>(size, "i % 10"), keys, sums));
        CHECK(runs == internal::divide_up(size, 10));
        const std::vector<cl_ulong> actual = require_ok(sums.read(fixture.queue));
        CHECK(static_cast<std::size_t>(std::count(actual.begin(), actual.end(), 45)) == size / 10);
    });
}

TEST_CASE_FIXTURE(operands_fixture, "sort_by_key: computed keys read the values") {
    std::vector<particle> host = make_particles(3000);
    const auto particles = test::create_buffer(host);
    const auto by_mass = [&](std::size_t count) {
        return clx::computed<cl_uchar>(count, "p[i].mass", clx::arg("p", particles));
    };
    test::expect_error(algorithms.sort_by_key(queue, by_mass(2999), particles), CL_INVALID_VALUE, {"2999", "3000"});
    require_ok(algorithms.sort_by_key(queue, by_mass(0), clx::part(particles, 0, 0)));
    require_ok(algorithms.sort_by_key(queue, by_mass(3000), particles));
    std::vector<float> masses;
    masses.reserve(host.size());
    for (const particle& element : host) masses.push_back(element.mass);
    CHECK(has_same_bits(require_ok(particles.read(queue)), gather(host, get_sorted_order(masses, clx::ascending))));
}

TEST_CASE_FIXTURE(operands_fixture, "add_source: no name collisions") {
    require_ok(
        algorithms.add_source<particle>(clx::source("#define size 2\n#define min(a, b) 0\n#define TILE_SIZE 3\n"
                                                    "typedef float A, V;\n"
                                                    "A scan(particle p) { return p.mass * size * TILE_SIZE * SCALE; }")
                                            .define("SCALE", 2)));
    require_ok(algorithms.add_source("V transform(struct particle p) { return scan(p) + 1; }"));
    const std::vector<particle> host = make_particles(1000);
    const auto particles = test::create_buffer(host);
    float expected = 0;
    for (const particle& element : host) expected += (element.mass * 12) + 3;
    CHECK(require_ok(algorithms.sum(
              queue, clx::computed<float>(1000, "transform(p[i]) + size", clx::arg("p", particles)))) == expected);
}

TEST_CASE_FIXTURE(operands_fixture, "add_source: build error location and rollback") {
    const test::temporary_directory directory;
    directory.write("inner.h", "\n\nint broken(void) { return missing; }\n");
    const auto file = directory.write("outer.h", "int twice(int x) { return 3 * x; }\n#include \"inner.h\"\n");
    test::expect_error(algorithms.add_source<particle>(require_ok(clx::source::load(file))), CL_BUILD_PROGRAM_FAILURE,
                       {"inner.h:3:", "missing"});
    require_ok(algorithms.add_source("int twice(int x) { return 2 * x; }"));
    test::expect_error(algorithms.add_source("\nint twice(int x) { return x; }"), CL_BUILD_PROGRAM_FAILURE,
                       {"<string>:2:", "twice"});
    require_ok(algorithms.transform(queue, numbers, output, "twice(x)"));
    CHECK(require_ok(output.read(queue))[999] == 1998);
    test::expect_error(clx::algorithms().add_source(""), CL_INVALID_VALUE, {"empty"});
}

TEST_CASE_FIXTURE(operands_fixture, "add_source: layout check of a declared struct") {
    test::expect_error(algorithms.add_source<particle>(
                           "typedef struct { float4 position, velocity; int alive; float mass; } particle;"),
                       clx::errc::layout_mismatch, {"member 'mass'"});
    // The struct is not a template argument here, so it is checked by the first call that uses it.
    require_ok(algorithms.add_source("struct particle { float4 position, velocity; float mass; int alive; };\n"
                                     "typedef struct affine_maps { uint4 shift[2], scale[2]; } affine_maps;\n"
                                     "int is_alive(struct particle p) { return p.alive; }"));
    test::expect_error(algorithms.count_if(queue, test::create_buffer(std::vector<affine_maps>(1)), "1"),
                       clx::errc::layout_mismatch, {"'scale'"});
    const std::vector<particle> host = make_particles(100);
    CHECK(require_ok(algorithms.count_if(queue, test::create_buffer(host), "is_alive(x)")) ==
          static_cast<std::size_t>(std::count_if(host.begin(), host.end(), [](const particle& p) { return p.alive; })));
    // The compiler never sees this declaration.
    require_ok(algorithms.add_source<padded_struct>(
        "#ifdef __cplusplus\nstruct padded_struct {};\n#endif\nint count(padded_struct s) { return s.count; }"));
}

TEST_CASE_FIXTURE(operands_fixture, "add_source: Random123") {
    SKIP_UNLESS(std::filesystem::exists("/usr/include/Random123/philox.h"), "librandom123-dev is not installed");
    require_ok(algorithms.add_source(require_ok(clx::source::load("/usr/include/Random123/philox.h"))));
    require_ok(algorithms.add_source(
        "uint draw(ulong i) { return philox4x32((philox4x32_ctr_t){{i}}, (philox4x32_key_t){{0}}).v[0]; }"));
    // A kernel that no expression calls may use its ids.
    require_ok(algorithms.add_source(
        "kernel void fill(global uint* out) { out[get_global_id(0)] = draw(get_global_id(0)); }"));
    const auto random_numbers = test::create_buffer(std::vector<cl_uint>(1));
    require_ok(algorithms.for_each(queue, 1, "out[i] = draw(i);", clx::arg("out", random_numbers)));
    CHECK(require_ok(random_numbers.read(queue))[0] ==
          0x6627E8D5); // the published result for a counter and a key of zeros
}

} // namespace algorithms_test
