// Detects whether a kernel's result depends on poison, by executing it with two different poison values.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/layer/checks/shadow_execution.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// A body after two runs, compared byte by byte on the host.
struct body_comparison {
    /// A byte differs that is not a plain copy of an uninitialized byte.
    bool differs = false;
    /// The bytes that hold poison afterwards.
    byte_set remaining_poison;
    /// The kernel wrote over some of the poison.
    bool replaced = false;
};

struct comparison {
    std::vector<body_comparison> bodies;
    shadow_execution::hash_list baseline;
    shadow_execution::hash_list varied;

    [[nodiscard]] bool differs() const noexcept {
        return std::any_of(bodies.begin(), bodies.end(), [](const body_comparison& body) { return body.differs; });
    }
};

/// A body is read to the host in pieces, so that only one execution's copy is stored in full.
using piece = std::vector<unsigned char>;
inline constexpr std::size_t piece_size = std::size_t{2} << 20U;

inline piece read_piece(const shadow_execution& execution, std::size_t index, std::size_t start) {
    return execution.get_context().read_body(
        index, {start, (std::min)(start + piece_size, execution.get_shadows()[index].range.size())});
}

class body_comparer {
public:
    body_comparer(const shadow_execution& execution, std::size_t index, poison_value value)
        : shadow_(&execution.get_shadows()[index]),
          first_(execution.get_poison(index, shadow_->poisoned_as, poison_value::baseline)),
          second_(execution.get_poison(index, shadow_->poisoned_as, value)) {
        // Uninitialized bytes may be copied anywhere, as struct padding is. Inaccessible bytes may only stay at their
        // offset.
        for (std::size_t i = 0; i < execution.get_shadows().size(); ++i) {
            const shadow_buffer& other = execution.get_shadows()[i];
            if (other.poisoned.empty() || (i != index && other.poisoned_as != poison_kind::uninitialized)) continue;
            const poison first = execution.get_poison(i, other.poisoned_as, poison_value::baseline);
            const poison second = execution.get_poison(i, other.poisoned_as, value);
            for (std::size_t offset = 0; offset < 8; ++offset)
                is_poison_pair_[(256U * first.get_byte(offset)) + second.get_byte(offset)] = true;
        }
    }

    /// Compares piece `a` of the first execution with piece `b` of the second. Pieces must be passed in order.
    void compare(const piece& a, const piece& b) {
        // Most blocks are either fully written or unmodified.
        constexpr std::size_t block = 1024;
        for (std::size_t start = 0; start < a.size(); start += block) {
            const std::size_t size = (std::min)(block, a.size() - start);
            if (std::memcmp(&a[start], &b[start], size) == 0) continue;
            if (first_.fills(&a[start], size) && second_.fills(&b[start], size))
                add_remaining_poison({compared_size_ + start, compared_size_ + start + size});
            else
                for (std::size_t offset = start; offset < start + size; offset += shadow_->get_scalar_size())
                    compare_scalar(a, b, offset);
        }
        compared_size_ += a.size();
    }

    body_comparison finish() && {
        result_.remaining_poison.add(pending_range_);
        shadow_->poisoned.for_each(byte_set::everything, [&](byte_range part) {
            result_.replaced |= !result_.remaining_poison.is_full() && !result_.remaining_poison.contains(part);
        });
        return std::move(result_);
    }

private:
    void add_remaining_poison(byte_range range) {
        if (range.begin != pending_range_.end) result_.remaining_poison.add(std::exchange(pending_range_, range));
        pending_range_.end = range.end;
    }

    void compare_scalar(const piece& a, const piece& b, std::size_t start) {
        const std::size_t end = start + shadow_->get_scalar_size();
        // An integer's two values agree in their upper bytes, so those count as poison only with the lowest.
        bool is_untouched = true;
        for (std::size_t offset = start; offset < end && is_untouched; ++offset)
            is_untouched = a[offset] == first_.get_byte(offset) && b[offset] == second_.get_byte(offset);
        for (std::size_t offset = start; offset < end; ++offset) {
            const bool is_poison =
                is_untouched || (a[offset] != b[offset] && is_poison_pair_[(256U * a[offset]) + b[offset]]);
            // A fourth lane is written when the third is.
            const bool is_padding = shadow_->may_be_fourth_lane(offset);
            if (is_poison && (!is_padding || pending_range_.end == compared_size_ + offset))
                add_remaining_poison({compared_size_ + offset, compared_size_ + offset + 1});
            result_.differs |= !is_poison && !is_padding && a[offset] != b[offset];
        }
    }

    const shadow_buffer* shadow_;
    poison first_;
    poison second_;
    /// Indexed by a byte of the first execution and the corresponding byte of the second.
    std::vector<bool> is_poison_pair_ = std::vector<bool>(1U << 16U);
    /// The total size of the earlier pieces.
    std::size_t compared_size_ = 0;
    byte_range pending_range_;
    body_comparison result_;
};

inline comparison compare_runs(shadow_execution& execution, variation varied) {
    const std::vector<shadow_buffer>& shadows = execution.get_shadows();
    comparison result{std::vector<body_comparison>(shadows.size()), {}, {}};
    const auto get_baseline_poison = [&](std::size_t i) {
        return execution.get_poison(i, shadows[i].poisoned_as, poison_value::baseline);
    };
    // A piece that contains only poison is stored empty.
    std::vector<std::vector<piece>> bodies(shadows.size());
    execution.run({});
    result.baseline = execution.get_hashes();
    for (std::size_t i = 0; i < shadows.size(); ++i) {
        for (std::size_t start = 0; !shadows[i].is_const && start < shadows[i].range.size(); start += piece_size) {
            piece bytes = read_piece(execution, i, start);
            bodies[i].push_back(get_baseline_poison(i).fills(bytes.data(), bytes.size()) ? piece() : std::move(bytes));
        }
    }
    execution.run(varied);
    result.varied = execution.get_hashes();
    for (std::size_t i = 0; i < shadows.size(); ++i) {
        if (shadows[i].is_const) continue;
        body_comparer comparer(execution, i, varied.value);
        for (std::size_t n = 0; n < bodies[i].size() && result.baseline[i] != result.varied[i]; ++n) {
            const piece second = read_piece(execution, i, n * piece_size);
            piece first = std::move(bodies[i][n]);
            if (first.empty()) {
                first.resize(second.size());
                get_baseline_poison(i).fill(first.data(), {0, first.size()});
            }
            comparer.compare(first, second);
        }
        result.bodies[i] = std::move(comparer).finish();
    }
    return result;
}

/// Returns the index of a shadow buffer that differs in `observed`, and whose hash depends only on the poison value
/// across many alternations. A nondeterministic result, as with atomics, can repeat several times by chance.
inline std::optional<std::size_t> find_dependent_buffer(shadow_execution& execution, variation varied,
                                                        const comparison& observed) {
    std::vector<std::size_t> dependent_indices;
    for (std::size_t i = 0; i < observed.bodies.size(); ++i)
        if (observed.bodies[i].differs) dependent_indices.push_back(i);
    for (const char step : std::string_view("0011101000011011001010")) {
        if (dependent_indices.empty()) break;
        execution.run(step == '1' ? varied : variation());
        const shadow_execution::hash_list& expected = step == '1' ? observed.varied : observed.baseline;
        std::erase_if(dependent_indices,
                      [&](std::size_t i) { return execution.failed() || execution.get_hashes()[i] != expected[i]; });
    }
    return dependent_indices.empty() ? std::nullopt : std::optional(dependent_indices.front());
}

/// Returns the redzone that shadow buffer `dependent_index` depends on, if any, and the distance of the access.
inline std::optional<diagnostic::overrun> find_read_outside(shadow_execution& execution, poison_value value,
                                                            std::size_t dependent_index) {
    execution.run({});
    const std::uint64_t baseline = execution.get_hashes()[dependent_index];
    const std::size_t redzone = execution.get_context().get_redzone_size();
    for (std::size_t i = 0; i < execution.get_shadows().size(); ++i) {
        for (const variation::area side : {variation::area::after, variation::area::before}) {
            const auto affects_result_from = [&](std::size_t distance) {
                execution.run({side, value, i, distance});
                return execution.get_hashes()[dependent_index] != baseline;
            };
            if (!affects_result_from(0)) continue;
            std::size_t inner = 0;
            for (std::size_t outer = redzone; outer - inner > 1;) {
                const std::size_t middle = (inner + outer) / 2;
                (affects_result_from(middle) ? inner : outer) = middle;
            }
            const bool is_past = side == variation::area::after;
            const launch_argument& argument = execution.get_shadows()[i].get_edge_argument(is_past);
            return diagnostic::overrun{&argument, inner + 1, is_past, inner + argument.get_element_size() >= redzone};
        }
    }
    return std::nullopt;
}

/// Returns the `local` argument whose redzones shadow buffer `dependent_index` depends on, or null.
inline const launch_argument* find_local_read_outside(shadow_execution& execution, poison_value value,
                                                      std::size_t dependent_index) {
    const std::vector<local_redzones::guarded_argument>& locals = execution.get_locals().get_arguments();
    for (std::size_t i = 0; i < locals.size(); ++i)
        if (compare_runs(execution, {variation::area::local, value, i}).bodies[dependent_index].differs)
            return locals[i].argument;
    return nullptr;
}

/// Returns whether the result changes if `value` replaces the poison in shadow buffer `index`, which the kernel does
/// not write. `baseline` has the hashes of an execution without variation.
inline bool depends_on_probe(shadow_execution& execution, std::size_t index, int value,
                             shadow_execution::hash_list baseline) {
    const variation varied{variation::area::body, poison_value::probe, index};
    execution.set_probe_value(value);
    execution.run(varied);
    baseline[index] = execution.get_hashes()[index];
    if (execution.failed() || execution.get_hashes() == baseline) return false;
    return find_dependent_buffer(execution, varied, compare_runs(execution, varied)).has_value();
}

} // namespace detail::layer
CLX_DETAIL_END
