#ifndef PART
#define PART run_header_only
#endif

#include "part.hpp"

#include <clx/clx.hpp>

part_result PART() {
    const auto context = clx::context::create().value();
    const auto queue = clx::queue::create(context).value();
    const auto program = clx::program::build(context, "kernel void add(global int* a, int n) { *a += n; }").value();
    const auto data = clx::buffer<int>::create(context, {40}).value();
    clx::kernel::create(program, "add").value().launch(queue, 1, data, 2).value();
    return {data.read(queue).value()[0], std::string(clx::queue().flush().error().explanation()),
            clx::queue().flush().error().error_code()};
}
