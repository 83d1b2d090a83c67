# The stored capture has every kind of record, and must keep opening. Its kernel has a race that does not affect its
# result.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../layer/run_tool.cmake")

function(expect_bytes argument_index expected_pattern)
    file(READ "${WORK_DIR}/results/argument-${argument_index}.bin" actual HEX)
    if(NOT actual MATCHES "^${expected_pattern}")
        message(FATAL_ERROR "argument ${argument_index} is ${actual}, which does not start with ${expected_pattern}")
    endif()
endfunction()

run_command(0 "${REPLAY}" --output results "${CAPTURE}")
expect_matches("${out}" "kernel 'combine' ran on " 1)
expect_matches("${out}" "argument 2 'whole': 2048 bytes, hash [0-9a-f]+\n" 1)
# Each is a pixel, with the last one clamped, plus the initialized value 100, the argument 7 and the macro 16.
expect_bytes(3 "7f0000008300000087000000870000000000")
file(READ "${WORK_DIR}/results/argument-2.bin" aliased OFFSET 1024 LIMIT 4 HEX)
expect_matches("${aliased}" "7f000000" 1)

find_program(oclgrind oclgrind)
if(NOT oclgrind)
    message("the simulation is not tested, because oclgrind is not installed")
    return()
endif()
run_command(1 "${REPLAY}" --check "${CAPTURE}")
expect_matches("${out}" "^clx-report\t1\n.*error\titem-race\tkernel 'combine' has a data race in local memory.*\nend\n$" 1)
run_command(0 "${REPLAY}" --check --ignore item-race "${CAPTURE}")
expect_matches("${out}" "simulated\t4\t4\n" 1)
run_command(0 "${oclgrind}" --data-races "${REPLAY}" --output results "${CAPTURE}")
expect_matches("${err}" "^\nWrite-write data race at local memory.*" 1)
expect_bytes(3 "7f0000008300000087000000870000000000")
