# Structs that C++26 reflection describes. clx's definitions and doctest's main are compiled without reflection.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    clx_add_skipped_test(clx_reflection_tests "it needs GCC 16's -freflection")
    return()
endif()

function(clx_enable_reflection target)
    set_target_properties(${target} PROPERTIES CXX_STANDARD 26)
    target_compile_options(${target} PRIVATE -freflection)
endfunction()

clx_add_doctest(clx_reflection_tests SOURCES reflection_test.cpp)
clx_enable_reflection(clx_reflection_tests)

# mixed_unit.cpp is compiled with and without reflection, and the two objects are linked in both orders. The level is
# an option of the file, so that it follows the -O0 of clx_definitions.
set_source_files_properties(mixed_unit.cpp PROPERTIES COMPILE_OPTIONS "-$<TARGET_PROPERTY:CLX_LEVEL>")
foreach(level O0 O2)
    foreach(unit with without)
        set(target clx_${unit}_reflection_${level})
        add_library(${target} OBJECT mixed_unit.cpp)
        target_link_libraries(${target} PRIVATE clx_definitions)
        set_target_properties(${target} PROPERTIES CLX_LEVEL ${level})
        set(${unit} $<TARGET_OBJECTS:${target}>)
    endforeach()
    clx_enable_reflection(clx_with_reflection_${level})
    set(first ${with} ${without})
    set(last ${without} ${with})
    foreach(order first last)
        add_executable(clx_reflection_${order}_${level} ${${order}})
        target_link_libraries(clx_reflection_${order}_${level} PRIVATE clx_definitions)
        set(name "reflection: mixed link at -${level} with the reflected file ${order}")
        add_test(NAME "${name}" COMMAND clx_reflection_${order}_${level})
        set_tests_properties("${name}" PROPERTIES LABELS suite)
    endforeach()
endforeach()
