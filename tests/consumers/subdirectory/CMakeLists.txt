# add_subdirectory, in a project that has tests of its own.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)
enable_testing()

set(BUILD_TESTING ON)
add_subdirectory("${CLX_CHECKOUT}" clx)

get_directory_property(subdirectories DIRECTORY "${CLX_CHECKOUT}" SUBDIRECTORIES)
if(subdirectories)
    message(FATAL_ERROR "clx added its examples or tests to another project: ${subdirectories}")
endif()

add_executable(vector_add "${CLX_CHECKOUT}/examples/vector_add.cpp")
target_link_libraries(vector_add PRIVATE clx::clx)
add_test(NAME vector_add COMMAND vector_add 1000)
