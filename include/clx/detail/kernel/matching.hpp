// The rule that decides which arguments a kernel parameter accepts, and the messages for a mismatch. It depends on the
// resolved type, never on its spelling. docs/kernels.md has it as a table.
#pragma once

#include <clx/argument.hpp>
#include <clx/config.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/detail/memory/scalar_conversion.hpp>
#include <clx/detail/program/signature.hpp>

#include <cstring>

CLX_DETAIL_BEGIN
namespace detail {

/// Whether `type` is a scalar integer or an enum, passed by value.
CLX_DETAIL_HOT constexpr bool is_integer(const argument_type& type) noexcept {
    const char kind = type.element.scalar.kind;
    return type.kind == argument_kind::value && kind != 0 && kind != 'f' && type.element.width == 1;
}

/// Whether `actual` is an integer that is converted to the different integer type of `declared`.
CLX_DETAIL_HOT inline bool is_converted(const parameter& declared, const argument_type& actual) noexcept {
    const scalar_descriptor scalar = actual.element.scalar;
    return is_integer(actual) && declared.is_integer() &&
           (declared.scalar.kind != scalar.kind || declared.scalar.bytes != scalar.bytes);
}

/// Returns the storage width of `declared`: 4 for a 3-component vector.
CLX_DETAIL_HOT inline unsigned get_storage_width(const parameter& declared) noexcept {
    return declared.width == 3 ? 4 : declared.width;
}

/// False if clx knows the scalar types in `element`, and none of them is `scalar`.
CLX_DETAIL_NOINLINE inline bool may_contain(const host_type& element, scalar_descriptor scalar) noexcept {
    if (element.describe == nullptr) {
        const scalar_descriptor contained_scalar = element.scalar.kind != 0 ? element.scalar : element.part;
        return !contained_scalar.is_known() || has_same_representation(scalar, contained_scalar);
    }
    const struct_description& description = element.describe();
    for (std::size_t i = 0; i < description.members.size(); ++i)
        if (may_contain(description.members.data()[i].element, scalar)) return true;
    return false;
}

/// Compares the type of a value, or of the elements of memory. Those of a raw handle are unknown, and have size 0.
CLX_DETAIL_NOINLINE inline bool matches_element(const parameter& declared, const host_type& element) noexcept {
    if (declared.form == type_form::unknown || element.size == 0) return true;
    const bool is_memory = declared.kind == argument_kind::pointer || declared.kind == argument_kind::local;
    const bool is_struct = element.scalar.kind == 0;
    if (declared.form == type_form::record) return is_struct ? element.size == declared.size : is_memory;
    if (!is_memory) {
        const unsigned width = element.is_complex ? 2 : element.width;
        return (!is_struct || element.is_complex) && width == get_storage_width(declared) &&
               has_same_representation(declared.scalar, is_struct ? element.part : element.scalar);
    }
    if (element.scalar.kind == 'b') return true;
    return may_contain(element, declared.scalar) &&
           (is_struct ? element.size % declared.size == 0 : declared.width != 3 || element.width == 4);
}

/// Whether `declared` accepts arguments of type `actual`. The value of a converted integer and the members of a
/// described struct are checked separately.
CLX_DETAIL_NOINLINE inline bool matches_parameter(const parameter& declared, const argument_type& actual) noexcept {
    if (declared.kind == argument_kind::unknown) return true;
    switch (actual.kind) {
    case argument_kind::already_set: return true;
    case argument_kind::null: return declared.kind == argument_kind::pointer;
    case argument_kind::svm:
        return declared.kind == argument_kind::pointer && matches_element(declared, actual.element);
    case argument_kind::image:
        return declared.kind == argument_kind::image && (declared.image == 0 || declared.image == actual.image);
    case argument_kind::sampler:
    case argument_kind::queue:
        // A typedef of sampler_t or queue_t is reported as a value.
        return declared.kind == actual.kind || (declared.kind == argument_kind::value && !declared.scalar.is_known());
    default:
        return declared.kind == actual.kind &&
               (is_converted(declared, actual) || matches_element(declared, actual.element));
    }
}

/// The offset of the `size` least significant bytes in a 64-bit integer.
CLX_DETAIL_HOT inline std::size_t get_low_bytes_offset(std::size_t size) noexcept {
    return is_little_endian ? 0 : sizeof(std::uint64_t) - size;
}

/// Reads the integer of type `type` at `address`.
CLX_DETAIL_NOINLINE inline integer_value read_integer(scalar_descriptor type, const void* address) noexcept {
    std::uint64_t bits = 0;
    std::memcpy(reinterpret_cast<char*>(&bits) + get_low_bytes_offset(type.bytes), address, type.bytes);
    const unsigned sign_bit = (8U * type.bytes) - 1;
    const bool is_negative = type.kind == 'i' && (bits >> sign_bit) != 0;
    return {is_negative ? bits | (~std::uint64_t{0} << sign_bit) : bits, is_negative};
}

/// Returns `value` as it is passed to the driver. A converted integer is written to `storage`, to which the result then
/// points.
CLX_DETAIL_NOINLINE inline argument convert_argument(const parameter& declared, const argument_type& actual,
                                                     const argument& value, cl_ulong& storage) noexcept {
    if (!is_converted(declared, actual)) return value;
    storage = read_integer(actual.element.scalar, value.value).bits;
    return {reinterpret_cast<const char*>(&storage) + get_low_bytes_offset(declared.scalar.bytes),
            declared.scalar.bytes};
}

/// Appends ` is 'global real*' (float)`, if the type is known.
CLX_DETAIL_COLD inline void print_parameter(string_builder& out, const parameter& declared) noexcept {
    if (!declared.type.empty()) out.print(" is '%.*s'", get_print_length(declared.type), declared.type.data());
    if (declared.form != type_form::alias && declared.form != type_form::record) return;
    out.append(" (");
    print_element(out, {declared.scalar, static_cast<unsigned char>(declared.width), declared.size});
    out.append(")");
}

/// Appends the argument's type, such as `buffer<float>`.
CLX_DETAIL_COLD inline void print_argument(string_builder& out, const argument_type& actual) noexcept {
    // In the order of argument_kind.
    constexpr const char* names[] = {"",    "",        "buffer",     "local", "", "sampler", "pipe", "device_queue",
                                     "svm", "nullptr", "already_set"};
    const bool is_template = actual.kind != argument_kind::value && actual.element.size != 0;
    if (actual.class_name != nullptr)
        out.append(actual.class_name);
    else if (actual.kind == argument_kind::image)
        out.append(image_names[actual.image - CL_MEM_OBJECT_IMAGE2D]);
    else
        out.append(names[static_cast<int>(actual.kind)]);
    if (is_template) out.append("<");
    if (actual.element.part.is_known() && !actual.element.is_complex) {
        out.append("array of ");
        print_element(out, {actual.element.part});
        out.print(", %zu byte%s", actual.element.size, get_plural_suffix(actual.element.size));
    } else if (actual.element.size != 0) {
        print_element(out, actual.element);
    }
    if (is_template) out.append(">");
}

/// Appends what to pass instead, if the two types do not make that obvious.
CLX_DETAIL_COLD inline void print_advice(string_builder& message, const parameter& declared,
                                         const argument_type& actual) noexcept {
    const argument_kind kind = actual.kind == argument_kind::svm ? argument_kind::pointer : actual.kind;
    if (declared.kind != kind) {
        if (declared.kind == argument_kind::pointer && kind == argument_kind::value)
            message.append("; pass a clx::buffer");
        if (declared.kind == argument_kind::local) message.append("; pass a clx::local<T>(count)");
    } else if (declared.form == type_form::record) {
        message.print("; pass a struct of %u byte%s (clx::check_layout compares the members)", declared.size,
                      get_plural_suffix(declared.size));
    } else if (kind == argument_kind::value) {
        const unsigned width = get_storage_width(declared);
        const std::size_t size = std::size_t{declared.scalar.bytes} * width;
        if (size != actual.element.size)
            message.print(" (%zu byte%s, not %zu)", actual.element.size, get_plural_suffix(actual.element.size), size);
        // cl_half is an integer.
        message.append(declared.scalar.kind == 'f' && size == 2 ? "; pass a clx::" : "; pass a cl_");
        print_element(message, {declared.scalar, static_cast<unsigned char>(width), size});
    } else if (declared.width == 3 && may_contain(actual.element, declared.scalar)) {
        message.append("; a 3-component vector has the size of 4 components");
    }
    if (declared.kind == argument_kind::pointer && kind == argument_kind::pointer)
        message.append("; as<U>() reinterprets the memory, if that is intended");
}

} // namespace detail
CLX_DETAIL_END
