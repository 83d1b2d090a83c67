/// \file
/// Typed queries.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/query.hpp>
#include <clx/result.hpp>

#include <concepts>
#include <string_view>
#include <utility>

CLX_DETAIL_BEGIN

/// The type that `info<Name>()` returns.
template <cl_uint Name>
using info_type = typename detail::query_result<detail::find_query(Name).type>::type;

/// The types that a query can be read as: a scalar, `std::string`, or a `std::vector` or `std::array` of scalars.
template <class T>
concept info_value = detail::is_query_result<T>;

/// The `info` functions that every object has. `Kind` and `SecondKind` are the kinds of query that it accepts.
template <class Derived, detail::query_kind Kind, detail::query_kind SecondKind = Kind>
class queryable {
public:
    /// Reads the core query `Name` as its own type: `device.info<CL_DEVICE_NAME>()`. A handle in a result is raw and
    /// borrowed.
    template <cl_uint Name>
    [[nodiscard]] result<info_type<Name>> info(source_location location = source_location::current()) const {
        constexpr detail::query_kind kind = detail::get_query_kind<Name, Kind, SecondKind>();
        return detail::read_query_result<info_type<Name>>(make_info_target(kind), Name, location);
    }

    /// Reads the query `param`, which may be a vendor's, as a `T`. A `T` of the wrong size or kind is an error.
    template <info_value T>
    [[nodiscard]] result<T> info(cl_uint param, source_location location = source_location::current()) const {
        return detail::read_query_result_as<T>(
            make_info_target(detail::find_query(param).object == SecondKind ? SecondKind : Kind), param, location);
    }

    /// Calls `visit(name, info<NAME>())` for each core query that `info<NAME>()` takes, as for a bug report.
    template <std::invocable<std::string_view, result<cl_uint>> Visitor>
    void for_each_info(Visitor visit, source_location location = source_location::current()) const {
        [&]<std::size_t... Row>(std::index_sequence<Row...>) {
            (visit_row<Row>(visit, location), ...);
        }(std::make_index_sequence<std::size(detail::query_table)>());
    }

private:
    friend Derived;
    queryable() noexcept = default;

    [[nodiscard]] detail::info_target make_info_target(detail::query_kind kind) const noexcept {
        const auto& object = *static_cast<const Derived*>(this);
        detail::info_target target{kind, object.get()};
        if constexpr (SecondKind == detail::query_kind::pipe) target.get_info_function = Derived::get_newer_info;
        return target;
    }

    template <std::size_t Row, class Visitor>
    void visit_row(Visitor& visit, source_location location) const {
        constexpr detail::query_row row = detail::query_table[Row];
        if constexpr (row.object == Kind || row.object == SecondKind)
            visit(std::string_view(row.name), info<row.value>(location));
    }
};

CLX_DETAIL_END
