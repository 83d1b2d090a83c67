#include "device.hpp"

#include <clx/extras/command_buffer.hpp>
#include <clx/extras/pool.hpp>
#include <clx/extras/tune.hpp>

namespace raw_handle_test {

using test::expect_error;
using test::require_ok;

inline constexpr cl_int invalid_value = CL_INVALID_ARG_VALUE;

struct fixture {
    static const clx::program& get_program() {
        static const auto* const program =
            new clx::program(test::build_program("kernel void add(global int* a, global const int* b, int n) {"
                                                 "    a[get_global_id(0)] += b[get_global_id(0)] + n; }"));
        return *program;
    }

    /// Returns the first element of `a`.
    [[nodiscard]] int read() const { return require_ok(a.read_one(queue, 0)); }

    clx::queue queue = test::create_queue(CL_QUEUE_PROFILING_ENABLE);
    clx::kernel add = require_ok(clx::kernel::create(get_program(), "add"));
    clx::buffer<int> a = test::create_buffer<int>({0, 0});
    clx::buffer<int> b = test::create_buffer<int>({10, 10});
};

TEST_CASE("raw handle: a launch takes a cl_mem, and checks it each time") {
    fixture f;
    const clx::context other_context = require_ok(clx::context::create(test::get_device()));
    const auto foreign = require_ok(clx::buffer<int>::create(other_context, 2));
    // On Rusticl an argument holds a reference.
    require_ok(f.add.launch(f.queue, 0, f.a, f.b, 1));
    const cl_uint reference_count = require_ok(f.a.info<CL_MEM_REFERENCE_COUNT>());
    require_ok(f.add.launch(f.queue, 0, f.a.get(), f.b.get(), 1));
    CHECK(require_ok(f.a.info<CL_MEM_REFERENCE_COUNT>()) == reference_count);
    for (int iteration = 1; iteration <= 2; ++iteration) {
        require_ok(f.add.launch(f.queue, 2, f.a.get(), f.b.get(), 1));
        expect_error(f.add.launch(f.queue, 2, f.a.get(), foreign.get(), 1), CL_INVALID_CONTEXT,
                     {"argument 1 'b': the cl_mem (buffer) belongs to another context"});
        require_ok(f.add.launch(f.queue, 2, f.a, f.b.get(), 2L));
        expect_error(f.add.launch(f.queue, 2, f.a, f.b.get(), 1LL << 40), invalid_value, {"out of range"});
        expect_error(f.add.launch(f.queue, 2, f.a, f.b, f.b.get()), invalid_value,
                     {"'n' is 'int' but got cl_mem (buffer)"});
        expect_error(f.add.launch(f.queue, 2, f.a, f.b, cl_mem{}), invalid_value, {"but got a null cl_mem"});
        expect_error(f.add.launch(f.queue, 2, f.a, f.b, 1, f.a.get()), CL_INVALID_KERNEL_ARGS, {"but got 4"});
        expect_error(clx::kernel().launch(f.queue, 2, f.a.get()), CL_INVALID_KERNEL, {"empty"});
        CHECK(f.read() == 23 * iteration);
    }
}

TEST_CASE("raw handle: a null cl_mem is a null pointer") {
    const fixture f;
    clx::kernel kernel =
        test::create_kernel("kernel void k(global int* out, global int* in) { *out = in ? 1 : 2; }", "k");
    require_ok(kernel.launch(f.queue, 1, f.a, f.b.get()));
    CHECK(f.read() == 1);
    require_ok(kernel.launch(f.queue, 1, f.a, cl_mem{}));
    CHECK(f.read() == 2);
}

TEST_CASE("raw handle: set_arg retains a cl_mem") {
    fixture f;
    require_ok(f.add.set_args(f.a.get(), f.b.get(), 1));
    require_ok(f.add.set_arg("b", test::create_buffer<int>({100, 100}).get()));
    expect_error(f.add.set_arg(2, f.b.get()), invalid_value, {"'n'", "cl_mem (buffer)"});
    expect_error(f.add.set_args(f.b.get(), f.b.get(), f.b.get()), invalid_value, {"'n'"});
    expect_error(f.add.set_args(f.b.get()), CL_INVALID_KERNEL_ARGS, {"but got 1"});
    require_ok(f.add.launch(f.queue, 2));
    require_ok(f.add.launch(f.queue, 2));
    require_ok(require_ok(f.add.clone()).launch(f.queue, 2));
    require_ok(f.add.launch(f.queue, 2, clx::already_set, f.b.get(), clx::already_set));
    CHECK(f.read() == (3 * 101) + 11);
}

using typed_add = clx::typed_kernel<void(cl_int*, const cl_int*, cl_int)>;

template <class... Args>
concept is_launchable = requires(typed_add add, clx::queue queue, Args... args) { add.launch(queue, 1, args...); };
static_assert(is_launchable<cl_mem, clx::buffer<int>, long> && !is_launchable<cl_mem, clx::buffer<float>, int>);
static_assert(!is_launchable<cl_mem, cl_mem, cl_mem> && !is_launchable<cl_sampler, cl_mem, int>);
static_assert(!is_launchable<cl_mem, cl_mem> && !is_launchable<cl_mem, cl_mem, float>);

TEST_CASE("raw handle: a typed_kernel takes a cl_mem") {
    fixture f;
    auto add = require_ok(typed_add::create(std::move(f.add)));
    require_ok(add.launch(f.queue, 2, f.a.get(), f.b, 1L));
    expect_error(add.launch(f.queue, 2, f.a.get(), f.b, 1LL << 40), invalid_value, {"'n'", "out of range"});
    require_ok(add.set_arg("a", f.a.get()));
    require_ok(add.launch(f.queue, 2, clx::already_set, f.b.get(), 2));
    CHECK(f.read() == 23);
}

TEST_CASE("raw handle: images and samplers") {
    SKIP_UNLESS(require_ok(test::get_device().info<CL_DEVICE_IMAGE_SUPPORT>()), "the device lacks images");
    fixture f;
    const clx::context& context = test::get_context();
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    const auto in = require_ok(clx::image2d::create(context, format, {1, 1}, std::vector<float>{1, 2, 3, 4}));
    const auto out = require_ok(clx::image2d::create(context, format, {1, 1}));
    const auto line = require_ok(clx::image1d::create(context, format, {1}));
    const auto sampler = require_ok(clx::sampler::create(context, false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST));
    clx::kernel copy =
        test::create_kernel("kernel void copy(read_only image2d_t in, sampler_t s, write_only image2d_t out) {"
                            "    write_imagef(out, (int2)(0), read_imagef(in, s, (int2)(0))); }",
                            "copy");
    expect_error(f.add.launch(f.queue, 1, f.a, in.get(), 1), invalid_value, {"'b'", "but got cl_mem (image2d)"});
    expect_error(f.add.launch(f.queue, 1, f.a, sampler.get(), 1), invalid_value, {"'b'", "but got cl_sampler"});
    expect_error(copy.launch(f.queue, 1, f.a.get(), sampler, out), invalid_value, {"'in'", "but got cl_mem (buffer)"});
    expect_error(copy.launch(f.queue, 1, line.get(), sampler, out), invalid_value, {"but got cl_mem (image1d)"});
    expect_error(copy.launch(f.queue, 1, cl_mem{}, sampler, out), invalid_value, {"but got a null cl_mem"});
    expect_error(copy.launch(f.queue, 1, in, in.get(), out), invalid_value, {"'s'", "but got cl_mem (image2d)"});
    expect_error(copy.launch(f.queue, 1, in, cl_sampler{}, out), CL_INVALID_SAMPLER,
                 {"argument 1 's': the cl_sampler is null"});
    expect_error(copy.launch(f.queue, 1, out.get(), sampler, out), invalid_value, {"the same image"});

    auto typed = require_ok(clx::typed_kernel<void(clx::image2d, clx::sampler, clx::image2d)>::create(std::move(copy)));
    require_ok(typed.launch(f.queue, 1, in.get(), sampler.get(), out.get()));
    std::vector<float> pixel(4);
    require_ok(out.read(f.queue, pixel));
    CHECK(pixel == std::vector<float>{1, 2, 3, 4});
}

TEST_CASE("raw handle: a misaligned cl_mem is an error") {
    const fixture f;
    alignas(16) float memory[5] = {};
    const auto borrowed = require_ok(clx::buffer<float>::create_borrowed(test::get_context(), {memory + 1, 4}));
    clx::kernel kernel = test::create_kernel("kernel void k(global float4* a) { *a += 1; }", "k");
    expect_error(kernel.launch(f.queue, 1, borrowed.get()), invalid_value, {"needs an alignment of 16"});
}

TEST_CASE("raw handle: a cl_mem conflicts with a mapping of its memory") {
    fixture f;
    const auto whole = test::create_buffer(std::vector<int>(4096));
    const auto front = require_ok(whole.slice(1024, 1024));
    const auto back = require_ok(whole.slice(2048));
    clx::kernel bound = require_ok(f.add.clone());
    require_ok(bound.set_args(back.get(), f.b.get(), 1));
    require_ok(bound.launch(f.queue, 2));
    require_ok(f.queue.finish());
    auto mapped = require_ok(whole.map(f.queue, CL_MAP_READ, 3000, 1));
    expect_error(f.add.launch(f.queue, 2, whole.get(), f.b, 1), CL_INVALID_OPERATION, {"'a'", "mapped for reading"});
    expect_error(f.add.launch(f.queue, 2, back.get(), f.b, 1), CL_INVALID_OPERATION, {"'a'", "mapped for reading"});
    expect_error(bound.launch(f.queue, 2), CL_INVALID_OPERATION, {"'a'", "mapped for reading"});
    require_ok(f.add.launch(f.queue, 2, f.a, back.get(), 1));
    require_ok(f.add.launch(f.queue, 2, front.get(), f.b, 1));
    require_ok(mapped.unmap(f.queue));
    require_ok(bound.launch(f.queue, 2));
    CHECK(require_ok(back.read_one(f.queue, 0)) == 22);
    CHECK(f.read() == 12);
}

TEST_CASE("raw handle: a released cl_mem has no allocation, although an empty slice of it exists") {
    auto whole = test::create_buffer<int>({1, 2});
    const cl_mem raw = whole.get();
    const auto empty_slice = require_ok(whole.slice(0, 0));
    CHECK(static_cast<bool>(clx::detail::find_allocation(raw)));
    whole = {};
    // The driver may return this address for the next memory object.
    CHECK_FALSE(static_cast<bool>(clx::detail::find_allocation(raw)));
}

TEST_CASE("raw handle: a cl_mem keeps pooled memory in use") {
    fixture f;
    const auto pool = require_ok(clx::pool::create(f.queue));
    for (int iteration = 0; iteration < 2; ++iteration) {
        require_ok(f.add.set_arg("a", require_ok(pool.take<int>(2))->get()));
        CHECK(pool.idle_bytes() == 0);
        require_ok(f.add.set_arg("a", f.a));
        CHECK(pool.idle_bytes() == 2 * sizeof(int));
    }
}

TEST_CASE("raw handle: a recording retains a cl_mem") {
    fixture f;
    const auto recording = require_ok(clx::command_buffer::record(f.queue, [&](clx::submission target) {
        return f.add.launch(target.forward(), 2, f.a.get(), test::create_buffer<int>({5, 5}).get(), 1);
    }));
    CHECK(f.read() == 0);
    clx::event first;
    require_ok(recording.launch(f.queue.signal(first)));
    require_ok(recording.launch(f.queue.after(first.get())));
    CHECK(f.read() == 12);
}

TEST_CASE("raw handle: tune restores a cl_mem") {
    fixture f;
    const auto launch = [&](const clx::submission& target, clx::kernel& kernel, const clx::ndrange& range) {
        return kernel.launch(target.forward(), range, f.a.get(), f.b.get(), 1);
    };
    require_ok(clx::tune(f.queue, f.add, clx::ndrange(2).local(1), launch));
    CHECK(f.read() == 0);
}

TEST_CASE("raw handle: after takes a cl_event") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind cannot wait for a user event");
    fixture f;
    const clx::queue other_queue = test::create_queue();
    clx::event ready;
    require_ok(f.add.launch(f.queue.signal(ready), 2, f.a, f.b, 0));
    require_ok(ready.wait());
    for (int form = 0; form < 4; ++form) {
        const auto blocker = require_ok(clx::event::create_user(test::get_context()));
        clx::event filled;
        clx::event done;
        require_ok(f.b.fill(other_queue.after(blocker).signal(filled), form));
        std::vector<cl_event> list(20, ready.get());
        list[3] = nullptr;
        list[19] = filled.get();
        require_ok(f.add.launch(form == 0   ? f.queue.after(filled.get()).signal(done)
                                : form == 1 ? f.queue.after(ready, cl_event{}, filled.get()).signal(done)
                                : form == 2 ? f.queue.signal(done).after(filled.get(), ready)
                                            : f.queue.after(list).signal(done),
                                2, f.a, f.b, 0));
        filled = {};
        CHECK(require_ok(done.status()) > CL_COMPLETE);
        require_ok(blocker.set_status(CL_COMPLETE));
        CHECK(f.read() == 10 + (form * (form + 1) / 2));
    }
}

TEST_CASE("raw handle: a failed or foreign cl_event is an error") {
    fixture f;
    const clx::context other_context = require_ok(clx::context::create(test::get_device()));
    const auto foreign = require_ok(clx::event::create_user(other_context));
    const auto failed = require_ok(clx::event::create_user(test::get_context()));
    require_ok(foreign.set_status(CL_COMPLETE));
    require_ok(failed.set_status(CL_OUT_OF_RESOURCES));
    require_ok(f.add.launch(f.queue, 2, f.a, f.b, 0));
    expect_error(f.add.launch(f.queue.after(foreign.get()), 2, f.a, f.b, 0), CL_INVALID_CONTEXT, {"event to wait for"});
    expect_error(f.add.launch(f.queue.after(failed.get()), 2, f.a, f.b, 0),
                 CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, {"already failed"});
    CHECK(f.read() == 10);
}

} // namespace raw_handle_test
