# Compiles every ```cpp block of README.md and docs/*.md.
#
# A block with `int main` is a whole program. If a ```text block follows it, with `<!-- output -->` on the line before
# that, the program is run and must print exactly that text; `<!-- output NAME=value -->` sets a variable for it.
# A text whose last line is `...` is only a part of what is printed.
# A block of any language after `<!-- file NAME -->` is a file beside each later program of its page, which runs in that
# directory. A CMakeLists.txt among them builds the program, from main.cpp, as its first target.
# Any other ```cpp block is the body of a function that returns clx::result<void> and sees the names in prelude.hpp.
#
# The ```diff blocks after `<!-- module NAME -->` change the file NAME of the preceding program, so that it imports clx.
# With MODULE, this script builds that program alone, against an install, and expects the same output.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

if(MODULE AND NOT supports_modules)
    skip("a module needs the generator Ninja, and GCC 16 or Clang")
endif()

# Advances `rest` past the next `opening`, and sets `block` to the text from there to the closing fence.
function(consume_block opening)
    string(FIND "${rest}" "${opening}" start)
    string(LENGTH "${opening}" length)
    math(EXPR start "${start} + ${length}")
    string(SUBSTRING "${rest}" ${start} -1 rest)
    if(NOT "\n${rest}" MATCHES "(\n *```)")
        message(FATAL_ERROR "${page} has an unterminated code block")
    endif()
    string(FIND "\n${rest}" "${CMAKE_MATCH_1}" end)
    string(SUBSTRING "${rest}" 0 ${end} block)
    string(SUBSTRING "${rest}" ${end} -1 rest)
    set(block "${block}" PARENT_SCOPE)
    set(rest "${rest}" PARENT_SCOPE)
endfunction()

function(count_lines content result)
    string(REGEX REPLACE "[^\n]+" "" newlines "${content}")
    string(LENGTH "${newlines}" count)
    set(${result} ${count} PARENT_SCOPE)
endfunction()

# Applies `hunk`, which is one hunk of a unified diff without its header, to the file `path`.
function(apply_hunk path hunk)
    string(REGEX REPLACE "\n[+][^\n]*" "" old_lines "\n${hunk}")
    string(REGEX REPLACE "\n-[^\n]*" "" new_lines "\n${hunk}")
    string(REGEX REPLACE "\n[- ]" "\n" old_lines "${old_lines}")
    string(REGEX REPLACE "\n[+ ]" "\n" new_lines "${new_lines}")
    file(READ "${path}" content)
    string(FIND "\n${content}" "${old_lines}" offset)
    if(offset EQUAL -1)
        message(FATAL_ERROR "${page} has a diff that does not apply to ${path}:\n${hunk}")
    endif()
    string(REPLACE "${old_lines}" "${new_lines}" content "\n${content}")
    file(WRITE "${path}" "${content}")
endfunction()

set(includes "")
set(fragments "")
file(GLOB pages "${source_dir}/README.md" "${source_dir}/docs/*.md")
foreach(page IN LISTS pages)
    cmake_path(GET page STEM stem)
    file(READ "${page}" rest)
    count_lines("${rest}" line_count)
    set(files_directory "${WORK_DIR}/files/${stem}")
    file(MAKE_DIRECTORY "${files_directory}")
    while(rest MATCHES "<!-- (file|module) ([^ ]+) -->\n+```[a-z]*\n|```cpp\n")
        if(CMAKE_MATCH_COUNT EQUAL 2)
            set(marker "${CMAKE_MATCH_1}")
            set(file_name "${CMAKE_MATCH_2}")
            consume_block("${CMAKE_MATCH_0}")
            if(marker STREQUAL "file")
                file(WRITE "${files_directory}/${file_name}" "${block}")
            elseif(MODULE)
                set(module_project "${WORK_DIR}/blocks/${name}")
                apply_hunk("${module_project}/${file_name}" "${block}")
            endif()
            continue()
        endif()
        consume_block("```cpp\n")
        count_lines("${block}${rest}" remaining_line_count)
        math(EXPR line "${line_count} - ${remaining_line_count} + 1")
        string(MAKE_C_IDENTIFIER "${stem}_line_${line}" name)

        if(block MATCHES "int main *[(]")
            file(WRITE "${WORK_DIR}/blocks/${name}/main.cpp" "${block}")
            file(COPY "${files_directory}/" DESTINATION "${WORK_DIR}/blocks/${name}")
            string(FIND "${rest}" "```cpp\n" next_block_offset)
            string(SUBSTRING "${rest}" 0 ${next_block_offset} following_markdown)
            if(following_markdown MATCHES "<!-- output ?([^ ]*) -->\n+```text\n")
                file(WRITE "${WORK_DIR}/blocks/${name}/environment.txt" "${CMAKE_MATCH_1}")
                consume_block("${CMAKE_MATCH_0}")
                file(WRITE "${WORK_DIR}/blocks/${name}/output.txt" "${block}")
            endif()
        else()
            string(REGEX MATCHALL "#include *[<\"][^>\"]+[>\"]" lines "${block}")
            list(APPEND includes ${lines})
            string(REGEX REPLACE "#include[^\n]*" "" block "${block}")
            string(APPEND fragments "clx::result<void> ${name}() {\n#line ${line} \"${page}\"\n${block}return {};\n}\n")
        endif()
    endwhile()
endforeach()

if(MODULE)
    install_and_move("${WORK_DIR}/prefix")
    # Only CLX_CHECK=deep needs clx-replay, which clx::debug would build where Oclgrind is installed.
    configure_project("${module_project}" "${WORK_DIR}/build" "-Dclx_ROOT=${WORK_DIR}/prefix" -DCLX_OCLGRIND=OFF
                      -DCMAKE_CXX_SCAN_FOR_MODULES=ON "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_DEBUG=${WORK_DIR}/bin")
    run("${CMAKE_COMMAND}" --build build --config Debug)
    file(GLOB program "${WORK_DIR}/bin/*")
    run("${CMAKE_COMMAND}" "-DPROGRAM=${program}" "-DEXPECTED=${module_project}/output.txt"
        -P "${CMAKE_CURRENT_LIST_DIR}/compare.cmake")
    # clx::debug sees the importer's commands, with their source lines.
    run("${CMAKE_COMMAND}" -E env CLX_TRACE=trace.json "${program}")
    file(READ "${WORK_DIR}/trace.json" trace)
    if(NOT trace MATCHES "main[.]cpp")
        message(FATAL_ERROR "${WORK_DIR}/trace.json has no command from main.cpp")
    endif()
    return()
endif()

list(REMOVE_DUPLICATES includes)
list(JOIN includes "\n" includes)
file(WRITE "${WORK_DIR}/blocks/fragments.cpp" "#include \"prelude.hpp\"\n${includes}\n${fragments}")

test_project("${CMAKE_CURRENT_LIST_DIR}" "-DBLOCKS=${WORK_DIR}/blocks")
