# For the scripts that run PROGRAM and read what it prints.

# Sets `out` and `err`.
macro(run_with check trace)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E env "CLX_CHECK=${check}" "CLX_TRACE=${trace}" "${PROGRAM}" ${ARGN}
                    WORKING_DIRECTORY "${WORK_DIR}" OUTPUT_VARIABLE out ERROR_VARIABLE err)
    message("CLX_CHECK=${check} CLX_TRACE=${trace} ${ARGN}\n${out}${err}")
endmacro()
