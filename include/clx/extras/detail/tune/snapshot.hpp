// A saved copy of a buffer, an image, or a range of SVM or USM.
#pragma once

#include <clx/buffer.hpp>
#include <clx/config.hpp>
#include <clx/detail/memory/buffer_calls.hpp>
#include <clx/detail/memory/image_calls.hpp>
#include <clx/detail/memory/image_format.hpp>
#include <clx/extras/detail/tune/written_memory.hpp>

#include <cstddef>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail {

/// It retains the original memory. A memory object is saved on the device, since its flags may forbid host access.
class memory_snapshot {
public:
    /// Copies `region`, and blocks until the copy is complete.
    static result<memory_snapshot> create(const submission& target, const memory_region& region) {
        memory_snapshot snapshot;
        snapshot.region_ = region;
        CLX_TRY_ASSIGN(operation save,
                       region.block != nullptr ? snapshot.prepare_svm() : snapshot.prepare_memory_object(target));
        if (region.object != nullptr) save.from.view = &region.view;
        CLX_DETAIL_TRY(submit(target, save, blocking));
        return snapshot;
    }

    [[nodiscard]] const memory_region& get_region() const noexcept { return region_; }

    /// Copies the saved contents back, and blocks until the copy is complete.
    result<void> restore(const submission& target) const noexcept {
        operation command = restore_;
        if (region_.object != nullptr) command.to.view = &region_.view;
        return submit(target, command, blocking);
    }

private:
    // Both functions allocate the copy, set `restore_`, and return the operation that saves the contents.

    result<operation> prepare_svm() {
        block_.try_share(region_.block); // the command owns it too
        host_copy_.resize(region_.byte_count);
        memory_box original =
            make_linear_box(nullptr, static_cast<std::byte*>(block_->pointer) + region_.offset, 0, region_.byte_count);
        original.block = region_.block;
        const memory_box copy = make_linear_box(nullptr, host_copy_.data(), 0, region_.byte_count);
        restore_ = {CL_COMMAND_WRITE_BUFFER, block_->functions->copy, copy, original};
        return operation{CL_COMMAND_READ_BUFFER, block_->functions->copy, original, copy};
    }

    result<operation> prepare_memory_object(const submission& target) {
        const source_location location = target.where();
        cl_mem_object_type type = 0;
        std::size_t byte_count = 0;
        CLX_DETAIL_TRY(object_.retain(region_.object, location));
        CLX_DETAIL_TRY(query_value({query_kind::memory, region_.object}, CL_MEM_TYPE, type, location));
        const bool is_buffer = type == CL_MEM_OBJECT_BUFFER;
        memory_box original{region_.object};
        if (is_buffer) {
            CLX_DETAIL_TRY(query_value({query_kind::memory, region_.object}, CL_MEM_SIZE, byte_count, location));
            original = make_linear_box(region_.object, nullptr, 0, byte_count);
        } else {
            image_shape shape;
            CLX_DETAIL_TRY(query_image_shape(region_.object, type, shape, location));
            original.box.size[0] = shape.size.width;
            original.box.size[1] = shape.size.height;
            original.box.size[2] = shape.size.depth;
            byte_count = get_volume(original.box.size) * shape.bytes_per_pixel;
        }
        CLX_TRY_ASSIGN(const context queue_context, target.queue().context(location));
        CLX_TRY_ASSIGN(device_copy_, buffer<std::byte>::create(queue_context, byte_count, CL_MEM_READ_WRITE, location));
        const memory_box copy = make_linear_box(device_copy_.get(), nullptr, 0, byte_count);
        if (is_buffer) {
            restore_ = {CL_COMMAND_COPY_BUFFER, &buffer_calls::copy, copy, original};
            return operation{CL_COMMAND_COPY_BUFFER, &buffer_calls::copy, original, copy};
        }
        restore_ = {CL_COMMAND_COPY_BUFFER_TO_IMAGE, &image_calls::copy_from_buffer, copy, original};
        return operation{CL_COMMAND_COPY_IMAGE_TO_BUFFER, &image_calls::copy_to_buffer, original, copy};
    }

    memory_region region_;
    owned<cl_mem> object_;
    shared<svm_block> block_;
    buffer<std::byte> device_copy_;
    /// `restore_` points into it, and a move keeps that address.
    std::vector<std::byte> host_copy_;
    operation restore_;
};

} // namespace detail
CLX_DETAIL_END
