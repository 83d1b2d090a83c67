# Provides OpenCL::OpenCL, unless the project has it already, and sets `include_dirs` to the headers' directories.
# A missing library is not an error, because clx::dynamic needs only the headers.
function(clx_find_opencl include_dirs)
    if(NOT TARGET OpenCL::OpenCL)
        find_package(OpenCL QUIET)
    endif()
    # Khronos's packages must not displace headers that the user chose with OpenCL_INCLUDE_DIR.
    if(NOT TARGET OpenCL::OpenCL AND (NOT OpenCL_INCLUDE_DIR OR OpenCLICDLoader_DIR OR OpenCLICDLoader_ROOT))
        if(NOT TARGET OpenCL::Headers)
            find_package(OpenCLHeaders CONFIG QUIET)
        endif()
        # The loader's package names OpenCL::Headers without finding it.
        if(TARGET OpenCL::Headers)
            find_package(OpenCLICDLoader CONFIG QUIET)
        endif()
    endif()

    # Read now, because an imported target may not be visible in the directory that links clx::dynamic.
    set(directories "")
    foreach(target OpenCL::Headers OpenCL::OpenCL)
        if(NOT directories AND TARGET ${target})
            get_target_property(directories ${target} INTERFACE_INCLUDE_DIRECTORIES)
        endif()
    endforeach()
    if(NOT directories AND TARGET OpenCL::OpenCL)
        set(directories "$<TARGET_PROPERTY:OpenCL::OpenCL,INTERFACE_INCLUDE_DIRECTORIES>")
    elseif(NOT directories AND OpenCL_INCLUDE_DIR)
        set(directories "${OpenCL_INCLUDE_DIR}")
    elseif(NOT directories)
        set(directories "")
    endif()
    set(${include_dirs} "${directories}" PARENT_SCOPE)

    if(clx_FIND_QUIETLY)
        return()
    elseif(NOT directories)
        message(STATUS "clx: no OpenCL headers found (Debian and Ubuntu: ocl-icd-opencl-dev)")
    elseif(NOT TARGET OpenCL::OpenCL)
        message(STATUS "clx: no OpenCL library found (Debian and Ubuntu: ocl-icd-opencl-dev). "
                       "clx::clx needs it; clx::dynamic does not")
    endif()
endfunction()
