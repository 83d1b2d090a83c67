# The launchers clx-check and clx-trace, and libclx_layer.so, which they load into a program; and clx-replay.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    message(FATAL_ERROR "CLX_BUILD_TOOLS needs Linux, but CMAKE_SYSTEM_NAME is ${CMAKE_SYSTEM_NAME}. Link clx::debug "
                        "to check or trace a program on this system.")
endif()
if(NOT clx_opencl_include_dirs OR NOT TARGET OpenCL::OpenCL)
    message(FATAL_ERROR "CLX_BUILD_TOOLS needs the OpenCL headers and library (Debian and Ubuntu: ocl-icd-opencl-dev).")
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)

if(NOT CMAKE_CXX_STANDARD OR CMAKE_CXX_STANDARD LESS 23)
    set(CMAKE_CXX_STANDARD 23)
endif()
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# In the build tree, a launcher finds the layer in its own directory.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
# The tools run in the program's environment, where the C++ library may be older than this compiler's.
add_link_options(-static-libstdc++ -static-libgcc)
link_libraries($<TARGET_NAME_IF_EXISTS:clx_warnings>)

file(GLOB sources CONFIGURE_DEPENDS layer/*.cpp)
add_library(clx_layer MODULE ${sources})
target_link_libraries(clx_layer PRIVATE clx::dynamic Threads::Threads stdc++exp)
set(version_script "${CMAKE_CURRENT_SOURCE_DIR}/layer/exports.map")
set_target_properties(clx_layer PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON LINK_DEPENDS "${version_script}")
# An instrumented layer would load only into programs that have the same sanitizer runtime. -O1 limits the compile time.
target_compile_options(clx_layer PRIVATE -O1 -fno-sanitize=all -UCLX_SEPARATE_COMPILATION)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_BINDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}"
           OUTPUT_VARIABLE relative_bindir)
target_compile_definitions(clx_layer PRIVATE "CLX_DETAIL_REPLAY_PATH=\"${relative_bindir}/clx-replay\"")
# nodelete: the layer's callbacks and exit handlers must outlive a dlclose of the loader.
target_link_options(clx_layer PRIVATE
    -fno-sanitize=all "LINKER:--version-script=${version_script}" LINKER:-z,nodelete LINKER:-z,defs)

file(GLOB sources CONFIGURE_DEPENDS launcher/*.cpp)
add_library(clx_launcher OBJECT ${sources})
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_BINDIR}"
           OUTPUT_VARIABLE relative_libdir)
target_compile_definitions(clx_launcher PRIVATE
    "CLX_TOOLS_VERSION=\"${PROJECT_VERSION}\"" "CLX_RELATIVE_LIBDIR=\"${relative_libdir}\"")
target_compile_options(clx_launcher PUBLIC -fno-exceptions)
target_link_libraries(clx_launcher PUBLIC ${CMAKE_DL_LIBS})

foreach(name check trace)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
    add_executable(clx_${name} ${sources})
    target_link_libraries(clx_${name} PRIVATE clx_launcher)
    set_target_properties(clx_${name} PROPERTIES OUTPUT_NAME clx-${name})
endforeach()

clx_detail_add_replay("${CMAKE_CURRENT_SOURCE_DIR}/replay")
set_target_properties(clx_replay PROPERTIES EXCLUDE_FROM_ALL OFF)

add_custom_target(clx_tools)
add_dependencies(clx_tools clx_check clx_trace clx_replay clx_layer)

if(CLX_INSTALL)
    install(TARGETS clx_check clx_trace clx_replay COMPONENT tools)
    install(TARGETS clx_layer DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT tools)
    install(FILES ../LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/clx-tools" COMPONENT tools)
endif()
