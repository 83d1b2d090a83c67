// error: a name in CLX_STRUCT is not a member
#include <clx/clx.hpp>

inline int key = 0;

struct particle {
    float mass;
    int id;
};
#ifdef CLX_TEST_VALID
CLX_STRUCT(particle, mass, id)
#else
CLX_STRUCT(particle, mass, key)
#endif
