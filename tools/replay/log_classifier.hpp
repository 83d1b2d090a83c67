// Converts Oclgrind's messages to diagnostics with real ids and argument names, and assigns their severity.
#pragma once

#include "address_map.hpp"
#include "analyzed_program.hpp"
#include "messages.hpp"
#include "oclgrind_run.hpp"
#include "replayer.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace clx::tools::replay {

/// A formatted diagnostic of any type.
struct diagnostic {
    std::string_view kind;
    bool is_error = false;
    std::string message;
    /// It is an access outside a buffer or a `local` argument.
    bool is_argument_overrun = false;
    /// For a race: its source positions and, within one work-group, the fence that orders its memory.
    std::set<std::string> positions{};
    const char* missing_fence = nullptr;
};

template <class Record>
concept diagnostic_record = requires(const Record& record) { format_message(record, std::string(Record::kind)); };

/// Returns the type of memory access that `instruction` performs, as far as its LLVM IR shows.
inline access_type get_access_type(std::string_view instruction) noexcept {
    const std::string_view called = get_suffix_after(instruction, "@");
    if (instruction.starts_with("store ")) return access_type::writes;
    if (instruction.contains("= load ")) return access_type::reads;
    if (called.contains("atom")) return access_type::updates_atomically;
    if (called.contains("vload") || called.contains("read_image")) return access_type::reads;
    return called.contains("vstore") || called.contains("write_image") || called.contains("memset")
               ? access_type::writes
               : access_type::uses;
}

/// The same, in one kind of memory. A struct is copied by "llvm.memcpy.p1i8.p0i8", which numbers the memory of its
/// target and of its source as address_space does.
inline access_type get_access_type_in(address_space space, std::string_view instruction) noexcept {
    const std::string_view spaces = get_suffix_after(instruction, "@llvm.memcpy.p");
    if (spaces.empty()) return get_access_type(instruction);
    const bool writes = parse_number<int>(spaces) == static_cast<int>(space);
    const bool reads = parse_number<int>(get_suffix_after(spaces, ".p")) == static_cast<int>(space);
    if (writes == reads) return access_type::uses;
    return writes ? access_type::writes : access_type::reads;
}

class log_classifier {
public:
    log_classifier(const capture& launch, const analyzed_program& program, const sample& axes,
                   const oclgrind_run& process) noexcept
        : launch_(launch), program_(program), axes_(axes), process_(process) {}

    /// Returns nullopt if `message` is a known false positive.
    std::optional<diagnostic> classify(const logged_message& message) {
        const item_access step = make_item_access(message.steps.front(), message.space);
        switch (message.kind) {
        case message_kind::race:
            return message.steps.size() == 2 ? std::optional(classify_race(message)) : std::nullopt;
        case message_kind::invalid_access:
        case message_kind::bad_index: return classify_access(message, step);
        case message_kind::misaligned: return make_diagnostic(misaligned_access{step}, false);
        case message_kind::divergent_barrier:
        case message_kind::divergent_copy: return classify_divergence(message, step);
        case message_kind::unawaited_copy:
            return make_diagnostic(unawaited_copy{program_.find_first_copy_position()}, true);
        case message_kind::invalid_event: return make_diagnostic(wait_without_copy{step}, true);
        case message_kind::uninitialized_store:
            // A vector of three is stored with a fourth lane that is uninitialized, and a struct with its padding.
            if (message.steps[0].instruction.contains("%extractVec") ||
                message.steps[0].instruction.contains("@llvm.memcpy"))
                return std::nullopt;
            [[fallthrough]];
        case message_kind::uninitialized_condition:
        case message_kind::uninitialized_index: return make_diagnostic(uninitialized_value{step, message.kind}, false);
        default: return std::nullopt;
        }
    }

private:
    template <diagnostic_record Record>
    [[nodiscard]] diagnostic make_diagnostic(const Record& record, bool is_error) const {
        return {Record::kind, is_error, format_message(record, "kernel '" + launch_.kernel + "'")};
    }

    [[nodiscard]] item_access make_item_access(const logged_step& logged, address_space space) const {
        item_access step{{}, get_access_type_in(space, logged.instruction), logged.format_position()};
        for (std::size_t d = 0; d < launch_.dimensions.size() && logged.item; ++d)
            step.item.push_back(axes_[d].get_real_id((*logged.item)[d]));
        // The line of a group's access is that of its wait.
        if (!logged.item) step.access = access_type::uses;
        return step;
    }

    diagnostic classify_race(const logged_message& message) {
        const logged_step* first = &message.steps.front();
        const logged_step* second = &message.steps.back();
        const auto stores = [](const logged_step& logged) {
            return get_access_type(logged.instruction) == access_type::writes ||
                   get_access_type(logged.instruction) == access_type::updates_atomically;
        };
        if (get_access_type_in(message.space, second->instruction) == access_type::reads ||
            (stores(*first) && !stores(*second)))
            std::swap(first, second);
        const bool is_global = message.space == address_space::global;
        item_race race{message.space,
                       is_global ? find_global_element(launch_, split_address(message.address), false) : std::nullopt,
                       make_item_access(*first, message.space), make_item_access(*second, message.space)};
        if (message.writes && race.first.access == access_type::uses) race.first.access = access_type::writes;
        if (race.second.access == access_type::uses && (message.writes || race.first.access == access_type::reads))
            race.second.access = access_type::writes;
        if (race.first.access == access_type::uses && stores(*second)) race.first.access = access_type::reads;
        race.may_be_intentional =
            (race.first.access == access_type::reads && may_drop_value(*first, *second, message.space)) ||
            (is_global && may_order_by_atomics(*first, *second));
        diagnostic classified = make_diagnostic(race, !race.may_be_intentional);
        classified.positions = {race.first.position, race.second.position};
        if (are_in_one_group(*first, *second))
            classified.missing_fence = is_global ? "CLK_GLOBAL_MEM_FENCE" : "CLK_LOCAL_MEM_FENCE";
        return classified;
    }

    [[nodiscard]] bool are_in_one_group(const logged_step& first, const logged_step& second) const {
        if (!first.item || !second.item) return false;
        for (std::size_t d = 0; d < axes_.size(); ++d)
            if ((*first.item)[d] / axes_[d].local != (*second.item)[d] / axes_[d].local) return false;
        return true;
    }

    /// A whole vector or struct is loaded where the kernel uses only a part, and another work-item may write the rest.
    /// A non-atomic read also often provides the expected value for an atomic exchange, or avoids an atomic minimum.
    static bool may_drop_value(const logged_step& read, const logged_step& write, address_space space) {
        const std::string_view written = write.instruction;
        const std::string_view called = get_suffix_after(written, "@");
        if (get_access_type(written) == access_type::updates_atomically)
            return called.contains("cmpxchg") ||
                   (space == address_space::global && (called.contains("_min") || called.contains("_max")));
        const bool is_whole = read.instruction.contains("= load <") || read.instruction.contains("@llvm.memcpy");
        // Clang calls the address of an array's element `arrayidx`.
        return is_whole && written.starts_with("store ") && !written.contains("%arrayidx") &&
               (!written.starts_with("store <") || read.instruction.contains("@llvm.memcpy")) &&
               space == address_space::global;
    }

    /// Oclgrind does not model locks, or fences that pass data between work-groups.
    bool may_order_by_atomics(const logged_step& first, const logged_step& second) {
        const auto is_ordinary_access = [](const logged_step& logged) {
            return get_access_type(logged.instruction) != access_type::updates_atomically &&
                   !logged.instruction.contains(" volatile ");
        };
        const auto reaches = [&](const char* name) { return program_.analysis.reaches(name); };
        constexpr const char* synchronizing_functions[] = {"mem_fence",   "write_mem_fence", "atomic_work_item_fence",
                                                           "atomic_xchg", "atomic_cmpxchg",  "atom_xchg",
                                                           "atom_cmpxchg"};
        if (program_.analysis.find(detail::construct_kind::atomics) == nullptr &&
            program_.analysis.find(detail::construct_kind::volatile_memory) == nullptr)
            return false;
        const bool is_flag = !is_ordinary_access(first) && !is_ordinary_access(second) &&
                             first.instruction != second.instruction &&
                             first.format_position() != second.format_position();
        return is_flag || std::any_of(std::begin(synchronizing_functions), std::end(synchronizing_functions), reaches);
    }

    diagnostic classify_access(const logged_message& message, item_access step) {
        step.access = message.writes ? access_type::writes : access_type::reads;
        out_of_bounds_access access{message.space, std::move(step)};
        access.array_name = program_.index.find_array_name(message.steps.front(), message.writes);
        const split_address address(message.address);
        bool is_error = true;
        if (message.kind == message_kind::bad_index) {
            access.index = message.count;
            access.array_size = message.total;
            // A struct may end in a flexible array that covers the rest of its buffer.
            is_error = message.space != address_space::global || message.total > 1;
        } else if (message.space == address_space::local) {
            if (!has_local_variables_)
                has_local_variables_ = !process_.read_output().starts_with(no_local_variables_line);
            access.element = find_local_element(launch_, address, *has_local_variables_, access.array_name);
        } else if (const std::optional<image_access> type = get_image_access(message)) {
            access.is_image = true;
            access.element = find_pixel(*type, access.array_name);
            // With a sampler only the value is undefined, and the kernel may discard it.
            is_error = *type != image_access::sampled_read;
        } else if (message.space == address_space::global) {
            access.element = find_global_element(launch_, address, true);
            access.is_null = address.allocation == 0 && address.is_near_allocation() && has_null_argument();
            // A buffer may hold an address on the real device, where the simulator has nothing.
            is_error = access.is_null || (address.allocation != 0 && address.is_near_allocation());
        }
        diagnostic classified = message.writes ? make_diagnostic(out_of_bounds_write{access}, is_error)
                                               : make_diagnostic(out_of_bounds_read{access}, is_error);
        classified.is_argument_overrun = access.element && !access.is_image;
        return classified;
    }

    [[nodiscard]] std::optional<image_access> get_image_access(const logged_message& message) const {
        const std::uint64_t type = message.address - image_fault_address;
        if (!launch_.has_images() || type > std::to_underlying(image_access::sampled_read)) return std::nullopt;
        return static_cast<image_access>(type);
    }

    /// Returns the pixel of the first failed check of `type`, from the line that image_checks.cl has printed. The image
    /// is the only argument with the printed extent, or else the one that is named `image_name`.
    const std::optional<argument_element>& find_pixel(image_access type, const std::string& image_name) {
        std::optional<argument_element>& pixel = first_pixels_[std::to_underlying(type)];
        if (pixel) return pixel;
        const std::string output = process_.read_output();
        const std::string_view line =
            get_suffix_after(output, "clx-replay: image access " + std::to_string(std::to_underlying(type)) + " at (");
        const triple extent = parse_triple(get_suffix_after(line, "("));
        for (const captured_argument& argument : launch_.arguments) {
            if (argument.kind != captured_argument::category::memory) continue;
            const std::optional<captured_image>& image = launch_.memory[argument.memory_index].image;
            if (!image || image->extent != extent) continue;
            const bool is_named = argument.name == image_name;
            pixel = locate_pixel(pixel && !is_named ? "an image argument" : argument.format_name(), *image,
                                 parse_triple<std::int64_t>(line));
            if (is_named) break;
        }
        return pixel;
    }

    [[nodiscard]] diagnostic classify_divergence(const logged_message& message, const item_access& step) const {
        const bool is_copy = message.kind == message_kind::divergent_copy;
        if (message.total == 0)
            return make_diagnostic(divergent_barrier{is_copy, step, message.steps.back().format_position()}, true);
        real_id group;
        for (std::size_t d = 0; d < launch_.dimensions.size(); ++d)
            group.push_back(axes_[d].get_real_group(message.group[d]));
        return make_diagnostic(partial_barrier{is_copy, step.position, std::move(group), message.count, message.total},
                               true);
    }

    [[nodiscard]] bool has_null_argument() const {
        return std::ranges::find(launch_.arguments, captured_argument::category::null, &captured_argument::kind) !=
               launch_.arguments.end();
    }

    const capture& launch_;
    const analyzed_program& program_;
    const sample& axes_;
    const oclgrind_run& process_;
    /// These two cache what the run has printed.
    std::optional<bool> has_local_variables_;
    std::optional<argument_element> first_pixels_[3];
};

} // namespace clx::tools::replay
