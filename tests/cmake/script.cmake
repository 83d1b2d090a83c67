# The prologue of a CMake script test. clx_add_script_test defines NAME, SETTINGS and WORK_DIR.

include("${SETTINGS}")
file(REMOVE_RECURSE "${WORK_DIR}")
file(MAKE_DIRECTORY "${WORK_DIR}")

macro(skip reason)
    message("SKIPPED \"${NAME}\": ${reason}")
    return()
endmacro()

function(run)
    execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${WORK_DIR}" COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Configures a project with this build's compiler and OpenCL. Further arguments are passed to CMake.
function(configure_project source build)
    file(WRITE "${build}/settings.cmake" "
        set(CMAKE_MAKE_PROGRAM [==[${make_program}]==] CACHE FILEPATH \"\")
        set(CMAKE_CXX_COMPILER [==[${compiler}]==] CACHE FILEPATH \"\")
        set(CMAKE_CXX_FLAGS [==[${compiler_flags}]==] CACHE STRING \"\")
        set(CMAKE_CXX_FLAGS_DEBUG \"\" CACHE STRING \"\")
        set(CMAKE_BUILD_TYPE Debug CACHE STRING \"\")
        set(CMAKE_CXX_SCAN_FOR_MODULES OFF CACHE BOOL \"\")
        set(CMAKE_PREFIX_PATH [==[${prefix_path}]==] CACHE STRING \"\")
        set(OpenCL_INCLUDE_DIR [==[${opencl_include_dir}]==] CACHE PATH \"\")
        set(OpenCL_LIBRARY [==[${opencl_library}]==] CACHE FILEPATH \"\")
        set(WARNING_FLAGS [==[${warning_flags}]==] CACHE STRING \"\")
        set(CLX_CHECKOUT [==[${source_dir}]==] CACHE PATH \"\")\n")
    run("${CMAKE_COMMAND}" -S "${source}" -B "${build}" -G "${generator}" -C "${build}/settings.cmake" ${ARGN})
endfunction()

# Configures and builds a project, and runs its tests.
function(test_project source)
    configure_project("${source}" "${WORK_DIR}/build" ${ARGN})
    run("${CMAKE_COMMAND}" --build build --config Debug)
    run("${CMAKE_CTEST_COMMAND}" --test-dir build -C Debug --output-on-failure --no-tests=error)
endfunction()

# Copies the library to `destination`, without the tools, examples and tests.
function(copy_library destination)
    file(COPY "${source_dir}/CMakeLists.txt" "${source_dir}/LICENSE" "${source_dir}/cmake" "${source_dir}/include"
         "${source_dir}/src" DESTINATION "${destination}")
    file(COPY "${source_dir}/tools/gdb" "${source_dir}/tools/replay" DESTINATION "${destination}/tools")
endfunction()

# Installs clx, moves it to `prefix`, and removes its source and build directories.
function(install_and_move prefix)
    set(origin "${WORK_DIR}/origin")
    copy_library("${origin}/source")
    configure_project("${origin}/source" "${origin}/build" -DBUILD_TESTING=OFF -DCLX_BUILD_EXAMPLES=OFF
                      "-DCMAKE_INSTALL_PREFIX=${origin}/prefix")
    run("${CMAKE_COMMAND}" --install "${origin}/build" --config Debug)
    file(RENAME "${origin}/prefix" "${prefix}")
    file(REMOVE_RECURSE "${origin}")
endfunction()

# Fails unless `pattern` matches `text` exactly `expected_count` times. A semicolon in `text` counts as a comma.
function(expect_matches text pattern expected_count)
    string(REPLACE ";" "," text "${text}")
    string(REGEX MATCHALL "${pattern}" matches "${text}")
    # An unbalanced bracket in a match would join list elements.
    string(REGEX REPLACE "[][]" "" matches "${matches}")
    list(LENGTH matches count)
    if(NOT count EQUAL expected_count)
        message(FATAL_ERROR "'${pattern}' matches ${count} times, not ${expected_count}")
    endif()
endfunction()
