// error: name each member once
#include <clx/clx.hpp>

struct particle {
    float mass;
    int id;
};
#ifdef CLX_TEST_VALID
CLX_STRUCT(particle, id, mass)
#else
CLX_STRUCT(particle, mass)
#endif
