# Concatenates the headers into one file.
#
#     cmake [-DOUTPUT=file] -P cmake/single-header.cmake     writes it, by default to include/clx/single/clx.hpp
#     cmake -DCHECK=ON -P cmake/single-header.cmake          fails if that file is out of date
#
# The content is always held in quoted strings: as a CMake list it would lose its semicolons.
cmake_minimum_required(VERSION 4.4)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
if(NOT OUTPUT)
    set(OUTPUT "${root}/include/clx/single/clx.hpp")
endif()

# Sets `result` to the content of `header`, with each header of clx in place of the first line that includes it.
function(expand_header header result)
    get_property(is_expanded GLOBAL PROPERTY "expanded ${header}")
    if(is_expanded)
        set(${result} "" PARENT_SCOPE)
        return()
    endif()
    file(READ "${root}/include/${header}" remaining)
    set_property(GLOBAL PROPERTY "expanded ${header}" TRUE)
    string(REPLACE "#pragma once\n" "" remaining "${remaining}")
    string(REPLACE "/// \\file\n///" "//" remaining "${remaining}")
    # The definitions get a section of their own.
    string(REGEX REPLACE "\n(// [^\n]*\n)*#if[^\n]*\n(#include <[^>]*[.]ipp>\n)+#endif\n" "" remaining "${remaining}")

    set(content "\n// ---- ${header} ----\n")
    while(remaining MATCHES "\n#include <(clx/[^>]+)>[^\n]*")
        set(line "${CMAKE_MATCH_0}")
        expand_header("${CMAKE_MATCH_1}" included)
        string(FIND "${remaining}" "${line}" start)
        string(LENGTH "${line}" length)
        math(EXPR end "${start} + ${length}")
        string(SUBSTRING "${remaining}" 0 ${start} prefix)
        string(SUBSTRING "${remaining}" ${end} -1 remaining)
        string(APPEND content "${prefix}")
        if(NOT included STREQUAL "")
            string(APPEND content "\n${included}")
        endif()
    endwhile()
    set(${result} "${content}${remaining}" PARENT_SCOPE)
endfunction()

# Appends the headers in ARGN that are not yet expanded to the variable `section`.
function(append_headers section)
    foreach(header IN LISTS ARGN)
        expand_header("${header}" content)
        string(APPEND ${section} "${content}")
    endforeach()
    set(${section} "${${section}}" PARENT_SCOPE)
endfunction()

append_headers(core clx/clx.hpp)
# The extras may be included without the definitions, so the internal headers that they use belong to the core section.
file(GLOB_RECURSE headers "${root}/include/clx/extras/*.[hi]pp")
foreach(header IN LISTS headers)
    file(STRINGS "${header}" internal_headers REGEX "^#include <clx/detail/")
    list(TRANSFORM internal_headers REPLACE "^#include <([^>]*)>.*" "\\1")
    append_headers(core ${internal_headers})
endforeach()
file(GLOB_RECURSE headers RELATIVE "${root}/include" "${root}/include/clx/detail/*.ipp")
append_headers(definitions ${headers})
file(GLOB headers RELATIVE "${root}/include" "${root}/include/clx/extras/*.hpp")
append_headers(extras ${headers})
append_headers(extra_definitions clx/extras/detail/cache/cache.ipp clx/extras/detail/trace/trace.ipp
               clx/extras/detail/tune/tune.ipp)
append_headers(algorithms clx/extras/detail/algorithms/algorithms.ipp)

file(READ "${root}/LICENSE" license)
string(REGEX REPLACE "([^\n]*)\n" "// \\1\n" license "${license}")
string(REPLACE "// \n" "//\n" license "${license}")

set(content "\
// clx, a C++20 wrapper for OpenCL, in one header. Define CLX_WITH_EXTRAS before including it to get the extras too.
// Generated from the other headers by `./dev single`; edit those.
//
${license}
#ifndef CLX_DETAIL_SINGLE_CORE
#define CLX_DETAIL_SINGLE_CORE
${core}
#endif

#if (!defined(CLX_SEPARATE_COMPILATION) || defined(CLX_IMPLEMENTATION)) && !defined(CLX_DETAIL_SINGLE_DEFINITIONS)
#define CLX_DETAIL_SINGLE_DEFINITIONS
${definitions}
#endif

#if defined(CLX_WITH_EXTRAS) && !defined(CLX_DETAIL_SINGLE_EXTRAS)
#define CLX_DETAIL_SINGLE_EXTRAS
${extras}
#endif

#if defined(CLX_WITH_EXTRAS) && !defined(CLX_DETAIL_SINGLE_EXTRA_DEFINITIONS)
#if CLX_DETAIL_INLINE_EXTRAS || defined(CLX_IMPLEMENTATION)
#define CLX_DETAIL_SINGLE_EXTRA_DEFINITIONS
${extra_definitions}
#endif
#endif

#if defined(CLX_WITH_EXTRAS) && !defined(CLX_DETAIL_SINGLE_ALGORITHMS)
#if CLX_DETAIL_INLINE_ALGORITHMS || defined(CLX_IMPLEMENTATION)
#define CLX_DETAIL_SINGLE_ALGORITHMS
${algorithms}
#endif
#endif
")
string(REGEX REPLACE "\n\n\n+" "\n\n" content "${content}")

set(existing_content "")
if(EXISTS "${OUTPUT}")
    file(READ "${OUTPUT}" existing_content)
endif()
if(existing_content STREQUAL content)
    message(STATUS "${OUTPUT} is up to date")
elseif(CHECK)
    message(FATAL_ERROR "${OUTPUT} is out of date: run ./dev single")
else()
    file(WRITE "${OUTPUT}" "${content}")
    message(STATUS "Wrote ${OUTPUT}")
endif()
