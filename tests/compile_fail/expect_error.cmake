# SOURCE does not compile, and the diagnostic matches its first line.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

file(READ "${SOURCE}" source_code)
if(NOT source_code MATCHES "^// error: ([^\n]+)")
    message(FATAL_ERROR "${SOURCE} does not start with `// error: REGEX`")
endif()
set(expected "${CMAKE_MATCH_1}")

set(ENV{LC_ALL} C)
execute_process(COMMAND ${syntax_command} ${warning_flags} "${SOURCE}"
                RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
message("${output}")

# The match may come from a line of clx that the compiler quotes, but not from this file's own name or lines.
string(REPLACE "${SOURCE}" "<file>" output "${output}")
string(REGEX REPLACE "(<file>:[0-9]+:[0-9]+:[^\n]*)\n *[0-9]+ [|] [^\n]*" "\\1" output "${output}")
if(status EQUAL 0)
    message(FATAL_ERROR "${SOURCE} compiled")
elseif(NOT output MATCHES "${expected}")
    message(FATAL_ERROR "The diagnostic does not match: ${expected}")
endif()
