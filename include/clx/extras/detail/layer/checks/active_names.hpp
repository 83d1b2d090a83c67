// Asks the driver's preprocessor whether a program's active code has certain names. The source analysis cannot tell,
// because it also sees inactive #if branches and macros that are never expanded.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/program_variant.hpp>

#include <set>
#include <string>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// Returns false only if none of `names` remains after the preprocessing of the launch's program, which must have
/// source code. Each occurrence increments __COUNTER__. A compile error would be simpler, but PoCL prints those to
/// stderr.
inline bool may_have_active_name(const checked_launch& launch, const std::set<std::string>& names) {
    const source_analysis& analysis = launch.kernel.program->source->analysis;
    std::string prefix = "#define CLX_DISCARD(x)\n#define CLX_EXPAND(x) CLX_DISCARD(x)\n";
    std::string condition = "__COUNTER__ == 0";
    for (const std::string& name : names) {
        if (analysis.nodes[analysis.nodes.find(name)].is_macro) return true;
        prefix += "#undef " + name + "\n#define " + name + " CLX_EXPAND(__COUNTER__) " + name + "\n";
        condition += " && defined " + name;
    }
    const cl_program program = get_program_variant(launch, condition, [&](std::string_view code) {
        return prefix.append(code) + "\n\n#if " + condition +
               "\n__kernel void clx_inactive(int clx_unused) {}\n#endif\n";
    });
    return program == nullptr ||
           owned<cl_kernel>(api::clCreateKernel(program, "clx_inactive", nullptr)).get() == nullptr;
}

} // namespace detail::layer
CLX_DETAIL_END
