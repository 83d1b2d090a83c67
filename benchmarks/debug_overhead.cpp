// `clx_bench_debug_overhead ITEMS LAUNCHES ROUNDS` times launches of an addition, for `run` to compare with and without
// CLX_CHECK and CLX_TRACE. It prints the median seconds per launch, and the total bytes of all buffers that the process
// created.
#include <clx/clx.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace {

std::size_t buffer_bytes = 0;
decltype(&clCreateBuffer) loader_create_buffer = nullptr;

cl_mem create_counted_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* code) {
    buffer_bytes += size;
    return loader_create_buffer(context, flags, size, host, code);
}

} // namespace

// clx::debug finds the loader's functions with dlsym, which the linker redirects here. So the layer's buffers count
// too.
extern "C" void* __real_dlsym(void* library, const char* name);
extern "C" void* __wrap_dlsym(void* library, const char* name) {
    void* const function = __real_dlsym(library, name);
    if (std::string_view(name) != "clCreateBuffer") return function;
    loader_create_buffer = reinterpret_cast<decltype(&clCreateBuffer)>(function);
    return reinterpret_cast<void*>(&create_counted_buffer);
}

int main(int argc, char** argv) {
    if (argc != 4) return EXIT_FAILURE;
    const auto parse_argument = [&](int index) { return std::size_t{std::strtoul(argv[index], nullptr, 10)}; };
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context).value();
    const char* const kernel_source = "kernel void add(global const float* a, global const float* b, global float* c) {"
                                      "    size_t i = get_global_id(0); c[i] = a[i] + b[i]; }";
    auto add = clx::kernel::create(clx::program::build(context, kernel_source).value(), "add").value();
    const auto a = clx::buffer<float>::create(context, std::vector<float>(parse_argument(1), 1)).value();
    const auto b = clx::buffer<float>::create(context, std::vector<float>(parse_argument(1), 2)).value();
    const auto c = clx::buffer<float>::create(context, parse_argument(1)).value();
    std::vector<double> seconds(parse_argument(3));
    for (double& elapsed : seconds) {
        const auto start = std::chrono::steady_clock::now();
        for (std::size_t i = parse_argument(2); i != 0; --i) add.launch(queue, c.size(), a, b, c).value();
        queue.finish().value();
        elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    if (c.read(queue).value() != std::vector<float>(c.size(), 3)) return EXIT_FAILURE;
    std::sort(seconds.begin(), seconds.end());
    std::printf("%.12f %zu\n", seconds[seconds.size() / 2] / static_cast<double>(parse_argument(2)), buffer_bytes);
}
