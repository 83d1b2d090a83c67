// The definitions for <clx/layout.hpp>, which includes this file at its end.
#pragma once

#include <clx/detail/kernel/layout_comparison.hpp>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY result<void> layout_check::run(const queue& target_queue, const source& code,
                                                     std::string_view type_name, list_view<member> members,
                                                     const host_type& checked_type, std::string_view options,
                                                     source_location location) {
    if (!target_queue) return make_empty_handle_error(CL_INVALID_COMMAND_QUEUE, location, "queue");
    layout_queries queries(type_name);
    for (const member& listed : members) queries.add_listed_member(listed.name_, listed.offset_, listed.type_);
    if (members.size() == 0 && checked_type.describe != nullptr) queries.add_members(checked_type.describe(), 0);
    queries.add_listed_member({}, 0, checked_type);

    CLX_TRY_ASSIGN(const context target_context, target_queue.context(location));
    const auto build = [&](std::string_view suffix, owned<cl_program>& out) -> status {
        const result<program> built_program =
            program::build_with_suffix(target_context, code, suffix, options, location);
        if (built_program) return out.retain(built_program->get(), location);
        const error& build_error = built_program.error();
        if (build_error.code() != CL_BUILD_PROGRAM_FAILURE)
            return make_failure(build_error.code(), build_error.explanation(), location);
        return fail(CL_BUILD_PROGRAM_FAILURE, location,
                    "check_layout added a kernel that measures a '%s' to the end of the source, and %s",
                    queries.type_name(), build_error.explanation().data());
    };
    return compare_layout(queries, target_context.get(), handle_access::get_metadata(target_queue).device_id, build,
                          location);
}

} // namespace detail
CLX_DETAIL_END
