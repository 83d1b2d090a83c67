# The prologue of the scripts in this directory. TOOLS is the directory of clx-check and clx-trace.
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

set(check "${TOOLS}/clx-check")
set(trace "${TOOLS}/clx-trace")

# Runs a command, which must exit with `expected_status`. Sets `out` and `err`.
macro(run_command expected_status)
    execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${WORK_DIR}" RESULT_VARIABLE status OUTPUT_VARIABLE out
                    ERROR_VARIABLE err COMMAND_ECHO STDOUT)
    message("${out}${err}")
    if(NOT status EQUAL ${expected_status})
        message(FATAL_ERROR "the exit status is ${status}, not ${expected_status}")
    endif()
endmacro()

function(expect_three_errors call_site)
    expect_matches("${err}" "at ${call_site}: kernel 'axpby' [^\n]*argument 1 'y' .1000 floats.[^\n]*.unwritten.\n" 1)
    expect_matches("${err}" "at ${call_site}: kernel 'axpby' [^\n]*24 elements[^\n]*'y'[^\n]*.write-outside.\n" 1)
    expect_matches("${err}" "at ${call_site}: [^\n]*kernel 'axpby'[^\n]*.unordered.\n" 1)
    expect_matches("${err}" "CLX_CHECK: 3 launches of 1 kernel, 3 errors, 0 warnings\n$" 1)
endfunction()
