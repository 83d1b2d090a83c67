// Blurs a PPM file with images and a sampler, and checks every pixel.
//   image_blur [input.ppm [output.ppm]]
// Without an input it blurs a generated pattern. The default output is blurred.ppm.
#include "ppm.hpp"
#include "support.hpp"

#include <image_blur_kernels.hpp>

#include <algorithm>
#include <cmath>

namespace {

constexpr int radius = 2;

example::ppm_image make_pattern() {
    example::ppm_image image{131, 97, {}};
    for (std::size_t y = 0; y < image.height; ++y)
        for (std::size_t x = 0; x < image.width; ++x)
            for (const std::size_t channel :
                 {((x / 16) + (y / 16)) % 2 * 255, x * 255 / image.width, y * 2, std::size_t{255}})
                image.rgba.push_back(static_cast<cl_uchar>(channel));
    return image;
}

double compute_mean(const example::ppm_image& in, std::size_t index) {
    const auto clamp_coordinate = [](std::size_t coordinate, int step, std::size_t size) {
        return static_cast<std::size_t>(std::clamp(static_cast<int>(coordinate) + step, 0, static_cast<int>(size) - 1));
    };
    double sum = 0;
    for (int dy = -radius; dy <= radius; ++dy)
        for (int dx = -radius; dx <= radius; ++dx) {
            const std::size_t x = clamp_coordinate(index / 4 % in.width, dx, in.width);
            const std::size_t y = clamp_coordinate(index / 4 / in.width, dy, in.height);
            sum += in.rgba[(4 * ((y * in.width) + x)) + (index % 4)];
        }
    return sum / (((2 * radius) + 1) * ((2 * radius) + 1));
}

clx::result<int> run(int argc, char** argv) {
    CLX_TRY_ASSIGN(const example::ppm_image input, argc > 1 ? example::read_ppm(argv[1]) : make_pattern());
    const std::string output_path = argc > 2 ? argv[2] : "blurred.ppm";
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY(example::print_device(queue.device()));
    CLX_TRY_ASSIGN(const bool has_images, queue.device().info<CL_DEVICE_IMAGE_SUPPORT>());
    if (!has_images) {
        std::printf("skipped: the device has no images\n");
        return example::skipped_status;
    }

    CLX_TRY_ASSIGN(auto source, image_blur_kernels::load("kernels/image_blur.cl"));
    CLX_TRY_ASSIGN(const auto program, clx::program::build(context, source.define("RADIUS", radius)));
    CLX_TRY_ASSIGN(auto blur, clx::kernel::create(program, "blur"));
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const clx::extent size{input.width, input.height};
    CLX_TRY_ASSIGN(const auto in, clx::image2d::create(context, format, size, input.rgba, CL_MEM_READ_ONLY));
    CLX_TRY_ASSIGN(const auto out, clx::image2d::create(context, format, size, CL_MEM_WRITE_ONLY));
    CLX_TRY_ASSIGN(const auto sampler,
                   clx::sampler::create(context, false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST));
    CLX_TRY(blur.launch(queue, {size.width, size.height}, in, sampler, out));

    example::ppm_image output{size.width, size.height, {}};
    CLX_TRY_ASSIGN(output.rgba, out.read<cl_uchar>(queue));
    CLX_TRY(example::write_ppm(output, output_path));
    std::printf("wrote %s, %zu x %zu\n", output_path.c_str(), size.width, size.height);
    std::size_t mismatch_count = 0;
    for (std::size_t i = 0; i < output.rgba.size(); ++i)
        if (std::abs(output.rgba[i] - compute_mean(input, i)) > 1.01) ++mismatch_count; // a device may round either way
    return example::report_mismatches(mismatch_count, output.rgba.size());
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}
