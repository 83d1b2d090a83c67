# The launchers, with shell commands and mocks in place of OpenCL programs. tests/layer has the layer's own tests.

foreach(variant with_layers without_layers)
    add_library(clx_mock_loader_${variant} SHARED mock_loader.cpp)
    set_target_properties(clx_mock_loader_${variant} PROPERTIES
        OUTPUT_NAME OpenCL SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${variant})
endforeach()
target_compile_definitions(clx_mock_loader_with_layers PRIVATE HAS_LAYERS)

add_executable(clx_mock_program mock_program.cpp)
target_link_libraries(clx_mock_program PRIVATE clx_warnings clx_mock_loader_without_layers)
# DT_RPATH has precedence over LD_LIBRARY_PATH, so the program's loader can differ from the default one.
target_link_options(clx_mock_program PRIVATE LINKER:--disable-new-dtags)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
clx_add_doctest(clx_tools_tests SOURCES ${sources})
target_compile_definitions(clx_tools_tests PRIVATE
    "CLX_TOOLS_DIRECTORY=\"$<TARGET_FILE_DIR:clx_check>\""
    "CLX_TOOLS_VERSION=\"${PROJECT_VERSION}\""
    "CLX_MOCK_PROGRAM=\"$<TARGET_FILE:clx_mock_program>\""
    "CLX_LOADER_WITH_LAYERS=\"$<TARGET_FILE_DIR:clx_mock_loader_with_layers>\""
    "CLX_LOADER_WITHOUT_LAYERS=\"$<TARGET_FILE_DIR:clx_mock_loader_without_layers>\"")
add_dependencies(clx_tools_tests clx_tools clx_mock_program clx_mock_loader_with_layers)
