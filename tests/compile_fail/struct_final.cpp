// error: a struct that is not final
#include <clx/clx.hpp>

#ifdef CLX_TEST_VALID
struct particle {
#else
struct particle final {
#endif
    float mass;
};
CLX_STRUCT(particle, mass)
