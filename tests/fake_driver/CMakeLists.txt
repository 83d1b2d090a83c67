# The fake driver (control.hpp describes it) and the tests that need it.

if(APPLE)
    clx_add_skipped_test(clx_fake_tests "Apple's OpenCL framework loads no other driver")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(icd|exports)[.]cpp$")
add_library(clx_fake_core OBJECT ${sources})
target_link_libraries(clx_fake_core PUBLIC clx_warnings Threads::Threads)
target_include_directories(clx_fake_core SYSTEM PUBLIC ${clx_opencl_include_dirs})
# Optimised in every build, since one test makes millions of calls.
target_compile_options(clx_fake_core PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O1> $<$<BOOL:${MINGW}>:-Wa,-mbig-obj>)
target_compile_definitions(clx_fake_core PUBLIC $<$<BOOL:${MSVC}>:_CRT_SECURE_NO_WARNINGS>)
set_target_properties(clx_fake_core PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

function(clx_add_fake name entry)
    add_library(${name} MODULE driver/${entry}.cpp)
    target_link_libraries(${name} PRIVATE clx_fake_core)
    target_compile_definitions(${name} PRIVATE ${ARGN})
    target_link_options(${name} PRIVATE $<$<BOOL:${MINGW}>:-static>)
    set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
endfunction()

# An ICD for a real loader. Windows' loader ignores the environment in an elevated process, and Wine's passes calls to
# the host, so there the driver is the OpenCL library itself: a program in its directory loads it, not the system's.
if(WIN32)
    clx_add_fake(clx_fake_driver exports)
    set_target_properties(clx_fake_driver PROPERTIES PREFIX "" OUTPUT_NAME OpenCL)
else()
    clx_add_fake(clx_fake_driver icd)
endif()
clx_add_fake(clx_fake_old_library exports FAKE_OLD_LIBRARY)

# clx_use_driver(TARGET VARIABLE) sets VARIABLE to the environment in which a loader finds only the driver TARGET.
function(clx_use_driver target out)
    set(file "$<TARGET_FILE:${target}>")
    set(vendors "${CMAKE_CURRENT_BINARY_DIR}/${target}-$<CONFIG>")
    file(GENERATE OUTPUT "${vendors}/fake.icd" CONTENT "${file}\n")
    # Older Khronos loaders put no slash between the directory and the file name.
    set(${out} "OCL_ICD_VENDORS=${vendors}/" OCL_ICD_FILENAMES= OCL_ICD_PLATFORM_SORT=none CLX_DEVICE=
        "CLX_OPENCL_LIBRARY=$<$<BOOL:${WIN32}>:${file}>" "CLX_FAKE_DRIVER=${file}" PARENT_SCOPE)
endfunction()
clx_use_driver(clx_fake_driver fake_environment)

add_library(clx_fake_fixture OBJECT fixture.cpp host_memory.cpp)
target_link_libraries(clx_fake_fixture PUBLIC clx_test_main ${CMAKE_DL_LIBS})
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(all_flags "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
# Only in the shared form of Clang's ThreadSanitizer can operator new be replaced.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND all_flags MATCHES "-fsanitize=thread")
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-resource-dir
                    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
    target_link_options(clx_fake_fixture INTERFACE -shared-libsan -frtlib-add-rpath "-Wl,-rpath,${resources}/lib/linux")
endif()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
clx_add_doctest(clx_fake_tests SOURCES ${sources}
                ENVIRONMENT ${fake_environment} CLX_FAKE_PLATFORMS=gpu,empty,empty,empty)
target_link_libraries(clx_fake_tests PRIVATE clx_fake_fixture)
add_dependencies(clx_fake_tests clx_fake_driver)

# One platform only: with two, enumeration skips a failing platform and reports no error.
file(GLOB sources CONFIGURE_DEPENDS sweep/*.cpp)
list(FILTER sources EXCLUDE REGEX "/debug_test[.]cpp$")
clx_add_doctest(clx_fake_sweep SOURCES ${sources} ENVIRONMENT ${fake_environment} CLX_FAKE_PLATFORMS=gpu)
target_link_libraries(clx_fake_sweep PRIVATE clx_fake_fixture)
add_dependencies(clx_fake_sweep clx_fake_driver)

# The variable enables the interceptors, and each case then sets a session of its own.
clx_add_doctest(clx_fake_layer_sweep SOURCES sweep/debug_test.cpp
                ENVIRONMENT ${fake_environment} CLX_FAKE_PLATFORMS=gpu CLX_CHECK=1)
target_link_libraries(clx_fake_layer_sweep PRIVATE clx_fake_fixture clx_debugging)
add_dependencies(clx_fake_layer_sweep clx_fake_driver)

# The driver's C functions are linked into the program, as those of a static loader are.
if(NOT WIN32 AND NOT CLX_USE_DYNAMIC)
    clx_add_doctest(clx_fake_static_loader SOURCES loading/static_loader_test.cpp driver/exports.cpp
                    ENVIRONMENT CLX_DEVICE= CLX_FAKE_PLATFORMS=gpu CLX_CHECK=1)
    set_target_properties(clx_fake_static_loader PROPERTIES UNITY_BUILD OFF)
    target_link_libraries(clx_fake_static_loader PRIVATE clx_fake_core clx_debugging)
endif()

# A process loads its library and enumerates its platforms once, so each of these tests has its own environment.
clx_add_doctest(clx_fake_no_platform SOURCES loading/no_driver_test.cpp
                ENVIRONMENT ${fake_environment} CLX_FAKE_PLATFORMS=none)
add_dependencies(clx_fake_no_platform clx_fake_driver)

clx_add_doctest(clx_fake_no_library SOURCES loading/no_driver_test.cpp
                ENVIRONMENT "CLX_OPENCL_LIBRARY=${CMAKE_CURRENT_BINARY_DIR}/absent")
target_link_libraries(clx_fake_no_library PRIVATE clx::dynamic)

set(library "$<TARGET_FILE:clx_fake_old_library>")
clx_add_doctest(clx_fake_old_loader SOURCES loading/old_library_test.cpp
                ENVIRONMENT "CLX_OPENCL_LIBRARY=${library}" "CLX_FAKE_DRIVER=${library}" CLX_DEVICE= CLX_FAKE_PLATFORMS=gpu)
target_link_libraries(clx_fake_old_loader PRIVATE clx::dynamic clx_fake_fixture)
add_dependencies(clx_fake_old_loader clx_fake_old_library)
clx_keep_header_only(clx_fake_no_library clx_fake_old_loader)

# As on Android: the default library names do not load, and the library has a vendor-specific name.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    clx_add_doctest(clx_fake_android SOURCES loading/android_test.cpp
                    ENVIRONMENT "CLX_FAKE_DRIVER=${library}" CLX_OPENCL_LIBRARY= CLX_FAKE_PLATFORMS=gpu)
    target_link_libraries(clx_fake_android PRIVATE clx::dynamic)
    target_link_options(clx_fake_android PRIVATE -Wl,--wrap=dlopen)
    add_dependencies(clx_fake_android clx_fake_old_library)
    clx_keep_header_only(clx_fake_android)
endif()

# For ./dev check spills.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CLX_USE_DYNAMIC)
    add_executable(clx_write_programs EXCLUDE_FROM_ALL tools/write_programs.cpp)
    target_link_libraries(clx_write_programs PRIVATE clx_definitions)
    target_link_options(clx_write_programs PRIVATE -Wl,--wrap=clBuildProgram)
    add_custom_target(clx_portable_programs VERBATIM COMMAND
        "${CMAKE_COMMAND}" -E env ${fake_environment} CLX_FAKE_PLATFORMS=gpu "$<TARGET_FILE:clx_write_programs>")
    add_dependencies(clx_portable_programs clx_write_programs clx_fake_driver)
endif()

if(NOT WIN32)
    clx_add_fake(clx_null_driver icd FAKE_NULL_DRIVER)
    target_compile_options(clx_null_driver PRIVATE -O2)
endif()
find_program(CLX_VALGRIND valgrind)
if(WIN32 OR CMAKE_CROSSCOMPILING OR NOT CLX_VALGRIND)
    clx_add_skipped_test(launch_cost "valgrind was not found, or cannot run this build")
elseif(all_flags MATCHES "-fsanitize|--coverage|-fprofile")
    clx_add_skipped_test(launch_cost "the build is instrumented")
elseif(CLX_USE_DYNAMIC OR CLX_NO_EXCEPTIONS OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    clx_add_skipped_test(launch_cost "the limit is for a 64-bit program with the default settings")
else()
    add_executable(clx_launch_cost launch_cost.cpp)
    target_link_libraries(clx_launch_cost PRIVATE clx_development)
    # Valgrind 3.19 cannot read Clang's debug information.
    target_compile_options(clx_launch_cost PRIVATE -O2 -g0)
    add_executable(clx_launch_cost_compiled launch_cost.cpp)
    target_link_libraries(clx_launch_cost_compiled PRIVATE clx_warnings clx::compiled)
    target_compile_options(clx_launch_cost_compiled PRIVATE -O2 -g0)
    add_dependencies(clx_launch_cost clx_launch_cost_compiled)
    target_link_options(clx_null_driver PRIVATE -Wl,--strip-debug)
    add_dependencies(clx_launch_cost clx_null_driver)
    clx_add_script_test(launch_cost cost launch_cost.cmake "-DPROGRAM=$<TARGET_FILE:clx_launch_cost>"
                        "-DCOMPILED=$<TARGET_FILE:clx_launch_cost_compiled>" "-DVALGRIND=${CLX_VALGRIND}")
    clx_use_driver(clx_null_driver null_environment)
    set_tests_properties(launch_cost PROPERTIES ENVIRONMENT "${null_environment};CLX_FAKE_PLATFORMS=gpu")
endif()
