// Reads and writes binary PPM (P6), the simplest format that image viewers open.
#pragma once

#include <clx/clx.hpp>

#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace example {

struct ppm_image {
    std::size_t width = 0;
    std::size_t height = 0;
    std::vector<cl_uchar> rgba;
};

inline clx::result<ppm_image> read_ppm(const std::string& path) {
    const auto make_error = [&](const char* reason) {
        return clx::error(clx::errc::file_error, "'" + path + "' " + reason);
    };
    std::ifstream in(path, std::ios::binary);
    if (!in) return make_error("cannot be opened");
    const auto read_integer = [&] {
        std::string comment;
        while ((in >> std::ws).peek() == '#') std::getline(in, comment);
        int value = 0;
        in >> value;
        return static_cast<std::size_t>(value > 0 ? value : 0);
    };
    if (in.get() != 'P' || in.get() != '6') return make_error("is not a binary PPM image (P6)");
    ppm_image image{read_integer(), read_integer(), {}};
    const std::size_t max_value = read_integer();
    if (image.width == 0 || image.height == 0 || max_value == 0) return make_error("has no valid size in its header");
    if (max_value > 255) return make_error("has more than 8 bits a channel");
    in.get();
    const std::string rgb(std::istreambuf_iterator<char>(in), {});
    if (rgb.size() / 3 / image.width < image.height) return make_error("ends before its last pixel");
    image.rgba.assign(4 * image.width * image.height, 255);
    for (std::size_t i = 0; i < 3 * image.width * image.height; ++i)
        image.rgba[(i / 3 * 4) + (i % 3)] = static_cast<cl_uchar>(static_cast<cl_uchar>(rgb[i]) * 255U / max_value);
    return image;
}

inline clx::result<void> write_ppm(const ppm_image& image, const std::string& path) {
    std::ofstream out(path, std::ios::binary);
    out << "P6\n" << image.width << ' ' << image.height << "\n255\n";
    for (std::size_t i = 0; i < image.rgba.size(); ++i)
        if (i % 4 != 3) out.put(static_cast<char>(image.rgba[i]));
    if (out.flush()) return {};
    return clx::error(clx::errc::file_error, "'" + path + "' cannot be written");
}

} // namespace example
