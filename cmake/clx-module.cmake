# The targets for `import clx;`.

# Adds clx::module and clx::module_dynamic, which provide the module in `source_directory`. Further arguments are passed
# to add_library.
#
# The targets are imported, so CMake compiles the module's interface only for a target that links one, with that
# target's standard and options. The interface has no object code: the definitions come from clx::compiled and
# extras.cpp.
function(clx_detail_add_module_targets source_directory)
    cmake_path(NORMAL_PATH source_directory)
    # CMake passes a target's options to the interface, but not its definitions, so this repeats those that affect
    # clx's types as options.
    set(settings "^(CL_(HPP_)?TARGET_OPENCL_VERSION|CLX_RUNTIME_LOADING|_GLIBCXX_|_LIBCPP_)")
    set(options "$<LIST:TRANSFORM,$<FILTER:$<TARGET_PROPERTY:COMPILE_DEFINITIONS>,INCLUDE,${settings}>,PREPEND,-D>")
    foreach(variant "module;compiled" "module_dynamic;compiled_dynamic")
        list(POP_FRONT variant name definitions)
        add_library(clx::${name} INTERFACE IMPORTED ${ARGN})
        target_sources(clx::${name} INTERFACE FILE_SET CXX_MODULES BASE_DIRS "${source_directory}"
                                              FILES "${source_directory}/clx.cppm")
        target_sources(clx::${name} INTERFACE "${source_directory}/extras.cpp")
        target_compile_definitions(clx::${name} INTERFACE CLX_SEPARATE_EXTRAS)
        target_link_libraries(clx::${name} INTERFACE clx::${definitions})
        target_compile_options(clx::${name} INTERFACE "${options}")
        set_target_properties(clx::${name} PROPERTIES IMPORTED_CXX_MODULES_COMPILE_FEATURES cxx_std_20
                                                      IMPORTED_CXX_MODULES_COMPILE_DEFINITIONS CLX_SEPARATE_EXTRAS
                                                      IMPORTED_CXX_MODULES_LINK_LIBRARIES clx::${definitions})
    endforeach()
endfunction()
