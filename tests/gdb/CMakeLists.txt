if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    clx_add_skipped_test("gdb pretty-printers" "it runs gdb only on Linux")
    return()
endif()

add_executable(clx_gdb_program program.cpp)
target_link_libraries(clx_gdb_program PRIVATE clx_definitions)
# Clang otherwise leaves a class's members to the debug information of clx_definitions.
target_compile_options(clx_gdb_program PRIVATE -g $<$<CXX_COMPILER_ID:Clang>:-fstandalone-debug>)
clx_add_script_test("gdb pretty-printers" consumer run.cmake "-DPROGRAM=$<TARGET_FILE:clx_gdb_program>")
