# Tests the SIGNATURES, DEFINES, OPTIONS and PUBLIC of clx_embed_kernels.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/script.cmake")

# Runs a command that must fail, and checks that its output matches `expected`.
function(expect_failure expected)
    execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    string(REGEX REPLACE "\n +" " " unwrapped "${output}")
    if(status EQUAL 0 OR NOT unwrapped MATCHES "${expected}")
        message(FATAL_ERROR "expected a failure with '${expected}', but got ${status}:\n${output}")
    endif()
endfunction()

# Checks that a call with these arguments stops the configuration. Further arguments go to CMake.
function(expect_configure_error arguments expected)
    file(REMOVE_RECURSE "${WORK_DIR}/invalid")
    file(WRITE "${WORK_DIR}/invalid/CMakeLists.txt" "
        cmake_minimum_required(VERSION 4.4)
        project(invalid NONE)
        include([[${source_dir}/cmake/clx-embed-kernels.cmake]])
        add_library(app INTERFACE)
        clx_embed_kernels(app ${arguments})\n")
    expect_failure("${expected}" "${CMAKE_COMMAND}" -S "${WORK_DIR}/invalid" -B "${WORK_DIR}/invalid/build"
                   -G "${generator}" "-DCMAKE_MAKE_PROGRAM=${make_program}" ${ARGN})
endfunction()

expect_configure_error("FILES a.cl SIGNATURES" "package 'clang'.*CLX_CLANG" "-DCLX_CLANG=${WORK_DIR}/missing")
expect_configure_error("FILES a.cl SIGNATURES" "none was found.*package 'clang'.*CLX_CLANG"
                       -DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF
                       -DCMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH=OFF)
expect_configure_error("FILES a.cl OPTIONS -w" "only with SIGNATURES")
expect_configure_error("FILES a.cl DEFINES 3D=1" "'3D=1' in DEFINES is not NAME")
expect_configure_error("FILES a.cl DEFINES A=$<CONFIG>" "generator expression")

if(NOT CLANG)
    skip("there is no clang")
endif()
expect_configure_error("FILES a/blur.cl b/blur.cl SIGNATURES" "'a/blur.cl' and 'b/blur.cl'.*another NAME"
                       "-DCLX_CLANG=${CLANG}")

# Checks that clang rejects `code`, which may include "vendor.h", and that the message recommends `expected_options`.
# Further arguments are more FILES.
function(expect_hint code expected_options)
    set(directory "${WORK_DIR}/hint")
    file(WRITE "${directory}/a.cl" "${code}\n")
    file(WRITE "${directory}/fragment.cl" "kernel void k(real x) {}\n")
    file(WRITE "${directory}/vendor.h" "#if !defined(cl_nv_pragma_unroll)\n#error NVIDIA only\n#endif\n")
    file(WRITE "${directory}/CMakeLists.txt" "
        cmake_minimum_required(VERSION 4.4)
        project(hint NONE)
        include([[${source_dir}/cmake/clx-embed-kernels.cmake]])
        add_library(app INTERFACE)
        clx_embed_kernels(app FILES a.cl ${ARGN} PUBLIC SIGNATURES OPTIONS \${OPTIONS})\n")
    set(configure "${CMAKE_COMMAND}" -S "${directory}" -B "${directory}/build" -G "${generator}"
                  "-DCMAKE_MAKE_PROGRAM=${make_program}" "-DCLX_CLANG=${CLANG}")
    set(make "${CMAKE_COMMAND}" --build "${directory}/build" --target app_embed_app_kernels)
    run(${configure} -DOPTIONS=)
    if(ARGN)
        expect_failure("could not compile '${ARGN}'.*must compile by itself" ${make})
        return()
    elseif(expected_options STREQUAL "")
        expect_failure("could not compile 'a.cl' [(][^\n]*: 1[)]\n" ${make})
        return()
    endif()
    list(JOIN expected_options " " hint)
    expect_failure("extension.* OPTIONS ${hint}\n" ${make})
    execute_process(COMMAND ${configure} "-DOPTIONS=${expected_options}" COMMAND_ERROR_IS_FATAL ANY)
    run(${make})
endfunction()

expect_hint("#include \"vendor.h\"\n#ifdef cl_khr_fp64\n#endif\n#ifdef cl_amd_printf\n#endif" -Dcl_nv_pragma_unroll)
expect_hint("#if defined cl_arm_one && \\\n defined cl_qcom_two\ntypedef int real;\n#endif\nkernel void k(real x) {}"
            "-Dcl_arm_one;-Dcl_qcom_two")
# Only one of the alternatives compiles.
expect_hint("#if defined cl_nv_one\nunknown x;\n#elif defined cl_amd_two\n#else\n#error no vendor\n#endif" -Dcl_amd_two)
expect_hint("#ifdef cl_nv_one\n#endif\nkernel void k(flaot x) {}" "")
expect_hint("typedef float real;\n#include \"fragment.cl\"" "" fragment.cl)

set(source "${WORK_DIR}/my project")
set(build "${WORK_DIR}/my build")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/" DESTINATION "${source}")
string(ASCII 239 187 191 byte_order_mark)
file(WRITE "${source}/kernels/load.cl" "${byte_order_mark}// Line 1\r\nkernel void saved_on_windows(global REAL* out) {}")

configure_project("${source}" "${build}" "-DCLX_CLANG=${CLANG}")
set(make "${CMAKE_COMMAND}" --build "${build}" --config Debug)
run(${make})
run("${build}/app")

run("${CMAKE_COMMAND}" --install "${build}" --config Debug --component solver_headers --prefix "${WORK_DIR}/prefix")
file(GLOB installed RELATIVE "${WORK_DIR}/prefix/include" "${WORK_DIR}/prefix/include/*")
if(NOT installed STREQUAL "solver_kernels.hpp;solver_sources.hpp")
    message(FATAL_ERROR "the file set clx_kernels has installed '${installed}'")
endif()

execute_process(COMMAND ${make} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(output MATCHES "Embedding|main[.]cpp")
    message(FATAL_ERROR "a build with no change ran a step:\n${output}")
endif()

# A header that only OPTIONS name changes a signature.
file(WRITE "${source}/forced.h" "typedef float forced;\n")
run(${make} --target app_embed_newer)
file(READ "${build}/clx_embedded/app/newer.hpp" header)
if(NOT header MATCHES "clx::pipe<float>, +// read_only pipe forced in\n")
    message(FATAL_ERROR "the header does not show the new type and the parameter's name:\n${header}")
endif()

# An error in an included header stops this build, and the next.
file(WRITE "${source}/shared headers/types.h" "${byte_order_mark}\r\ntypedef flaot real;\r\n")
foreach(attempt 1 2)
    expect_failure("(^|\n)[^\n]*/my project/shared headers/types[.]h:2:9: error: unknown type name 'flaot'" ${make})
endforeach()
