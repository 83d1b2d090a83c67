/// \file
/// How a kernel reads an image.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/driver/query.hpp>
#include <clx/handle.hpp>
#include <clx/views.hpp>

CLX_DETAIL_BEGIN
namespace detail {

struct sampler_metadata {
    static constexpr const char* display_name = "sampler";
    cl_context context = nullptr;

    static status read_from_handle(cl_sampler raw, sampler_metadata& out, source_location location) noexcept {
        return query_value({query_kind::sampler, raw}, CL_SAMPLER_CONTEXT, out.context, location);
    }
};

} // namespace detail

/// A kernel's `sampler_t`.
class sampler : public handle<sampler, cl_sampler, detail::sampler_metadata>,
                public queryable<sampler, detail::query_kind::sampler> {
public:
    /// An empty sampler.
    sampler() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(sampler, share())

    /// Creates a sampler in `target_context` (clCreateSampler). `addressing` is a `CL_ADDRESS_*` mode, and `filter` a
    /// `CL_FILTER_*` mode. If `normalized`, coordinates run from 0 to 1; otherwise they count pixels.
    template <std::same_as<sampler> Sampler = sampler>
    CLX_DETAIL_COLD static result<Sampler> create(const context& target_context, bool normalized,
                                                  cl_addressing_mode addressing, cl_filter_mode filter,
                                                  source_location location = source_location::current()) {
        Sampler new_sampler;
        CLX_DETAIL_TRY(new_sampler.prepare(target_context, normalized, addressing, filter, location));
        CLX_DETAIL_CREATE(new_sampler.raw_, location, clCreateSampler, target_context.get(), normalized ? 1U : 0U,
                          addressing, filter);
        return new_sampler;
    }

    /// As above, with `extra_properties`: pairs of a name and a value (clCreateSamplerWithProperties, OpenCL 2.0).
    template <std::same_as<sampler> Sampler = sampler>
    static result<Sampler> create(const context& target_context, bool normalized, cl_addressing_mode addressing,
                                  cl_filter_mode filter, list_view<cl_ulong> extra_properties,
                                  source_location location = source_location::current()) {
        Sampler new_sampler;
        CLX_DETAIL_TRY(new_sampler.prepare(target_context, normalized, addressing, filter, location));
        CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::property_lists, location));
        const cl_ulong core_properties[] = {CL_SAMPLER_NORMALIZED_COORDS, normalized ? 1U : 0U,
                                            CL_SAMPLER_ADDRESSING_MODE,   addressing,
                                            CL_SAMPLER_FILTER_MODE,       filter};
        detail::array<cl_ulong> property_list;
        if (!detail::make_terminated_list(extra_properties, property_list, std::size(core_properties)))
            return detail::make_out_of_memory_error(location);
        std::memcpy(property_list.data(), core_properties, sizeof core_properties);
        CLX_DETAIL_CREATE(new_sampler.raw_, location, clCreateSamplerWithProperties, target_context.get(),
                          property_list.data());
        return new_sampler;
    }

private:
    CLX_DETAIL_COLD detail::status prepare(const context& target_context, bool normalized,
                                           cl_addressing_mode addressing, cl_filter_mode filter,
                                           source_location location) noexcept {
        CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::images, location));
        if (addressing < CL_ADDRESS_NONE || addressing > CL_ADDRESS_MIRRORED_REPEAT ||
            (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR))
            return detail::fail(
                CL_INVALID_VALUE, location,
                "addressing is 0x%X and filter is 0x%X, but they must be a CL_ADDRESS_* mode and a CL_FILTER_* mode",
                addressing, filter);
        if (!normalized && addressing >= CL_ADDRESS_REPEAT)
            return detail::fail(CL_INVALID_VALUE, location,
                                "addressing is 0x%X, a repeat mode, which needs normalized coordinates", addressing);
        metadata_.context = target_context.get();
        return {};
    }
};

CLX_DETAIL_END
