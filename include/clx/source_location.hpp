/// \file
/// A location in the caller's code.
#pragma once

#include <clx/config.hpp>

#include <source_location>

CLX_DETAIL_BEGIN

/// A location in the caller's code. The last parameter of most functions, `location`, defaults to the call site and
/// appears in the function's errors.
using source_location = std::source_location;

CLX_DETAIL_END
