// The standard library's multidimensional types as host memory and as ranges.
#include "device.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <version>

#ifdef __cpp_lib_mdspan
#include <mdspan>
#endif

namespace mdspan_test {

using test::require_ok;

TEST_CASE("ndrange: from a std::array") {
    constexpr auto range = clx::ndrange(std::array{6, 4}).local(std::array<short, 2>{3, 2}).offset(std::array{1U, 5U});
    static_assert(range.dimensions() == 2 && range.global_size(0) == 6 && range.global_size(1) == 4);
    static_assert(range.global_size(2) == 1 && range.local_size(1) == 2 && range.global_offset(1) == 5);
    static_assert(!std::convertible_to<std::array<int, 4>, clx::ndrange>);
    static_assert(!std::convertible_to<std::array<float, 2>, clx::ndrange>);
    static_assert(!std::convertible_to<std::vector<int>, clx::ndrange>);

    const clx::queue queue = test::create_queue();
    clx::kernel kernel = test::create_kernel("kernel void count(global int* total) { atomic_inc(total); }", "count");
    const auto total = test::create_buffer(std::vector{0});
    require_ok(kernel.launch(queue, std::array{2, 3, 4}, total));
    CHECK(require_ok(total.read_one(queue, 0)) == 24);
    test::expect_error(kernel.launch(queue, std::array{2, -3}, total), CL_INVALID_GLOBAL_WORK_SIZE, {"negative"});
}

#ifdef __cpp_lib_mdspan

static_assert(clx::ndrange(std::extents<int, 6, 4>()).global_size(0) == 6);
static_assert(clx::ndrange(std::dextents<std::size_t, 3>(2, 3, 4)).global_size(2) == 4);
static_assert(!std::convertible_to<std::mdspan<int, std::dextents<int, 2>>, clx::ndrange>);

template <std::size_t Rank>
using indices = std::array<std::size_t, Rank>;

template <class T, std::size_t Rank>
auto make_view(std::vector<T>& storage, const indices<Rank>& extents, const indices<Rank>& strides) {
    const std::layout_stride::mapping mapping(std::dextents<std::size_t, Rank>(extents), strides);
    REQUIRE(mapping.required_span_size() <= storage.size());
    return std::mdspan(storage.data(), mapping);
}

/// Returns the elements of `view` in row-major order.
template <class View>
std::vector<typename View::value_type> flatten(const View& view) {
    std::vector<typename View::value_type> elements;
    for (std::size_t i = 0; i < view.size(); ++i) {
        indices<View::rank()> index{};
        for (std::size_t axis = View::rank(), remainder = i; axis-- != 0; remainder /= view.extent(axis))
            index[axis] = remainder % view.extent(axis);
        elements.push_back(view[index]);
    }
    return elements;
}

/// For each of `layouts`, checks that `write` and `read` transfer exactly the elements of a view with those strides.
/// `read_packed` returns the device's elements in row-major order.
template <class T, std::size_t Rank, class Write, class Read, class ReadPacked>
void expect_round_trips(const indices<Rank>& extents, std::initializer_list<indices<Rank>> layouts, Write write,
                        Read read, ReadPacked read_packed) {
    T first = 1;
    for (const indices<Rank>& strides : layouts) {
        INFO(std::distance(layouts.begin(), &strides));
        std::vector<T> input = test::iota<T>(1000, first++);
        std::vector<T> output(input.size());
        const auto input_view = make_view(input, extents, strides);
        const auto output_view = make_view(output, extents, strides);
        require_ok(write(input_view));
        CHECK(read_packed() == flatten(input_view));
        require_ok(read(output_view));
        CHECK(flatten(output_view) == flatten(input_view));
        CHECK(output.size() - static_cast<std::size_t>(std::ranges::count(output, T{})) == output_view.size());
    }
}

TEST_CASE("mdspan: a rectangle of a buffer") {
    const clx::queue queue = test::create_queue();
    const auto grid = test::create_buffer(test::iota<int>(100));
    std::vector<int> tile(6);
    require_ok(grid.read_rect(queue, std::mdspan(tile.data(), 2, 3), {.start = {4, 1}, .row_pitch = 10}));
    CHECK(tile == std::vector{14, 15, 16, 24, 25, 26});

    const std::mdspan<const int, std::extents<int, 2, 3>, std::layout_left> columns(tile.data());
    clx::event written;
    require_ok(grid.write_rect(queue.signal(written), columns));
    CHECK(written);
    require_ok(grid.read_rect(queue, std::mdspan(tile.data(), 6)));
    CHECK(tile == std::vector{14, 16, 25, 15, 24, 26});

    require_ok(grid.read_rect(queue, std::mdspan(tile.data(), 0, 3)));
    require_ok(grid.write_rect(queue, std::mdspan(tile.data(), 3, 0)));
    test::expect_error(grid.read_rect(queue, std::mdspan(tile.data(), 2, 3), {.start = {0, 9}, .row_pitch = 10}),
                       CL_INVALID_VALUE, {"3 x 2 x 1", "has 100"});
    test::expect_error(clx::buffer<int>().write_rect(queue, columns), CL_INVALID_MEM_OBJECT, {"empty"});
    CHECK(tile == std::vector{14, 16, 25, 15, 24, 26});
}

TEST_CASE("mdspan: any strides for a box of a buffer") {
    const clx::queue queue = test::create_queue();
    const auto volume = test::create_buffer(std::vector<int>(400));
    const clx::rect_layout layout{{1, 2, 1}, 10, 100};
    for (const std::size_t height : {3U, 1U})
        expect_round_trips<int, 3>(
            {2, height, 4}, {{12, 4, 1}, {35, 7, 1}, {23, 7, 1}, {1, 2, 6}, {4, 8, 1}, {40, 10, 2}},
            [&](const auto& view) { return volume.write_rect(queue, view, layout); },
            [&](const auto& view) { return volume.read_rect(queue, view, layout); },
            [&] {
                std::vector<int> packed(8 * height);
                require_ok(volume.read_rect(queue, packed, {4, height, 2}, layout));
                return packed;
            });
}

/// Row-major, except that index 0 runs backwards, as the rows of a bottom-up bitmap do.
struct layout_flipped {
    template <class Extents>
    struct mapping : std::layout_right::mapping<Extents> {
        using base = std::layout_right::mapping<Extents>;
        using layout_type = layout_flipped;
        using base::base;

        template <std::same_as<int>... Indices>
        constexpr int operator()(int first, Indices... others) const {
            return base::operator()(this->extents().extent(0) - 1 - first, others...);
        }
        [[nodiscard]] constexpr int stride(std::size_t axis) const { return (axis == 0 ? -1 : 1) * base::stride(axis); }
    };
};

TEST_CASE("mdspan: a layout with an offset and a negative stride") {
    const clx::queue queue = test::create_queue();
    std::vector<int> values = test::iota<int>(8);
    const auto grid = test::create_buffer(values);
    const std::mdspan<int, std::dextents<int, 2>, layout_flipped> rows(values.data(), 4, 2);
    const std::mdspan<int, std::dextents<int, 3>, layout_flipped> slices(values.data(), 2, 2, 2);
    require_ok(grid.write_rect(queue, rows));
    CHECK(require_ok(grid.read(queue)) == std::vector{6, 7, 4, 5, 2, 3, 0, 1});
    require_ok(grid.read_rect(queue, slices));
    CHECK(values == std::vector{2, 3, 0, 1, 6, 7, 4, 5});
}

/// Accesses every second element, which the mapping's strides do not show.
struct even_accessor : std::default_accessor<int> {
    static int& access(int* data, std::size_t index) { return data[2 * index]; }
};

template <class Accessor>
concept is_transferable = requires(clx::buffer<int> grid, clx::queue queue,
                                   std::mdspan<int, std::dextents<int, 2>, std::layout_right, Accessor> view) {
    grid.write_rect(queue, view);
};
static_assert(is_transferable<std::default_accessor<int>> && !is_transferable<even_accessor>);

inline constexpr cl_image_format rgba{CL_RGBA, CL_SIGNED_INT32};

template <class Image, std::size_t Rank>
void expect_image_round_trips(const clx::extent& size, const clx::region& box, const indices<Rank>& extents,
                              std::initializer_list<indices<Rank>> layouts) {
    const clx::queue queue = test::create_queue();
    const auto image = Image::create(test::get_context(), rgba, size);
    SKIP_IF_UNSUPPORTED(image);
    expect_round_trips<int, Rank>(
        extents, layouts, [&](const auto& view) { return image->write(queue, view, {.start = box.start}); },
        [&](const auto& view) { return image->read(queue, view, box); },
        [&] { return require_ok(image->template read<int>(queue, box)); });
}

TEST_CASE("mdspan: any strides for a region of an image") {
    expect_image_round_trips<clx::image1d, 2>({8}, {{1}, {3}}, {3, 4}, {{4, 1}, {5, 1}, {1, 3}});
    expect_image_round_trips<clx::image1d_array, 2>({8, 4}, {{1, 1}, {3, 2}}, {2, 12}, {{12, 1}, {20, 1}});
    expect_image_round_trips<clx::image2d, 2>({8, 4}, {{1, 1}, {3, 2}}, {2, 12}, {{12, 1}, {20, 1}, {13, 1}, {1, 2}});
    expect_image_round_trips<clx::image2d, 3>({8, 4}, {{1, 1}, {3, 2}}, {2, 3, 4}, {{12, 4, 1}, {20, 4, 1}, {3, 1, 6}});
    expect_image_round_trips<clx::image2d_array, 3>({8, 4, 3}, {{1, 1, 1}, {3, 2, 2}}, {2, 2, 12},
                                                    {{60, 20, 1}, {36, 12, 1}});
    expect_image_round_trips<clx::image3d, 4>({8, 4, 3}, {{1, 1, 1}, {3, 2, 2}}, {2, 2, 3, 4},
                                              {{24, 12, 4, 1}, {60, 20, 4, 1}, {1, 2, 4, 12}});
    expect_image_round_trips<clx::image3d, 3>({8, 4, 3}, {{1, 1, 1}, {3, 1, 2}}, {2, 1, 12}, {{20, 20, 1}});
}

TEST_CASE("mdspan: a whole image, and shapes that do not match") {
    const clx::queue queue = test::create_queue();
    std::vector<int> values = test::iota<int>(40);
    const auto padded = make_view<int, 2>(values, {2, 12}, {20, 1});
    const auto image = clx::image2d::create(test::get_context(), rgba, {3, 2}, padded);
    SKIP_IF_UNSUPPORTED(image);
    CHECK(require_ok(image->read<int>(queue)) == flatten(padded));

    std::vector<cl_int4> pixels(6);
    require_ok(image->read(queue, std::mdspan(pixels.data(), 2, 3)));
    CHECK(pixels[4].s[1] == 25);
    require_ok(image->write(queue, std::mdspan(std::as_const(values).data(), 2, 3, 4)));
    CHECK(require_ok(image->read<int>(queue)) == test::iota<int>(24));
    require_ok(image->read(queue, std::mdspan(pixels.data(), 0, 3), {}));

    const std::mdspan transposed(pixels.data(), 3, 2);
    const std::mdspan row(pixels.data(), 3);
    std::array<float, 24> floats{};
    test::expect_error(image->read(queue, transposed), CL_INVALID_VALUE, {"has 2 x 3 x 1 pixels", "3 x 2 x 1 are"});
    test::expect_error(image->write(queue, row), CL_INVALID_VALUE, {"has 3 x 1 x 1 pixels"});
    test::expect_error(image->write(queue, row, {.start = {1, 0}}), CL_INVALID_VALUE, {"exceeds the image size"});
    test::expect_error(image->read(queue, std::mdspan(values.data(), 2, 4, 3)), CL_INVALID_VALUE,
                       {"is 3, but must be 4"});
    test::expect_error(image->read(queue, std::mdspan(values.data(), 2, 3)), CL_INVALID_VALUE, {"a multiple of 4"});
    test::expect_error(image->read(queue, std::mdspan(floats.data(), 2, 12)), CL_IMAGE_FORMAT_MISMATCH, {"float"});
    test::expect_error(clx::image2d().read(queue, row), CL_INVALID_MEM_OBJECT, {"empty"});
    test::expect_error(clx::image2d::create(test::get_context(), rgba, {3, 2}, transposed), CL_INVALID_VALUE,
                       {"mdspan"});
}

#else

TEST_CASE("mdspan: rectangles and images") {
    test::record_skip("the standard library has no <mdspan>");
}

#endif

} // namespace mdspan_test
