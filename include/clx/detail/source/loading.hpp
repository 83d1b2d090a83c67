// Loads a tree of files: expands its includes, delegates them to the driver, or reports an error.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/disk_tree.hpp>
#include <clx/detail/source/includer.hpp>
#include <clx/detail/source/source_body.hpp>
#include <clx/detail/source/source_files.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

CLX_DETAIL_BEGIN
namespace detail {

/// Beyond this many conditional copies of one file, the code grows with the number of include paths rather than of
/// files.
inline constexpr std::uint32_t max_conditional_copies = 1024;

/// The exact expansion may exceed twice the size of the compact one by this many bytes.
inline constexpr std::size_t exact_expansion_allowance = std::size_t{128} << 10U;

/// An error outside all conditionals would also occur in the driver, which might take hours to report it.
CLX_DETAIL_COLD inline status check_unconditional(source_files& files, source_location location) noexcept {
    return includer(files, {.enter_conditionals = false}, location).run();
}

/// Expands files that the driver cannot read itself, because of `expansion_reason`.
CLX_DETAIL_COLD inline status expand_without_delegation(source_files& files, const char* expansion_reason,
                                                        source_body& body, source_location location) noexcept {
    includer compact(files, {}, location);
    if (const status expansion_status = compact.run(); expansion_status != status::ok) {
        if (get_error_code(expansion_status) != errc::invalid_source) return expansion_status;
        status detailed_status = check_unconditional(files, location);
        if (detailed_status == status::ok)
            detailed_status = fail(errc::invalid_source, location, "%s (the driver cannot read the files instead: %s)",
                                   get_explanation(expansion_status), expansion_reason);
        discard(expansion_status);
        return detailed_status;
    }
    // An externally defined guard cannot be handled later, so additional copies are worth their size.
    includer exact(files, {.trust_guards = false, .max_bytes = (2 * compact.out.size()) + exact_expansion_allowance},
                   location);
    includer& selected = !compact.trusted_guards.empty() && discard(exact.run()) ? exact : compact;
    body.code = std::move(selected.out);
    body.lines = std::move(selected.lines);
    if (!selected.unresolved_include.empty())
        body.lines.hint.print(
            "\n%s: note: clx cannot resolve this include, and the driver cannot search its directory: %s",
            selected.unresolved_include.c_str(), expansion_reason);
    return body.lines.hint.failed() ? make_out_of_memory_error(location) : status::ok;
}

CLX_DETAIL_COLD inline status load_tree(file_store store, const char* path, std::string_view directories,
                                        source_body& body, source_location location) noexcept {
    source_files files(store, directories, location);
    CLX_DETAIL_TRY(files.open_main_file(path));
    if (!store.is_on_disk) return expand_without_delegation(files, "the source is embedded", body, location);

    includer compact(files, {.max_copies = max_conditional_copies}, location);
    const status expansion_status = compact.run();
    if (is_out_of_memory(expansion_status)) return expansion_status;
    const bool is_expanded = discard(expansion_status);
    if (!is_expanded) CLX_DETAIL_TRY(check_unconditional(files, location));

    if (!is_expanded || !compact.unresolved_include.empty() || compact.has_missing || !compact.trusted_guards.empty()) {
        shared<disk_tree> tree;
        if (!tree.create()) return make_out_of_memory_error(location);
        const char* expansion_reason = "a file is in an encoding that drivers do not read";
        if (!files.is_converted)
            CLX_DETAIL_TRY(resolve_tree_paths(path, directories, *tree, expansion_reason, location));
        if (expansion_reason != nullptr) return expand_without_delegation(files, expansion_reason, body, location);
        tree->needs_driver = !is_expanded || !compact.unresolved_include.empty();
        tree->has_missing = compact.has_missing;
        tree->guards = std::move(compact.trusted_guards);
        body.adapt = delegate_to_driver;
        body.tree = &*tree;
        body.resources = tree;
    }
    if (is_expanded) {
        body.code = std::move(compact.out);
        body.lines = std::move(compact.lines);
    }
    return {};
}

} // namespace detail
CLX_DETAIL_END
