# CLX_CHECK and CLX_TRACE are read when a program starts, so their tests are programs of their own.

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
clx_add_doctest(clx_check_tests SOURCES ${sources} ENVIRONMENT CLX_CHECK=1)
target_link_libraries(clx_check_tests PRIVATE clx_debugging)

add_executable(clx_checked_program checked_program.cpp)
target_link_libraries(clx_checked_program PRIVATE clx_definitions clx_debugging)
if(NOT CMAKE_CROSSCOMPILING)
    clx_add_script_test("CLX_CHECK and CLX_TRACE: environment variables" clx_check_tests variables.cmake
                        "-DPROGRAM=$<TARGET_FILE:clx_checked_program>")
    clx_add_script_test("CLX_CHECK: device fault attribution" clx_check_tests device_fault.cmake
                        "-DPROGRAM=$<TARGET_FILE:clx_checked_program>")
    set_property(TEST "CLX_CHECK and CLX_TRACE: environment variables" "CLX_CHECK: device fault attribution"
                 APPEND PROPERTY LABELS suite)
endif()
if(CLX_BUILD_TOOLS)
    add_dependencies(clx_checked_program clx_tools)
    clx_add_script_test("clx-check: launch at an abnormal termination" clx_check_tests unfinished_launch.cmake
                        "-DPROGRAM=$<TARGET_FILE:clx_checked_program>" "-DCHECK=$<TARGET_FILE:clx_check>")
endif()

if(UNIX AND NOT CMAKE_CROSSCOMPILING)
    add_library(clx_trace_plugin MODULE plugin.cpp)
    target_link_libraries(clx_trace_plugin PRIVATE clx_warnings clx::dynamic)
    add_executable(clx_trace_program trace_program.cpp)
    target_link_libraries(clx_trace_program PRIVATE clx_definitions clx_debugging ${CMAKE_DL_LIBS})
    add_dependencies(clx_trace_program clx_trace_plugin)
    clx_add_script_test("CLX_TRACE: abnormal termination and child processes" clx_check_tests trace_termination.cmake
                        "-DPROGRAM=$<TARGET_FILE:clx_trace_program>" "-DPLUGIN=$<TARGET_FILE:clx_trace_plugin>")
    set_property(TEST "CLX_TRACE: abnormal termination and child processes" APPEND PROPERTY LABELS suite)
endif()

if(TARGET clx_replay AND NOT CMAKE_CROSSCOMPILING)
    # Their time goes to Oclgrind, whatever the compiler, so they are not part of the suite.
    file(GLOB sources CONFIGURE_DEPENDS deep/*_test.cpp)
    add_executable(clx_deep_tests ${sources})
    target_link_libraries(clx_deep_tests PRIVATE clx_test_main clx_debugging)
    target_compile_definitions(clx_deep_tests PRIVATE "CLX_DEEP_KERNELS=\"${CMAKE_CURRENT_SOURCE_DIR}/deep/kernels\""
                               "CLX_REPLAY_DIRECTORY=\"$<TARGET_FILE_DIR:clx_replay>\"")
    add_dependencies(clx_deep_tests clx_replay)
    set_target_properties(clx_deep_tests PROPERTIES UNITY_BUILD ${CLX_UNITY_TESTS})
    clx_add_cases(clx_deep_tests clx_deep_tests deep)
endif()
