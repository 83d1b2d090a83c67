# Under Oclgrind, the overridden built-in functions return the expected values. compare.py covers every overload.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

find_program(oclgrind_kernel oclgrind-kernel)
if(NOT oclgrind_kernel)
    skip("Oclgrind is not installed (Debian and Ubuntu: oclgrind)")
endif()

file(READ "${source_dir}/tools/replay/builtin_overrides.cl" overrides)
file(READ "${CMAKE_CURRENT_LIST_DIR}/expected_values.cl" program)
file(WRITE "${WORK_DIR}/program.cl" "${overrides}#line 1 \"expected_values.cl\"\n${program}")
file(WRITE "${WORK_DIR}/launch.sim" "program.cl\ncheck_overrides\n1 1 1\n1 1 1\n<size=4 float fill=0>\n")

foreach(version 1.1 1.2 2.0)
    set(options "-w -cl-opt-disable -cl-std=CL${version}")
    execute_process(COMMAND "${oclgrind_kernel}" --uninitialized --build-options "${options}" launch.sim
        WORKING_DIRECTORY "${WORK_DIR}" COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY
        ERROR_VARIABLE log ECHO_ERROR_VARIABLE)
    # The only report is that of the kernel's last statement.
    expect_matches("${log}" "At line" 1)
    expect_matches("${log}" "uninitialized.*At line 1000 [^\n]*expected_values.cl" 1)
endforeach()
