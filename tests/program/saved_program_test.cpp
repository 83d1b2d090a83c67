#include "device.hpp"

#include <clx/detail/program/saved_program.hpp>
#include <clx/detail/program/saved_tables.hpp>

namespace saved_program_test {

inline constexpr const char* scale = "kernel void scale(global float* a, float by) { a[get_global_id(0)] *= by; }";
inline constexpr cl_int invalid_file = clx::errc::invalid_saved_program;

TEST_CASE("saved program: round trip keeps checks") {
    const test::temporary_directory directory;
    const auto first = directory / "größe 1.clx";
    test::require_ok(test::build_program(scale).save(first));
    test::require_ok(test::require_ok(clx::program::load(test::get_context(), first)).save(directory / "again"));
    for (const auto& path : {first, directory / "again"}) {
        auto kernel = test::require_ok(
            clx::kernel::create(test::require_ok(clx::program::load(test::get_context(), path)), "scale"));
        const clx::queue queue = test::create_queue();
        const auto data = test::create_buffer(std::vector<float>(4099, 1));
        CHECK(kernel.is_checked());
        test::expect_error(kernel.launch(queue, 2, data, 3), CL_INVALID_ARG_VALUE, {"'by'", "'float'", "int"});
        test::expect_error(kernel.launch(queue, {2, 2}, data, 3.0F), CL_INVALID_WORK_DIMENSION);
        test::require_ok(kernel.launch(queue, 4099, data, 3.0F));
        CHECK(test::require_ok(data.read(queue)) == std::vector<float>(4099, 3));
    }
    CHECK(std::distance(std::filesystem::directory_iterator(directory.path()), {}) == 2);
}

TEST_CASE("saved program: rejects invalid files") {
    const test::temporary_directory directory;
    const clx::program program = test::build_program(scale);
    test::require_ok(program.save(directory / "good"));
    const std::string valid_bytes = test::read_file(directory / "good");
    const auto load = [&](const std::string& bytes) {
        return clx::program::load(test::get_context(), directory.write("bad", bytes));
    };
    test::expect_error(load(""), invalid_file, {"bad", "not a saved program"});
    test::expect_error(load(scale), invalid_file, {"CLXPROG"});
    test::expect_error(load(valid_bytes.substr(0, valid_bytes.size() / 2)), invalid_file,
                       {"corrupt", std::to_string(valid_bytes.size() / 2)});
    test::expect_error(load(valid_bytes + "\n"), invalid_file, {std::to_string(valid_bytes.size() + 1)});
    for (std::size_t offset = 0; offset < valid_bytes.size(); offset += 1 + (offset / 8)) {
        std::string flipped = valid_bytes;
        flipped[offset] ^= 1;
        test::expect_error(load(flipped), invalid_file);
    }
    std::string newer = valid_bytes;
    newer[8] = 4;
    test::expect_error(load(newer), invalid_file, {"format version 4", "newer clx"});
    test::expect_error(clx::program::load(test::get_context(), directory / "none"), clx::errc::file_error, {"none"});
    test::expect_error(program.save(directory / "none/a"), clx::errc::file_error, {"none"});
}

TEST_CASE("saved program: device identity format") {
    const clx::device& device = test::get_device();
    std::string expected;
    for (const cl_uint query :
         std::array<cl_uint, 4>{CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_VERSION, CL_DRIVER_VERSION})
        expected += test::require_ok(device.info<std::string>(query)) + " | ";
    expected += test::require_ok(device.platform().info<CL_PLATFORM_NAME>()) + " | ";
    expected += test::require_ok(device.platform().info<CL_PLATFORM_VERSION>());
    clx::detail::string_builder identity;
    test::require_ok<void>(clx::detail::format_identity(device.get(), identity, {}));
    CHECK(std::string(identity.view()) == expected);
}

TEST_CASE("saved program: format version 1") {
    const std::string bytes = test::read_file(CLX_TEST_DATA "/format_1.clxprog");
    clx::detail::saved_program saved;
    test::require_ok<void>(clx::detail::decode_saved_program(bytes, "format_1", saved, {}));
    CHECK(bytes.starts_with(std::string("CLXPROG\n\1\0\0\0", 12)));
    CHECK(std::string(saved.signatures) == "scale\tglobal float*\ta\tfloat\tby\n");
    CHECK(std::string(saved.options) == " -cl-kernel-arg-info");
    CHECK(saved.flags == (3 | clx::detail::saved_no_const_flag));
    CHECK(saved.functions.empty());
    CHECK(saved.types.empty());
    CHECK(clx::detail::compute_checksum("123456789") == 0x995DC9BBDF1939FAU);

    // It was saved on Oclgrind, whose binaries do not depend on the machine.
    const auto program = clx::program::load(test::get_context(), CLX_TEST_DATA "/format_1.clxprog");
    if (!program)
        return test::expect_error(
            program, invalid_file,
            {"another device or driver", "Oclgrind", test::require_ok(test::get_device().info<CL_DEVICE_NAME>())});
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<float>({1, 2});
    test::require_ok(test::require_ok(clx::kernel::create(*program, "scale")).launch(queue, 2, data, 3.0F));
    CHECK(test::require_ok(data.read(queue)) == std::vector<float>{3, 6});
}

TEST_CASE("saved program: table round trip") {
    namespace detail = clx::detail;
    const std::string functions = "\nscale\t7\nsync\t4\nhelper\t0";
    const std::string signatures = "scale\tconst global real*\ta\treal\tby\nsync\nblur\tread_only image2d_t\ta\n";
    const std::string types = "\nreal\t4 4 float\nk:struct s\t48 16 \nglobal pointer\t16 16 uint3\nempty\t0 1 "
                              "\nk:struct s.a\t4 0 int\t0 1\nk:struct s.b[0]\t8 0 \t16 0";
    detail::program_state state;
    detail::decode_functions(functions, state.traits.functions);
    detail::decode_signatures(signatures, state.signatures);
    detail::decode_types(types, state.types);
    CHECK(state.traits.get_kernel_traits("scale").is_splittable);
    CHECK((state.traits.get_kernel_traits("sync").is_repeatable &&
           !state.traits.get_kernel_traits("sync").is_splittable));
    detail::string_builder written;
    detail::encode_functions(state.traits.functions, written);
    detail::encode_signatures(state.signatures, written);
    detail::encode_types(state.types, written);
    CHECK(std::string(written.view()) == functions + signatures + types);
}

TEST_CASE("saved program: format version 2") {
    const std::string bytes = test::read_file(CLX_TEST_DATA "/format_2.clxprog");
    clx::detail::saved_program saved;
    test::require_ok<void>(clx::detail::decode_saved_program(bytes, "format_2", saved, {}));
    CHECK(bytes.starts_with(std::string("CLXPROG\n\2\0\0\0", 12)));
    CHECK(std::string(saved.signatures) == "scale\tglobal real*\ta\treal\tby\nsync\n");
    CHECK(saved.flags == (6 | clx::detail::saved_no_const_flag));
    CHECK(std::string(saved.functions) == "\nscale\t7\nsync\t4");
    CHECK(std::string(saved.types) == "\nreal\t4 4 float");

    const auto program = clx::program::load(test::get_context(), CLX_TEST_DATA "/format_2.clxprog");
    if (!program) return test::expect_error(program, invalid_file, {"Oclgrind"});
    const clx::queue queue = test::create_queue();
    const auto data = test::create_buffer<float>({1, 2});
    auto kernel = test::require_ok(clx::kernel::create(*program, "scale"));
    test::expect_error(kernel.launch(queue, 2, data, 3), CL_INVALID_ARG_VALUE, {"'real' (float)"});
    test::require_ok(kernel.launch(queue, 2, data, 3.0F));
    CHECK(test::require_ok(data.read(queue)) == std::vector<float>{3, 6});
}

struct particle {
    float mass;
    cl_int counts[2];
};
CLX_STRUCT(particle, mass, counts)

struct reordered {
    cl_int counts[2];
    float mass;
};
CLX_STRUCT(reordered, counts, mass)

// The fixture was saved on Oclgrind from:
//   typedef struct { float mass; int counts[2]; } particle;
//   kernel void get_mass(global const particle* all, global float* out) { *out = all[get_global_id(0)].mass; }
TEST_CASE("saved program: format version 3") {
    const std::string bytes = test::read_file(CLX_TEST_DATA "/format_3.clxprog");
    clx::detail::saved_program saved;
    test::require_ok<void>(clx::detail::decode_saved_program(bytes, "format_3", saved, {}));
    CHECK(bytes.starts_with(std::string("CLXPROG\n\3\0\0\0", 12)));
    CHECK(std::string(saved.signatures) == "get_mass\tconst global particle*\tall\tglobal float*\tout\n");
    CHECK(saved.flags == 7);
    CHECK(std::string(saved.types) == "\nparticle\t12 4 \nparticle.mass\t4 0 float\t0 1\nparticle.counts\t8 0 \t4 0"
                                      "\nparticle.counts[0]\t4 0 int\t4 0");

    const auto program = clx::program::load(test::get_context(), CLX_TEST_DATA "/format_3.clxprog");
    if (!program) return test::expect_error(program, invalid_file, {"Oclgrind"});
    const clx::queue queue = test::create_queue();
    const auto out = test::create_buffer<float>({0});
    auto kernel = test::require_ok(clx::kernel::create(*program, "get_mass"));
    test::expect_error(kernel.launch(queue, 1, test::create_buffer<reordered>({{}}), out), clx::errc::layout_mismatch,
                       {"'counts'"});
    test::require_ok(kernel.launch(queue, 1, test::create_buffer<particle>({{5, {}}}), out));
    CHECK(test::require_ok(out.read_one(queue, 0)) == 5);
}

TEST_CASE("saved program: version 2 sizes and const qualifiers") {
    namespace detail = clx::detail;
    const test::temporary_directory directory;
    test::require_ok(test::build_program("typedef struct { float mass; int counts[2]; } particle;"
                                         "kernel void k(global const particle* all) {}")
                         .save(directory / "current"));
    const std::string current = test::read_file(directory / "current");
    detail::saved_program saved;
    test::require_ok<void>(detail::decode_saved_program(current, "current", saved, {}));
    saved.signatures = "k\tglobal particle*\tall\n";
    saved.types = "\nparticle\t12 4 ";
    detail::string_builder encoded;
    detail::encode_saved_program(saved, encoded);
    std::string bytes(encoded.view().substr(0, encoded.size() - 8));
    bytes[8] = 2;
    detail::string_builder checksum;
    detail::append_integer(checksum, detail::compute_checksum(bytes), 8);

    // Saving it again must not claim that no pointer is const.
    test::require_ok(
        test::require_ok(clx::program::load(test::get_context(), directory.write("old", bytes.append(checksum.view()))))
            .save(directory / "again"));
    for (const char* const name : {"old", "again"}) {
        auto kernel = test::require_ok(
            clx::kernel::create(test::require_ok(clx::program::load(test::get_context(), directory / name)), "k"));
        test::require_ok(kernel.set_arg(0, test::create_buffer<reordered>({{}})));
        test::expect_error(kernel.set_arg(0, test::create_buffer<std::array<float, 6>>({{}})), CL_INVALID_ARG_VALUE,
                           {"12 bytes"});
        const auto qualifiers = kernel.info<CL_KERNEL_ARG_TYPE_QUALIFIER>(0);
        CHECK(detail::handle_access::get_metadata(kernel).state->parameters[0].is_read_only ==
              ((qualifiers.value_or(0) & CL_KERNEL_ARG_TYPE_CONST) != 0));
    }
}

} // namespace saved_program_test
