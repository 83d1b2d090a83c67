# Tests clx_embed_kernels: cmake -DCLX_SOURCE_DIR=... -DWORK_DIR=... [-DGENERATOR=...] -P run.cmake
cmake_minimum_required(VERSION 4.4)

set(source "${WORK_DIR}/my project")
set(build "${WORK_DIR}/my build")
file(REMOVE_RECURSE "${source}" "${build}" "${WORK_DIR}/moved")

# The modules must work from any directory.
file(GLOB modules "${CLX_SOURCE_DIR}/cmake/clx-embed*.cmake")
file(COPY ${modules} DESTINATION "${WORK_DIR}/moved")
foreach(file CMakeLists.txt main.cpp)
    file(COPY "${CMAKE_CURRENT_LIST_DIR}/${file}" DESTINATION "${source}")
endforeach()
file(COPY "${CMAKE_CURRENT_LIST_DIR}/utf16.cl" DESTINATION "${source}/kernels")
# Each of these includes a file with a non-ASCII name. The big-endian ones have no byte order mark.
foreach(encoding utf16be utf32le utf32be)
    file(COPY "${CMAKE_CURRENT_LIST_DIR}/${encoding}.cl" DESTINATION "${source}/kernels")
    file(WRITE "${source}/kernels/${encoding}ö€𝄞.h" "int from_${encoding};\n")
endforeach()

string(REPEAT "// A line of a file that is too long for one string literal.\n" 1500 long)
file(WRITE "${source}/kernels/main.cl" [=[
#include "../common/once.h"
#include "./../common/once.h"
# /* a comment */ inc\
lude /* another */ <angled.h>
#include "utf16.cl"
#include "utf16be.cl"
#include "utf32le.cl"
#include "utf32be.cl"
#include "long.h"
#include "later.h"
// #include "unused.h"
#if __has_include ("tested.h")
#endif
int table[2] = {1, 2}; // ]] "
]=])
file(WRITE "${source}/kernels/grün 1.cl" "#include \"main.cl\"\r\nint no_final_newline;")
file(WRITE "${source}/kernels/tested.h" "")
file(WRITE "${source}/kernels/empty.cl" "")
file(WRITE "${source}/kernels/long.h" "${long}int after_long;\n")
file(WRITE "${source}/kernels/größe€𝄞.h" "int beyond_ascii;\n")
file(WRITE "${source}/common/once.h" "#pragma once\n#include \"cycle.h\"\nint once;\n")
file(WRITE "${source}/common/cycle.h" "#include \"once.h\"\nint first_version;\n")
file(WRITE "${source}/second dir/angled.h" "int from_second;\n")
file(MAKE_DIRECTORY "${source}/first")
file(WRITE "${source}/kernels/open[;%5B.cl" "#include <literal.h>\n")
file(WRITE "${source}/kernels/close].cl" "int closing_bracket;\n")
file(WRITE "${source}/odd];dir/literal.h" "int from_odd_directory;\n")

# After a symbolic link, `..` is the parent of the link's target.
if(NOT CMAKE_HOST_WIN32)
    file(WRITE "${source}/common/beside_target.h" "int beside_link_target;\n")
    file(WRITE "${source}/kernels/beside_target.h" "int beside_link;\n")
    file(MAKE_DIRECTORY "${source}/common/target")
    file(CREATE_LINK ../common/target "${source}/kernels/link" SYMBOLIC)
    file(APPEND "${source}/kernels/main.cl" "#include \"link/../beside_target.h\"\n")
endif()

function(run)
    execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${source}" RESULT_VARIABLE status OUTPUT_VARIABLE output
                    ERROR_VARIABLE output)
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "${ARGN} exited with ${status}:\n${output}")
    endif()
    set(output "${output}" PARENT_SCOPE)
endfunction()

# Builds, and checks that the embedded source declares each identifier in ARGN.
function(expect_declarations)
    run("${CMAKE_COMMAND}" --build "${build}")
    run("${build}/compare")
    foreach(identifier IN LISTS ARGN)
        if(NOT output MATCHES "int ${identifier};")
            message(FATAL_ERROR "the embedded source lacks '${identifier}'")
        endif()
    endforeach()
endfunction()

set(options "-DCLX_SOURCE_DIR=${CLX_SOURCE_DIR}" "-DCLX_MODULES=${WORK_DIR}/moved")
if(GENERATOR)
    list(APPEND options -G "${GENERATOR}")
endif()
run("${CMAKE_COMMAND}" -S "${source}" -B "${build}" ${options})
expect_declarations(once first_version from_second from_utf16 beyond_ascii after_long no_final_newline
                    from_odd_directory closing_bracket from_utf16be from_utf32le from_utf32be)

run("${CMAKE_COMMAND}" --build "${build}")
# The step for `literal` always runs, since build tools cannot track its file names.
if(output MATCHES "Embedding the kernels of (compare|other)|main\\.cpp")
    message(FATAL_ERROR "a build with no change ran a step:\n${output}")
endif()

# An include changes, and gains an include.
file(WRITE "${source}/common/new.h" "int added;\n")
file(WRITE "${source}/common/cycle.h" "#include \"new.h\"\nint second_version;\n")
expect_declarations(second_version added)

file(WRITE "${source}/common/new.h" "int added_then_changed;\n")
expect_declarations(added_then_changed)

# A missing file is created, and a new file shadows another.
file(WRITE "${source}/kernels/later.h" "int appeared;\n")
file(WRITE "${source}/first/angled.h" "int from_first;\n")
expect_declarations(appeared from_first)

# A file is removed, and one is added whose name build tools cannot track.
file(REMOVE "${source}/first/angled.h")
file(WRITE "${source}/kernels/later.h" "#include \"odd[;%#.h\"\n")
file(WRITE "${source}/kernels/odd[;%#.h" "int odd_name;\n")
expect_declarations(from_second odd_name)

file(WRITE "${source}/kernels/odd[;%#.h" "int odd_name_changed;\n")
expect_declarations(odd_name_changed)
