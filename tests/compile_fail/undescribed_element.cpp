// error: clx: use CLX_STRUCT
#include <clx/extras/algorithms.hpp>

struct undescribed_point {
    float x, y;
};
#ifdef CLX_TEST_VALID
CLX_STRUCT(undescribed_point, x, y)
#endif

bool undescribed_element(clx::algorithms& algorithms, const clx::queue& queue,
                         const clx::buffer<undescribed_point>& points) {
    return algorithms.count_if(queue, points, "x.y > 0").has_value();
}
