# What PROGRAM prints and writes under each setting of the two variables.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/run_program.cmake")

foreach(off "" 0)
    run_with("${off}" "")
    expect_matches("${out}" "result: 3 3" 1)
    expect_matches("${err}" "CLX_" 0)
endforeach()

run_with(1 "" overrun-global)
expect_matches("${err}" "CLX_CHECK_FAILED" 1)
expect_matches("${err}" "checked_program.cpp:[0-9]+: kernel 'increment' wrote 5 elements past the end of argument 0 'a' .4099 ints." 1)
expect_matches("${out}" "result: 0 0" 1)

expect_matches("${err}" "\nCLX_CHECK: 3 launches of 1 kernel, 3 errors, 0 warnings\n$" 1)

run_with(1 "")
expect_matches("${err}" "CLX_CHECK" 1)
expect_matches("${err}" "CLX_CHECK: 3 launches of 1 kernel, 0 errors, 0 warnings\n$" 1)

set(ENV{CLX_CHECK_IGNORE} overrun)
run_with(1 "")
expect_matches("${out}" "error: CL_INVALID_VALUE[^\n]*CLX_CHECK_IGNORE names 'overrun'[^\n]* write-outside" 1)
unset(ENV{CLX_CHECK_IGNORE})

# It takes ten seconds, and leaves a kernel running until the process ends, which would disturb a shared GPU.
if(DEFINED ENV{CLX_TEST_WIDE})
    run_with(1 "" lock)
    expect_matches("${out}" "error: CLX_CHECK_FAILED[^\n]* times out [^\n]*argument 0 'lock'" 1)
endif()

run_with(yes "")
expect_matches("${out}" "error: CL_INVALID_VALUE[^\n]*CLX_CHECK='yes'[^\n]* 1 [^\n]* 0 " 1)

run_with("" "no such directory/run.json")
expect_matches("${err}" "^CLX_TRACE: cannot write 'no such directory/run.json': no such file or directory" 1)
expect_matches("${out}" "result: 3 3" 1)

# With the check too, the trace has just the same commands.
foreach(check "" 1)
    run_with("${check}" "a run.json")
    expect_matches("${out}" "result: 3 3" 1)
    expect_matches("${err}" "311 commands written to 'a run.json'" 1)
    expect_matches("${err}" "\n +3 [ 0-9.]+ increment at checked_program.cpp:[0-9]+\n" 1)
    file(READ "${WORK_DIR}/a run.json" trace)
    string(JSON entries LENGTH "${trace}" traceEvents)
    expect_matches("${entries}" "^314$" 1)
    expect_matches("${trace}" [["name":"increment","args":{"line":"checked_program.cpp:[0-9]+"}]] 3)
    expect_matches("${trace}" [["name":"(fill|read)","args":{"line":"checked_program.cpp:[0-9]+","bytes":16396}]] 2)
    expect_matches("${trace}" [["name":"queue [12]"]] 2)
    if(out MATCHES "timer: 1")
        expect_matches("${trace}" [["dur":0.000,"name":"increment"]] 0)
    endif()
    file(REMOVE "${WORK_DIR}/a run.json")
endforeach()
