#include "device.hpp"

#include <algorithm>
#include <cstdint>

namespace image_test {

inline constexpr cl_image_format rgba_float{CL_RGBA, CL_FLOAT};
inline constexpr cl_image_format rgba_bytes{CL_RGBA, CL_UNSIGNED_INT8};

#define SKIP_WITHOUT_IMAGES()                                                                                          \
    const auto formats = clx::image2d::supported_formats(test::get_context());                                         \
    SKIP_IF_UNSUPPORTED(formats)

/// Writes, reads, fills, copies and maps an image of `size`, and reads `last_coordinates` in a kernel.
template <class Image>
void check_image_type(clx::extent size, const std::string& type, const std::string& last_coordinates) {
    const clx::queue queue = test::create_queue();
    const std::size_t count = 4 * size.width * size.height * size.depth;
    const std::vector<float> values = test::iota<float>(count);
    const auto image = test::require_ok(Image::create(test::get_context(), rgba_float, size, values));
    CHECK((image.size() == size));
    CHECK((test::require_ok(Image::retain(image.get())).size() == size));
    CHECK(test::require_ok(image.template read<float>(queue)) == values);

    clx::kernel kernel =
        test::create_kernel("kernel void k(read_only " + type + " in, global float4* out) { *out = read_imagef(in, " +
                                last_coordinates + "); }",
                            "k");
    const auto pixel = test::create_buffer(std::vector<float>(4));
    CHECK(kernel.is_checked());
    test::require_ok(kernel.launch(queue, 1, image, pixel));
    CHECK(test::require_ok(pixel.read(queue)) == std::vector(values.end() - 4, values.end()));

    const auto copy = test::require_ok(Image::create(test::get_context(), rgba_float, size));
    const clx::region corner{{size.width - 1, size.height - 1, size.depth - 1}};
    test::require_ok(image.copy_to(queue, copy));
    test::require_ok(copy.fill(queue, cl_float4{{-1, -1, -1, -1}}, corner));
    std::vector<float> expected = values;
    std::fill(expected.end() - 4, expected.end(), -1.0F);
    const auto view = test::require_ok(copy.template map<float>(queue, CL_MAP_READ));
    std::vector<float> mapped;
    for (std::size_t z = 0; z < size.depth; ++z)
        for (std::size_t y = 0; y < size.height; ++y)
            for (std::size_t x = 0; x < 4 * size.width; ++x)
                mapped.push_back(view[x + (y * view.row_pitch()) + (z * view.slice_pitch())]);
    CHECK(mapped == expected);
    CHECK(view[view.size() - 1] == -1.0F);
}

TEST_CASE("image: 1-D") {
    SKIP_WITHOUT_IMAGES();
    check_image_type<clx::image1d>({5}, "image1d_t", "4");
}

TEST_CASE("image: 2-D") {
    SKIP_WITHOUT_IMAGES();
    check_image_type<clx::image2d>({5, 3}, "image2d_t", "(int2)(4, 2)");
}

TEST_CASE("image: 3-D") {
    SKIP_WITHOUT_IMAGES();
    check_image_type<clx::image3d>({5, 3, 2}, "image3d_t", "(int4)(4, 2, 1, 0)");
}

TEST_CASE("image: 1-D array") {
    SKIP_WITHOUT_IMAGES();
    check_image_type<clx::image1d_array>({5, 3}, "image1d_array_t", "(int2)(4, 2)");
}

TEST_CASE("image: 2-D array") {
    SKIP_WITHOUT_IMAGES();
    check_image_type<clx::image2d_array>({5, 3, 2}, "image2d_array_t", "(int4)(4, 2, 1, 0)");
}

TEST_CASE("image: 1-D over a buffer") {
    SKIP_WITHOUT_IMAGES();
    const clx::queue queue = test::create_queue();
    const auto memory = test::create_buffer(test::iota<float>(16));
    test::expect_error(clx::image1d_buffer::create(test::get_context(), rgba_float, {4}), CL_INVALID_IMAGE_DESCRIPTOR,
                       {"buffer"});
    test::expect_error(clx::image1d_buffer::create(test::get_context(), rgba_float, {5}, memory), CL_INVALID_VALUE,
                       {"20", "16"});
    const auto image = test::require_ok(clx::image1d_buffer::create(test::get_context(), rgba_float, {4}, memory));
    clx::kernel kernel = test::create_kernel(
        "kernel void k(read_only image1d_buffer_t in, global float4* out) { *out = read_imagef(in, 3); }", "k");
    const auto pixel = test::create_buffer(std::vector<float>(4));
    test::require_ok(kernel.launch(queue, 1, image, pixel));
    CHECK(test::require_ok(pixel.read(queue)) == test::iota<float>(4, 12));
}

TEST_CASE("image: copy to a buffer offset") {
    SKIP_WITHOUT_IMAGES();
    const clx::queue queue = test::create_queue();
    const auto image = test::require_ok(clx::image2d::create(test::get_context(), rgba_bytes, {2, 2}));
    test::require_ok(image.write(queue, test::iota<cl_uint>(4, 1)));
    const auto flat = test::create_buffer(std::vector<cl_uint>(8, 9));
    clx::event copied;
    test::require_ok(image.copy_to(queue.signal(copied), flat, {{1, 0}}, 1));
    test::require_ok(copied.wait());
    CHECK(test::require_ok(flat.read(queue)) == std::vector<cl_uint>{9, 2, 4, 9, 9, 9, 9, 9});
}

TEST_CASE("image: transfer commands") {
    SKIP_WITHOUT_IMAGES();
    const clx::queue queue = test::create_queue();
    const auto image = test::require_ok(clx::image2d::create(test::get_context(), rgba_bytes, {2, 2}));
    const std::vector<cl_uint> row{3, 4};
    const clx::region top{{}, {2, 1}};
    const clx::region bottom{{0, 1}};
    test::require_ok(image.fill(queue, cl_uint4{{1, 1, 1, 1}}));
    CHECK(test::require_ok(image.read<cl_uchar>(queue)) == std::vector<cl_uchar>(16, 1));
    test::require_ok(test::require_ok(image.write_async(queue, std::vector<cl_uint>{1, 2}, top)).get());
    test::require_ok(image.write_borrowed(queue, row, bottom));
    CHECK(test::require_ok(test::require_ok(image.read_async<cl_uint>(queue)).get()) == test::iota<cl_uint>(4, 1));

    const auto flat = test::create_buffer(std::vector<cl_uint>(3));
    std::vector<cl_uint> out(4);
    test::require_ok(image.copy_to(queue, flat, bottom, 1));
    test::require_ok(image.copy_from(queue, flat, top));
    test::require_ok(image.write(queue, std::vector<cl_uint>{9}, {{1, 1}}));
    test::require_ok(image.read_borrowed(queue, out));
    test::require_ok(image.read(queue, std::span(out).first(0), {{2, 0}}));
    CHECK(out == std::vector<cl_uint>{0, 3, 3, 9});
    CHECK(test::require_ok(image.info<CL_IMAGE_FORMAT>()).image_channel_order == CL_RGBA);
    CHECK(test::require_ok(image.info<CL_MEM_TYPE>()) == CL_MEM_OBJECT_IMAGE2D);

    const auto borrowed_image =
        test::require_ok(clx::image2d::create_borrowed(test::get_context(), rgba_bytes, {2, 2}, out));
    CHECK(test::require_ok(borrowed_image.read<cl_uint>(queue)) == std::vector<cl_uint>{0, 3, 3, 9});
}

TEST_CASE("image: size and type validation") {
    SKIP_WITHOUT_IMAGES();
    CHECK(formats->size() >= 10);
    const clx::context& context = test::get_context();
    const clx::queue queue = test::create_queue();
    const auto image = test::require_ok(clx::image2d::create(context, rgba_bytes, {4, 3}));
    const auto floats = test::require_ok(clx::image2d::create(context, rgba_float, {4, 3}));
    test::expect_error(image.write(queue, std::vector<cl_uchar>(12)), CL_INVALID_VALUE,
                       {"4 x 3 x 1", "48", "count is 12"});
    test::expect_error(clx::image2d::create(context, rgba_bytes, {4, 3}, std::vector<cl_uchar>()), CL_INVALID_VALUE,
                       {"48"});
    test::expect_error(image.read<float>(queue), CL_IMAGE_FORMAT_MISMATCH,
                       {"element type float", "format CL_RGBA/CL_UNSIGNED_INT8,"});
    test::expect_error(floats.read<int>(queue), CL_IMAGE_FORMAT_MISMATCH, {"floating-point"});
    test::expect_error(image.read<cl_uint4>(queue), CL_IMAGE_FORMAT_MISMATCH, {"uint4", "4 bytes"});
    test::expect_error(image.read<cl_uchar>(queue, {{1, 0}, {4, 1}}), CL_INVALID_VALUE, {"at (1, 0, 0)", "4 x 3 x 1"});
    test::expect_error(image.fill(queue, cl_float4{}), CL_IMAGE_FORMAT_MISMATCH, {"cl_uint4"});
    test::expect_error(image.copy_to(queue, floats), CL_IMAGE_FORMAT_MISMATCH, {"formats"});
    test::expect_error(image.copy_to(queue, test::create_buffer<cl_uint>({1})), CL_INVALID_VALUE,
                       {"12 elements", "has 1"});
    test::expect_error(clx::image2d::create(context, rgba_bytes, {0, 3}), CL_INVALID_IMAGE_SIZE, {"0 x 3"});
    test::expect_error(clx::image2d::create(context, rgba_bytes, {4, 3, 2}), CL_INVALID_IMAGE_SIZE, {"4 x 3 x 2"});
    test::expect_error(clx::image2d::create(context, rgba_bytes, {SIZE_MAX / 2, 1}), CL_INVALID_IMAGE_SIZE, {"limit"});
    test::expect_error(clx::image2d::create(context, {CL_RGBA, 0x7FFF}, {4, 3}), CL_IMAGE_FORMAT_NOT_SUPPORTED,
                       {"format CL_RGBA/0x7FFF for", "supported_formats"});
}

TEST_CASE("image: OpenCL 3.0 property list") {
    const auto image =
        clx::image2d::create(test::get_context(), rgba_bytes, {4, 3}, CL_MEM_READ_WRITE, std::vector<cl_ulong>());
    SKIP_IF_UNSUPPORTED(image);
    CHECK(test::require_ok(image->info<CL_IMAGE_HEIGHT>()) == 3);
}

TEST_CASE("sampler: filtering and argument check") {
    SKIP_WITHOUT_IMAGES();
    const clx::context& context = test::get_context();
    const clx::queue queue = test::create_queue();
    const auto image = test::require_ok(clx::image2d::create(context, rgba_float, {2, 1}, test::iota<float>(8)));
    const auto out = test::create_buffer(std::vector<float>(4));
    clx::kernel kernel = test::create_kernel("kernel void k(read_only image2d_t in, sampler_t s, global float4* out) {"
                                             "    *out = read_imagef(in, s, (float2)(1.0f, 0.5f)); }",
                                             "k");
    const auto linear =
        test::require_ok(clx::sampler::create(context, false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR));
    test::require_ok(kernel.set_arg(0, image));
    test::require_ok(kernel.set_arg(1, test::require_ok(clx::sampler::retain(linear.get()))));
    test::require_ok(kernel.set_arg(2, out));
    test::require_ok(test::require_ok(kernel.clone()).launch(queue, 1));
    CHECK(test::require_ok(out.read(queue)) == test::iota<float>(4, 2));

    const auto cube = test::require_ok(clx::image3d::create(context, rgba_float, {2, 2, 2}));
    test::expect_error(kernel.launch(queue, 1, cube, linear, out), CL_INVALID_ARG_VALUE,
                       {"read_only image2d_t", "image3d"});
    test::expect_error(kernel.launch(queue, 1, out, linear, out), CL_INVALID_ARG_VALUE, {"buffer<float>"});
    test::expect_error(kernel.launch(queue, 1, image, 0, out), CL_INVALID_ARG_VALUE, {"sampler_t", "got int"});
    test::expect_error(kernel.launch(queue, 1, image, clx::sampler(), out), CL_INVALID_SAMPLER, {"sampler", "empty"});
    test::expect_error(clx::sampler::create(context, false, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR), CL_INVALID_VALUE,
                       {"normalized"});
    test::expect_error(clx::sampler::create(context, true, CL_FILTER_LINEAR, CL_ADDRESS_REPEAT), CL_INVALID_VALUE,
                       {"CL_ADDRESS_"});

    const auto with_properties =
        clx::sampler::create(context, true, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, std::vector<cl_ulong>());
    SKIP_IF_UNSUPPORTED(with_properties);
    CHECK(test::require_ok(with_properties->info<CL_SAMPLER_NORMALIZED_COORDS>()));
    CHECK(test::require_ok(with_properties->info<CL_SAMPLER_ADDRESSING_MODE>()) == CL_ADDRESS_REPEAT);
}

#undef SKIP_WITHOUT_IMAGES

TEST_CASE("image: 2-D over a buffer with padded rows") {
    constexpr cl_uint pitch_alignment = 0x104A;
    const std::size_t pixels = test::get_device().info<cl_uint>(pitch_alignment).value_or(0U);
    const std::size_t pitch = 4 * (pixels > 1 ? (4 + pixels) / pixels * pixels : 7);
    const auto memory = test::create_buffer(test::iota<float>(3 * pitch));
    const auto image = clx::image2d::create(test::get_context(), rgba_float, {5, 3}, memory, 0, pitch);
    SKIP_IF_UNSUPPORTED(image);
    const std::vector<float> actual = test::require_ok(image.value().read<float>(test::create_queue()));
    for (std::size_t i = 0; i < actual.size(); ++i)
        CHECK(static_cast<std::size_t>(actual[i]) == (i / 20 * pitch) + (i % 20));
    test::expect_error(clx::image2d::create(test::get_context(), rgba_float, {5, 3}, memory, 0, 16), CL_INVALID_VALUE,
                       {"row_pitch is 16", "20"});
    test::expect_error(clx::image2d::create(test::get_context(), rgba_float, {5, 4}, memory, 0, pitch),
                       CL_INVALID_VALUE, {"4 rows"});
    // A driver may accept packed rows despite its reported pitch alignment.
    const auto packed = clx::image2d::create(test::get_context(), rgba_float, {5, 3}, memory);
    if (packed)
        CHECK(test::require_ok(packed->read<float>(test::create_queue())) == test::iota<float>(60));
    else
        test::expect_error(packed, packed.error().code(), {"row_pitch", std::to_string(pitch) + " elements"});
}

} // namespace image_test
