# clx-check reports the same errors in PyOpenCL whether or not that has cached the program's binary.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/run_tool.cmake")

function(check_for_pyopencl result candidate)
    execute_process(COMMAND "${candidate}" -c "import pyopencl" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(NOT status EQUAL 0)
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()
find_program(python python3 VALIDATOR check_for_pyopencl)
if(NOT python)
    skip("PyOpenCL is not installed (Debian and Ubuntu: python3-pyopencl)")
endif()

# PoCL's own cache stays where it is.
if(NOT DEFINED ENV{POCL_CACHE_DIR})
    set(ENV{POCL_CACHE_DIR} "$ENV{HOME}/.cache/pocl/kcache")
endif()
set(ENV{XDG_CACHE_HOME} "${WORK_DIR}/cache")
set(program "${python}" "${CMAKE_CURRENT_LIST_DIR}/three_errors.py")
run_command(0 ${program})
run_command(1 "${check}" ${program})
expect_three_errors("[^\n]*")
