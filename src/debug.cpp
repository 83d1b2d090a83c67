// Linking clx::debug adds this file to a target, which enables CLX_CHECK and CLX_TRACE in its program.
#include <clx/extras/debug.hpp>
