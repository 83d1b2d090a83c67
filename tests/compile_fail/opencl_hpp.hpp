// opencl.hpp, or where it is not installed, the part of it that these tests use.
#pragma once

#include <clx/config.hpp>

#if __has_include(<CL/opencl.hpp>)
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>
#else
namespace cl {
template <class Raw>
struct Wrapper {
    using cl_type = Raw;
    ~Wrapper();
    const cl_type& operator()() const;
};
using Buffer = Wrapper<cl_mem>;
using Event = Wrapper<cl_event>;
} // namespace cl
#endif
