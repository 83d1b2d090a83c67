# Prints, for ./dev, the Debian packages that provide the libraries that CMake cannot find.
cmake_minimum_required(VERSION 4.4)
project(clx_find_missing CXX)

include(../../cmake/clx-opencl.cmake)
clx_find_opencl(include_dirs)
if(NOT TARGET OpenCL::OpenCL)
    message(STATUS "missing: ocl-icd-opencl-dev")
endif()

find_path(DOCTEST_INCLUDE_DIR doctest/doctest.h)
if(DOCTEST AND NOT DOCTEST_INCLUDE_DIR)
    message(STATUS "missing: doctest-dev")
endif()
