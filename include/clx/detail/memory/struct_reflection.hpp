// Builds the struct_description of a plain struct by C++26 reflection. host_type.hpp includes this file at its end.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/host_type.hpp> // NOLINT(misc-header-include-cycle): to compile standalone

#ifdef __cpp_lib_reflection

#include <cstddef>
#include <meta>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

/// Returns the data members of the standard-layout class `type`, which may all be in one of its bases. The list is
/// empty if a member or its base is not public, or if a member is a bit-field or has no name or no size.
consteval std::vector<std::meta::info> get_plain_members(std::meta::info type) {
    const auto access = std::meta::access_context::unchecked();
    std::vector<std::meta::info> members = std::meta::nonstatic_data_members_of(type, access);
    for (const std::meta::info member : members)
        if (!std::meta::is_public(member) || std::meta::is_bit_field(member) || !std::meta::has_identifier(member) ||
            std::meta::is_unbounded_array_type(std::meta::type_of(member)))
            return {};
    for (const std::meta::info base : std::meta::bases_of(type, access))
        if (members.empty() && std::meta::is_public(base)) members = get_plain_members(std::meta::type_of(base));
    return members;
}

/// Returns the name of the class `type`, with its template arguments if it has any.
consteval std::string_view get_struct_name(std::meta::info type) {
    if (std::meta::has_template_arguments(type)) return std::meta::display_string_of(type);
    return std::meta::has_identifier(type) ? std::meta::identifier_of(type) : "unnamed";
}

template <class Struct>
inline constexpr auto plain_members = std::define_static_array(get_plain_members(^^Struct));

template <class Struct>
using member_indices = std::make_index_sequence<plain_members<Struct>.size()>;

/// It is not an alias, because GCC 16 cannot merge an included alias that has a splice with the module's.
template <class Struct, std::size_t Index>
struct member_shape_at : member_shape<std::remove_cv_t<typename[:std::meta::type_of(plain_members<Struct>[Index]):]>> {
};

template <class Struct, std::size_t... Index>
consteval bool has_valid_members(std::index_sequence<Index...> /*indices*/) {
    return sizeof...(Index) != 0 && (member_element<typename member_shape_at<Struct, Index>::element> && ...);
}

template <class T>
consteval bool is_reflectable() {
    if constexpr (derivable_class<T> && plain_layout<T> && !complex_type<T> && !array_type<T>)
        return has_valid_members<T>(member_indices<T>());
    else
        return false;
}

template <class Struct, class Indices = member_indices<Struct>>
struct reflected_description;

template <class Struct, std::size_t... Index>
struct reflected_description<Struct, std::index_sequence<Index...>> {
    static constexpr member_description members[] = {describe_member<member_shape_at<Struct, Index>>(
        std::meta::identifier_of(plain_members<Struct>[Index]),
        static_cast<std::size_t>(std::meta::offset_of(plain_members<Struct>[Index]).bytes))...};
    static constexpr struct_description value{get_struct_name(^^Struct), sizeof(Struct), alignof(Struct), members,
                                              true};

    static const struct_description& get() noexcept { return value; }
};

template <class Struct>
struct reflection_registration {
    reflection_registration() noexcept { reflected_describer<Struct> = &reflected_description<Struct>::get; }
};

/// The priority is the first that a program may use, so that a launch in a static initializer sees the description.
template <class Struct>
[[gnu::init_priority(101)]] inline const reflection_registration<Struct> registration;

template <class T>
constexpr void register_reflection() noexcept {
    if constexpr (reflected_struct<T>) static_cast<void>(&registration<T>);
}

} // namespace detail
CLX_DETAIL_END

#endif
