// Checks that need only a launch's sizes and arguments.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/checked_launch.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

CLX_DETAIL_BEGIN
namespace detail::layer {

inline void check_dimensions(checked_launch& launch) {
    const std::string& position = launch.record.traits.second_dimension_position;
    if (launch.call.dimensions == 1 && !position.empty())
        launch.diagnostics.warning(diagnostic::missing_dimension{position});
}

/// Reports only a warning, because the kernel may never execute the call.
inline void check_image_function(checked_launch& launch, const launch_argument& image) {
    const char color = get_channel_traits(image.region.channel_type).color;
    const auto match = launch.record.traits.image_functions.find(image.index);
    if (color == 0 || match == launch.record.traits.image_functions.end()) return;
    const std::string_view name = match->second;
    const std::string_view function = name.starts_with("read") ? "read_image" : "write_image";
    const std::string_view suffix = name.substr(function.size());
    if ((suffix == "f" || suffix == "i" || suffix == "ui") && suffix[0] != color)
        launch.diagnostics.warning(
            diagnostic::wrong_image_function{&image, function, suffix, image.region.channel_type});
}

inline void check_images(checked_launch& launch) {
    for (const launch_argument& argument : launch.arguments)
        if (argument.region.is_image() && !launch.record.traits.unused_parameters.contains(argument.index))
            check_image_function(launch, argument);
}

inline sampler_properties query_sampler_properties(const launch_argument& argument) noexcept {
    cl_sampler sampler = nullptr;
    if (argument.value->bytes.size() == sizeof sampler)
        std::memcpy(static_cast<void*>(&sampler), argument.value->bytes.data(), sizeof sampler);
    if (sampler == nullptr) return {};
    const info_target target{query_kind::sampler, sampler};
    return {query_or_zero<cl_bool>(target, CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE,
            query_or_zero<cl_filter_mode>(target, CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR};
}

/// A sampler with another use gets only a warning, because the kernel may select the use that suits the sampler.
inline void check_samplers(checked_launch& launch) {
    for (const sampler_use& use : launch.record.traits.integer_samplers) {
        const auto argument = std::ranges::find_if(launch.arguments, [&](const launch_argument& candidate) {
            return candidate.kind == argument_kind::sampler && candidate.declared->name == use.name;
        });
        if (!use.declared && argument == launch.arguments.end()) continue;
        const sampler_properties properties = use.declared ? *use.declared : query_sampler_properties(*argument);
        if (!properties.is_normalized && !properties.is_linear) continue;
        const diagnostic::wrong_sampler record{use.declared ? "'" + use.name + "'" : argument->name(),
                                               use.integer_read_function, properties};
        if (use.has_other_use)
            launch.diagnostics.warning(record, use.name);
        else
            launch.diagnostics.error(record);
    }
}

} // namespace detail::layer
CLX_DETAIL_END
