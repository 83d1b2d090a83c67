// error: an image has no element type; name one
#include <clx/clx.hpp>

bool image_read_without_type(const clx::queue& queue, const clx::image2d& image) {
#ifdef CLX_TEST_VALID
    return image.read<float>(queue).has_value();
#else
    return image.read(queue).has_value();
#endif
}
