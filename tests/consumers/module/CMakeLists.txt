# `import clx;` alone, beside `import std;`, and beside a generated header. The files form one program, so that they
# share the module's interface and clx's definitions.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)
enable_testing()

option(OTHER_SETTINGS "Load OpenCL at run time, target OpenCL 1.2, and disable exceptions and RTTI" OFF)
set(CMAKE_CXX_STANDARD 23)

if(clx_ROOT)
    find_package(clx REQUIRED)
else()
    add_subdirectory("${CLX_CHECKOUT}" clx)
endif()
find_package(Threads REQUIRED)

add_executable(importer main.cpp import_only.cpp generated_header.cpp)
target_compile_options(importer PRIVATE ${WARNING_FLAGS})
target_link_libraries(importer PRIVATE Threads::Threads)
if(OTHER_SETTINGS)
    target_link_libraries(importer PRIVATE clx::module_dynamic)
    target_compile_definitions(importer PRIVATE CL_TARGET_OPENCL_VERSION=120)
    target_compile_options(importer PRIVATE -fno-exceptions -fno-rtti)
else()
    target_link_libraries(importer PRIVATE clx::module)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_features(importer PRIVATE cxx_std_26)
    target_compile_options(importer PRIVATE -freflection)
endif()
clx_embed_kernels(importer FILES move.cl SIGNATURES)

# CMake's own support for `import std;` is behind a key that changes between releases.
find_file(STD_MODULE bits/std.cc PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH REQUIRED)
cmake_path(GET STD_MODULE PARENT_PATH std_directory)
target_sources(importer PRIVATE FILE_SET CXX_MODULES BASE_DIRS "${std_directory}" FILES "${STD_MODULE}")
set_source_files_properties("${STD_MODULE}" PROPERTIES COMPILE_OPTIONS -w)

add_test(NAME importer COMMAND importer)
