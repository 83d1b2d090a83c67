# A file may import the standard library after it has included clx.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

if(NOT compiler_id STREQUAL "GNU" OR compiler_version VERSION_LESS 16)
    skip("it builds the module std with options of GCC 16")
endif()

file(WRITE "${WORK_DIR}/main.cpp" [[
#include <clx/clx.hpp>
import std;
int main() { std::println("{}", clx::error(CL_INVALID_VALUE, "text").message()); }
]])
run("${compiler}" -std=c++23 -fmodules -fmodule-only -fsearch-include-path -c bits/std.cc)
run(${syntax_command} -std=c++23 -fmodules main.cpp)
