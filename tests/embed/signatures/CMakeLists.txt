# Built by run.cmake, from a copy in a directory with a space in its name.
cmake_minimum_required(VERSION 4.4)
project(clx_signatures_test LANGUAGES CXX)

add_subdirectory("${CLX_CHECKOUT}" clx)

add_subdirectory(solver)

add_executable(app main.cpp)
target_link_libraries(app PRIVATE solver)
target_compile_options(app PRIVATE ${WARNING_FLAGS})
set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")

clx_embed_kernels(app FILES kernels/kinds.cl "kernels/2 names.cl" kernels/load.cl kernels/collisions.cl
                  "shared headers/types.h" INCLUDE_DIRS "shared headers"
                  SIGNATURES DEFINES REAL=float FLAG "-DTWICE(x)=2 * (x)" [[TEXT="a;b\\ */ ?\?/ é"]])
clx_embed_kernels(app FILES kernels/newer.cl NAME newer SIGNATURES OPTIONS -cl-std=CL2.0 -include "forced.h")
clx_embed_kernels(app FILES kernels/load.cl NAME plain DEFINES REAL=double)
