# What clx-check reports in PROGRAM, which is errors.c.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/run_tool.cmake")

run_command(1 "${check}" "${PROGRAM}" three)
expect_three_errors("errors.c:[0-9]+ in make_three_errors")
expect_matches("${out}" ": -10005\n" 3)

# Preloaded as well, each call is still checked once.
run_command(1 "${CMAKE_COMMAND}" -E env "LD_PRELOAD=${TOOLS}/libclx_layer.so" "${check}" "${PROGRAM}" three)
expect_three_errors("errors.c:[0-9]+ in make_three_errors")

# Only preloaded, as for a loader without layers.
run_command(0 "${CMAKE_COMMAND}" -E env "LD_PRELOAD=${TOOLS}/libclx_layer.so" CLX_CHECK=1 "${PROGRAM}" three)
expect_three_errors("errors.c:[0-9]+ in make_three_errors")

run_command(1 "${check}" "${PROGRAM}" sub-buffer)
expect_matches("${out}" ": -10005\ny.0.: 4\n" 1)
run_command(1 "${check}" --keep-going "${PROGRAM}" sub-buffer)
expect_matches("${out}" ": 0\ny.0.: 3\n" 1)
expect_matches("${err}" ".write-outside." 1)

run_command(1 "${check}" "${PROGRAM}" binary)
expect_matches("${err}" "kernel 'axpby' [^\n]*argument 1[^\n]*.write-outside." 1)
expect_matches("${err}" "kernel 'axpby': [^\n]*source is not available" 1)

file(MAKE_DIRECTORY "${WORK_DIR}/kernels")
run_command(1 "${check}" "${PROGRAM}" include)
expect_matches("${err}" "argument 0 'all' .100 elements of particle. .read-outside." 1)
run_command(0 "${check}" --ignore read-outside:get_next_mass "${PROGRAM}" include)

run_command(1 "${check}" "${PROGRAM}" link)
expect_matches("${err}" "argument 0 'x' .64 floats. .unwritten." 1)

run_command(1 "${check}" "${PROGRAM}" mapped)
expect_matches("${err}" "argument 0 'x'[^\n]*.mapped." 1)
expect_matches("${out}" ": -10005\n[^\n]*: 0\n" 1)

find_program(oclgrind oclgrind)
if(oclgrind)
    run_command(1 "${check}" --deep "${PROGRAM}" race)
    expect_matches("${err}" "kernel 'reverse' [^\n]*.item-race." 1)
    string(REGEX MATCH "--sample=0 ([^ \n]*clx-deep-[^ \n]*)" command "${err}")
    file(REMOVE_RECURSE "${CMAKE_MATCH_1}")
endif()
