// error: cannot have a bool as a member
#include <clx/clx.hpp>

struct particle {
#ifdef CLX_TEST_VALID
    cl_uchar alive[2];
#else
    bool alive[2];
#endif
};
CLX_STRUCT(particle, alive)
