// The effects and the syntactic function of a single OpenCL C identifier.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/lexer.hpp>

#include <cstring>

CLX_DETAIL_BEGIN
namespace detail {

/// The possible effects of code, as bits. Code has the effects of every name that it uses.
namespace effect {
/// It can observe how a launch is divided into work-groups, or into several launches.
inline constexpr unsigned observes_work_groups = 1;
/// Work-items that differ only in dimension 1 or 2 may do different work, or accumulate side effects.
inline constexpr unsigned uses_other_dimensions = 2;
/// It has effects outside its buffers, or its results can vary.
inline constexpr unsigned unrepeatable = 4;
/// An unsupported construct has all three.
inline constexpr unsigned unknown = observes_work_groups | uses_other_dimensions | unrepeatable;
inline constexpr unsigned queries_id = 8;
/// It has a macro with a semicolon, which outside a function may declare a variable.
inline constexpr unsigned has_statement = 16;
} // namespace effect

/// The kinds of construct that have effects.
enum class construct_kind : unsigned char {
    none,

    // A built-in name. The first three are functions that take a dimension.
    global_id,
    group_id, ///< Or a local id.
    launch_size,
    work_group, ///< A barrier, local memory, or a required size.
    collective, ///< A linear id, or a function of a whole work-group or sub-group.
    work_dim,
    atomics,
    printf_call,
    pipes,
    volatile_memory,
    clock_reading,

    // Constructs that no single name implies.
    dimension_1,
    dimension_2,
    variable_dimension,  ///< A dimension that is not an integer literal.
    persistent_variable, ///< A `static` variable, or one at program scope.
    macro_statement,     ///< A semicolon in a macro.
    macro_declaration,   ///< A macro that is called outside any function.
    unmatched_brackets,  ///< They do not nest within a macro or a branch, which prevents partitioning.
    cpp,                 ///< C++ calls constructors and operators without naming them.

    // Unsupported constructs: the code may have any effect.
    unknown_name,
    redefined_id, ///< A macro has the name of a function that takes a dimension.
    // From here on, the compiler may also see names that are not in the source code.
    pasting,
    include,
    option,
    ambiguous_tokens ///< Compilers tokenize the code differently.
};

CLX_DETAIL_COLD inline unsigned get_effects(construct_kind kind) noexcept {
    switch (kind) {
    case construct_kind::none: return 0;
    case construct_kind::global_id: return effect::queries_id;
    case construct_kind::group_id: return effect::queries_id | effect::observes_work_groups;
    case construct_kind::launch_size:
    case construct_kind::work_group: return effect::observes_work_groups;
    case construct_kind::collective: return effect::observes_work_groups | effect::uses_other_dimensions;
    case construct_kind::work_dim:
    case construct_kind::dimension_1:
    case construct_kind::dimension_2:
    case construct_kind::variable_dimension: return effect::uses_other_dimensions;
    case construct_kind::atomics:
    case construct_kind::printf_call:
    case construct_kind::pipes: return effect::uses_other_dimensions | effect::unrepeatable;
    case construct_kind::volatile_memory:
    case construct_kind::clock_reading:
    case construct_kind::persistent_variable:
    case construct_kind::macro_declaration:
    case construct_kind::unmatched_brackets:
    case construct_kind::cpp: return effect::unrepeatable;
    case construct_kind::macro_statement: return effect::has_statement;
    default: return effect::unknown;
    }
}

/// The keywords that determine the form of a declaration.
enum class keyword : unsigned char {
    none,
    kernel,
    /// `KERNEL` or `KERNEL_API`, which an unresolved include may define as `kernel`.
    possible_kernel,
    void_type,
    built_in_type,
    tag, ///< `struct`, `union` or `enum`.
    type_definition,
    constant,
    static_storage,
    inlining,
    attribute
};

struct identifier_traits {
    construct_kind kind = construct_kind::none;
    keyword keyword_kind = keyword::none;
    /// It starts with two underscores, or with one and a capital.
    bool is_reserved = false;
    /// It has the prefix of a vendor's built-ins, as a variable `img_in` also does.
    bool has_vendor_prefix = false;

    [[nodiscard]] CLX_DETAIL_HOT bool takes_dimension() const noexcept {
        return kind >= construct_kind::global_id && kind <= construct_kind::launch_size;
    }
};

CLX_DETAIL_COLD inline identifier_traits classify_identifier(const char* identifier) noexcept {
    struct table_entry {
        const char* patterns;
        construct_kind kind;
        keyword keyword_kind = keyword::none;
    };
    static constexpr table_entry table[] = {
        {"get_global_id ", construct_kind::global_id},
        {"get_local_id get_group_id ", construct_kind::group_id},
        {"get_global_size get_global_offset get_local_size get_enqueued_local_size get_num_groups ",
         construct_kind::launch_size},
        {"local __local barrier work_group_barrier reqd_work_group_size work_group_size_hint ",
         construct_kind::work_group},
        {"get_global_linear_id get_local_linear_id wait_group_events ", construct_kind::collective},
        {"get_work_dim ", construct_kind::work_dim},
        {"atom_* atomic_* _Atomic ", construct_kind::atomics},
        {"printf ", construct_kind::printf_call},
        {"pipe read_pipe write_pipe ", construct_kind::pipes},
        {"volatile __volatile __volatile__ ", construct_kind::volatile_memory},
        {"clock clock64 clock_read_* ", construct_kind::clock_reading},
        {"kernel __kernel ", construct_kind::none, keyword::kernel},
        {"void ", construct_kind::none, keyword::void_type},
        {"char# uchar# short# ushort# int# uint# long# ulong# half# float# double# ", construct_kind::none,
         keyword::built_in_type},
        {"struct union enum ", construct_kind::none, keyword::tag},
        {"typedef ", construct_kind::none, keyword::type_definition},
        {"const constant __constant ", construct_kind::none, keyword::constant},
        {"static ", construct_kind::none, keyword::static_storage},
        {"inline __inline __inline__ ", construct_kind::none, keyword::inlining},
        {"__attribute__ __attribute ", construct_kind::none, keyword::attribute},
        // The reserved names that are known to be harmless.
        {"__global __private __generic __read_only __write_only __read_write __restrict __restrict__ __const "
         "__always_inline__ __aligned__ __packed__ __unused__ __typeof__ __typeof __alignof__ __func__ __FILE__ "
         "__LINE__ __VA_ARGS__ __OPENCL_* __opencl_c_* __ENDIAN_LITTLE__ __IMAGE_SUPPORT__ __FAST_RELAXED_MATH__ "
         "__EMBEDDED_PROFILE__ _Bool _Alignas _Alignof _Static_assert _Generic ",
         construct_kind::none},
        // Launches from the device, attributes that reach a function or memory by another name, and PoCL's variables.
        {"enqueue_kernel enqueue_marker get_default_queue ndrange_* kernel_exec asm alias weakref address_space "
         "opencl_local _cl_* _pocl_* _local_* _group_* _global_* _num_groups* _work_dim ",
         construct_kind::unknown_name}};
    const bool is_reserved =
        identifier[0] == '_' && (identifier[1] == '_' || (identifier[1] >= 'A' && identifier[1] <= 'Z'));
    for (const table_entry& entry : table)
        if (matches_pattern(identifier, entry.patterns)) return {entry.kind, entry.keyword_kind, is_reserved};
    if (is_reserved) return {construct_kind::unknown_name, keyword::none, true};
    const bool is_collective =
        std::strstr(identifier, "work_group") != nullptr || std::strstr(identifier, "sub_group") != nullptr;
    return {is_collective ? construct_kind::collective : construct_kind::none,
            matches_pattern(identifier, "KERNEL* ") ? keyword::possible_kernel : keyword::none, false,
            matches_pattern(identifier, "intel_* amd_* arm_* qcom_* img_* ")};
}

} // namespace detail
CLX_DETAIL_END
