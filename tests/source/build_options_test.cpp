#include "support.hpp"

#include <clx/detail/source/build_options.hpp>

#include <string>
#include <string_view>

namespace build_options_test {

using clx::detail::option_kind;
using clx::detail::option_reader;

/// Returns "flag:value|" for each of `options`.
std::string format_values(std::string_view options) {
    std::string values;
    for (option_reader reader(options); reader.next() != option_kind::end;) {
        if (reader.flag != '\0') values += {reader.flag, ':'};
        values.append(reader.value.view()) += '|';
    }
    return values;
}

TEST_CASE("build_options: flags, operands and quotes") {
    CHECK(format_values({}).empty());
    CHECK(format_values(" -w\t-DA=1 -D B\n-U C -Idir -I -D") == "-w|D:A=1|D:B|U:C|I:dir|I:-D|");
    CHECK(format_values("-I \"a b\" \"-DX=1 -w\" -DS=\\\"s\\\" -Ia\\ b") == "I:a b|D:X=1 -w|D:S=\"s\"|I:a b|");
    CHECK(format_values("-IC:\\dir\r\n-D \"A=1\n2\" -D") == "I:C:\\dir|D:A=1 2|D:|");
    CHECK(format_values("-DA=\"open -w\\") == "D:A=open -w\\|");
}

TEST_CASE("build_options: original spelling") {
    std::string spellings;
    for (option_reader reader(" -Werror  -I  \"a b\"\t-DS=\\\"s\\\" "); reader.next() != option_kind::end;)
        spellings.append(reader.get_spelling()) += '|';
    CHECK(spellings == "-Werror|-I  \"a b\"|-DS=\\\"s\\\"|");
}

TEST_CASE("build_options: classification") {
    CHECK(option_reader("-D A").next() == option_kind::macro);
    CHECK(option_reader("-cl-std=CL3.0").next() == option_kind::harmless);
    CHECK(option_reader("-cl-std=CL1.1").next() == option_kind::old_language);
    CHECK(option_reader("-cl-std=CLC++").next() == option_kind::other_language);
    for (const std::string option : {"-D", "-D \"A\"", "\"-D\" A", "-DA='a'", "-DA\r", "-UA", "-I -w", "\"-w\""}) {
        INFO(option);
        CHECK(option_reader(option).next() == option_kind::unknown);
    }
}

} // namespace build_options_test
