# The single header, with no other file of clx, builds the first examples with the plain command and no diagnostic.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

function(compile_silently directory)
    execute_process(COMMAND "${compiler}" -std=c++20 ${flags} ${ARGN} WORKING_DIRECTORY "${WORK_DIR}/${directory}"
                    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output COMMAND_ECHO STDOUT)
    if(NOT status EQUAL 0 OR NOT output STREQUAL "")
        message(FATAL_ERROR "${output}")
    endif()
endfunction()

# Nothing is added to the command unless OpenCL is outside the compiler's search paths.
separate_arguments(flags NATIVE_COMMAND "${compiler_flags}")
if(NOT opencl_include_dir STREQUAL "/usr/include")
    cmake_path(GET opencl_library PARENT_PATH library_dir)
    list(APPEND flags "-I${opencl_include_dir}" "-L${library_dir}" "-Wl,-rpath,${library_dir}")
endif()

run("${CMAKE_COMMAND}" "-DOUTPUT=${WORK_DIR}/clx.hpp" -P "${source_dir}/cmake/single-header.cmake")

foreach(example device_info vector_add matrix_add)
    file(READ "${source_dir}/examples/${example}.cpp" source_code)
    string(REPLACE "<clx/clx.hpp>" "\"clx.hpp\"" source_code "${source_code}")
    file(WRITE "${WORK_DIR}/${example}/main.cpp" "${source_code}")
    file(COPY "${WORK_DIR}/clx.hpp" DESTINATION "${WORK_DIR}/${example}")
    compile_silently(${example} main.cpp -lOpenCL)
    run("${WORK_DIR}/${example}/a.out")
endforeach()

# As clx/clx.hpp it compiles the examples unchanged. Including it a second time can still add the extras.
file(COPY "${WORK_DIR}/clx.hpp" DESTINATION "${WORK_DIR}/nested/clx")
file(WRITE "${WORK_DIR}/nested/main.cpp" "\
#include \"${source_dir}/examples/vector_add.cpp\"
#define CLX_WITH_EXTRAS
#include <clx/clx.hpp>
using clx::program_cache;
")
compile_silently(nested -I. ${warning_flags} -fsyntax-only main.cpp)
compile_silently(nested -I. ${warning_flags} -DCLX_SEPARATE_COMPILATION -fsyntax-only main.cpp)

# With the extras and under the check: header-only, and then compiled once with run-time loading.
file(READ "${CMAKE_CURRENT_LIST_DIR}/sort.cpp" source_code)
string(REGEX REPLACE "<clx/[^>]*>" "\"clx.hpp\"" source_code "${source_code}")
file(WRITE "${WORK_DIR}/sort/main.cpp" "#define CLX_WITH_EXTRAS\n${source_code}")
file(WRITE "${WORK_DIR}/sort/clx.cpp" "#define CLX_IMPLEMENTATION\n#include \"clx.hpp\"\n")
file(COPY "${WORK_DIR}/clx.hpp" DESTINATION "${WORK_DIR}/sort")
set(ENV{CLX_CHECK} 1)
compile_silently(sort main.cpp -lOpenCL)
run("${WORK_DIR}/sort/a.out")
compile_silently(sort -DCLX_SEPARATE_COMPILATION -DCLX_RUNTIME_LOADING main.cpp clx.cpp -ldl)
run("${WORK_DIR}/sort/a.out")
