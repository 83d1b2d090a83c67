# src/clx.cppm includes every public header and exports every public name. A failure prints the lines to add.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/script.cmake")

if(NOT compiler_id STREQUAL "GNU" OR compiler_version VERSION_LESS 16)
    skip("it finds the public names with the reflection of GCC 16")
endif()

# debug.hpp declares no name, and defines OpenCL's functions: clx::debug adds it to a program.
file(GLOB includes RELATIVE "${source_dir}/include" "${source_dir}/include/clx/*.hpp"
     "${source_dir}/include/clx/extras/*.hpp")
list(REMOVE_ITEM includes clx/extras/debug.hpp)
list(TRANSFORM includes REPLACE ".+" "#include <\\0>")
list(JOIN includes "\n" public_headers)
file(WRITE "${WORK_DIR}/public_headers.hpp" "${public_headers}\n")

list(REMOVE_ITEM syntax_command -fsyntax-only)
run(${syntax_command} -std=c++26 -freflection -DCLX_SEPARATE_COMPILATION -DCLX_SEPARATE_ALGORITHMS -I.
    "-DINCLUDE_DIR=\"${source_dir}/include/\"" "${CMAKE_CURRENT_LIST_DIR}/public_names.cpp" -o public_names)
execute_process(COMMAND "${WORK_DIR}/public_names" OUTPUT_FILE "${WORK_DIR}/names.txt" COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS "${WORK_DIR}/names.txt" names)
list(TRANSFORM names REPLACE "^clx::v[0-9]+_[a-z0-9_]+::" "clx::") # the inline namespace

list(REMOVE_DUPLICATES names)
list(SORT names)
foreach(name clx::buffer clx::errc::file_error clx::descending clx::operator<< operator<<)
    if(NOT name IN_LIST names)
        message(FATAL_ERROR "public_names.cpp did not find ${name}")
    endif()
endforeach()

file(READ "${source_dir}/src/clx.cppm" module_source)
set(missing_lines "")
list(FILTER includes INCLUDE REGEX "/extras/")
foreach(include IN LISTS includes)
    string(FIND "${module_source}" "\n${include}\n" offset)
    if(offset EQUAL -1)
        string(APPEND missing_lines "${include}\n")
    endif()
endforeach()
foreach(name IN LISTS names)
    # A name is exported from its own namespace, by a block that contains only using-declarations.
    if(name MATCHES "^(.+)::[^:]+$")
        set(opening "export namespace ${CMAKE_MATCH_1} {")
    else()
        set(opening "export {")
        string(PREPEND name "::")
    endif()
    string(REGEX MATCH "\n${opening}[^}]*" block "${module_source}")
    string(REGEX REPLACE "\n +" "\n" block "${block}")
    string(FIND "${block}" "\nusing ${name};" offset)
    if(offset EQUAL -1)
        string(APPEND missing_lines "using ${name}; // in `${opening}`\n")
    endif()
endforeach()

if(NOT missing_lines STREQUAL "")
    message("${missing_lines}")
    message(FATAL_ERROR "src/clx.cppm lacks the lines above")
endif()
