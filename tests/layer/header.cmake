# PROGRAM links clx::debug, so under clx-check it has the layer twice. Each call is still checked once.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/run_tool.cmake")

run_command(1 "${check}" "${PROGRAM}" overrun-global)
expect_matches("${err}" "at checked_program.cpp:[0-9]+: kernel 'increment' [^\n]*.write-outside." 1)
expect_matches("${err}" "CLX_CHECK: " 1)
expect_matches("${err}" "3 launches of 1 kernel, 3 errors" 1)
