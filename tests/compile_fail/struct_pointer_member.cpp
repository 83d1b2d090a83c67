// error: cannot have a pointer as a member
#include <clx/clx.hpp>

struct particle {
#ifdef CLX_TEST_VALID
    cl_uint next;
#else
    particle* next;
#endif
};
CLX_STRUCT(particle, next)
