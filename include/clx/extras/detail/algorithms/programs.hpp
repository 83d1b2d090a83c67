// Builds the kernels of each algorithm_spec on first use, within the devices' limits, and keeps them in an LRU cache.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/cache.hpp>
#include <clx/extras/detail/algorithms/device_limits.hpp>
#include <clx/extras/detail/algorithms/library.hpp>
#include <clx/extras/detail/algorithms/program_writer.hpp>
#include <clx/extras/detail/algorithms/tuning.hpp>
#include <clx/kernel.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// A program takes about 3 MB on Intel's runtime.
inline constexpr std::size_t max_program_count = 128;

struct built_program {
    kernel_config config;
    /// As in program_writer.
    std::size_t tile_size;
    std::size_t partial_bytes;
    size_range sizes;
    std::map<std::string_view, kernel> kernels{};
    /// The types of the kernels' arguments. A launch skips their check if it gets the same array again.
    std::vector<argument_type> types{};
    /// The arguments of the latest launch, kept to reuse their allocations.
    std::vector<argument> values{};
    std::vector<cl_ulong4> offsets{};
    std::uint64_t last_use = 0;

    [[nodiscard]] bool has_kernel(std::string_view name) const noexcept { return kernels.contains(name); }
    [[nodiscard]] span_partition split_into_spans(std::size_t size) const noexcept {
        return algorithm::split_into_spans(size, tile_size, config);
    }
    [[nodiscard]] ndrange make_range(std::size_t count) const noexcept {
        return ndrange(count * config.policy.group_size).local(config.policy.group_size);
    }
};

class program_store {
public:
    program_cache cache;
    device_limits limits;
    tuning table = get_default_tuning(path::portable);
    library sources;

    /// Returns the program of `spec`, which stays valid until `max_program_count` others have been requested.
    result<built_program*> find(const context& target_context, const algorithm_spec& spec, source_location location) {
        const data_type index_type = table.get_index_type((std::max)(spec.size, spec.max_index));
        key_.clear();
        algorithm_spec::append_bytes(key_, std::array{index_type.size(), spec.uses_sources() ? sources.size() : 0});
        spec.append_key(key_);
        built_program* selected = find_built(spec.size);
        if (selected == nullptr) {
            CLX_TRY_ASSIGN(built_program candidate, build_to_fit(spec, index_type, {target_context, cache, location}));
            if (programs_.size() >= max_program_count) evict_oldest();
            selected = &programs_.emplace(key_, std::move(candidate))->second;
        }
        selected->last_use = ++use_count_;
        return selected;
    }

    [[nodiscard]] std::size_t size() const noexcept { return programs_.size(); }

private:
    /// Returns the program that has `key_` and is valid for `call_size`, or null.
    [[nodiscard]] built_program* find_built(std::size_t call_size) {
        for (auto entry = programs_.lower_bound(key_); entry != programs_.end() && entry->first == key_; ++entry)
            if (entry->second.sizes.contains(call_size)) return &entry->second;
        return nullptr;
    }

    /// The driver keeps a kernel until its launches have ended.
    void evict_oldest() noexcept {
        programs_.erase(std::min_element(programs_.begin(), programs_.end(), [](const auto& a, const auto& b) {
            return a.second.last_use < b.second.last_use;
        }));
    }

    result<built_program> build_to_fit(const algorithm_spec& spec, const data_type& index_type,
                                       const build_site& site) {
        CLX_TRY(require_long(site.target_context, site.location));
        CLX_TRY(check_functions(spec, sources.get_prelude().code.view(), sources.get_options(), site.location));
        if (spec.uses_sources())
            for (const binding& entry : spec.bindings) CLX_TRY(sources.adopt(entry.operand.type.host, site));
        CLX_TRY(sources.adopt(spec.key_type.host, site));
        // The group size that a kernel's registers allow is known only after the build.
        for (unsigned group_size = limits.group_size;;) {
            CLX_TRY_ASSIGN(built_program candidate,
                           build(spec, fit_config(table, spec.policy_member, group_size), index_type, site));
            CLX_TRY_ASSIGN(const bool fits, is_within_limits(site.target_context, candidate, site.location));
            group_size = candidate.config.policy.group_size / 2;
            if (fits || group_size == 0) return candidate;
        }
    }

    /// Every kernel counts elements in 64-bit integers, which are optional only in the embedded profile.
    static result<void> require_long(const context& target_context, source_location location) {
        for (const device& target_device : target_context.devices()) {
            CLX_TRY_ASSIGN(const std::string profile, target_device.info<CL_DEVICE_PROFILE>(location));
            if (!profile.starts_with("EMBEDDED_PROFILE") || target_device.has_extension("cles_khr_int64")) continue;
            CLX_TRY_ASSIGN(const std::string name, target_device.info<CL_DEVICE_NAME>(location));
            return error(CL_INVALID_OPERATION,
                         "device '" + name + "' lacks 64-bit integers (cles_khr_int64), which every algorithm needs",
                         location);
        }
        return {};
    }

    result<built_program> build(const algorithm_spec& spec, const kernel_config& config, const data_type& index_type,
                                const build_site& site) const {
        const library empty_library;
        const library& active_library = spec.uses_sources() ? sources : empty_library;
        prelude_writer spec_prelude(spec, active_library.get_prelude());
        CLX_TRY(spec_prelude.write(site.target_context, site.location));
        program_writer writer(spec, spec_prelude, table, config, limits, index_type);
        spec.write(spec, writer);
        const result<program> built =
            cache.build(site.target_context, writer.finish(active_library.get_macro_restoration()),
                        active_library.get_options(), site.location);
        if (!built && !spec_prelude.declaration_result) {
            const error& cause = spec_prelude.declaration_result.error();
            return error(cause.code(),
                         std::string(cause.explanation()).append("; ").append(built.error().explanation()),
                         site.location);
        }
        if (!built && !spec.functions.empty() && built.error().code() == CL_BUILD_PROGRAM_FAILURE)
            return make_expression_error(spec, built.error().explanation(), site.location);
        CLX_TRY(built);
        built_program candidate{writer.get_config(), writer.tile_size, writer.partial_bytes, writer.sizes};
        for (const std::string_view name : writer.kernel_names) {
            CLX_TRY_ASSIGN(candidate.kernels[name], kernel::create(*built, name, site.location));
        }
        return candidate;
    }

    static result<bool> is_within_limits(const context& target_context, const built_program& candidate,
                                         source_location location) {
        // NVIDIA reports a limit of 256 for every kernel, and fits the registers to a required size.
        if (candidate.config.kernels == path::nvidia) return true;
        for (const device& target_device : target_context.devices()) {
            CLX_TRY_ASSIGN(const cl_ulong local_capacity, target_device.info<CL_DEVICE_LOCAL_MEM_SIZE>(location));
            for (const auto& entry : candidate.kernels) {
                const kernel& built_kernel = entry.second;
                CLX_TRY_ASSIGN(const std::size_t group_size,
                               built_kernel.info<CL_KERNEL_WORK_GROUP_SIZE>(target_device, {}, location));
                CLX_TRY_ASSIGN(const cl_ulong local_bytes,
                               built_kernel.info<CL_KERNEL_LOCAL_MEM_SIZE>(target_device, {}, location));
                if (group_size < candidate.config.policy.group_size || local_bytes > local_capacity) return false;
            }
        }
        return true;
    }

    /// Programs with the same key have different `sizes`.
    std::multimap<std::string, built_program> programs_;
    std::uint64_t use_count_ = 0;
    /// Kept to reuse its allocation.
    std::string key_;
};

} // namespace detail::algorithm
CLX_DETAIL_END
