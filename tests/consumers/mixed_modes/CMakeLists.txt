# One program with a header-only file, compiled ones, a shared library with hidden visibility, and a file that has a copy
# of another minor version.
cmake_minimum_required(VERSION 4.4)
project(consumer CXX)
enable_testing()

add_subdirectory("${CLX_CHECKOUT}" clx)

add_executable(mixed main.cpp)
target_link_libraries(mixed PRIVATE clx::compiled)
target_precompile_headers(mixed PRIVATE <clx/clx.hpp>)

function(add_part name kind)
    add_library(${name} ${kind} part.cpp)
    target_compile_definitions(${name} PRIVATE PART=run_${name})
    target_link_libraries(${name} PRIVATE ${ARGN})
    target_link_libraries(mixed PRIVATE ${name})
endfunction()

add_part(header_only OBJECT clx::clx)
add_part(loading STATIC clx::compiled_dynamic)
add_part(hidden SHARED clx::compiled)
set_target_properties(hidden PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                        WINDOWS_EXPORT_ALL_SYMBOLS ON)
# Its definitions duplicate the program's, which only a platform with weak symbols allows.
if(WIN32)
    add_part(compiled STATIC clx::compiled)
else()
    add_part(compiled OBJECT clx::compiled)
endif()

file(READ "${CLX_CHECKOUT}/include/clx/single/clx.hpp" header)
string(REGEX REPLACE "#define CLX_VERSION_MINOR [0-9]+" "#define CLX_VERSION_MINOR 999" header "${header}")
string(REPLACE "the %s is empty" "the %s of another version is empty" header "${header}")
file(WRITE "${PROJECT_BINARY_DIR}/other/clx/clx.hpp" "${header}")
add_part(other_version OBJECT clx::clx)
target_include_directories(other_version BEFORE PRIVATE "${PROJECT_BINARY_DIR}/other")

add_test(NAME mixed COMMAND mixed)
