# The program clx-replay, which CLX_CHECK=deep runs.

# Adds the executable target clx_replay from the files in `source_directory`, outside the default build.
function(clx_detail_add_replay source_directory)
    foreach(name builtin_overrides image_checks)
        file(READ "${source_directory}/${name}.cl" ${name})
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source_directory}/${name}.cl")
    endforeach()
    set(embedded_sources "${CMAKE_CURRENT_BINARY_DIR}/clx_replay_sources.cpp")
    configure_file("${source_directory}/embedded_sources.cpp.in" "${embedded_sources}" @ONLY)

    add_executable(clx_replay EXCLUDE_FROM_ALL "${source_directory}/main.cpp" "${embedded_sources}")
    # oclgrind preloads its runtime, which replaces only linked OpenCL functions.
    target_link_libraries(clx_replay PRIVATE clx::clx)
    target_compile_features(clx_replay PRIVATE cxx_std_23)
    set_target_properties(clx_replay PROPERTIES OUTPUT_NAME clx-replay CXX_SCAN_FOR_MODULES OFF)
    # Its run time is spent in Oclgrind, so optimization would only lengthen the build. A sanitizer's runtime works
    # neither after a preloaded library nor within the memory limit of a simulation.
    target_compile_options(clx_replay PRIVATE -O0 -fno-sanitize=all -UCLX_SEPARATE_COMPILATION)
    target_link_options(clx_replay PRIVATE -fno-sanitize=all)
endfunction()

# Makes the programs that link `debug_target` use the target clx_replay. Only a machine with Oclgrind can run it, so
# elsewhere it is built only on request.
function(clx_detail_provide_replay debug_target source_directory)
    if(NOT UNIX OR NOT CMAKE_CXX_COMPILER_LOADED)
        return()
    endif()
    if(NOT TARGET clx_replay)
        clx_detail_add_replay("${source_directory}")
        # The target inherits the warning options of the user's directory, which must not fail the user's build.
        target_compile_options(clx_replay PRIVATE -w)
    endif()
    set_property(TARGET ${debug_target} APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS
                 "$<BUILD_INTERFACE:CLX_DETAIL_REPLAY_PATH=\"$<TARGET_FILE:clx_replay>\">")
    find_program(CLX_OCLGRIND oclgrind DOC "If it is found, linking clx::debug also builds clx-replay")
    if(CLX_OCLGRIND AND NOT CMAKE_CROSSCOMPILING)
        add_dependencies(${debug_target} clx_replay)
    endif()
endfunction()
