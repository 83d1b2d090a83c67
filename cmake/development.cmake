# Settings of clx's own examples and tests. None of them propagates to a project that uses clx.

option(CLX_WERROR "Treat warnings in the examples, tests and tools as errors" OFF)
option(CLX_USE_DYNAMIC "Build the examples and tests against clx::dynamic" OFF)
option(CLX_USE_COMPILED "Build the examples with CLX_SEPARATE_COMPILATION, as the tests are" OFF)
option(CLX_NO_EXCEPTIONS "Build the examples and tests without exceptions and RTTI" OFF)

# The headers make the same check. This one reports it once, not for each file.
foreach(requirement "GNU;GCC;13" "Clang;Clang;22")
    list(POP_FRONT requirement compiler_id compiler_name minimum_version)
    if(CMAKE_CXX_COMPILER_ID STREQUAL compiler_id AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS minimum_version)
        message(FATAL_ERROR "clx needs ${compiler_name} ${minimum_version} or later, but ${CMAKE_CXX_COMPILER} is "
                            "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to another compiler, in a new build directory.")
    endif()
endforeach()

if(NOT clx_opencl_include_dirs OR NOT (TARGET OpenCL::OpenCL OR CLX_USE_DYNAMIC))
    message(FATAL_ERROR "The examples and tests need the OpenCL headers and library. On Debian and Ubuntu they are in "
                        "ocl-icd-opencl-dev; elsewhere add their prefix to CMAKE_PREFIX_PATH. To install clx without "
                        "them, pass -DCLX_BUILD_EXAMPLES=OFF -DBUILD_TESTING=OFF.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
endif()
if(NOT DEFINED CMAKE_CXX_STANDARD)
    set(CMAKE_CXX_STANDARD 20)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Threads REQUIRED)

if(MSVC)
    set(clx_warning_flags /W4 /permissive- /utf-8 /bigobj)
    set(clx_werror_flag /WX)
    set(clx_no_exceptions_flags /EHs-c- /GR- /D_HAS_EXCEPTIONS=0)
else()
    set(clx_warning_flags -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wold-style-cast)
    set(clx_werror_flag -Werror)
    set(clx_no_exceptions_flags -fno-exceptions -fno-rtti)
endif()

add_library(clx_warnings INTERFACE)
target_compile_options(clx_warnings INTERFACE ${clx_warning_flags} $<$<BOOL:${CLX_WERROR}>:${clx_werror_flag}>)
# The macros of doctest and Google Benchmark use __COUNTER__. This must follow -Wpedantic.
target_compile_options(clx_warnings INTERFACE $<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions>)

# The common dependencies of every example and test program.
add_library(clx_development INTERFACE)
target_link_libraries(clx_development INTERFACE clx_warnings Threads::Threads)
if(CLX_USE_DYNAMIC)
    target_link_libraries(clx_development INTERFACE clx::dynamic)
else()
    target_link_libraries(clx_development INTERFACE clx::clx)
endif()
if(CLX_NO_EXCEPTIONS)
    target_compile_options(clx_development INTERFACE ${clx_no_exceptions_flags})
endif()
if(MINGW)
    target_compile_options(clx_development INTERFACE -Wa,-mbig-obj)
endif()

# clx::compiled would compile the definitions for each program, so those with the default settings share them.
# Optimising the tests costs several times what it saves. The examples cover optimised, header-only builds.
add_library(clx_definitions STATIC EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/src/clx.cpp"
                                                    "${PROJECT_SOURCE_DIR}/src/algorithms.cpp")
target_link_libraries(clx_definitions PUBLIC clx_development)
target_compile_definitions(clx_definitions PUBLIC CLX_SEPARATE_COMPILATION CLX_SEPARATE_ALGORITHMS)
target_compile_options(clx_definitions PUBLIC $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)

# clx::debug, compiled once for every example and test that links this.
add_library(clx_debugging OBJECT EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/src/debug.cpp")
target_link_libraries(clx_debugging PRIVATE clx_definitions PUBLIC ${CMAKE_DL_LIBS})

# Makes each target in ARGN header-only in every build, which a program with its own clx settings requires.
function(clx_keep_header_only)
    foreach(target IN LISTS ARGN)
        target_compile_options(${target} PRIVATE -UCLX_SEPARATE_COMPILATION)
    endforeach()
endfunction()

# Adds the test `name`, which cannot run in this build. CTest lists it as skipped, with `reason`.
function(clx_add_skipped_test name reason)
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED \"${name}\": ${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^SKIPPED")
endfunction()
