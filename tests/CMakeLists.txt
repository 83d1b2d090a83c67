option(CLX_UNITY_TESTS "Compile the test files in batches, which shortens a full build" ON)
option(CLX_BUILD_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)

find_path(CLX_DOCTEST_INCLUDE_DIR doctest/doctest.h DOC "The directory that contains doctest/doctest.h")

# clx_add_doctest(NAME SOURCES file... [ENVIRONMENT name=value...])
# Builds a doctest program with main.cpp, and makes each of its test cases a CTest test labelled "suite" and NAME.
function(clx_add_doctest name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;ENVIRONMENT")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE clx_test_main)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ${CLX_UNITY_TESTS} UNITY_BUILD_BATCH_SIZE 8)

    clx_add_cases(${name} ${name} "suite;${name}" ${arg_ENVIRONMENT})
endfunction()

# clx_add_cases(NAME PROGRAM LABELS [name=value...])
function(clx_add_cases name program labels)
    set(script "${CMAKE_CURRENT_BINARY_DIR}/${name}-cases")
    file(GENERATE OUTPUT "${script}-$<CONFIG>.cmake" CONTENT "\
include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cmake/discover.cmake]==])
clx_discover_cases(${name} [==[$<TARGET_FILE:${program}>]==] [==[${CMAKE_CROSSCOMPILING_EMULATOR}]==]
                   [==[${labels}]==] [==[${ARGN}]==])
")
    set(config "${CMAKE_BUILD_TYPE}")
    if(CMAKE_CONFIGURATION_TYPES)
        set(config [[${CTEST_CONFIGURATION_TYPE}]])
    endif()
    file(CONFIGURE OUTPUT "${script}.cmake" CONTENT [[include("@script@-@config@.cmake")]] @ONLY)
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}.cmake")
endfunction()

# clx_add_script_test(NAME LABEL SCRIPT [-DVARIABLE=value...])
# Adds a test that is a CMake script; cmake/script.cmake has the shared functions.
function(clx_add_script_test name label script)
    cmake_path(ABSOLUTE_PATH script)
    string(MAKE_C_IDENTIFIER "${name}" directory_name)
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}"
        "-DSETTINGS=${PROJECT_BINARY_DIR}/tests/settings.cmake"
        "-DWORK_DIR=${PROJECT_BINARY_DIR}/tests/output/${directory_name}"
        ${ARGN} -P "${script}")
    set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_REGULAR_EXPRESSION "^SKIPPED" TIMEOUT 900)
endfunction()

# The compiler command with this build's flags, which checks a file without generating code.
separate_arguments(clx_syntax_command NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
list(PREPEND clx_syntax_command "${CMAKE_CXX_COMPILER}")
list(APPEND clx_syntax_command ${CMAKE_CXX${CMAKE_CXX_STANDARD}_STANDARD_COMPILE_OPTION}
     "-I${PROJECT_SOURCE_DIR}/include")
if(MSVC)
    list(APPEND clx_syntax_command /nologo /Zs /TP)
    set(system_include /I)
else()
    list(APPEND clx_syntax_command -fsyntax-only -xc++)
    set(system_include -isystem)
endif()
if(CMAKE_OSX_SYSROOT)
    list(APPEND clx_syntax_command -isysroot "${CMAKE_OSX_SYSROOT}")
endif()
if(OpenCL_INCLUDE_DIR AND NOT OpenCL_INCLUDE_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
    list(APPEND clx_syntax_command ${system_include} "${OpenCL_INCLUDE_DIR}")
endif()

# That command checks the headers, which need only C++20. The tests are C++23.
if(CMAKE_CXX_STANDARD LESS 23)
    set(CMAKE_CXX_STANDARD 23)
endif()

configure_file(cmake/settings.cmake.in settings.cmake @ONLY)
configure_file(cmake/CTestCustom.cmake.in "${PROJECT_BINARY_DIR}/CTestCustom.cmake" @ONLY)

if(CLX_DOCTEST_INCLUDE_DIR)
    add_library(clx_test_main OBJECT main.cpp)
    target_link_libraries(clx_test_main PUBLIC clx_definitions)
    target_include_directories(clx_test_main PUBLIC .)
    target_include_directories(clx_test_main SYSTEM PUBLIC "${CLX_DOCTEST_INCLUDE_DIR}")
    target_compile_definitions(clx_test_main PUBLIC
        "CLX_TEST_DATA=\"${CMAKE_CURRENT_SOURCE_DIR}/data\""
        DOCTEST_CONFIG_SUPER_FAST_ASSERTS
        $<$<BOOL:${CLX_NO_EXCEPTIONS}>:DOCTEST_CONFIG_NO_EXCEPTIONS_BUT_WITH_ALL_ASSERTS>)

    # Under Clang, doctest includes the obsolete <ciso646>.
    target_compile_options(clx_test_main PUBLIC "$<$<CXX_COMPILER_ID:Clang>:-Wno-#warnings>")

    file(GLOB sources CONFIGURE_DEPENDS *_test.cpp */*_test.cpp)
    list(FILTER sources EXCLUDE REGEX "/(fake_driver|debug|layer|reflection|tools)/[^/]*$")
    if(sources)
        clx_add_doctest(clx_tests SOURCES ${sources})
        target_link_libraries(clx_tests PRIVATE clx_debugging)
        # The same cases under CLX_CHECK=1, which must report no error for a valid program.
        clx_add_cases(checked clx_tests checked CLX_CHECK=1)
    endif()
    if(CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$" AND NOT MSVC)
        clx_add_doctest(clx_complexity_tests SOURCES source/scan_complexity.cpp)
        target_compile_options(clx_complexity_tests PRIVATE -fsanitize-coverage=trace-pc)
        clx_keep_header_only(clx_complexity_tests)
    else()
        clx_add_skipped_test(clx_complexity_tests "the compiler lacks -fsanitize-coverage=trace-pc")
    endif()
    add_subdirectory(debug)
    add_subdirectory(fake_driver)
    add_subdirectory(reflection)
    add_subdirectory(replay)
    if(CLX_BUILD_TOOLS)
        add_subdirectory(tools)
        add_subdirectory(layer)
    endif()
else()
    message(WARNING "doctest was not found, so the test suite is not built (Debian and Ubuntu: doctest-dev).")
    clx_add_skipped_test(clx_tests "doctest was not found")
endif()

if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(compile_fail)
    add_subdirectory(consumers)
    add_subdirectory(gdb)
    clx_add_script_test(builtin_overrides deep builtins/run.cmake)
    clx_add_script_test(docs consumer docs/run.cmake)
    clx_add_script_test("docs with the module" consumer docs/run.cmake -DMODULE=ON)
    clx_add_script_test(embed_kernels consumer embed/run.cmake "-DCLX_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
                        "-DGENERATOR=${CMAKE_GENERATOR}")
    set_tests_properties(embed_kernels PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
    clx_detail_find_clang(clang_error)
    if(clang_error STREQUAL "")
        set(clang "${CLX_CLANG}")
    endif()
    clx_add_script_test(embed_signatures consumer embed/signatures/run.cmake "-DCLANG=${clang}")
endif()

if(CLX_BUILD_FUZZERS)
    add_custom_target(clx_fuzzers)
    set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        add_executable(fuzz_${name} "${source}")
        target_link_libraries(fuzz_${name} PRIVATE clx_development)
        target_compile_options(fuzz_${name} PRIVATE -O1 ${sanitizers})
        target_link_options(fuzz_${name} PRIVATE ${sanitizers})
        add_dependencies(clx_fuzzers fuzz_${name})
    endforeach()
endif()
