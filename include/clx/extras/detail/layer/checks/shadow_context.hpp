// The layer's memory on one device. Each buffer of a kernel is copied into a slot: a body between two redzones. The
// program's own buffers therefore need no padding. An image's pixels are copied into a slot too, and from there into a
// shadow image.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/driver/device_metadata.hpp>
#include <clx/detail/memory/linear_memory.hpp>
#include <clx/detail/program/source_build.hpp>
#include <clx/extras/detail/layer/checks/poison.hpp>
#include <clx/extras/detail/layer/checks/shadow_image.hpp>
#include <clx/extras/detail/layer/checks/shadow_kernels.hpp>
#include <clx/extras/detail/layer/checks/shadow_queue.hpp>
#include <clx/extras/detail/layer/driver_calls.hpp>
#include <clx/extras/detail/layer/state/byte_set.hpp>
#include <clx/extras/detail/support.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct slot_request {
    std::size_t body_size = 0;
    /// The bytes from the body's start that an erroneous kernel plausibly accesses. On a CPU device an access outside
    /// the slot ends the process, so the slot is extended by padding, whose pages are otherwise never touched.
    std::size_t overrun_extent = 0;
};

/// The request to inspect one slot: its redzones and, with `has_body`, its body.
struct inspection {
    poison redzone_poison;
    bool has_body = false;
    /// The body is compared with it, unless its `memory` is null.
    buffer_position original;
};

class shadow_context : public shadow_queue {
public:
    /// The two redzones, and the chunks of a body.
    static constexpr std::size_t reports_per_slot = 2 + 1024;

    shadow_context(cl_context context, cl_device_id device) : shadow_queue(context, device) {
        open(device);
        make_failure_permanent();
    }

    [[nodiscard]] std::size_t get_redzone_size() const noexcept { return redzone_size_; }
    /// Whether the device's compiler allows program-scope variables without a -cl-std, as PoCL 7's does.
    [[nodiscard]] bool has_variables_by_default() const noexcept { return has_variables_by_default_; }

    /// The shadow buffers of one launch take at most a third of the device's memory.
    [[nodiscard]] bool has_capacity_for(cl_ulong bytes) const noexcept { return memory_ == 0 || bytes <= memory_ / 3; }

    /// Programs that are built for this device, by a key of the caller's.
    [[nodiscard]] std::map<std::string, owned<cl_program>>& get_program_cache() noexcept { return programs_; }

    /// Makes a slot for each of `requests`.
    void begin(const std::vector<slot_request>& requests) {
        reset_failure();
        if (requests.size() > slots_.size()) {
            slots_.resize(requests.size());
            reports_.reset();
        }
        if (reports_.get() == nullptr) reports_ = allocate(slots_.size() * reports_per_slot * sizeof(chunk_report));
        for (std::size_t i = 0; i < requests.size(); ++i) {
            slot& current_slot = slots_[i];
            const auto [body_size, overrun_extent] = requests[i];
            const std::size_t max_padding = (std::max)(padding_budget / requests.size(), body_size / 2);
            const std::size_t capacity =
                (std::max)(body_size, (std::min)({overrun_extent, body_size + max_padding, max_padded_size_}));
            if (current_slot.memory.get() == nullptr || current_slot.capacity < capacity) {
                current_slot = {};
                current_slot.capacity = capacity;
                current_slot.memory = allocate(align_up(capacity) + (2 * redzone_size_));
            }
            current_slot.size = body_size;
            current_slot.touched_size = (std::max)(current_slot.touched_size, body_size);
        }
    }

    /// Releases large slots, because the program may need their memory.
    void end() noexcept {
        end_launch();
        cl_ulong total = 0;
        for (slot& current_slot : slots_) {
            total += cl_ulong{current_slot.touched_size} * (current_slot.image.get() != nullptr ? 2 : 1);
            if (total > memory_ / 8 || failed()) current_slot = {};
        }
        temporaries_.clear();
    }

    /// A buffer that is a part of a slot's body. It is valid until end().
    cl_mem part(std::size_t index, byte_range range) {
        slot& current_slot = slots_[index];
        if (failed()) return nullptr;
        if (current_slot.part.get() == nullptr || current_slot.part_range.begin != range.begin ||
            current_slot.part_range.end != range.end) {
            const cl_buffer_region region{redzone_size_ + range.begin, range.size()};
            cl_int code = CL_SUCCESS;
            temporaries_.push_back(std::move(current_slot.part));
            current_slot.part.reset(api::clCreateSubBuffer(current_slot.memory.get(), cl_mem_flags{CL_MEM_READ_WRITE},
                                                           cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region,
                                                           &code));
            current_slot.part_range = range;
            record_result(code, "clCreateSubBuffer");
        }
        return current_slot.part.get();
    }

    /// Returns the shadow image of slot `index`, which has `layout`. It is valid until end().
    cl_mem get_image(std::size_t index, const image_layout& layout) noexcept {
        slot& current_slot = slots_[index];
        if (!failed() && (current_slot.image.get() == nullptr || current_slot.layout != layout)) {
            current_slot.image.reset();
            current_slot.image = create_image(get_context(), layout, get_failure());
            current_slot.layout = layout;
        }
        return current_slot.image.get();
    }

    /// Copies the pixels of `image`, which has the layout of the slot's shadow image, into the body of slot `index`.
    void copy_from_image(std::size_t index, cl_mem image) noexcept {
        const slot& current_slot = slots_[index];
        const owned<cl_mem> staging = quirks_.scales_copy_offset ? allocate(current_slot.size) : owned<cl_mem>();
        const buffer_position to = quirks_.scales_copy_offset ? buffer_position{staging.get(), 0} : body(index);
        if (!failed())
            record_result(api::clEnqueueCopyImageToBuffer(queue(), image, to.memory, origin_,
                                                          current_slot.layout.size.data(), to.start, 0U, nullptr,
                                                          nullptr),
                          "clEnqueueCopyImageToBuffer");
        if (quirks_.scales_copy_offset) copy(to, body(index), current_slot.size);
    }

    /// Copies the body of slot `index` into its shadow image.
    void copy_to_shadow_image(std::size_t index) noexcept {
        const slot& current_slot = slots_[index];
        if (!failed())
            record_result(api::clEnqueueCopyBufferToImage(queue(), current_slot.memory.get(), current_slot.image.get(),
                                                          redzone_size_, origin_, current_slot.layout.size.data(), 0U,
                                                          nullptr, nullptr),
                          "clEnqueueCopyBufferToImage");
    }

    /// Fills bytes of a slot, which are counted from the start of its first redzone.
    void fill(std::size_t index, byte_range range, poison value) noexcept {
        const auto enqueue_fill = [&](const void* pattern, std::size_t size, std::size_t start, std::size_t bytes) {
            if (failed() || bytes == 0) return;
            cl_event filled = nullptr; // see driver_quirks::fill_needs_event
            record_result(!is_within_fill_limit(size, start + bytes)
                              ? CL_INVALID_VALUE
                              : api::clEnqueueFillBuffer(queue(), slots_[index].memory.get(), pattern, size, start,
                                                         bytes, 0U, nullptr, &filled),
                          "clEnqueueFillBuffer");
            if (filled != nullptr) api::clReleaseEvent(filled);
        };
        const std::size_t begin = (std::min)(align_up(range.begin), range.end);
        const std::size_t end = (std::max)(range.end / 8 * 8, begin);
        enqueue_fill(&value.bits, sizeof value.bits, begin, end - begin);
        for (const byte_range edge : {byte_range{range.begin, begin}, byte_range{end, range.end}})
            for (std::size_t offset = edge.begin; offset < edge.end; ++offset) {
                const unsigned char byte = value.get_byte(offset);
                enqueue_fill(&byte, 1, offset, 1);
            }
    }

    /// Fills both redzones of each slot with its element of `values`.
    void fill_redzones(const std::vector<poison>& values) noexcept {
        if (items_ == 1) {
            for (std::size_t i = 0; i < values.size(); ++i)
                for (const std::size_t start : {std::size_t{0}, redzone_size_ + slots_[i].size})
                    fill(i, {start, start + redzone_size_}, values[i]);
            return;
        }
        for (std::size_t first = 0; first < values.size(); first += slots_per_launch) {
            const std::size_t count = (std::min)(values.size() - first, slots_per_launch);
            per_slot<cl_mem> copies{};
            per_slot<cl_ulong> sizes{};
            per_slot<cl_ulong> poisons{};
            copies.fill(slots_[first].memory.get());
            for (std::size_t i = 0; i < count; ++i) {
                copies[i] = slots_[first + i].memory.get();
                sizes[i] = slots_[first + i].size;
                poisons[i] = values[first + i].bits;
            }
            run(fill_redzones_.get(), count * redzone_size_ / sizeof(cl_ulong), nullptr, copies[0], copies[1],
                copies[2], copies[3], sizes, poisons, static_cast<cl_uint>(redzone_size_));
        }
    }

    /// Copies `from` into the body of slot `index`. PoCL's copy command uses one core, so on a CPU a large buffer is
    /// copied by a kernel if it `is_readable` by one.
    void copy_in(std::size_t index, buffer_position from, bool is_readable) noexcept {
        constexpr std::size_t min_parallel_size = std::size_t{4} << 20U;
        const std::size_t size = slots_[index].size;
        if (copy_in_.get() == nullptr || !is_readable || size < min_parallel_size) return copy(from, body(index), size);
        const std::size_t chunk = get_chunk_size(size);
        run(copy_in_.get(), (size + chunk - 1) / chunk, &items_, slots_[index].memory.get(), cl_ulong{redzone_size_},
            from.memory, cl_ulong{from.start}, cl_ulong{size}, cl_ulong{chunk});
    }
    void copy_out(std::size_t index, buffer_position to) noexcept { copy(body(index), to, slots_[index].size); }

    /// A copy of `size` bytes that is valid until end().
    buffer_position snapshot(buffer_position from, std::size_t size) {
        const buffer_position copy_position{temporaries_.emplace_back(allocate(size)).get(), 0};
        copy(from, copy_position, size);
        return copy_position;
    }

    /// As copy_out, but only the bytes that differ from a snapshot.
    void merge_out(std::size_t index, buffer_position before, buffer_position to) noexcept {
        run(merge_.get(), slots_[index].size, nullptr, slots_[index].memory.get(), cl_ulong{redzone_size_},
            before.memory, to.memory, cl_ulong{to.start});
    }

    std::vector<unsigned char> read_body(std::size_t index, byte_range range) {
        std::vector<unsigned char> bytes(range.size());
        read({slots_[index].memory.get(), redzone_size_ + range.begin}, bytes.size(), bytes.data());
        return bytes;
    }
    void write_body(std::size_t index, const std::vector<unsigned char>& bytes) noexcept {
        if (!failed())
            record_result(api::clEnqueueWriteBuffer(queue(), slots_[index].memory.get(), cl_bool{CL_TRUE},
                                                    redzone_size_, bytes.size(), bytes.data(), 0U, nullptr, nullptr),
                          "clEnqueueWriteBuffer");
    }

    /// Returns the bytes per report for a body of `size` bytes.
    static std::size_t get_chunk_size(std::size_t size) noexcept {
        return ((size / (reports_per_slot - 2) / 64) + 1) * 64;
    }

    /// Inspects each slot as its element of `requests` says, and waits for the reports, which `out` receives.
    void inspect(const std::vector<inspection>& requests, std::vector<chunk_report>& out) {
        std::size_t report_count = 0;
        for (std::size_t first = 0; first < requests.size(); first += slots_per_launch)
            report_count += enqueue_inspection(requests, first, report_count);
        out.resize(report_count);
        read({reports_.get(), 0}, out.size() * sizeof(chunk_report), out.data());
        record_launch_failure();
    }

    /// Returns the index of the first report of slot `index` in the last inspect(). Those of its two redzones precede
    /// those of its chunks.
    [[nodiscard]] std::size_t get_first_report(std::size_t index) const noexcept { return slots_[index].first_report; }

private:
    struct slot {
        owned<cl_mem> memory;
        owned<cl_mem> part;
        byte_range part_range;
        owned<cl_mem> image;
        image_layout layout;
        /// The largest possible body, the largest so far, and the current one.
        std::size_t capacity = 0;
        std::size_t touched_size = 0;
        std::size_t size = 0;
        std::size_t first_report = 0;
    };

    /// As a kernel argument, it is a vector.
    template <object T>
    using per_slot = std::array<T, slots_per_launch>;

    static constexpr std::size_t origin_[3] = {};
    /// Padding is limited, because Rusticl clears new memory and so commits its pages.
    static constexpr std::size_t padding_budget = std::size_t{256} << 20U;

    void open(cl_device_id device) noexcept {
        const info_target target{query_kind::device, device};
        const auto type = get_failure().query<cl_device_type>(target, CL_DEVICE_TYPE);
        const bool is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
        const bool is_real_cpu = is_cpu && (type & CL_DEVICE_TYPE_GPU) == 0; // a simulator has every type
        redzone_size_ =
            (std::max)(redzone_size_,
                       std::size_t{get_failure().query<cl_uint>(target, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8});
        memory_ = get_failure().query<cl_ulong>(target, CL_DEVICE_GLOBAL_MEM_SIZE);
        // Padding would exhaust a 32-bit address space.
        if (is_real_cpu && sizeof(void*) > 4)
            max_padded_size_ =
                static_cast<std::size_t>(get_failure().query<cl_ulong>(target, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / 2);
        if (queue() == nullptr || !get_failure().record_result(read_quirks(device, quirks_, {}), "query")) return;
        cl_int code = CL_SUCCESS;
        owned<cl_program> program;
        if (!record_result(build_from_source(get_context(), {disable_warnings_pragma, shadow_kernel_source},
                                             is_cpu ? "-DWIDE" : "", build_step::build, program, 1, &device),
                           "clBuildProgram"))
            return;
        const owned<cl_kernel> probe_kernel(api::clCreateKernel(program.get(), "without_variables", &code));
        has_variables_by_default_ = probe_kernel.get() == nullptr;
        if (code != CL_INVALID_KERNEL_NAME) record_result(code, "clCreateKernel");
        fill_redzones_.reset(api::clCreateKernel(program.get(), "fill_redzones", &code));
        record_result(code, "clCreateKernel");
        merge_.reset(api::clCreateKernel(program.get(), "merge", &code));
        record_result(code, "clCreateKernel");
        if (is_real_cpu) copy_in_.reset(api::clCreateKernel(program.get(), "copy_in", &code));
        record_result(code, "clCreateKernel");
        inspect_.reset(api::clCreateKernel(program.get(), "inspect", &code));
        if (record_result(code, "clCreateKernel") && !is_cpu)
            items_ = std::clamp(get_failure().query<std::size_t>({query_kind::work_group, inspect_.get(), device},
                                                                 CL_KERNEL_WORK_GROUP_SIZE),
                                std::size_t{1}, std::size_t{256});
    }

    static std::size_t align_up(std::size_t size) noexcept { return (size + 7) / 8 * 8; }
    [[nodiscard]] buffer_position body(std::size_t index) const noexcept {
        return {slots_[index].memory.get(), redzone_size_};
    }

    /// Enqueues the inspection of up to slots_per_launch slots from `first`, whose reports start at the index
    /// `first_report`. Returns their number.
    std::size_t enqueue_inspection(const std::vector<inspection>& requests, std::size_t first,
                                   std::size_t first_report) noexcept {
        per_slot<cl_mem> copies{};
        per_slot<cl_mem> originals{};
        per_slot<cl_ulong> original_starts{};
        per_slot<cl_ulong> sizes{};
        per_slot<cl_ulong> chunks{};
        per_slot<cl_ulong> poisons{};
        per_slot<cl_uint> compare_flags{};
        per_slot<cl_uint> first_groups{};
        std::size_t group_count = 0;
        for (std::size_t i = 0; i < slots_per_launch; ++i) {
            first_groups[i] = static_cast<cl_uint>(group_count);
            copies[i] = originals[i] = slots_[first + i < requests.size() ? first + i : first].memory.get();
            if (first + i >= requests.size()) continue;
            const inspection& request = requests[first + i];
            slot& current_slot = slots_[first + i];
            const std::size_t chunk = get_chunk_size(current_slot.size);
            compare_flags[i] = request.original.memory != nullptr ? 1 : 0;
            if (compare_flags[i] != 0) originals[i] = request.original.memory;
            original_starts[i] = request.original.start;
            sizes[i] = current_slot.size;
            chunks[i] = chunk;
            poisons[i] = request.redzone_poison.bits;
            current_slot.first_report = first_report + group_count;
            group_count += 2 + (request.has_body ? (current_slot.size + chunk - 1) / chunk : 0);
        }
        run(inspect_.get(), items_ * group_count, &items_, copies[0], copies[1], copies[2], copies[3], originals[0],
            originals[1], originals[2], originals[3], original_starts, sizes, chunks, poisons, compare_flags,
            first_groups, cl_ulong{redzone_size_}, reports_.get(), static_cast<cl_uint>(first_report));
        return group_count;
    }

    driver_quirks quirks_;
    owned<cl_kernel> inspect_;
    owned<cl_kernel> merge_;
    /// Null unless the device is a CPU.
    owned<cl_kernel> copy_in_;
    owned<cl_kernel> fill_redzones_;
    owned<cl_mem> reports_;
    std::map<std::string, owned<cl_program>> programs_;
    std::vector<slot> slots_;
    std::vector<owned<cl_mem>> temporaries_;
    std::size_t redzone_size_ = std::size_t{64} << 10U;
    /// The limit on a body with its padding. It is 0 for a device that gets no padding.
    std::size_t max_padded_size_ = 0;
    std::size_t items_ = 1;
    cl_ulong memory_ = 0;
    bool has_variables_by_default_ = true;
};

} // namespace detail::layer
CLX_DETAIL_END
