// Loads a compiled program from a file, or builds and saves it where there is none for this device, and checks every
// element that it computes.
//   saved_program [file]
#include "support.hpp"

#include <filesystem>
#include <numeric>
#include <vector>

namespace {

constexpr const char* kernel_source =
    "kernel void square(global int* a) { size_t i = get_global_id(0); a[i] *= a[i]; }";

clx::result<int> run(int argc, char** argv) {
    const std::string path = argc > 1 ? argv[1] : "square.clxprog";
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY(example::print_device(queue.device()));

    auto program = clx::program::load(context, path);
    if (!program) {
        // A file that was named on the command line may have other contents, so only the default file is replaced.
        std::error_code ignored;
        if (argc > 1 && std::filesystem::exists(path, ignored)) return program.error();
        std::printf("building, because %s\n", std::string(program.error().explanation()).c_str());
        CLX_TRY_ASSIGN(const auto built, clx::program::build(context, kernel_source));
        CLX_TRY(built.save(path));
        program = clx::program::load(context, path);
    }
    CLX_TRY(program);
    CLX_TRY_ASSIGN(auto square, clx::kernel::create(*program, "square"));
    std::printf("loaded %s; its arguments are %s\n", path.c_str(), square.is_checked() ? "checked" : "not checked");

    std::vector<int> values(1000);
    std::iota(values.begin(), values.end(), -500);
    CLX_TRY_ASSIGN(const auto data, clx::buffer<int>::create(context, values));
    CLX_TRY(square.launch(queue, data.size(), data));
    CLX_TRY_ASSIGN(const std::vector<int> squares, data.read(queue));
    std::size_t mismatch_count = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
        if (squares[i] != values[i] * values[i]) ++mismatch_count;
    return example::report_mismatches(mismatch_count, values.size());
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}
