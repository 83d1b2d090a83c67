# clx and opencl.hpp in one file, in either order.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)
enable_testing()

add_subdirectory("${CLX_CHECKOUT}" clx)

foreach(name clx_first clx_last)
    add_executable(${name} main.cpp)
    target_link_libraries(${name} PRIVATE clx::clx)
    target_compile_options(${name} PRIVATE ${WARNING_FLAGS})
    add_test(NAME ${name} COMMAND ${name})
endforeach()
target_compile_definitions(clx_first PRIVATE CLX_FIRST CL_HPP_TARGET_OPENCL_VERSION=120)
target_compile_definitions(clx_last PRIVATE CL_HPP_TARGET_OPENCL_VERSION=300)
