// Every transfer of a buffer, an image or SVM is a copy or a fill of a 3-D region of bytes.
#pragma once

#include "scheduler.hpp"

namespace fake_driver {

/// The source or the destination of a transfer, or the error code if it is invalid.
struct endpoint {
    layout box{};
    cl_mem memory = nullptr;
    cl_int code = CL_SUCCESS;
};

/// A `row_pitch` or `slice_pitch` of 0 means that rows or slices are packed.
endpoint make_host_endpoint(const void* start, const size3& region, const size_t* origin = nullptr,
                            size_t row_pitch = 0, size_t slice_pitch = 0);
endpoint make_buffer_endpoint(cl_mem buffer, const size3& region, const size_t* origin, size_t row_pitch = 0,
                              size_t slice_pitch = 0);
endpoint make_buffer_endpoint(cl_mem buffer, const size3& region, size_t offset);

cl_int enqueue_copy(const command& request, const endpoint& source, const endpoint& destination, const size3& region);
cl_int enqueue_fill(const command& request, const endpoint& destination, const size3& region, const void* pattern,
                    size_t pattern_size);
void* enqueue_map(const command& request, const endpoint& target, cl_map_flags flags, cl_int* code);

} // namespace fake_driver
