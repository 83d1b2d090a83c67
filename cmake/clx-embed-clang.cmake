# Runs clang for the SIGNATURES of clx_embed_kernels. clx-embed-signatures.cmake includes this.

# Sets `out` to a driver's value of __OPENCL_VERSION__. clang does not define it, and headers shared with the host test
# it.
function(get_opencl_version out)
    set(version 120)
    foreach(option IN LISTS options)
        string(TOUPPER "${option}" option)
        if(option MATCHES "^-CL-STD=CL([0-9])[.]([0-9])$")
            set(version "${CMAKE_MATCH_1}${CMAKE_MATCH_2}0")
        elseif(option MATCHES "^-CL-STD=CLC[+][+]2021$")
            set(version 300)
        elseif(option MATCHES "^-CL-STD=CLC[+][+]")
            set(version 200)
        endif()
    endforeach()
    set(${out} ${version} PARENT_SCOPE)
endfunction()

# Runs clang on `path` with the settings of clx_embed_kernels and the further arguments. Sets `clang_status`,
# `clang_output` and `clang_errors`. With ECHO_ERRORS its diagnostics also go to the build output unchanged, so editors
# can parse them.
function(run_clang path)
    cmake_parse_arguments(PARSE_ARGV 1 arg ECHO_ERRORS "" "")
    if(arg_ECHO_ERRORS)
        set(echo ECHO_ERROR_VARIABLE)
    endif()
    get_opencl_version(version)
    set(user_arguments "")
    foreach(directory IN LISTS include_dirs)
        clx_detail_decode(directory)
        cmake_path(ABSOLUTE_PATH directory BASE_DIRECTORY "${base}")
        clx_detail_encode(directory)
        list(APPEND user_arguments -I "${directory}")
    endforeach()
    # A response file passes characters that a CMake list cannot hold.
    file(WRITE "${PREFIX}.rsp" "")
    foreach(argument IN LISTS user_arguments options)
        clx_detail_decode(argument)
        string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" argument "${argument}")
        file(APPEND "${PREFIX}.rsp" "\"${argument}\"\n")
    endforeach()
    # The defines are in a file because the driver also receives them as source code, after its built-in declarations.
    execute_process(COMMAND "${clang}" -x cl -cl-kernel-arg-info -target spir64 -O0 -nostdlibinc
                            -D__OPENCL_VERSION__=${version} -include "${PREFIX}.defines.h" "@${PREFIX}.rsp"
                            ${arg_UNPARSED_ARGUMENTS} "${path}"
                    WORKING_DIRECTORY "${base}" RESULT_VARIABLE clang_status OUTPUT_VARIABLE clang_output
                    ERROR_VARIABLE clang_errors ${echo})
    return(PROPAGATE clang_status clang_output clang_errors)
endfunction()

# Sets `out` to the encoded paths of the headers that the last compilation has read.
function(read_included_headers out)
    file(READ "${PREFIX}.includes" lines)
    file(REMOVE "${PREFIX}.includes")
    file(REAL_PATH "${PREFIX}.defines.h" defines_file)
    string(REGEX REPLACE "\\\\([\\\\\"])" "\\1" lines "${lines}") # clang escapes backslashes and quotes
    clx_detail_encode(lines)
    string(REGEX MATCHALL "[^\r\n]+" lines "${lines}")
    set(headers "")
    foreach(header IN LISTS lines)
        clx_detail_decode(header)
        cmake_path(ABSOLUTE_PATH header BASE_DIRECTORY "${base}")
        file(REAL_PATH "${header}" header)
        # This step writes the defines itself, so depending on them would run it in every build.
        if(NOT header STREQUAL defines_file)
            clx_detail_encode(header)
            list(APPEND headers "${header}")
        endif()
    endforeach()
    set(${out} "${headers}" PARENT_SCOPE)
endfunction()

# Sets `out` to a -D option for each extension that a conditional or a pragma names in the encoded `paths`.
function(find_extension_options paths out)
    set(extensions "")
    foreach(path IN LISTS paths)
        clx_detail_decode(path)
        read_logical_lines("${path}" source_code)
        string(REGEX MATCHALL "#[ \t]*(if|elif|pragma)[^\n]*" directives "${source_code}")
        string(REGEX MATCHALL "[A-Za-z0-9_]+" identifiers "${directives}")
        list(FILTER identifiers INCLUDE REGEX "^cl_[A-Za-z]+_.")
        list(APPEND extensions ${identifiers})
    endforeach()
    list(REMOVE_DUPLICATES extensions)
    list(TRANSFORM extensions PREPEND -D)
    set(${out} "${extensions}" PARENT_SCOPE)
endfunction()

# Sets `out` to clang's encoded error lines for `path` with `extra_options`.
function(list_errors path extra_options out)
    run_clang("${path}" -fsyntax-only -ferror-limit=0 -fno-caret-diagnostics ${extra_options})
    clx_detail_encode(clang_errors)
    string(REGEX MATCHALL "[^\n]*error: [^\n]*" errors "${clang_errors}")
    set(${out} "${errors}" PARENT_SCOPE)
endfunction()

# Sets `fixed_count` to the number of `original_errors` that `extra_options` remove, and `error_count` to the number of
# errors with those options.
function(count_errors path extra_options original_errors)
    list_errors("${path}" "${extra_options}" errors)
    list(LENGTH errors error_count)
    list(REMOVE_ITEM original_errors "" ${errors})
    list(LENGTH original_errors fixed_count)
    return(PROPAGATE fixed_count error_count)
endfunction()

# Sets `out` to the `candidates`, which are options, that remove errors of `path`. It starts with all, since a condition
# may need several, and drops each one that makes no difference or only adds errors.
function(select_fixing_options path candidates out)
    list_errors("${path}" "" original_errors)
    set(selected "${candidates}")
    count_errors("${path}" "${selected}" "${original_errors}")
    foreach(candidate IN LISTS candidates)
        set(best_fixed_count ${fixed_count})
        set(best_error_count ${error_count})
        set(others "${selected}")
        list(REMOVE_ITEM others ${candidate})
        count_errors("${path}" "${others}" "${original_errors}")
        if(fixed_count GREATER_EQUAL best_fixed_count AND error_count LESS_EQUAL best_error_count)
            set(selected "${others}")
        else()
            set(fixed_count ${best_fixed_count})
            set(error_count ${best_error_count})
        endif()
    endforeach()
    if(fixed_count EQUAL 0)
        set(selected "")
    endif()
    set(${out} "${selected}" PARENT_SCOPE)
endfunction()

# Compiles `file`, and sets `out` to its LLVM IR.
function(compile_kernels file out)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${base}" OUTPUT_VARIABLE path)
    file(WRITE "${PREFIX}.includes" "") # clang appends to it
    run_clang("${path}" ECHO_ERRORS -S -emit-llvm -o - -Xclang -header-include-file -Xclang "${PREFIX}.includes")
    read_included_headers(headers)
    if(NOT clang_status EQUAL 0)
        set(encoded_path "${path}")
        clx_detail_encode(encoded_path)
        list(PREPEND headers "${encoded_path}")
        find_extension_options("${headers}" candidates)
        select_fixing_options("${path}" "${candidates}" fixing_options)
        list(JOIN fixing_options " " hint)
        list(LENGTH files file_count)
        if(NOT hint STREQUAL "")
            set(hint "\nThe file needs the macro of an extension, which only a device's compiler defines. Add this to \
clx_embed_kernels to define it for clang alone:\n  OPTIONS ${hint}")
        elseif(file_count GREATER 1)
            set(hint "\nEach of the FILES must compile by itself. Omit a file that another one includes, since it is \
embedded with that one.")
        endif()
        message(FATAL_ERROR "clx_embed_kernels: clang could not compile '${file}' (${clang}: ${clang_status})${hint}")
    endif()

    # OPTIONS can lead clang to headers that the search for includes does not find.
    foreach(header IN LISTS headers)
        clx_detail_decode(header)
        add_dependency("${header}")
    endforeach()
    set(${out} "${clang_output}" PARENT_SCOPE)
endfunction()
