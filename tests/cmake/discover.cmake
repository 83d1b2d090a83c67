# Read by CTest: lists the test cases of a doctest program, and adds a test for each.

function(clx_discover_cases name program emulator labels environment)
    execute_process(COMMAND ${emulator} "${program}" --list-test-cases --no-colors
                    OUTPUT_VARIABLE listing RESULT_VARIABLE status)
    string(REPLACE "\r" "" listing "${listing}")
    if(NOT status EQUAL 0 OR NOT listing MATCHES "=====\n(.+)\n=====")
        # The program is not built, does not start or has no case. This test prints the reason, and fails.
        add_test(${name} ${emulator} "${program}" --list-test-cases)
        set_tests_properties(${name} PROPERTIES LABELS "${labels}" FAIL_REGULAR_EXPRESSION ".")
        return()
    endif()

    # These characters are special in a CMake list or a doctest filter. In a filter, "?" matches any of them.
    string(REGEX REPLACE "[][;\\]" "?" cases "${CMAKE_MATCH_1}")
    string(REPLACE "\n" ";" cases "${cases}")
    list(REMOVE_DUPLICATES cases)
    foreach(case IN LISTS cases)
        string(REGEX REPLACE "[,*]" "?" filter "${case}")
        add_test("${name}: ${case}" ${emulator} "${program}" "--test-case=${filter}" --case-sensitive --no-intro)
        set_tests_properties("${name}: ${case}" PROPERTIES
            LABELS "${labels}" ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 600
            FAIL_REGULAR_EXPRESSION "test cases: +0 [|]")
    endforeach()
endfunction()
