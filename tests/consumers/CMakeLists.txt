# Projects that consume clx. Each directory is a separate project, which the test of the same name configures, builds
# and runs: through the directory's run.cmake if it needs setup, else through project.cmake.

foreach(name installed headers_only subdirectory existing_target fetch_content meson opencl_hpp mixed_settings
             mixed_modes module)
    set(script "${name}/run.cmake")
    if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
        set(script project.cmake)
    endif()
    clx_add_script_test("consumer: ${name}" consumer "${script}" "-DPROJECT=${CMAKE_CURRENT_SOURCE_DIR}/${name}")
endforeach()
clx_add_script_test("consumer: module with Clang" consumer module/run.cmake -DCLANG=ON)
clx_add_script_test("consumer: module unused" consumer module/unused.cmake)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    clx_add_script_test("consumer: single_header" consumer single_header.cmake)
    if(CLX_BUILD_EXAMPLES)
        # Labelled as an example, so that it runs in the builds that compile clx once or load OpenCL at run time.
        clx_add_script_test("vector_add needs only OpenCL 1.2" example old_symbols.cmake
                            "-DPROGRAM=$<TARGET_FILE:vector_add>" "-DDYNAMIC=${CLX_USE_DYNAMIC}")
    endif()
else()
    clx_add_skipped_test("consumer: single_header" "its compiler command is for Linux")
    clx_add_skipped_test("vector_add needs only OpenCL 1.2" "it reads ELF symbols")
endif()

clx_add_script_test("clx.hpp includes no expensive header" compile light_includes.cmake)
clx_add_script_test("import std can follow clx.hpp" compile import_std.cmake)
clx_add_script_test("the module exports every public name" compile module/exports.cmake)
clx_add_script_test("headers include only lower layers" compile layers.cmake)
clx_add_script_test("headers compile after the macros of Qt, windows.h and X11" compile foreign_macros.cmake)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
     "${PROJECT_SOURCE_DIR}/include/*.hpp")
foreach(header IN LISTS headers)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/standalone/${header}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT "#include <${header}>\n#include <${header}>\n")
    add_test(NAME "standalone: ${header}"
             COMMAND ${clx_syntax_command} ${clx_warning_flags} ${clx_werror_flag} "${source}")
    set_tests_properties("standalone: ${header}" PROPERTIES LABELS compile)
endforeach()
