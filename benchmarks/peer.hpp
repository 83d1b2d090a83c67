// The workloads that every peer runs through its own interface, on the same OpenCL objects as clx.
#pragma once

#include <clx/config.hpp>

#include <array>
#include <cstddef>
#include <functional>
#include <string>

namespace bench {

/// Runs a workload once, and throws if it fails. The harness finishes the queue afterwards.
using job = std::function<void()>;

/// Sets four arguments and launches, `repeat_count` times, leaving the local size to the driver.
struct launch_workload {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem a;
    cl_mem b;
    cl_mem c;
    cl_uint side; ///< The extent in each dimension, and the last argument.
    cl_uint dimensions;
    cl_event wait; ///< May be null.
    int repeat_count;
};

/// One blocking transfer.
struct transfer_workload {
    cl_command_queue queue;
    cl_mem buffer;
    void* host;
    std::size_t bytes;
    bool upload;
};

/// Creates a buffer, launches `kernel(buffer, counter)` and releases the buffer, `repeat_count` times.
struct temporary_workload {
    cl_context context;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem counter;
    std::size_t bytes;
    std::size_t items;
    int repeat_count;
};

struct peer {
    std::string name;
    job (*launch)(const launch_workload&);
    job (*transfer)(const transfer_workload&);
    job (*temporary)(const temporary_workload&);
};

peer make_c_api_peer();
peer make_opencl_hpp_peer();
peer make_boost_compute_peer();

/// Throws unless `status` is CL_SUCCESS.
void check_status(cl_int status);

} // namespace bench
