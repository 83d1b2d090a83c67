#include "device.hpp"

#include <clx/extras/cache.hpp>
#include <clx/extras/detail/kernel_analysis.hpp>

#include <array>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

#ifdef __linux__
#include <csignal>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace cache_test {

namespace fs = std::filesystem;
using counts = std::array<std::size_t, 3>; // hits, misses, uncached

constexpr const char* store_source = "kernel void store(global int* out) { out[get_global_id(0)] = VALUE; }\n";

clx::source make_source(int value) {
    return clx::source(store_source).define("VALUE", value);
}

/// Builds `code` through `cache`, and returns the value that its kernel stores.
int run_kernel(const clx::program_cache& cache, const clx::source& code, std::string_view options = {}) {
    const auto queue = test::create_queue();
    const auto out = test::create_buffer(std::vector<int>{-1});
    auto kernel = test::require_ok(
        clx::kernel::create(test::require_ok(cache.build(test::get_context(), code, options)), "store"));
    test::require_ok(kernel.launch(queue, 1, out));
    return test::require_ok(out.read(queue))[0];
}

counts get_counts(const clx::program_cache& cache) {
    return {cache.stats().hits, cache.stats().misses, cache.stats().uncached};
}

std::vector<fs::path> list_files(const fs::path& directory) {
    return {fs::directory_iterator(directory), fs::directory_iterator()};
}

struct fixture {
    test::temporary_directory root;
    fs::path directory = root / "caché dir/programs";
    clx::program_cache cache = test::require_ok(clx::program_cache::open(directory.parent_path()));
};

std::string get_key(const clx::source& code, std::string_view options = {}) {
    clx::detail::program_source input;
    return test::require_ok(clx::detail::compute_cache_key(test::get_context(), code, options, input, {}));
}

TEST_CASE("cache: SHA-256 test vectors") {
    const auto digest = [](std::string_view bytes) {
        clx::detail::sha256 hash;
        hash.update(bytes.substr(0, bytes.size() / 3));
        hash.update(bytes.substr(bytes.size() / 3));
        return hash.get_hex_digest();
    };
    CHECK(digest("") == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    CHECK(digest("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    CHECK(digest("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq") ==
          "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
    CHECK(digest(std::string(1000000, 'a')) == "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

TEST_CASE("cache: includes left to the driver disable caching") {
    const fixture env;
    const auto main = env.root.write("main.cl", std::string("#include \"a.h\"\n#include \"b.h\"\n") + store_source);
    env.root.write("a.h", "#ifndef A_H\n#define A_H\n#include \"b.h\"\n#endif\n");
    env.root.write("b.h", "#ifndef B_H\n#define B_H\n#define VALUE 1\n#endif\n");
    const clx::source tree = test::require_ok(clx::source::load(main));
    CHECK_FALSE(get_key(tree).empty());
    CHECK(get_key(tree, "-DA_H").empty());
}

TEST_CASE("cache: hit keeps results and checks") {
    const fixture env;
    CHECK(run_kernel(env.cache, make_source(1)) == 1);
    CHECK(get_counts(env.cache) == counts{0, 1, 0});
    const auto reopened = test::require_ok(clx::program_cache::open(env.directory.parent_path()));
    CHECK(run_kernel(reopened, make_source(1)) == 1);
    auto kernel = test::require_ok(
        clx::kernel::create(test::require_ok(reopened.build(test::get_context(), make_source(1))), "store"));
    CHECK(get_counts(reopened) == counts{2, 0, 0});

    const auto queue = test::create_queue();
    test::expect_error(kernel.launch(queue, {1, 2}, test::create_buffer(std::vector<int>(1))),
                       CL_INVALID_WORK_DIMENSION);
    CHECK(kernel.is_checked() == test::create_kernel(make_source(1), "store").is_checked());
    if (kernel.is_checked())
        test::expect_error(kernel.launch(queue, 1, test::create_buffer(std::vector<float>(1))), CL_INVALID_ARG_VALUE,
                           {"'out'"});
}

TEST_CASE("cache: hit keeps resolved types") {
    const fixture env;
    // Only a second build finds the name in the macro.
    const char* const source_code = "typedef float real; typedef uint index_t;\n"
                                    "#define SET(name, T) kernel void name(global T* out) { out[0] = 7; }\n"
                                    "kernel void set_real(global real* out) { out[0] = 7; }\n"
                                    "SET(set_index, index_t)\n";
    test::require_ok(env.cache.build(test::get_context(), source_code));
    const auto hit = test::require_ok(env.cache.build(test::get_context(), source_code));
    CHECK(get_counts(env.cache) == counts{1, 1, 0});
    CHECK(test::require_ok(clx::kernel::create_all(hit)).size() == 2);
    CHECK(test::require_ok(clx::kernel::create(hit, "set_index")).is_checked());
    auto set_real = test::require_ok(clx::kernel::create(hit, "set_real"));
    test::expect_error(set_real.launch(test::create_queue(), 1, test::create_buffer(std::vector<double>(1))),
                       CL_INVALID_ARG_VALUE, {"global real*", "(float)", "buffer<double>"});
}

TEST_CASE("cache: hit keeps source locations") {
    const fixture env;
    env.root.write("types.h", "#ifndef __OPENCL_VERSION__\n#include <cstdint>\n#endif\n#define JOIN(a, b) a##b\n");
    const auto code = test::require_ok(clx::source::load(
        env.root.write("report.cl", "#include \"types.h\"\nkernel void joins(global int* a) { JOIN(a, ) [0] = 1; }\n"
                                    "kernel void report(global int* a) {\n    printf(\"%d\", *a);\n}\n")));
    for (int round = 0; round < 2; ++round) {
        const clx::program built =
            test::require_ok(env.cache.build(test::get_context(), clx::source(code).define("N", 1)));
        const auto get_skip_reason = [&](const char* name) {
            const clx::detail::kernel_analysis kernel(*clx::detail::handle_access::get_metadata(built).state, name);
            const clx::detail::reachable_construct* const first_cause =
                kernel.find_first_with_effects(clx::detail::effect::unrepeatable);
            return first_cause != nullptr ? kernel.explain(*first_cause) : "";
        };
        CHECK(get_skip_reason("joins").find("##") != std::string::npos);
        CHECK(get_skip_reason("joins").ends_with("types.h:4"));
        CHECK(get_skip_reason("report").find("printf") != std::string::npos);
        CHECK(get_skip_reason("report").ends_with("report.cl:4"));
    }
    CHECK(get_counts(env.cache) == counts{1, 1, 0});
}

TEST_CASE("cache: key covers defines and options and includes") {
    const fixture env;
    CHECK(run_kernel(env.cache, make_source(1)) == 1);
    CHECK(run_kernel(env.cache, make_source(2)) == 2);
    CHECK(run_kernel(env.cache, store_source, "-DVALUE=3") == 3);
    CHECK(run_kernel(env.cache, store_source, "-D VALUE=4 -cl-mad-enable") == 4);
    const fs::path file = env.root.write("main.cl", std::string("#include \"value.h\"\n") + store_source);
    for (const int value : {5, 6, 5}) {
        env.root.write("value.h", "#define VALUE " + std::to_string(value));
        CHECK(run_kernel(env.cache, test::require_ok(clx::source::load(file))) == value);
    }
    CHECK(get_counts(env.cache) == counts{1, 6, 0});
}

TEST_CASE("cache: file access or time macros disable caching") {
    for (const char* options : {"-I.", "-I .", "-include x.h", "@file", "-DA=__TIME__", "-D A=__DATE__", "-DA=\"1 2\"",
                                "-DA=__has_include", "-DA=1 -imacros x.h", "-x spir"}) {
        CAPTURE(std::string(options));
        CHECK(get_key(store_source, options).empty());
    }
    for (const char* code : {"#include <x.h>\n", "#if __has_include(<x.h>)\n#endif\n", "__TIMESTAMP__", "__DA\\\nTE__",
                             "#define J(a, b) a##b\nJ(__TI, ME__)"}) {
        CAPTURE(std::string(code));
        CHECK(get_key(code).empty());
    }
    CHECK_FALSE(get_key("// __DATE__\n#define J(a, b) a##b\n__kernel", " -w\t-Werror -cl-std=CL1.2 ").empty());
    CHECK_FALSE(get_key(store_source, "-g -Wall -O2 -Wno-unused").empty());
    CHECK(get_key("#ifdef __cplusplus\n#include <x.h>\n#endif\n", "-cl-std=CLC++").empty());
    CHECK(get_key("a", "-DA") != get_key("a-DA"));

    const fixture env;
    CHECK(run_kernel(env.cache, clx::source(store_source).define("VALUE", "sizeof(__TIME__)")) == 9);
    CHECK(get_counts(env.cache) == counts{0, 0, 1});
    CHECK(list_files(env.directory).empty());
}

TEST_CASE("cache: failed build creates no entry") {
    const fixture env;
    test::expect_error(env.cache.build(test::get_context(), store_source), CL_BUILD_PROGRAM_FAILURE, {"VALUE"});
    test::expect_error(env.cache.build(clx::context(), store_source), CL_INVALID_CONTEXT);
    test::expect_error(env.cache.build(test::get_context(), make_source(1).define("1bad")), clx::errc::invalid_source);
    test::expect_error(clx::program_cache::open(std::string("a\0b", 3)), clx::errc::file_error, {"NUL"});
    CHECK(list_files(env.directory).empty());
}

TEST_CASE("cache: corrupt entry is rebuilt") {
    const fixture env;
    CHECK(run_kernel(env.cache, make_source(1)) == 1);
    const fs::path entry = list_files(env.directory).at(0);
    const std::string valid_bytes = test::read_file(entry);
    std::string flipped = valid_bytes;
    flipped[valid_bytes.size() / 2] ^= 1;
    for (const std::string& corrupt_bytes : {std::string(), valid_bytes.substr(0, valid_bytes.size() - 1), flipped}) {
        std::ofstream(entry, std::ios::binary) << corrupt_bytes;
        CHECK(run_kernel(env.cache, make_source(1)) == 1);
    }
    CHECK(run_kernel(env.cache, make_source(1)) == 1);
    CHECK(get_counts(env.cache) == counts{1, 4, 0});
}

TEST_CASE("cache: removed or unusable directory") {
    const fixture env;
    fs::remove_all(env.directory.parent_path());
    CHECK(run_kernel(env.cache, make_source(1)) == 1);
    CHECK(get_counts(env.cache) == counts{0, 1, 0});

    const auto unusable = test::require_ok(clx::program_cache::open(env.root.write("file", "") / "below"));
    CHECK(std::string(unusable.directory().c_str()).empty());
    CHECK(run_kernel(unusable, make_source(1)) == 1);
    CHECK(get_counts(unusable) == counts{0, 0, 1});
    CHECK(run_kernel(clx::program_cache(), make_source(1)) == 1);
}

TEST_CASE("cache: LRU eviction") {
    const fixture env;
    const auto get_entry_path = [&](int value) { return env.directory / (get_key(make_source(value)) + ".clxp"); };
    const auto set_age = [](const fs::path& file, int hours) {
        fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(hours));
    };
    for (const int value : {1, 2}) test::require_ok(env.cache.build(test::get_context(), make_source(value)));
    const fs::path abandoned = fs::path(get_entry_path(1)) += ".0123.tmp";
    fs::copy_file(get_entry_path(1), abandoned);
    fs::copy_file(get_entry_path(1), env.directory / "notes.txt");
    set_age(abandoned, 4);
    set_age(env.directory / "notes.txt", 4);
    set_age(get_entry_path(1), 3);
    set_age(get_entry_path(2), 2);

    const auto limited = test::require_ok(
        clx::program_cache::open(env.directory.parent_path(), fs::file_size(get_entry_path(1)) * 5 / 2));
    for (const int value : {1, 3}) test::require_ok(limited.build(test::get_context(), make_source(value)));
    CHECK((fs::exists(get_entry_path(1)) && fs::exists(get_entry_path(3)) && fs::exists(env.directory / "notes.txt")));
    CHECK(list_files(env.directory).size() == 3);
}

TEST_CASE("cache: concurrent threads") {
    SKIP_UNLESS(!test::is_driver("Oclgrind"), "Oclgrind is not thread-safe");
    const fixture env;
    const auto build_programs = [&] {
        for (const int value : {1, 2, 1, 2}) CHECK(run_kernel(env.cache, make_source(value)) == value);
    };
    std::thread other(build_programs);
    build_programs();
    other.join();
    CHECK(env.cache.stats().hits >= 4);
    CHECK(env.cache.stats().hits + env.cache.stats().misses == 8);
    CHECK(list_files(env.directory).size() == 2);
}

#ifdef __linux__

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads these variables
/// Sets or unsets an environment variable for a scope.
class scoped_variable {
public:
    scoped_variable(const char* name, const char* value) : name_(name) {
        if (const char* const old = std::getenv(name)) old_ = old;
        set(value);
    }
    scoped_variable(const scoped_variable&) = delete;
    scoped_variable& operator=(const scoped_variable&) = delete;
    ~scoped_variable() { set(old_ ? old_->c_str() : nullptr); }

private:
    void set(const char* value) const {
        CHECK((value != nullptr ? ::setenv(name_, value, 1) : ::unsetenv(name_)) == 0);
    }

    const char* name_;
    std::optional<std::string> old_;
};
// NOLINTEND(concurrency-mt-unsafe)

TEST_CASE("cache: key covers driver variables") {
    const std::string default_key = get_key(store_source);
    {
        const scoped_variable flags("POCL_EXTRA_BUILD_FLAGS", "-DVALUE=1");
        CHECK_FALSE(get_key(store_source).empty());
        CHECK(get_key(store_source) != default_key);
    }
    {
        const scoped_variable flags("AMD_OCL_BUILD_OPTIONS_APPEND", "-include x.h");
        CHECK(get_key(store_source).empty());
    }
    const scoped_variable unrelated("CLX_TEST_UNRELATED", "1");
    CHECK(get_key(store_source) == default_key);
}

TEST_CASE("cache: POCL_KERNEL_CACHE=0 disables caching") {
    {
        const scoped_variable off("POCL_KERNEL_CACHE", "0");
        CHECK(get_key(store_source).empty());
    }
    const scoped_variable on("POCL_KERNEL_CACHE", "1");
    CHECK_FALSE(get_key(store_source).empty());
}

TEST_CASE("cache: default directory and permissions") {
    const test::temporary_directory root;
    const auto get_directory = [] {
        return fs::path(test::require_ok(clx::program_cache::open()).directory().c_str());
    };
    const scoped_variable home("HOME", (root / "home").c_str());
    const scoped_variable relative("XDG_CACHE_HOME", "relative");
    const scoped_variable unset("CLX_CACHE_DIR", nullptr);
    CHECK(get_directory() == root / "home/.cache/clx/programs");
    CHECK(fs::status(get_directory()).permissions() == fs::perms::owner_all);
    {
        const scoped_variable no_home("HOME", nullptr);
        CHECK(get_directory().empty());
    }
    const scoped_variable xdg("XDG_CACHE_HOME", (root / "xdg").c_str());
    CHECK(get_directory() == root / "xdg/clx/programs");
    const scoped_variable override_directory("CLX_CACHE_DIR", (root / "own").c_str());
    CHECK(get_directory() == root / "own/programs");
}

TEST_CASE("cache: rejects an insecure directory") {
    const fixture env;
    const auto is_hit = [&] {
        const std::size_t before = env.cache.stats().hits;
        test::require_ok(env.cache.build(test::get_context(), make_source(1)));
        return env.cache.stats().hits != before;
    };
    CHECK_FALSE(is_hit());
    for (const fs::path& directory : {env.directory, env.directory.parent_path()}) {
        fs::permissions(directory, fs::perms::all);
        CHECK_FALSE(is_hit());
        fs::permissions(directory, fs::perms::owner_all | fs::perms::others_read);
        CHECK(is_hit());
        if (::geteuid() != 0 || ::chown(directory.c_str(), 12345, ::getegid()) != 0) continue;
        CHECK_FALSE(is_hit());
        CHECK(::chown(directory.c_str(), 0, ::getegid()) == 0);
    }
    CHECK(fs::status(env.directory).permissions() == fs::perms::owner_all);
    fs::rename(env.directory, env.root / "link_target");
    fs::create_directory_symlink(env.root / "link_target", env.directory);
    CHECK_FALSE(is_hit());
}

TEST_CASE("cache: read-only directory") {
    const fixture env;
    CHECK(run_kernel(env.cache, make_source(1)) == 1);
    // Permissions do not apply to root, so a directory at the entry's path makes the write fail.
    if (::geteuid() == 0) fs::create_directory(env.directory / (get_key(make_source(2)) + ".clxp"));
    fs::permissions(env.directory, fs::perms::owner_read | fs::perms::owner_exec);
    CHECK(run_kernel(env.cache, make_source(1)) == 1);
    CHECK(run_kernel(env.cache, make_source(2)) == 2);
    CHECK(get_counts(env.cache) == counts{1, 1, 1});
    fs::permissions(env.directory, fs::perms::owner_all);
}

/// The child process of the next two tests. Without CLX_TEST_CACHE_MODE it does nothing.
TEST_CASE("cache: child process") {
    const std::string_view mode = clx::detail::get_environment_variable("CLX_TEST_CACHE_MODE");
    if (mode.empty()) return;
    const auto cache = test::require_ok(clx::program_cache::open());
    if (mode == "concurrent") {
        for (int round = 0; round < 8; ++round) CHECK(run_kernel(cache, make_source(round % 2)) == round % 2);
        return;
    }
    // Writing the entry exceeds RLIMIT_FSIZE, which kills the process or simulates a full disk.
    const auto program = test::build_program(make_source(1));
    const std::string entry = std::string(cache.directory().c_str()) + "/" + get_key(make_source(1)) + ".clxp";
    const test::temporary_directory other;
    test::require_ok(program.save(other / "whole"));
    const std::string bytes = test::read_file(other / "whole");
    fs::remove_all(other.path());
    const rlimit zero_limit = {0, 0};
    const rlimit size_limit = {bytes.size() / 2, bytes.size() / 2};
    std::signal(SIGXFSZ, mode == "killed" ? SIG_DFL : SIG_IGN);
    ::setrlimit(RLIMIT_CORE, &zero_limit);
    ::setrlimit(RLIMIT_FSIZE, &size_limit);
    std::_Exit(clx::detail::write_file(entry, bytes, {}) ? 1 : 0);
}

/// Khronos's loader truncates this variable in place to its first driver, so it is read before any test runs.
const std::string icd_filenames = clx::detail::get_environment_variable("OCL_ICD_FILENAMES"); // NOLINT(cert-err58-cpp)

pid_t start_process(const fixture& env, const char* mode) {
    const scoped_variable restored("OCL_ICD_FILENAMES", icd_filenames.empty() ? nullptr : icd_filenames.c_str());
    const scoped_variable directory("CLX_CACHE_DIR", env.directory.parent_path().c_str());
    const scoped_variable mode_variable("CLX_TEST_CACHE_MODE", mode);
    std::string program = fs::read_symlink("/proc/self/exe").string();
    std::string filter = "--test-case=cache: child process";
    std::string quiet = "--minimal";
    const std::array<char*, 4> arguments = {program.data(), filter.data(), quiet.data(), nullptr};
    pid_t process = 0;
    if (::posix_spawn(&process, program.c_str(), nullptr, nullptr, arguments.data(), environ) != 0)
        FAIL("cannot spawn");
    return process;
}

int wait_for_process(pid_t process) {
    int status = -1;
    CHECK(::waitpid(process, &status, 0) == process);
    return status;
}

TEST_CASE("cache: concurrent processes") {
    const fixture env;
    for (const pid_t process :
         {start_process(env, "concurrent"), start_process(env, "concurrent"), start_process(env, "concurrent")})
        CHECK(wait_for_process(process) == 0);
    CHECK(list_files(env.directory).size() == 2);
    CHECK(run_kernel(env.cache, make_source(1)) == 1);
    CHECK(get_counts(env.cache) == counts{1, 0, 0});
}

TEST_CASE("cache: interrupted write") {
    const fixture env;
    CHECK(wait_for_process(start_process(env, "full disk")) == 0);
    CHECK(list_files(env.directory).empty());
    const int status = wait_for_process(start_process(env, "killed"));
    CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ));
    CHECK(list_files(env.directory).size() == 1);
    CHECK(run_kernel(env.cache, make_source(1)) == 1);
    CHECK(run_kernel(env.cache, make_source(1)) == 1);
    CHECK(get_counts(env.cache) == counts{1, 1, 0});
}

#endif

} // namespace cache_test
