# The Conan package's targets that add a source file, which Conan's CMakeDeps cannot describe.

if(NOT TARGET clx::compiled)
    add_library(clx::compiled INTERFACE IMPORTED)
    add_library(clx::compiled_dynamic INTERFACE IMPORTED)
    add_library(clx::debug INTERFACE IMPORTED)
    target_link_libraries(clx::compiled INTERFACE clx::clx)
    target_link_libraries(clx::compiled_dynamic INTERFACE clx::dynamic)
    set_property(TARGET clx::compiled clx::compiled_dynamic PROPERTY INTERFACE_SOURCES
                 "${CMAKE_CURRENT_LIST_DIR}/../src/clx.cpp" "${CMAKE_CURRENT_LIST_DIR}/../src/algorithms.cpp")
    set_property(TARGET clx::compiled clx::compiled_dynamic PROPERTY INTERFACE_COMPILE_DEFINITIONS
                 CLX_SEPARATE_COMPILATION CLX_SEPARATE_ALGORITHMS)
    target_sources(clx::debug INTERFACE "${CMAKE_CURRENT_LIST_DIR}/../src/debug.cpp")
    target_link_libraries(clx::debug INTERFACE ${CMAKE_DL_LIBS})
    include("${CMAKE_CURRENT_LIST_DIR}/clx-module.cmake")
    clx_detail_add_module_targets("${CMAKE_CURRENT_LIST_DIR}/../src")
    include("${CMAKE_CURRENT_LIST_DIR}/clx-replay.cmake")
    clx_detail_provide_replay(clx::debug "${CMAKE_CURRENT_LIST_DIR}/../tools/replay")
endif()
