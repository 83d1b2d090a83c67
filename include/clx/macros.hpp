/// \file
/// The macros, which `import clx;` cannot provide: CLX_TRY, CLX_TRY_ASSIGN, CLX_STRUCT, CLX_MEMBER, clx's version, and
/// OpenCL's constants. It also declares OpenCL's C types and functions. Include it before the import.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/try_macros.hpp>
#include <clx/detail/memory/struct_description.hpp> // CLX_STRUCT in a header precedes the import
#include <clx/detail/memory/struct_macros.hpp>
