cmake_minimum_required(VERSION 4.4)

file(STRINGS include/clx/config.hpp clx_version REGEX "^#define CLX_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM clx_version REPLACE "^.* " "")
list(JOIN clx_version "." clx_version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/clx/config.hpp)

project(clx VERSION ${clx_version} DESCRIPTION "A header-only C++20 wrapper for OpenCL" LANGUAGES CXX)

option(CLX_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(CLX_BUILD_TOOLS "Build clx-check, clx-trace and their layer (Linux only)" OFF)
option(CLX_INSTALL "Install clx with the project" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_TESTING "Build the tests" ON)
    option(CLX_BUILD_BENCHMARKS "Build the benchmarks" OFF)
endif()

include(cmake/clx-opencl.cmake)
include(cmake/clx-embed-kernels.cmake)
clx_find_opencl(clx_opencl_include_dirs)

# CMAKE_DL_LIBS, evaluated in the consumer: an install does not depend on the platform that created it.
set(clx_dl_library "$<$<PLATFORM_ID:Linux,Android>:dl>")

add_library(clx INTERFACE)
add_library(clx::clx ALIAS clx)
target_include_directories(clx INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(clx INTERFACE cxx_std_20)
target_link_libraries(clx INTERFACE OpenCL::OpenCL)

add_library(clx_dynamic INTERFACE)
add_library(clx::dynamic ALIAS clx_dynamic)
set_target_properties(clx_dynamic PROPERTIES EXPORT_NAME dynamic)
target_include_directories(clx_dynamic INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_include_directories(clx_dynamic SYSTEM INTERFACE "$<BUILD_INTERFACE:${clx_opencl_include_dirs}>")
target_compile_features(clx_dynamic INTERFACE cxx_std_20)
target_compile_definitions(clx_dynamic INTERFACE CLX_RUNTIME_LOADING)
target_link_libraries(clx_dynamic INTERFACE "${clx_dl_library}")

if(CLX_INSTALL)
    include(cmake/install.cmake)
endif()

# clx_add_source_target(NAME FILE DEPENDENCY) makes clx::NAME, which adds src/FILE to the target that links it.
# It is not a library, because the file needs that target's settings for exceptions, loading and the OpenCL version.
function(clx_add_source_target name file dependency)
    add_library(clx_${name} INTERFACE)
    add_library(clx::${name} ALIAS clx_${name})
    set_target_properties(clx_${name} PROPERTIES EXPORT_NAME ${name})
    target_link_libraries(clx_${name} INTERFACE ${dependency})
    target_sources(clx_${name} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/${file}>")
    if(CLX_INSTALL)
        clx_install_source_target(clx_${name} ${file})
    endif()
endfunction()

clx_add_source_target(compiled clx.cpp clx)
clx_add_source_target(compiled_dynamic clx.cpp clx_dynamic)
# clx::debug gets OpenCL from the other clx:: target that the consumer links.
clx_add_source_target(debug debug.cpp "${clx_dl_library}")
target_compile_definitions(clx_compiled INTERFACE CLX_SEPARATE_COMPILATION)
target_compile_definitions(clx_compiled_dynamic INTERFACE CLX_SEPARATE_COMPILATION)

if(CLX_BUILD_EXAMPLES OR (PROJECT_IS_TOP_LEVEL AND (BUILD_TESTING OR CLX_BUILD_BENCHMARKS)))
    include(cmake/development.cmake)
endif()
if(CLX_BUILD_TOOLS)
    add_subdirectory(tools)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
if(CLX_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL AND CLX_BUILD_BENCHMARKS)
    add_subdirectory(benchmarks)
endif()
