# PROGRAM loads with an OpenCL 1.2 library: it imports no newer function, and none at all if it is DYNAMIC.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

if(NOT nm)
    skip("nm is not installed")
endif()

execute_process(COMMAND "${nm}" --dynamic --undefined-only "${PROGRAM}" OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " cl[A-Z][A-Za-z0-9]+" functions "${symbols}")
list(TRANSFORM functions STRIP)
if(DYNAMIC AND functions)
    message(FATAL_ERROR "${PROGRAM} imports ${functions}")
elseif(NOT DYNAMIC AND NOT functions)
    message(FATAL_ERROR "Found no OpenCL function among the imports of ${PROGRAM}:\n${symbols}")
endif()

# With this target the headers declare nothing newer, so a newer function fails to compile.
set(source_code "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\n")
foreach(function IN LISTS functions)
    string(APPEND source_code "using ${function}_type = decltype(${function});\n")
endforeach()
file(WRITE "${WORK_DIR}/imports.cpp" "${source_code}")
run(${syntax_command} imports.cpp)
