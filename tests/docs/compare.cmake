# PROGRAM prints the text in the file EXPECTED. Its exit status does not count, since a page may show an error.
cmake_minimum_required(VERSION 3.21...3.31)

file(READ "${EXPECTED}" expected)
execute_process(COMMAND "${PROGRAM}" OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(NOT output STREQUAL expected)
    message("The page says:\n${expected}\nThe program printed:\n${output}")
    message(FATAL_ERROR "The quoted output is not the real one")
endif()
