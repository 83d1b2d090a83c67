# clx uses the OpenCL targets that a project has already, here with the structure of Khronos's packages.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)
enable_testing()

add_library(headers INTERFACE)
add_library(OpenCL::Headers ALIAS headers)
target_include_directories(headers INTERFACE marker "${OpenCL_INCLUDE_DIR}")
add_library(loader INTERFACE)
add_library(OpenCL::OpenCL ALIAS loader)
target_link_libraries(loader INTERFACE OpenCL::Headers "${OpenCL_LIBRARY}")

if(clx_ROOT)
    find_package(clx REQUIRED)
else()
    add_subdirectory("${CLX_CHECKOUT}" clx)
endif()

foreach(target clx dynamic)
    add_executable(uses_${target} main.cpp)
    target_link_libraries(uses_${target} PRIVATE clx::${target})
    add_test(NAME uses_${target} COMMAND uses_${target})
endforeach()
