# `PROGRAM --json` prints JSON that is not empty.
cmake_minimum_required(VERSION 4.4)

execute_process(COMMAND ${PROGRAM} --json OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
# CMake's parser ignores what follows the first value. Inside an array, that is an error too.
string(JSON length ERROR_VARIABLE parse_error LENGTH "[${output}]" 0)
if(parse_error)
    message(FATAL_ERROR "${parse_error}\n${output}")
elseif(length EQUAL 0)
    message(FATAL_ERROR "The JSON value is empty:\n${output}")
endif()
