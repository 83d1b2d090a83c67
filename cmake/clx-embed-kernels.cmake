include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 4.4)

include("${CMAKE_CURRENT_LIST_DIR}/clx-embed-names.cmake")

# Finds clang, and stores its path in the cache variable CLX_CLANG unless that is set. Sets `error_message` to an empty
# string if it can compile OpenCL C, and otherwise to the reason.
function(clx_detail_find_clang error_message)
    set(names clang)
    foreach(version RANGE 14 30)
        list(INSERT names 1 clang-${version})
    endforeach()
    find_program(CLX_CLANG NAMES ${names} NO_CMAKE_FIND_ROOT_PATH DOC "The clang for SIGNATURES in clx_embed_kernels")
    if(NOT CLX_CLANG)
        set(${error_message} "none was found" PARENT_SCOPE)
        return()
    endif()
    set(sample "${CMAKE_BINARY_DIR}/clx_embedded/sample.cl")
    file(WRITE "${sample}" "kernel void sample(global uint* out) { *out = get_work_dim(); }\n")
    execute_process(COMMAND "${CLX_CLANG}" -x cl -target spir64 -S -emit-llvm -o - "${sample}"
                    RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
    if(status EQUAL 0)
        set(${error_message} "" PARENT_SCOPE)
    else()
        string(STRIP "${status} ${errors}" errors)
        set(${error_message} "'${CLX_CLANG}' cannot compile OpenCL C (${errors})" PARENT_SCOPE)
    endif()
endfunction()

# Stops the configuration if SIGNATURES cannot work for the files in the variable `list`.
function(clx_detail_check_signatures list)
    clx_detail_find_clang(error_message)
    if(NOT error_message STREQUAL "")
        message(FATAL_ERROR "clx_embed_kernels: SIGNATURES needs clang 14 or later, and ${error_message}. Install the "
                            "package 'clang', or set CLX_CLANG to the path of another clang.")
    endif()
    foreach(file IN LISTS ${list})
        clx_detail_decode(file)
        clx_detail_get_namespace("${file}" namespace)
        if(DEFINED clx_namespace_file_${namespace})
            message(FATAL_ERROR "clx_embed_kernels: '${clx_namespace_file_${namespace}}' and '${file}' would both "
                                "have the namespace '${namespace}'; rename one, or embed it by a second call with "
                                "another NAME")
        endif()
        set(clx_namespace_file_${namespace} "${file}")
    endforeach()
endfunction()

# Stops the configuration if an entry of the variable `list` would not form one #define.
function(clx_detail_check_defines list)
    foreach(define IN LISTS ${list})
        clx_detail_decode(define)
        if(NOT define MATCHES "^(-D)?[A-Za-z_][A-Za-z0-9_]*([(][A-Za-z0-9_, .]*[)])?(=[^\r\n]*)?$"
               OR define MATCHES "\\\\[ \t]*$")
            message(FATAL_ERROR "clx_embed_kernels: '${define}' in DEFINES is not NAME or NAME=VALUE on one line")
        endif()
    endforeach()
endfunction()

# clx_embed_kernels(<target> FILES <file>... [INCLUDE_DIRS <directory>...] [NAME <name>] [DEFINES <macro>[=<value>]...]
#                   [PUBLIC] [SIGNATURES [OPTIONS <option>...]])
#
# Compiles kernel files and their includes into <target>, which gets a header <name>.hpp. Its <name>::load("<file>")
# returns the result of clx::source::load("<file>", {<directory>...}) in the current source directory. <name> is
# <target>_kernels by default, and the source has the DEFINES. Each argument is one literal value, even if it
# contains brackets, semicolons or backslashes.
#
# With PUBLIC, targets that link <target> can include the header too, and it is in the file set `clx_kernels`.
#
# With SIGNATURES, clang compiles each file during the build, with the DEFINES and OPTIONS. The header then also has
# <name>::<file>::<kernel>(program), which creates each kernel as a clx::typed_kernel, the alias <kernel>_kernel for
# that type, and the struct <name>::<file>::kernels with a member for each.
function(clx_embed_kernels target)
    set(arguments "")
    set(index 1)
    while(index LESS ARGC)
        set(argument "${ARGV${index}}")
        if(argument MATCHES "[$]<")
            message(FATAL_ERROR "clx_embed_kernels: an argument cannot have a generator expression, as '${argument}' has")
        endif()
        clx_detail_encode(argument)
        list(APPEND arguments "${argument}")
        math(EXPR index "${index} + 1")
    endwhile()
    cmake_parse_arguments(arg "PUBLIC;SIGNATURES" "NAME" "FILES;INCLUDE_DIRS;DEFINES;OPTIONS" ${arguments})
    if(NOT TARGET "${target}")
        message(FATAL_ERROR "clx_embed_kernels: '${target}' is not a target; call this after add_executable or add_library")
    endif()
    if(DEFINED arg_UNPARSED_ARGUMENTS OR "${arg_FILES}" STREQUAL "")
        message(FATAL_ERROR "usage: clx_embed_kernels(<target> FILES <file>... [INCLUDE_DIRS <directory>...] "
                            "[NAME <name>] [DEFINES <macro>[=<value>]...] [PUBLIC] [SIGNATURES [OPTIONS <option>...]])")
    endif()
    if(DEFINED arg_OPTIONS AND NOT arg_SIGNATURES)
        message(FATAL_ERROR "clx_embed_kernels: OPTIONS are for clang, which runs only with SIGNATURES")
    endif()
    clx_detail_check_defines(arg_DEFINES)
    if(NOT DEFINED arg_NAME)
        string(MAKE_C_IDENTIFIER "${target}_kernels" arg_NAME)
    endif()
    if(NOT arg_NAME MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
        message(FATAL_ERROR "clx_embed_kernels: NAME '${arg_NAME}' is not a C++ identifier")
    endif()
    set(step "${target}_embed_${arg_NAME}")
    if(TARGET "${step}")
        message(FATAL_ERROR "clx_embed_kernels: '${target}' already has kernels named '${arg_NAME}'; pass another NAME")
    endif()

    list(REMOVE_DUPLICATES arg_FILES)
    set(inputs "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/clx-embed-names.cmake")
    foreach(file IN LISTS arg_FILES)
        clx_detail_decode(file)
        cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
        # DEPENDS is a list, and accepts only a path that stays one element. For any other, the step runs in every
        # build.
        set(probe "${file};end")
        list(GET probe 0 first_element)
        if(first_element STREQUAL file AND (CMAKE_HOST_WIN32 OR NOT file MATCHES "\\\\"))
            list(APPEND inputs "${file}")
        endif()
    endforeach()

    set(clang "")
    if(arg_SIGNATURES)
        clx_detail_check_signatures(arg_FILES)
        set(clang "${CLX_CLANG}")
        list(APPEND inputs "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/clx-embed-clang.cmake"
                           "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/clx-embed-signatures.cmake")
    endif()

    # The settings are passed in a file, to avoid shell quoting. It is rewritten only when they change.
    set(output_directory "${CMAKE_CURRENT_BINARY_DIR}/clx_embedded/${target}")
    if(arg_PUBLIC)
        string(APPEND output_directory /public) # consumers must not find the target's other headers
    endif()
    set(prefix "${output_directory}/${arg_NAME}")
    file(CONFIGURE OUTPUT "${prefix}.cmake" @ONLY CONTENT [[
set(base [==[@CMAKE_CURRENT_SOURCE_DIR@]==])
set(files [==[@arg_FILES@]==])
set(include_dirs [==[@arg_INCLUDE_DIRS@]==])
set(name [==[@arg_NAME@]==])
set(defines [==[@arg_DEFINES@]==])
set(options [==[@arg_OPTIONS@]==])
set(clang [==[@clang@]==])
]])
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/clx-embed-generate.cmake")
    add_custom_command(
        OUTPUT "${prefix}.stamp"
        BYPRODUCTS "${prefix}.hpp"
        COMMAND "${CMAKE_COMMAND}" "-DPREFIX=${prefix}" -P "${script}"
        DEPENDS ${inputs} "${prefix}.cmake" "${script}"
        DEPFILE "${prefix}.d"
        COMMENT "Embedding the kernels of ${arg_NAME}.hpp"
        VERBATIM)
    add_custom_target("${step}" DEPENDS "${prefix}.stamp")
    add_dependencies("${target}" "${step}")

    get_target_property(type "${target}" TYPE)
    set(scope PRIVATE)
    if(type STREQUAL "INTERFACE_LIBRARY")
        set(scope INTERFACE)
    elseif(arg_PUBLIC)
        set(scope PUBLIC)
    endif()
    target_include_directories("${target}" ${scope} "$<BUILD_INTERFACE:${output_directory}>")
    if(arg_PUBLIC)
        target_sources("${target}" ${scope} FILE_SET clx_kernels TYPE HEADERS BASE_DIRS "${output_directory}"
                       FILES "${prefix}.hpp")
    endif()
endfunction()

cmake_policy(POP)
