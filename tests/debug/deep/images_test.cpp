// Launches with images and samplers.
#include "deep.hpp"

namespace deep::images {

constexpr const char* kernels = R"(
constant sampler_t unchecked = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
kernel void mirror(read_only image2d_t input, global float* output) {
    local float row[8];
    row[get_local_id(0)] = read_imagef(input, (int2)(get_local_id(0), 0)).x;
    output[get_local_id(0)] = row[7 - get_local_id(0)];
}
kernel void copy(read_only image2d_t input, write_only image2d_t output, int read_shift, int write_shift) {
    const int x = get_global_id(0), y = get_global_id(1);
    const float4 color = read_imagef(input, (int2){x + read_shift, y});
    write_imagef(output, (int2)(x + write_shift, y), color);
}
kernel void gather(read_only image2d_t indices, sampler_t sampler, global float* output) {
    output[(int)read_imagef(indices, sampler, (float2)(9.5f, 1.5f)).x] = 1;
}
kernel void peek(read_only image2d_t input, global float* output) {
    if (read_imagef(input, unchecked, (int2)(-1, 0)).x != 12345) output[0] = 1;
}
kernel void collapse(write_only image2d_t output) { write_imagef(output, (int2)(3, 1), (float4)get_global_id(0)); }
kernel void layers(write_only image2d_array_t output) { write_imagef(output, (int4)(1, 1, get_global_id(0), 0), 1); }
kernel void lookup(read_only image1d_buffer_t table, global float* output) { output[(int)read_imagef(table, 3).x] = 1; }
)";

struct image_fixture {
    clx::queue queue = test::create_queue();
    clx::program program = test::build_program(kernels);
    clx::image2d input = create_image();
    clx::image2d output = create_image();
    clx::buffer<float> floats = test::create_buffer(std::vector<float>(8));

    /// Channel x of pixel (x, y) is 4 * (x + 8 * y).
    static clx::image2d create_image() {
        return require_ok(
            clx::image2d::create(test::get_context(), {CL_RGBA, CL_FLOAT}, {8, 2}, test::iota<float>(64)));
    }

    [[nodiscard]] clx::kernel create_kernel(const char* name) const {
        return require_ok(clx::kernel::create(program, name));
    }
};

#define SKIP_WITHOUT_IMAGES()                                                                                          \
    SKIP_UNLESS(require_ok(test::get_device().info<CL_DEVICE_IMAGE_SUPPORT>()), "the device has no images")

TEST_CASE("deep: races and out-of-bounds accesses with images") {
    SKIP_WITHOUT_OCLGRIND();
    SKIP_WITHOUT_IMAGES();
    if (!is_child()) return child_run().expect_output("; 6 errors, 0 warnings\n  7 simulated\n");
    const image_fixture fixture;
    expect_check_error(
        fixture.create_kernel("mirror").launch(fixture.queue, clx::ndrange(8).local(8), fixture.input, fixture.floats),
        {"kernel 'mirror' has a data race in local memory", "[item-race]"});
    auto copy = fixture.create_kernel("copy");
    require_ok(copy.launch(fixture.queue, clx::ndrange(8, 2), fixture.input, fixture.output, 0, 0));
    expect_check_error(copy.launch(fixture.queue, clx::ndrange(8, 2), fixture.input, fixture.output, 0, 1),
                       {"accesses an image out of bounds: work-item (7, 0) writes pixel (8, 0) of argument 1 'output' "
                        "(8 x 2 pixels) at <string>:11 [write-outside]"});
    expect_check_error(copy.launch(fixture.queue, clx::ndrange(8, 2), fixture.input, fixture.output, -1, 0),
                       {"reads pixel (-1, 0) of argument 0 'input' (8 x 2 pixels) at <string>:10 [read-outside]"});
    expect_check_error(fixture.create_kernel("collapse").launch(fixture.queue, 2, fixture.output),
                       {"race in global memory, on pixel (3, 1) of argument 0 'output': work-item 1 writes"});
    const auto array = require_ok(clx::image2d_array::create(test::get_context(), {CL_RGBA, CL_FLOAT}, {4, 2, 3}));
    expect_check_error(fixture.create_kernel("layers").launch(fixture.queue, 4, array),
                       {"work-item 3 writes pixel (1, 1, 3) of argument 0 'output' (4 x 2 x 3 pixels)"});

    const auto storage = test::create_buffer(test::iota<float>(64));
    const cl_image_format pixel_format{CL_RGBA, CL_FLOAT};
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
    description.image_width = 16;
    description.buffer = storage.get();
    const auto table = require_ok(clx::image1d_buffer::adopt(clx::detail::api::clCreateImage(
        test::get_context().get(), cl_mem_flags{0}, &pixel_format, &description, nullptr, nullptr)));
    expect_check_error(fixture.create_kernel("lookup").launch(fixture.queue, 1, table, fixture.floats),
                       {"writes element 12 of argument 1 'output'"});
}

TEST_CASE("deep: samplers keep their addressing mode") {
    SKIP_WITHOUT_OCLGRIND();
    SKIP_WITHOUT_IMAGES();
    if (!is_child()) {
        const child_run run;
        run.expect_output("reads pixel (-1, 0) of argument 0 'input' (8 x 2 pixels) at <string>:17 [read-outside]");
        return run.expect_output("; 1 error, 1 warning\n  3 simulated\n");
    }
    const image_fixture fixture;
    const auto create_sampler = [](cl_addressing_mode addressing) {
        return require_ok(clx::sampler::create(test::get_context(), false, addressing, CL_FILTER_NEAREST));
    };
    auto gather = fixture.create_kernel("gather");
    require_ok(gather.launch(fixture.queue, 1, fixture.input, create_sampler(CL_ADDRESS_CLAMP), fixture.floats));
    expect_check_error(
        gather.launch(fixture.queue, 1, fixture.input, create_sampler(CL_ADDRESS_CLAMP_TO_EDGE), fixture.floats),
        {"writes element 60 of argument 2 'output' (8 floats)"});
    require_ok(fixture.create_kernel("peek").launch(fixture.queue, 1, fixture.input, fixture.floats));
}

} // namespace deep::images
