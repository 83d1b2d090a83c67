// The sources of algorithms::add_source, which precede every program that has an expression or a struct as its key.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/kernel/layout_comparison.hpp>
#include <clx/detail/source/program_source.hpp>
#include <clx/extras/cache.hpp>
#include <clx/extras/detail/algorithms/prelude.hpp>

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// The names that source code may define. Most conditions are not evaluated, so it is a superset.
struct defined_names {
    std::set<std::string> macros;
    /// `name` for a typedef, and `struct name` for a tag.
    std::set<std::string> types;

    void add_macros(const source_analysis& analysis) {
        for (source_analysis::id node = 1; node <= analysis.nodes.size(); ++node)
            if (analysis.nodes[node].is_macro && node != source_analysis::common)
                macros.emplace(analysis.nodes.name(node));
    }

    void add_types(const source_analysis& analysis) {
        for (std::uint32_t i = 0; i < analysis.type_components.size(); ++i)
            types.emplace(analysis.nodes.name(analysis.type_components[i].owner));
    }
};

/// The context, the cache and the caller's location for a build.
struct build_site {
    const context& target_context;
    const program_cache& cache;
    source_location location;
};

class library {
public:
    /// Returns the number of sources.
    [[nodiscard]] std::size_t size() const noexcept { return sources_.size(); }
    [[nodiscard]] const std::string& get_options() const noexcept { return options_; }
    /// Returns the prelude, which each program copies.
    [[nodiscard]] const prelude& get_prelude() const noexcept { return prelude_; }

    /// Returns the directives that end the scope of the sources' macros, so that none affects clx's kernels. A macro
    /// may replace a driver's own, which #undef would not restore.
    [[nodiscard]] const std::string& get_macro_restoration() const noexcept { return macro_restoration_; }

    /// Declares `structs` and appends `code`, if that builds.
    result<void> add(const source& code, std::span<const host_type> structs, const build_site& site) {
        library updated = *this;
        const source_body* const body = source_access::get_body(code);
        // If the driver reads the files itself, only the body has their contents.
        source_analysis analysis;
        if (body == nullptr || !analyze_source(analysis, body->code.view(), {}))
            return make_out_of_memory_error(site.location);
        updated.names_.add_macros(analysis);
        updated.names_.add_types(analysis);
        updated.prelude_.has_overloads |= body->code.view().find("overloadable") != std::string_view::npos;
        // The struct declarations in the source code may be in a branch that the device does not compile.
        library fallback = updated;
        bool has_fallback = false;
        for (const host_type& type : structs) has_fallback |= fallback.remove_declaration(type);

        result<void> append_result = updated.append(code, structs, site);
        if (append_result) {
            *this = std::move(updated);
        } else if (append_result.error().code() == CL_BUILD_PROGRAM_FAILURE && has_fallback &&
                   fallback.append(code, structs, site)) {
            *this = std::move(fallback);
            return {};
        }
        return append_result;
    }

    /// If the sources declare the described struct `type`, or a nested one, checks its layout once and uses it
    /// afterwards.
    result<void> adopt(const host_type& type, const build_site& site) {
        if (type.describe == nullptr || prelude_.find_struct_name(type.describe()) != nullptr) return {};
        const struct_description& description = type.describe();
        const std::string name = get_declared_name(description);
        if (!name.empty()) {
            result<void> layout_result = check_layout(type, name, site);
            if (!layout_result && layout_result.error().code() != CL_BUILD_PROGRAM_FAILURE) return layout_result;
            if (layout_result) prelude_.adopt(description, name);
            if (!layout_result) remove_declaration(type);
        }
        for (const member_description& member : description.members) CLX_TRY(adopt(member.element, site));
        return {};
    }

private:
    /// Returns the name under which the sources may declare `description`, or an empty string.
    [[nodiscard]] std::string get_declared_name(const struct_description& description) const {
        const std::string name = make_struct_identifier(description);
        return names_.types.contains(name) ? name : names_.types.contains("struct " + name) ? "struct " + name : "";
    }

    /// Assumes that the sources declare neither `type` nor a nested struct. Returns true if one was listed.
    bool remove_declaration(const host_type& type) {
        if (type.describe == nullptr) return false;
        const std::string name = make_struct_identifier(type.describe());
        bool was_listed = names_.types.erase(name) + names_.types.erase("struct " + name) != 0;
        for (const member_description& member : type.describe().members)
            was_listed |= remove_declaration(member.element);
        return was_listed;
    }

    /// Declares `type` before the next source. Returns false if that source declares it or one of its members' types.
    result<bool> predeclare(const host_type& type, const build_site& site) {
        if (type.describe == nullptr || prelude_.find_struct_name(type.describe()) != nullptr) return true;
        bool can_declare = get_declared_name(type.describe()).empty();
        for (const member_description& member : type.describe().members) {
            CLX_TRY_ASSIGN(const bool has_member, predeclare(member.element, site));
            can_declare = can_declare && has_member;
        }
        if (can_declare) CLX_TRY(prelude_.declare(type, site.target_context, site.location));
        return can_declare;
    }

    result<void> append(const source& code, std::span<const host_type> structs, const build_site& site) {
        if (!sources_.empty())
            for (const host_type& type : structs) CLX_TRY(adopt(type, site));
        for (const host_type& type : structs) CLX_TRY(predeclare(type, site));

        source& stored_source = sources_.emplace_back(code);
        std::string_view options = options_;
        program_source rendered;
        CLX_DETAIL_TRY(source_access::prepare(stored_source, &options, site.location));
        CLX_DETAIL_TRY(source_access::read(stored_source, {}, options, rendered, site.location));
        options_ = std::string(options);
        names_.add_macros(rendered.analysis);
        for (const std::string& macro : std::exchange(names_.macros, {})) {
            prelude_.code.append("#pragma push_macro(\"" + macro + "\")\n");
            macro_restoration_ += "#pragma pop_macro(\"" + macro + "\")\n";
        }
        prelude_.code.append(rendered);
        prelude_.code.begin_file("clx/algorithms");

        CLX_TRY(build("kernel void clx_nothing(global int* unused) {}\n", site));
        for (const host_type& type : structs) CLX_TRY(adopt(type, site));
        return {};
    }

    [[nodiscard]] result<program> build(std::string_view suffix, const build_site& site) const {
        return site.cache.build(site.target_context, prelude_.code.as_source(macro_restoration_ + std::string(suffix)),
                                options_, site.location);
    }

    [[nodiscard]] result<void> check_layout(const host_type& type, const std::string& name,
                                            const build_site& site) const {
        layout_queries questions(name);
        questions.add_members(type.describe(), 0);
        questions.add_listed_member({}, 0, type);
        const auto build_with_suffix = [&](std::string_view suffix, owned<cl_program>& out) -> status {
            const result<program> built_program = build(suffix, site);
            if (!built_program)
                return make_failure(built_program.error().code(), built_program.error().explanation(), site.location);
            return out.retain(built_program->get(), site.location);
        };
        for (const device& target_device : site.target_context.devices())
            CLX_DETAIL_TRY(compare_layout(questions, site.target_context.get(), target_device.get(), build_with_suffix,
                                          site.location));
        return {};
    }

    prelude prelude_;
    std::string macro_restoration_;
    std::string options_;
    /// They own the directories that the options refer to.
    std::vector<source> sources_;
    /// Its macros are only those that have not been pushed yet.
    defined_names names_;
};

} // namespace detail::algorithm
CLX_DETAIL_END
