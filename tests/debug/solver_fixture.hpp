// The kernels and data of a typical conjugate-gradient solver, into which the tests inject defects.
#pragma once

#include "device.hpp"

namespace checked {

using test::require_ok;

inline constexpr const char* kernels = R"(
typedef float real;
typedef uint index_t;
typedef struct { real a, b; } factors;
typedef struct { char tag; real value; } entry;

kernel void spmv(global const index_t* starts, global const index_t* columns, global const real* values,
                 global const real* x, global real* y) {
    const size_t row = get_global_id(0);
    real sum = 0;
    for (index_t j = starts[row]; j < starts[row + 1]; ++j) sum += values[j] * x[(int)columns[j]];
    y[row] = sum;
}
kernel void axpby(factors f, global real* x, global real* y) {
    const size_t i = get_global_id(0);
    y[i] = f.a * x[i] + f.b * y[i];
}
kernel void assign(global real* y, int first, index_t stride, real value) { y[first + (int)(get_global_id(0) * stride)] = value; }
kernel void poke(global uchar* bytes, int at, uchar value) { bytes[at] = value; }
kernel void copy(global real* x, global real* y) { y[get_global_id(0)] = x[get_global_id(0)]; }
kernel void tag(global entry* e) { e[get_global_id(0)].tag = 1; e[get_global_id(0)].value = 2; }
kernel void move(global const entry* from, global entry* to) { to[get_global_id(0)] = from[get_global_id(0)]; }
kernel void total(global const entry* e, global real* y) { y[get_global_id(0)] = e[get_global_id(0)].tag + e[get_global_id(0)].value; }
kernel void count(global const index_t* bins, global index_t* counts) { atomic_inc(&counts[bins[get_global_id(0)]]); }
kernel void wide(global float8* x) { x[get_global_id(0)] += 1; }
kernel void rows(global real* y, index_t width) { y[get_global_id(1) * width + get_global_id(0)] = 1; }
)";

inline constexpr std::size_t n = 200;

struct factors {
    float a, b;
};

/// The matrix has 2 on its diagonal and -1 below it.
struct solver_fixture {
    clx::queue queue = test::create_queue();
    clx::program program = test::build_program(kernels);
    std::vector<cl_uint> host_starts{0};
    std::vector<cl_uint> host_columns;
    std::vector<float> host_values;
    clx::buffer<float> x = test::create_buffer(test::iota<float>(n, 1));
    clx::buffer<float> y = test::create_buffer(std::vector<float>(n, 1));

    solver_fixture() {
        for (cl_uint row = 0; row < n; ++row) {
            for (cl_uint column = row == 0 ? 0 : row - 1; column <= row; ++column) {
                host_columns.push_back(column);
                host_values.push_back(column == row ? 2.0F : -1.0F);
            }
            host_starts.push_back(static_cast<cl_uint>(host_columns.size()));
        }
    }

    [[nodiscard]] clx::kernel create_kernel(std::string_view name) const {
        return require_ok(clx::kernel::create(program, name));
    }

    template <class T = float>
    static clx::buffer<T> create_uninitialized(std::size_t count = n, cl_mem_flags flags = CL_MEM_READ_WRITE) {
        return require_ok(clx::buffer<T>::create(test::get_context(), count, flags));
    }

    clx::result<void> spmv(clx::submission target, std::size_t rows = n) const {
        return create_kernel("spmv").launch(target.forward(), rows, test::create_buffer(host_starts),
                                            test::create_buffer(host_columns), test::create_buffer(host_values), x, y);
    }
};

template <class T>
void expect_check_error(const clx::result<T>& result, std::initializer_list<std::string_view> fragments,
                        clx::source_location location = clx::source_location::current()) {
    test::expect_error(result, clx::errc::check_failed, fragments, location);
}

} // namespace checked
