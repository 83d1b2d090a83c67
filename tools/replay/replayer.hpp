// Runs a capture on a device through the C API. A failed call ends the process with a message that names it.
#pragma once

#include "capture.hpp"
#include "oclgrind_program.hpp"

#include <clx/context.hpp>
#include <clx/queue.hpp>

#include <err.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clx::tools::replay {

/// A sampled replay prints this first if all local memory belongs to arguments.
inline constexpr std::string_view no_local_variables_line = "clx-replay: the kernel has no local variables\n";

inline void require_success(cl_int code, const std::string& operation) {
    if (code != CL_SUCCESS)
        errx(EXIT_FAILURE, "%s failed with %s (%d)", operation.c_str(), detail::get_error_name(code), code);
}

template <std::movable T>
T require_value(result<T> created) {
    if (!created) errx(EXIT_FAILURE, "%s", created.error().message().c_str());
    return std::move(*created);
}

class replayer {
public:
    /// Uses the device that CLX_DEVICE selects.
    replayer(const capture& launch, const replay_settings& settings)
        : launch_(launch), settings_(settings), device_(require_value(default_device())),
          context_(require_value(context::create(device_))), queue_(require_value(queue::create(context_))),
          is_oclgrind_(require_value(device_.platform().info<CL_PLATFORM_NAME>()) == "Oclgrind") {}

    [[nodiscard]] const device& get_device() const noexcept { return device_; }

    void run() {
        if (settings_.groups && !is_oclgrind_)
            errx(EXIT_FAILURE, "--sample needs Oclgrind: run 'oclgrind clx-replay --sample=N DIRECTORY'");
        // These are the context's first allocations, which determines their addresses in Oclgrind.
        for (std::size_t i = 0; i < launch_.memory.size(); ++i)
            create_memory(launch_.memory[i], load_memory(launch_, i));
        create_kernel();
        for (const captured_argument& argument : launch_.arguments)
            require_success(set_argument(argument), "clSetKernelArg for " + argument.format_name());
        if (settings_.groups && !has_local_variables()) std::fputs(no_local_variables_line.data(), stdout);
        enqueue_kernel();
        require_success(clFinish(queue_.get()), "clFinish");
    }

    /// Returns the present contents of the memory argument `argument`.
    [[nodiscard]] std::string read_argument(const captured_argument& argument) const {
        std::string bytes(argument.size, '\0');
        const cl_mem object = memory_[argument.memory_index].get();
        const triple origin{};
        if (const auto& image = launch_.memory[argument.memory_index].image)
            require_success(clEnqueueReadImage(queue_.get(), object, CL_TRUE, origin.data(), image->extent.data(), 0, 0,
                                               bytes.data(), 0, nullptr, nullptr),
                            "clEnqueueReadImage");
        else
            require_success(clEnqueueReadBuffer(queue_.get(), object, CL_TRUE, argument.offset, bytes.size(),
                                                bytes.data(), 0, nullptr, nullptr),
                            "clEnqueueReadBuffer");
        return bytes;
    }

private:
    using category = captured_argument::category;

    /// Leaves the uninitialized ranges of `memory` unwritten, so that a checker sees them as such.
    void create_memory(const captured_memory& memory, std::string bytes) {
        const bool is_whole = memory.uninitialized.empty() || settings_.groups;
        void* const initial_bytes = is_whole ? bytes.data() : nullptr;
        memory_.emplace_back(memory.image ? create_image(*memory.image, bytes.size(), initial_bytes)
                                          : create_buffer(bytes.size(), initial_bytes));
        if (is_whole) return;
        std::size_t begin = 0;
        for (const auto& [uninitialized_begin, uninitialized_end] : memory.uninitialized)
            write_range(memory, bytes, std::exchange(begin, uninitialized_end), uninitialized_begin);
        write_range(memory, bytes, begin, bytes.size());
    }

    static cl_mem_flags get_flags(const void* initial_bytes) noexcept {
        return initial_bytes != nullptr ? CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    }

    cl_mem create_buffer(std::size_t size, void* initial_bytes) const {
        cl_int code = CL_SUCCESS;
        const cl_mem buffer = clCreateBuffer(context_.get(), get_flags(initial_bytes), size, initial_bytes, &code);
        require_success(code, "clCreateBuffer of " + std::to_string(size) + " bytes");
        return buffer;
    }

    cl_mem create_image(const captured_image& image, std::size_t size, void* initial_bytes) {
        if (detail::get_pixel_size(image.pixel_format) == 0)
            errx(EXIT_FAILURE, "the image format with order 0x%X and data type 0x%X has a driver-specific pixel size",
                 image.pixel_format.image_channel_order, image.pixel_format.image_channel_data_type);
        cl_image_desc description{};
        description.image_type = image.type;
        description.image_width = image.extent[0];
        (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? description.image_array_size : description.image_height) =
            image.extent[1];
        (image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? description.image_array_size : description.image_depth) =
            image.extent[2];
        if (image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
            description.buffer =
                other_buffers_.emplace_back(create_buffer(size, std::exchange(initial_bytes, nullptr))).get();
        cl_int code = CL_SUCCESS;
        const cl_mem object = clCreateImage(context_.get(), get_flags(initial_bytes), &image.pixel_format, &description,
                                            initial_bytes, &code);
        require_success(code, "clCreateImage");
        return object;
    }

    /// Writes `bytes` from `begin` to `end` to the latest memory object.
    void write_range(const captured_memory& memory, const std::string& bytes, std::size_t begin, std::size_t end) {
        const cl_mem object = memory_.back().get();
        if (begin == end) return;
        if (!memory.image)
            return require_success(clEnqueueWriteBuffer(queue_.get(), object, CL_TRUE, begin, end - begin,
                                                        &bytes[begin], 0, nullptr, nullptr),
                                   "clEnqueueWriteBuffer");
        const auto [width, height, depth] = memory.image->extent;
        const std::size_t pixel_size = bytes.size() / memory.image->get_pixel_count();
        for (std::size_t pixel = begin / pixel_size; pixel < end / pixel_size;) {
            const triple origin{pixel % width, pixel / width % height, pixel / width / height};
            const triple region{std::min(width - origin[0], (end / pixel_size) - pixel), 1, 1};
            require_success(clEnqueueWriteImage(queue_.get(), object, CL_TRUE, origin.data(), region.data(), 0, 0,
                                                &bytes[pixel * pixel_size], 0, nullptr, nullptr),
                            "clEnqueueWriteImage");
            pixel += region[0];
        }
    }

    void create_kernel() {
        if (is_oclgrind_) {
            oclgrind_program program = make_oclgrind_program(launch_, settings_);
            if (std::getenv("OCLGRIND_INTERACTIVE") != nullptr) adapt_to_debugger(program, launch_.define_line_count);
            // An unlinked file leaves nothing behind if this process is killed.
            std::FILE* const file = std::tmpfile();
            if (file == nullptr || std::fputs(program.prelude.c_str(), file) < 0 || std::fseek(file, 0, SEEK_SET) != 0)
                err(EXIT_FAILURE, "cannot write a temporary file");
            build_program(program.code, program.options + " -include /dev/fd/" + std::to_string(fileno(file)));
            std::fclose(file);
        } else {
            std::string options = launch_.options;
            for (const std::string& directory : launch_.include_directories)
                options += " -I " + (directory.contains(' ') ? '"' + directory + '"' : directory);
            build_program(launch_.source_code, options);
        }
        cl_int code = CL_SUCCESS;
        kernel_.reset(clCreateKernel(program_.get(), launch_.kernel.c_str(), &code));
        require_success(code, "clCreateKernel for '" + launch_.kernel + "'");
    }

    void build_program(const std::string& source_code, const std::string& options) {
        const char* source_pointer = source_code.c_str();
        cl_int code = CL_SUCCESS;
        program_.reset(clCreateProgramWithSource(context_.get(), 1, &source_pointer, nullptr, &code));
        require_success(code, "clCreateProgramWithSource");
        code = clBuildProgram(program_.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
        if (code == CL_SUCCESS) return;
        std::size_t size = 0;
        clGetProgramBuildInfo(program_.get(), device_.get(), CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
        std::string log(size, '\0');
        clGetProgramBuildInfo(program_.get(), device_.get(), CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
        std::fprintf(stderr, "%s\n", log.c_str());
        require_success(code, "clBuildProgram");
    }

    cl_int set_argument(const captured_argument& argument) {
        const auto set = [&](std::size_t size, const void* value) {
            return clSetKernelArg(kernel_.get(), static_cast<cl_uint>(argument.index), size, value);
        };
        cl_int code = CL_SUCCESS;
        if (argument.kind == category::local) return set(argument.size, nullptr);
        if (argument.kind == category::value) return set(argument.value.size(), argument.value.data());
        if (argument.kind == category::sampler) {
            const auto [is_normalized, addressing, filter] = argument.sampler;
            samplers_.emplace_back(
                detail::api::clCreateSampler(context_.get(), is_normalized, addressing, filter, &code));
            require_success(code, "clCreateSampler for " + argument.format_name());
            return set(sizeof(cl_sampler), samplers_.back().get_address());
        }
        cl_mem object = argument.kind == category::memory ? memory_[argument.memory_index].get() : nullptr;
        if (object != nullptr && argument.size != launch_.memory[argument.memory_index].file.size) {
            const cl_buffer_region region{argument.offset, argument.size};
            object = clCreateSubBuffer(object, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
            require_success(code, "clCreateSubBuffer for " + argument.format_name());
            other_buffers_.emplace_back(object);
        }
        return set(sizeof object, static_cast<const void*>(&object));
    }

    [[nodiscard]] bool has_local_variables() const {
        cl_ulong size = 0;
        require_success(clGetKernelWorkGroupInfo(kernel_.get(), device_.get(), CL_KERNEL_LOCAL_MEM_SIZE, sizeof size,
                                                 &size, nullptr),
                        "clGetKernelWorkGroupInfo");
        for (const captured_argument& argument : launch_.arguments)
            if (argument.kind == category::local) size -= argument.size;
        return size != 0;
    }

    void enqueue_kernel() {
        triple offset{};
        triple global{};
        triple local{};
        // Oclgrind's own default, groups of one work-item, would hide every race in local memory.
        const sample chosen = make_boundary_sample(launch_);
        for (std::size_t d = 0; d < launch_.dimensions.size(); ++d) {
            const captured_dimension& dimension = launch_.dimensions[d];
            offset[d] = settings_.groups ? 0 : dimension.offset;
            global[d] = settings_.groups ? (*settings_.groups)[d].get_sampled_size() : dimension.global;
            local[d] = is_oclgrind_ ? chosen[d].local : dimension.local;
        }
        require_success(clEnqueueNDRangeKernel(
                            queue_.get(), kernel_.get(), static_cast<cl_uint>(launch_.dimensions.size()), offset.data(),
                            global.data(), local[0] != 0 ? local.data() : nullptr, 0, nullptr, nullptr),
                        "clEnqueueNDRangeKernel");
    }

    const capture& launch_;
    const replay_settings& settings_;
    device device_;
    context context_;
    queue queue_;
    bool is_oclgrind_;
    /// Sub-buffers, and the storage of images.
    std::vector<detail::owned<cl_mem>> other_buffers_;
    /// Parallel to the capture's.
    std::vector<detail::owned<cl_mem>> memory_;
    std::vector<detail::owned<cl_sampler>> samplers_;
    detail::owned<cl_program> program_;
    detail::owned<cl_kernel> kernel_;
};

} // namespace clx::tools::replay
