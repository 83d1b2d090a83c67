# Builds sort.cpp header-only and compiled once, in a project that has the clx:: targets, and runs both under the check.

add_executable(sort_header_only "${CMAKE_CURRENT_LIST_DIR}/sort.cpp")
target_link_libraries(sort_header_only PRIVATE clx::clx)
add_executable(sort_compiled "${CMAKE_CURRENT_LIST_DIR}/sort.cpp")
target_link_libraries(sort_compiled PRIVATE clx::compiled clx::debug)

foreach(name sort_header_only sort_compiled)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT CLX_CHECK=1)
endforeach()

# Where Oclgrind is installed, linking clx::debug has also built clx-replay.
if(CLX_OCLGRIND)
    add_test(NAME replay COMMAND clx_replay --version)
endif()
