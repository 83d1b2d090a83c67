// Creates a program from source code, and compiles or builds it.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/owned.hpp>

#include <initializer_list>

CLX_DETAIL_BEGIN
namespace detail {

enum class build_step : unsigned char { compile, build };

/// Creates `program` in `context` from the concatenation of the NUL-terminated `sources`, then calls clCompileProgram
/// or clBuildProgram, as `step` selects, with `options`. A `device_count` of 0 selects all devices of `context`.
///
/// Returns the code of the last call. `program` is null if clCreateProgramWithSource failed. After a failed compilation
/// it is valid, so that the caller can read its log.
CLX_DETAIL_COLD inline cl_int build_from_source(cl_context context, std::initializer_list<const char*> sources,
                                                const char* options, build_step step, owned<cl_program>& program,
                                                cl_uint device_count = 0,
                                                const cl_device_id* devices = nullptr) noexcept {
    cl_int code = CL_SUCCESS;
    const cl_program raw = api::clCreateProgramWithSource(context, static_cast<cl_uint>(sources.size()),
                                                          const_cast<const char**>(sources.begin()), nullptr, &code);
    program.reset(code == CL_SUCCESS ? raw : nullptr);
    if (code != CL_SUCCESS) return code;
    if (step == build_step::build) return api::clBuildProgram(raw, device_count, devices, options, nullptr, nullptr);
    return api::clCompileProgram(raw, device_count, devices, options, 0U, nullptr, nullptr, nullptr, nullptr);
}

} // namespace detail
CLX_DETAIL_END
