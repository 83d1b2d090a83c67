#include "support.hpp"

#include <clx/detail/base/dictionary.hpp>

#include <string>
#include <utility>

namespace containers_test {

namespace detail = clx::detail;

TEST_CASE("sequence: growth, append and move preserve elements") {
    detail::sequence<std::uint64_t> first;
    detail::sequence<std::uint64_t> second;
    for (std::uint64_t i = 0; i < 1001; ++i) REQUIRE((i < 3 ? first : second).push(i));
    second.pop();
    first.append(second);
    first.append({});
    const detail::sequence<std::uint64_t> joined = std::move(first);
    REQUIRE(joined.size() == 1000);
    for (std::uint32_t i = 0; i < joined.size(); ++i) REQUIRE(joined[i] == i);
    CHECK(joined.back() == 999);
    CHECK_FALSE(joined.failed());
}

TEST_CASE("dictionary: named and unnamed records") {
    detail::dictionary<int> table;
    CHECK(table.find("none") == 0);
    for (int i = 0; i < 500; ++i) {
        table[table.add(std::to_string(i))] = i;
        table[table.add({})] = -1;
    }
    for (int i = 0; i < 500; ++i) {
        const std::string name = std::to_string(i);
        REQUIRE(table[table.find(name)] == i);
        REQUIRE(table.add(name) == table.find(name));
        REQUIRE(std::string(table.name(table.find(name))) == name);
    }
    CHECK(table.size() == 1000);
    CHECK(table.find("") == 0);
    CHECK(table.name(0).empty());
    CHECK_FALSE(table.failed());
}

} // namespace containers_test
