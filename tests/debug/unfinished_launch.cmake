# PROGRAM terminates abnormally under CHECK, which is clx-check. That must name only a launch that has not completed.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

execute_process(COMMAND "${CHECK}" "${PROGRAM}" terminate-in-launch RESULT_VARIABLE status ERROR_VARIABLE err TIMEOUT 60)
message("${err}")
expect_matches("${status}" "^3$" 1)
expect_matches("${err}" "terminated before" 1)
expect_matches("${err}" "completion of kernel 'clear' at checked_program.cpp:[0-9]+, global size 1 x 1\n" 1)

execute_process(COMMAND "${CHECK}" "${PROGRAM}" terminate RESULT_VARIABLE status ERROR_VARIABLE err TIMEOUT 60)
message("${err}")
expect_matches("${status}" "^3$" 1)
expect_matches("${err}" "terminated before" 0)
