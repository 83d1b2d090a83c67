# The contents of CLX_TRACE's file when PROGRAM terminates abnormally, has children, or unloads PLUGIN.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/run_program.cmake")

# The file must be JSON to its last byte, which string(JSON) alone does not check.
function(expect_fills file count)
    file(READ "${file}" trace)
    string(JSON kind TYPE "[${trace}]" 0 traceEvents)
    expect_matches("${kind}" "^ARRAY$" 1)
    expect_matches("${trace}" [["name":"fill"]] ${count})
endfunction()
set(file "${WORK_DIR}/run.json")

foreach(mode abort abort-after-read signal)
    run_with("" run.json ${mode})
    expect_matches("${err}" "commands written" 0)
    expect_fills("${file}" 5)
endforeach()

# A later run replaces the file.
run_with("" run.json abort-at-start)
expect_fills("${file}" 0)

foreach(mode fork exec)
    run_with("" run.json ${mode})
    expect_matches("${err}" "another process is writing 'run.json'[^\n]*%p" 1)
    expect_matches("${err}" "commands written" 1)
    expect_fills("${file}" 5)

    run_with("" ${mode}-%p.json ${mode})
    foreach(count 2 5)
        string(REGEX MATCH "${count} commands written to '(${mode}-[0-9]+.json)'" line "${err}")
        expect_fills("${WORK_DIR}/${CMAKE_MATCH_1}" ${count})
    endforeach()
endforeach()

run_with(1 run.json plugin "${PLUGIN}")
expect_matches("${out}" "unloaded: 1" 1)
expect_matches("${err}" "and fill .plugin.cpp:[0-9]+. " 1)
expect_matches("${err}" " fill at plugin.cpp:[0-9]+\n" 1)
expect_fills("${file}" 6)

run_with("" run.json full)
expect_matches("${err}" "cannot write all of 'run.json'" 1)
file(READ "${file}" trace)
string(JSON kind TYPE "[${trace}]" 0 traceEvents)

# A pipe cannot be written twice, so it gets the closing brackets once.
run_with("" /dev/stdout child)
expect_matches("${out}" "\n]}" 1)
