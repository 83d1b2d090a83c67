# The encoding of names in CMake lists and in C++, for the configure and build steps of clx_embed_kernels.
include_guard(GLOBAL)

# Percent-encodes the characters of `variable` that a list would misparse. Every list of paths, defines or options holds
# encoded elements.
function(clx_detail_encode variable)
    string(REPLACE "%" "%25" value "${${variable}}")
    string(REPLACE ";" "%3B" value "${value}")
    string(REPLACE "[" "%5B" value "${value}")
    string(REPLACE "]" "%5D" value "${value}")
    string(REPLACE "\\" "%5C" value "${value}")
    set(${variable} "${value}" PARENT_SCOPE)
endfunction()

# Reverses clx_detail_encode.
function(clx_detail_decode variable)
    string(REPLACE "%5C" "\\" value "${${variable}}")
    string(REPLACE "%5D" "]" value "${value}")
    string(REPLACE "%5B" "[" value "${value}")
    string(REPLACE "%3B" ";" value "${value}")
    string(REPLACE "%25" "%" value "${value}")
    set(${variable} "${value}" PARENT_SCOPE)
endfunction()

# Appends `_` to the identifier in `variable` if C++ cannot use it: a keyword, a name that is always a macro, or the
# name of one of OpenCL's host types.
function(clx_detail_avoid_keyword variable)
    set(reserved
        alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class
        co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
        contract_assert decltype default delete do double dynamic_cast else enum explicit export extern false float for
        friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
        protected public register reinterpret_cast requires return short signed sizeof static static_assert static_cast
        struct switch template this thread_local throw true try typedef typeid typename typeof union unsigned using
        virtual void volatile wchar_t while xor xor_eq
        assert defined errno linux offsetof stderr stdin stdout unix EOF NULL)
    set(name "${${variable}}")
    list(FIND reserved "${name}" index)
    if(index GREATER -1 OR name MATCHES "^cl_(u?(char|short|int|long)|half|float|double)[0-9]*$")
        set(${variable} "${name}_" PARENT_SCOPE)
    endif()
endfunction()

# Sets `out` to the namespace for the kernels of `file`: its name without the directory and the last extension.
function(clx_detail_get_namespace file out)
    cmake_path(GET file STEM LAST_ONLY name)
    string(MAKE_C_IDENTIFIER "${name}" name)
    clx_detail_avoid_keyword(name)
    # The generated header uses these three itself.
    string(REGEX REPLACE "^(clx|load|std)$" "\\1_" name "${name}")
    set(${out} "${name}" PARENT_SCOPE)
endfunction()
