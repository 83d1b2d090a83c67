# Built by run.cmake, which writes the kernel files beside a copy of this one.
cmake_minimum_required(VERSION 4.4)
project(clx_embed_test LANGUAGES CXX)

find_path(OPENCL_HEADERS NAMES CL/cl.h OpenCL/opencl.h REQUIRED)
include("${CLX_MODULES}/clx-embed-kernels.cmake")

add_executable(compare main.cpp)
target_compile_features(compare PRIVATE cxx_std_20)
target_include_directories(compare PRIVATE "${CLX_SOURCE_DIR}/include" "${OPENCL_HEADERS}")
set_target_properties(compare PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")
if(NOT MSVC)
    target_compile_options(compare PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wold-style-cast -Werror)
endif()

clx_embed_kernels(compare FILES kernels/main.cl "kernels/grün 1.cl" INCLUDE_DIRS first "second dir")
clx_embed_kernels(compare FILES kernels/empty.cl NAME other)
clx_embed_kernels(compare FILES "kernels/open[;%5B.cl" "kernels/close].cl" INCLUDE_DIRS "odd];dir" first NAME literal
                  DEFINES "DELIMITER=']'" REAL=double "OPEN='['" "STATEMENTS=a; b" [[ESCAPES="\\;\;%3B@name@${x}"]]
                          "END=]==]]========]" LAST)
