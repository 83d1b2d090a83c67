#include "../../tools/replay/override_selection.hpp"

#include <doctest/doctest.h>

TEST_CASE("select_overrides: keeps the sections that a program may call") {
    using clx::replay::select_overrides;
    const std::string overrides = "head\n// BEGIN min max\nbounds\n// END\n// BEGIN _rtn\nrounding\n// END\ntail";

    CHECK(select_overrides(overrides, "abs(x)") == "head\ntail\n");
    CHECK(select_overrides(overrides, "max(x, 1)") == "head\n// BEGIN min max\nbounds\n// END\ntail\n");
    CHECK(select_overrides(overrides, "convert_int_rtn(x)") == "head\n// BEGIN _rtn\nrounding\n// END\ntail\n");
    CHECK(select_overrides(overrides, "#define CONVERT(mode) convert_int_##mode") == overrides);
    CHECK(select_overrides(overrides, "# include \"common.h\"") == overrides);
}
