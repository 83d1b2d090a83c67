# A directory of detail/ includes only itself and earlier layers, and a public header also its own layer.
# Each public header includes the definitions of all that it declares.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/script.cmake")

# The lowest layer is first. Each entry is a regular expression for paths under include/clx.
set(layers
    "(config|source_location|region|ndrange)[.]hpp"
    "detail/base/.*" "(error|result|views|file_path|half)[.]hpp"
    "detail/source/.*" "source[.]hpp"
    "detail/driver/.*"
    "(handle|info|platform|device|selection|context|event|queue|submission|device_queue|sampler)[.]hpp"
    "detail/memory/.*" "(command|memory|mapping|pending|transfers|buffer|pixels|image|svm|pipe)[.]hpp"
    "detail/program/.*" "(program|argument)[.]hpp"
    "detail/kernel/.*" "(kernel|typed_kernel|layout)[.]hpp"
    "(clx|macros)[.]hpp"
    "extras/.*")

function(get_layer_index header out)
    set(index 0)
    foreach(layer IN LISTS layers)
        if(header MATCHES "^${layer}$")
            set(${out} ${index} PARENT_SCOPE)
            return()
        endif()
        math(EXPR index "${index} + 1")
    endforeach()
    message(FATAL_ERROR "${header} is in no layer")
endfunction()

set(root "${source_dir}/include/clx")
file(READ "${root}/clx.hpp" umbrella)
file(GLOB_RECURSE headers RELATIVE "${root}" "${root}/*")
list(FILTER headers EXCLUDE REGEX "^single/")
foreach(header IN LISTS headers)
    get_layer_index("${header}" header_layer)
    file(STRINGS "${root}/${header}" includes REGEX "^ *# *include *[<\"]clx/")
    list(TRANSFORM includes REPLACE "^[^<\"]*.clx/([^>\"]*).*" "\\1")
    foreach(included IN LISTS includes)
        get_layer_index("${included}" included_layer)
        if(included_layer GREATER header_layer)
            message(SEND_ERROR "${header} includes ${included}, which is in a higher layer")
        endif()
        if(included MATCHES "^extras/detail/([^/]+)/")
            string(REPLACE layer "(layer|debug)" extra "${CMAKE_MATCH_1}")
            if(NOT header MATCHES "^extras/(detail/)?${extra}[./]")
                message(SEND_ERROR "${header} includes ${included}, which belongs to another extra")
            endif()
        endif()
    endforeach()
    if(header MATCHES "^detail/.*[.]ipp$" AND NOT umbrella MATCHES "#include <clx/${header}>")
        message(SEND_ERROR "clx.hpp does not list ${header}, so CLX_IMPLEMENTATION would omit it")
    endif()
endforeach()

# Sets `out` to the files under include/clx that `header` includes, directly or not.
function(get_included_files header out)
    set(visited "${header}")
    set(pending "${header}")
    while(pending)
        list(POP_FRONT pending current)
        file(STRINGS "${root}/${current}" includes REGEX "^#include <clx/")
        list(TRANSFORM includes REPLACE "^#include <clx/([^>]*).*" "\\1")
        list(REMOVE_ITEM includes ${visited})
        list(APPEND visited ${includes})
        list(APPEND pending ${includes})
    endwhile()
    set(${out} "${visited}" PARENT_SCOPE)
endfunction()

# An .ipp file may also define a header that does not include it. A public header that includes such a header must
# include that .ipp file too, or a header-only program that includes nothing else would not link.
file(GLOB public_headers RELATIVE "${root}" "${root}/*.hpp" "${root}/extras/*.hpp")
file(GLOB definition_files RELATIVE "${root}" "${root}/detail/*/*.ipp")
foreach(header IN LISTS public_headers)
    get_included_files("${header}" included_files)
    foreach(definition_file IN LISTS definition_files)
        file(STRINGS "${root}/${definition_file}" defined_headers REGEX "^// Also defines <clx/")
        list(TRANSFORM defined_headers REPLACE "^[^<]*<clx/([^>]*).*" "\\1")
        foreach(defined_header IN LISTS defined_headers)
            if(defined_header IN_LIST included_files AND NOT definition_file IN_LIST included_files)
                message(SEND_ERROR "${header} includes ${defined_header}, but not its definitions, ${definition_file}")
            endif()
        endforeach()
    endforeach()
endforeach()
