// The traits of a kernel that the check needs, from the source analysis and from driver queries.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/program/program_state.hpp>
#include <clx/detail/source/build_options.hpp>
#include <clx/extras/detail/kernel_analysis.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>
#include <clx/extras/detail/layer/state/sampler_analysis.hpp>
#include <clx/extras/detail/layer/state/skipped_check.hpp>
#include <clx/extras/detail/support.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// A kernel as it was declared. It is valid during one launch.
struct kernel_description {
    cl_kernel handle = nullptr;
    std::string_view name;
    std::span<const parameter> parameters;
    const program_state* program = nullptr;
    /// See launch_traits::repeatable.
    bool is_repeatable = false;
};

struct kernel_check_traits {
    /// The reason why it must execute only once, if any: it may have side effects outside its buffers.
    std::optional<skipped_check> single_run_reason;
    /// It has no atomics, volatile accesses or unsupported constructs, so it writes the same elements in each
    /// execution.
    bool is_deterministic = false;
    /// It is not deterministic and has a loop, so it could wait for a change of memory.
    bool may_spin = true;
    /// It may use atomics or a clock, so a valid result can vary between executions.
    bool may_vary = true;
    /// It is one of clx's algorithms.
    bool is_internal = false;
    /// The source position where it queries an id in dimension 1, unless it also calls get_work_dim.
    std::string second_dimension_position;
    /// The sizes of a lane, as bits, of the three-lane vectors that its program may have.
    unsigned three_lane_sizes = 1U | 2U | 4U | 8U;
    /// The parameters that its body never names.
    std::set<std::size_t> unused_parameters;
    /// Such as "read_imagef", for each image parameter that its body reads or writes in only one way.
    std::map<std::size_t, std::string> image_functions;
    /// The samplers that it uses with integer coordinates.
    std::vector<sampler_use> integer_samplers;
};

class kernel_classifier {
public:
    /// Returns false only if the preprocessed source code has none of the names.
    using name_test = std::function<bool(const std::set<std::string>&)>;

    /// `has_variables_by_default`: the device's compiler allows program-scope variables without a -cl-std.
    static kernel_check_traits classify(const kernel_description& kernel, cl_device_id device,
                                        bool has_variables_by_default, const name_test& may_have_active_name) {
        const kernel_classifier classifier(kernel, device, has_variables_by_default);
        return classifier.kernel_analysis_.has_source() ? classifier.classify_source(may_have_active_name)
                                                        : classifier.classify_binary();
    }

private:
    kernel_classifier(const kernel_description& kernel, cl_device_id device, bool has_variables_by_default)
        : kernel_(kernel), program_(*kernel.program), kernel_analysis_(program_, kernel.name),
          // A name that is pasted together may be that of any function.
          reachable_(kernel_analysis_.find(construct_kind::pasting) != nullptr ? kernel_analysis(program_, {})
                                                                               : kernel_analysis_),
          allows_variables_(language_allows_variables(has_variables_by_default)) {
        constexpr cl_uint largest_variable = 0x104D; // CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE
        constexpr cl_uint total_size = 0x1185;       // CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE
        constexpr cl_uint svm_capabilities = 0x1053; // CL_DEVICE_SVM_CAPABILITIES
        constexpr cl_bitfield fine_grain_system = 1U << 2U;
        has_system_svm_ =
            (query_or_zero<cl_bitfield>({query_kind::device, device}, svm_capabilities) & fine_grain_system) != 0;
        // PoCL 3.1 and Rusticl say that they have no such variables, build them under -cl-std=CL2.0, and count none.
        if (query_or_zero<std::size_t>({query_kind::device, device}, largest_variable) == 0) return;
        internal_failure failed;
        const auto program = failed.query<cl_program>({query_kind::kernel, kernel.handle}, CL_KERNEL_PROGRAM);
        const auto bytes = failed.query<std::size_t>({query_kind::build, program, device}, total_size);
        if (!failed.has_error()) variable_bytes_ = bytes;
    }

    /// A saved program stores the result of its source analysis.
    [[nodiscard]] kernel_check_traits classify_binary() const {
        kernel_check_traits traits;
        traits.is_deterministic = kernel_.is_repeatable;
        traits.may_spin = traits.may_vary = !traits.is_deterministic;
        if (!traits.is_deterministic)
            traits.single_run_reason =
                skipped_check{skipped_check::reads, "its source is not available, so it may have side effects"};
        else if (allows_variables_ && variable_bytes_.value_or(0) != 0)
            traits.single_run_reason = describe_variable_size();
        return traits;
    }

    [[nodiscard]] kernel_check_traits classify_source(const name_test& may_have_active_name) const {
        kernel_check_traits traits;
        traits.is_internal = program_.source->code.view().find(disable_warnings_pragma) != std::string_view::npos;
        traits.is_deterministic = kernel_.is_repeatable;
        traits.may_spin = !traits.is_deterministic && may_loop();
        traits.may_vary = reachable_.find(construct_kind::atomics) != nullptr ||
                          reachable_.find(construct_kind::clock_reading) != nullptr;
        traits.integer_samplers = sampler_analysis::find_integer_reads(get_analysis(), kernel_.name);
        traits.single_run_reason = find_side_effect(traits.is_internal, may_have_active_name);
        if (!traits.single_run_reason) traits.single_run_reason = find_persistent_state();
        if (!traits.single_run_reason && !traits.is_internal) traits.single_run_reason = find_stored_pointer();
        if (!traits.is_internal) traits.second_dimension_position = find_second_dimension_position();
        traits.three_lane_sizes = find_three_lane_sizes();
        for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
            // A macro may have given the parameter another name than the source code shows.
            const std::string_view name = kernel_.parameters[i].name;
            if (get_analysis().has_parameter(kernel_.name, name) && !kernel_analysis_.may_reference(name))
                traits.unused_parameters.insert(i);
            if (kernel_.parameters[i].kind != argument_kind::image) continue;
            if (const std::string_view function_name = find_image_function(name); !function_name.empty())
                traits.image_functions[i] = function_name;
        }
        return traits;
    }

    [[nodiscard]] const source_analysis& get_analysis() const noexcept { return program_.source->analysis; }
    [[nodiscard]] skipped_check make_skipped_reads(const reachable_construct& construct) const {
        return {skipped_check::reads, reachable_.explain(construct), true};
    }

    /// Whether the compiler may see source code that clx does not.
    [[nodiscard]] static bool hides_source(const reachable_construct& construct) noexcept {
        return construct.kind > construct_kind::pasting;
    }

    [[nodiscard]] bool may_reference(std::string_view name) const {
        return reachable_.reaches(name) ||
               (kernel_analysis_.find(construct_kind::pasting) != nullptr && can_be_pasted(name));
    }

    /// Whether the source code has names that make up this one.
    [[nodiscard]] bool can_be_pasted(std::string_view name) const {
        std::vector<bool> can_end_at(name.size() + 1);
        can_end_at[0] = true;
        for (std::size_t end = 1; end <= name.size(); ++end)
            for (std::size_t start = 0; start < end && !can_end_at[end]; ++start) {
                const std::string_view piece = name.substr(start, end - start);
                can_end_at[end] =
                    can_end_at[start] && (is_digit_char(piece[0]) || get_analysis().nodes.find(piece) != 0);
            }
        return can_end_at.back();
    }

    [[nodiscard]] bool may_loop() const {
        return std::any_of(reachable_.get_constructs().begin(), reachable_.get_constructs().end(), hides_source) ||
               may_reference("for") || may_reference("while") || may_reference("goto");
    }

    [[nodiscard]] std::optional<skipped_check> find_side_effect(bool is_internal,
                                                                const name_test& may_have_active_name) const {
        const reachable_construct* first = nullptr;
        std::set<std::string> names;
        for (const reachable_construct& construct : reachable_.get_constructs()) {
            if (hides_source(construct)) return make_skipped_reads(first != nullptr ? *first : construct);
            const std::string name(construct.name);
            // Most names that clx does not know are a compiler's macros and built-in functions. clx's own assembly only
            // moves values within a warp.
            const bool has_side_effect = construct.kind == construct_kind::unknown_name &&
                                         (name.find("printf") != std::string::npos ||
                                          matches_pattern(name.c_str(), "enqueue_* alias __alias__ ") ||
                                          (!is_internal && matches_pattern(name.c_str(), "asm __asm __asm__ ")));
            if (!has_side_effect && construct.kind != construct_kind::printf_call &&
                construct.kind != construct_kind::pipes)
                continue;
            if (first == nullptr) first = &construct;
            names.insert(name);
        }
        const reachable_construct* const pasting = kernel_analysis_.find(construct_kind::pasting);
        for (const char* const name : {"printf", "enqueue_kernel"}) {
            if (pasting == nullptr || !can_be_pasted(name)) continue;
            if (first == nullptr) first = pasting;
            names.insert(name);
        }
        const bool has_directives = get_analysis().directive_lines.size() != 0;
        if (first == nullptr || (has_directives && !may_have_active_name(names))) return std::nullopt;
        return make_skipped_reads(*first);
    }

    /// Neither source of evidence is sufficient. The source analysis cannot distinguish `T (n);` from a prototype, and
    /// the size that Intel's runtime and Oclgrind report includes constants.
    [[nodiscard]] std::optional<skipped_check> find_persistent_state() const {
        if (variable_bytes_ == 0U) return std::nullopt;
        for (const reachable_construct& construct : reachable_.get_constructs()) {
            // `MACRO(int);` parses as a variable, but is only a construct_kind::macro_declaration.
            const source_analysis::node& name = get_analysis().nodes[get_analysis().nodes.find(construct.name)];
            if (construct.kind == construct_kind::persistent_variable && !(name.is_macro && name.is_called))
                return make_skipped_reads(construct);
        }
        if (!allows_variables_) return std::nullopt;
        for (const construct_kind kind :
             {construct_kind::macro_declaration, construct_kind::unmatched_brackets, construct_kind::cpp})
            if (const reachable_construct* const possible = reachable_.find(kind)) return make_skipped_reads(*possible);
        const bool has_constants =
            get_analysis().nodes.find("constant") != 0 || get_analysis().nodes.find("__constant") != 0;
        if (variable_bytes_ && (!has_constants || has_undefined_prototype())) return describe_variable_size();
        if (!has_undefined_prototype()) return std::nullopt;
        return skipped_check{skipped_check::reads,
                             "a declaration outside its functions may be that of a program-scope variable"};
    }

    /// Whether the type `name` may be or contain a pointer, at any depth. With `includes_integers`, an integer that
    /// can hold an address counts too.
    [[nodiscard]] bool has_pointer_member(std::string_view name, bool includes_integers) const {
        constexpr const char* address_types = sizeof(void*) == 4
                                                  ? "int uint unsigned long ulong size_t intptr_t uintptr_t"
                                                  : "long ulong size_t intptr_t uintptr_t";
        const source_analysis& analysis = get_analysis();
        std::set<source_analysis::id> types{analysis.nodes.find(name)};
        for (std::size_t known_count = 0; known_count != types.size();) {
            known_count = types.size();
            for (std::uint32_t i = 0; i < analysis.type_components.size(); ++i) {
                const source_analysis::type_component& member = analysis.type_components[i];
                if (member.owner == 0 || !types.contains(member.owner)) continue;
                if (member.is_pointer || (member.is_hidden && has_system_svm_)) return true;
                if (includes_integers && member.type != 0 && has_token(address_types, analysis.nodes.name(member.type)))
                    return true;
                types.insert(member.type);
            }
        }
        return false;
    }

    /// Whether the source code has a cast such as `(global int*)`.
    [[nodiscard]] bool has_global_pointer_cast() const {
        const source_analysis& analysis = get_analysis();
        const auto is_one_of = [&](std::uint32_t index, const char* names) {
            return analysis.tokens[index].name != 0 &&
                   matches_pattern(std::string(analysis.nodes.name(analysis.tokens[index].name)).c_str(), names);
        };
        for (std::uint32_t i = 1; i + 1 < analysis.tokens.size(); ++i) {
            if (analysis.tokens[i].symbol != '(' || (analysis.tokens[i - 1].name != 0 && !is_one_of(i - 1, "return ")))
                continue;
            std::uint32_t next = i + 1;
            while (next + 1 < analysis.tokens.size() && is_one_of(next, "const volatile ")) ++next;
            if (is_one_of(next, "global __global ")) return true;
        }
        return false;
    }

    /// A write through a pointer that an argument holds would not go to a copy, so each repetition would repeat it.
    [[nodiscard]] std::optional<skipped_check> find_stored_pointer() const {
        const bool may_cast_integers = has_system_svm_ && has_global_pointer_cast();
        for (const parameter& declared : kernel_.parameters) {
            const bool is_address_sized =
                declared.scalar.is_known() && declared.scalar.kind != 'f' && declared.scalar.bytes == sizeof(void*);
            if (std::ranges::count(declared.type, '*') > 1 ||
                (!declared.user_type.empty() && has_pointer_member(declared.user_type, may_cast_integers)) ||
                (is_address_sized && may_cast_integers))
                return skipped_check{skipped_check::reads,
                                     "its parameter '" + std::string(declared.name) + "' may hold a pointer"};
        }
        return std::nullopt;
    }

    [[nodiscard]] skipped_check describe_variable_size() const {
        return {skipped_check::reads, "the driver reports " + std::to_string(variable_bytes_.value_or(0)) +
                                          " bytes of program-scope variables in its program"};
    }

    /// Returns whether a declaration parses as the prototype of a function that is never defined.
    [[nodiscard]] bool has_undefined_prototype() const {
        const source_analysis& analysis = get_analysis();
        std::vector<bool> has_body(analysis.nodes.size() + 1);
        for (std::uint32_t i = 0; i < analysis.functions.size(); ++i)
            if (analysis.nodes[analysis.functions[i].declaration].has_body) has_body[analysis.functions[i].name] = true;
        for (std::uint32_t i = 0; i < analysis.functions.size(); ++i)
            if (analysis.functions[i].declaration != 0 && !has_body[analysis.functions[i].name]) return true;
        return false;
    }

    [[nodiscard]] bool language_allows_variables(bool by_default) const {
        bool allows = by_default;
        option_reader options(program_.options.view());
        for (option_kind kind = options.next(); kind != option_kind::end; kind = options.next()) {
            const char* const option = options.value.c_str();
            if (options.flag == 'I') continue;
            if (kind == option_kind::unknown) return true;
            if (kind != option_kind::macro && matches_pattern(option, "-cl-std* "))
                allows = !matches_pattern(option, "-cl-std=CL1.* -cl-std=cl1.* ");
        }
        return allows;
    }

    [[nodiscard]] std::string find_second_dimension_position() const {
        if (!kernel_analysis_.is_isolated() || kernel_analysis_.find(construct_kind::work_dim) != nullptr) return {};
        for (const reachable_construct& construct : kernel_analysis_.get_constructs())
            if (construct.kind == construct_kind::dimension_1 && construct.name.ends_with("_id") &&
                construct.offset != source_analysis::in_options)
                return kernel_analysis_.format_position(construct.offset);
        return {};
    }

    /// Returns the only function that accesses `image`. It is empty if that is uncertain, as when the kernel has
    /// conditional parts or passes the image to another function.
    [[nodiscard]] std::string_view find_image_function(std::string_view image) const {
        std::string_view match;
        for (const std::string_view called : kernel_analysis_.get_callees_taking(image)) {
            if (called.starts_with("get_image_") && !called.starts_with("get_image_channel")) continue;
            const bool is_access = called.starts_with("read_image") || called.starts_with("write_image");
            if (!is_access || (!match.empty() && match != called)) return {};
            match = called;
        }
        return match;
    }

    [[nodiscard]] unsigned find_three_lane_sizes() const {
        struct row {
            std::string_view name;
            unsigned lane_size;
        };
        constexpr row rows[] = {{"char3", 1}, {"uchar3", 1}, {"short3", 2}, {"ushort3", 2}, {"half3", 2},  {"int3", 4},
                                {"uint3", 4}, {"float3", 4}, {"long3", 8},  {"ulong3", 8},  {"double3", 8}};
        unsigned sizes = 0;
        for (const row& vector_type : rows)
            if (may_reference(vector_type.name)) sizes |= vector_type.lane_size;
        return sizes;
    }

    const kernel_description& kernel_;
    const program_state& program_;
    kernel_analysis kernel_analysis_;
    kernel_analysis reachable_;
    bool allows_variables_;
    /// A kernel may dereference any address of the host.
    bool has_system_svm_ = false;
    /// Of the whole program, if the driver counts them.
    std::optional<std::size_t> variable_bytes_;
};

} // namespace detail::layer
CLX_DETAIL_END
