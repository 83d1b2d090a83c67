# clx::dynamic, where the OpenCL headers are installed but the library is not.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)
enable_testing()

find_package(clx REQUIRED)
if(TARGET OpenCL::OpenCL)
    message(FATAL_ERROR "The OpenCL library should have been hidden from this project")
endif()

add_executable(fallback fallback.cpp)
target_link_libraries(fallback PRIVATE clx::dynamic)
add_test(NAME with_a_loader COMMAND fallback)
set_tests_properties(with_a_loader PROPERTIES PASS_REGULAR_EXPRESSION "running on OpenCL")

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # The dynamic linker stops at the first file with a matching name, so empty ones hide the real loader.
    file(WRITE "${PROJECT_BINARY_DIR}/no_loader/libOpenCL.so.1" "")
    file(WRITE "${PROJECT_BINARY_DIR}/no_loader/libOpenCL.so" "")
    add_test(NAME without_a_loader COMMAND fallback)
    set_tests_properties(without_a_loader PROPERTIES PASS_REGULAR_EXPRESSION "running on the host"
                         ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/no_loader")
endif()
