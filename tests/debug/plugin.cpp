// A library for trace_program.cpp to load and unload. The location that it gives points into it.
#include <clx/source_location.hpp>

extern "C" {
__attribute__((visibility("default"))) clx::source_location plugin_location = clx::source_location::current();
}
