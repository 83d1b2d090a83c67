# The part of clx_embed_kernels' build step that SIGNATURES adds: clang compiles a file to LLVM's text form, whose
# kernel_arg_* metadata becomes C++ declarations. clx-embed-generate.cmake includes this.
#
# Names and types from the metadata are kept with %XX for each byte that LLVM escapes or that CMake's lists would
# misparse. They reach the header only through to_identifier, to_comment and to_literal.

include("${CMAKE_CURRENT_LIST_DIR}/clx-embed-clang.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/clx-embed-names.cmake")

function(to_identifier value out)
    string(REGEX REPLACE "%.." "_" value "${value}")
    string(MAKE_C_IDENTIFIER "${value}" value)
    set(${out} "${value}" PARENT_SCOPE)
endfunction()

function(to_comment value out)
    string(REGEX REPLACE "%5B([0-9]+)%5D" "[\\1]" value "${value}")
    string(REGEX REPLACE "%..|[^][A-Za-z0-9 *$()]" "_" value "${value}")
    set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Escapes `value` for a string literal. The quotes terminate each hexadecimal escape.
function(to_literal value out)
    string(REPLACE "?" "%3F" value "${value}")
    string(REGEX REPLACE "%(..)" "\\\\x\\1\"\"" value "${value}")
    set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Sets `out` to the host type for `type`, an OpenCL C scalar or vector as in kernel_arg_base_type. It is empty for other
# types.
function(get_host_arithmetic_type type out)
    set(vector_width "")
    string(REGEX REPLACE "^_Atomic[(](.*)[)]$" "\\1" type "${type}")
    if(type MATCHES "^(.*) __attribute__[(][(]ext_vector_type[(](2|3|4|8|16)[)][)][)]$")
        set(type "${CMAKE_MATCH_1}")
        set(vector_width "${CMAKE_MATCH_2}")
    endif()
    string(REGEX REPLACE "^unsigned " "u" type "${type}")
    string(REGEX REPLACE "^signed " "" type "${type}")
    if(NOT type MATCHES "^(u?(char|short|int|long)|half|float|double)$")
        set(${out} "" PARENT_SCOPE)
    elseif("${type}${vector_width}" MATCHES "^(float|double)$")
        set(${out} "${type}" PARENT_SCOPE)
    elseif("${type}${vector_width}" STREQUAL "half")
        set(${out} "clx::half" PARENT_SCOPE)
    else()
        set(${out} "cl_${type}${vector_width}" PARENT_SCOPE)
    endif()
endfunction()

# Appends `_` to the identifier in `variable` until the file's namespace has no such name, and adds it to the caller's
# `declared_names`.
macro(declare_unique_name variable)
    while("${${variable}}" IN_LIST declared_names)
        string(APPEND ${variable} "_")
    endwhile()
    list(APPEND declared_names "${${variable}}")
endmacro()

# Sets `out` to the template parameter for `type`, and adds it to the kernel's `kernel_template_names`. A new one is
# also added to the file's `user_types` and `template_names`.
macro(get_template_parameter type out)
    list(FIND user_types "${${type}}" type_index)
    if(type_index EQUAL -1)
        string(REGEX REPLACE "^(struct|union|enum) |[(].*" "" ${out} "${${type}}")
        to_identifier("${${out}} type" ${out})
        string(REGEX REPLACE "_+" "_" ${out} "${${out}}")
        string(REGEX REPLACE "^_" "" ${out} "${${out}}")
        declare_unique_name(${out})
        list(APPEND user_types "${${type}}")
        list(APPEND template_names "${${out}}")
    else()
        list(GET template_names ${type_index} ${out})
    endif()
    list(APPEND kernel_template_names "${${out}}")
endmacro()

# Sets `host_type` to a parameter's type in a typed_kernel's signature. `space` is clang's address space number.
function(get_host_type base_type space qualifiers)
    string(REGEX REPLACE " *[*]$" "" element "${base_type}")
    # A pointer to arrays has their bounds in the middle of its type. They are listed from the innermost.
    string(REGEX MATCHALL "%5B[0-9]+%5D" bounds "${element}")
    string(REGEX REPLACE "%5B[0-9]+%5D" "" element "${element}")
    list(TRANSFORM bounds REPLACE "%.." "")
    list(REVERSE bounds)
    get_host_arithmetic_type("${element}" host_type)
    if(element MATCHES "^(image[123]d(_array|_buffer)?)(_msaa)?(_depth)?_t$")
        set(host_type "clx::${CMAKE_MATCH_1}")
    elseif(element STREQUAL "sampler_t")
        set(host_type "clx::sampler")
    elseif(element STREQUAL "queue_t")
        set(host_type "clx::device_queue")
    elseif(element STREQUAL "void" AND space EQUAL 3)
        set(host_type "std::byte")
    elseif(element STREQUAL "void")
        set(host_type "void")
    elseif(host_type STREQUAL "")
        get_template_parameter(element host_type)
    endif()
    foreach(bound IN LISTS bounds)
        set(host_type "std::array<${host_type}, ${bound}>")
    endforeach()

    if(qualifiers MATCHES "pipe")
        set(host_type "clx::pipe<${host_type}>")
    elseif(space EQUAL 3)
        set(host_type "clx::local<${host_type}>")
    elseif(base_type MATCHES "[*]$" AND qualifiers MATCHES "const")
        set(host_type "const ${host_type}*")
    elseif(base_type MATCHES "[*]$")
        set(host_type "${host_type}*")
    endif()
    return(PROPAGATE host_type declared_names user_types template_names kernel_template_names)
endfunction()

# Sets `out` to a parameter's OpenCL C declaration, for a comment.
function(format_declaration type name space access qualifiers out)
    set(spaces "" "global " "constant " "local ")
    set(prefix "")
    if(qualifiers MATCHES "pipe")
        set(prefix "${access} pipe ")
    elseif(NOT access STREQUAL "none")
        set(prefix "${access} ")
    elseif(space LESS 4 AND NOT type MATCHES "__(global|constant|local) ")
        list(GET spaces ${space} prefix)
        if(qualifiers MATCHES "const" AND NOT space EQUAL 2)
            string(APPEND prefix "const ")
        endif()
    endif()
    set(declaration "${type} ${name}")
    if(type MATCHES "^([^%]*)((%5B[0-9]*%5D)+)[*]$")
        set(declaration "${CMAKE_MATCH_1} (*${name})${CMAKE_MATCH_2}")
    endif()
    to_comment("${prefix}${declaration}" comment)
    set(${out} "${comment}" PARENT_SCOPE)
endfunction()

# Sets `template_head` and `template_arguments` for the template parameters `names`. Both are empty if that is.
function(format_template names)
    set(template_head "")
    set(template_arguments "")
    if(NOT names STREQUAL "")
        list(JOIN names ", clx::element " template_head)
        set(template_head "template <clx::element ${template_head}>\n")
        list(JOIN names ", " template_arguments)
        set(template_arguments "<${template_arguments}>")
    endif()
    return(PROPAGATE template_head template_arguments)
endfunction()

# Sets `parameter_lines` and `kernel_template_names` for the kernel whose LLVM definition is the line `definition`.
function(format_parameters definition)
    foreach(field addr_space access_qual type base_type type_qual name)
        string(REGEX MATCH " !kernel_arg_${field} !([0-9]+)" ignored "${definition}")
        # Each entry keeps its quotes here, so that the list preserves empty entries.
        string(REGEX MATCHALL "\"[^\"]*\"|i32 [0-9]+" all_${field} "${node_${CMAKE_MATCH_1}}")
    endforeach()
    set(kernel_template_names "")
    set(parameter_lines "")
    list(LENGTH all_name remaining_count)
    foreach(space access type base_type qualifiers name IN ZIP_LISTS
            all_addr_space all_access_qual all_type all_base_type all_type_qual all_name)
        foreach(entry space access type base_type qualifiers name)
            string(REGEX REPLACE "\"|^i32 " "" ${entry} "${${entry}}")
        endforeach()
        get_host_type("${base_type}" ${space} "${qualifiers}")
        format_declaration("${type}" "${name}" ${space} "${access}" "${qualifiers}" comment)
        math(EXPR remaining_count "${remaining_count} - 1")
        if(remaining_count GREATER 0)
            string(APPEND host_type ",")
        endif()
        string(LENGTH "${host_type}" length)
        set(padding "")
        if(length LESS 28)
            math(EXPR length "28 - ${length}")
            string(REPEAT " " ${length} padding)
        endif()
        string(APPEND parameter_lines "    ${host_type}${padding} // ${comment}\n")
    endforeach()
    list(REMOVE_DUPLICATES kernel_template_names)
    return(PROPAGATE parameter_lines declared_names user_types template_names kernel_template_names)
endfunction()

# Sets `out` to `code` with each macro among `names` undefined, such as Qt's `emit`. Omitting such a kernel would make
# the struct's layout depend on the translation unit.
function(suspend_macros names code out)
    list(TRANSFORM names REPLACE "^(.+)$" "#pragma push_macro(\"\\1\")\n#ifdef \\1\n#undef \\1\n#endif\n"
         OUTPUT_VARIABLE pushes)
    list(TRANSFORM names REPLACE "^(.+)$" "#pragma pop_macro(\"\\1\")\n" OUTPUT_VARIABLE pops)
    list(JOIN pushes "" pushes)
    list(JOIN pops "" pops)
    set(${out} "${pushes}\n${code}\n${pops}\n" PARENT_SCOPE)
endfunction()

# Sets `out` to the C++ namespace for `file`: an alias and a function for each kernel, and a struct of all of them.
function(generate_namespace file out)
    compile_kernels("${file}" llvm_ir)
    string(REPLACE "%" "%25" llvm_ir "${llvm_ir}")
    string(REPLACE "\\\\" "%5C" llvm_ir "${llvm_ir}")
    string(REPLACE "\\" "%" llvm_ir "${llvm_ir}")
    string(REPLACE ";" "%3B" llvm_ir "${llvm_ir}")
    string(REPLACE "[" "%5B" llvm_ir "${llvm_ir}")
    string(REPLACE "]" "%5D" llvm_ir "${llvm_ir}")

    string(REGEX MATCHALL "\n![0-9]+ = !{[^\n]*" nodes "${llvm_ir}")
    foreach(node IN LISTS nodes)
        string(REGEX MATCH "[0-9]+" node_id "${node}")
        set(node_${node_id} "${node}")
    endforeach()

    # A block that a kernel enqueues is a kernel too, but has no names.
    string(REGEX MATCHALL "\ndefine [^\n@]*spir_kernel [^\n]*" definitions "${llvm_ir}")
    list(FILTER definitions INCLUDE REGEX " !kernel_arg_name ")
    set(kernels "")
    foreach(definition IN LISTS definitions)
        string(REGEX MATCH "@(\"[^\"]*\"|[^(]*)" ignored "${definition}")
        string(REPLACE "\"" "" kernel "${CMAKE_MATCH_1}")
        list(APPEND kernels "${kernel}")
    endforeach()

    # A kernel's own name takes precedence over a changed name, and that over the aliases and the struct.
    set(declared_names "${kernels}")
    set(functions "")
    foreach(kernel IN LISTS kernels)
        to_identifier("${kernel}" function)
        clx_detail_avoid_keyword(function)
        if(NOT function STREQUAL kernel)
            declare_unique_name(function)
        endif()
        list(APPEND functions "${function}")
    endforeach()
    set(struct kernels)
    set(factory create)
    declare_unique_name(struct)
    declare_unique_name(factory)

    set(factory_parameters "const clx::program& program, clx::source_location location = clx::source_location::current()")
    foreach(variable user_types template_names aliases declarations members assignments)
        set(${variable} "")
    endforeach()
    foreach(kernel function definition IN ZIP_LISTS kernels functions definitions)
        to_identifier("${kernel}_kernel" alias)
        declare_unique_name(alias)
        list(APPEND aliases "${alias}")
        format_parameters("${definition}")
        format_template("${kernel_template_names}")
        set(type "${alias}${template_arguments}")
        to_literal("${kernel}" kernel)
        set(creation "${type}::create(program, \"${kernel}\", location)")
        string(APPEND declarations "${template_head}using ${alias} = clx::typed_kernel<void(\n${parameter_lines})>;
${template_head}[[maybe_unused]] static clx::result<${type}>
${function}(${factory_parameters}) {
    return ${creation};
}

")
        string(APPEND members "    ${type} ${function};\n")
        string(APPEND assignments "        CLX_TRY_ASSIGN(created.${function}, ${creation});\n")
    endforeach()

    format_template("${template_names}")
    string(REPLACE ", " ",\n           [[maybe_unused]] " factory_parameters "[[maybe_unused]] ${factory_parameters}")
    # The struct has external linkage, so that a class in a header can contain it. The hash lets two libraries of one
    # program use the same NAME.
    string(MD5 hash "${declarations}")
    string(SUBSTRING "${hash}" 0 12 hash)
    clx_detail_get_namespace("${file}" namespace)
    escape_literal("${file}" file)
    set(names ${namespace})
    list(APPEND names ${functions} ${aliases} ${struct} ${factory})
    list(REMOVE_DUPLICATES names)
    suspend_macros("${names}" "/// The kernels of \"${file}\". Each function takes a program that was built from it.
namespace ${namespace} {

${declarations}inline namespace v${hash} {
/// All kernels of the file. They are empty after default construction.
${template_head}struct ${struct} {
${members}
    /// Creates every kernel of `program`, or returns the first error.
    static clx::result<${struct}>
    ${factory}(${factory_parameters}) {
        ${struct} created;
${assignments}        return created;
    }
};
} // namespace v${hash}

} // namespace ${namespace}
" code)
    set(${out} "${code}" PARENT_SCOPE)
endfunction()
