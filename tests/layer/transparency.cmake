# PROGRAM, which is transparency.c, prints the same with and without the layer.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/run_tool.cmake")

run_command(0 "${PROGRAM}")
set(expected "${out}")
foreach(tools "${check}" "${trace}" "${trace};${check}")
    run_command(0 ${tools} "${PROGRAM}")
    if(NOT out STREQUAL expected)
        message(FATAL_ERROR "the output under ${tools} differs from the first one above")
    endif()
endforeach()
expect_matches("${err}" "CLX_CHECK: 1 launch of 1 kernel, 0 errors, 0 warnings\n" 1)
