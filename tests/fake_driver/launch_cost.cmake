# Fails if a launch takes more than 1.5 times the instructions of the same checked C calls, the loader's included, or
# twice as many with an offset or SVM.
# Also fails if commands cost more header-only, in PROGRAM, than in COMPILED, where everything is optimised.

include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

# The difference between two runs excludes the set-up. Both counts have four digits, so that it is the same in both.
function(count_launch_instructions program variant out)
    foreach(count 1000 2000)
        execute_process(COMMAND "${VALGRIND}" --quiet --tool=callgrind --callgrind-out-file=profile ${ARGN}
                                "${program}" ${variant} ${count}
                        WORKING_DIRECTORY "${WORK_DIR}" COMMAND_ERROR_IS_FATAL ANY)
        file(STRINGS "${WORK_DIR}/profile" summary REGEX "^summary: [0-9]+$")
        string(REPLACE "summary: " "" total_${count} "${summary}")
    endforeach()
    math(EXPR per_launch "(${total_2000} - ${total_1000} + 500) / 1000")
    set(${out} ${per_launch} PARENT_SCOPE)
endfunction()

foreach(suffix "" "-wait" "-local" "-offset" "-svm")
    count_launch_instructions("${PROGRAM}" c${suffix} plain)
    count_launch_instructions("${PROGRAM}" clx${suffix} wrapped)
    math(EXPR limit "${plain} * 3 / 2")
    if(suffix MATCHES "offset|svm")
        math(EXPR limit "${plain} * 2")
    endif()
    message("clx${suffix}: ${wrapped} instructions, c${suffix}: ${plain}, limit: ${limit}")
    if(wrapped GREATER limit OR wrapped EQUAL 0)
        message(SEND_ERROR "clx${suffix} is outside the limit")
    endif()
endforeach()

# The driver's own instructions would hide a difference, so they are excluded.
set(driver_functions clEnqueue* clSet* clGet* clRe* clWait* clF*)
list(TRANSFORM driver_functions PREPEND --toggle-collect=)
foreach(variant clx commands)
    count_launch_instructions("${PROGRAM}" ${variant} header_only ${driver_functions} --collect-atstart=yes)
    count_launch_instructions("${COMPILED}" ${variant} compiled ${driver_functions} --collect-atstart=yes)
    math(EXPR limit "${compiled} * 11 / 10")
    math(EXPR other_limit "${header_only} * 11 / 10")
    message("${variant}: ${header_only} instructions header-only, and ${compiled} compiled once")
    if(header_only GREATER limit OR compiled GREATER other_limit)
        message(SEND_ERROR "something that runs for each command is not optimised in one of the modes")
    endif()
endforeach()
