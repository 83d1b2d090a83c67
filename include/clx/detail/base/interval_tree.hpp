// An intrusive set of intervals, which may overlap. It allocates nothing, and each operation takes logarithmic time.
#pragma once

#include <clx/config.hpp>

#include <cstdint>

CLX_DETAIL_BEGIN
namespace detail {

/// The interval from `start` up to `end`, and a node of a treap: a search tree by `start`, and a heap by the hash of
/// the node's address. A tree is the pointer to its root, which is null if it is empty.
struct interval_node {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    /// The object that contains the node.
    void* owner = nullptr;
    interval_node* left = nullptr;
    interval_node* right = nullptr;
    /// The greatest `end` in the subtree.
    std::uintptr_t max_end = 0;

    /// Returns the finalizer of SplitMix64 on the node's address.
    [[nodiscard]] CLX_DETAIL_HOT std::uint64_t get_priority() const noexcept {
        std::uint64_t hash = reinterpret_cast<std::uintptr_t>(this);
        hash = (hash ^ (hash >> 30U)) * 0xBF58476D1CE4E5B9U;
        hash = (hash ^ (hash >> 27U)) * 0x94D049BB133111EBU;
        return hash ^ (hash >> 31U);
    }

    /// The order of the tree. Addresses break ties.
    [[nodiscard]] CLX_DETAIL_HOT bool precedes(const interval_node& other) const noexcept {
        if (start != other.start) return start < other.start;
        return reinterpret_cast<std::uintptr_t>(this) < reinterpret_cast<std::uintptr_t>(&other);
    }

    /// Recomputes `max_end` after a change of the children, and returns this node.
    CLX_DETAIL_HOT interval_node* update_max_end() noexcept {
        max_end = left != nullptr && left->max_end > end ? left->max_end : end;
        if (right != nullptr && right->max_end > max_end) max_end = right->max_end;
        return this;
    }
};

/// Returns the union of two trees. All nodes of `left` precede those of `right`.
CLX_DETAIL_NOINLINE inline interval_node* join_intervals(interval_node* left, interval_node* right) noexcept {
    if (left == nullptr || right == nullptr) return left != nullptr ? left : right;
    if (left->get_priority() > right->get_priority()) {
        left->right = join_intervals(left->right, right);
        return left->update_max_end();
    }
    right->left = join_intervals(left, right->left);
    return right->update_max_end();
}

/// Splits the tree `root` into the nodes before `pivot`, in `left`, and those after it, in `right`. `pivot` itself is
/// in neither.
CLX_DETAIL_NOINLINE inline void split_intervals(interval_node* root, const interval_node& pivot, interval_node*& left,
                                                interval_node*& right) noexcept {
    if (root == nullptr || root == &pivot) {
        left = root != nullptr ? root->left : nullptr;
        right = root != nullptr ? root->right : nullptr;
    } else if (root->precedes(pivot)) {
        split_intervals(root->right, pivot, root->right, right);
        left = root->update_max_end();
    } else {
        split_intervals(root->left, pivot, left, root->left);
        right = root->update_max_end();
    }
}

/// Adds `node`, which has no children, to the tree `root`. Returns the new root.
CLX_DETAIL_HOT inline interval_node* insert_interval(interval_node* root, interval_node& node) noexcept {
    interval_node* left = nullptr;
    interval_node* right = nullptr;
    split_intervals(root, node, left, right);
    return join_intervals(join_intervals(left, node.update_max_end()), right);
}

/// Removes `node` from the tree `root`. Returns the new root.
CLX_DETAIL_HOT inline interval_node* erase_interval(interval_node* root, const interval_node& node) noexcept {
    interval_node* left = nullptr;
    interval_node* right = nullptr;
    split_intervals(root, node, left, right);
    return join_intervals(left, right);
}

/// Selects the intervals with `start < start_bound` and `end > end_bound`.
struct interval_query {
    std::uintptr_t start_bound;
    std::uintptr_t end_bound;
    /// If not null, it must also return true for the interval's `owner` and for `data`.
    bool (*predicate)(const void* owner, const void* data) noexcept;
    const void* data;
};

/// Returns the `owner` of the first interval in the tree `root` that `query` selects, or null.
CLX_DETAIL_NOINLINE inline void* find_interval(const interval_node* root, const interval_query& query) noexcept {
    for (const interval_node* node = root; node != nullptr && node->max_end > query.end_bound; node = node->right) {
        if (void* const owner = find_interval(node->left, query)) return owner;
        if (node->start >= query.start_bound) break;
        if (node->end > query.end_bound && (query.predicate == nullptr || query.predicate(node->owner, query.data)))
            return node->owner;
    }
    return nullptr;
}

} // namespace detail
CLX_DETAIL_END
