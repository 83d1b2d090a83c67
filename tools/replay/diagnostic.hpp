// The diagnostics of the simulation. messages.hpp formats them.
#pragma once

#include "oclgrind_log.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clx::tools::replay {

/// A work-item's or a group's id in the real launch, with a number for each of its dimensions.
using real_id = std::vector<std::size_t>;

enum class access_type : unsigned char { reads, writes, updates_atomically, uses };

/// One work-item's access at one source position.
struct item_access {
    /// Empty for an asynchronous copy, which belongs to the whole group.
    real_id item;
    access_type access = access_type::uses;
    /// "sum.cl:12", or empty if Oclgrind has none.
    std::string position;
};

/// An element of a buffer, an image or a `local` argument, which may be out of bounds.
struct argument_element {
    /// "argument 3 'y'".
    std::string argument;
    /// "element 5" or "pixel (5, 0)".
    std::string element;
    /// "200 floats" or "30 x 32 pixels".
    std::string extent;
};

struct item_race {
    static constexpr std::string_view kind = "item-race";
    address_space space;
    std::optional<argument_element> element;
    /// The one that reads, if either does.
    item_access first;
    item_access second;
    /// The kernel may order the two by means that Oclgrind does not follow, or drop the value.
    bool may_be_intentional = false;
};

struct out_of_bounds_access {
    address_space space;
    item_access step;
    std::optional<argument_element> element{};
    /// As the source code spells it, or empty.
    std::string array_name{};
    /// Of an array whose size the compiler knows.
    std::int64_t index = 0;
    std::int64_t array_size = 0;
    bool is_null = false;
    bool is_image = false;
};

struct out_of_bounds_write : out_of_bounds_access {
    static constexpr std::string_view kind = "write-outside";
};

struct out_of_bounds_read : out_of_bounds_access {
    static constexpr std::string_view kind = "read-outside";
};

struct misaligned_access {
    static constexpr std::string_view kind = "misaligned";
    item_access step;
};

/// Some of a group's work-items reach a barrier or a copy, and the others end.
struct partial_barrier {
    static constexpr std::string_view kind = "barrier";
    bool is_copy;
    std::string position;
    real_id group;
    std::int64_t arrived;
    std::int64_t group_size;
};

/// A work-item reaches another barrier or copy than those before it, or the same with other arguments.
struct divergent_barrier {
    static constexpr std::string_view kind = "barrier";
    bool is_copy;
    item_access step;
    std::string other_position;
};

struct unawaited_copy {
    static constexpr std::string_view kind = "async-copy";
    /// Of the kernel's first copy, or empty.
    std::string position;
};

struct wait_without_copy {
    static constexpr std::string_view kind = "async-copy";
    item_access step;
};

struct uninitialized_value {
    static constexpr std::string_view kind = "uninitialized";
    item_access step;
    /// One of the three that start with `uninitialized_`.
    message_kind use;
};

} // namespace clx::tools::replay
