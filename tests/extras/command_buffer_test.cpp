#include "device.hpp"

#include <clx/extras/algorithms.hpp>
#include <clx/extras/command_buffer.hpp>

namespace command_buffer_test {

using test::require_ok;
using void_result = clx::result<void>;

constexpr const char* shift_source =
    "kernel void shift(global int* a, int n) { a[get_global_id(0)] = a[get_global_id(0)] * 10 + n; }";

TEST_CASE("command_buffer: deferred, ordered replay on current contents") {
    const bool supports_out_of_order = test::supports_queue_properties(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    constexpr std::size_t count = 4099; // a launch that may be split
    for (const bool is_out_of_order : {false, supports_out_of_order}) {
        const clx::queue queue = test::create_queue(is_out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
        const auto data = test::create_buffer(std::vector<int>(count));
        const auto out = test::create_buffer(std::vector<int>(count + 1));
        auto shift = test::create_kernel(shift_source, "shift");
        require_ok(shift.launch(queue, 256, data, 0));
        require_ok(queue.finish());
        const auto recording =
            require_ok(clx::command_buffer::record(queue, [&](clx::submission target) -> void_result {
                CLX_TRY(out.fill(target.forward(), -1));
                CLX_TRY(shift.launch(target.forward(), 256, data, 0));
                CLX_TRY(shift.launch(target.forward(), count, data, 1));
                CLX_TRY(clx::barrier(target.forward()));
                CLX_TRY(shift.set_arg(0, data));
                CLX_TRY(shift.set_arg(1, 2));
                CLX_TRY(shift.launch(target.queue(), count));
                return data.copy_to(target.forward(), out, 0, count, 1);
            }));
        CHECK(require_ok(out.read(queue)) == std::vector<int>(count + 1));
        require_ok(shift.set_arg(1, 9));
        shift = {};

        clx::event last;
        require_ok(data.fill(queue.signal(last), 7));
        for (int i = 0; i < 2; ++i) require_ok(recording.launch(queue.after(last).signal(last)));
        std::vector<int> expected(count + 1, 71212);
        std::fill_n(expected.begin(), 257, 7012012);
        expected[0] = -1;
        CHECK(require_ok(out.read(queue.after(last))) == expected);

        const clx::queue other_queue = test::create_queue();
        require_ok(data.fill(other_queue, 0));
        require_ok(recording.launch(other_queue));
        CHECK(require_ok(out.read(other_queue)).back() == 12);
    }
}

TEST_CASE("command_buffer: buffer retention, early destruction and nesting") {
    const clx::queue queue = test::create_queue();
    const auto out = test::create_buffer(std::vector<int>(4));
    auto shift = test::create_kernel(shift_source, "shift");
    auto inner = require_ok(clx::command_buffer::record(queue, [&](clx::submission target) -> void_result {
        const auto local_buffer = test::create_buffer(std::vector<int>(4, 1));
        CLX_TRY(shift.launch(target.forward(), 4, local_buffer, 2));
        return local_buffer.copy_to(target.forward(), out);
    }));
    auto outer = require_ok(clx::command_buffer::record(queue, [&](clx::submission target) -> void_result {
        CLX_TRY(inner.launch(target.forward()));
        return inner.launch(target.forward());
    }));
    require_ok(inner.launch(queue));
    inner = {};
    for (int i = 0; i < 2; ++i) require_ok(outer.launch(queue));
    outer = {};
    CHECK(require_ok(out.read(queue)) == std::vector<int>(4, 122222));
    test::expect_error(outer.launch(queue), CL_INVALID_OPERATION, {"empty"});

    clx::event completion_event;
    require_ok(require_ok(clx::command_buffer::record(queue, [](clx::submission) {
                   return void_result();
               })).launch(queue.signal(completion_event)));
    require_ok(completion_event.wait());
}

TEST_CASE("command_buffer: rect copies, odd-size fills, borrowed transfers and images") {
    const clx::queue queue = test::create_queue();
    const auto first_image = clx::image2d::create(test::get_context(), {CL_RGBA, CL_UNSIGNED_INT8}, {2, 2});
    SKIP_IF_UNSUPPORTED(first_image);
    const auto second_image =
        require_ok(clx::image2d::create(test::get_context(), {CL_RGBA, CL_UNSIGNED_INT8}, {2, 2}));
    using triple = std::array<cl_uchar, 3>;
    const auto triples = require_ok(clx::buffer<triple>::create(test::get_context(), 5));
    const auto a = test::create_buffer(std::vector<cl_uint>(4));
    const auto b = test::create_buffer(std::vector<cl_uint>(4));
    std::vector<cl_uint> in(4);
    std::vector<cl_uint> out(4);
    std::vector<cl_uint> pixels(4);
    const auto recording = require_ok(clx::command_buffer::record(queue, [&](clx::submission target) -> void_result {
        CLX_TRY(triples.fill(target.forward(), {1, 2, 3}));
        CLX_TRY(a.write_borrowed(target.forward(), in));
        CLX_TRY(a.copy_rect_to(target.forward(), b, {1, 2}, {{}, 2}, {{1}, 2}));
        CLX_TRY(first_image->copy_from(target.forward(), b));
        CLX_TRY(first_image->fill(target.forward(), cl_uint4{{9, 9, 9, 9}}, {{}, {1, 1}}));
        CLX_TRY(second_image.write_borrowed(target.forward(), in));
        CLX_TRY(first_image->copy_to(target.forward(), second_image, {{}, {2, 1}}, {0, 1}));
        CLX_TRY(second_image.read_borrowed(target.forward(), pixels));
        CLX_TRY(first_image->copy_to(target.forward(), a));
        return a.read_borrowed(target.forward(), out);
    }));
    std::iota(in.begin(), in.end(), 1U);
    require_ok(recording.launch(queue));
    CHECK(require_ok(triples.read(queue)) == std::vector<triple>(5, {1, 2, 3}));
    CHECK(out == std::vector<cl_uint>{0x09090909, 1, 0, 3});
    CHECK(pixels == std::vector<cl_uint>{1, 2, 0x09090909, 1});
}

TEST_CASE("command_buffer: image and sampler arguments") {
    const clx::queue queue = test::create_queue();
    const auto image = clx::image2d::create(test::get_context(), {CL_RGBA, CL_FLOAT}, {16, 8});
    SKIP_IF_UNSUPPORTED(image);
    const auto sampler =
        require_ok(clx::sampler::create(test::get_context(), false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST));
    const auto out = test::create_buffer<float>({0});
    auto pick = test::create_kernel("kernel void pick(read_only image2d_t i, sampler_t s, global float* out) {"
                                    "    *out = read_imagef(i, s, (int2)(0, 1)).z;"
                                    "}",
                                    "pick");
    const auto recording = require_ok(clx::command_buffer::record(
        queue, [&](clx::submission target) { return pick.launch(target.forward(), 1, *image, sampler, out); }));
    require_ok(image->fill(queue, cl_float4{{1, 2, 3, 4}}));
    require_ok(recording.launch(queue));
    CHECK(require_ok(out.read_one(queue, 0)) == 3);
}

TEST_CASE("command_buffer: algorithms without scratch memory") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<int>({0, 1, 1});
    const auto counts = test::create_buffer<int>({9, 9, 9, 9});
    const auto indices = test::create_buffer<int>({9, 9, 9});
    auto recording = require_ok(clx::command_buffer::record(queue, [&](const clx::submission& target) -> void_result {
        auto algorithms = require_ok(clx::algorithms::create(test::get_context()));
        CLX_TRY(algorithms.for_each(target.forward(), 3, "data[i] += 1;", clx::arg("data", data)));
        CLX_TRY(algorithms.histogram(target.forward(), data, counts));
        return algorithms.lower_bound(target.forward(), data, data, indices);
    }));
    require_ok(recording.launch(queue));
    require_ok(recording.launch(queue));
    CHECK(require_ok(counts.read(queue)) == std::vector{0, 0, 1, 2});
    CHECK(require_ok(indices.read(queue)) == std::vector{0, 1, 1});
}

TEST_CASE("command_buffer: rejects algorithms with scratch memory") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<int>({3, 1, 2});
    const auto total = test::create_buffer<int>({0});
    auto algorithms = require_ok(clx::algorithms::create(test::get_context()));
    const auto expect_unrecordable = [&](const auto& call) {
        const auto commands = [&](clx::submission target) {
            static_cast<void>(call(target));
            return void_result();
        };
        test::expect_error(clx::command_buffer::record(queue, commands), CL_INVALID_OPERATION,
                           {"this call cannot be recorded"});
    };
    expect_unrecordable([&](const clx::submission& target) { return algorithms.sum(target.forward(), data); });
    expect_unrecordable([&](const clx::submission& target) { return algorithms.sum(target.forward(), data, total); });
    expect_unrecordable([&](const clx::submission& target) { return algorithms.sort(target.forward(), data); });
    expect_unrecordable(
        [&](const clx::submission& target) { return algorithms.inclusive_scan(target.forward(), data, data); });
    CHECK(require_ok(algorithms.sum(queue, data)) == 6);
    CHECK(require_ok(data.read(queue)) == std::vector{3, 1, 2});
}

TEST_CASE("command_buffer: retains SVM arguments") {
    auto svm = clx::svm<int>::create(test::get_context(), 4);
    SKIP_IF_UNSUPPORTED(svm);
    const clx::queue queue = test::create_queue();
    auto shift = test::create_kernel(shift_source, "shift");
    require_ok(svm->fill(queue, 1));
    const auto recording = require_ok(clx::command_buffer::record(
        queue, [&](clx::submission target) { return shift.launch(target.forward(), 4, *svm, 5); }));
    require_ok(recording.launch(queue));
    CHECK(require_ok(svm->read(queue)) == std::vector<int>(4, 15));
    test::expect_error(
        clx::command_buffer::record(queue, [&](clx::submission target) { return svm->fill(target.forward(), 0); }),
        CL_INVALID_OPERATION, {"recordable"});
    *svm = {};
    require_ok(recording.launch(queue));
}

TEST_CASE("command_buffer: rejects invalid, blocking and signalling commands") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer(std::vector<int>(4));
    auto shift = test::create_kernel(shift_source, "shift");
    clx::event completion_event;
    const auto record = [&](const auto& commands) { return clx::command_buffer::record(queue, commands); };
    test::expect_error(record([&](clx::submission target) { return shift.launch(target.forward(), 4, data, 1.0F); }),
                       CL_INVALID_ARG_VALUE, {"'n'"});
    test::expect_error(record([&](clx::submission target) { return data.fill(target.forward(), 1, 5, 1); }),
                       CL_INVALID_VALUE, {"offset 5"});
    test::expect_error(
        record([&](clx::submission target) { return data.write(target.forward(), std::vector<int>(4, 1)); }),
        CL_INVALID_OPERATION, {"blocks"});
    test::expect_error(record([&](clx::submission target) { return target.queue().finish(); }), CL_INVALID_OPERATION,
                       {"recorded"});
    test::expect_error(
        record([&](clx::submission target) { return data.fill(target.forward().signal(completion_event), 1); }),
        CL_INVALID_OPERATION, {"events"});
    // Recording fails even if the caller discards the command's own result.
    test::expect_error(record([&](clx::submission target) {
                           static_cast<void>(data.map(target.forward()));
                           return void_result();
                       }),
                       CL_INVALID_OPERATION, {"blocks"});
    CHECK(require_ok(data.read(queue)) == std::vector<int>(4));
    test::expect_error(clx::command_buffer::record(clx::queue(), [](clx::submission) { return void_result(); }),
                       CL_INVALID_COMMAND_QUEUE);
    const auto recording = require_ok(record([&](clx::submission target) { return data.fill(target.forward(), 1); }));
    test::expect_error(
        recording.launch(require_ok(clx::queue::create(require_ok(clx::context::create(test::get_device()))))),
        CL_INVALID_CONTEXT, {"command buffer"});
}

TEST_CASE("command_buffer: rejects direct commands on the recorded queue") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer(std::vector<int>(4));
    auto shift = test::create_kernel(shift_source, "shift");
    require_ok(shift.launch(queue, 4, data, 0)); // the next launch would take the fast path
    const auto record = [&](const auto& commands) { return clx::command_buffer::record(queue, commands); };
    test::expect_error(record([&](clx::submission) { return shift.launch(queue, 4, data, 1); }), CL_INVALID_OPERATION,
                       {"being recorded", "forward()"});
    test::expect_error(record([&](clx::submission) { return data.fill(require_ok(queue.share()), 1); }),
                       CL_INVALID_OPERATION);
    CHECK(require_ok(data.read(queue)) == std::vector<int>(4));

    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind is not thread-safe");
    require_ok(record([&](clx::submission) {
        std::thread([&] { require_ok(data.fill(queue, 5)); }).join();
        return void_result();
    }));
    CHECK(require_ok(data.read(queue)) == std::vector<int>(4, 5));
}

} // namespace command_buffer_test
