#include "support.hpp"

#include <clx/extras/detail/external_source.hpp>
#include <clx/extras/detail/kernel_analysis.hpp>

#include <filesystem>
#include <string>

namespace external_source_test {

namespace detail = clx::detail;

std::string format_include_option(const std::filesystem::path& directory) {
    const std::u8string path = directory.generic_u8string();
    return " -I \"" + std::string(path.begin(), path.end()) + "\"";
}

TEST_CASE("external_source: -I includes are expanded and mapped") {
    const test::temporary_directory directory;
    directory.write("a b/outer.h", "#pragma once\n#include \"sub/inner.h\"\n");
    directory.write("a b/sub/inner.h", "\nvoid f(void) { barrier(0); }\n");
    directory.write("second/outer.h", "shadowed\n");
    const std::string options =
        "-DN=1" + format_include_option(directory / "a b") + format_include_option(directory / "second");
    detail::program_source program;
    REQUIRE(detail::read_external_source(
        "#include <outer.h>\n#include \"outer.h\"\n#define N 2\nkernel void k(void) { f(); printf(\"\"); }", options,
        program));
    CHECK(program.options.view() == options);
    CHECK(program.code.view().find("shadowed") == std::string_view::npos);
    CHECK(program.code.view().find("#define N 2") != std::string_view::npos);
    CHECK_FALSE(program.analysis.may_read_files());

    const detail::kernel_analysis kernel(&program, "k");
    REQUIRE(kernel.get_constructs().size() == 2);
    CHECK(kernel.explain(kernel.get_constructs()[0]).ends_with("a b/sub/inner.h:2"));
    CHECK(kernel.explain(kernel.get_constructs()[1]).ends_with("<string>:4"));
}

TEST_CASE("external_source: unresolved includes are unsupported constructs") {
    const test::temporary_directory directory;
    directory.write("cycle.h", "#include \"cycle.h\"\n");
    for (const std::string code : {"#include <missing.h>\n", "#include NAME\n", "#include <cycle.h>\n"}) {
        INFO(code);
        detail::program_source program;
        REQUIRE(detail::read_external_source(code, format_include_option(directory.path()), program));
        CHECK(program.code.view().ends_with(code));
        CHECK(program.analysis.has_construct(detail::construct_kind::include));
        CHECK_FALSE(program.analysis.has_construct(detail::construct_kind::option));
    }
    detail::program_source program;
    REQUIRE(detail::read_external_source("", "-include a.h", program));
    CHECK(program.analysis.has_construct(detail::construct_kind::option));
}

} // namespace external_source_test
