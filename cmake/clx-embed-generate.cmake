# The build step of clx_embed_kernels. It reads the settings in ${PREFIX}.cmake and writes ${PREFIX}.hpp, with the
# tables of clx/detail/program/embedded.hpp. For SIGNATURES, clx-embed-signatures.cmake adds the typed kernels.
#
# Files are embedded byte for byte, and decoded and joined at run time by the loader of clx::source. So this script only
# has to find every file that the loader might request. An extra file, such as from an include in a comment, is
# harmless.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/clx-embed-names.cmake")
include("${PREFIX}.cmake")

# Sets `out` to the zero-based index of `value` among the distinct values of `kind`. The global property <kind>_<index>
# holds the value.
function(intern_value kind value out)
    string(MD5 key "${value}")
    get_property(index GLOBAL PROPERTY ${kind}_index_${key})
    if("${index}" STREQUAL "")
        get_property(index GLOBAL PROPERTY ${kind}_count)
        math(EXPR count "${index} + 1")
        set_property(GLOBAL PROPERTY ${kind}_count ${count})
        set_property(GLOBAL PROPERTY ${kind}_index_${key} ${index})
        set_property(GLOBAL PROPERTY ${kind}_${index} "${value}")
    endif()
    set(${out} ${index} PARENT_SCOPE)
endfunction()

function(add_dependency path)
    # Make and Ninja misparse some names. A nonexistent file replaces them, so the step runs in every build.
    if(path MATCHES "[][;%#$*?|<>=&'\"`^\\\\\t]|..:")
        set(path "clx-embed-always")
    endif()
    string(REPLACE " " "\\ " path "${path}")
    intern_value(dependency "${path}" ignored)
endfunction()

# Escapes `value` for a C++ string literal, independently of the source encoding.
function(escape_literal value out)
    if(value MATCHES "[^-A-Za-z0-9_ .,/+*()]")
        string(HEX "${value}" value)
        string(REGEX REPLACE "(..)" "\\\\x\\1" value "${value}")
    endif()
    set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Reads `path` as UTF-8, only to find its includes. The encoding is detected as in clx/detail/source/encoding.hpp.
# file(STRINGS ... ENCODING) drops the non-ASCII characters of a name, so string(JSON) converts from \uXXXX escapes.
function(read_source path out)
    file(READ "${path}" hex HEX)
    set(ascii "[0-7].")
    if(hex MATCHES "^(fffe0000|${ascii}000000${ascii}000000)")
        string(REGEX REPLACE "(..)(..)(..).." [[<\3>\\u\2\1]] escapes "${hex}")
    elseif(hex MATCHES "^(0000feff|000000${ascii}000000${ascii})")
        string(REGEX REPLACE "..(..)(....)" [[<\1>\\u\2]] escapes "${hex}")
    elseif(hex MATCHES "^(fffe|${ascii}00${ascii}00)")
        string(REGEX REPLACE "(..)(..)" [[\\u\2\1]] escapes "${hex}")
    elseif(hex MATCHES "^(feff|00${ascii}00${ascii})")
        string(REGEX REPLACE "(....)" [[\\u\1]] escapes "${hex}")
    else()
        file(READ "${path}" source_code)
        set(${out} "${source_code}" PARENT_SCOPE)
        return()
    endif()
    # <XX> is the plane of a UTF-32 code point. JSON needs a surrogate pair beyond plane 0.
    string(REPLACE "<00>" "" escapes "${escapes}")
    while(escapes MATCHES "<(..)>.u(....)")
        set(code_point "0x${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
        math(EXPR pair "(0xD7C0 + (${code_point} >> 10)) << 16 | 0xDC00 | ${code_point} & 0x3FF"
             OUTPUT_FORMAT HEXADECIMAL)
        string(REPLACE "${CMAKE_MATCH_0}" "${pair}" escapes "${escapes}")
        string(REGEX REPLACE "0x(....)(....)" [[\\u\1\\u\2]] escapes "${escapes}")
    endwhile()
    # The space completes an unpaired surrogate at the end, which would be a syntax error.
    string(JSON source_code GET "[\"${escapes}\\u0020\"]" 0)
    set(${out} "${source_code}" PARENT_SCOPE)
endfunction()

string(ASCII 11 12 whitespace)
set(whitespace "[ \t${whitespace}]*")

# Sets `out` to the encoded source code of `path`, with each continued line joined to the next.
function(read_logical_lines path out)
    read_source("${path}" source_code)
    string(REGEX REPLACE "\r\n?" "\n" source_code "${source_code}")
    string(REGEX REPLACE "(\\\\|\\?\\?/)${whitespace}\n" "" source_code "${source_code}")
    clx_detail_encode(source_code)
    set(${out} "${source_code}" PARENT_SCOPE)
endfunction()

# Sets `out` to every "name" and <name> in `path` that follows include, __has_include( or a comment. The list's elements
# are encoded.
function(find_includes path out)
    read_logical_lines("${path}" source_code)
    string(REGEX MATCHALL "(include|\\*/)${whitespace}\\(?${whitespace}(\"[^\"\n]+\"|<[^>\n]+>)" names "${source_code}")
    list(TRANSFORM names REPLACE "^[^\"<]+(.*)$" "\\1")
    list(REMOVE_DUPLICATES names)
    set(${out} "${names}" PARENT_SCOPE)
endfunction()

# Adds an embedded_link if `name` is a file in `directory`, and sets `is_found`.
function(add_link includer include_index directory name)
    set(path "${directory}/${name}")
    if(name MATCHES "^/" OR (CMAKE_HOST_WIN32 AND name MATCHES "^(.:|\\\\)"))
        set(path "${name}")
    endif()
    cmake_path(GET path PARENT_PATH parent)
    if(NOT EXISTS "${path}" OR IS_DIRECTORY "${path}")
        # Creating the file would modify its nearest existing ancestor directory.
        while(NOT IS_DIRECTORY "${parent}" AND parent MATCHES "./.")
            cmake_path(GET parent PARENT_PATH parent)
        endwhile()
        if(IS_DIRECTORY "${parent}")
            file(REAL_PATH "${parent}/." parent)
            add_dependency("${parent}")
        endif()
        set(is_found FALSE PARENT_SCOPE)
        return()
    endif()
    file(REAL_PATH "${path}" file)
    file(REAL_PATH "${parent}/." parent)
    add_dependency("${file}")
    cmake_path(GET path FILENAME file_name)
    if(IS_SYMLINK "${parent}/${file_name}")
        add_dependency("${parent}") # retargeting the link modifies its directory
    endif()
    intern_value(file "${file}" file)
    intern_value(directory "${parent}" parent)
    intern_value(visit "${file}, ${parent}" ignored)
    escape_literal("${name}" name)
    set_property(GLOBAL APPEND_STRING PROPERTY links
                 "        {${includer}, ${include_index}, \"${name}\", ${file}, ${parent}},\n")
    set(is_found TRUE PARENT_SCOPE)
endfunction()

# Resolves one `entry` of find_includes, in the loader's search order.
function(resolve_include visit directory entry)
    string(REGEX REPLACE "^.(.*).$" "\\1" name "${entry}")
    clx_detail_decode(name)
    set(is_found FALSE)
    if(entry MATCHES "^(\"|</|<%5C|<.:)")
        add_link("${visit}" -1 "${directory}" "${name}")
    endif()
    set(include_index 0)
    foreach(directory IN LISTS include_dirs)
        if(is_found)
            break()
        endif()
        clx_detail_decode(directory)
        cmake_path(ABSOLUTE_PATH directory BASE_DIRECTORY "${base}")
        add_link("${visit}" ${include_index} "${directory}" "${name}")
        math(EXPR include_index "${include_index} + 1")
    endforeach()
endfunction()

foreach(kind file directory visit dependency)
    set_property(GLOBAL PROPERTY ${kind}_count 0)
endforeach()
foreach(file IN LISTS files)
    clx_detail_decode(file)
    add_link("-1, -1" -1 "${base}" "${file}")
    if(NOT is_found)
        message(FATAL_ERROR "clx_embed_kernels: '${file}' is missing or is a directory (relative to ${base})")
    endif()
endforeach()

set(visit_index 0)
get_property(count GLOBAL PROPERTY visit_count)
while(visit_index LESS count)
    get_property(visit GLOBAL PROPERTY visit_${visit_index})
    string(REGEX MATCH "(.*), (.*)" ignored "${visit}")
    get_property(file GLOBAL PROPERTY file_${CMAKE_MATCH_1})
    get_property(directory GLOBAL PROPERTY directory_${CMAKE_MATCH_2})
    find_includes("${file}" entries)
    foreach(entry IN LISTS entries)
        resolve_include("${visit}" "${directory}" "${entry}")
    endforeach()
    math(EXPR visit_index "${visit_index} + 1")
    get_property(count GLOBAL PROPERTY visit_count)
endwhile()

# Bytes are written as numbers, because MSVC limits a string literal to 64 KiB. The 0 at the end lets a file be empty.
set(arrays "")
set(contents "")
string(REPEAT "." 64 row)
get_property(count GLOBAL PROPERTY file_count)
math(EXPR last "${count} - 1")
foreach(index RANGE ${last})
    get_property(file GLOBAL PROPERTY file_${index})
    file(SIZE "${file}" size)
    file(READ "${file}" hex HEX)
    string(REGEX REPLACE "(${row})" "\\1\n" hex "${hex}")
    string(REGEX REPLACE "([0-9a-f].)" "0x\\1," hex "${hex}")
    string(APPEND arrays "    static constexpr unsigned char file_${index}[] = {\n${hex}0};\n")
    string(APPEND contents "        {file_${index}, ${size}},\n")
endforeach()

set(directories "")
foreach(directory IN LISTS include_dirs)
    clx_detail_decode(directory)
    escape_literal("${directory}" directory)
    string(APPEND directories "${directory}\\000")
endforeach()
get_property(links GLOBAL PROPERTY links)

set(define_rows "")
set(define_lines "")
foreach(define IN LISTS defines)
    clx_detail_decode(define)
    string(REGEX MATCH "^(-D)?(([A-Za-z0-9_]+)[^=]*)(=?)(.*)$" ignored "${define}")
    set(macro "${CMAKE_MATCH_2}")
    set(value "${CMAKE_MATCH_5}")
    if("${CMAKE_MATCH_4}" STREQUAL "")
        set(value 1)
    endif()
    string(APPEND define_lines "#undef ${CMAKE_MATCH_3}\n#define ${macro} ${value}\n")
    escape_literal("${value}" value)
    string(APPEND define_rows "{\"${macro}\", \"${value}\"}, ")
endforeach()

set(includes "#include <clx/detail/program/embedded.hpp>\n")
set(namespaces "")
if(NOT clang STREQUAL "")
    include("${CMAKE_CURRENT_LIST_DIR}/clx-embed-signatures.cmake")
    string(PREPEND includes "#include <clx/clx.hpp>\n")
    string(APPEND includes "\n#include <array>\n")
    file(WRITE "${PREFIX}.defines.h" "${define_lines}")
    foreach(file IN LISTS files)
        clx_detail_decode(file)
        generate_namespace("${file}" namespace)
        string(APPEND namespaces "${namespace}")
    endforeach()
endif()

# Internal linkage lets two libraries of one program use the same NAME.
file(WRITE "${PREFIX}.new" "// Generated by clx_embed_kernels. Do not edit.
#pragma once

${includes}
namespace ${name} {

${namespaces}/// As clx::source::load. `path` is one of the FILES of clx_embed_kernels, spelled as it is there.
[[maybe_unused]] static clx::result<clx::source>
load(const clx::file_path& path, clx::source_location location = clx::source_location::current()) noexcept {
${arrays}    static constexpr std::span<const unsigned char> contents[] = {
${contents}    };
    static constexpr clx::detail::embedded_link links[] = {
${links}    };
    static constexpr char directories[] = \"${directories}\";
    return clx::detail::load_embedded({contents, links, {directories, sizeof directories - 1}},
                                      {${define_rows}}, path, location);
}

} // namespace ${name}
")
file(COPY_FILE "${PREFIX}.new" "${PREFIX}.hpp" ONLY_IF_DIFFERENT)
file(REMOVE "${PREFIX}.new")

get_property(count GLOBAL PROPERTY dependency_count)
string(REPLACE "$" "$$" rule "${PREFIX}.stamp:")
string(REGEX REPLACE "([ #])" "\\\\\\1" rule "${rule}")
math(EXPR last "${count} - 1")
foreach(index RANGE ${last})
    get_property(path GLOBAL PROPERTY dependency_${index})
    string(APPEND rule " \\\n  ${path}")
endforeach()
file(WRITE "${PREFIX}.d" "${rule}\n")
file(TOUCH "${PREFIX}.stamp")
