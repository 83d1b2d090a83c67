# find_package(clx) provides the clx:: targets, and the function clx_embed_kernels.

if(CMAKE_VERSION VERSION_LESS 4.4)
    set(clx_FOUND FALSE)
    set(clx_NOT_FOUND_MESSAGE "clx needs CMake 4.4 or later, but this is CMake ${CMAKE_VERSION}.")
    return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/clx-opencl.cmake")
clx_find_opencl(clx_opencl_include_dirs)
if(NOT clx_opencl_include_dirs)
    set(clx_FOUND FALSE)
    set(clx_NOT_FOUND_MESSAGE "clx needs the OpenCL headers. Install them (Debian and Ubuntu: ocl-icd-opencl-dev), \
or add their prefix to CMAKE_PREFIX_PATH.")
    return()
endif()

if(NOT TARGET clx::clx)
    include("${CMAKE_CURRENT_LIST_DIR}/clx-targets.cmake")
    set_property(TARGET clx::dynamic APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${clx_opencl_include_dirs}")
    include("${CMAKE_CURRENT_LIST_DIR}/clx-module.cmake")
    clx_detail_add_module_targets("${CMAKE_CURRENT_LIST_DIR}/../../clx/src")
    include("${CMAKE_CURRENT_LIST_DIR}/clx-replay.cmake")
    if(TARGET OpenCL::OpenCL)
        clx_detail_provide_replay(clx::debug "${CMAKE_CURRENT_LIST_DIR}/../../clx/src/replay")
    endif()
endif()
unset(clx_opencl_include_dirs)

include("${CMAKE_CURRENT_LIST_DIR}/clx-embed-kernels.cmake")
