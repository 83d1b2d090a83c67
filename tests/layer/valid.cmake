# PROGRAM, which is valid.c, passes the check, and its commands are in the trace.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/run_tool.cmake")

run_command(0 "${check}" "${PROGRAM}")
expect_matches("${out}" "(polling|old marker|sub-buffer|other thread): 2\n" 4)
expect_matches("${err}" "0 errors, 0 warnings" 1)
set(launch_count 4)
if(out MATCHES "native kernel")
    set(launch_count 5)
    expect_matches("${out}" "native kernel: 2\n" 1)
    expect_matches("${err}" "1 unknown command .clEnqueueNativeKernel." 1)
endif()

run_command(0 "${trace}" -o run.json "${PROGRAM}")
file(READ "${WORK_DIR}/run.json" timeline)
expect_matches("${timeline}" [["name":"increment","args":{"line":"valid.c:[0-9]+ in launch"}]] ${launch_count})
expect_matches("${timeline}" [["name":"fill","args":{"line":"fixture.c:[0-9]+ in create_filled_buffer","bytes":256}]] 3)
