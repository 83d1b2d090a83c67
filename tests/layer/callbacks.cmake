# PROGRAM, which is callbacks.c, neither hangs nor loses a write under the check.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/run_tool.cmake")

run_command(0 "${check}" "${PROGRAM}" TIMEOUT 100)
expect_matches("${out}" "^increment: 0 lost\nincrement_once: 0 lost\ndestructor: 2\nmutex: 2\n$" 1)
