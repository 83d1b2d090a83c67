# Runs the project where opencl.hpp is installed.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/script.cmake")

if(NOT EXISTS "${opencl_include_dir}/CL/opencl.hpp")
    skip("opencl.hpp is not installed")
endif()
test_project("${PROJECT}")
