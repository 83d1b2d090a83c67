// The translation unit that compiles clx's definitions. Linking clx::compiled adds it to a target.
#ifndef CLX_IMPLEMENTATION
#define CLX_IMPLEMENTATION
#endif
#include <clx/clx.hpp>
