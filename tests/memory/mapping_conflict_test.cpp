// A command that conflicts with a live mapping is rejected.
#include "device.hpp"

#include <clx/extras/command_buffer.hpp>
#include <clx/extras/usm.hpp>

namespace mapping_conflict_test {

using test::require_ok;

inline constexpr const char* copy_source =
    "kernel void copy(global const int* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)]; }";

template <class T>
void expect_conflict(const clx::result<T>& command_result,
                     clx::source_location location = clx::source_location::current()) {
    test::expect_error(command_result, CL_INVALID_OPERATION, {"mapped"}, location);
}

TEST_CASE("mapping conflict: transfers compare byte ranges") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer(std::vector<int>(1024, 7));
    const auto other = test::create_buffer(std::vector<int>(1024));
    std::vector<int> host(8);
    auto snapshot = require_ok(data.map(queue, CL_MAP_READ, 512, 8));
    test::expect_error(data.fill(queue, 0), CL_INVALID_OPERATION,
                       {"writes", "mapped for reading", "mapping_conflict_test"});
    expect_conflict(data.fill(queue, 0, 519, 1));
    expect_conflict(require_ok(data.as<cl_uchar>()).fill(queue, 0, 2047, 2));
    expect_conflict(require_ok(data.slice(512)).write(queue, host));
    expect_conflict(other.copy_to(queue, data));
    expect_conflict(data.map(queue, CL_MAP_WRITE));
    expect_conflict(data.migrate(queue, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED));
    require_ok(data.fill(queue, 1, 0, 512));
    require_ok(data.fill(queue, 1, 520));
    require_ok(data.copy_to(queue, other));
    CHECK(require_ok(data.map(queue, CL_MAP_READ))[512] == 7);
    // Two rows, on either side of the mapped elements.
    require_ok(data.write_rect(queue, host, {4, 2}, {.start = {0, 1}, .row_pitch = 300}));
    expect_conflict(data.write_rect(queue, host, {4, 2}, {.row_pitch = 510}));
    CHECK(snapshot[0] == 7);

    require_ok(snapshot.unmap(queue));
    snapshot = require_ok(data.map(queue, CL_MAP_WRITE, 0, 1));
    expect_conflict(data.read(queue));
    snapshot = {};
    require_ok(data.fill(queue, 0));
}

TEST_CASE("mapping conflict: non-const pointer parameters count as writes") {
    const clx::queue queue = test::create_queue();
    const auto in = test::create_buffer(std::vector<int>(4, 7));
    const auto out = test::create_buffer(std::vector<int>(4));
    clx::kernel copy = test::create_kernel(copy_source, "copy");
    clx::kernel bound = require_ok(copy.clone());
    require_ok(bound.set_args(in, out));
    const auto recording = require_ok(clx::command_buffer::record(queue, [&](clx::submission target) {
        require_ok(in.fill(target.forward(), 0));
        return out.fill(target.forward(), 1);
    }));
    // The second round repeats the launch, so it starts on the fast path.
    for (int round = 0; round < 2; ++round) {
        {
            const auto snapshot = require_ok(in.map(queue, CL_MAP_READ));
            require_ok(copy.launch(queue, 4, in, out));
            test::expect_error(copy.launch(queue, 4, out, in), CL_INVALID_OPERATION, {"'out'", "not const", "mapped"});
        }
        require_ok(bound.launch(queue, 4));
        const auto result = require_ok(out.map(queue));
        CHECK(result[3] == 7);
        expect_conflict(copy.launch(queue, 4, out, in));
        expect_conflict(bound.launch(queue, 4));
        expect_conflict(recording.launch(queue));
        CHECK(require_ok(in.read_one(queue, 0)) == 7);
    }
}

TEST_CASE("mapping conflict: unmap during a recording") {
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<int>({0});
    auto view = require_ok(data.map(queue));
    require_ok(clx::command_buffer::record(queue, [&](clx::submission) {
        view = {};
        return clx::result<void>();
    }));
    CHECK(require_ok(data.info<CL_MEM_MAP_COUNT>()) == 0);
}

TEST_CASE("mapping conflict: read-only memory counts as a read") {
    const clx::queue queue = test::create_queue();
    const auto in = require_ok(clx::buffer<int>::create(test::get_context(), {7}, CL_MEM_READ_ONLY));
    const auto out = test::create_buffer<int>({0});
    const auto snapshot = require_ok(in.map(queue, CL_MAP_READ));
    require_ok(test::create_kernel("kernel void k(global int* in, global int* out) { *out = *in; }", "k")
                   .launch(queue, 1, in, out));
    CHECK(require_ok(out.read_one(queue, 0)) == 7);
}

TEST_CASE("mapping conflict: images compare regions") {
    const clx::queue queue = test::create_queue();
    const auto image = clx::image2d::create(test::get_context(), {CL_RGBA, CL_FLOAT}, {8, 8});
    SKIP_IF_UNSUPPORTED(image);
    require_ok(image->fill(queue, cl_float4{}));
    const auto tile = require_ok(image->map<cl_float4>(queue, CL_MAP_READ, {.start = {4, 2}, .size = {2, 2}}));
    expect_conflict(image->fill(queue, cl_float4{}, {.start = {5, 3}, .size = {1, 1}}));
    require_ok(image->fill(queue, cl_float4{}, {.size = {4, 8}}));
}

TEST_CASE("mapping conflict: coarse-grained and fine-grained SVM") {
    const clx::queue queue = test::create_queue();
    const auto coarse = clx::svm<int>::create(test::get_context(), 64);
    SKIP_IF_UNSUPPORTED(coarse);
    clx::kernel copy = test::create_kernel(copy_source, "copy");
    const auto in = test::create_buffer(std::vector<int>(64, 7));
    require_ok(copy.launch(queue, 32, in, *coarse));
    const auto tail = require_ok(coarse->map(queue, CL_MAP_WRITE, 32));
    expect_conflict(copy.launch(queue, 32, in, *coarse));
    expect_conflict(coarse->fill(queue, 0));
    require_ok(copy.launch(queue, 32, in, require_ok(coarse->slice(0, 32))));

    constexpr cl_mem_flags fine_grain = 1U << 10U; // CL_MEM_SVM_FINE_GRAIN_BUFFER
    const auto fine = clx::svm<int>::create(test::get_context(), 64, CL_MEM_READ_WRITE | fine_grain);
    SKIP_IF_UNSUPPORTED(fine);
    const auto view = require_ok(fine->map(queue));
    require_ok(copy.launch(queue, 64, in, *fine));
    require_ok(queue.finish());
    CHECK(view[63] == 7);
}

TEST_CASE("mapping conflict: device and shared USM") {
    const clx::queue queue = test::create_queue();
    const auto on_device = clx::usm<int>::create(test::get_context(), 4, clx::usm_kind::device);
    SKIP_IF_UNSUPPORTED(on_device);
    const auto host_copy = require_ok(on_device->map(queue, CL_MAP_WRITE));
    expect_conflict(on_device->fill(queue, 1));
    const auto shared = clx::usm<int>::create(test::get_context(), 4, clx::usm_kind::shared);
    SKIP_IF_UNSUPPORTED(shared);
    const auto view = require_ok(shared->map(queue));
    require_ok(require_ok(shared->as<float>()).fill(queue, 0.0F));
    require_ok(queue.finish());
    CHECK(view[3] == 0);
}

} // namespace mapping_conflict_test
