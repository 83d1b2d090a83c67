// Each kind of defect, injected into four typical kernels with a million work-items.
#include "deep.hpp"

namespace deep::injected {

#include "kernels/defects.h"

constexpr std::size_t extent = 1024;
constexpr std::size_t item_count = extent * extent;

struct kernel_file {
    std::string path;

    explicit kernel_file(const std::string& name) : path(CLX_DEEP_KERNELS "/" + name) {}

    [[nodiscard]] clx::kernel create_kernel(const char* name) const {
        return test::create_kernel(require_ok(clx::source::load(path)), name);
    }

    /// " at FILE:LINE" of the line whose comment is "[mark]".
    [[nodiscard]] std::string get_position(const std::string& mark) const {
        const std::string source_code = test::read_file(path);
        const std::string before = source_code.substr(0, source_code.find("// [" + mark + "]"));
        REQUIRE(before.size() != source_code.size());
        return " at " + path + ":" + std::to_string(1 + std::count(before.begin(), before.end(), '\n'));
    }
};

template <class T>
std::vector<T> make_pattern(std::size_t count, std::size_t period) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(i * 7 % period);
    return values;
}

/// A defect, and the expected fragments of its message.
struct injected_defect {
    injected_defect(defect injected, std::vector<std::string> expected,
                    clx::source_location line = clx::source_location::current())
        : kind(injected), fragments(std::move(expected)), location(line) {}

    [[nodiscard]] bool is_warning() const { return kind == unset_local || kind == unset_private; }

    defect kind;
    std::vector<std::string> fragments;
    /// The launch's location, so that each launch is the first from its call site.
    clx::source_location location;
};

/// Expects each defect's message on stderr, at its launch's call site.
void expect_diagnostics(const std::vector<injected_defect>& defects) {
    const child_run run;
    std::size_t errors = 0;
    for (const injected_defect& injected : defects) {
        const std::string prefix =
            std::string(injected.is_warning() ? "CLX_CHECK warning" : "CLX_CHECK_FAILED (-10005)") +
            " at injected_test.cpp:" + std::to_string(injected.location.line()) + ": ";
        const std::string rest = run.output.substr(std::min(run.output.find(prefix), run.output.size()));
        const std::string message = rest.substr(0, rest.find('\n'));
        for (const std::string& fragment : injected.fragments)
            CHECK_MESSAGE(message.find(fragment) != std::string::npos, prefix, "expected '", fragment,
                          "' in: ", message);
        errors += injected.is_warning() ? 0U : 1U;
    }
    run.expect_output("; " + std::to_string(errors) + " errors, " + std::to_string(defects.size() - errors) +
                      " warning");
}

/// An error must stop its launch, and a warning must not. `launch` takes a submission and a defect.
void launch_each(const std::vector<injected_defect>& defects, const clx::queue& queue, const auto& launch) {
    for (const injected_defect& injected : defects) {
        const clx::result<void> result = launch(clx::submission(queue, injected.location), injected.kind);
        if (injected.is_warning())
            require_ok(result);
        else
            expect_check_error(result, {}, injected.location);
    }
}

TEST_CASE("deep: injected defects in a tiled multiply") {
    SKIP_WITHOUT_OCLGRIND();
    const kernel_file file("multiply.cl");
    const std::vector<injected_defect> defects{
        injected_defect(missing_barrier, {"kernel 'multiply' has a data race in local memory: work-item (",
                                          " reads" + file.get_position("add") + " and work-item (",
                                          " writes" + file.get_position("store a") + " [item-race]"}),
        injected_defect(misplaced_barrier, {"race in local memory", " reads" + file.get_position("add"),
                                            " writes" + file.get_position("store b")}),
        injected_defect(plain_addition,
                        {"race in global memory, on element 0 of argument 3 'trace': work-item (1, 1) reads" +
                         file.get_position("plain") + " and work-item (0, 0) writes" + file.get_position("plain")}),
        injected_defect(shared_element,
                        {"race in global memory, on element 0 of argument 2 'c': work-item (1, 0) writes" +
                         file.get_position("store c") + " and work-item (0, 0) writes" + file.get_position("store c")}),
        injected_defect(in_place, {"race in global memory", " reads" + file.get_position("store a"),
                                   " writes" + file.get_position("store c")}),
        injected_defect(partial_barrier, {"has a barrier" + file.get_position("first barrier") +
                                          " that only 56 of the 64 work-items of group (0, 127) reach [barrier]"}),
        injected_defect(unawaited_copy,
                        {"ends without a wait_group_events", file.get_position("copy") + " [async-copy]"}),
        injected_defect(past_local, {"local array 'a_tile' out of bounds: work-item (7, 0) writes element 8 of 8" +
                                     file.get_position("store a") + " [write-outside]"}),
        injected_defect(past_private, {"private array 'sums' out of bounds: work-item (0, 0) reads element 2 of 2" +
                                       file.get_position("add") + " [read-outside]"}),
        injected_defect(small_argument, {"work-item (0, 4) writes element 32 of argument 4 'b_tile' (32 uchars)" +
                                         file.get_position("store b")}),
        injected_defect(past_buffer, {"work-item (1023, 7) reads element 16384 of argument 1 'b' (16384 uchars)" +
                                      file.get_position("store b")}),
        injected_defect(unset_local, {"work-item (0, 0) stores an uninitialized value" + file.get_position("store c") +
                                      " [uninitialized]"}),
        injected_defect(
            unset_private,
            {"may use uninitialized local or private memory: work-item (0, 0) stores an uninitialized value" +
             file.get_position("store c")})};
    if (!is_child()) return expect_diagnostics(defects);

    constexpr std::size_t depth = 16;
    const auto queue = test::create_queue();
    auto multiply = file.create_kernel("multiply");
    const auto host_a = make_pattern<cl_uchar>(extent * depth, 5);
    const auto host_b = make_pattern<cl_uchar>(extent * depth, 11);
    const auto a = test::create_buffer(host_a);
    const auto b = test::create_buffer(host_b);
    const auto c = test::create_buffer(std::vector<cl_uchar>(item_count));
    const auto trace = test::create_buffer(std::vector<cl_uint>(1));
    const auto launch = [&](const clx::submission& target, defect kind) {
        return multiply.launch(target.forward(), clx::ndrange(extent, extent).local(8, 8), kind == in_place ? c : a, b,
                               c, trace, clx::local<cl_uchar>(kind == small_argument ? 32 : 64), int{kind});
    };
    launch_each(defects, queue, launch);

    require_ok(launch(queue, no_defect));
    int last = 0;
    for (std::size_t i = 0; i < depth; ++i)
        last += host_a[((extent - 1) * depth) + i] * host_b[(i * extent) + extent - 1];
    CHECK(require_ok(c.read(queue)).back() == last % 256);
}

TEST_CASE("deep: injected defects in a scan") {
    SKIP_WITHOUT_OCLGRIND();
    const kernel_file file("scan.cl");
    const std::vector<injected_defect> defects{
        injected_defect(missing_barrier, {"race in local memory", " reads" + file.get_position("read"),
                                          " writes" + file.get_position("load")}),
        injected_defect(misplaced_barrier, {"race in local memory: work-item 1 reads" + file.get_position("read") +
                                            " and work-item 0 writes" + file.get_position("add")}),
        injected_defect(plain_addition, {"argument 2 'total': work-item 127 reads" + file.get_position("plain") +
                                         " and work-item 63 writes" + file.get_position("plain")}),
        injected_defect(shared_element,
                        {"on element 1 of argument 1 'out': work-item 1 writes" + file.get_position("store") +
                         " and work-item 0 writes" + file.get_position("store")}),
        injected_defect(
            in_place, {"race in global memory", "an asynchronous copy reads", " writes" + file.get_position("store")}),
        injected_defect(partial_barrier, {"has a barrier" + file.get_position("first barrier") +
                                          " that only 63 of the 64 work-items of group 0 reach"}),
        injected_defect(unawaited_copy,
                        {"ends without a wait_group_events for an asynchronous copy; its first copy is" +
                         file.get_position("copy")}),
        injected_defect(past_local, {"local array 'loaded' out of bounds: work-item 63 reads element 64 of 64" +
                                     file.get_position("load")}),
        injected_defect(past_private, {"private array 'before' out of bounds: work-item 0 writes element 6 of 6" +
                                       file.get_position("clear")}),
        injected_defect(
            small_argument,
            {"accesses local memory out of bounds: work-item 32 writes element 32 of argument 3 'sums' (32 uchars)" +
             file.get_position("load")}),
        injected_defect(past_buffer, {"accesses a buffer out of bounds: work-item 1048575 writes element 1048577 of "
                                      "argument 1 'out' (1048577 uchars)" +
                                      file.get_position("store")}),
        injected_defect(unset_local, {"work-item 63 stores an uninitialized value" + file.get_position("load")}),
        injected_defect(unset_private, {"work-item 0 stores an uninitialized value" + file.get_position("add")})};
    if (!is_child()) return expect_diagnostics(defects);

    const auto queue = test::create_queue();
    auto scan = file.create_kernel("scan");
    const auto in = test::create_buffer(std::vector<cl_uchar>(item_count, 1));
    const auto out = test::create_buffer(std::vector<cl_uchar>(item_count + 1, 1));
    const auto total = test::create_buffer(std::vector<cl_uint>(1));
    const auto launch = [&](const clx::submission& target, defect kind) {
        return scan.launch(target.forward(), clx::ndrange(item_count).local(64), kind == in_place ? out : in, out,
                           total, clx::local<cl_uchar>(kind == small_argument ? 32 : 64), int{kind});
    };
    launch_each(defects, queue, launch);

    require_ok(total.fill(queue, 0));
    require_ok(launch(queue, no_defect));
    CHECK(require_ok(out.read(queue)).back() == 64);
    CHECK(require_ok(total.read(queue))[0] == item_count);
}

TEST_CASE("deep: injected defects in a histogram") {
    SKIP_WITHOUT_OCLGRIND();
    const kernel_file file("histogram.cl");
    const std::vector<injected_defect> defects{
        injected_defect(missing_barrier, {"race in local memory", " reads" + file.get_position("take high"),
                                          " updates atomically" + file.get_position("count high")}),
        injected_defect(misplaced_barrier, {"race in local memory", " writes" + file.get_position("clear"),
                                            " updates atomically" + file.get_position("count high")}),
        injected_defect(plain_addition, {"race in local memory", " reads" + file.get_position("plain"),
                                         " writes" + file.get_position("plain")}),
        injected_defect(shared_element, {"race in global memory", "of argument 1 'counts'",
                                         " writes" + file.get_position("store") + " and ",
                                         file.get_position("store") + " [item-race]"}),
        injected_defect(partial_barrier,
                        {"has a barrier" + file.get_position("first barrier") + " that only 63 of the 64 work-items"}),
        injected_defect(other_barrier, {"has a barrier" + file.get_position("other barrier") +
                                        " that work-item 32 reaches while the rest of its work-group waits" +
                                        file.get_position("first barrier")}),
        injected_defect(unawaited_copy, {"ends without a wait_group_events", file.get_position("copy")}),
        injected_defect(past_local, {"local array 'low' out of bounds: work-item 10 ", file.get_position("count low")}),
        injected_defect(past_private, {"private array 'own' out of bounds: work-item 0 writes element 2 of 2" +
                                       file.get_position("take high")}),
        injected_defect(small_argument, {"work-item 32 writes element 32 of argument 2 'high' (32 uints)" +
                                         file.get_position("clear")}),
        injected_defect(past_buffer, {"work-item 1048575 reads element 1048576 of argument 0 'bytes' (1048576 uchars)" +
                                      file.get_position("load")}),
        injected_defect(unset_local, {file.get_position("count low") + " [uninitialized]"}),
        injected_defect(unset_private, {"work-item 0 uses an uninitialized value in a condition or a call" +
                                        file.get_position("test")})};
    if (!is_child()) return expect_diagnostics(defects);

    const auto queue = test::create_queue();
    auto histogram = file.create_kernel("histogram");
    const auto bytes = test::create_buffer(make_pattern<cl_uchar>(item_count, 256));
    const auto counts = test::create_buffer(std::vector<cl_uint>(64));
    const auto launch = [&](const clx::submission& target, defect kind) {
        return histogram.launch(target.forward(), clx::ndrange(item_count).local(64), bytes, counts,
                                clx::local<cl_uint>(kind == small_argument ? 32 : 64), int{kind});
    };
    launch_each(defects, queue, launch);

    require_ok(counts.fill(queue, 0));
    require_ok(launch(queue, no_defect));
    CHECK(require_ok(counts.read(queue)) == std::vector<cl_uint>(64, 2 * item_count / 64));
}

TEST_CASE("deep: injected defects in a stencil") {
    SKIP_WITHOUT_OCLGRIND();
    const kernel_file file("stencil.cl");
    const kernel_file header("stencil.h");
    const std::vector<injected_defect> defects{
        injected_defect(missing_barrier, {"race in local memory", " reads" + file.get_position("taps"),
                                          " writes" + file.get_position("load")}),
        injected_defect(misplaced_barrier, {"work-item (63, 0) reads" + file.get_position("taps") +
                                            " and work-item (1, 0) writes" + file.get_position("halo")}),
        injected_defect(plain_addition, {"argument 2 'total': work-item (0, 1) reads" + file.get_position("plain") +
                                         " and work-item (0, 0) writes" + file.get_position("plain")}),
        injected_defect(shared_element, {"work-item (1, 0) writes" + file.get_position("store") +
                                         " and work-item (0, 0) writes" + file.get_position("store")}),
        injected_defect(in_place, {"race in global memory, on element ", " reads" + header.get_position("pixel"),
                                   " writes" + file.get_position("store")}),
        injected_defect(partial_barrier, {"has a barrier" + file.get_position("barrier") +
                                          " that only 63 of the 64 work-items of group (0, 0) reach"}),
        injected_defect(unawaited_copy, {"ends without a wait_group_events", file.get_position("copy")}),
        injected_defect(past_local, {"local array 'row' out of bounds: work-item (1, 0) writes element 66 of 66" +
                                     file.get_position("halo")}),
        injected_defect(past_private, {"private array 'taps' out of bounds: work-item (0, 0) writes element 3 of 3" +
                                       file.get_position("taps")}),
        injected_defect(small_argument, {"work-item (32, 0) writes element 32 of argument 3 'means' (32 uchars)" +
                                         file.get_position("mean")}),
        injected_defect(past_buffer,
                        {"work-item (961, 1023) reads element 1048576 of argument 0 'in' (1048576 uchars)" +
                         header.get_position("pixel")}),
        injected_defect(unset_local, {"work-item (0, 0) stores an uninitialized value" + file.get_position("mean")}),
        injected_defect(unset_private, {"work-item (0, 0) stores an uninitialized value" + file.get_position("mean")})};
    if (!is_child()) return expect_diagnostics(defects);

    const auto queue = test::create_queue();
    auto stencil = file.create_kernel("stencil");
    const auto in = test::create_buffer(std::vector<cl_uchar>(item_count, 9));
    const auto out = test::create_buffer(std::vector<cl_uchar>(item_count));
    const auto total = test::create_buffer(std::vector<cl_uint>(1));
    const auto launch = [&](const clx::submission& target, defect kind) {
        return stencil.launch(target.forward(), clx::ndrange(extent, extent).local(64, 1), in,
                              kind == in_place ? in : out, total,
                              clx::local<cl_uchar>(kind == small_argument ? 32 : 64), int{kind});
    };
    launch_each(defects, queue, launch);

    require_ok(launch(queue, no_defect));
    CHECK(require_ok(out.read(queue)) == std::vector<cl_uchar>(item_count, 9));
}

} // namespace deep::injected
