// The implementation of CLX_STRUCT, which builds a struct_description from a list of member names.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/memory/host_type.hpp>
#include <clx/detail/memory/struct_macros.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

CLX_DETAIL_BEGIN
namespace detail {

/// Fails a static_assert if OpenCL C cannot have a member of type `Member`. `NotMember` is the type of a name that is
/// not a member.
template <class Member, class NotMember>
constexpr bool validate_member() noexcept {
    using element = typename member_shape<Member>::element;
    constexpr bool is_pointer = std::is_pointer_v<element> || std::is_member_pointer_v<element>;
    static_assert(!std::is_same_v<Member, NotMember>, "clx: a name in CLX_STRUCT is not a member of the struct");
    static_assert(!is_pointer, "clx: a struct for a kernel cannot have a pointer as a member; store an index");
    static_assert(!std::is_same_v<element, bool>,
                  "clx: a struct for a kernel cannot have a bool as a member; use a cl_uchar or cl_int");
    static_assert(is_pointer || std::is_same_v<element, bool> || member_element<element>,
                  "clx: a member must be a scalar or vector that OpenCL has, an enum, an array, or a struct that an "
                  "earlier CLX_STRUCT describes");
    return true;
}

/// The members' types, and the first byte of each, in the order in which CLX_STRUCT names them.
template <class NotMember, class... Members>
struct member_sample {
    static_assert((validate_member<Members, NotMember>() && ...));
    unsigned char first_bytes[sizeof...(Members)];
};

inline unsigned char read_first_byte(const volatile void* object) noexcept {
    return *static_cast<const volatile unsigned char*>(object);
}

template <class Struct, class... Members>
concept packed_struct = ((alignof(Struct) < alignof(std::remove_reference_t<Members>)) || ...);

/// A bit-field does not bind to these references, so the compiler's error names it.
template <class Struct, class NotMember, class... Members>
    requires(!packed_struct<Struct, Members...>)
member_sample<NotMember, std::remove_cvref_t<Members>...> sample_members(Members&&... members) noexcept {
    return {{read_first_byte(&members)...}};
}

/// GCC binds a member of a packed struct only to a const reference, and then to a copy.
template <class Struct, class NotMember, class... Members>
    requires packed_struct<Struct, Members...>
CLX_DETAIL_MAY_BE_MISALIGNED member_sample<NotMember, Members...> sample_members(const Members&... members) noexcept {
    return {{read_first_byte(&members)...}};
}

/// Assigns the comma-separated `names` to `members`, and sorts them by offset.
/// It is a template so that a program without CLX_STRUCT does not compile the copies.
template <std::same_as<member_description> Member>
CLX_DETAIL_COLD void name_and_sort_members(Member* members, std::size_t count, std::string_view names) noexcept {
    for (std::size_t i = 0; i < count; ++i) {
        Member member = members[i];
        // The preprocessor leaves at most one space on each side of a comma.
        member.name = consume_until(names, ',');
        if (member.name.front() == ' ') member.name.remove_prefix(1);
        if (member.name.back() == ' ') member.name.remove_suffix(1);
        std::size_t position = i;
        for (; position != 0 && members[position - 1].offset > member.offset; --position)
            members[position] = members[position - 1];
        members[position] = member;
    }
}

/// `Reader` is CLX_STRUCT's class, which derives from `Struct`. Call this once for each.
///
/// A member's address may be that of a copy, so its offset comes from its contents: every byte of an object is set to
/// a part of its own offset, eight bits at a time, and each member's first byte is read back.
template <class Struct, class Reader, class NotMember, class... Members>
CLX_DETAIL_COLD struct_description describe_struct(std::string_view name, std::string_view member_names,
                                                   member_sample<NotMember, Members...> (Reader::*sample)()) noexcept {
    static_assert(plain_layout<Struct>,
                  "clx: CLX_STRUCT needs a plain struct: trivially copyable, and with no references or virtuals");
    static member_description members[] = {describe_member<member_shape<Members>>({}, 0)...};
    alignas(Reader) static unsigned char object[sizeof(Reader)];
    for (std::size_t unit = 1, remaining = sizeof object - 1; remaining != 0; unit *= 256, remaining /= 256) {
        for (std::size_t i = 0; i < sizeof object; ++i) object[i] = static_cast<unsigned char>(i / unit);
        const auto sampled = (static_cast<Reader*>(static_cast<void*>(object))->*sample)();
        for (std::size_t i = 0; i < sizeof...(Members); ++i) members[i].offset += sampled.first_bytes[i] * unit;
    }
    name_and_sort_members(members, sizeof...(Members), member_names);
    return {name, sizeof(Struct), alignof(Struct), members};
}

} // namespace detail
CLX_DETAIL_END
