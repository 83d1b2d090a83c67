# A kernel of PROGRAM overruns local memory, which leaves its queue unusable. The diagnostic must name that kernel.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/run_program.cmake")

# A kernel that the check repeats, and one that it runs once.
foreach(mode overrun-local overrun-local-once)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E env CLX_CHECK=1 "${PROGRAM}" ${mode}
                    OUTPUT_VARIABLE out ERROR_VARIABLE err TIMEOUT 60)
    if(out MATCHES "no trap")
        skip("only NVIDIA is known to trap an access outside local memory")
    endif()
    message("${mode}\n${out}${err}")
    expect_matches("${out}" "error: CLX_CHECK_FAILED[^\n]* kernel 'overrun' failed on the device [^\n]*.device-fault." 1)
    expect_matches("${err}" "CLX_CHECK_FAILED" 1)
    expect_matches("${err}" " 1 error, 0 warnings" 1)
endforeach()
