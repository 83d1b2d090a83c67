/// \file
/// Device memory that is temporarily mapped into the host's address space.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/memory/mapping_state.hpp>
#include <clx/memory.hpp>

#include <cstddef>
#include <utility>

CLX_DETAIL_BEGIN

/// The elements of a buffer, image or SVM in host memory. It is a contiguous range, and its destructor unmaps it.
/// During its lifetime, a command on the same bytes is an error, unless both only read.
template <element T>
class mapping {
public:
    /// An empty mapping.
    mapping() noexcept = default;
    /// Leaves `other` empty.
    mapping(mapping&& other) noexcept : metadata_(std::exchange(other.metadata_, {})) {}
    /// Unmaps this mapping, and leaves `other` empty.
    mapping& operator=(mapping&& other) noexcept {
        metadata_ = std::exchange(other.metadata_, {});
        return *this;
    }
    /// Unmaps and waits, so that the host's writes are visible to every queue. First it waits for any read_borrowed()
    /// or write_borrowed(), on any queue, that uses the mapped elements. It does not wait for other commands that a
    /// user event blocks.
    ~mapping() = default;

    /// True unless empty. A mapping of 0 elements is not empty.
    explicit operator bool() const noexcept { return static_cast<bool>(metadata_.state); }
    /// The first element.
    [[nodiscard]] T* data() const noexcept { return static_cast<T*>(metadata_.pointer); }
    /// The number of elements.
    [[nodiscard]] std::size_t size() const noexcept { return metadata_.count; }
    /// The first element.
    [[nodiscard]] T* begin() const noexcept { return data(); }
    /// Past the last element.
    [[nodiscard]] T* end() const noexcept { return data() + size(); }
    /// The element at `index`.
    T& operator[](std::size_t index) const noexcept { return data()[index]; }

    /// Enqueues the unmap on `target`, and leaves this mapping empty (clEnqueueUnmapMemObject or clEnqueueSVMUnmap). It
    /// blocks only for borrowed transfers of the mapped elements that the queue of `target` does not run first, and for
    /// the unmap if this is the last owner of SVM or borrowed memory.
    result<void> unmap(submission target) { return detail::unmap(target, metadata_); }

private:
    friend struct detail::handle_access;
    detail::mapping_metadata metadata_;
};

CLX_DETAIL_END
