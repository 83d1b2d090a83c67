// Kernel signatures, and the resolved types of the names in them.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/dictionary.hpp>
#include <clx/detail/base/status.hpp>
#include <clx/detail/base/storage.hpp>
#include <clx/detail/memory/host_type.hpp>

#include <cstdint>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail {

/// The kind of an argument, or the kind that a parameter expects.
enum class argument_kind : unsigned char {
    unknown,
    value,
    pointer,
    local,
    image,
    sampler,
    pipe,
    queue,
    svm,
    null,
    already_set
};

/// How the type of a parameter's value, or of its elements, is written.
enum class type_form : unsigned char {
    /// void, a name that could not be resolved, or no signature.
    unknown,
    built_in,
    /// A typedef, an enum, `size_t` or an atomic type, which resolves to a built-in scalar or vector.
    alias,
    /// A struct, union or array.
    record
};

struct parameter {
    std::string_view type;
    std::string_view name;
    /// The user-defined part of `type`, if any: `real`, `struct s`, or for a typedef of a pointer all of `global
    /// pointer`.
    std::string_view user_type;
    argument_kind kind = argument_kind::unknown;
    type_form form = type_form::unknown;
    /// These describe the value or one element, after typedefs. A record has no scalar.
    scalar_descriptor scalar;
    unsigned width = 1;
    unsigned size = 0;
    unsigned alignment = 0;
    cl_mem_object_type image = 0;
    /// True for a pointer to `const` or to `constant` memory, and for a `read_only` image.
    bool is_read_only = false;
    /// The key of `user_type` in the program's type_table, if it is there. The keys of its members start with it.
    std::string_view type_key;

    /// Whether it is a scalar integer or an enum, passed by value.
    [[nodiscard]] CLX_DETAIL_HOT bool is_integer() const noexcept {
        return kind == argument_kind::value && width == 1 && (scalar.kind == 'i' || scalar.kind == 'u');
    }

    [[nodiscard]] CLX_DETAIL_HOT bool is_known() const noexcept {
        return form != type_form::unknown || image != 0 || kind == argument_kind::sampler ||
               kind == argument_kind::queue;
    }
};

/// The parameters of some kernels, as they were declared.
struct signature_table {
    /// A kernel's range in `parameters`.
    struct range {
        std::uint32_t first;
        std::uint32_t count;
    };
    /// Two indices into `strings`. A type is spelled as in OpenCL C: "global float*", "uint", "read_only image2d_t",
    /// "pipe int". A pointer to const starts with "const ".
    struct declaration {
        std::uint32_t type;
        std::uint32_t name;
    };

    dictionary<range> kernels;
    sequence<declaration> parameters;
    name_table strings;

    void add_parameter(std::string_view type, std::string_view name) noexcept;
    /// Adds the kernel `name`, whose parameters are the last `count` that were added.
    void add_kernel(std::string_view name, std::uint32_t count) noexcept;
    [[nodiscard]] bool failed() const noexcept;

    /// Fills `out` with the parameters of `kernel`, which then point into this table. They stay unknown unless the
    /// kernel has `out.size()` parameters.
    void get_parameters(std::string_view kernel, const array<parameter>& out) const noexcept;
};

/// The resolution of a user-defined type name. For a typedef of a pointer, it describes the pointee.
struct resolved_type {
    unsigned size = 0;
    unsigned alignment = 0;
    /// Set for a built-in scalar or vector. A record has no scalar.
    scalar_descriptor scalar;
    unsigned char width = 1;
    /// For a member: its name occurs in the source after a `.` or `->`.
    bool is_accessed = false;
    /// For a member: bytes from the start of the outermost struct.
    unsigned offset = 0;
};

/// Keyed by parameter::user_type. Each object of a linked program has its own types, so there the key is `kernel:type`.
///
/// The members of a struct follow it, each under its path: `body.mass`, `body.charges`, `body.charges[0]`,
/// `body.charges[0].id`. A path that ends in a dot means that the struct has further members, whose names are unknown.
using type_table = dictionary<resolved_type>;

/// In the order of the CL_MEM_OBJECT_* constants, from CL_MEM_OBJECT_IMAGE2D on.
inline constexpr const char* image_names[] = {"image2d", "image3d",       "image2d_array",
                                              "image1d", "image1d_array", "image1d_buffer"};

/// Fills `out` if all of `name` is a built-in scalar or vector type.
void parse_builtin(std::string_view name, parameter& out) noexcept;

/// Whether `name`, an identifier or `struct` and its tag, can only be a user-defined type.
bool is_user_type(std::string_view name) noexcept;

void parse_type(std::string_view type, parameter& out) noexcept;

/// Fills in the resolved type of `out`, a parameter of `kernel`, if its user-defined type is in `types`.
void resolve_type(const type_table& types, const char* kernel, parameter& out) noexcept;

/// Sets the size of a `size_t` or a similar type from `address_bits`. parse_type leaves it at 0.
void resolve_address_size(cl_uint address_bits, parameter& out) noexcept;

} // namespace detail
CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/program/signature.ipp>
#endif
