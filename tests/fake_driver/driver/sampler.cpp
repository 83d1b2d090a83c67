#include "query_output.hpp"
#include "state.hpp"

namespace fake_driver {

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* code) {
    if (context->platform->minimal) return set_error(code, CL_INVALID_OPERATION);
    if (addressing < CL_ADDRESS_NONE || addressing > CL_ADDRESS_MIRRORED_REPEAT ||
        (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR))
        return set_error(code, CL_INVALID_VALUE);
    auto* const sampler = create_object<_cl_sampler>(context);
    sampler->normalized = normalized;
    sampler->addressing = addressing;
    sampler->filter = filter;
    return sampler;
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* properties, cl_int* code) {
    const vector<cl_sampler_properties> pairs = copy_properties(properties);
    const auto get_property = [&](int key, cl_sampler_properties default_value) {
        return static_cast<cl_uint>(find_property(pairs, key, default_value));
    };
    cl_sampler sampler = fake_driver::clCreateSampler(context, get_property(CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                                                      get_property(CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                                                      get_property(CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST), code);
    if (sampler != nullptr) sampler->properties = pairs;
    return sampler;
}

cl_int clRetainSampler(cl_sampler sampler) {
    return retain(sampler);
}

cl_int clReleaseSampler(cl_sampler sampler) {
    return release(sampler);
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info query, size_t size, void* out, size_t* size_ret) {
    const query_output output{sampler, size, out, size_ret};
    switch (query) {
    case CL_SAMPLER_REFERENCE_COUNT: return output.write_value<cl_uint>(sampler->reference_count);
    case CL_SAMPLER_CONTEXT: return output.write_value<cl_context>(sampler->context);
    case CL_SAMPLER_NORMALIZED_COORDS: return output.write_value<cl_bool>(sampler->normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return output.write_value<cl_addressing_mode>(sampler->addressing);
    case CL_SAMPLER_FILTER_MODE: return output.write_value<cl_filter_mode>(sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return output.is_newer_than_1_2() ? output.write_array(sampler->properties) : CL_INVALID_VALUE;
    default: return CL_INVALID_VALUE;
    }
}

} // namespace fake_driver
