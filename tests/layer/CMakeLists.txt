# The layer, through clx-check and clx-trace, on programs that use only the C API.

enable_language(C)

function(clx_add_layer_test name script)
    clx_add_script_test("layer: ${name}" clx_layer_tests ${script} "-DTOOLS=$<TARGET_FILE_DIR:clx_check>" ${ARGN})
endfunction()

add_library(clx_layer_fixture OBJECT fixture.c)
target_link_libraries(clx_layer_fixture PUBLIC OpenCL::OpenCL Threads::Threads)
# The messages cite functions and lines, so nothing may be inlined.
target_compile_options(clx_layer_fixture PUBLIC -g -O0 -Wall -Wextra -Wno-unused-parameter -Wconversion $<$<BOOL:${CLX_WERROR}>:-Werror>)

foreach(name callbacks errors transparency valid)
    add_executable(clx_layer_${name} ${name}.c)
    target_link_libraries(clx_layer_${name} PRIVATE clx_layer_fixture)
    add_dependencies(clx_layer_${name} clx_tools)
    clx_add_layer_test(${name} ${name}.cmake "-DPROGRAM=$<TARGET_FILE:clx_layer_${name}>")
endforeach()
clx_add_layer_test("with the header" header.cmake "-DPROGRAM=$<TARGET_FILE:clx_checked_program>")
clx_add_layer_test(PyOpenCL pyopencl.cmake)
