/// \file
/// A sanitizer and a profiler. Include this in any one file of a program, or link `clx::debug`, and then set a
/// variable: `CLX_CHECK=1` makes a command that goes outside a buffer, reads uninitialized memory or races with another
/// return an error, `CLX_CHECK=deep` also looks inside launches with Oclgrind, and `CLX_TRACE=run.json` writes a
/// timeline of every command. Without them it does nothing. It defines OpenCL's C functions, so it also sees direct
/// calls and those of other libraries. `clx-check` and `clx-trace` do the same for a program without this header.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/header_entry.hpp>
