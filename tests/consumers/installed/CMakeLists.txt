# find_package, with clx_embed_kernels. ./dev check builds this against each kind of package too.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)
enable_testing()

find_package(clx 1.0 REQUIRED) # every later 1.x must match; embedded.cpp checks the version
find_package(clx REQUIRED) # again, as a second dependency would

option(SORT "Build the checked sort, which takes several times as long as vector add" OFF)
if(SORT)
    include(../sort.cmake)
else()
    add_executable(vector_add "${CLX_CHECKOUT}/examples/vector_add.cpp")
    target_link_libraries(vector_add PRIVATE clx::clx)
    add_test(NAME vector_add COMMAND vector_add 1000)
endif()

add_executable(embedded embedded.cpp)
target_link_libraries(embedded PRIVATE clx::compiled_dynamic)
target_compile_definitions(embedded PRIVATE "PACKAGE_VERSION=\"${clx_VERSION}\"")
find_program(CLX_CLANG NAMES clang clang-22)
if(CLX_CLANG)
    set(signatures SIGNATURES)
endif()
clx_embed_kernels(embedded FILES kernels/store.cl ${signatures})
target_compile_definitions(embedded PRIVATE ${signatures})
add_test(NAME embedded COMMAND embedded)
