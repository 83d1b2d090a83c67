// The calls of buffers, images and SVM, each beside the same work in the C API.
#include "call_fixture.hpp"

namespace bench {
namespace {

constexpr cl_map_flags read_write = CL_MAP_READ | CL_MAP_WRITE;
constexpr size3 zero_origin{};

/// Stores in `f.value` the size of the new `memory`, and releases it.
void release_memory(call_fixture& f, cl_mem memory) {
    check_status(clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof f.value, &f.value, nullptr));
    check_status(clReleaseMemObject(memory));
}

cl_uint* map_with_c(call_fixture& f, std::size_t offset, std::size_t count) {
    return static_cast<cl_uint*>(create_checked(clEnqueueMapBuffer, f.queue.get(), f.source.get(), cl_bool{CL_TRUE},
                                                read_write, offset * sizeof(cl_uint), count * sizeof(cl_uint), 0U,
                                                nullptr, nullptr));
}

void unmap_with_c(call_fixture& f, cl_mem memory, void* pointer) {
    check_status(clEnqueueUnmapMemObject(f.queue.get(), memory, pointer, 0, nullptr, nullptr));
}

void add_buffer_calls() {
    add_call("allocate", [](call_fixture& f) -> call_pair {
        return {[&f] {
                    release_memory(f, create_checked(clCreateBuffer, f.context.get(), cl_mem_flags{CL_MEM_READ_WRITE},
                                                     f.byte_count, nullptr));
                },
                [&f] { f.value = clx::buffer<cl_uint>::create(f.context, f.count)->info<CL_MEM_SIZE>().value(); },
                f.expect_value(f.byte_count)};
    });
    add_call("slice", [](call_fixture& f) -> call_pair {
        const std::size_t offset = f.queue.device().info<CL_DEVICE_MEM_BASE_ADDR_ALIGN>().value() / 32;
        f.source = clx::buffer<cl_uint>::create(f.context, offset + f.count).value();
        return {[&f, offset] {
                    const cl_buffer_region region{offset * sizeof(cl_uint), f.byte_count};
                    release_memory(f, create_checked(clCreateSubBuffer, f.source.get(), cl_mem_flags{0},
                                                     cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region));
                },
                [&f, offset] { f.value = f.source.slice(offset)->info<CL_MEM_SIZE>().value(); },
                f.expect_value(f.byte_count)};
    });
    add_sized_call("create", [](call_fixture& f) -> call_pair {
        return {[&f] {
                    release_memory(f, create_checked(clCreateBuffer, f.context.get(),
                                                     cl_mem_flags{CL_MEM_COPY_HOST_PTR}, f.byte_count, f.input.data()));
                },
                [&f] { f.value = clx::buffer<cl_uint>::create(f.context, f.input)->info<CL_MEM_SIZE>().value(); },
                f.expect_value(f.byte_count)};
    });
    add_sized_call("read", [](call_fixture& f) -> call_pair {
        return {[&f] { read_with_c(f, f.queue.get(), f.source.get()); },
                [&f] { f.source.read(f.queue, f.output).value(); }, f.expect_output()};
    });
    add_sized_call("write", [](call_fixture& f) -> call_pair {
        return {[&f] {
                    check_status(clEnqueueWriteBuffer(f.queue.get(), f.destination.get(), CL_TRUE, 0, f.byte_count,
                                                      f.input.data(), 0, nullptr, nullptr));
                },
                [&f] { f.destination.write(f.queue, f.input).value(); }, f.expect_contents(f.destination, f.input)};
    });
    add_sized_call("copy", [](call_fixture& f) -> call_pair {
        return {[&f] {
                    check_status(clEnqueueCopyBuffer(f.queue.get(), f.source.get(), f.destination.get(), 0, 0,
                                                     f.byte_count, 0, nullptr, nullptr));
                },
                [&f] { f.source.copy_to(f.queue, f.destination).value(); }, f.expect_contents(f.destination, f.input)};
    });
    add_sized_call("fill", [](call_fixture& f) -> call_pair {
        return {[&f] { fill_with_c(f, f.queue.get(), nullptr, nullptr); },
                [&f] { f.destination.fill(f.queue, fill_value).value(); },
                f.expect_contents(f.destination, elements(f.count, fill_value))};
    });
    add_sized_call("map", [](call_fixture& f) -> call_pair {
        return {[&f] {
                    cl_uint* const mapped = map_with_c(f, 0, f.count);
                    f.value = mapped[f.count - 1];
                    unmap_with_c(f, f.source.get(), mapped);
                },
                [&f] {
                    auto mapped = f.source.map(f.queue).value();
                    f.value = mapped[f.count - 1];
                    mapped.unmap(f.queue).value();
                },
                f.expect_value(f.count)};
    });
    // The destructor waits for the unmap, so that any queue may use the buffer next.
    add_sized_call("map_scoped", [](call_fixture& f) -> call_pair {
        return {[&f] {
                    cl_uint* const mapped = map_with_c(f, 0, f.count);
                    f.value = mapped[f.count - 1];
                    unmap_with_c(f, f.source.get(), mapped);
                    check_status(clFinish(f.queue.get()));
                },
                [&f] { f.value = f.source.map(f.queue).value()[f.count - 1]; }, f.expect_value(f.count)};
    });
    add_sized_call("read_rect", [](call_fixture& f) -> call_pair {
        return {[&f] {
                    check_status(clEnqueueReadBufferRect(f.queue.get(), f.source.get(), CL_TRUE, zero_origin.data(),
                                                         zero_origin.data(), f.byte_region.data(), 0, 0, 0, 0,
                                                         f.output.data(), 0, nullptr, nullptr));
                },
                [&f] { f.source.read_rect(f.queue, f.output, f.box, {}).value(); }, f.expect_output()};
    });
    add_sized_call("write_rect", [](call_fixture& f) -> call_pair {
        return {[&f] {
                    check_status(clEnqueueWriteBufferRect(f.queue.get(), f.destination.get(), CL_TRUE,
                                                          zero_origin.data(), zero_origin.data(), f.byte_region.data(),
                                                          0, 0, 0, 0, f.input.data(), 0, nullptr, nullptr));
                },
                [&f] { f.destination.write_rect(f.queue, f.input, f.box, {}).value(); },
                f.expect_contents(f.destination, f.input)};
    });
    add_sized_call("copy_rect", [](call_fixture& f) -> call_pair {
        return {[&f] {
                    check_status(clEnqueueCopyBufferRect(f.queue.get(), f.source.get(), f.destination.get(),
                                                         zero_origin.data(), zero_origin.data(), f.byte_region.data(),
                                                         0, 0, 0, 0, 0, nullptr, nullptr));
                },
                [&f] { f.source.copy_rect_to(f.queue, f.destination, f.box, {}).value(); },
                f.expect_contents(f.destination, f.input)};
    });
}

void add_image_calls() {
    add_sized_call("image_create", [](call_fixture& f) -> call_pair {
        return {[&f] {
                    cl_image_desc description{};
                    description.image_type = CL_MEM_OBJECT_IMAGE2D;
                    description.image_width = description.image_height = f.side;
                    release_memory(f, create_checked(clCreateImage, f.context.get(), cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                                                     &pixel_format, &description, f.input.data()));
                },
                [&f] {
                    f.value =
                        clx::image2d::create(f.context, pixel_format, f.box, f.input)->info<CL_MEM_SIZE>().value();
                },
                [&f] { return f.value >= f.byte_count; }};
    });
    add_sized_call("image_read", [](call_fixture& f) -> call_pair {
        f.create_images();
        return {[&f] {
                    check_status(clEnqueueReadImage(f.queue.get(), f.source_image.get(), CL_TRUE, zero_origin.data(),
                                                    f.pixel_region.data(), 0, 0, f.output.data(), 0, nullptr, nullptr));
                },
                [&f] { f.source_image.read(f.queue, f.output).value(); }, f.expect_output()};
    });
    add_sized_call("image_write", [](call_fixture& f) -> call_pair {
        f.create_images();
        return {[&f] {
                    check_status(clEnqueueWriteImage(f.queue.get(), f.destination_image.get(), CL_TRUE,
                                                     zero_origin.data(), f.pixel_region.data(), 0, 0, f.input.data(), 0,
                                                     nullptr, nullptr));
                },
                [&f] { f.destination_image.write(f.queue, f.input).value(); },
                f.expect_contents(f.destination_image, f.input)};
    });
    add_sized_call("image_copy", [](call_fixture& f) -> call_pair {
        f.create_images();
        return {[&f] {
                    check_status(clEnqueueCopyImage(f.queue.get(), f.source_image.get(), f.destination_image.get(),
                                                    zero_origin.data(), zero_origin.data(), f.pixel_region.data(), 0,
                                                    nullptr, nullptr));
                },
                [&f] { f.source_image.copy_to(f.queue, f.destination_image).value(); },
                f.expect_contents(f.destination_image, f.input)};
    });
}

void add_svm_calls() {
    add_call(
        "svm_allocate",
        [](call_fixture& f) -> call_pair {
            return {[&f] {
                        void* const memory = clSVMAlloc(f.context.get(), CL_MEM_READ_WRITE, f.byte_count, 0);
                        f.value = memory != nullptr ? 1 : 0;
                        clSVMFree(f.context.get(), memory);
                    },
                    [&f] { f.value = clx::svm<cl_uint>::create(f.context, f.count) ? 1 : 0; }, f.expect_value(1)};
        },
        20);
    add_sized_call("svm_read", [](call_fixture& f) -> call_pair {
        f.create_svm();
        return {[&f] {
                    check_status(clEnqueueSVMMemcpy(f.queue.get(), CL_TRUE, f.output.data(), f.source_svm.get(),
                                                    f.byte_count, 0, nullptr, nullptr));
                },
                [&f] { f.source_svm.read(f.queue, f.output).value(); }, f.expect_output()};
    });
    add_sized_call("svm_copy", [](call_fixture& f) -> call_pair {
        f.create_svm();
        return {[&f] {
                    check_status(clEnqueueSVMMemcpy(f.queue.get(), CL_FALSE, f.destination_svm.get(),
                                                    f.source_svm.get(), f.byte_count, 0, nullptr, nullptr));
                },
                [&f] { f.source_svm.copy_to(f.queue, f.destination_svm).value(); },
                f.expect_contents(f.destination_svm, f.input)};
    });
    add_sized_call("svm_map", [](call_fixture& f) -> call_pair {
        f.create_svm();
        return {[&f] {
                    cl_uint* const memory = f.source_svm.get();
                    check_status(
                        clEnqueueSVMMap(f.queue.get(), CL_TRUE, read_write, memory, f.byte_count, 0, nullptr, nullptr));
                    f.value = memory[f.count - 1];
                    check_status(clEnqueueSVMUnmap(f.queue.get(), memory, 0, nullptr, nullptr));
                },
                [&f] {
                    auto mapped = f.source_svm.map(f.queue).value();
                    f.value = mapped[f.count - 1];
                    mapped.unmap(f.queue).value();
                },
                f.expect_value(f.count)};
    });
}

} // namespace

void add_memory_call_rows(const environment& env) {
    add_buffer_calls();
    if (env.queue.device().info<CL_DEVICE_IMAGE_SUPPORT>().value()) add_image_calls();
    if (clx::svm<cl_uint>::create(env.context, 1)) add_svm_calls();
}

} // namespace bench
