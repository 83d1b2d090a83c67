# Builds the project in this directory. With this build's compiler it uses add_subdirectory and the default settings.
# With CLANG it uses Clang 22, an install, and the opposite of each setting.
cmake_minimum_required(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/script.cmake")

if(NOT supports_modules)
    skip("a module needs the generator Ninja, and GCC 16 or Clang")
endif()

if(CLANG)
    find_program(clang clang++-22)
    if(NOT clang)
        skip("clang++-22 was not found")
    endif()
    install_and_move("${WORK_DIR}/moved here")
    if(compiler_id STREQUAL "GNU")
        # `import std;` needs this GCC's standard library, which may not be the one that Clang would choose.
        execute_process(COMMAND "${compiler}" -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
        cmake_path(GET libgcc PARENT_PATH gcc_directory)
        string(APPEND compiler_flags " --gcc-install-dir=${gcc_directory}")
    endif()
    set(compiler "${clang}")
    set(arguments "-Dclx_ROOT=${WORK_DIR}/moved here" -DOTHER_SETTINGS=ON)
endif()
test_project("${CMAKE_CURRENT_LIST_DIR}" -DCMAKE_CXX_SCAN_FOR_MODULES=ON ${arguments})
